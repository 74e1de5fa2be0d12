//! Parses declarators, declarations, function definitions and initialisers.

use super::{Parsed, Parser};
use crate::c::syntax::lexer::TokenKind;
use crate::c::syntax::*;

const MAX_COPIED_TOKENS: usize = 1 << 20;

/// One step from a type to the type that a declarator makes of it.
enum Derivation {
    Pointer(Qualifiers),
    /// Qualifiers in the brackets belong to the pointer that a parameter becomes.
    Array(Option<Box<Expr>>, Qualifiers),
    Function(Box<Signature>),
}

#[derive(Default)]
struct Declarator<'s> {
    name: Option<&'s str>,
    /// From the name outwards.
    derivations: Vec<Derivation>,
    attributes: Vec<Attribute>,
}

impl<'s> Parser<'s> {
    pub(super) fn external_declaration(&mut self, items: &mut Vec<ItemKind>) -> Parsed<()> {
        match self.peek().text {
            ";" => self.next += 1,
            "_Static_assert" => items.push(ItemKind::StaticAssert(self.static_assert()?)),
            "asm" => {
                self.next += 1;
                items.push(ItemKind::Asm(self.parenthesized(Self::string)?));
                self.expect(";")?;
            }
            _ => {
                let mut declarations = self.declarators(false)?;
                match &declarations[..] {
                    [Declaration { ty: Type { kind: TypeKind::Function(_), .. }, .. }] if !self.at(";") => {
                        items.push(ItemKind::Function(self.function(declarations.remove(0))?));
                    }
                    _ => {
                        self.expect(";")?;
                        items.extend(declarations.into_iter().map(ItemKind::Declaration));
                    }
                }
            }
        }
        Ok(())
    }

    /// A declaration in a block, split into one for each name.
    pub(super) fn declarations(&mut self) -> Parsed<Vec<Declaration>> {
        let declarations = self.declarators(false)?;
        if self.at("{") {
            return self.error("a nested function");
        }
        self.expect(";")?;
        Ok(declarations)
    }

    pub(super) fn members(&mut self, members: &mut Vec<Declaration>) -> Parsed<()> {
        if !self.starts_specifiers(self.peek()) {
            return self.expected("a member");
        }
        members.extend(self.declarators(true)?);
        if self.at("}") { Ok(()) } else { self.expect(";") }
    }

    pub(super) fn static_assert(&mut self) -> Parsed<StaticAssert> {
        self.next += 1;
        let assertion = self.parenthesized(|parser| {
            let condition = parser.assignment()?;
            Ok(StaticAssert { condition, message: parser.eat(",").then(|| parser.string()).transpose()? })
        })?;
        self.expect(";")?;
        Ok(assertion)
    }

    fn function(&mut self, mut declaration: Declaration) -> Parsed<Function> {
        self.scoped(|parser| {
            if let TypeKind::Function(signature) = &mut declaration.ty.kind {
                while !signature.prototype && parser.starts_specifiers(parser.peek()) {
                    for declared in parser.declarations()? {
                        match signature.parameters.iter_mut().find(|parameter| parameter.name == declared.name) {
                            Some(parameter) => *parameter = declared,
                            None => return parser.error("a declaration of something that is no parameter"),
                        }
                    }
                }
                // A parameter has a line once it is declared.
                if signature.parameters.iter().any(|parameter| parameter.position.line == 0) {
                    parser.implicit_int.get_or_insert(declaration.position);
                }
                for name in signature.parameters.iter().filter_map(|parameter| parameter.name.as_deref()) {
                    if let Some((&name, _)) = parser.is_type_name.get_key_value(name) {
                        parser.declare(name, false);
                    }
                }
            }
            Ok(Function { declaration, body: parser.block()? })
        })
    }

