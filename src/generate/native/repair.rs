//! Changes a draft at the place where its run halted, as little as will let it go on.

use super::build::Draft;
use super::draw::Draw;
use super::literals::value_of;
use super::trip_limits::limit_loop;
use crate::c::syntax::BinaryOp::*;
use crate::c::syntax::walk::{children, children_mut};
use crate::c::syntax::{
    BinaryOp, Expr, ExprKind, IntKind, ItemKind, Name, Stmt, StmtKind, TypeKind, UnaryOp, Visit, VisitMut,
};
use crate::c::{ExprTypes, Halt, Program, Rule, Target};

/// A change to one item of a draft. One that names an expression applies to all that are equal to it, so that
/// subexpressions which were the same stay the same.
pub struct Edit {
    item: usize,
    change: Change,
}

enum Change {
    Replace(Expr, Expr),
    /// Subtracts an open constant from `operand` within `expr`, so that it first has this value.
    Offset {
        expr: Expr,
        operand: Expr,
        value: i128,
    },
    /// Removes the statements that have the expression.
    Remove(Expr),
    /// Puts the statements that have the expression under this condition.
    Guard(Expr, Expr),
    Initialize(Name),
    /// Gives a limit on its trips to the loop around the statement of this number.
    LimitLoop(u32),
}

pub struct Repairer<'r> {
    pub draw: &'r mut Draw,
    pub program: &'r Program<'r>,
    pub target: &'r Target,
    /// Many repairs have been tried, so this one should be sure to work.
    pub is_late: bool,
}

/// The operator and the operands of `a op b`, `a op= b`, or an increment.
struct Operation {
    op: BinaryOp,
    left: Expr,
    right: Expr,
    assigns: bool,
}

impl Operation {
    fn of(expr: &Expr) -> Option<Self> {
        let (op, left, right, assigns) = match &expr.kind {
            ExprKind::Binary(op, left, right) => (*op, left, (**right).clone(), false),
            ExprKind::Assign(Some(op), left, right) => (*op, left, (**right).clone(), true),
            ExprKind::Unary(UnaryOp::PreIncrement | UnaryOp::PostIncrement, left) => (Add, left, Expr::int(1), true),
            ExprKind::Unary(UnaryOp::PreDecrement | UnaryOp::PostDecrement, left) => (Sub, left, Expr::int(1), true),
            _ => return None,
        };
        Some(Self { op, left: (**left).clone(), right, assigns })
    }

    fn with(self, op: BinaryOp, right: impl FnOnce(Expr) -> Expr) -> Expr {
        if self.assigns {
            self.left.assign_with(op, right(self.right))
        } else {
            self.left.binary(op, right(self.right))
        }
    }

    fn with_operator(self, op: BinaryOp) -> Expr {
        self.with(op, |right| right)
    }

    fn with_right(self, right: impl FnOnce(Expr) -> Expr) -> Expr {
        let op = self.op;
        self.with(op, right)
    }

    /// Spells out a compound assignment around the new value, which is made from the left and the right operand.
    fn rewritten(self, value: impl FnOnce(Expr, Expr) -> Expr) -> Expr {
        if self.assigns { self.left.clone().assign(value(self.left, self.right)) } else { value(self.left, self.right) }
    }

    fn with_left(self, change: impl FnOnce(Expr) -> Expr) -> Expr {
        let op = self.op;
        self.rewritten(|left, right| change(left).binary(op, right))
    }

    /// `condition(right) ? left op right : left`
    fn guarded(self, condition: impl FnOnce(Expr) -> Expr) -> Expr {
        let op = self.op;
        self.rewritten(|left, right| condition(right.clone()).select(left.clone().binary(op, right), left))
    }
}

fn operands(expr: &Expr) -> Vec<&Expr> {
    match &expr.kind {
        ExprKind::Binary(_, left, right) | ExprKind::Assign(_, left, right) => vec![left, right],
        ExprKind::Unary(_, operand) => vec![operand],
        _ => Vec::new(),
    }
}

