//! Constants that are left open until a test first runs, and then set from the values seen beside them. That makes
//! comparisons close, loop bounds reachable, and the value of a complicated expression whatever is wanted.

use std::cell::RefCell;

use super::literals::{limits, literal, typed_literal, value_of};
use crate::c::Target;
use crate::c::syntax::walk::children_mut;
use crate::c::syntax::{BinaryOp, Expr, ExprKind, IntKind, ItemKind, Stmt, StmtKind, Unit, VisitMut};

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
    Continues {
        times: u32,
        form: ExitForm,
        knows_bound: bool,
    },
    /// `switch (e - K)` selects zero. The constant then moves into the cases.
    Selects,
    /// In a probe: it is the greatest, the least or the last value that the other operand has on any row.
    Greatest,
    Least,
    Last,
}

impl Aim {
    /// Nothing else depends on a probe, so its constant can stay open until all the rows are chosen.
    fn is_probe(self) -> bool {
        matches!(self, Self::Greatest | Self::Least | Self::Last)
    }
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
    /// What a probe had seen when the last call that returned was over.
    kept: Option<i128>,
    is_filled: bool,
}

pub struct OpenConstants {
    all: RefCell<Vec<Open>>,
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
            Aim::Continues { .. } | Aim::Selects | Aim::Greatest | Aim::Least | Aim::Last => seen,
        }
    }

    /// The operator and the constant that stand in the finished test.
    fn finished(&self, op: BinaryOp, target: &Target) -> (BinaryOp, i128) {
        let value = target.convert(self.value(target), self.kind);
        // A loop that was left on its first trip would have no trip at all with the bound that was seen.
        if let Aim::Continues { knows_bound, .. } = self.aim
            && self.seen.first() == self.seen.last()
        {
            return (op, if knows_bound { self.fallback } else { self.seen[0] });
        }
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
        Self { all: RefCell::default(), target: target.clone() }
    }

    /// `left op K`
    pub fn beside(&mut self, left: Expr, op: BinaryOp, aim: Aim, fallback: i128) -> Expr {
        let all = self.all.get_mut();
        all.push(Open { aim, fallback, seen: Vec::new(), kind: IntKind::Int, kept: None, is_filled: false });
        left.binary(op, Expr::open(all.len() as u32 - 1))
    }

    /// An expression in `left` whose first value is `value`.
    pub fn yielding(&mut self, left: Expr, value: i128) -> Expr {
        self.beside(left, BinaryOp::Sub, Aim::Yields(value), -value)
    }

    /// Whether any probe is still open, or else any other constant.
    pub fn has_open(&self, are_probes: bool) -> bool {
        self.all.borrow().iter().any(|open| !open.is_filled && open.aim.is_probe() == are_probes)
    }

    /// For [`crate::c::Choose`].
    pub fn choose(&self, number: u32, left: i128, kind: IntKind) -> i128 {
        let open = &mut self.all.borrow_mut()[number as usize];
        let is_decided = open.is_decided();
        match (open.aim, open.seen.last_mut()) {
            (Aim::Greatest, Some(seen)) => *seen = left.max(*seen),
            (Aim::Least, Some(seen)) => *seen = left.min(*seen),
            (Aim::Last, Some(seen)) => *seen = left,
            _ if is_decided => {}
            _ => {
                open.seen.push(left);
                open.kind = kind;
            }
        }
        open.value(&self.target)
    }

    /// The probes forget what they saw in a call that halted.
    pub fn end_call(&self, has_returned: bool) {
        for probe in self.all.borrow_mut().iter_mut().filter(|open| open.aim.is_probe()) {
            if has_returned {
                probe.kept = probe.seen.last().copied();
            } else {
                probe.seen = probe.kept.into_iter().collect();
            }
        }
    }

    /// After a run that halted, whose repair may change what they will see.
    pub fn forget_seen(&mut self) {
        self.all.get_mut().iter_mut().for_each(|open| open.seen.clear());
    }

    /// Writes in the probes' constants, or else all the others.
    pub fn fill(&mut self, unit: &mut Unit, are_probes: bool) {
        let all = self.all.get_mut();
        all.iter_mut().for_each(|open| open.is_filled |= open.aim.is_probe() == are_probes);
        let mut filler = Filler { all, target: &self.target };
        for item in &mut unit.items {
            if let ItemKind::Function(function) = &mut item.kind {
                filler.block(&mut function.body);
            }
        }
    }
}

struct Filler<'o> {
    all: &'o [Open],
    target: &'o Target,
}

impl Filler<'_> {
    fn open_in(&self, expr: &Expr) -> Option<&Open> {
        let ExprKind::Binary(_, _, right) = &expr.kind else { return None };
        self.all.get(right.open_constant()? as usize).filter(|open| open.is_filled)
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
            if matches!(open.aim, Aim::Continues { knows_bound: false, form, .. } if form != ExitForm::Unequal) {
                *op = if open.fallback % 2 == 0 { BinaryOp::Lt } else { BinaryOp::Gt };
            }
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
