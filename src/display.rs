//! Text as it is shown to people.

use crate::pattern;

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

/// Leaves of each absolute path only its last part. URLs stay.
pub fn without_paths(text: &str) -> String {
    pattern!(r#"(?m)(^|[\s='"`(,]|-[A-Za-z]+|file://)/(?:[^\s/'"`():,]+/)+"#).replace_all(text, "$1").into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_go_and_urls_stay() {
        let log = "at (/home/me/lib/libLLVM.so+0x1) -I/tmp/x/inc --prefix=/opt/me/gcc see https://gcc.gnu.org/bugs/ config/h8300/h8300.c";
        assert_eq!(
            without_paths(log),
            "at (libLLVM.so+0x1) -Iinc --prefix=gcc see https://gcc.gnu.org/bugs/ config/h8300/h8300.c"
        );
    }
}
