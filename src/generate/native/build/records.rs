//! Statements and conditions on a whole structure.

use super::expressions::COMPARISONS;
use super::places::{Access, Place, member_of};
use super::{Builder, Shape};
use crate::c::syntax::BinaryOp::*;
use crate::c::syntax::{Expr, ExprKind, Initializer, Name, Stmt};

fn is_record(shape: &Shape) -> bool {
    matches!(shape, Shape::Record(_))
}

fn integer_members(shape: &Shape) -> Vec<(Name, Shape)> {
    let Shape::Record(record) = shape else { return Vec::new() };
    record.members.iter().filter(|(_, member)| member.is_integer()).cloned().collect()
}

impl Builder<'_> {
    fn record_place(&mut self, access: Access) -> Place {
        self.known_place(access, &is_record).unwrap_or_else(|| {
            let shape = Shape::Record(self.record());
            Place { expr: self.place_of(&shape, access), shape }
        })
    }

    /// Another of the same shape, in a new variable if need be.
    fn other_record(&mut self, first: &Place, access: Access) -> Expr {
        Some(self.place_of(&first.shape, access)).filter(|other| *other != first.expr).unwrap_or_else(|| {
            let id = self.new_variable(first.shape.clone(), access);
            self.place_in(id, access, &is_record).expr
        })
    }

    pub(super) fn record_copy(&mut self) -> Stmt {
        let place = self.record_place(Access::Read);
        let source = match (self.draw.below(10), self.initializer(&place.shape)) {
            (0 | 1, Initializer::List(elements)) => {
                ExprKind::CompoundLiteral(place.shape.to_type().into(), elements).into()
            }
            (2, _) => self.branch_condition().select(place.expr.clone(), self.other_record(&place, Access::Read)),
            _ => place.expr.clone(),
        };
        self.other_record(&place, Access::Write).assign(source).into()
    }

    pub(super) fn member_stores(&mut self) -> Vec<Stmt> {
        let place = self.record_place(Access::Update);
        let (mut members, usual, op) = (integer_members(&place.shape), self.draw.below(5), self.operator());
        let other = (usual >= 2).then(|| self.other_record(&place, Access::Read));
        if self.draw.chance(25) {
            members.reverse();
        }
        let store = |(name, _): (Name, Shape)| {
            let target = member_of(place.expr.clone(), &name);
            let source = other.clone().map(|other| member_of(other, &name));
            Stmt::from(match (if self.draw.chance(20) { self.draw.below(5) } else { usual }, source) {
                (2, Some(source)) => target.assign(source),
                (3, Some(source)) => target.assign(self.applied(source, op, 1)),
                (4, Some(source)) => target.assign_with(self.draw.one_of([Add, BitAnd, BitOr, BitXor]), source),
                (0, _) => target.assign(self.constant()),
                _ => target.assign(self.inner_or_constant(1)),
            })
        };
        members.into_iter().map(store).collect()
    }

    pub(super) fn member_test(&mut self) -> Option<Expr> {
        let place = self.record_place(Access::Read);
        let other = self.draw.chance(30).then(|| self.other_record(&place, Access::Read));
        let (joint, usual) = self.draw.one_of([(And, Eq), (And, Eq), (Or, Ne), (Or, Eq), (And, Ne)]);
        let compare = |(name, _): (Name, Shape)| {
            let op = if self.draw.chance(15) { self.draw.one_of(COMPARISONS) } else { usual };
            let member = member_of(place.expr.clone(), &name);
            let member =
                if self.draw.chance(20) { member.binary(BitAnd, self.right_operand(BitAnd, 0)) } else { member };
            match &other {
                Some(other) => member.binary(op, member_of(other.clone(), &name)),
                None => self.compared_closely(member, op),
            }
        };
        integer_members(&place.shape).into_iter().map(compare).reduce(|all, test| all.binary(joint, test))
    }
}
