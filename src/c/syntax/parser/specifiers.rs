//! Parses what comes before a declarator: storage classes, qualifiers, type specifiers and attributes.

use super::{Parsed, Parser};
use crate::c::syntax::lexer::{Token, TokenKind};
use crate::c::syntax::*;

/// The keywords that together name an arithmetic type or `void`.
#[derive(Default)]
struct TypeWords<'s> {
    main: Option<&'s str>,
    signed: Option<bool>,
    short: bool,
    longs: usize,
    complex: bool,
}

impl TypeWords<'_> {
    fn has_size_or_sign(&self) -> bool {
        self.signed.is_some() || self.short || self.longs > 0
    }

    fn kind(&self) -> Option<TypeKind> {
        let int = |kind: IntKind| TypeKind::Int(if self.signed == Some(false) { kind.to_unsigned() } else { kind });
        Some(match (self.main, self.short, self.longs, self.signed) {
            (None, false, 0, None) if self.complex => TypeKind::Float(FloatKind::Double),
            (Some("void"), false, 0, None) => TypeKind::Void,
            (Some("_Bool"), false, 0, None) => TypeKind::Int(IntKind::Bool),
            (Some("float"), false, 0, None) => TypeKind::Float(FloatKind::Float),
            (Some("double"), false, 0, None) => TypeKind::Float(FloatKind::Double),
            (Some("double"), false, 1, None) => TypeKind::Float(FloatKind::LongDouble),
            (Some("__auto_type"), false, 0, None) => TypeKind::Inferred,
            (Some("char"), false, 0, Some(true)) => TypeKind::Int(IntKind::SignedChar),
            (Some("char"), false, 0, _) => int(IntKind::Char),
            (Some("__int128"), false, 0, _) => int(IntKind::Int128),
            (None | Some("int"), true, 0, _) => int(IntKind::Short),
            (None | Some("int"), false, 0, _) => int(IntKind::Int),
            (None | Some("int"), false, 1, _) => int(IntKind::Long),
            (None | Some("int"), false, 2, _) => int(IntKind::LongLong),
            _ => return None,
        })
    }
}

impl<'s> Parser<'s> {
    pub(super) fn starts_specifiers(&self, token: Token) -> bool {
        match token.kind {
            TokenKind::Keyword => !matches!(
                token.text,
                "break"
                    | "case"
                    | "continue"
                    | "default"
                    | "do"
                    | "else"
                    | "for"
                    | "goto"
                    | "if"
                    | "return"
                    | "sizeof"
                    | "switch"
                    | "while"
                    | "asm"
                    | "_Alignof"
                    | "_Generic"
                    | "_Static_assert"
                    | "__label__"
                    | "__real__"
                    | "__imag__"
            ),
            _ => self.names_type(token),
        }
    }

    /// Returns the specifiers as a declaration without a name. With no type among them, the type is `int`.
    pub(super) fn specifiers(&mut self) -> Parsed<Declaration> {
        let mut shared = Declaration { position: self.peek().position, ..Declaration::unnamed(IntKind::Int) };
        let (mut words, mut qualifiers, mut whole) = (TypeWords::default(), Qualifiers::default(), None);
        loop {
            let token = self.peek();
            let has_type = whole.is_some() || words.main.is_some() || words.has_size_or_sign();
            if !self.starts_specifiers(token) || token.kind == TokenKind::Identifier && has_type {
                break;
            }
            if self.qualifier(&mut qualifiers) {
                continue;
            }
            if self.at("__attribute__") {
                self.attributes(&mut shared.attributes)?;
                continue;
            }
            let mut set_storage = |storage| std::mem::replace(&mut shared.storage, storage) != Storage::Default;
            let mut is_repeated = false;
            match self.advance().text {
                "typedef" => is_repeated = set_storage(Storage::Typedef),
                "extern" => is_repeated = set_storage(Storage::Extern),
                "static" => is_repeated = set_storage(Storage::Static),
                "register" => is_repeated = set_storage(Storage::Register),
                "auto" => {}
                "inline" => shared.inline = true,
                "_Thread_local" => shared.thread_local = true,
                "_Noreturn" => shared.attributes.push(Attribute::new("noreturn")),
                "_Alignas" => shared.attributes.push(self.alignment_specifier()?),
                "signed" | "unsigned" => is_repeated = words.signed.replace(token.text == "signed").is_some(),
                "short" => words.short = true,
                "long" => words.longs += 1,
                "_Complex" => words.complex = true,
                "void" | "_Bool" | "char" | "int" | "float" | "double" | "__int128" | "__auto_type" => {
                    is_repeated = words.main.replace(token.text).is_some();
                }
                word => is_repeated = whole.replace(self.nested(|parser| parser.whole_type(word))?).is_some(),
            }
            if is_repeated {
                return self.error(format!("`{}` conflicts with an earlier specifier", token.text));
            }
        }
        if whole.is_none() && words.main.is_none() && !words.has_size_or_sign() && !words.complex {
            self.implicit_int.get_or_insert(shared.position);
        }
        let kind = match whole {
            None => words.kind(),
            Some(TypeKind::BitInt { width, .. }) => {
                Some(TypeKind::BitInt { signed: words.signed != Some(false), width })
            }
            whole => whole.filter(|_| words.main.is_none() && !words.has_size_or_sign()),
        };
        let Some(kind) = kind else { return self.error("the specifiers name no type") };
        let kind = if words.complex { TypeKind::Complex(Box::new(kind.into())) } else { kind };
        shared.ty = Type { kind, qualifiers };
        Ok(shared)
    }

