//! Prints declarations, types and initialisers.

use super::{Precedence, Printer};
use crate::c::stack::with_room;
use crate::c::syntax::*;

impl Printer {
    pub(super) fn function(&mut self, function: &Function) {
        let declaration = &function.declaration;
        self.with_pack(&declaration.ty, |printer| {
            printer.specifiers(declaration, true);
            printer.declarator(&declaration.ty, declaration.name.as_deref());
            if let TypeKind::Function(signature) = &declaration.ty.kind
                && !signature.prototype
            {
                for parameter in &signature.parameters {
                    printer.space();
                    printer.declaration_line(parameter);
                }
            }
            printer.block(&function.body);
        });
    }

    pub(super) fn declaration_line(&mut self, declaration: &Declaration) {
        self.with_pack(&declaration.ty, |printer| {
            printer.declaration(declaration);
            printer.put(";");
        });
    }

    /// Surrounds the definition of a packed record with its pragmas. Those of an outer record serve its members.
    fn with_pack(&mut self, ty: &Type, inside: impl FnOnce(&mut Self)) {
        match &ty.base().kind {
            TypeKind::Record(record) if record.members.is_some() && record.pack != self.pack => {
                let outer = std::mem::replace(&mut self.pack, record.pack);
                self.put(&format!("#pragma pack(push, {})", record.pack.unwrap_or(16)));
                self.new_line();
                inside(self);
                self.new_line();
                self.put("#pragma pack(pop)");
                self.pack = outer;
            }
            _ => inside(self),
        }
    }

    pub(super) fn declaration(&mut self, declaration: &Declaration) {
        let attributes_lead = matches!(declaration.ty.kind, TypeKind::Function(_))
            || declaration.name.is_none() && declaration.bit_width.is_none();
        self.specifiers(declaration, attributes_lead);
        self.after_specifiers(declaration, !attributes_lead);
    }

    pub(super) fn after_specifiers(&mut self, declaration: &Declaration, with_attributes: bool) {
        self.declarator(&declaration.ty, declaration.name.as_deref());
        if let Some(label) = &declaration.asm_label {
            self.word(&format!("__asm__({})", label.quoted('"')));
        }
        if let Some(width) = &declaration.bit_width {
            self.put(" : ");
            self.expr(width, Precedence::Conditional);
        }
        if with_attributes {
            self.attributes(&declaration.attributes);
        }
        if let Some(initializer) = &declaration.initializer {
            self.put(" = ");
            self.initializer(initializer);
        }
    }

    pub(super) fn type_name(&mut self, ty: &Type) {
        if let TypeKind::Attributed(inner, attributes) = &ty.kind {
            self.attributes(attributes);
            return with_room(|| self.type_name(inner));
        }
        self.base_type(ty.base());
        self.declarator(ty, None);
    }

    pub(super) fn static_assert(&mut self, assertion: &StaticAssert) {
        self.put("_Static_assert(");
        self.expr(&assertion.condition, Precedence::Conditional);
        if let Some(message) = &assertion.message {
            self.put(&format!(", {}", message.quoted('"')));
        }
        self.put(");");
    }

    pub(super) fn attributes(&mut self, attributes: &[Attribute]) {
        if !attributes.is_empty() {
            self.word("__attribute__((");
            self.separated(attributes, |printer, attribute| {
                printer.put(&attribute.name);
                if !attribute.arguments.is_empty() {
                    printer.arguments(&attribute.arguments);
                }
            });
            self.put("))");
        }
    }

    fn specifiers(&mut self, declaration: &Declaration, with_attributes: bool) {
        if with_attributes {
            self.attributes(&declaration.attributes);
        }
        self.words([
            (declaration.storage == Storage::Typedef, "typedef"),
            (declaration.storage == Storage::Extern, "extern"),
            (declaration.storage == Storage::Static, "static"),
            (declaration.storage == Storage::Register, "register"),
            (declaration.thread_local, "__thread"),
            (declaration.inline, "inline"),
        ]);
        self.base_type(declaration.ty.base());
    }

    fn words<const N: usize>(&mut self, words: [(bool, &str); N]) {
        words.into_iter().filter(|(present, _)| *present).for_each(|(_, word)| self.word(word));
    }

    fn qualifiers(&mut self, qualifiers: Qualifiers) {
        let Qualifiers { constant, volatile, restrict, atomic } = qualifiers;
        self.words([(constant, "const"), (volatile, "volatile"), (restrict, "__restrict"), (atomic, "_Atomic")]);
    }