    fn declarators(&mut self, are_members: bool) -> Parsed<Vec<Declaration>> {
        let start = self.next + self.copied_tokens;
        let mut shared = self.specifiers()?;
        if self.at(";") {
            return Ok(vec![shared]);
        }
        let mut shared_tokens = self.next + self.copied_tokens - start;
        let mut list: Vec<Declaration> = Vec::new();
        loop {
            let position = self.peek().position;
            let mut declarator = self.declarator()?;
            let asm_label = self.eat("asm").then(|| self.parenthesized(Self::string)).transpose()?;
            let bit_width = (are_members && self.eat(":")).then(|| self.conditional().map(Box::new)).transpose()?;
            self.attributes(&mut declarator.attributes)?;
            match declarator.name {
                Some(name) if !are_members => self.declare(name, shared.storage == Storage::Typedef),
                None if bit_width.is_none() => return self.expected("a name"),
                _ => {}
            }
            let initializer = (!are_members && self.eat("=")).then(|| self.initializer()).transpose()?;
            let next_shared = self.eat(",").then(|| self.share(&mut shared, &mut shared_tokens)).transpose()?;
            list.push(Declaration { asm_label, bit_width, initializer, position, ..declarator.apply(shared) });
            match next_shared {
                Some(next) => shared = next,
                None => return Ok(list),
            }
        }
    }

    /// The specifiers for the next declarator. They refer to a type that `shared` defines by its tag.
    fn share(&mut self, shared: &mut Declaration, tokens: &mut usize) -> Parsed<Declaration> {
        let mut tag_of = |tag: &mut Option<Name>| {
            self.invented_tags += usize::from(tag.is_none());
            *tokens = if shared.attributes.is_empty() { 0 } else { *tokens };
            tag.get_or_insert_with(|| format!("unnamed_{}", self.invented_tags).into()).clone()
        };
        let kind = match &mut shared.ty.kind {
            TypeKind::Record(record) => TypeKind::Record(Record::tagged(record.kind, tag_of(&mut record.tag)).into()),
            TypeKind::Enum(enumeration) => TypeKind::Enum(
                Enum { tag: Some(tag_of(&mut enumeration.tag)), enumerators: None, attributes: Vec::new() }.into(),
            ),
            other => other.clone(),
        };
        self.copied_tokens += *tokens;
        if self.copied_tokens > MAX_COPIED_TOKENS {
            return self.error("too many declarators share long specifiers");
        }
        let ty = Type { kind, qualifiers: shared.ty.qualifiers };
        let Declaration { storage, inline, thread_local, .. } = *shared;
        Ok(Declaration {
            storage,
            inline,
            thread_local,
            attributes: shared.attributes.clone(),
            ..Declaration::unnamed(ty)
        })
    }

    pub(super) fn type_name(&mut self) -> Parsed<Type> {
        let Declaration { name: None, ty, attributes, .. } = self.parameter()? else {
            return self.error("a name in a type");
        };
        Ok(if attributes.is_empty() { ty } else { TypeKind::Attributed(ty.into(), attributes).into() })
    }

    fn parameter(&mut self) -> Parsed<Declaration> {
        if !self.starts_specifiers(self.peek()) {
            return self.expected("a type");
        }
        self.nested(|parser| {
            let shared = parser.specifiers()?;
            let mut declarator = parser.declarator()?;
            parser.attributes(&mut declarator.attributes)?;
            if let Some(name) = declarator.name {
                parser.declare(name, false);
            }
            Ok(declarator.apply(shared))
        })
    }