/// The pointer through which an expression reads or writes its place.
fn pointer_in(expr: &Expr) -> Option<&Expr> {
    match &expr.kind {
        ExprKind::Unary(UnaryOp::Deref, pointer) | ExprKind::Arrow(pointer, _) | ExprKind::Index(pointer, _) => {
            Some(pointer)
        }
        ExprKind::Assign(_, place, _) | ExprKind::Member(place, _) | ExprKind::Unary(_, place) => pointer_in(place),
        _ => None,
    }
}

impl Repairer<'_> {
    pub fn edit_for(mut self, halt: Halt) -> Option<Edit> {
        let change = match halt.expr {
            _ if halt.is_endless => Change::LimitLoop(halt.position.line),
            Some(expr) => self.change(expr, halt.rule).unwrap_or_else(|| Change::Remove(expr.clone())),
            None => return None,
        };
        Some(Edit { item: halt.item, change })
    }

    fn change(&mut self, expr: &Expr, rule: Option<Rule>) -> Option<Change> {
        let types = self.program.expr_types();
        let new = match (rule, &expr.kind) {
            (Some(Rule::Bounds), _) => return self.bounds(expr, &types),
            (Some(Rule::NullPointer), _) if !self.is_late => {
                return Some(Change::Guard(expr.clone(), pointer_in(expr)?.clone()));
            }
            (Some(Rule::Overlap), ExprKind::Call(function, arguments))
                if **function == Expr::name("__builtin_memcpy") =>
            {
                Expr::call("__builtin_memmove", arguments.clone())
            }
            (Some(Rule::Uninitialised), _) => {
                let read = operands(expr).first().copied().unwrap_or(expr);
                return if let ExprKind::Name(name) = &read.kind {
                    Some(Change::Initialize(name.clone()))
                } else {
                    None
                };
            }
            (Some(Rule::Overflow), ExprKind::Unary(UnaryOp::Negate, operand)) => match self.int_kind(expr, &types) {
                Some(kind) if self.draw.chance(60) => operand.clone().cast(kind.to_unsigned()).unary(UnaryOp::Negate),
                _ => operand.clone().unary(UnaryOp::Complement),
            },
            (Some(Rule::Overflow | Rule::Argument), ExprKind::Call(function, arguments)) if arguments.len() == 1 => {
                ExprKind::Call(function.clone(), vec![arguments[0].clone().binary(BitOr, Expr::int(1))]).into()
            }
            (Some(Rule::FloatToInteger), ExprKind::Cast(_, operand)) => operand.clone().binary(Gt, Expr::int(0)),
            (Some(Rule::Overflow | Rule::ShiftOverflow | Rule::DivisionByZero | Rule::ShiftCount), _) => {
                let operation = Operation::of(expr)?;
                let operands = operands(expr);
                let computing = if operation.op.is_shift() { &operands[..1] } else { &operands };
                let Some(kind) = computing.iter().filter_map(|operand| self.int_kind(operand, &types)).max() else {
                    return Some(Change::Replace(expr.clone(), operation.with_operator(BitXor)));
                };
                return Some(self.arithmetic(expr, operation, rule?, kind));
            }
            // A floating result is not exact.
            (None, ExprKind::Cast(ty, operand)) if self.int_kind(operand, &types).is_some() => {
                operand.clone().cast(self.draw.one_of([IntKind::SignedChar, IntKind::Short])).cast((**ty).clone())
            }
            (None, ExprKind::Binary(Mul | Add | Sub | Div, ..) | ExprKind::Assign(Some(_), ..)) => {
                let operation = Operation::of(expr)?;
                if operation.op == Mul { operation.with_operator(Sub) } else { operation.rewritten(|_, right| right) }
            }
            _ => return None,
        };
        Some(Change::Replace(expr.clone(), new))
    }

    /// After promotion.
    fn int_kind(&self, expr: &Expr, types: &ExprTypes) -> Option<IntKind> {
        if let TypeKind::Int(kind) = types.of(expr)?.ty?.kind { Some(self.target.promoted(kind)) } else { None }
    }

    /// `kind` is the type that the operation is done in.
    fn arithmetic(&mut self, expr: &Expr, operation: Operation, rule: Rule, kind: IntKind) -> Change {
        let (op, width) = (operation.op, i64::from(self.target.width(kind)));
        let (constant, is_open) = (value_of(&operation.right), operation.right.open_constant().is_some());
        let way = if self.is_late || is_open { 0 } else { self.draw.below(10) };
        let offset =
            |value: i64| Change::Offset { expr: expr.clone(), operand: operation.right.clone(), value: value.into() };
        let new = match (rule, way) {
            (Rule::DivisionByZero | Rule::ShiftCount, _) if constant.is_some() => {
                let right = self.draw.between(1, width - 1);
                operation.with_right(|_| Expr::int(right))
            }
            (Rule::DivisionByZero, 0..=3) => operation.guarded(|divisor| divisor),
            (Rule::DivisionByZero, 4..=5) => operation.with_right(|divisor| divisor.binary(BitOr, Expr::int(1))),
            (Rule::DivisionByZero, 6) => operation.with_right(|divisor| divisor.clone().select(divisor, Expr::int(1))),
            (Rule::DivisionByZero, _) => return offset(self.draw.one_of([-2, -1, 1, 2, 3, 7])),
            (Rule::ShiftCount, 0..=4) => operation.with_right(|count| count.binary(BitAnd, Expr::int(width - 1))),
            (Rule::ShiftCount, 5..=7) => {
                operation.guarded(|count| count.cast(IntKind::UnsignedLongLong).binary(Lt, Expr::int(width)))
            }
            (Rule::ShiftCount, _) => return offset(self.draw.between(0, width - 1)),
            _ if way <= 2 => operation.with_left(|left| left.cast(kind.to_unsigned())),
            (Rule::ShiftOverflow, 3..=5) => operation.with_operator(Shr),
            (Rule::ShiftOverflow, _) => {
                let mask = self.draw.one_of([1, 3, 15, 255]);
                operation.with_left(|left| left.binary(BitAnd, Expr::int(mask)))
            }
            _ if way == 3 && kind == IntKind::Int => operation.with_left(|left| left.cast(IntKind::LongLong)),
            (_, ..=6) => operation.with_operator(match op {
                Mul => self.draw.one_of([Add, Sub, Div, Rem]),
                Add => Sub,
                _ => Add,
            }),
            (_, 7) => operation.with_operator(self.draw.one_of([BitXor, BitXor, BitAnd, BitOr])),
            (_, _) => {
                let (how, by) = self.draw.one_of([(Rem, 7), (Rem, 100), (Shr, width / 2), (BitAnd, 255), (Div, 4)]);
                let narrowed = |operand: Expr| operand.binary(how, Expr::int(by));
                if constant.is_none() && way == 8 {
                    operation.with_right(narrowed)
                } else {
                    operation.with_left(narrowed)
                }
            }
        };
        Change::Replace(expr.clone(), new)
    }

    /// Confines one subscript of the place that `expr` reads, writes or points to.
    fn bounds(&mut self, expr: &Expr, types: &ExprTypes) -> Option<Change> {
        let (mut place, mut subscripts) = (expr, Vec::new());
        loop {
            place = match &place.kind {
                ExprKind::Index(array, index) => {
                    let is_confined = matches!(&index.kind, ExprKind::Binary(Rem, left, _) if matches!(left.kind, ExprKind::Cast(..)));
                    if value_of(index).is_none() && !is_confined {
                        subscripts.push((place, array, index));
                    }
                    array
                }
                ExprKind::Assign(_, inner, _) | ExprKind::Member(inner, _) | ExprKind::Unary(_, inner) => inner,
                _ => break,
            };
        }
        let &(element, array, index) = self.draw.pick(&subscripts)?;
        let length = match types.of(array)?.ty?.kind {
            TypeKind::Array(_, Some(length)) => value_of(&length)?,
            _ => 1,
        };
        let confined = match length {
            1 => Expr::int(0),
            _ => index.clone().cast(IntKind::UnsignedInt).binary(Rem, Expr::int(length as i64)),
        };
        Some(Change::Replace(element.clone(), array.clone().at_index(confined)))
    }
}

