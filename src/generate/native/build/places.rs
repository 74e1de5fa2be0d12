//! Chooses objects to read, write or point to, and the subscripts that lead to them.

use super::variables::{Variable, VariableId};
use super::{Builder, Counter, Shape};
use crate::c::syntax::{BinaryOp, Expr, ExprKind, IntKind, Name, RecordKind, UnaryOp};
use crate::generate::native::draw::Weights;
use crate::generate::native::literals::plus;
use crate::generate::native::policy::Object;

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
    /// Both, as by `+=`.
    Update,
    /// Its address is taken, and it may be written through that.
    Address,
}

#[derive(Clone)]
pub struct Place {
    pub expr: Expr,
    pub shape: Shape,
}

/// Says which shapes will do.
pub type Wanted<'w> = &'w dyn Fn(&Shape) -> bool;

/// Whether an object is, holds or points to one that is wanted.
fn leads_to(shape: &Shape, access: Access, wanted: Wanted) -> bool {
    let is_address = access == Access::Address;
    wanted(shape)
        || match shape {
            Shape::Array(inner, _) | Shape::Pointer(inner, _) => leads_to(inner, access, wanted),
            Shape::Vector(vector) => !is_address && wanted(&vector.lane),
            // A pointer to such a member may be misaligned, or break the aliasing rules.
            Shape::Record(record) if is_address && (record.is_packed || record.kind == RecordKind::Union) => false,
            Shape::Record(record) => record.members.iter().any(|(_, member)| leads_to(member, access, wanted)),
            _ => false,
        }
}

pub fn member_of(record: Expr, name: &Name) -> Expr {
    match record.kind {
        ExprKind::Unary(UnaryOp::Deref, pointer) => pointer.arrow(name.clone()),
        _ => record.member(name.clone()),
    }
}

