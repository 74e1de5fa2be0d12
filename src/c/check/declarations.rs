//! Declares variables, functions and type names, defines functions, and links symbols.

use super::attributes::Attributes;
use super::scopes::Binding;
use super::{Body, Checked, Checker};
use crate::c::builtins;
use crate::c::ir::{Action, Definition, Effects, Local, LocalId, Root, Symbol, SymbolId};
use crate::c::syntax::{Declaration, Function, Initializer, Storage, TypeKind};
use crate::c::types::{FunctionType, Kind, Length, TypeId};
use crate::c::value::ObjectId;

impl<'t> Checker<'t> {
    pub(super) fn bind(&mut self, name: &'t str, binding: Binding) -> Checked<()> {
        match (self.names.get_in_innermost(name), binding) {
            (None, _) => {}
            (Some(Binding::Type(old)), Binding::Type(new)) if self.types.compatible(old, new) => {}
            (Some(Binding::Symbol(old, _)), Binding::Symbol(new, _)) if old == new => {}
            _ => return self.invalid(format!("`{name}` is declared twice")),
        }
        self.names.insert(name, binding);
        Ok(())
    }

    pub(super) fn declaration(&mut self, declaration: &'t Declaration) -> Checked<()> {
        let Some(name) = declaration.name.as_deref() else {
            if let TypeKind::Record(record) = &declaration.ty.kind
                && record.members.is_none()
                && record.tag.as_ref().is_some_and(|tag| self.tags.get_in_innermost(tag).is_none())
            {
                self.declare_record(record);
            }
            return self.resolve(&declaration.ty).map(drop);
        };
        if declaration.asm_label.is_some() && !self.in_header {
            return self.unsupported("an assembler name");
        }
        if let (TypeKind::Inferred, Some(Initializer::Expr(expr)), Storage::Default, true) =
            (&declaration.ty.kind, &declaration.initializer, declaration.storage, self.body.is_function())
        {
            let value = self.value(expr)?;
            let ty = self.types.qualified(value.ty, declaration.ty.qualifiers);
            self.require(self.types.is_complete(ty), "a variable of an incomplete type")?;
            let local = self.declare_local(Some(name), ty, None)?;
            let node = self.initialize_with(self.local_root(local), ty, value)?;
            self.emit(Action::Evaluate(node));
            return Ok(());
        }
        let (ty, attributes) = self.declared_type(declaration)?;
        if self.types.is_variably_modified(ty) {
            self.body.open_scope(true);
        }
        self.evaluate_lengths();
        let is_function = self.types.signature(ty).is_some();
        let may_initialize = !is_function && declaration.storage != Storage::Typedef;
        self.require(may_initialize || declaration.initializer.is_none(), "an initialiser of what is no variable")?;
        match declaration.storage {
            Storage::Typedef => {
                let ty = self.with_type_attributes(ty, &attributes);
                self.bind(name, Binding::Type(ty))
            }
            Storage::Static if is_function && self.body.is_function() => self.invalid("a static function in a block"),
            Storage::Register if is_function || !self.body.is_function() => self.invalid("a misplaced `register`"),
            _ if is_function => self.declare_linked(name, ty, declaration.storage, &attributes).map(drop),
            Storage::Default | Storage::Register if self.body.is_function() => {
                self.automatic_variable(name, ty, attributes.alignment, declaration.initializer.as_ref())
            }
            _ => self.static_variable(name, ty, &attributes, declaration),
        }
    }

    fn evaluate_lengths(&mut self) {
        for length in std::mem::take(&mut self.body.lengths) {
            self.emit(Action::Evaluate(length));
        }
    }

    pub(super) fn declare_local(
        &mut self,
        name: Option<&'t str>,
        ty: TypeId,
        alignment: Option<u64>,
    ) -> Checked<LocalId> {
        let is_register = self.types.is_scalar(ty)
            && !self.types.qualifiers(ty).restrict
            && name.is_some_and(|name| !self.body.addressed.contains(name));
        let alignment = alignment.unwrap_or(1).max(self.types.alignment(ty));
        let local = self.body.add_local(Local { ty, alignment, is_register });
        name.map_or(Ok(()), |name| self.bind(name, Binding::Local(local))).map(|()| local)
    }

    pub(super) fn local_root(&self, local: LocalId) -> Root {
        if self.body.is_register(local) { Root::Register(local) } else { Root::Local(local) }
    }