impl Edit {
    /// Whether it keeps all that the test did before.
    pub fn is_gentle(&self) -> bool {
        matches!(self.change, Change::Replace(..) | Change::Guard(..) | Change::Initialize(_))
    }

    /// None if it cannot be made.
    pub fn apply(self, draft: &mut Draft, draw: &mut Draw) -> Option<()> {
        let ItemKind::Function(function) = &mut draft.unit.items[self.item].kind else { return None };
        let body = &mut function.body;
        match self.change {
            Change::Replace(old, new) => replace(body, &old, &new),
            Change::Offset { expr, operand, value } => {
                let new = Operation::of(&expr)?.with_right(|_| draft.open.yielding(operand, value));
                replace(body, &expr, &new)
            }
            Change::Remove(expr) => change_statements(body, &expr, |_| StmtKind::Empty.into()),
            Change::Guard(expr, condition) => {
                change_statements(body, &expr, |stmt| Stmt::if_then(condition.clone(), stmt))
            }
            Change::Initialize(name) => body.iter_mut().find_map(|stmt| match &mut stmt.kind {
                StmtKind::Declaration(local) if local.name.as_ref() == Some(&name) && local.initializer.is_none() => {
                    local.initializer = Some(Expr::int(draw.between(0, 3)).into());
                    Some(())
                }
                _ => None,
            }),
            Change::LimitLoop(number) => limit_loop(body, number, draw.between(1, 9)),
        }
    }
}