impl Builder<'_> {
    /// The variables in scope that allow the access.
    pub(super) fn usable(&self, access: Access, fits: impl Fn(&Variable) -> bool) -> Vec<VariableId> {
        let allows = |variable: &Variable| match access {
            Access::Read => true,
            _ if self.frame.is_pure && (variable.is_global() || !variable.shape.is_integer()) => false,
            Access::Address => variable.is_writable && !variable.is_volatile,
            _ => variable.is_writable,
        };
        let is_visible =
            |variable: &Variable| variable.is_in_scope && variable.owner.is_none_or(|owner| owner == self.frame.number);
        let is_usable = |id: &VariableId| {
            let variable = &self.variables[*id];
            is_visible(variable) && allows(variable) && fits(variable)
        };
        (0..self.variables.len()).filter(is_usable).collect()
    }

    /// Prefers to read what was just written or is unknown to the compiler, and not to overwrite what nothing has read.
    fn choose_variable(&mut self, candidates: &[VariableId], access: Access) -> Option<VariableId> {
        let weight = |id: &VariableId| {
            let variable = &self.variables[*id];
            match access {
                Access::Write if variable.is_unread && variable.shape.is_integer() => self.frame.block_depth.min(1),
                Access::Read if variable.is_unread => 8,
                Access::Read if variable.is_known && !variable.is_written && variable.is_writable => 1,
                _ => 3,
            }
        };
        let new = (None, if access == Access::Write { 2 } else { candidates.is_empty().into() });
        self.draw.weighted(&Weights::new(candidates.iter().map(|id| (Some(*id), weight(id))).chain([new])))
    }

    /// A place in an existing variable.
    pub(super) fn known_place(&mut self, access: Access, wanted: Wanted) -> Option<Place> {
        let candidates = self.usable(access, |variable| leads_to(&variable.shape, access, wanted));
        let id = *self.draw.pick(&candidates)?;
        Some(self.place_in(id, access, wanted))
    }

    /// A place of exactly this shape, in a new variable if need be.
    pub(super) fn place_of(&mut self, shape: &Shape, access: Access) -> Expr {
        let wanted = |other: &Shape| other == shape;
        if !self.wants_variable()
            && let Some(place) = self.known_place(access, &wanted)
        {
            return place.expr;
        }
        let is_element = self.wants_element()
            && !matches!(shape, Shape::Array(..) | Shape::Vector(_) | Shape::Pointer(..) | Shape::BitInt(_));
        let outer = if is_element { shape.clone().array(self.array_length()) } else { shape.clone() };
        let id = self.new_variable(outer, access);
        self.place_in(id, access, &wanted).expr
    }

    fn wants_variable(&mut self) -> bool {
        let count = self.variables.iter().filter(|variable| variable.is_writable).count();
        count < self.policy.variable_count as usize && self.draw.chance(35)
    }

    fn wants_element(&mut self) -> bool {
        !self.frame.counters.is_empty()
            && !self.frame.is_pure
            && self.nesting < 2
            && self.draw.chance(self.policy.elements)
    }

    pub(super) fn int_place(&mut self, access: Access) -> Place {
        let wants_element = self.wants_element();
        self.int_place_with(access, wants_element)
    }

    pub(super) fn int_place_with(&mut self, access: Access, wants_element: bool) -> Place {
        let (is_deep, span) = (self.nesting >= 2, self.span());
        let candidates = self.usable(access, |Variable { shape, .. }| match () {
            () if is_deep => shape.is_integer(),
            () => leads_to(shape, access, &Shape::is_integer) && (!wants_element || shape.has_elements(span)),
        });
        let is_few =
            wants_element && candidates.len() < 3 && self.draw.chance(if self.policy.is_regular { 50 } else { 30 });
        let known = if is_few || self.wants_variable() { None } else { self.choose_variable(&candidates, access) };
        let id = known.unwrap_or_else(|| {
            let object = match self.draw.weighted(&self.policy.objects) {
                _ if is_deep || self.frame.is_pure => Object::Scalar,
                object @ (Object::Matrix | Object::Records) if span <= self.policy.array_length.min(24) => object,
                _ if wants_element
                    && self.frame.counters.len() > 1
                    && span <= self.policy.array_length.min(12)
                    && self.draw.chance(40) =>
                {
                    Object::Matrix
                }
                _ if wants_element => Object::Array,
                object => object,
            };
            let shape = self.shape_for(object);
            self.new_variable(shape, access)
        });
        self.place_in(id, access, &Shape::is_integer)
    }

    /// A plain integer variable, and its type.
    pub(super) fn scalar(&mut self, access: Access) -> (Expr, IntKind) {
        let candidates = self.usable(access, |variable| matches!(variable.shape, Shape::Int(_)));
        let known = if self.wants_variable() { None } else { self.choose_variable(&candidates, access) };
        let id = known.unwrap_or_else(|| {
            let shape = Shape::Int(self.int_kind());
            self.new_variable(shape, access)
        });
        let Place { expr, shape } = self.place_in(id, access, &Shape::is_integer);
        (expr, shape.int_kind().unwrap_or(IntKind::Int))
    }

    /// Notes the access, and goes down from the variable to a wanted part of it.
    pub(super) fn place_in(&mut self, id: VariableId, access: Access, wanted: Wanted) -> Place {
        let variable = &mut self.variables[id];
        variable.is_written |= access != Access::Read;
        variable.is_unread = access != Access::Read || variable.is_unread && !variable.shape.is_integer();
        let mut place = Place { expr: variable.expr(), shape: variable.shape.clone() };
        while !wanted(&place.shape) {
            let Place { expr, shape } = place;
            let (expr, shape) = match &shape {
                Shape::Pointer(pointee, 1) => (expr.unary(UnaryOp::Deref), (**pointee).clone()),
                // A row mostly follows the outer loop, and its elements the inner.
                Shape::Array(row, length)
                    if row.has_elements(2) && self.frame.counters.len() > 1 && self.draw.chance(65) =>
                {
                    let inner = self.frame.counters.pop();
                    let index = self.index(*length);
                    self.frame.counters.extend(inner);
                    (expr.at_index(index), (**row).clone())
                }
                Shape::Array(element, length) | Shape::Pointer(element, length) => {
                    (expr.at_index(self.index(*length)), (**element).clone())
                }
                Shape::Vector(vector) => (expr.at_index(self.index(vector.lanes)), vector.lane.clone()),
                Shape::Record(record) => {
                    let members: Vec<_> =
                        record.members.iter().filter(|member| leads_to(&member.1, access, wanted)).collect();
                    let Some((name, member)) = self.draw.pick(&members) else { return Place { expr, shape } };
                    (member_of(expr, name), member.clone())
                }
                _ => return Place { expr, shape },
            };
            place = Place { expr, shape };
        }
        place
    }

    /// For a statement that has read its place since it chose it.
    pub(super) fn note_written(&mut self, place: &Expr) {
        let written = self
            .variables
            .iter_mut()
            .find(|variable| matches!(&place.kind, ExprKind::Name(name) if *name == variable.name));
        written.into_iter().for_each(|variable| variable.is_unread = true);
    }

    /// Likely to be from 0 to below `length`.
    pub(super) fn index(&mut self, length: u32) -> Expr {
        if self.draw.chance(if self.policy.is_regular { 95 } else { 88 })
            && let Some(index) = self.affine_index(length.into())
        {
            return index;
        }
        // Accesses meet more often if they keep to a few elements.
        let near = if self.draw.chance(60) { length.min(3) } else { length };
        let constant = self.draw.below(near).into();
        match self.draw.below(10) {
            _ if self.nesting >= 2 || length == 1 && self.draw.chance(85) => Expr::int(constant as i64),
            2.. if self.policy.is_regular => Expr::int(constant as i64),
            0 | 1 => {
                let value = self.nested(|builder| builder.value(1));
                self.confined(value, length)
            }
            2 if self.draw.chance(50) => self.nested(|builder| builder.bounded(0, i64::from(length) - 1).expr),
            _ => self.nested(|builder| builder.perhaps_late(constant)),
        }
    }

    /// A sum of scaled counters and an offset that stays within the array.
    fn affine_index(&mut self, length: i64) -> Option<Expr> {
        let fitting: Vec<&Counter> =
            self.frame.counters.iter().filter(|counter| counter.high - counter.low < length).collect();
        let Some(&last) = fitting.last() else {
            let counter = self.draw.pick(&self.frame.counters)?.expr.clone();
            return self.draw.chance(50).then(|| self.confined(counter, length as u32));
        };
        let main = if self.draw.chance(if self.policy.is_regular { 85 } else { 65 }) {
            last
        } else {
            self.draw.pick(&fitting)?
        };
        let other = self.draw.pick(&fitting).filter(|other| other.expr != main.expr).copied();
        let Counter { mut expr, mut low, mut high } = main.clone();
        let is_small = |low: i64, high: i64| low.abs().max(high.abs()) < 1000;
        let scale = self.draw.one_of([1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 3, 4]);
        if scale > 1 && is_small(low, high) && (high - low) * scale < length {
            (expr, low, high) = (expr.binary(BinaryOp::Mul, Expr::int(scale)), low * scale, high * scale);
        } else if low >= 0 && self.draw.chance(3) {
            (expr, low, high) = (expr.binary(BinaryOp::Div, Expr::int(2)), low / 2, high / 2);
        }
        if let Some(other) = other
            && is_small(other.low, other.high)
            && high - low + other.high - other.low < length
            && self.draw.chance(50)
        {
            (expr, low, high) = (expr.binary(BinaryOp::Add, other.expr.clone()), low + other.low, high + other.high);
        }
        let room = length - 1 - (high - low);
        let first =
            if (0..=room).contains(&low) && self.draw.chance(55) { low } else { self.draw.between(0, room.min(4)) };
        Some(if self.draw.chance(6) {
            Expr::int(high + first).binary(BinaryOp::Sub, expr)
        } else {
            plus(expr, first - low)
        })
    }
}
