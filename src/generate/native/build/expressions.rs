//! Integer expressions. Their types are left to C's conversions.

use super::places::Access;
use super::{Builder, EachExpr};
use crate::c::syntax::BinaryOp::*;
use crate::c::syntax::{BinaryOp, Expr, ExprKind, IntKind, UnaryOp, VisitMut};
use crate::generate::native::literals::{literal, value_of};
use crate::generate::native::open_constants::Aim;
use crate::generate::native::policy::Form;

/// A larger expression is not reused, or tests would grow by doubling.
const LARGEST_REUSED: u32 = 12;

pub const COMPARISONS: [BinaryOp; 6] = [Lt, Gt, Le, Ge, Eq, Ne];

/// Whether it is small, and has no side effect of its own.
fn can_be_reused(expr: &Expr, room: &mut u32) -> bool {
    let Some(left) = room.checked_sub(1) else { return false };
    *room = left;
    match &expr.kind {
        ExprKind::Assign(..) | ExprKind::Unary(UnaryOp::AddressOf, _) => false,
        ExprKind::Unary(op, inner) => {
            !op.spelling().starts_with("++") && !op.spelling().starts_with("--") && can_be_reused(inner, room)
        }
        ExprKind::Cast(_, inner) => can_be_reused(inner, room),
        ExprKind::Binary(_, left, right) | ExprKind::Index(left, right) => {
            [left, right].iter().all(|inner| can_be_reused(inner, room))
        }
        ExprKind::Conditional(condition, Some(then), otherwise) => {
            [condition, then, otherwise].iter().all(|inner| can_be_reused(inner, room))
        }
        ExprKind::Call(_, arguments) => arguments.iter().all(|inner| can_be_reused(inner, room)),
        _ => true,
    }
}

pub fn is_reusable(expr: &Expr) -> bool {
    can_be_reused(expr, &mut { LARGEST_REUSED })
}

