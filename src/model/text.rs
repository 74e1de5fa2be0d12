//! Text as it is shown to people, and searched.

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

/// Outside text on one line, without the control characters that would steer a terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// "1 bug", "2 bugs".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A duration as people say it: "3.2 s", "4m 10s".
pub fn spoken(duration: std::time::Duration) -> String {
    match duration.as_secs() {
        0 => format!("{:.3} s", duration.as_secs_f64()),
        1..100 => format!("{:.1} s", duration.as_secs_f64()),
        seconds @ 360_000.. => format!("{} h", seconds / 3600),
        seconds => humantime::format_duration(std::time::Duration::from_secs(seconds)).to_string(),
    }
}

/// Text that Markdown shows as it is.
pub fn markdown_text(text: &str) -> String {
    pattern!(r"[\\`*\[\]<>|&]").replace_all(&printable(text), r"\$0").into_owned()
}
