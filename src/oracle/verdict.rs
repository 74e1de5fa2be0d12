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

/// What tells one bug from another before any reducing. It holds no version, path, address or line number.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Signature {
    pub kind: Verdict,
    pub family: String,
    pub text: String,
}

impl Signature {
    pub fn title(&self) -> String {
        format!("{}: {}", self.family, self.text)
    }

    /// Whether different bugs may well share it, as the compiler said nothing of its own.
    pub fn is_vague(&self) -> bool {
        let is_bare_signal = crate::pattern!(
            "^(?:died of |crash(?: in pass .*| on [^ ]+)?$|ICE: Segmentation fault(?: during [^ ]+)?$)"
        );
        matches!(self.kind, Verdict::WrongCode | Verdict::CompileHang) || is_bare_signal.is_match(&self.text)
    }

    /// As against a compile that ends by using up the memory, which has the same verdict.
    pub fn is_endless_compile(&self) -> bool {
        self.kind == Verdict::CompileHang && self.text.starts_with(ENDLESS_COMPILE)
    }

    /// Safe as a folder's name, and the same in every campaign.
    pub fn id(&self) -> String {
        let family = self.family.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        format!("{family}-{}-{:08x}", self.kind, xxhash_rust::xxh3::xxh3_64(self.title().as_bytes()) as u32)
    }
}
