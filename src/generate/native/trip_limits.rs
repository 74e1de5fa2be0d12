//! Repairs a loop that does not end, by giving it a limit on its trips.
//!
//! The builder numbers the statements from 1, in their `position`. One that was given a limit loses its number.

use crate::c::syntax::walk::children_mut;
use crate::c::syntax::{BinaryOp, Declaration, Expr, IntKind, Name, Stmt, StmtKind, UnaryOp, VisitMut};

/// Limits a loop around the statement of this number, among those that have no limit yet. None if there is none.
pub fn limit_loop(body: &mut Vec<Stmt>, number: u32, trips: i64) -> Option<()> {
    let counter: Name = format!("trips{}", body.len()).into();
    let count = |op| Expr::name(counter.clone()).unary(UnaryOp::PostIncrement).binary(op, Expr::int(trips));
    let mut jumps = JumpLimiter { number, has_trips_left: count(BinaryOp::Le), labels: Vec::new(), has_limited: false };
    jumps.block(body);
    let mut loops =
        LoopLimiter { number, exit: Some(Stmt::if_then(count(BinaryOp::Gt), StmtKind::Break)), is_found: false };
    if !jumps.has_limited {
        loops.block(body);
    }
    body.insert(0, Declaration::new(counter, IntKind::Int).with_initializer(Expr::int(0)).into());
    (jumps.has_limited || loops.exit.is_none()).then_some(())
}

/// Limits each `goto` that leads back over the statement.
struct JumpLimiter {
    number: u32,
    has_trips_left: Expr,
    /// Those before the statement.
    labels: Vec<Name>,
    has_limited: bool,
}

impl VisitMut for JumpLimiter {
    fn stmt(&mut self, stmt: &mut Stmt) {
        match &mut stmt.kind {
            StmtKind::Label(label) if stmt.position.line <= self.number => self.labels.push(label.clone()),
            StmtKind::If(condition, then, None)
                if then.position.line >= self.number
                    && matches!(&then.kind, StmtKind::Goto(label) if self.labels.contains(label))
                    && stmt.position.line > 0 =>
            {
                condition.replace_with(|old| old.binary(BinaryOp::And, self.has_trips_left.clone()));
                (stmt.position.line, self.has_limited) = (0, true);
            }
            _ => children_mut::stmt(self, stmt),
        }
    }
}

/// Puts `exit` into the innermost loop around the statement.
struct LoopLimiter {
    number: u32,
    exit: Option<Stmt>,
    is_found: bool,
}

impl VisitMut for LoopLimiter {
    fn stmt(&mut self, stmt: &mut Stmt) {
        if self.is_found {
            return;
        }
        children_mut::stmt(self, stmt);
        self.is_found |= stmt.position.line == self.number;
        let body = match &mut stmt.kind {
            StmtKind::While(_, body) | StmtKind::DoWhile(body, _) => &mut **body,
            StmtKind::For(parts) => &mut parts.body,
            _ => return,
        };
        if self.is_found
            && body.position.line > 0
            && let Some(exit) = self.exit.take()
        {
            let old = std::mem::replace(body, StmtKind::Empty.into());
            let rest = if let StmtKind::Block(block) = old.kind { block } else { vec![old] };
            *body = [vec![exit], rest].concat().into();
        }
    }
}
