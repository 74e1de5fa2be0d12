//! Turns an initialiser, with its designators and omitted braces, into a list of stores (C11 6.7.9).

use std::collections::BTreeMap;
use std::ops::Range;

use super::conversions::Operand;
use super::{Checked, Checker};
use crate::c::ir::{Access, Definition, Effects, InitialStep, Initialize, Node, Op, Root, SymbolId};
use crate::c::syntax::{Designator, Element, Expr, ExprKind, Initializer, Text};
use crate::c::types::{Bits, Kind, Length, MAX_SIZE, TypeId};

#[derive(Clone, Copy)]
pub enum Contents<'t> {
    Expr(&'t Expr),
    List(&'t [Element]),
}

impl<'t> From<&'t Initializer> for Contents<'t> {
    fn from(initializer: &'t Initializer) -> Self {
        match initializer {
            Initializer::Expr(expr) => Self::Expr(expr),
            Initializer::List(elements) => Self::List(elements),
        }
    }
}

#[derive(Clone, Copy)]
struct Subobject {
    ty: TypeId,
    offset: u64,
    bits: Option<Bits>,
}

/// An aggregate that is being filled, and the index of its next element or member.
struct Cursor {
    whole: Subobject,
    next: u64,
}

#[derive(Default)]
struct Plan {
    values: Vec<Node>,
    steps: Vec<(u64, InitialStep)>,
    /// The end of all that has been written.
    end: u64,
    /// The number of elements of an array of unknown length, and the end of its last.
    length: u64,
    extent: u64,
    /// The first bit and the end of values that compilers treat differently if a later one overrides them.
    fragile: BTreeMap<u64, u64>,
    /// The member that a union holds, by the union's offset and the depth of its type.
    active: BTreeMap<(u64, u32), u64>,
}

impl<'t> Checker<'t> {
    /// Returns the node that initialises a local, and the local's type, which may have been completed.
    pub(super) fn initialize(&mut self, root: Root, ty: TypeId, contents: Contents<'t>) -> Checked<(Node, TypeId)> {
        let (plan, ty) = self.plan_initializer(ty, contents)?;
        self.require(
            Some(plan.end.max(plan.extent)) <= self.types.size(ty),
            "a flexible array member of a local is initialised",
        )?;
        if let Root::Local(local) = root {
            self.body.function.locals[local as usize].ty = ty;
        }
        Ok((self.initializer_node(root, plan), ty))
    }

    pub(super) fn initialize_with(&mut self, root: Root, ty: TypeId, value: Operand) -> Checked<Node> {
        let mut plan = Plan::default();
        self.store_value(&mut plan, Subobject { ty, offset: 0, bits: None }, value)?;
        Ok(self.initializer_node(root, plan))
    }

    /// Defines a static object, and returns its type, which may have been completed.
    pub(super) fn initialize_static(
        &mut self,
        symbol: SymbolId,
        ty: TypeId,
        contents: Contents<'t>,
    ) -> Checked<TypeId> {
        let cost = self.body.cost;
        let (plan, ty) = self.in_constant(|checker| checker.plan_initializer(ty, contents))?;
        self.require(plan.values.iter().all(|value| value.effects.is_empty()), "an initialiser is not constant")?;
        let size = self.types.size(ty).unwrap_or(0).max(plan.end).max(plan.extent);
        let node = self.initializer_node(Root::Symbol(symbol), plan);
        self.startup.push(node);
        self.body.cost = cost;
        let symbol = &mut self.symbols[symbol as usize];
        (symbol.ty, symbol.definition) = (ty, Definition::Object { size, is_initialized: true });
        Ok(ty)
    }

    fn initializer_node(&mut self, root: Root, Plan { mut values, steps, .. }: Plan) -> Node {
        if let Root::Register(local) = root {
            let value = values.pop().unwrap_or_else(|| self.constant(0));
            return self.set_register(local, value);
        }
        let effects = values.iter().fold(Effects::NEEDS_FRAME, |all, value| all | value.effects);
        let is_tracked = Effects::may_conflict(values.iter().map(|value| value.effects));
        Node { is_tracked, ..self.node(Op::Initialize(Initialize { root, values, steps }.into()), effects) }
    }