    pub(super) fn qualifier(&mut self, qualifiers: &mut Qualifiers) -> bool {
        match self.peek().text {
            "const" => qualifiers.constant = true,
            "volatile" => qualifiers.volatile = true,
            "restrict" => qualifiers.restrict = true,
            "_Atomic" if self.peek_at(1).text != "(" => qualifiers.atomic = true,
            _ => return false,
        }
        self.next += 1;
        true
    }

    /// The rest of a specifier that names a type by itself.
    fn whole_type(&mut self, first: &str) -> Parsed<TypeKind> {
        Ok(match first {
            "struct" => self.record(RecordKind::Struct)?,
            "union" => self.record(RecordKind::Union)?,
            "enum" => self.enumeration()?,
            "typeof" if self.starts_specifiers(self.peek_at(1)) => {
                TypeKind::TypeOfType(self.parenthesized(Self::type_name)?.into())
            }
            "typeof" => TypeKind::TypeOf(self.parenthesized(Self::expression)?.into()),
            "_Atomic" => {
                let atomic = Qualifiers { atomic: true, ..Qualifiers::default() };
                TypeKind::TypeOfType(self.parenthesized(Self::type_name)?.qualified(atomic).into())
            }
            "_BitInt" => TypeKind::BitInt { signed: true, width: self.parenthesized(Self::assignment)?.into() },
            name => TypeKind::Named(name.into()),
        })
    }

    fn alignment_specifier(&mut self) -> Parsed<Attribute> {
        let alignment = if self.starts_specifiers(self.peek_at(1)) {
            ExprKind::AlignOfType(self.parenthesized(Self::type_name)?.into()).into()
        } else {
            self.parenthesized(Self::assignment)?
        };
        Ok(Attribute { name: "aligned".into(), arguments: vec![alignment] })
    }

    /// The tag, the attributes on both sides, and the body in braces if there is one.
    fn tagged<T>(
        &mut self,
        body: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<(Option<Name>, Option<T>, Vec<Attribute>)> {
        let mut attributes = Vec::new();
        self.attributes(&mut attributes)?;
        let tag = self.optional_identifier().map(Name::from);
        if !self.eat("{") {
            return if tag.is_some() { Ok((tag, None, attributes)) } else { self.expected("a tag or `{`") };
        }
        let body = body(self)?;
        self.attributes(&mut attributes)?;
        Ok((tag, Some(body), attributes))
    }

    fn record(&mut self, kind: RecordKind) -> Parsed<TypeKind> {
        self.follow_pragmas();
        let pack = self.pack;
        let (tag, members, attributes) = self.tagged(|parser| {
            let mut members = Vec::new();
            while !parser.at("}") {
                if parser.at("_Static_assert") {
                    parser.static_assert()?;
                } else if !parser.eat(";") {
                    parser.members(&mut members)?;
                }
            }
            parser.follow_pragmas();
            if parser.pack != pack {
                return parser.error("`#pragma pack` inside a structure");
            }
            parser.next += 1;
            Ok(members)
        })?;
        let pack = pack.filter(|_| members.is_some());
        Ok(TypeKind::Record(Record { kind, tag, members, attributes, pack }.into()))
    }

    fn enumeration(&mut self) -> Parsed<TypeKind> {
        let (tag, enumerators, attributes) = self.tagged(|parser| {
            parser.until_brace(|parser| {
                let Some(name) = parser.optional_identifier() else { return parser.expected("an enumerator") };
                parser.attributes(&mut Vec::new())?;
                let value = parser.eat("=").then(|| parser.assignment()).transpose()?;
                parser.declare(name, false);
                Ok(Enumerator { name: name.into(), value })
            })
        })?;
        Ok(TypeKind::Enum(Enum { tag, enumerators, attributes }.into()))
    }

    pub(super) fn attributes(&mut self, list: &mut Vec<Attribute>) -> Parsed<()> {
        while self.eat("__attribute__") {
            let entries =
                self.parenthesized(|parser| parser.parenthesized(|parser| parser.separated(Self::attribute)))?;
            list.extend(entries.into_iter().flatten());
        }
        Ok(())
    }

    fn attribute(&mut self) -> Parsed<Option<Attribute>> {
        if !matches!(self.peek().kind, TokenKind::Identifier | TokenKind::Keyword) {
            return Ok(None);
        }
        let word = self.advance().text;
        let name = word.strip_prefix("__").and_then(|word| word.strip_suffix("__")).unwrap_or(word);
        let arguments = if self.eat("(") { self.arguments()? } else { Vec::new() };
        Ok(Some(Attribute { name: name.into(), arguments }))
    }
}
