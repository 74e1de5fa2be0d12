//! Turns C text into a vector of counts (section II-A of the text-vector paper). Any bytes give a vector.

mod count;
mod rich;

use std::borrow::Cow;

use fearless_simd::Level;

use crate::config::Features;
use crate::lexer::tokens::TOKENS;

/// How often each of the fixed tokens occurs.
#[derive(Clone, Debug, PartialEq)]
pub struct Counts([u32; 256]);

impl Counts {
    pub fn of(&self, token: &str) -> u32 {
        column_of(token).map_or(0, |number| self.0[number])
    }
}

/// The columns of the token counts, which come first in every vector.
pub const PLAIN_COLUMNS: usize = TOKENS.len();

pub fn column_of(token: &str) -> Option<usize> {
    TOKENS.iter().position(|(text, _)| *text == token)
}

pub fn count_tokens(text: &[u8]) -> Counts {
    count::count(Level::new(), &translate(text))
}

/// The first two phases of translation: UTF-16 becomes UTF-8, and continued lines are joined.
fn translate(bytes: &[u8]) -> Cow<'_, [u8]> {
    // Without a byte-order mark the encoding does not matter, as every token is ASCII.
    let text = match encoding_rs::Encoding::for_bom(bytes) {
        Some((encoding, _)) => Cow::Owned(encoding.decode(bytes).0.into_owned().into_bytes()),
        None => Cow::Borrowed(bytes),
    };
    if !memchr::memchr_iter(b'\\', &text).any(|at| matches!(text.get(at + 1), Some(b'\n' | b'\r'))) {
        return text;
    }
    static CONTINUATION: std::sync::LazyLock<regex::bytes::Regex> =
        std::sync::LazyLock::new(|| regex::bytes::Regex::new(r"\\(?:\r\n?|\n)").expect("a valid pattern"));
    Cow::Owned(CONTINUATION.replace_all(&text, b"").into_owned())
}

pub fn columns(features: Features) -> Vec<String> {
    let plain = TOKENS.iter().map(|(text, _)| (*text).to_owned());
    plain.chain(rich::columns().filter(|column| includes(features, column))).collect()
}

/// Whether a column belongs to a set of features. Columns of other tools count as plain.
pub fn includes(features: Features, column: &str) -> bool {
    let needs = match column.split_once(':').map(|(prefix, _)| prefix.to_ascii_lowercase()).as_deref() {
        Some("nesting") => Features::Nesting,
        Some("pair") => Features::Pairs,
        Some("type") => Features::Types,
        _ => return true,
    };
    features == needs || features == Features::Rich
}

/// One count for each of [`columns`].
pub fn vectorise(text: &[u8], features: Features) -> Vec<u32> {
    [&count_tokens(text).0[..TOKENS.len()], &enrich(text, features)].concat()
}

/// The part of a vector that follows the token counts.
pub fn enrich(text: &[u8], features: Features) -> Vec<u32> {
    if features == Features::Plain { Vec::new() } else { rich::measure(&translate(text), features) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counted(text: &[u8]) -> Vec<(&'static str, u32)> {
        let counts = count_tokens(text);
        let mut found: Vec<_> =
            TOKENS.iter().map(|(token, _)| (*token, counts.of(token))).filter(|(_, n)| *n > 0).collect();
        found.sort_unstable();
        found
    }

    #[test]
    fn operators_take_the_longest_match() {
        assert_eq!(counted(b"a >>= b+++c->d"), [("+", 1), ("++", 1), ("->", 1), (">>=", 1)]);
    }

    #[test]
    fn comments_strings_and_include_lines_do_not_count() {
        let text = b"#include <sys/for.h>\n # pragma omp for\n/* if */ \"while \\\" +\" '+' // do \\\n else\n#define X -1\nfor";
        assert_eq!(counted(text), [("-", 1), ("for", 1)]);
    }

    #[test]
    fn numbers_and_longer_names_hide_no_tokens() {
        assert_eq!(counted(b"1.5e+3 .5 0x1p-2 ... format int8_t xif s.f"), [(".", 1)]);
    }

    #[test]
    fn encodings_and_line_ends_do_not_matter() {
        let text = "// caf\u{e9}\nint a; // x\nwhi\\\nle (a--) a += 1;\n";
        let utf16: Vec<u8> = "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
        let latin1: Vec<u8> = text.chars().map(|letter| letter as u8).collect();
        let with_ends = |end: &str| text.replace('\n', end).into_bytes();
        for variant in [utf16, latin1, with_ends("\r\n"), with_ends("\r"), format!("\u{feff}{text}").into_bytes()] {
            assert_eq!(counted(&variant), [("+=", 1), ("--", 1), ("int", 1), ("while", 1)]);
        }
    }

    #[test]
    fn every_feature_set_has_a_count_for_each_column() {
        for features in [Features::Plain, Features::Nesting, Features::Pairs, Features::Types, Features::Rich] {
            assert_eq!(vectorise(b"int x;", features).len(), columns(features).len());
        }
    }
}
