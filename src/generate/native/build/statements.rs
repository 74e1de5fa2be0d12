//! Blocks, the choice of each statement, and assignments.

use super::places::{Access, Place};
use super::{Builder, Counter, EachExpr, Shape};
use crate::c::syntax::{BinaryOp, Expr, ExprKind, IntKind, Stmt, Storage, UnaryOp, VisitMut};
use crate::generate::native::literals::value_of;
use crate::generate::native::open_constants::Aim;
use crate::generate::native::policy::Statement;

const DEEPEST_BLOCK: u32 = 4;

impl Builder<'_> {
    /// At least one statement, and at most `most` while the test may still grow.
    pub(super) fn statements(&mut self, most: u32) -> Vec<Stmt> {
        let mut out = Vec::new();
        for _ in 0..most {
            self.any_statement(&mut out);
            if self.statements_left == 0 {
                break;
            }
        }
        out
    }

    /// The body of a branch or a loop.
    pub(super) fn block(&mut self, most: u32) -> Vec<Stmt> {
        let count = 1 + self.draw.below(most);
        self.in_block(|builder| builder.statements(count))
    }

    pub(super) fn in_block<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        self.frame.block_depth += 1;
        let made = inside(self);
        self.frame.block_depth -= 1;
        made
    }

    /// Statements that no jump enters or leaves, with variables that only they may use.
    pub(super) fn sealed<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let frame = &mut self.frame;
        let (exits, labels) = (std::mem::take(&mut frame.exits), std::mem::take(&mut frame.labels_ahead));
        let made = self.forgetting(inside);
        (self.frame.exits, self.frame.labels_ahead) = (exits, labels);
        made
    }

    /// The expressions that are written inside are not reused afterwards.
    pub(super) fn forgetting<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let (recent, conditions) = (self.frame.recent.len(), self.frame.recent_conditions.len());
        let made = inside(self);
        self.frame.recent.truncate(recent);
        self.frame.recent_conditions.truncate(conditions);
        made
    }

    pub(super) fn start_statement(&mut self) {
        self.frame.being_written.drain(..).for_each(|id| self.variables[id].is_in_scope = true);
    }

    pub(super) fn any_statement(&mut self, out: &mut Vec<Stmt>) {
        let statement = self.draw.weighted(&self.policy.statements);
        self.statement(statement, out);
    }

    pub(super) fn statement(&mut self, statement: Statement, out: &mut Vec<Stmt>) {
        use Statement::*;
        self.statements_left = self.statements_left.saturating_sub(1);
        self.start_statement();
        let can_nest =
            self.frame.block_depth < DEEPEST_BLOCK && (self.statements_left > 0 || self.frame.block_depth == 0);
        let can_loop = can_nest && self.can_loop();
        let one = |stmt: Stmt| vec![stmt];
        let made = match statement {
            Update => Some(one(self.update().into())),
            If if can_nest => Some(one(self.branch())),
            ConditionalUpdate => Some(self.conditional_update()),
            Guarded => Some(one(self.guarded_statement())),
            Switch if can_nest && self.frame.loop_depth > 0 && self.draw.chance(50) => Some(one(self.state_machine())),
            Switch if can_nest => Some(one(self.switch())),
            Exit => self.conditional_exit().map(one),
            Goto => self.forward_goto().map(one),
            Graph if can_loop => Some(self.graph()),
            CountedLoop if can_loop => Some(self.counted_loop()),
            OddLoop if can_loop => Some(self.odd_loop()),
            WhileLoop if can_loop => Some(self.while_loop()),
            Recurrence if self.frame.loop_depth > 0 => Some(self.recurrence()),
            Swap => self.swap(),
            Hint => self.hint().map(one),
            _ if self.frame.is_pure => None,
            Output => Some(one(self.output().into())),
            PointerLoop if can_loop => Some(self.pointer_loop()),
            Group => Some(self.group()),
            Call => self.call_statement().map(one),
            RecordCopy => Some(one(self.record_copy())),
            MemberStores => Some(self.member_stores()).filter(|stores| !stores.is_empty()),
            PointerAssignment => Some(one(self.pointer_assignment())),
            Library => self.library_call().map(one),
            ByteStore => self.byte_store().map(one),
            Scope if can_nest => self.scope().map(one),
            Float => self.float_assignment().map(one),
            BitPrecise => self.bit_precise_assignment().map(one),
            Fill => Some(one(self.fill().into())),
            Vector => self.vector_assignment().map(one),
            _ => None,
        };
        out.extend(made.unwrap_or_else(|| one(self.assignment().into())));
        if !self.frame.is_pure && self.draw.chance(self.policy.probes) {
            out.extend(self.probe());
        }
        self.perhaps_place_label(out);
    }

    pub(super) fn assignment(&mut self) -> Expr {
        let value = if self.draw.chance(8) { self.constant_operand() } else { self.expression() };
        self.store(value)
    }

    /// Each goes to a global of its own, so no later statement can hide a wrong value.
    fn output(&mut self) -> Expr {
        let (value, kind) = (self.expression(), self.int_kind());
        // Most rules show in a wide result, and some need a narrow one.
        let kind = if self.draw.chance(65) { kind.max(IntKind::LongLong) } else { kind };
        let id = self.new_global(Shape::Int(kind), None, Storage::Default);
        let output = &mut self.variables[id];
        (output.is_written, output.is_in_scope) = (true, false);
        let op = (self.frame.loop_depth > 0).then_some(BinaryOp::BitXor);
        ExprKind::Assign(op, output.expr().into(), value.into()).into()
    }

    /// Compares a recent value with the most extreme one that it takes. A compiler that has worked out too narrow a range
    /// for the value folds the comparison, where it might otherwise have made no use of its mistake.
    pub(super) fn probe(&mut self) -> Option<Stmt> {
        let value = self.draw.pick_recent(&self.frame.recent)?.clone();
        let (op, aim) = self.draw.one_of([
            (BinaryOp::Ge, Aim::Greatest),
            (BinaryOp::Le, Aim::Least),
            (BinaryOp::Eq, Aim::Greatest),
            (BinaryOp::Eq, Aim::Least),
            (BinaryOp::Eq, Aim::Last),
        ]);
        let is_hit = self.open.beside(value, op, aim, 0);
        let id = self.hits.unwrap_or_else(|| self.new_global(Shape::Int(IntKind::UnsignedInt), None, Storage::Default));
        self.hits = Some(id);
        let hits = &mut self.variables[id];
        (hits.is_written, hits.is_in_scope) = (true, false);
        Some(match self.draw.chance(35) {
            true => Stmt::if_then(is_hit, hits.expr().unary(UnaryOp::PostIncrement)),
            false => hits.expr().assign_with(BinaryOp::Add, is_hit).into(),
        })
    }

    /// Assigns the value to some integer.
    pub(super) fn store(&mut self, value: Expr) -> Expr {
        // In a loop, all but the last of the values that one variable is given would be lost.
        let is_kept = self.frame.loop_depth > 0 && self.draw.chance(45);
        let place = self.int_place(if is_kept { Access::Update } else { Access::Write }).expr;
        self.remember(&place);
        match place.kind {
            ExprKind::Name(_) if is_kept => {
                place.assign_with(self.draw.one_of([BinaryOp::Add, BinaryOp::BitXor]), value)
            }
            _ if place == value => place.assign(self.varied(value)),
            _ => place.assign(value),
        }
    }

    fn fill(&mut self) -> Expr {
        let is_element = !self.frame.counters.is_empty();
        let Place { expr: place, shape } = self.int_place_with(Access::Write, is_element);
        let value = match self.draw.below(10) {
            0..=3 => Expr::int(self.draw.one_of([0, 0, 0, -1])),
            4 => self.constant(),
            5 => self.int_place_with(Access::Write, is_element).expr.assign(Expr::int(0)),
            _ => {
                let span = self.span();
                let wanted = |other: &Shape| *other == shape;
                let arrays = self.usable(Access::Read, |variable| matches!(&variable.shape, Shape::Array(element, length) if wanted(element) && *length >= span));
                match self.draw.pick(&arrays).copied() {
                    Some(array) => self.place_in(array, Access::Read, &wanted).expr,
                    None => self.operand(),
                }
            }
        };
        self.remember(&place);
        place.assign(value)
    }

    pub(super) fn update(&mut self) -> Expr {
        if self.draw.chance(15) {
            return self.increment();
        }
        let op = self.operator();
        let value = self.right_operand(op, self.policy.expression_depth + 1);
        let place = self.int_place(Access::Update).expr;
        self.remember(&place);
        place.assign_with(op, value)
    }

    pub(super) fn increment(&mut self) -> Expr {
        use UnaryOp::*;
        let place = self.int_place(Access::Update);
        let ops = match place.shape {
            // GCC and Clang give the result of the postfix forms different types.
            Shape::BitField(..) => [PreIncrement, PreDecrement, PreIncrement, PreDecrement],
            _ => [PreIncrement, PreDecrement, PostIncrement, PostDecrement],
        };
        place.expr.unary(self.draw.one_of(ops))
    }

    /// Rotates the values of two or three places through a temporary.
    fn swap(&mut self) -> Option<Vec<Stmt>> {
        let count = self.draw.one_of([2, 2, 3]);
        let mut places: Vec<_> = (0..count).map(|_| self.int_place(Access::Update)).collect();
        places.dedup_by(|one, other| one.expr == other.expr);
        places.get(1)?;
        let kind = places[0].shape.int_kind()?;
        let spare = self.new_local(Shape::Int(kind), Some(Expr::int(0).into()));
        let mut ring = vec![self.variables[spare].expr()];
        ring.extend(places.into_iter().map(|place| place.expr));
        Some(
            (0..ring.len())
                .map(|index| ring[index].clone().assign(ring[(index + 1) % ring.len()].clone()).into())
                .collect(),
        )
    }

    /// One statement for each of some neighbouring elements, as in a loop that was unrolled by hand. A few differ.
    fn group(&mut self) -> Vec<Stmt> {
        let count = if self.frame.loop_depth > 0 {
            self.draw.one_of([2, 2, 2, 3, 4, 4])
        } else {
            self.draw.one_of([2, 3, 4, 4, 4, 8, 8])
        };
        let count = count.min(self.policy.array_length).max(2);
        let lane = Expr::name(self.local_name("lane"));
        let (width, mut counter) =
            (i64::from(count), Counter { expr: lane.clone(), low: 0, high: i64::from(count) - 1 });
        // In a loop, each trip mostly takes the next group of elements.
        if let Some(outer) = self.frame.counters.last()
            && outer.low >= -5
            && outer.high < 100 / width
            && self.draw.chance(70)
        {
            let expr = outer.expr.clone().binary(BinaryOp::Mul, Expr::int(width)).binary(BinaryOp::Add, lane.clone());
            counter = Counter { expr, low: outer.low * width, high: (outer.high + 1) * width - 1 };
        }
        self.frame.counters.push(counter);
        let (place, value, op) = self.sealed(|builder| {
            let (element, op) = (builder.int_place_with(Access::Read, true).expr, builder.operator());
            let value =
                builder.applied(element, op, builder.policy.expression_depth.min(if count > 4 { 2 } else { 3 }));
            let op = builder.draw.chance(35).then(|| builder.operator());
            let is_reduction = op.is_some() && builder.draw.chance(30);
            (builder.int_place_with(Access::Update, !is_reduction).expr, value, op)
        });
        self.frame.counters.pop();
        let differing = self.draw.one_of([0, 0, 20, 60]);
        let mut order: Vec<u32> = (0..count).collect();
        if self.draw.chance(25) {
            order.swap(self.draw.below(count) as usize, self.draw.below(count) as usize);
        }
        let statement = |index: u32| {
            let value = if self.draw.chance(differing) { self.varied(value.clone()) } else { value.clone() };
            let mut assignment = Expr::from(ExprKind::Assign(op, place.clone().into(), value.into()));
            substitute(&mut assignment, &lane, index.into());
            assignment.into()
        };
        order.into_iter().map(statement).collect()
    }
}

/// Puts a number in place of a name, and folds the subscripts that are then constant.
fn substitute(expr: &mut Expr, name: &Expr, number: i64) {
    fn folded(expr: &Expr, name: &Expr, number: i64) -> Option<i64> {
        match &expr.kind {
            _ if expr == name => Some(number),
            ExprKind::Binary(op, left, right) => {
                let (left, right) = (folded(left, name, number)?, folded(right, name, number)?);
                match op {
                    BinaryOp::Add => left.checked_add(right),
                    BinaryOp::Sub => left.checked_sub(right),
                    BinaryOp::Mul => left.checked_mul(right),
                    _ => None,
                }
            }
            _ => value_of(expr)?.try_into().ok(),
        }
    }
    EachExpr(|node: &mut Expr| {
        if let ExprKind::Index(_, index) = &mut node.kind
            && let Some(value) = folded(index, name, number)
        {
            **index = Expr::int(value);
        } else if node == name {
            *node = Expr::int(number);
        }
        true
    })
    .expr(expr);
}