    fn plan_initializer(&mut self, mut ty: TypeId, contents: Contents<'t>) -> Checked<(Plan, TypeId)> {
        let has_unknown_length = matches!(self.types.kind(ty), Kind::Array(_, Length::Unknown));
        let has_size = self.types.size(ty).is_some() || has_unknown_length && !self.types.is_variably_modified(ty);
        self.require(has_size, "an initialiser for an incomplete type, or one of variable length")?;
        let (mut plan, whole) = (Plan::default(), Subobject { ty, offset: 0, bits: None });
        match self.braced(whole.ty, contents) {
            Contents::List(elements) => self.fill(&mut plan, whole, elements)?,
            Contents::Expr(expr) => match self.string_for(ty, expr) {
                Some(text) => self.store_string(&mut plan, whole, text)?,
                None => self.value(expr).and_then(|value| self.store_value(&mut plan, whole, value))?,
            },
        }
        if let Kind::Array(element, Length::Unknown) = self.types.kind(ty) {
            ty = self.types.of(Kind::Array(element, Length::Fixed(plan.length)));
        }
        if matches!(contents, Contents::List([])) {
            plan.steps.push((0, InitialStep::ZeroBytes(self.types.size(ty).unwrap_or(0))));
        } else if !matches!(plan.steps[..], [(_, InitialStep::Store(access))] if access.ty == ty) {
            plan.steps.insert(0, (0, InitialStep::Zero(ty)));
        }
        Ok((plan, ty))
    }

