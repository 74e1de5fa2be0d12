//! Splits preprocessed text into tokens, and follows its line markers.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::{Name, Position, SyntaxError};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TokenKind {
    Identifier,
    Keyword,
    Number,
    Char,
    String,
    Punctuator,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'s> {
    pub kind: TokenKind,
    /// A keyword has its standard spelling, so `__const` is `const`.
    pub text: &'s str,
    pub position: Position,
}

/// In the side lists, each entry has the index of the token that follows it.
#[derive(Default)]
pub struct Tokens<'s> {
    /// Ends with an `End` token.
    pub tokens: Vec<Token<'s>>,
    pub files: Vec<Name>,
    pub pragmas: Vec<(usize, &'s str)>,
    /// Where the text enters or leaves a system header that the user's code includes.
    pub headers: Vec<(usize, Option<Name>)>,
}

/// Bytes that are not UTF-8 can stand only in strings, where an octal escape means the same.
pub fn escape_invalid_utf8(source: &[u8]) -> Cow<'_, str> {
    std::str::from_utf8(source).map(Cow::Borrowed).unwrap_or_else(|_| {
        let mut text = String::new();
        for chunk in source.utf8_chunks() {
            text += chunk.valid();
            text.extend(chunk.invalid().iter().map(|byte| format!("\\{byte:o}")));
        }
        Cow::Owned(text)
    })
}

pub fn tokenize(source: &str) -> Result<Tokens<'_>, SyntaxError> {
    let mut lexer = Lexer {
        output: Tokens { files: vec!["".into()], tokens: Vec::with_capacity(source.len() / 4), ..Tokens::default() },
        position: Position { file: 0, line: 1 },
        file_numbers: FxHashMap::default(),
        header_depth: 0,
    };
    let mut rest = source;
    while !rest.is_empty() {
        let length =
            lexer.scan(rest).map_err(|message| SyntaxError::new(message, lexer.position, &lexer.output.files))?;
        rest = &rest[length..];
    }
    lexer.push(TokenKind::End, "");
    Ok(lexer.output)
}

struct Lexer<'s> {
    output: Tokens<'s>,
    position: Position,
    file_numbers: FxHashMap<&'s str, u32>,
    /// How many includes deep the text is, counted from the outermost system header.
    header_depth: usize,
}

impl<'s> Lexer<'s> {
    fn push(&mut self, kind: TokenKind, text: &'s str) -> usize {
        self.output.tokens.push(Token { kind, text, position: self.position });
        text.len()
    }

    /// Takes the first token, comment, directive or blank of `rest`, and returns its length.
    fn scan(&mut self, rest: &'s str) -> Result<usize, String> {
        let line = || rest.split('\n').next().unwrap_or(rest);
        Ok(match rest.as_bytes() {
            [b'\n', ..] => {
                self.position.line = self.position.line.wrapping_add(1);
                1
            }
            [b' ' | b'\t' | b'\r' | 0x0b | 0x0c, ..] => 1,
            [b'/', b'/', ..] => line().len(),
            [b'/', b'*', ..] => {
                let length = rest[2..].find("*/").ok_or("a comment does not end")? + 4;
                self.position.line = self.position.line.wrapping_add(rest[..length].matches('\n').count() as u32);
                length
            }
            [b'#', ..] => {
                self.directive(line()[1..].trim())?;
                line().len()
            }
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => self.push(TokenKind::Number, &rest[..number_length(rest)]),
            [b'"' | b'\'', ..] => self.quoted(rest, 0)?,
            [b'L' | b'u' | b'U', b'"' | b'\'', ..] => self.quoted(rest, 1)?,
            [b'u', b'8', b'"', ..] => self.quoted(rest, 2)?,
            [first, ..] if is_identifier_byte(*first) => {
                let word = &rest[..rest.bytes().position(|byte| !is_identifier_byte(byte)).unwrap_or(rest.len())];
                match keyword(word) {
                    Some("__extension__") => 0,
                    Some(keyword) => self.push(TokenKind::Keyword, keyword),
                    None => self.push(TokenKind::Identifier, word),
                };
                word.len()
            }
            bytes => {
                let length = punctuator_length(bytes).ok_or_else(|| format!("a stray {:?}", &rest[..1]))?;
                self.push(TokenKind::Punctuator, &rest[..length])
            }
        })
    }

    fn quoted(&mut self, rest: &'s str, prefix: usize) -> Result<usize, String> {
        let bytes = rest.as_bytes();
        let quote = bytes[prefix];
        let mut end = prefix + 1;
        loop {
            match bytes.get(end) {
                None | Some(b'\n') => return Err("a quotation does not end".into()),
                Some(b'\\') => end += 2,
                Some(&byte) if byte == quote => break,
                Some(_) => end += 1,
            }
        }
        Ok(self.push(if quote == b'"' { TokenKind::String } else { TokenKind::Char }, &rest[..=end]))
    }

