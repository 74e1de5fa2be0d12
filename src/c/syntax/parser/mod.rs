//! A recursive-descent parser of preprocessed GNU C. This file has its state: tokens, type names, nesting and pragmas.

mod declarations;
mod expressions;
mod specifiers;
mod statements;

use rustc_hash::FxHashMap;

use super::lexer::{Token, TokenKind, Tokens, escape_invalid_utf8, tokenize};
use super::{Item, ItemKind, Name, Position, Unit};
use crate::c::stack::{MAX_NESTING, with_room};

/// Type names that need no declaration. Some headers declare them all the same.
const BUILT_IN_TYPE_NAMES: &str = "__builtin_va_list __int128_t __uint128_t bool _Float16 _Float32 _Float32x _Float64 \
    _Float64x _Float128 __float128 __float80 __ibm128 __ieee128 __fp16 __bf16 _Decimal32 _Decimal64 _Decimal128";

/// Why a text is not C, or not C that the parser knows.
#[derive(Clone, Debug, PartialEq)]
pub struct SyntaxError {
    pub message: String,
    pub file: Name,
    pub line: u32,
}

impl SyntaxError {
    pub(super) fn new(message: String, position: Position, files: &[Name]) -> Self {
        Self { message, file: files.get(position.file as usize).cloned().unwrap_or_default(), line: position.line }
    }
}

impl std::fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}:{}: {}", self.file, self.line, self.message)
    }
}

impl std::error::Error for SyntaxError {}

/// Parses one preprocessed translation unit. It may have line markers, pragmas and comments.
pub fn parse(source: impl AsRef<[u8]>) -> Result<Unit, SyntaxError> {
    let source = escape_invalid_utf8(source.as_ref());
    let mut parser = Parser {
        input: tokenize(&source)?,
        next: 0,
        is_type_name: BUILT_IN_TYPE_NAMES.split(' ').map(|name| (name, true)).collect(),
        shadowed: Vec::new(),
        depth: 0,
        deepest: 0,
        next_pragma: 0,
        unplaced_pragmas: Vec::new(),
        pack: None,
        pack_stack: Vec::new(),
        invented_tags: 0,
        copied_tokens: 0,
        implicit_int: None,
    };
    let items = parser.items().map_err(|error| *error)?;
    Ok(Unit { items, files: parser.input.files, implicit_int: parser.implicit_int })
}

type Parsed<T> = Result<T, Box<SyntaxError>>;

struct Parser<'s> {
    input: Tokens<'s>,
    next: usize,
    is_type_name: FxHashMap<&'s str, bool>,
    /// What to put back into `is_type_name` when scopes end.
    shadowed: Vec<(&'s str, bool)>,
    depth: usize,
    /// The depth of the deepest node in the present chain of operators.
    deepest: usize,
    next_pragma: usize,
    unplaced_pragmas: Vec<Name>,
    pack: Option<u32>,
    pack_stack: Vec<Option<u32>>,
    invented_tags: usize,
    /// How much splitting declarations has copied. Nested `typeof` could make that exponential.
    copied_tokens: usize,
    implicit_int: Option<Position>,
}

impl<'s> Parser<'s> {
    fn items(&mut self) -> Parsed<Vec<Item>> {
        let mut items = Vec::new();
        loop {
            let entered = self.input.headers.partition_point(|&(start, _)| start <= self.next);
            let header = self.input.headers[..entered].last().and_then(|(_, header)| header.clone());
            let mut kinds: Vec<_> = self.take_pragmas().into_iter().map(ItemKind::Pragma).collect();
            let ended = self.peek().kind == TokenKind::End;
            if !ended {
                self.external_declaration(&mut kinds)?;
            }
            items.extend(kinds.into_iter().map(|kind| Item { kind, header: header.clone() }));
            if ended {
                return Ok(items);
            }
        }
    }

