//! Constants that are left open until a test first runs, and then set from the values seen beside them. That makes
//! comparisons close, loop bounds reachable, and the value of a complicated expression whatever is wanted.

use std::cell::RefCell;

use super::literals::{limits, literal, typed_literal, value_of};
use crate::c::Target;
use crate::c::syntax::walk::children_mut;
use crate::c::syntax::{BinaryOp, Expr, ExprKind, IntKind, Stmt, StmtKind, Unit, VisitMut};

/// What the constant `K` is chosen for.
#[derive(Clone, Copy, Debug)]
pub enum Aim {
    /// In a comparison: it is this far from the other operand.
    Near(i64),
    /// `e - K` has this value.
    Yields(i128),
    /// `e + K` is this far from a limit of its type.
    NearLimit(i64),
    /// `e != K` holds this many times. If `e` moves one way, `form` chooses a comparison that says the same.
    Continues { times: u32, form: ExitForm },
    /// `switch (e - K)` selects zero. The constant then moves into the cases.
    Selects,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ExitForm {
    Unequal,
    Strict,
    Inclusive,
    /// The bound lies just past the last value that continues, so the counter may step over it.
    Overshot,
}

struct Open {
    aim: Aim,
    /// The constant, if no run reaches it.
    fallback: i128,
    /// The first values of the other operand, as many as the aim needs, and their type.
    seen: Vec<i128>,
    kind: IntKind,
}

pub struct OpenConstants {
    all: RefCell<Vec<Open>>,
    /// How many of them had been made when all were last filled in.
    filled: usize,
    target: Target,
}

impl Open {
    fn is_decided(&self) -> bool {
        self.seen.len() > if let Aim::Continues { times, .. } = self.aim { times as usize } else { 0 }
    }

    fn value(&self, target: &Target) -> i128 {
        let Some(&seen) = self.seen.last() else { return self.fallback };
        let (least, greatest) = limits(self.kind, target);
        match self.aim {
            Aim::Near(distance) => seen.wrapping_add(distance.into()),
            Aim::Yields(value) => seen.wrapping_sub(value),
            Aim::NearLimit(slack) if seen < 0 => least.wrapping_add(slack.into()).wrapping_sub(seen),
            Aim::NearLimit(slack) => greatest - i128::from(slack) - seen,
            Aim::Continues { .. } if !self.is_decided() => seen ^ 1,
            Aim::Continues { .. } | Aim::Selects => seen,
        }
    }

    /// The operator and the constant that stand in the finished test.
    fn finished(&self, op: BinaryOp, target: &Target) -> (BinaryOp, i128) {
        let value = target.convert(self.value(target), self.kind);
        let (Aim::Continues { form, .. }, [.., before, last]) = (self.aim, &self.seen[..]) else {
            return match op {
                BinaryOp::Sub if value < 0 && value > limits(self.kind, target).0 => (BinaryOp::Add, -value),
                _ => (op, value),
            };
        };
        let (strict, inclusive, step) = match () {
            () if self.seen.is_sorted_by(|a, b| a < b) => (BinaryOp::Lt, BinaryOp::Le, 1),
            () if self.seen.is_sorted_by(|a, b| a > b) => (BinaryOp::Gt, BinaryOp::Ge, -1),
            () => return (op, *last),
        };
        match form {
            ExitForm::Unequal => (op, *last),
            ExitForm::Strict => (strict, *last),
            ExitForm::Inclusive => (inclusive, *before),
            ExitForm::Overshot => (strict, before + step),
        }
    }
}

impl OpenConstants {
    pub fn new(target: &Target) -> Self {
        Self { all: RefCell::default(), filled: 0, target: target.clone() }
    }

    /// `left op K`
    pub fn beside(&mut self, left: Expr, op: BinaryOp, aim: Aim, fallback: i128) -> Expr {
        let all = self.all.get_mut();
        all.push(Open { aim, fallback, seen: Vec::new(), kind: IntKind::Int });
        left.binary(op, Expr::open(all.len() as u32 - 1))
    }