    /// In a constant, GNU C takes a compound literal of the right type as its list.
    fn braced(&mut self, ty: TypeId, contents: Contents<'t>) -> Contents<'t> {
        if let Contents::Expr(Expr { kind: ExprKind::CompoundLiteral(written, elements), .. }) = contents
            && self.needs_constant
            && !self.types.is_scalar(ty)
            && self.resolve(written).is_ok_and(|written| self.types.compatible_unqualified(written, ty))
        {
            return Contents::List(elements);
        }
        contents
    }

    /// The string literal that `expr` is, if it can initialise an array of this type.
    fn string_for(&self, ty: TypeId, expr: &'t Expr) -> Option<&'t Text> {
        let (Kind::Array(element, _), ExprKind::String(text)) = (self.types.kind(ty), &expr.kind) else { return None };
        (self.types.int_kind(element)?.to_unsigned() == self.unit_kind(text).to_unsigned()).then_some(text)
    }

    /// A list in braces.
    fn fill(&mut self, plan: &mut Plan, whole: Subobject, elements: &'t [Element]) -> Checked<()> {
        if let [Element { designators, value: Initializer::Expr(expr) }] = elements
            && designators.is_empty()
            && let Some(text) = self.string_for(whole.ty, expr)
        {
            return self.store_string(plan, whole, text);
        }
        if self.types.is_scalar(whole.ty) {
            self.require(
                elements.len() <= 1 && elements.iter().all(|only| only.designators.is_empty()),
                "a list for a scalar",
            )?;
        } else {
            self.clear(plan, whole)?;
        }
        let mut path = vec![Cursor { whole, next: 0 }];
        for Element { designators, value } in elements {
            let repeats = self.designate(plan, &mut path, designators)?;
            let (depth, first_value) = (path.len(), plan.values.len());
            for index in 0..repeats {
                let has_effect = |value: &Node| value.effects.intersects(Effects::WRITES);
                if index == 1 && (path.len() != depth || plan.values[first_value..].iter().any(has_effect)) {
                    return self.unsupported("a side effect or an omitted brace in a range of elements");
                }
                self.at(self.sites[self.site as usize].position, None, |checker| {
                    checker.element(plan, &mut path, value.into())
                })?;
            }
        }
        Ok(())
    }

    /// Moves the path to the designated subobject. Returns how many elements a range there has, or else 1.
    fn designate(&mut self, plan: &mut Plan, path: &mut Vec<Cursor>, designators: &'t [Designator]) -> Checked<u64> {
        let (mut repeats, mut is_first) = (1, true);
        for designator in designators {
            if repeats > 1 {
                return self.unsupported("a designator after a range");
            }
            let ty = match std::mem::take(&mut is_first) {
                true => {
                    path.truncate(1);
                    path[0].whole.ty
                }
                false => self.descend(plan, path)?,
            };
            let (first, last) = match (designator, self.types.kind(ty)) {
                (Designator::Member(name), _) => {
                    let Some(indices) = self.types.member_path(ty, name) else {
                        return self.invalid(format!("no member `{name}`"));
                    };
                    for (depth, index) in indices.into_iter().enumerate() {
                        if depth > 0 {
                            self.descend(plan, path)?;
                        }
                        set_next(path, index as u64);
                    }
                    continue;
                }
                (Designator::Index(index), Kind::Array(..)) => {
                    self.integer_constant(index).map(|index| (index, index))?
                }
                (Designator::Range(first, last), Kind::Array(..)) => {
                    (self.integer_constant(first)?, self.integer_constant(last)?)
                }
                _ => return self.invalid("an index in the initialiser of what is no array"),
            };
            self.require(0 <= first && first <= last && last < self.count(ty).into(), "an index is out of bounds")?;
            set_next(path, first as u64);
            repeats = (last - first) as u64 + 1;
        }
        Ok(repeats)
    }

    /// Stores one element at the end of the path, and moves the path on.
    fn element(&mut self, plan: &mut Plan, path: &mut Vec<Cursor>, contents: Contents<'t>) -> Checked<()> {
        let mut lowered = None;
        let part = loop {
            while let [.., _, last] = &path[..]
                && last.next >= self.count(last.whole.ty)
            {
                path.pop();
                self.advance(path);
            }
            let Some(part) = self.current(plan, path)? else {
                self.violation("an initialiser has too many elements");
                let is_pure =
                    |expr: &Expr| matches!(expr.kind, ExprKind::Int(_) | ExprKind::Char(_) | ExprKind::Float(_));
                return match contents {
                    Contents::Expr(expr) if is_pure(expr) => Ok(()),
                    _ => self.unsupported("an excess element of an initialiser"),
                };
            };
            let expr = match self.braced(part.ty, contents) {
                Contents::List(elements) => break self.fill(plan, part, elements),
                Contents::Expr(expr) => expr,
            };
            if let Some(text) = self.string_for(part.ty, expr) {
                break self.store_string(plan, part, text);
            }
            // A string may yet turn out to be for an array further in, and so may a compound literal in a constant.
            let is_undecided = matches!(expr.kind, ExprKind::String(_))
                || self.needs_constant && matches!(expr.kind, ExprKind::CompoundLiteral(..));
            let is_scalar = self.types.is_scalar(part.ty);
            if is_scalar || !is_undecided {
                let value = lowered.take().map_or_else(|| self.value(expr), Ok)?;
                let are_vectors = self.types.lanes(value.ty).is_some() && self.types.lanes(part.ty).is_some();
                if is_scalar || are_vectors || self.types.kind(value.ty) == self.types.kind(part.ty) {
                    break self.store_value(plan, part, value);
                }
                lowered = Some(value);
            }
            if self.count(part.ty) == 0 {
                return self.unsupported("an omitted brace around an empty aggregate");
            }
            path.push(Cursor { whole: part, next: 0 });
        };
        self.advance(path);
        part
    }

    /// How many elements or members a list can give. A scalar in braces has one.
    fn count(&self, ty: TypeId) -> u64 {
        match self.types.kind(ty) {
            Kind::Array(_, Length::Fixed(length)) => length,
            Kind::Array(element, _) => MAX_SIZE / self.types.size(element).unwrap_or(1).max(1),
            Kind::Vector(_, lanes) => lanes.into(),
            _ => self.types.record(ty).map_or(1, |record| record.members.len() as u64),
        }
    }

    fn advance(&self, path: &mut [Cursor]) {
        if let Some(cursor) = path.last_mut() {
            let is_union = self.types.record(cursor.whole.ty).is_some_and(|record| record.is_union());
            cursor.next = if is_union { u64::MAX } else { cursor.next.saturating_add(1) };
        }
    }

    fn descend(&mut self, plan: &mut Plan, path: &mut Vec<Cursor>) -> Checked<TypeId> {
        let Some(whole) = self.current(plan, path)? else { return self.invalid("a designator is out of bounds") };
        path.push(Cursor { whole, next: 0 });
        Ok(whole.ty)
    }

    /// The subobject at the end of the path, or None past the last. It becomes the member that its union holds.
    fn current(&mut self, plan: &mut Plan, path: &[Cursor]) -> Checked<Option<Subobject>> {
        let Some(&Cursor { whole, next }) = path.last().filter(|last| last.next < self.count(last.whole.ty)) else {
            return Ok(None);
        };
        if let Kind::Array(element, _) | Kind::Vector(element, _) = self.types.kind(whole.ty) {
            let stride = self.types.size(element).unwrap_or(0);
            let part = Subobject { ty: element, offset: whole.offset + next * stride, bits: None };
            if self.types.size(whole.ty).is_none() {
                plan.length = plan.length.max(next + 1);
                plan.extent = plan.extent.max(part.offset + stride);
            }
            return Ok(Some(part));
        }
        let Some(record) = self.types.record(whole.ty) else { return Ok(Some(whole)) };
        let member = &record.members[next as usize];
        let part = Subobject { ty: member.ty, offset: whole.offset + member.offset, bits: member.bits };
        if record.is_union() && plan.active.insert((whole.offset, record.complexity.depth), next).unwrap_or(0) != next {
            let size = self.types.size(whole.ty).unwrap_or(0);
            self.claim(plan, whole.offset * 8..(whole.offset + size) * 8, false)?;
            plan.steps.push((whole.offset, InitialStep::Pad(size)));
            plan.steps.extend(part.bits.is_none().then_some((part.offset, InitialStep::Zero(part.ty))));
        }
        Ok(Some(part))
    }

    /// Notes that these bits are written.
    fn claim(&self, plan: &mut Plan, bits: Range<u64>, is_fragile: bool) -> Checked<()> {
        let may_override = bits.start < plan.end * 8;
        if may_override && plan.fragile.range(..bits.end).next_back().is_some_and(|(_, &end)| bits.start < end) {
            return self.unsupported("overriding a side effect or a whole structure in an initialiser");
        }
        plan.end = plan.end.max(bits.end.div_ceil(8));
        plan.fragile.extend(is_fragile.then_some((bits.start, bits.end)));
        Ok(())
    }

    /// Undoes what earlier elements stored in a subobject that is given anew.
    fn clear(&self, plan: &mut Plan, part: Subobject) -> Checked<()> {
        if let Some(size) = self.types.size(part.ty)
            && part.offset < plan.end
        {
            self.claim(plan, part.offset * 8..(part.offset + size) * 8, false)?;
            let unions = plan.active.range((part.offset, 0)..(part.offset + size, 0)).map(|(&key, _)| key);
            let inside: Vec<_> = unions.filter(|key| key.1 <= self.types.complexity(part.ty).depth).collect();
            for key in inside {
                plan.active.remove(&key);
            }
            plan.steps.push((part.offset, InitialStep::Zero(part.ty)));
        }
        Ok(())
    }

    fn store_string(&mut self, plan: &mut Plan, array: Subobject, text: &Text) -> Checked<()> {
        self.clear(plan, array)?;
        let mut bytes = self.string_bytes(text)?;
        match self.types.size(array.ty) {
            Some(size) => bytes.truncate(size as usize),
            None => plan.length = text.units.len() as u64 + 1,
        }
        if text.units.len() as u64 > self.count(array.ty) {
            self.violation("a string is too long for its array");
        }
        self.claim(plan, array.offset * 8..(array.offset + bytes.len() as u64) * 8, false)?;
        plan.steps.push((array.offset, InitialStep::Bytes(bytes.into())));
        Ok(())
    }

    fn store_value(&mut self, plan: &mut Plan, part: Subobject, value: Operand) -> Checked<()> {
        let node = self.assignable(value, part.ty)?;
        let access = Access::new(&self.types, part.ty, part.bits);
        let start = part.offset * 8 + part.bits.map_or(0, |bits| bits.shift.into());
        let is_fragile = node.effects.intersects(Effects::WRITES) || !self.types.is_scalar(part.ty);
        self.claim(plan, start..start + part.bits.map_or(access.size * 8, |bits| bits.width.into()), is_fragile)?;
        plan.values.push(node);
        plan.steps.push((part.offset, InitialStep::Store(access)));
        Ok(())
    }
}

fn set_next(path: &mut [Cursor], next: u64) {
    if let Some(cursor) = path.last_mut() {
        cursor.next = next;
    }
}