    fn base_type(&mut self, ty: &Type) {
        self.qualifiers(ty.qualifiers);
        self.space();
        with_room(|| match &ty.kind {
            TypeKind::Void => self.put("void"),
            TypeKind::Int(kind) => self.put(kind.spelling()),
            TypeKind::Float(kind) => self.put(kind.spelling()),
            TypeKind::Named(name) => self.put(name),
            TypeKind::Inferred => self.put("__auto_type"),
            TypeKind::BitInt { signed, width } => {
                self.put(if *signed { "_BitInt" } else { "unsigned _BitInt" });
                self.arguments([&**width]);
            }
            TypeKind::Complex(part) => {
                self.put("_Complex");
                self.base_type(part);
            }
            TypeKind::Vector(element, size) => {
                self.base_type(element);
                self.word("__attribute__((vector_size");
                self.arguments([&**size]);
                self.put("))");
            }
            TypeKind::Record(record) => self.record(record),
            TypeKind::Enum(enumeration) => self.enumeration(enumeration),
            TypeKind::TypeOf(expr) => {
                self.put("__typeof__");
                self.arguments([&**expr]);
            }
            TypeKind::TypeOfType(inner) => self.type_of(inner),
            TypeKind::Attributed(..) | TypeKind::Pointer(_) | TypeKind::Array(..) | TypeKind::Function(_) => {
                self.type_of(ty)
            }
        });
    }

    fn type_of(&mut self, ty: &Type) {
        self.put("__typeof__");
        self.parenthesized(|printer| printer.type_name(ty));
    }

    fn tag(&mut self, keyword: &str, attributes: &[Attribute], tag: Option<&str>) {
        self.put(keyword);
        self.attributes(attributes);
        tag.into_iter().for_each(|tag| self.word(tag));
    }

    fn record(&mut self, record: &Record) {
        let keyword = if record.kind == RecordKind::Struct { "struct" } else { "union" };
        self.tag(keyword, &record.attributes, record.tag.as_deref());
        if let Some(members) = &record.members {
            self.braced(|printer| {
                for member in members {
                    printer.new_line();
                    printer.declaration_line(member);
                }
            });
        }
    }

    fn enumeration(&mut self, enumeration: &Enum) {
        self.tag("enum", &enumeration.attributes, enumeration.tag.as_deref());
        if let Some(enumerators) = &enumeration.enumerators {
            self.put(" { ");
            self.separated(enumerators, |printer, enumerator| {
                printer.put(&enumerator.name);
                if let Some(value) = &enumerator.value {
                    printer.put(" = ");
                    printer.expr(value, Precedence::Conditional);
                }
            });
            self.put(" }");
        }
    }

    /// Pointers go before the name, from the base type inwards; arrays and functions after it, from the name outwards.
    fn declarator(&mut self, ty: &Type, name: Option<&str>) {
        let steps: Vec<&Type> = std::iter::successors(Some(ty), |ty| ty.derived_from()).collect();
        let needs_parentheses = |pointee: &Type| matches!(pointee.kind, TypeKind::Array(..) | TypeKind::Function(_));
        for step in steps.iter().rev() {
            if let TypeKind::Pointer(pointee) = &step.kind {
                self.word(if needs_parentheses(pointee) { "(*" } else { "*" });
                self.qualifiers(step.qualifiers);
            }
        }
        name.into_iter().for_each(|name| self.word(name));
        for step in steps {
            match &step.kind {
                TypeKind::Pointer(pointee) if needs_parentheses(pointee) => self.put(")"),
                TypeKind::Array(_, length) => {
                    self.put("[");
                    self.qualifiers(step.qualifiers);
                    if let Some(length) = length {
                        self.space();
                        self.expr(length, Precedence::Assignment);
                    }
                    self.put("]");
                }
                TypeKind::Function(signature) => {
                    with_room(|| self.parenthesized(|printer| printer.parameters(signature)))
                }
                _ => {}
            }
        }
    }

    fn parameters(&mut self, signature: &Signature) {
        self.separated(&signature.parameters, |printer, parameter| match &parameter.name {
            Some(name) if !signature.prototype => printer.put(name),
            _ => printer.declaration(parameter),
        });
        self.put(match (signature.parameters.is_empty(), signature.variadic) {
            (true, false) if signature.prototype => "void",
            (true, true) => "...",
            (false, true) => ", ...",
            _ => "",
        });
    }

    fn initializer(&mut self, initializer: &Initializer) {
        match initializer {
            Initializer::Expr(expr) => self.expr(expr, Precedence::Assignment),
            Initializer::List(elements) => with_room(|| self.elements(elements)),
        }
    }

    pub(super) fn elements(&mut self, elements: &[Element]) {
        self.put("{");
        self.separated(elements, |printer, element| {
            element.designators.iter().for_each(|designator| printer.designator(designator));
            printer.put(if element.designators.is_empty() { "" } else { " = " });
            printer.initializer(&element.value);
        });
        self.put("}");
    }

    pub(super) fn designator(&mut self, designator: &Designator) {
        let (first, last) = match designator {
            Designator::Member(name) => return self.put(&format!(".{name}")),
            Designator::Index(index) => (index, None),
            Designator::Range(first, last) => (first, Some(last)),
        };
        self.put("[");
        self.range(first, last);
        self.put("]");
    }

    pub(super) fn range(&mut self, first: &Expr, last: Option<&Expr>) {
        self.expr(first, Precedence::Conditional);
        if let Some(last) = last {
            self.put(" ... ");
            self.expr(last, Precedence::Conditional);
        }
    }
}