    /// An expression in `left` whose first value is `value`.
    pub fn yielding(&mut self, left: Expr, value: i128) -> Expr {
        self.beside(left, BinaryOp::Sub, Aim::Yields(value), -value)
    }

    pub fn are_filled(&self) -> bool {
        self.filled == self.all.borrow().len()
    }

    /// For [`crate::c::Choose`].
    pub fn choose(&self, number: u32, left: i128, kind: IntKind) -> i128 {
        let open = &mut self.all.borrow_mut()[number as usize];
        if !open.is_decided() {
            open.seen.push(left);
            open.kind = kind;
        }
        open.value(&self.target)
    }

    /// After a run that halted, whose repair may change what they will see.
    pub fn forget_seen(&mut self) {
        self.all.get_mut().iter_mut().for_each(|open| open.seen.clear());
    }

    pub fn fill(&mut self, unit: &mut Unit) {
        let all = self.all.get_mut();
        Filler { all, target: &self.target }.unit(unit);
        self.filled = all.len();
    }
}

struct Filler<'o> {
    all: &'o [Open],
    target: &'o Target,
}

impl Filler<'_> {
    fn open_in(&self, expr: &Expr) -> Option<&Open> {
        let ExprKind::Binary(_, _, right) = &expr.kind else { return None };
        self.all.get(right.open_constant()? as usize)
    }

    /// Turns `switch (e - K)` into `switch (e)`, if every case then still fits the type.
    fn move_into_cases(&self, selector: &mut Expr, body: &mut [Stmt]) -> Option<()> {
        let open = self.open_in(selector)?;
        let shift = open.value(self.target);
        let mut cases: Vec<&mut Expr> = Vec::new();
        for stmt in body {
            if let StmtKind::Case(first, last) = &mut stmt.kind {
                cases.extend(std::iter::once(first).chain(last));
            }
        }
        let (least, greatest) = limits(open.kind, self.target);
        let moved = |case: &&mut Expr| value_of(case)?.checked_add(shift);
        let fits = |value: &i128| (least..=greatest).contains(value) && i64::try_from(*value).is_ok();
        let values: Vec<i128> = cases.iter().map(|case| moved(case).filter(fits)).collect::<Option<_>>()?;
        cases.into_iter().zip(values).for_each(|(case, value)| *case = literal(value, self.target));
        selector.replace_with(left_operand);
        Some(())
    }
}

fn left_operand(expr: Expr) -> Expr {
    if let ExprKind::Binary(_, left, _) = expr.kind { *left } else { expr }
}

impl VisitMut for Filler<'_> {
    fn stmt(&mut self, stmt: &mut Stmt) {
        if let StmtKind::Switch(selector, body) = &mut stmt.kind
            && let StmtKind::Block(body) = &mut body.kind
            && self.open_in(selector).is_some_and(|open| matches!(open.aim, Aim::Selects))
        {
            self.move_into_cases(selector, body);
        }
        children_mut::stmt(self, stmt);
    }

    fn expr(&mut self, expr: &mut Expr) {
        children_mut::expr(self, expr);
        let (Some(open), ExprKind::Binary(op, _, right)) = (self.open_in(expr), &mut expr.kind) else { return };
        if open.seen.is_empty() {
            **right = literal(open.fallback, self.target);
            return;
        }
        let value;
        (*op, value) = open.finished(*op, self.target);
        // An `int` is converted to the other operand's type anyway.
        let is_small = (0..0x8000).contains(&value) || open.kind >= IntKind::Int128 && i64::try_from(value).is_ok();
        **right = if is_small { literal(value, self.target) } else { typed_literal(value, open.kind, self.target) };
        if value == 0 && !op.is_comparison() {
            expr.replace_with(left_operand);
        }
    }
}