    fn automatic_variable(
        &mut self,
        name: &'t str,
        ty: TypeId,
        alignment: Option<u64>,
        initializer: Option<&'t Initializer>,
    ) -> Checked<()> {
        let local = self.declare_local(Some(name), ty, alignment)?;
        let action = match initializer {
            Some(initializer) => Action::Evaluate(self.initialize(self.local_root(local), ty, initializer.into())?.0),
            None => {
                self.require(self.types.is_complete(ty), "a variable of an incomplete type")?;
                Action::Declare(local, self.types.has_variable_size(ty).then(|| self.size_of(ty)).transpose()?)
            }
        };
        self.emit(action);
        Ok(())
    }

    fn static_variable(
        &mut self,
        name: &'t str,
        ty: TypeId,
        attributes: &Attributes,
        declaration: &'t Declaration,
    ) -> Checked<()> {
        self.require(!self.types.has_variable_size(ty), "a static array of variable length")?;
        let Declaration { storage, initializer, .. } = declaration;
        let symbol = if *storage == Storage::Static && self.body.is_function() {
            self.require(initializer.is_some() || self.types.is_complete(ty), "a variable of an incomplete type")?;
            let symbol = self.add_symbol(name, ty, attributes.alignment)?;
            self.bind(name, Binding::Symbol(symbol, ty))?;
            symbol
        } else {
            self.require(initializer.is_none() || !self.body.is_function(), "an initialised `extern` in a block")?;
            self.declare_linked(name, ty, *storage, attributes)?
        };
        let Symbol { ty, ref mut definition, .. } = self.symbols[symbol as usize];
        match (initializer, &*definition) {
            (Some(_), Definition::Object { is_initialized: true, .. }) => {
                self.invalid(format!("`{name}` is defined twice"))
            }
            (Some(initializer), _) => {
                let ty = self.initialize_static(symbol, ty, initializer.into())?;
                self.bind(name, Binding::Symbol(symbol, ty))
            }
            (None, Definition::Missing) if *storage != Storage::Extern => {
                *definition = Definition::Object { size: 0, is_initialized: false };
                Ok(())
            }
            (None, _) => Ok(()),
        }
    }

    pub(super) fn add_symbol(&mut self, name: &'t str, ty: TypeId, alignment: Option<u64>) -> Checked<SymbolId> {
        if self.symbols.len() as u32 >= ObjectId::SLOTS / 2 {
            return self.unsupported("a program with so many objects");
        }
        self.symbols.push(Symbol {
            name,
            ty,
            alignment: alignment.unwrap_or(1),
            definition: Definition::Missing,
            site: self.site,
            is_used: false,
            is_noreturn: false,
            forbidden: Effects::empty(),
        });
        Ok(self.symbols.len() as SymbolId - 1)
    }

    pub(super) fn library_function(&mut self, name: &str) -> Option<(builtins::Builtin, TypeId)> {
        let va_list = self.decayed(self.va_list);
        builtins::find(name, &mut self.types, va_list)
    }

    /// Declares a function or a variable that has linkage.
    pub(super) fn declare_linked(
        &mut self,
        name: &'t str,
        mut ty: TypeId,
        storage: Storage,
        attributes: &Attributes,
    ) -> Checked<SymbolId> {
        let in_unit = self.linked.get(name).copied();
        let external = self.external.get(name).copied();
        let is_external = in_unit.map_or(storage != Storage::Static, |symbol| external == Some(symbol));
        let is_function = self.types.signature(ty).is_some();
        let keeps_linkage =
            if is_external { storage != Storage::Static } else { storage != Storage::Default || is_function };
        self.require(keeps_linkage, "a name is declared both with and without `static`")?;
        let promises = !attributes.forbidden.is_empty() || (attributes.noreturn && !matches!(name, "abort" | "exit"));
        if is_external && promises && !self.in_header && self.library_function(name).is_some() {
            return self.unsupported(format!("an attribute that makes a promise about the library's `{name}`"));
        }
        let symbol = match in_unit.or(external.filter(|_| is_external)) {
            Some(symbol) => symbol,
            None => self.add_symbol(name, ty, None)?,
        };
        let known = self.symbols[symbol as usize].ty;
        if !self.types.compatible(known, ty) {
            return self.invalid(format!("`{name}` is declared with two types"));
        }
        let entry = &mut self.symbols[symbol as usize];
        entry.ty = self.types.composite(known, ty);
        entry.alignment = entry.alignment.max(attributes.alignment.unwrap_or(1));
        entry.is_noreturn |= attributes.noreturn;
        entry.forbidden |= attributes.forbidden;
        if let Some(Binding::Symbol(visible, visible_type)) = self.names.get(name)
            && visible == symbol
        {
            ty = self.types.composite(visible_type, ty);
        }
        self.linked.insert(name, symbol);
        self.globals.insert(name, symbol);
        self.external.extend(is_external.then_some((name, symbol)));
        self.bind(name, Binding::Symbol(symbol, ty)).map(|()| symbol)
    }