/// None if there is no such expression.
fn replace(body: &mut Vec<Stmt>, old: &Expr, new: &Expr) -> Option<()> {
    let mut has_replaced = false;
    super::build::EachExpr(|expr: &mut Expr| {
        let is_old = expr == old;
        if is_old {
            expr.clone_from(new);
        }
        has_replaced |= is_old;
        !is_old
    })
    .block(body);
    has_replaced.then_some(())
}

/// Changes each statement that has the expression outside its inner statements. None if there is none.
fn change_statements(body: &mut Vec<Stmt>, expr: &Expr, change: impl Fn(Stmt) -> Stmt) -> Option<()> {
    struct Finder<'e>(&'e Expr, bool);
    impl<'t> Visit<'t> for Finder<'_> {
        fn stmt(&mut self, _: &'t Stmt) {}

        fn expr(&mut self, expr: &'t Expr) {
            self.1 |= expr == self.0;
            children::expr(self, expr);
        }
    }
    struct Changer<'e, F>(&'e Expr, F, bool);
    impl<F: Fn(Stmt) -> Stmt> VisitMut for Changer<'_, F> {
        fn stmt(&mut self, stmt: &mut Stmt) {
            let mut finder = Finder(self.0, false);
            children::stmt(&mut finder, stmt);
            if let StmtKind::For(parts) = &stmt.kind {
                parts.start.iter().for_each(|start| children::stmt(&mut finder, start));
            }
            if finder.1 && !matches!(stmt.kind, StmtKind::Declaration(_)) {
                *stmt = (self.1)(std::mem::replace(stmt, StmtKind::Empty.into()));
                self.2 = true;
            } else {
                children_mut::stmt(self, stmt);
            }
        }
    }
    let mut changer = Changer(expr, change, false);
    changer.block(body);
    changer.2.then_some(())
}
