//! Lowers statements to instructions and jumps.

use super::body::OpenSwitch;
use super::conversions::Operand;
use super::{Checked, Checker};
use crate::c::ir::{Action, Effects, LabelId, Op, Switch};
use crate::c::syntax::{Asm, Expr, Stmt, StmtKind};
use crate::c::types::TypeId;

impl<'t> Checker<'t> {
    pub(super) fn emit(&mut self, action: Action) {
        self.body.emit(action, self.site);
    }

    pub(super) fn stmt(&mut self, stmt: &'t Stmt) -> Checked<()> {
        self.at(stmt.position, None, |checker| checker.stmt_kind(&stmt.kind))
    }

    fn stmt_kind(&mut self, kind: &'t StmtKind) -> Checked<()> {
        match kind {
            StmtKind::Empty | StmtKind::Attributes(_) => {}
            StmtKind::Expr(expr) => self.evaluate(expr)?,
            StmtKind::Declaration(declaration) => self.declaration(declaration)?,
            StmtKind::Block(block) => self.block(|checker| block.iter().try_for_each(|stmt| checker.stmt(stmt)))?,
            StmtKind::If(condition, then, otherwise) => {
                self.block(|checker| checker.branch(condition, then, otherwise.as_deref()))?
            }
            StmtKind::While(condition, body) => {
                self.block(|checker| checker.repeat(Some(condition), body, None, None))?
            }
            StmtKind::DoWhile(body, condition) => {
                self.block(|checker| checker.repeat(None, body, None, Some(condition)))?
            }
            StmtKind::For(parts) => self.block(|checker| {
                parts.start.iter().try_for_each(|stmt| checker.stmt(stmt))?;
                checker.repeat(parts.condition.as_ref(), &parts.body, parts.step.as_ref(), None)
            })?,
            StmtKind::Switch(selector, body) => self.block(|checker| checker.switch(selector, body))?,
            StmtKind::Case(first, last) => self.case(first, last.as_ref())?,
            StmtKind::Default => {
                let label = self.body.label_here();
                let Some(switch) = self.body.switches.last_mut().filter(|switch| !switch.has_default) else {
                    return self.invalid("a `default` outside a `switch`, or a second one");
                };
                (switch.table.default, switch.has_default) = (label, true);
            }
            StmtKind::Label(name) => {
                let label = self.body.named_label(name);
                self.require(!self.body.is_placed(label), "a label is defined twice")?;
                self.body.place(label);
            }
            StmtKind::Goto(name) => {
                let label = self.body.named_label(name);
                self.emit(Action::Jump(label));
            }
            StmtKind::Break => self.jump_out(self.body.break_label)?,
            StmtKind::Continue => self.jump_out(self.body.continue_label)?,
            StmtKind::Return(value) => self.return_statement(value.as_ref())?,
            StmtKind::Asm(asm) => self.asm(asm)?,
            StmtKind::StaticAssert(assertion) => self.static_assert(assertion)?,
            StmtKind::Pragma(text) => self.pragma(text)?,
            StmtKind::ComputedGoto(_) => return self.unsupported("a computed `goto`"),
            StmtKind::LocalLabels(_) => return self.unsupported("`__label__`"),
        }
        Ok(())
    }

    fn evaluate(&mut self, expr: &'t Expr) -> Checked<()> {
        let node = self.value(expr)?.discarded();
        self.emit(Action::Evaluate(node));
        Ok(())
    }

    /// A scope of both names and lifetimes.
    fn block(&mut self, inside: impl FnOnce(&mut Self) -> Checked<()>) -> Checked<()> {
        let outer = self.body.scope;
        self.body.open_scope(false);
        self.scoped(inside)?;
        let inner = self.body.scope;
        if self.body.close_scopes(outer) {
            let after = self.body.new_label();
            self.body.scope = inner;
            self.emit(Action::Jump(after));
            self.body.scope = outer;
            self.body.place(after);
        }
        Ok(())
    }