    pub(super) fn function(&mut self, Function { declaration, body }: &'t Function) -> Checked<()> {
        // The library has its own version of what its headers offer for inlining.
        if self.in_header && declaration.storage == Storage::Extern {
            return self.declaration(declaration);
        }
        let (Some(name), TypeKind::Function(signature)) = (declaration.name.as_deref(), &declaration.ty.kind) else {
            return self.invalid("a body for what is no function");
        };
        self.require(!matches!(declaration.storage, Storage::Typedef | Storage::Register), "a bad storage class")?;
        let (mut ty, attributes) = self.declared_type(declaration)?;
        if !signature.prototype && !signature.parameters.is_empty() {
            self.violation("an old-style definition");
            let earlier = self.linked.get(name).map(|&symbol| self.symbols[symbol as usize].ty);
            let as_many = |ty: &TypeId| {
                self.types.signature(*ty).is_some_and(|f| f.parameters.len() == signature.parameters.len())
            };
            ty = earlier.filter(as_many).unwrap_or(ty);
        }
        let symbol = self.declare_linked(name, ty, declaration.storage, &attributes)?;
        if self.external.get(name) == Some(&symbol) && self.library_function(name).is_some() {
            return self.unsupported(format!("a program's own `{name}`"));
        }
        if !matches!(self.symbols[symbol as usize].definition, Definition::Missing) {
            return self.invalid(format!("`{name}` is defined twice"));
        }
        let Some(FunctionType { result, parameters: prototype, variadic, .. }) = self.types.signature(ty).cloned()
        else {
            return self.invalid("a body for what is no function");
        };
        self.require(self.types.is_void(result) || self.types.is_complete(result), "a result of an incomplete type")?;
        self.body = Body::of_function(name, result, body);
        self.scoped(|checker| {
            let is_void_list = signature.prototype && prototype.is_empty();
            checker.parameters(if is_void_list { &[] } else { &signature.parameters }, &prototype)?;
            body.iter().try_for_each(|stmt| checker.stmt(stmt))
        })?;
        let status = (name == "main").then(|| self.constant(0));
        self.emit(Action::Return(status));
        if let Some((site, problem)) = self.body.bad_jump() {
            self.site = site;
            return self.invalid(problem);
        }
        let function = std::mem::replace(&mut self.body, Body::new()).function;
        let function = crate::c::ir::Function { ty, is_variadic: variadic, ..function };
        self.symbols[symbol as usize].definition = Definition::Function(function.into());
        Ok(())
    }

    fn parameters(&mut self, declared: &'t [Declaration], prototype: &[TypeId]) -> Checked<()> {
        for (index, parameter) in declared.iter().enumerate() {
            let ty = self.parameter_type(parameter)?;
            self.require(self.types.size(ty).is_some(), "a parameter of an incomplete type")?;
            let local = self.declare_local(parameter.name.as_deref(), ty, None)?;
            let passed = prototype.get(index).copied().unwrap_or_else(|| self.types.promoted_argument(ty));
            let both_arithmetic = self.types.is_arithmetic(passed) && self.types.is_arithmetic(ty);
            if !both_arithmetic && !self.types.compatible_unqualified(passed, ty) {
                return self.unsupported("a parameter whose type is not that of the prototype");
            }
            self.body.function.parameters.push((local, passed));
        }
        self.evaluate_lengths();
        Ok(())
    }

    /// Completes tentative definitions, and finds in the library what the program does not define.
    pub(super) fn link(&mut self) -> Checked<()> {
        for index in 0..self.symbols.len() {
            let Symbol { name, mut ty, site, forbidden, .. } = self.symbols[index];
            self.site = site;
            match &self.symbols[index].definition {
                Definition::Object { is_initialized: false, .. } => {
                    if let Kind::Array(element, Length::Unknown) = self.types.kind(ty) {
                        ty = self.types.of(Kind::Array(element, Length::Fixed(1)));
                    }
                    let Some(size) = self.types.size(ty) else {
                        return self.invalid("a variable of an incomplete type");
                    };
                    self.symbols[index].definition = Definition::Object { size, is_initialized: false };
                }
                Definition::Missing if self.types.signature(ty).is_some() && self.external.contains_key(name) => {
                    if let Some((builtin, true_type)) = self.library_function(name) {
                        self.symbols[index].definition = Definition::Library(builtin, true_type);
                    }
                }
                Definition::Function(function) if function.effects.intersects(forbidden) => {
                    return self.unsupported("a `const` or `pure` function that may touch memory");
                }
                _ => {}
            }
            let symbol = &mut self.symbols[index];
            (symbol.ty, symbol.alignment) = (ty, symbol.alignment.max(self.types.alignment(ty)));
        }
        Ok(())
    }
}
