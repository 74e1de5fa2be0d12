//! Reads and writes the spelling of integer constants, character constants and strings.

use std::fmt::{self, Write};

use super::{Encoding, IntLiteral, Radix, Text};

const ESCAPES: [(char, u32); 8] =
    [('a', 7), ('b', 8), ('t', 9), ('n', 10), ('v', 11), ('f', 12), ('r', 13), ('\\', 92)];

pub fn read_int(spelling: &str) -> Option<IntLiteral> {
    let digits = spelling.trim_end_matches(['u', 'U', 'l', 'L']);
    let suffix = &spelling[digits.len()..];
    let longs = suffix.strip_prefix(['u', 'U']).or_else(|| suffix.strip_suffix(['u', 'U'])).unwrap_or(suffix);
    if !matches!(longs, "" | "l" | "L" | "ll" | "LL") {
        return None;
    }
    let (radix, base, digits) = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => (Radix::Hexadecimal, 16, &digits[2..]),
        [b'0', b'b' | b'B', ..] => (Radix::Hexadecimal, 2, &digits[2..]),
        [b'0', _, ..] => (Radix::Octal, 8, digits),
        _ => (Radix::Decimal, 10, digits),
    };
    let value = u64::from_str_radix(digits, base).ok()?;
    Some(IntLiteral { value, radix, unsigned: longs.len() < suffix.len(), longs: longs.len() as u8 })
}

impl fmt::Display for IntLiteral {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.radix {
            Radix::Decimal => write!(f, "{}", self.value),
            Radix::Octal => write!(f, "0{:o}", self.value),
            Radix::Hexadecimal => write!(f, "0x{:X}", self.value),
        }?;
        f.write_str(if self.unsigned { "U" } else { "" })?;
        f.write_str(&"LL"[..usize::from(self.longs.min(2))])
    }
}

/// Joins adjacent quoted tokens. Returns None for a bad escape.
pub fn read_text(spellings: &[&str]) -> Option<Text> {
    let encoding = spellings.iter().find_map(|spelling| match spelling.as_bytes() {
        [b'L', ..] => Some(Encoding::Wide),
        [b'U', ..] => Some(Encoding::Utf32),
        [b'u', b'"' | b'\'', ..] => Some(Encoding::Utf16),
        _ => None,
    });
    let mut text = Text { encoding: encoding.unwrap_or_default(), units: Vec::new() };
    for spelling in spellings {
        let mut rest = spelling.get(spelling.find(['"', '\''])? + 1..spelling.len() - 1)?;
        while let Some(first) = rest.chars().next() {
            rest = &rest[first.len_utf8()..];
            if first == '\\' {
                rest = text.push_escape(rest)?;
            } else {
                text.push_char(first);
            }
        }
    }
    Some(text)
}

impl Text {
    fn push_char(&mut self, character: char) {
        match self.encoding {
            Encoding::Bytes => self.units.extend(character.encode_utf8(&mut [0; 4]).bytes().map(u32::from)),
            Encoding::Utf16 => self.units.extend(character.encode_utf16(&mut [0; 2]).iter().copied().map(u32::from)),
            Encoding::Utf32 | Encoding::Wide => self.units.push(character.into()),
        }
    }

    /// Takes the escape that follows a backslash, and returns what is after it.
    fn push_escape<'s>(&mut self, escape: &'s str) -> Option<&'s str> {
        let number = |text: &'s str, base: u32, most: usize| {
            let length = text.chars().take(most).take_while(|digit| digit.is_digit(base)).count();
            Some((u32::from_str_radix(&text[..length], base).ok()?, &text[length..]))
        };
        let first = escape.chars().next()?;
        let after = &escape[first.len_utf8()..];
        let (unit, rest) = match first {
            '0'..='7' => number(escape, 8, 3)?,
            'x' => number(after, 16, usize::MAX)?,
            'u' | 'U' => {
                let (code, rest) = number(after, 16, if first == 'u' { 4 } else { 8 })?;
                self.push_char(char::from_u32(code)?);
                return Some(rest);
            }
            'e' | 'E' => (27, after),
            _ => (ESCAPES.iter().find(|escape| escape.0 == first).map_or(first.into(), |escape| escape.1), after),
        };
        self.units.push(unit);
        (self.encoding != Encoding::Bytes || unit <= 0xff).then_some(rest)
    }

    pub(super) fn quoted(&self, quote: char) -> String {
        let mut out = String::from(match self.encoding {
            Encoding::Bytes => "",
            Encoding::Utf16 => "u",
            Encoding::Utf32 => "U",
            Encoding::Wide => "L",
        });
        out.push(quote);
        for (index, &unit) in self.units.iter().enumerate() {
            let next = self.units.get(index + 1).and_then(|&next| char::from_u32(next));
            let _ = match (ESCAPES.iter().find(|escape| escape.1 == unit), char::from_u32(unit)) {
                (Some((letter, _)), _) => write!(out, "\\{letter}"),
                // Two question marks could begin a trigraph.
                (_, Some(plain)) if plain == quote || plain == '?' && out.ends_with('?') => write!(out, "\\{plain}"),
                (_, Some(plain @ ' '..='~')) => write!(out, "{plain}"),
                _ if unit > 0o777 && next.is_some_and(|next| next.is_ascii_hexdigit()) => {
                    write!(out, "\\x{unit:x}\" \"")
                }
                _ if unit > 0o777 => write!(out, "\\x{unit:x}"),
                _ if next.is_some_and(|next| next.is_ascii_digit()) => write!(out, "\\{unit:03o}"),
                _ => write!(out, "\\{unit:o}"),
            };
        }
        out.push(quote);
        out
    }
}