    /// The body of a branch or a loop, which is a block even without braces.
    fn substatement(&mut self, stmt: &'t Stmt) -> Checked<()> {
        match stmt.kind {
            StmtKind::Block(_) => self.stmt(stmt),
            StmtKind::Declaration(_) => self.invalid("a declaration as the body of a statement"),
            _ => self.block(|checker| checker.stmt(stmt)),
        }
    }

    fn jump_unless(&mut self, condition: &'t Expr, label: LabelId) -> Checked<()> {
        let condition = self.value(condition).and_then(|value| self.condition(value))?;
        self.emit(Action::JumpUnless(condition, label));
        Ok(())
    }

    fn jump_out(&mut self, label: Option<LabelId>) -> Checked<()> {
        let Some(label) = label else { return self.invalid("`break` or `continue` outside a loop") };
        self.emit(Action::Jump(label));
        Ok(())
    }

    fn branch(&mut self, condition: &'t Expr, then: &'t Stmt, otherwise: Option<&'t Stmt>) -> Checked<()> {
        let mut skip = self.body.new_label();
        self.jump_unless(condition, skip)?;
        self.substatement(then)?;
        if let Some(otherwise) = otherwise {
            let end = self.body.new_label();
            self.emit(Action::Jump(end));
            self.body.place(std::mem::replace(&mut skip, end));
            self.substatement(otherwise)?;
        }
        self.body.place(skip);
        Ok(())
    }

    /// Any of the three loops, with a test before the body or after it.
    fn repeat(
        &mut self,
        before: Option<&'t Expr>,
        body: &'t Stmt,
        step: Option<&'t Expr>,
        after: Option<&'t Expr>,
    ) -> Checked<()> {
        let (top, next, end) = (self.body.label_here(), self.body.new_label(), self.body.new_label());
        // GCC and Clang disagree on which loop a `break` in a statement expression in these parts leaves.
        let outer = (self.body.break_label.take(), self.body.continue_label.take());
        before.map_or(Ok(()), |condition| self.jump_unless(condition, end))?;
        (self.body.break_label, self.body.continue_label) = (Some(end), Some(next));
        self.substatement(body)?;
        (self.body.break_label, self.body.continue_label) = (None, None);
        self.body.place(next);
        step.map_or(Ok(()), |step| self.evaluate(step))?;
        after.map_or(Ok(()), |condition| self.jump_unless(condition, end))?;
        (self.body.break_label, self.body.continue_label) = outer;
        self.emit(Action::Jump(top));
        self.body.place(end);
        Ok(())
    }

    fn switch(&mut self, selector: &'t Expr, body: &'t Stmt) -> Checked<()> {
        let selector = self.integer(selector).and_then(|selector| self.promote(selector))?;
        let (end, index) = (self.body.new_label(), self.body.next_instruction() as usize);
        self.emit(Action::Switch(selector.node, Box::default()));
        self.body.switches.push(OpenSwitch {
            ty: selector.ty,
            table: Switch { cases: Vec::new(), default: end },
            has_default: false,
        });
        let outer = self.body.break_label.replace(end);
        self.substatement(body)?;
        self.body.break_label = outer;
        self.body.place(end);
        let mut table = self.body.switches.pop().map(|switch| switch.table).unwrap_or_default();
        table.cases.sort_unstable();
        self.require(table.cases.windows(2).all(|pair| pair[0].1 < pair[1].0), "two cases have one value")?;
        if let Action::Switch(_, empty) = &mut self.body.function.code[index].action {
            **empty = table;
        }
        Ok(())
    }

    fn case(&mut self, first: &'t Expr, last: Option<&'t Expr>) -> Checked<()> {
        let first = self.integer_constant(first)?;
        let last = last.map_or(Ok(first), |last| self.integer_constant(last))?;
        let label = self.body.label_here();
        let Some(switch) = self.body.switches.last_mut() else { return self.invalid("a `case` outside a `switch`") };
        let ty = self.types.target.int(self.types.int_kind(switch.ty).unwrap_or(crate::c::syntax::IntKind::Int));
        if first != last && (ty.wrap(first) != first || ty.wrap(last) != last || first > last) {
            return self.unsupported("a range of cases that is empty or does not fit its type");
        }
        switch.table.cases.push((ty.wrap(first), ty.wrap(last), label));
        Ok(())
    }

