//! What differs between compiler families: flags, and how a crash reads. A new family is one file and one line in
//! [`FAMILIES`].

mod backtrace;
mod clang;
mod clang_crash;
mod gcc;
mod gcc_crash;
mod tcc;

use std::sync::LazyLock;

use regex::Regex;

use crate::pattern;

const FAMILIES: [&dyn Family; 3] = [&clang::Clang, &gcc::Gcc, &tcc::Tcc];

/// A failure as a compiler reported it.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Diagnostic {
    /// Normalised: equal for every program that hits the same fault.
    pub text: String,
    /// Words that stand in the log as they are, for a script to look for.
    pub pattern: String,
    /// Whether the same words on another target would be another fault.
    pub in_back_end: bool,
}

/// How a compiler reports what its optimiser did.
pub struct EventRecord {
    pub flag: &'static str,
    /// Of the file that it writes.
    pub ending: &'static str,
    /// Each event as `pass:kind`, with a count.
    pub read: fn(&str) -> Vec<(String, u64)>,
}

/// How a compiler lets single passes be turned off.
#[derive(Clone, Copy, PartialEq)]
pub enum Isolation {
    /// LLVM's `-opt-bisect-limit`.
    BisectLimit,
    /// GCC's `-fdisable-…` and `-fno-…`.
    DisablePasses,
}

/// What it takes for a compiler to notice a fault in itself.
pub enum Checks {
    None,
    Flag(&'static str),
    /// It must have been built with its internal checks.
    BuiltIn,
}

pub trait Family: Sync {
    fn name(&self) -> &'static str;

    /// Whether this is what it prints for `--version`.
    fn recognises(&self, banner: &str) -> bool;

    /// Flags that silence warnings, also those that newer versions made errors, and never change the code.
    fn quiet_flags(&self, _major_version: u32) -> Vec<&'static str> {
        vec!["-w"]
    }

    /// Flags that make preprocessing alone quicker, and leave its tokens and their lines the same.
    fn preprocessing_flags(&self, _major_version: u32) -> &'static [&'static str] {
        &[]
    }

    fn writes_assembly(&self) -> bool {
        true
    }

    /// The crash that a failed compile's log reports, if any.
    fn crash(&self, _log: &str) -> Option<Diagnostic> {
        None
    }

    /// Whether it was built with its internal checks, by what it prints for `-v`.
    fn checks_itself(&self, _banner: &str) -> bool {
        false
    }

    /// What another version needs to show the crash in `log`, which came from a build with or without such checks.
    fn checks_needed(&self, _log: &str, _checks_itself: bool) -> Checks {
        Checks::None
    }

    /// Sanitizer builds to try. Of each inner list the first that works is used.
    fn sanitizers(&self) -> &'static [&'static [&'static str]] {
        &[]
    }

    /// Flags that make a syntax check fail on undefined behaviour that the sanitizers miss. `strict` adds what is
    /// only suspect, which a reduction must not drift into.
    fn undefined_behaviour_checks(&self, _strict: bool) -> Option<&'static str> {
        None
    }

    fn isolation(&self, _major_version: u32) -> Option<Isolation> {
        None
    }

    fn event_record(&self, _major_version: u32) -> Option<EventRecord> {
        None
    }

    /// Flags that change how the optimiser works, and never what a valid program does or the ABI.
    fn optimisation_flags(&self) -> &'static str {
        ""
    }

    /// Turns on its verifiers in any build.
    fn checking_flag(&self) -> Option<&'static str> {
        None
    }

    /// Flags that forbid every liberty with floating-point results.
    fn exact_float_flags(&self) -> &'static [&'static str] {
        &[]
    }
}

/// A compiler of no known family: no flags of ours, and either known family's crash messages.
struct Unknown;

impl Family for Unknown {
    fn name(&self) -> &'static str {
        "unknown"
    }

    fn recognises(&self, _: &str) -> bool {
        false
    }

    fn quiet_flags(&self, _: u32) -> Vec<&'static str> {
        Vec::new()
    }

    fn crash(&self, log: &str) -> Option<Diagnostic> {
        FAMILIES.iter().find_map(|family| family.crash(log))
    }
}

pub fn recognise(banner: &str) -> Option<&'static dyn Family> {
    FAMILIES.into_iter().find(|family| family.recognises(banner))
}

pub fn named(name: &str) -> &'static dyn Family {
    FAMILIES.into_iter().find(|family| family.name() == name).unwrap_or(&Unknown)
}

/// Takes out of a message whatever belongs to the program or the build: names, numbers, paths and addresses.
pub fn generalise(message: &str) -> String {
    static RULES: LazyLock<[(Regex, &str); 4]> = LazyLock::new(|| {
        [
            (r#"[`'"][^`'"]*[A-Za-z0-9_][^`'"]*['"]"#, "'…'"),
            (r"[^ ]*/[^ ]*", "…"),
            (r"(?-u:\b)(?:[glp]|func|lbl)_[0-9]+|[%@][A-Za-z0-9_.]+", "…"),
            (r"(?-u:\b)(?:0x[0-9A-Fa-f]+|[0-9]+)(?-u:\b)", "N"),
        ]
        .map(|(pattern, stand_in)| (Regex::new(pattern).expect("a valid pattern"), stand_in))
    });
    let general =
        RULES.iter().fold(message.to_owned(), |text, (pattern, with)| pattern.replace_all(&text, *with).into());
    format!("{:.160}", crate::display::printable(general.trim()))
}

impl Diagnostic {
    /// From a message that needs no special reading.
    pub fn plain(message: &str, in_back_end: bool) -> Self {
        let text = generalise(message);
        // The longest stretch that generalising left alone.
        let stretches = pattern!("'…'|…|(?-u:\\b)N(?-u:\\b)").split(&text).map(str::trim);
        let pattern = stretches.filter(|stretch| message.contains(stretch)).max_by_key(|stretch| stretch.len());
        Self { pattern: pattern.unwrap_or_default().to_owned(), text, in_back_end }
    }
}

/// The name of the warning that a line of a log reports as an error.
pub fn warning_made_error(line: &str) -> Option<&str> {
    pattern::capture(pattern!(r"\[-Werror[,=](?:-W)?([a-z-]+)"), line)
}
