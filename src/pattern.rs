//! Regular expressions that are part of the source.

use regex::Regex;

/// A regular expression that is compiled once, when first used.
#[macro_export]
macro_rules! pattern {
    ($text:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($text).expect("a valid pattern"));
        &*PATTERN
    }};
}

/// The first group of the first match.
pub fn capture<'text>(pattern: &Regex, text: &'text str) -> Option<&'text str> {
    Some(pattern.captures(text)?.get(1)?.as_str())
}