    fn return_statement(&mut self, value: Option<&'t Expr>) -> Checked<()> {
        let value = value.map(|value| self.value(value)).transpose()?;
        let returns_void = self.types.is_void(self.body.result);
        if returns_void != value.as_ref().is_none_or(|value| self.types.is_void(value.ty)) {
            self.violation("a `return` does not match the type of its function");
        }
        let node = match value {
            Some(value) if returns_void => Some(value.discarded()),
            Some(value) => Some(self.assignable(value, self.body.result)?),
            None => None,
        };
        self.emit(Action::Return(node));
        Ok(())
    }

    /// An empty template is a barrier to optimisation, and does nothing but copy tied inputs to their outputs.
    fn asm(&mut self, asm: &'t Asm) -> Checked<()> {
        let mut is_modelled = asm.template.to_string_lossy().trim().is_empty() && asm.labels.is_empty();
        let mut inputs = Vec::new();
        for input in &asm.inputs {
            let (constraint, lowered) = (input.constraint.to_string_lossy(), self.expr(&input.value)?);
            is_modelled &= !lowered.effects().intersects(Effects::WRITES);
            inputs.push((constraint.parse::<usize>().ok(), Some(lowered)));
        }
        for (index, output) in asm.outputs.iter().enumerate() {
            let place = self.modifiable(&output.value)?;
            is_modelled &= !place.effects().intersects(Effects::WRITES);
            if output.constraint.to_string_lossy().starts_with('+') {
                continue;
            }
            let tied = inputs.iter_mut().find(|input| input.0 == Some(index)).and_then(|input| input.1.take());
            match tied.map(|input| self.rvalue(input)).transpose()? {
                Some(input)
                    if asm.outputs.len() == 1
                        && self.types.is_scalar(input.ty)
                        && self.types.repr(input.ty) == place.access.repr =>
                {
                    let copy = self.store(place, input.node, None);
                    self.emit(Action::Evaluate(copy));
                }
                _ => is_modelled = false,
            }
        }
        if !is_modelled {
            let node = self.unsupported_node("assembly");
            self.emit(Action::Evaluate(node));
        }
        Ok(())
    }

    /// The instructions go into the function's own list, behind a jump, so that a `goto` can leave them.
    pub(super) fn statement_expression(&mut self, block: &'t [Stmt]) -> Checked<Operand> {
        self.require(self.body.is_function() && !self.body.in_prototype, "a statement expression outside a function")?;
        let (cost, lengths) = (std::mem::take(&mut self.body.cost), std::mem::take(&mut self.body.lengths));
        let (outer, after) = (self.body.scope, self.body.new_label());
        self.emit(Action::Jump(after));
        let start = self.body.next_instruction();
        let effects_before = std::mem::take(&mut self.body.function.effects);
        self.body.open_scope(true);
        let Operand { node, ty, .. } = self.scoped(|checker| {
            let (last, others) = match block {
                [others @ .., Stmt { kind: StmtKind::Expr(last), .. }] => (Some(last), others),
                _ => (None, block),
            };
            others.iter().try_for_each(|stmt| checker.stmt(stmt))?;
            match last {
                Some(last) => checker.value(last),
                None => Ok(Operand::new(checker.constant(0), TypeId::VOID)),
            }
        })?;
        self.emit(Action::Yield(node, outer));
        self.body.close_scopes(outer);
        self.body.place(after);
        (self.body.cost, self.body.lengths) = (cost, lengths);
        // A jump out skips the side effects of other operands, or does not, by their order.
        let effects = if self.body.may_jump_out(start) {
            Effects::all()
        } else {
            self.body.function.effects | Effects::NEEDS_FRAME
        };
        self.body.function.effects |= effects_before;
        Ok(Operand::new(self.node(Op::Statements(start..self.body.next_instruction()), effects), ty))
    }
}
