//! GNU vectors, in the forms that GCC and Clang both take.

use std::rc::Rc;

use super::expressions::COMPARISONS;
use super::places::Access;
use super::shapes::VectorShape;
use super::{Builder, Shape};
use crate::c::syntax::BinaryOp::*;
use crate::c::syntax::{Element, Expr, ExprKind, IntKind, Stmt, Type, UnaryOp};
use crate::generate::native::features::Features;

fn vector_literal(vector: &VectorShape, lanes: impl IntoIterator<Item = Expr>) -> Expr {
    let elements = lanes.into_iter().map(|lane| Element { designators: Vec::new(), value: lane.into() }).collect();
    ExprKind::CompoundLiteral(Type::named(vector.name.clone()).into(), elements).into()
}

impl Builder<'_> {
    fn lane_kind(&mut self) -> IntKind {
        let kind =
            self.draw.one_of([IntKind::SignedChar, IntKind::Short, IntKind::Int, IntKind::Int, IntKind::LongLong]);
        if self.draw.chance(55) { kind.to_unsigned() } else { kind }
    }

    pub(super) fn vector_assignment(&mut self) -> Option<Stmt> {
        self.uses(Features::VECTORS).filter(|()| !self.frame.is_pure)?;
        let known = self.draw.pick(&self.vectors).cloned().filter(|_| self.draw.chance(85));
        let vector = known.unwrap_or_else(|| {
            let (lane, bytes) = (Shape::Int(self.lane_kind()), self.draw.one_of([4, 8, 16, 16, 16, 32, 32, 64]));
            let lanes = (bytes / self.bytes_in(&lane)).clamp(2, 16);
            self.vector_of(lane, lanes)
        });
        let value = self.vector_value(&vector, self.policy.expression_depth.max(1));
        let op = self.draw.one_of([None, None, Some(Add), Some(BitXor)]);
        let place = self.place_of(&Shape::Vector(vector), if op.is_some() { Access::Update } else { Access::Write });
        Some(Expr::from(ExprKind::Assign(op, place.into(), value.into())).into())
    }

    fn vector_variable(&mut self, vector: &Rc<VectorShape>) -> Expr {
        self.place_of(&Shape::Vector(vector.clone()), Access::Read)
    }

    /// The same in every lane, more often than not.
    fn vector_constant(&mut self, vector: &VectorShape, mut lane: impl FnMut(&mut Self) -> Expr) -> Expr {
        let same = self.draw.chance(60).then(|| lane(self));
        vector_literal(vector, (0..vector.lanes).map(|_| same.clone().unwrap_or_else(|| lane(self))))
    }

    fn vector_value(&mut self, vector: &Rc<VectorShape>, depth: u32) -> Expr {
        let (Shape::Int(kind), Some(less)) = (&vector.lane, depth.checked_sub(1)) else {
            return self.vector_variable(vector);
        };
        let (kind, ty) = (*kind, Type::named(vector.name.clone()));
        let width = self.target.width(kind);
        match self.draw.below(16) {
            0 => self.vector_value(vector, less).unary(self.draw.one_of([UnaryOp::Negate, UnaryOp::Complement])),
            1 | 2 => {
                let (left, right) = (self.vector_value(vector, less), self.vector_operand(vector, kind, 0));
                let mask = left.clone().binary(self.draw.one_of(COMPARISONS), right.clone()).cast(ty);
                if less > 0 || self.draw.chance(40) {
                    return mask;
                }
                let rest = mask.clone().unary(UnaryOp::Complement).binary(BitAnd, right);
                mask.binary(BitAnd, left).binary(BitOr, rest)
            }
            3 | 4 => self.shuffled(vector),
            5 => {
                let (scalar, is_splat) = (self.repeatable(1), self.draw.chance(50));
                let lane = |_| if is_splat || self.draw.chance(40) { scalar.clone() } else { self.initial_value(kind) };
                vector_literal(vector, (0..vector.lanes).map(lane))
            }
            6 => {
                let other = self.lane_kind();
                let lanes = vector.lanes * width / self.target.width(other);
                let other =
                    if (2..=32).contains(&lanes) { self.vector_of(Shape::Int(other), lanes) } else { vector.clone() };
                self.vector_value(&other, less).cast(ty)
            }
            7 if self.uses(Features::CONVERT_VECTOR).is_some() => {
                let lane = Shape::Int(self.lane_kind());
                let other = self.vector_of(lane, vector.lanes.min(16));
                let other = if other.lanes == vector.lanes { other } else { vector.clone() };
                ExprKind::ConvertVector(self.vector_value(&other, less).into(), ty.into()).into()
            }
            _ => {
                let (left, op) = (self.vector_value(vector, less), self.operator());
                let right = match op {
                    Shl | Shr if self.draw.chance(70) => {
                        self.vector_constant(vector, |builder| Expr::int(builder.draw.below(width).into()))
                    }
                    Shl | Shr => self.vector_value(vector, less).binary(BitAnd, Expr::int((width - 1).into())),
                    Div | Rem if self.draw.chance(75) => self.vector_constant(vector, |builder| {
                        Expr::int(builder.draw.one_of([1, 2, 3, 4, 5, 7, 8, 19, 64]))
                    }),
                    Div | Rem => self.vector_value(vector, less).binary(BitOr, Expr::int(1)),
                    _ => Some(self.vector_operand(vector, kind, less))
                        .filter(|right| *right != left)
                        .unwrap_or_else(|| self.shuffled(vector)),
                };
                left.binary(op, right)
            }
        }
    }

    fn vector_operand(&mut self, vector: &Rc<VectorShape>, kind: IntKind, depth: u32) -> Expr {
        if self.draw.chance(self.policy.constant_operands) {
            self.vector_constant(vector, |builder| builder.initial_value(kind))
        } else {
            self.vector_value(vector, depth)
        }
    }

    /// Lane by lane, which both compilers turn into a permutation, as they share no builtin for one.
    fn shuffled(&mut self, vector: &Rc<VectorShape>) -> Expr {
        let mut sources = [self.vector_variable(vector), self.vector_variable(vector)];
        if sources[0] == sources[1] && self.draw.chance(70) {
            let other = self.new_variable(Shape::Vector(vector.clone()), Access::Read);
            sources[1] = self.variables[other].expr();
        }
        let (count, pattern) = (vector.lanes, self.draw.below(6));
        let start = 1 + self.draw.below(count - 1);
        let lane = |index: u32| {
            let from = match pattern {
                0 => index + start,
                1 => count - 1 - index,
                2 => index / 2 + index % 2 * count,
                3 => index * 2 + start % 2,
                4 => index + self.draw.below(2) * count,
                _ => self.draw.below(2 * count),
            };
            sources[(from / count) as usize].clone().at_index(Expr::int((from % count).into()))
        };
        vector_literal(vector, (0..count).map(lane))
    }
}