    /// A declarator with or without a name.
    fn declarator(&mut self) -> Parsed<Declarator<'s>> {
        self.chain(|parser| {
            let mut declarator = Declarator::default();
            parser.derivations(&mut declarator)?;
            declarator.derivations.iter().try_for_each(|_| parser.extend_chain())?;
            Ok(declarator)
        })
    }

    fn derivations(&mut self, declarator: &mut Declarator<'s>) -> Parsed<()> {
        self.attributes(&mut declarator.attributes)?;
        let mut pointers = Vec::new();
        while self.eat("*") {
            pointers.push(Derivation::Pointer(self.qualifiers(&mut declarator.attributes)?));
        }
        let next = self.peek_at(1);
        if self.at("(") && (next.text == "__attribute__" || next.text != ")" && !self.starts_specifiers(next)) {
            self.nested(|parser| parser.parenthesized(|parser| parser.derivations(declarator)))?;
        } else {
            declarator.name = self.optional_identifier();
        }
        loop {
            declarator.derivations.push(if self.eat("[") {
                let qualifiers = self.qualifiers(&mut declarator.attributes)?;
                self.eat("static");
                self.next += usize::from(self.at("*") && self.peek_at(1).text == "]");
                Derivation::Array(self.optional_expression("]")?.map(Box::new), qualifiers)
            } else if self.at("(") {
                Derivation::Function(self.scoped(|parser| parser.parenthesized(Self::parameters))?.into())
            } else {
                break;
            });
        }
        declarator.derivations.extend(pointers.into_iter().rev());
        Ok(())
    }

    fn qualifiers(&mut self, attributes: &mut Vec<Attribute>) -> Parsed<Qualifiers> {
        let mut qualifiers = Qualifiers::default();
        self.attributes(attributes)?;
        while self.qualifier(&mut qualifiers) {
            self.attributes(attributes)?;
        }
        Ok(qualifiers)
    }

    /// A signature whose result is still to be filled in.
    fn parameters(&mut self) -> Parsed<Signature> {
        let prototype = self.starts_specifiers(self.peek());
        let mut signature = Signature { result: Type::void(), parameters: Vec::new(), variadic: false, prototype };
        if self.at(")") || self.peek_at(1).text == ")" && self.eat("void") {
            return Ok(signature);
        }
        let parameters = self.separated(|parser| match prototype {
            false => Ok(Some(Declaration::new(parser.identifier()?, IntKind::Int))),
            true if parser.peek_at(1).text == ")" && parser.eat("...") => Ok(None),
            true => parser.parameter().map(Some),
        })?;
        signature.variadic = matches!(parameters.last(), Some(None));
        signature.parameters = parameters.into_iter().flatten().collect();
        Ok(signature)
    }

    fn initializer(&mut self) -> Parsed<Initializer> {
        Ok(if self.at("{") { Initializer::List(self.elements()?) } else { Initializer::Expr(self.assignment()?) })
    }

    pub(super) fn elements(&mut self) -> Parsed<Vec<Element>> {
        self.expect("{")?;
        self.nested(|parser| {
            parser.until_brace(|parser| {
                let mut designators = Vec::new();
                if parser.peek().kind == TokenKind::Identifier && parser.peek_at(1).text == ":" {
                    designators.push(Designator::Member(parser.identifier()?));
                    parser.next += 1;
                } else {
                    parser.designators(&mut designators)?;
                    parser.next += usize::from(!designators.is_empty() && parser.at("="));
                }
                Ok(Element { designators, value: parser.initializer()? })
            })
        })
    }

    pub(super) fn designators(&mut self, path: &mut Vec<Designator>) -> Parsed<()> {
        loop {
            if self.eat(".") {
                path.push(Designator::Member(self.identifier()?));
            } else if self.eat("[") {
                let first = self.assignment()?;
                path.push(if self.eat("...") {
                    Designator::Range(first, self.assignment()?)
                } else {
                    Designator::Index(first)
                });
                self.expect("]")?;
            } else {
                return Ok(());
            }
        }
    }
}

impl Declarator<'_> {
    fn apply(self, mut declaration: Declaration) -> Declaration {
        declaration.name = self.name.map(Name::from);
        declaration.attributes.extend(self.attributes);
        let mut ty = declaration.ty;
        // Wherever it is written, `vector_size` changes the innermost type.
        let is_vector_size =
            |attribute: &Attribute| &*attribute.name == "vector_size" && attribute.arguments.len() == 1;
        if let Some(index) = declaration.attributes.iter().position(is_vector_size) {
            let size = declaration.attributes.remove(index).arguments.remove(0);
            let qualifiers = std::mem::take(&mut ty.qualifiers);
            ty = Type { kind: TypeKind::Vector(ty.into(), size.into()), qualifiers };
        }
        for derivation in self.derivations.into_iter().rev() {
            ty = match derivation {
                Derivation::Pointer(qualifiers) => ty.pointer().qualified(qualifiers),
                Derivation::Array(length, qualifiers) => Type { kind: TypeKind::Array(ty.into(), length), qualifiers },
                Derivation::Function(mut signature) => {
                    signature.result = ty;
                    TypeKind::Function(signature).into()
                }
            };
        }
        Declaration { ty, ..declaration }
    }
}