impl Builder<'_> {
    /// Of the policy's depth.
    pub(super) fn expression(&mut self) -> Expr {
        let depth = self.policy.expression_depth;
        let depth = if self.draw.chance(25) { depth.saturating_sub(1) } else { depth };
        if depth == 0 && self.draw.chance(30) { self.constant_operand() } else { self.value(depth) }
    }

    /// A leaf that is no constant.
    pub(super) fn operand(&mut self) -> Expr {
        if self.draw.chance(self.policy.reuse)
            && let Some(recent) = self.draw.pick_recent(&self.frame.recent)
        {
            return recent.clone();
        }
        self.int_place(Access::Read).expr
    }

    /// One level less deep, or now and then two.
    pub(super) fn inner(&mut self, depth: u32) -> Expr {
        let less = if self.draw.chance(30) { 2 } else { 1 };
        self.value(depth.saturating_sub(less))
    }

    /// For an operand that will be written twice.
    pub(super) fn repeatable(&mut self, depth: u32) -> Expr {
        Some(self.inner(depth.min(2))).filter(is_reusable).unwrap_or_else(|| self.scalar(Access::Read).0)
    }

    pub(super) fn inner_or_constant(&mut self, depth: u32) -> Expr {
        if self.draw.chance(self.policy.constant_operands) { self.constant_operand() } else { self.inner(depth) }
    }

    pub(super) fn remember(&mut self, expr: &Expr) {
        if is_reusable(expr) {
            self.frame.recent.push(expr.clone());
        }
    }

    pub(super) fn value(&mut self, depth: u32) -> Expr {
        if depth == 0 {
            return self.operand();
        }
        let special = match self.draw.weighted(&self.policy.forms) {
            Form::Arithmetic => None,
            Form::Unary => Some(self.inner(depth).unary(self.unary_operator())),
            Form::Cast => Some(self.cast(depth)),
            Form::Truth => Some(self.truth(depth)),
            Form::Choice => Some(self.choice(depth)),
            Form::Variation => self.draw.pick_recent(&self.frame.recent).cloned().map(|recent| self.varied(recent)),
            Form::Shared => Some(self.with_shared_operand(depth)),
            Form::Distributed => Some(self.distributed(depth)),
            Form::BitPrecise => self.of_bit_precise(depth),
            Form::MinMax => Some(self.min_or_max(depth)),
            Form::Absolute => Some(self.absolute(depth)),
            Form::Bits => Some(self.bits(depth)),
            Form::Widening => Some(self.widening(depth)),
            Form::Guarded => Some(self.guarded_choice(depth)),
            Form::Affine => Some(self.affine()),
            Form::Builtin => self.builtin(depth),
            Form::Overflow => self.overflow_check(depth),
            Form::Call => self.pure_call(depth),
            Form::SideEffect => self.side_effect(depth),
            Form::Memory => self.of_memory(),
            Form::Float => self.of_floats(depth),
        };
        let expr = special.unwrap_or_else(|| {
            let (left, op) = (self.inner(depth), self.operator());
            self.applied(left, op, depth)
        });
        self.remember(&expr);
        expr
    }

    pub(super) fn operator(&mut self) -> BinaryOp {
        self.draw.weighted(&self.policy.operators)
    }

    pub(super) fn unary_operator(&mut self) -> UnaryOp {
        self.draw.one_of([UnaryOp::Negate, UnaryOp::Negate, UnaryOp::Complement, UnaryOp::Complement, UnaryOp::Not])
    }

    /// Gives `left` a second operand. A constant one sometimes comes first.
    pub(super) fn applied(&mut self, left: Expr, op: BinaryOp, depth: u32) -> Expr {
        if (op == Sub || op.is_shift() || matches!(op, Div | Rem) && !self.policy.is_regular) && self.draw.chance(12) {
            let right = if op.is_shift() { self.shift_count(left) } else { left };
            return self.constant().binary(op, right);
        }
        let right = self.right_operand(op, depth);
        let right = if right == left && op != Mul { self.right_operand(op, depth) } else { right };
        left.binary(op, right)
    }

    /// Chosen so that the operation is seldom undefined, and seldom trivial.
    pub(super) fn right_operand(&mut self, op: BinaryOp, depth: u32) -> Expr {
        if op.is_shift() {
            return match self.draw.chance(self.policy.constant_operands / 2 + 45) {
                true => self.constant_shift_count(),
                false => {
                    let count = self.inner(depth);
                    self.shift_count(count)
                }
            };
        }
        let is_constant = matches!(op, Div | Rem) && self.draw.chance(if self.policy.is_regular { 90 } else { 30 });
        let right = if is_constant { self.constant_operand() } else { self.inner_or_constant(depth) };
        match (op, value_of(&right)) {
            (_, Some(0)) | (Mul | Div | Rem, Some(1)) => Expr::int(self.draw.between(2, 9)),
            _ => right,
        }
    }

    pub(super) fn constant_shift_count(&mut self) -> Expr {
        let widest = self.target.width(IntKind::Int);
        let count = match self.draw.below(10) {
            0..=4 => self.draw.between(1, 8),
            5..=7 => self.draw.one_of([7, 8, 15, 16, 24, 30, 31, 31]) % i64::from(widest),
            8 => self.draw.between(1, i64::from(widest) - 1),
            _ => i64::from(self.target.width(self.draw.weighted(&self.policy.types)).max(2)) - 1,
        };
        Expr::int(count)
    }

    fn shift_count(&mut self, count: Expr) -> Expr {
        if self.draw.chance(60) { count.binary(BitAnd, Expr::int(self.draw.one_of([1, 3, 7, 15, 31]))) } else { count }
    }

    /// A cast costs no depth half of the time, as rules on conversions need an operation inside them.
    fn cast(&mut self, depth: u32) -> Expr {
        let inner = if self.draw.chance(50) { self.value(depth.min(2) - 1) } else { self.inner(depth) };
        let inner = if self.draw.chance(40) {
            let op = self.operator();
            self.applied(inner, op, depth - 1)
        } else {
            inner
        };
        let once = inner.cast(self.int_kind());
        if self.draw.chance(15) { once.cast(self.int_kind()) } else { once }
    }

    pub(super) fn perhaps_cast(&mut self, expr: Expr, percent: u32) -> Expr {
        if self.draw.chance(percent) { expr.cast(self.arithmetic_kind()) } else { expr }
    }

    fn choice(&mut self, depth: u32) -> Expr {
        let (condition, then) = (self.condition(depth - 1), self.inner_or_constant(depth));
        let otherwise = match self.draw.below(10) {
            0..=2 if is_reusable(&then) => self.varied(then.clone()),
            _ => self.inner_or_constant(depth),
        };
        let otherwise = if otherwise == then { self.constant() } else { otherwise };
        if self.draw.chance(50) { condition.select(then, otherwise) } else { condition.select(otherwise, then) }
    }

    /// `(a op b) op (a op c)`, `(a op b) op a` and their like.
    pub(super) fn with_shared_operand(&mut self, depth: u32) -> Expr {
        let (shared, first_op) = (self.repeatable(depth - 1), self.operator());
        let other = Some(self.right_operand(first_op, 1)).filter(is_reusable).unwrap_or_else(|| Expr::int(2));
        let first = shared.clone().binary(first_op, other.clone());
        let second_op = if self.draw.chance(50) { first_op } else { self.operator() };
        let second = match self.draw.below(7) {
            0 => shared,
            1 => other,
            2 => shared.unary(self.unary_operator()),
            3 => shared.binary(second_op, other),
            4 => self.operand().binary(second_op, other),
            5 => self.varied(first.clone()),
            _ => self.applied(shared, second_op, 1),
        };
        let (first, second) = (self.perhaps_cast(first, 15), self.perhaps_cast(second, 15));
        let op = if self.draw.chance(25) { self.draw.one_of(COMPARISONS) } else { self.operator() };
        if self.draw.chance(70) { first.binary(op, second) } else { second.binary(op, first) }
    }

    /// A sum of scaled variables, which often lands next to a limit of its type: it would overflow if reassociated.
    pub(super) fn affine(&mut self) -> Expr {
        let mut sum = self.term();
        for _ in 0..self.draw.one_of([0, 1, 1, 2]) {
            sum = sum.binary(self.draw.one_of([Add, Sub]), self.term());
        }
        match self.draw.below(10) {
            0..=2 => {
                let slack = self.draw.one_of([0, 1, 7, 100, 70_000, 500_000_000]);
                let near_limit = self.open.beside(sum, Add, Aim::NearLimit(slack), 0x7000);
                if self.draw.chance(50) { near_limit.binary(Sub, self.term()) } else { near_limit }
            }
            3..=5 => {
                let value = self.draw.between(-3, 9);
                self.open.yielding(sum, value.into())
            }
            6..=8 => sum.binary(self.draw.one_of([Add, Sub]), self.constant()),
            _ => sum,
        }
    }

    fn term(&mut self) -> Expr {
        let variable = self.int_place(Access::Read).expr;
        match self.draw.below(10) {
            0..=2 => variable,
            3 => variable.unary(UnaryOp::Negate),
            4..=7 => Expr::int(self.draw.one_of([-3, -2, 2, 2, 3, 4, 5, 8])).binary(Mul, variable),
            _ => self.constant().binary(Mul, variable),
        }
    }

    fn side_effect(&mut self, depth: u32) -> Option<Expr> {
        if self.nesting > 0 {
            return None;
        }
        Some(match self.draw.chance(60) {
            true => {
                let value = self.inner_or_constant(depth);
                self.int_place(Access::Write).expr.assign(value)
            }
            false => self.increment(),
        })
    }

    /// The same expression with one operator, constant, type or order of operands changed, or else under one more
    /// operator.
    pub(super) fn varied(&mut self, mut expr: Expr) -> Expr {
        let mut is_changed = false;
        EachExpr(|node: &mut Expr| {
            is_changed = is_changed || self.draw.chance(45) && self.vary_node(node);
            // A comparison of pointers or of floating values stands inside a cast, so these have only integers in them.
            !is_changed && matches!(node.kind, ExprKind::Binary(..) | ExprKind::Conditional(..))
        })
        .expr(&mut expr);
        match self.draw.below(4) {
            _ if is_changed => expr,
            0 => expr.unary(self.unary_operator()),
            1 => expr.cast(self.arithmetic_kind()),
            2 => expr.binary(self.draw.one_of([Add, Sub]), Expr::int(1)),
            _ => {
                let op = self.operator();
                self.applied(expr, op, 1)
            }
        }
    }

    fn vary_node(&mut self, node: &mut Expr) -> bool {
        if let Some(value) = value_of(node) {
            *node = literal(
                self.draw.one_of([value + 1, value - 1, -value, !value, value / 2]) as i64 as i128,
                self.target,
            );
            return true;
        }
        match &mut node.kind {
            ExprKind::Binary(op, ..) if op.is_comparison() => *op = self.draw.one_of(COMPARISONS),
            ExprKind::Binary(op @ (And | Or), ..) => *op = if *op == And { Or } else { And },
            ExprKind::Binary(_, _, right) if right.open_constant().is_some() => return false,
            ExprKind::Binary(_, left, right) if self.draw.chance(25) => std::mem::swap(left, right),
            ExprKind::Binary(op, ..) => *op = self.operator(),
            ExprKind::Conditional(_, Some(then), otherwise) => std::mem::swap(then, otherwise),
            ExprKind::Cast(ty, _) => **ty = self.arithmetic_kind().into(),
            ExprKind::Name(_) | ExprKind::Index(..) if self.draw.chance(50) => *node = self.operand(),
            ExprKind::Name(_) | ExprKind::Index(..) => {
                let op = self.unary_operator();
                node.replace_with(|old| old.unary(op));
            }
            _ => return false,
        }
        true
    }
}