    fn peek_at(&self, ahead: usize) -> Token<'s> {
        self.input.tokens[(self.next + ahead).min(self.input.tokens.len() - 1)]
    }

    fn peek(&self) -> Token<'s> {
        self.peek_at(0)
    }

    fn advance(&mut self) -> Token<'s> {
        let token = self.peek();
        self.next += 1;
        token
    }

    fn at(&self, text: &str) -> bool {
        self.peek().text == text
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        self.next += usize::from(found);
        found
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    fn expected<T>(&self, what: &str) -> Parsed<T> {
        match self.peek() {
            Token { kind: TokenKind::End, .. } => self.error(format!("expected {what} at the end of the text")),
            Token { text, .. } => self.error(format!("expected {what} before `{text:.40}`")),
        }
    }

    fn error<T>(&self, message: impl Into<String>) -> Parsed<T> {
        Err(SyntaxError::new(message.into(), self.peek().position, &self.input.files).into())
    }

    fn optional_identifier(&mut self) -> Option<&'s str> {
        (self.peek().kind == TokenKind::Identifier).then(|| self.advance().text)
    }

    fn identifier(&mut self) -> Parsed<Name> {
        self.optional_identifier().map_or_else(|| self.expected("a name"), |name| Ok(name.into()))
    }

    fn parenthesized<T>(&mut self, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect("(")?;
        let parsed = inside(self)?;
        self.expect(")")?;
        Ok(parsed)
    }

    /// One or more of `element`, with commas between.
    fn separated<T>(&mut self, mut element: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut list = vec![element(self)?];
        while self.eat(",") {
            list.push(element(self)?);
        }
        Ok(list)
    }

    /// The rest of a list in braces, which may be empty or end with a comma.
    fn until_brace<T>(&mut self, mut element: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut list = Vec::new();
        while !self.eat("}") {
            list.push(element(self)?);
            if !self.at("}") {
                self.expect(",")?;
            }
        }
        Ok(list)
    }

    fn names_type(&self, token: Token) -> bool {
        token.kind == TokenKind::Identifier && self.is_type_name.get(token.text) == Some(&true)
    }

    fn declare(&mut self, name: &'s str, is_type: bool) {
        if is_type || self.is_type_name.contains_key(name) {
            let was_type = self.is_type_name.insert(name, is_type) == Some(true);
            self.shadowed.push((name, was_type));
        }
    }

    fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = self.shadowed.len();
        let parsed = inside(self);
        self.is_type_name.extend(self.shadowed.drain(outer..).rev());
        parsed
    }

    /// Parses a child node. Every cycle of the grammar passes through here.
    fn nested<T>(&mut self, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.depth += 1;
        self.reach(self.depth)?;
        let parsed = with_room(|| inside(self));
        self.depth -= 1;
        parsed
    }

    /// Parses something like `a + b + c`, which a loop builds, and which gets deeper with each [`Self::extend_chain`].
    fn chain<T>(&mut self, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = std::mem::replace(&mut self.deepest, self.depth);
        let parsed = inside(self);
        self.deepest = self.deepest.max(outer);
        parsed
    }

    fn extend_chain(&mut self) -> Parsed<()> {
        self.reach(self.deepest + 1)
    }

    fn reach(&mut self, depth: usize) -> Parsed<()> {
        self.deepest = self.deepest.max(depth);
        if depth > MAX_NESTING { self.error(format!("more than {MAX_NESTING} levels of nesting")) } else { Ok(()) }
    }

    /// The pragmas before the next token, except `pack`, which becomes part of the records that it affects.
    fn take_pragmas(&mut self) -> Vec<Name> {
        self.follow_pragmas();
        std::mem::take(&mut self.unplaced_pragmas)
    }

    fn follow_pragmas(&mut self) {
        while let Some(&(before, text)) = self.input.pragmas.get(self.next_pragma)
            && before <= self.next
        {
            self.next_pragma += 1;
            if self.follow_pack(text).is_none() {
                self.unplaced_pragmas.push(text.into());
            }
        }
    }

    fn follow_pack(&mut self, pragma: &str) -> Option<()> {
        let arguments = pragma.strip_prefix("pack")?.trim().strip_prefix('(')?.strip_suffix(')')?;
        let alignment = |word: &str| word.parse().ok().filter(|bytes| matches!(bytes, 1 | 2 | 4 | 8 | 16));
        match arguments.split(',').map(str::trim).collect::<Vec<_>>()[..] {
            [""] => self.pack = None,
            ["push"] => self.pack_stack.push(self.pack),
            ["pop"] => self.pack = self.pack_stack.pop()?,
            ["push", bytes] => self.pack_stack.push(self.pack.replace(alignment(bytes)?)),
            [bytes] => self.pack = Some(alignment(bytes)?),
            _ => return None,
        }
        Some(())
    }
}
