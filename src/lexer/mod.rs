//! Splits any bytes into the tokens of C, without a preprocessor, for counting and for cutting.

pub mod tokens;

use std::ops::Range;

use tokens::{NO_TOKEN, TABLES, Token, pack, token};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lexeme {
    /// One of the counted keywords and operators.
    Counted(Token),
    Name,
    /// A number, a string or a character constant.
    Literal,
    /// An `#include` or `#pragma` line, or the `#` and name of another directive.
    Directive,
    /// White space or a comment.
    Blank,
    Other,
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || byte >= 0x80
}

fn run_of(text: &[u8], wanted: impl Fn(u8) -> bool) -> usize {
    text.iter().position(|byte| !wanted(*byte)).unwrap_or(text.len())
}

fn line_length(text: &[u8]) -> usize {
    memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len())
}

/// The lexeme that `text`, which is not empty, begins with, and its length.
pub fn first(text: &[u8]) -> (Lexeme, usize) {
    let byte = |at: usize| text.get(at).copied().unwrap_or(0);
    match (text[0], byte(1)) {
        (b'/', b'*') => (Lexeme::Blank, comment_length(text)),
        (b'/', b'/') => (Lexeme::Blank, line_length(text)),
        (b'"' | b'\'', _) => (Lexeme::Literal, quoted_length(text)),
        (b'0'..=b'9', _) | (b'.', b'0'..=b'9') => (Lexeme::Literal, number_length(text)),
        (b'.', b'.') if byte(2) == b'.' => (Lexeme::Other, 3),
        (b'#', _) => (Lexeme::Directive, directive_length(text)),
        (b',', _) => (Lexeme::Counted(const { token(",") }), 1),
        (b'[', _) => (Lexeme::Counted(const { token("[") }), 1),
        (space, _) if space.is_ascii_whitespace() => (Lexeme::Blank, run_of(text, |byte| byte.is_ascii_whitespace())),
        (letter, _) if is_word(letter) => {
            let length = run_of(text, is_word);
            let keyword = TABLES.keyword(pack(&text[..length]));
            (if keyword == NO_TOKEN { Lexeme::Name } else { Lexeme::Counted(keyword) }, length)
        }
        (first, second) => match TABLES.operator([first, second, byte(2)]) {
            (NO_TOKEN, _) => (Lexeme::Other, 1),
            (operator, length) => (Lexeme::Counted(operator), length),
        },
    }
}

/// Every lexeme but the blanks, with its place.
pub fn lexemes(text: &[u8]) -> impl Iterator<Item = (Lexeme, Range<usize>)> {
    let mut at = 0;
    let all = std::iter::from_fn(move || {
        let (lexeme, length) = first(text.get(at..).filter(|rest| !rest.is_empty())?);
        at += length;
        Some((lexeme, at - length..at))
    });
    all.filter(|(lexeme, _)| *lexeme != Lexeme::Blank)
}

fn comment_length(text: &[u8]) -> usize {
    memchr::memchr_iter(b'/', text).find(|at| *at > 2 && text[at - 1] == b'*').map_or(text.len(), |at| at + 1)
}

/// An unclosed quote ends with its line, so that an apostrophe in stray prose hides little.
fn quoted_length(text: &[u8]) -> usize {
    let mut at = 1;
    while let Some(&byte) = text.get(at) {
        match byte {
            b'\\' => at += 2,
            b'\n' | b'\r' => return at,
            _ if byte == text[0] => return at + 1,
            _ => at += 1,
        }
    }
    text.len()
}

/// A preprocessing number (C11 6.4.8).
fn number_length(text: &[u8]) -> usize {
    let continues = |pair: &[u8]| {
        is_word(pair[1]) || pair[1] == b'.' || (matches!(pair[1], b'+' | b'-') && matches!(pair[0] | 0x20, b'e' | b'p'))
    };
    1 + text.windows(2).take_while(|pair| continues(pair)).count()
}

fn directive_length(text: &[u8]) -> usize {
    let start = 1 + run_of(&text[1..], |byte| byte == b' ' || byte == b'\t');
    let end = start + run_of(&text[start..], |byte| is_word(byte) && !byte.is_ascii_digit());
    match &text[start..end] {
        b"include" | b"include_next" | b"pragma" => {
            // A comment that opens on this line may go on after it.
            let line = line_length(text);
            memchr::memmem::find(&text[..line], b"/*").unwrap_or(line)
        }
        // These are no statements.
        b"if" | b"else" => end,
        _ => 1,
    }
}
