//! Loops with odd induction variables: narrow, wrapping, geometric, or tested through a cast or a product.

use super::Builder;
use super::loops::Header;
use super::places::Access;
use crate::c::syntax::BinaryOp::*;
use crate::c::syntax::{Expr, IntKind, Stmt, UnaryOp};
use crate::generate::native::literals::{limits, literal, plus};
use crate::generate::native::open_constants::{Aim, ExitForm};

impl Builder<'_> {
    /// Never zero.
    pub(super) fn stride(&mut self) -> i128 {
        let size = match self.draw.below(10) {
            0..=3 => 1,
            4..=7 => self.draw.between(2, 9).into(),
            _ => self.number(IntKind::Int).abs().max(1),
        };
        if self.draw.chance(40) { -size } else { size }
    }

    /// A condition that holds the first `times` that it is tested. `bound` is used if a run does not show a better one.
    pub(super) fn continuing(&mut self, tested: Expr, times: u32, bound: Option<i128>) -> Expr {
        use ExitForm::*;
        let form = self.draw.one_of([Unequal, Unequal, Strict, Inclusive, Overshot]);
        let fallback = bound.unwrap_or_else(|| self.number(IntKind::Int));
        self.open.beside(tested, Ne, Aim::Continues { times, form, knows_bound: bound.is_some() }, fallback)
    }

    /// An induction variable as an exit test may see it: narrowed, scaled or offset.
    pub(super) fn view_of(&mut self, variable: Expr) -> Expr {
        match self.draw.below(12) {
            0 | 1 => variable.cast(self.arithmetic_kind()),
            2 => variable.binary(self.draw.one_of([Add, Sub]), self.constant()),
            3 => variable.binary(Mul, Expr::int(self.draw.one_of([-3, -1, 2, 3, 5]))).binary(Add, self.constant()),
            4 => self.constant().binary(Sub, variable),
            _ => variable,
        }
    }

    pub(super) fn odd_loop(&mut self) -> Vec<Stmt> {
        let kind = self.arithmetic_kind();
        let id = self.new_counter(kind);
        let wanted = self.draw.one_of([1, 2, 2, 3, 3, 4, 5, 6, 8, 11, 17, 18, 20, 35]);
        let (counter, trips) = (self.variables[id].expr(), self.trips(wanted));
        let (header, range) = match self.draw.below(12) {
            0 | 1 => (self.geometric_header(counter, kind, trips), None),
            2 | 3 => (self.relative_header(counter, trips), None),
            4 => {
                let start = Some(counter.clone().assign(self.bounded(1, trips.into()).expr));
                let condition = counter.unary(self.draw.one_of([UnaryOp::PostDecrement, UnaryOp::PreDecrement]));
                let condition = if self.draw.chance(40) { condition.binary(Gt, Expr::int(0)) } else { condition };
                (Header { start, condition, step: None, may_be_empty: true, trips }, Some((0, i64::from(trips) - 1)))
            }
            _ => self.affine_header(counter, kind, trips),
        };
        self.loop_on(id, range, header)
    }

    /// The counter may start anywhere, end next to a limit of its type, or wrap round.
    fn affine_header(&mut self, counter: Expr, kind: IntKind, trips: u32) -> (Header, Option<(i64, i64)>) {
        let (stride, (least, greatest)) = (self.stride(), limits(kind, self.target));
        let (distance, limit) = (stride * i128::from(trips), if stride > 0 { greatest } else { least });
        let can_wrap = kind < IntKind::Int || !self.target.is_signed(kind);
        let first = match self.draw.below(10) {
            0 | 1 => limit.wrapping_sub(distance + stride.signum() * i128::from(self.draw.one_of([0, 0, 1, 3]))),
            2 | 3 if can_wrap => limit.wrapping_sub(stride * i128::from(self.draw.below(trips))),
            4 => -distance,
            5 | 6 => self.draw.between(-3, 30).into(),
            _ => self.number(kind),
        };
        let first = self.target.convert(first, kind);
        let last = first.wrapping_add(distance - stride);
        let range = i32::try_from(stride).ok().filter(|stride| {
            stride.unsigned_abs() <= 4 && distance.abs() <= 70 && self.target.convert(last, kind) == last
        });
        let ends = [first.min(last), first.max(last)]
            .map(|end| i64::try_from(end).ok().filter(|end| end.unsigned_abs() < 1 << 62));
        let range = range.and(ends[0].zip(ends[1]));

        let start = if kind < IntKind::Int128 { self.perhaps_late(first) } else { literal(first, self.target) };
        let step = match self.draw.chance(self.policy.late_constants) {
            true => counter.clone().assign_with(Add, self.late(stride)),
            false => self.step_by(counter.clone(), stride),
        };
        let end = self.target.convert(first.wrapping_add(distance), kind);
        let mut header = Header {
            start: Some(counter.clone().assign(start)),
            condition: Expr::int(1),
            step: Some(step),
            may_be_empty: true,
            trips,
        };
        if self.draw.chance(self.policy.late_constants) && kind < IntKind::Int128 {
            let op = if self.target.convert(last + stride, kind) != last + stride {
                Ne
            } else if stride > 0 {
                Lt
            } else {
                Gt
            };
            header.condition = counter.binary(op, self.late(end));
            header.may_be_empty = false;
            return (header, range);
        }
        if self.draw.chance(15) {
            let (tested, step) = (header.step.take().unwrap_or(counter), None);
            return (Header { condition: self.continuing(tested, trips, Some(end)), step, ..header }, None);
        }
        let tested = self.view_of(counter.clone());
        let bound = (tested == counter).then_some(end);
        header.condition = self.continuing(tested, trips, bound);
        header.may_be_empty = range.is_some();
        (header, range)
    }

    /// The counter is scaled, shifted or loses a bit on each trip.
    fn geometric_header(&mut self, counter: Expr, kind: IntKind, trips: u32) -> Header {
        let me = || counter.clone();
        let by = Expr::int(self.draw.one_of([1, 1, 2, 3]));
        let (start, condition, step) = if self.draw.chance(55) {
            let step = match self.draw.below(4) {
                0 => me().assign_with(Div, Expr::int(self.draw.one_of([2, 3, 10]))),
                1 => me().assign_with(BitAnd, me().binary(Sub, Expr::int(1))),
                _ => me().assign_with(Shr, by),
            };
            let condition = if self.target.is_signed(kind) || self.draw.chance(25) {
                me().binary(Gt, Expr::int(self.draw.one_of([0, 0, 1])))
            } else {
                me()
            };
            (self.inner_or_constant(1), condition, step)
        } else {
            let step = match self.draw.below(3) {
                0 => me().assign_with(Shl, by),
                1 => me().assign_with(Mul, Expr::int(self.draw.one_of([-2, 2, 3, 5]))),
                _ => me().assign(me().binary(Mul, Expr::int(self.draw.one_of([-1, 2, 3]))).binary(Add, by)),
            };
            (Expr::int(self.draw.between(1, 5)), self.continuing(me(), trips.min(7), None), step)
        };
        Header {
            start: Some(me().assign(start)),
            condition,
            step: Some(step),
            may_be_empty: true,
            trips: trips.max(self.trips(12)),
        }
    }

    /// The counter starts at a value that the compiler does not know, and goes a short way from it.
    fn relative_header(&mut self, counter: Expr, trips: u32) -> Header {
        let (base, stride) = (self.scalar(Access::Read).0, self.draw.one_of([1, 1, 1, 2, 3, 7, 40, -1, -1, -2, -5]));
        let offset = self.draw.one_of([0, 0, 0, 1, -3, 30]);
        let (strict, inclusive) = if stride > 0 { (Lt, Le) } else { (Gt, Ge) };
        let op = self.draw.one_of([strict, strict, inclusive, Ne]);
        let distance = stride * i64::from(trips)
            - if op == Ne { 0 } else { self.draw.between(0, stride.abs() - 1) * stride.signum() };
        let bound = match self.draw.chance(30) {
            true => base.clone().binary(if stride > 0 { Add } else { Sub }, self.bounded(0, distance.abs()).expr),
            false => plus(base.clone(), offset + distance),
        };
        let step = counter.clone().assign_with(Add, self.perhaps_late(stride.into()));
        let start = Some(counter.clone().assign(plus(base, offset)));
        Header { start, condition: counter.binary(op, bound), step: Some(step), may_be_empty: false, trips }
    }

    /// Tests a variable that the rest of the test also uses, without giving it a first value.
    pub(super) fn while_loop(&mut self) -> Vec<Stmt> {
        let wanted = self.draw.between(1, 6) as u32;
        let ((variable, _), trips) = (self.scalar(Access::Update), self.trips(wanted));
        let (condition, step) = match self.draw.below(4) {
            0 => (self.branch_condition(), self.in_block(Self::assignment)),
            1 => (variable.clone(), variable.clone().assign(self.other_than(&variable, 2))),
            _ => {
                let (stride, tested) = (self.stride(), self.view_of(variable.clone()));
                (self.continuing(tested, trips, None), self.step_by(variable, stride))
            }
        };
        self.loop_of(Header { start: None, condition, step: Some(step), may_be_empty: false, trips })
    }
}