    fn directive(&mut self, text: &'s str) -> Result<(), String> {
        let text = text.strip_prefix("line ").unwrap_or(text);
        let (word, rest) = text.split_once([' ', '\t']).unwrap_or((text, ""));
        match (word, word.parse::<u32>()) {
            (_, Ok(line)) => self.line_marker(line, rest),
            ("pragma", _) => self.output.pragmas.push((self.output.tokens.len(), rest.trim())),
            ("" | "ident", _) => {}
            // `-dD` leaves these in, after the line marker that preprocessed text starts with.
            ("define" | "undef", _) if self.position.file > 0 => {}
            _ => return Err(format!("`#{word}` in text that should be preprocessed")),
        }
        Ok(())
    }

    /// `# 12 "file" flags`, where flag 1 enters a file, 2 returns to one, and 3 marks a system header.
    fn line_marker(&mut self, line: u32, rest: &'s str) {
        // The marker's own line break is still to come.
        self.position.line = line.wrapping_sub(1);
        let Some((file, flags)) = rest.trim_start().strip_prefix('"').and_then(|rest| rest.rsplit_once('"')) else {
            return;
        };
        let Tokens { files, headers, tokens, .. } = &mut self.output;
        self.position.file = *self.file_numbers.entry(file).or_insert_with(|| {
            files.push(file.replace("\\\"", "\"").replace("\\\\", "\\").into());
            files.len() as u32 - 1
        });
        if flags.contains('1') && (self.header_depth > 0 || flags.contains('3')) {
            self.header_depth += 1;
            if self.header_depth == 1 {
                headers.push((tokens.len(), Some(include_name(file).into())));
            }
        } else if flags.contains('2') && self.header_depth > 0 {
            self.header_depth -= 1;
            if self.header_depth == 0 {
                headers.push((tokens.len(), None));
            }
        }
    }
}

/// How an `#include` would name a system header. A marker has only its path, so this knows the usual folders.
fn include_name(path: &str) -> &str {
    let mut slashes = path.rmatch_indices('/').map(|(index, _)| index + 1);
    let (file, folder) = (slashes.next().unwrap_or(0), slashes.next().unwrap_or(0));
    let is_part_of_name = matches!(&path[folder..file], "sys/" | "linux/" | "asm/" | "arpa/" | "net/" | "netinet/");
    &path[if is_part_of_name { folder } else { file }..]
}

fn is_identifier_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

fn number_length(text: &str) -> usize {
    let continues = |pair: &[u8]| match pair {
        [b'e' | b'E' | b'p' | b'P', b'+' | b'-'] | [_, b'.'] => true,
        _ => pair[1].is_ascii_alphanumeric(),
    };
    1 + text.as_bytes().windows(2).take_while(|pair| continues(pair)).count()
}

fn punctuator_length(bytes: &[u8]) -> Option<usize> {
    match bytes {
        [b'.', b'.', b'.', ..] | [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => Some(3),
        [b'-', b'>', ..]
        | [b'<' | b'>' | b'=' | b'!' | b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'^' | b'|', b'=', ..] => Some(2),
        [first @ (b'+' | b'-' | b'<' | b'>' | b'&' | b'|'), second, ..] if first == second => Some(2),
        [first, ..] if b"()[]{},;.&*+-~!/%<>^|?:=".contains(first) => Some(1),
        _ => None,
    }
}

fn keyword(word: &str) -> Option<&str> {
    Some(match word {
        "auto" | "break" | "case" | "char" | "const" | "continue" | "default" | "do" | "double" | "else" | "enum"
        | "extern" | "float" | "for" | "goto" | "if" | "inline" | "int" | "long" | "register" | "restrict"
        | "return" | "short" | "signed" | "sizeof" | "static" | "struct" | "switch" | "typedef" | "union"
        | "unsigned" | "void" | "volatile" | "while" | "asm" | "typeof" | "_Alignas" | "_Alignof" | "_Atomic"
        | "_BitInt" | "_Bool" | "_Complex" | "_Generic" | "_Noreturn" | "_Static_assert" | "_Thread_local"
        | "__attribute__" | "__auto_type" | "__extension__" | "__int128" | "__label__" | "__real__" | "__imag__" => {
            word
        }
        "__const" | "__const__" => "const",
        "__volatile" | "__volatile__" => "volatile",
        "__restrict" | "__restrict__" => "restrict",
        "__signed" | "__signed__" => "signed",
        "__inline" | "__inline__" => "inline",
        "__asm" | "__asm__" => "asm",
        "__typeof" | "__typeof__" => "typeof",
        "__alignof" | "__alignof__" => "_Alignof",
        "__complex" | "__complex__" => "_Complex",
        "__attribute" => "__attribute__",
        "__thread" => "_Thread_local",
        "__real" => "__real__",
        "__imag" => "__imag__",
        _ => return None,
    })
}
