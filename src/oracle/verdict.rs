//! Verdicts, their reasons, and the signatures of bugs.

use serde::{Deserialize, Serialize};

pub(super) const ENDLESS_COMPILE: &str = "compile does not end";

/// In order of precedence: a program gets the first that applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    WrongCode,
    Crash,
    CompileHang,
    Rejects,
    Inconclusive,
    Skipped,
    Pass,
}

impl Verdict {
    pub const ALL: [Self; 7] =
        [Self::Pass, Self::WrongCode, Self::Crash, Self::CompileHang, Self::Rejects, Self::Skipped, Self::Inconclusive];

    pub fn is_bug(self) -> bool {
        self <= Self::Rejects
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::WrongCode => "wrong-code",
            Self::Crash => "crash",
            Self::CompileHang => "compile-hang",
            Self::Rejects => "rejects",
            Self::Inconclusive => "inconclusive",
            Self::Skipped => "skipped",
            Self::Pass => "pass",
        }
    }
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.pad(self.name())
    }
}

/// Why a program is skipped or inconclusive.
#[derive(Clone, Debug, PartialEq)]
pub struct Reason {
    /// The same for every program with this kind of trouble.
    pub summary: String,
    /// The line of a log or of the program that explains it.
    pub quote: Option<String>,
}

impl<Summary: Into<String>> From<Summary> for Reason {
    fn from(summary: Summary) -> Self {
        Self { summary: summary.into(), quote: None }
    }
}

impl std::fmt::Display for Reason {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}", self.summary)?;
        self.quote.as_ref().map_or(Ok(()), |quote| write!(out, ": {quote}"))
    }
}

/// What a bug is known by. It holds no path, address or line number.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Signature {
    pub kind: Verdict,
    pub family: String,
    pub text: String,
    /// For a failure that is named after its cause: the pass, or what stands for one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stage: Option<String>,
}

/// Safe in a folder's name.
fn slug(text: &str) -> String {
    format!("{:.40}", text.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_"))
}

impl Signature {
    /// From what one trial showed.
    pub fn observed(kind: Verdict, family: &str, text: String) -> Self {
        Self { kind, family: family.into(), text, stage: None }
    }

    pub fn title(&self) -> String {
        format!("{}: {}", self.family, self.text)
    }

    /// Whether the compiler said nothing of its own, so that a trial cannot tell this failure from others of its kind.
    pub fn is_wordless(&self) -> bool {
        let is_bare_signal = crate::pattern!(
            "^(?:died of |crash(?: in pass .*| on [^ ]+)?$|ICE: Segmentation fault(?: during [^ ]+)?$)"
        );
        matches!(self.kind, Verdict::WrongCode | Verdict::CompileHang)
            || self.stage.is_some()
            || is_bare_signal.is_match(&self.text)
    }

    /// Whether different bugs may well share it.
    pub fn is_vague(&self) -> bool {
        self.is_wordless() && self.stage.is_none()
    }

    /// Whether it says nothing at all of the cause, not even the pass.
    pub fn is_symptom(&self) -> bool {
        self.is_vague() && !crate::pattern!(" in pass | during ").is_match(&self.text)
    }

    /// As against a compile that ends by using up the memory, which has the same verdict.
    pub fn is_endless_compile(&self) -> bool {
        self.kind == Verdict::CompileHang && self.text.starts_with(ENDLESS_COMPILE)
    }

    /// Safe as a folder's name, and the same in every campaign.
    pub fn id(&self) -> String {
        format!("{}{:08x}", self.id_stem(), xxhash_rust::xxh3::xxh3_64(self.title().as_bytes()) as u32)
    }

    fn id_stem(&self) -> String {
        let stage = self.stage.as_ref().map_or(String::new(), |stage| slug(stage).to_lowercase() + "-");
        format!("{}-{}-{stage}", slug(&self.family), self.kind)
    }

    /// The starts of its id and its title, which the other bugs of its stage share.
    pub fn stems(&self) -> Option<[String; 2]> {
        let title = self.title();
        self.stage.as_ref().map(|_| [self.id_stem(), title.split(" (").next().unwrap_or_default().into()])
    }
}
