//! The forms of loop and their bodies, and counted loops, whose counters index arrays.

use super::jumps::goto;
use super::variables::VariableId;
use super::{Builder, Counter, Exits, Shape, as_one};
use crate::c::syntax::BinaryOp::*;
use crate::c::syntax::{self, Expr, IntKind, Stmt, StmtKind, UnaryOp};
use crate::generate::native::literals::plus;

/// Of all the loops around a statement together.
const MOST_TRIPS: u32 = 150;
const DEEPEST_NEST: u32 = 3;

#[derive(Clone, Copy, PartialEq)]
enum LoopForm {
    For,
    While,
    DoWhile,
    Goto,
    /// `while (1)` with a `break`, and more of the body after that.
    MiddleExit,
}

/// What makes a loop go round.
pub struct Header {
    pub start: Option<Expr>,
    pub condition: Expr,
    pub step: Option<Expr>,
    /// The condition has to be tested before the first trip.
    pub may_be_empty: bool,
    pub trips: u32,
}

impl Builder<'_> {
    pub(super) fn can_loop(&self) -> bool {
        self.frame.loop_depth < DEEPEST_NEST && self.frame.trips * 2 <= MOST_TRIPS
    }

    /// As many as are wanted, if the loops around leave room for them.
    pub(super) fn trips(&self, wanted: u32) -> u32 {
        wanted.min(MOST_TRIPS / self.frame.trips).max(1)
    }

    pub(super) fn in_loop<T>(&mut self, trips: u32, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.frame.trips;
        (self.frame.trips, self.frame.loop_depth) = (outer * trips, self.frame.loop_depth + 1);
        let made = inside(self);
        (self.frame.trips, self.frame.loop_depth) = (outer, self.frame.loop_depth - 1);
        made
    }

    /// Writes a body, and puts it in one of C's forms of loop.
    pub(super) fn loop_of(&mut self, header: Header) -> Vec<Stmt> {
        use LoopForm::*;
        let Header { mut start, condition, step, may_be_empty, trips } = header;
        let form = if may_be_empty {
            self.draw.one_of([For, For, For, While])
        } else {
            self.draw.one_of([For, For, For, For, For, For, While, DoWhile, DoWhile, Goto, MiddleExit])
        };
        let (condition, step) = self.with_second_counter(condition, step, &mut start);
        let outer = self.frame.exits;
        self.frame.exits = match form {
            Goto => Exits { can_break: false, can_continue: false, ..outer },
            _ => Exits { can_break: true, can_continue: form == For || step.is_none() && form != MiddleExit, ..outer },
        };
        let mut body = self.in_loop(trips, |builder| builder.forgetting(Self::loop_body));
        self.frame.exits = outer;
        let mut out: Vec<Stmt> = start.into_iter().map(Stmt::from).collect();
        if form == For {
            return vec![
                StmtKind::For(syntax::For { start: out, condition: Some(condition), step, body: as_one(body) }.into())
                    .into(),
            ];
        }
        body.extend(step.map(Stmt::from));
        match form {
            MiddleExit => {
                let exit = Stmt::if_then(condition.unary(UnaryOp::Not), StmtKind::Break);
                body.push(exit);
                body.extend(self.in_loop(trips, |builder| builder.sealed(|builder| builder.block(1))));
                out.push(Stmt::while_loop(Expr::int(1), body));
            }
            While => out.push(Stmt::while_loop(condition, as_one(body))),
            DoWhile => out.push(StmtKind::DoWhile(Box::new(body.into()), condition).into()),
            _ => {
                let label = self.local_name("label");
                body.push(Stmt::if_then(condition, goto(&label)));
                out.push(StmtKind::Label(label).into());
                out.extend(body);
            }
        }
        out
    }

    /// Now and then a loop steps a second variable, which may also end it.
    fn with_second_counter(
        &mut self,
        condition: Expr,
        step: Option<Expr>,
        start: &mut Option<Expr>,
    ) -> (Expr, Option<Expr>) {
        let Some(first_step) = step.clone().filter(|_| self.draw.chance(14)) else { return (condition, step) };
        let (kind, stride, first) = (self.arithmetic_kind(), self.stride(), self.inner_or_constant(1));
        let id = self.new_local(Shape::Int(kind), Some(Expr::int(0).into()));
        let variable = &mut self.variables[id];
        (variable.is_written, variable.is_unread) = (true, true);
        let second = variable.expr();
        let setting = second.clone().assign(first);
        *start = Some(start.take().map_or(setting.clone(), |start| start.binary(Comma, setting)));
        let step = first_step.binary(Comma, self.step_by(second.clone(), stride));
        self.frame.recent.push(second.clone());
        if self.draw.chance(55) {
            return (condition, Some(step));
        }
        let (tested, times) = (self.view_of(second), self.draw.between(2, 20) as u32);
        (condition.binary(self.draw.one_of([And, And, BitAnd]), self.continuing(tested, times, None)), Some(step))
    }

    fn loop_body(&mut self) -> Vec<Stmt> {
        let mut body = Vec::new();
        if self.draw.chance(2) {
            return body;
        }
        // Compilers interchange and jam only loops that hold nothing but another.
        if self.policy.elements >= 50 && self.frame.loop_depth == 1 && self.frame.trips <= 12 && self.draw.chance(45) {
            return self.in_block(Self::counted_loop);
        }
        if !self.frame.is_pure && self.draw.chance(self.policy.probes) {
            body.extend(self.probe());
        }
        body.extend(self.block(3));
        if self.policy.is_regular && body.len() == 1 && self.draw.chance(60) {
            body.extend(self.block(2));
        }
        // A loop that may do nothing is removed before the passes on loops see it.
        if !body.iter().any(|stmt| matches!(stmt.kind, StmtKind::Expr(_) | StmtKind::For(_))) && self.draw.chance(80) {
            let at = if self.draw.chance(50) { 0 } else { body.len() };
            let effect =
                if self.draw.chance(self.policy.elements) { vec![self.assignment().into()] } else { self.recurrence() };
            body.splice(at..at, effect);
        }
        body
    }

    pub(super) fn new_counter(&mut self, kind: IntKind) -> VariableId {
        let id = if !self.frame.is_pure
            && self.draw.chance(self.policy.globals / if self.policy.is_regular { 5 } else { 2 })
        {
            let storage = self.storage();
            self.new_global(Shape::Int(kind), None, storage)
        } else {
            self.new_local(Shape::Int(kind), None)
        };
        self.variables[id].is_writable = false;
        id
    }

    /// The body reads the counter, and seldom changes it. Afterwards it is a variable like any other.
    pub(super) fn loop_on(&mut self, id: VariableId, range: Option<(i64, i64)>, header: Header) -> Vec<Stmt> {
        let (expr, outer) = (self.variables[id].expr(), self.frame.counters.len());
        self.frame.recent.push(expr.clone());
        self.variables[id].is_writable = range.is_none() && self.draw.chance(12);
        self.frame.counters.extend(range.map(|(low, high)| Counter { expr, low, high }));
        let made = self.loop_of(header);
        self.frame.counters.truncate(outer);
        let is_read_after = self.draw.chance(if range.is_some() { 20 } else { 60 });
        let expr = self.variables[id].expr();
        self.frame.recent.retain(|recent| is_read_after || *recent != expr);
        let counter = &mut self.variables[id];
        (counter.is_writable, counter.is_in_scope) = (true, is_read_after);
        (counter.is_written, counter.is_unread) = (is_read_after, is_read_after);
        made
    }

    pub(super) fn counted_loop(&mut self) -> Vec<Stmt> {
        let length = self.policy.array_length;
        let stride = if self.policy.is_regular && self.draw.chance(60) {
            1
        } else {
            self.draw.one_of([1, 1, 1, 1, 1, 1, 1, 2, 2, 3, 4])
        };
        let span = match self.draw.below(if self.policy.is_regular && self.frame.loop_depth == 0 { 40 } else { 10 }) {
            0 | 1 => self.draw.between(2, 4) as u32,
            2 => length / 2,
            _ => length - self.draw.one_of([0, 0, 1, 2]).min(length - 1),
        };
        let trips = self.trips(span.div_ceil(stride as u32));
        let is_descending = self.draw.chance(if self.policy.is_regular { 18 } else { 33 });
        let low = self.draw.one_of([0, 0, 0, 0, 0, 1, 1, 2, -1, -5]);
        let high = low + (i64::from(trips) - 1) * stride;
        let (first, last, step) = if is_descending { (high, low, -stride) } else { (low, high, stride) };
        let kind = if self.draw.chance(45) {
            IntKind::Int
        } else {
            self.kind_that_holds(low.min(last + step).into(), (high + stride).into())
        };
        let id = self.new_counter(kind);
        let counter = self.variables[id].expr();

        let (strict, inclusive) = if is_descending { (Gt, Ge) } else { (Lt, Le) };
        let (op, bound) = self.draw.one_of([
            (strict, last + step.signum()),
            (strict, last + step.signum()),
            (inclusive, last),
            (Ne, last + step),
        ]);
        let mut start = self.perhaps_late(first.into());
        let mut limit = self.perhaps_late(bound.into());
        let is_variable =
            low >= 0 && (op != Ne || stride == 1) && self.draw.chance(40) && self.policy.parameter_count > 0;
        if is_variable {
            let outer =
                self.draw.pick(&self.frame.counters).filter(|outer| outer.low >= low && outer.high <= high).cloned();
            let varies_start = self.draw.chance(25);
            let varying = match outer {
                Some(outer) if self.draw.chance(60) => outer.expr,
                _ => self.bounded(low, if varies_start && !is_descending { high.min(low + 3) } else { high }).expr,
            };
            if is_descending || varies_start {
                start = varying;
            } else {
                limit = plus(varying, bound - last);
            }
        }
        let (condition, step) = (counter.clone().binary(op, limit), Some(self.step_by(counter.clone(), step.into())));
        let header = Header { start: Some(counter.assign(start)), condition, step, may_be_empty: false, trips };
        self.loop_on(id, Some((low, high)), header)
    }
}
