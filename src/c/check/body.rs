//! The function that is being lowered: its locals, scopes, labels and instructions.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::c::ir::{
    Action, Function, Instruction, Label, LabelId, Local, LocalId, Node, Scope, ScopeId, SiteId, Switch,
};
use crate::c::syntax::walk::children;
use crate::c::syntax::{Expr, ExprKind, Stmt, UnaryOp, Visit};
use crate::c::types::TypeId;

const UNPLACED: u32 = u32::MAX;

/// A `switch` whose body is being lowered.
pub struct OpenSwitch {
    pub ty: TypeId,
    pub table: Switch,
    pub has_default: bool,
}

#[derive(Default)]
pub struct Body<'t> {
    pub function: Function,
    /// None at file scope.
    pub name: Option<&'t str>,
    pub result: TypeId,
    pub scope: ScopeId,
    /// The nodes made since the last instruction.
    pub cost: u32,
    /// The names whose address the function takes. Any local with such a name lives in memory.
    pub addressed: FxHashSet<&'t str>,
    pub named_labels: FxHashMap<&'t str, LabelId>,
    pub break_label: Option<LabelId>,
    pub continue_label: Option<LabelId>,
    pub switches: Vec<OpenSwitch>,
    /// Assignments that save the lengths of variable-length arrays, and are still to be evaluated.
    pub lengths: Vec<Node>,
    pub in_prototype: bool,
}

impl<'t> Body<'t> {
    pub fn new() -> Self {
        let scopes = vec![Scope { end: ScopeId::MAX, ..Scope::default() }];
        Self { function: Function { scopes, ..Function::default() }, ..Self::default() }
    }

    pub fn of_function(name: &'t str, result: TypeId, statements: &'t [Stmt]) -> Self {
        struct Addressed<'t>(FxHashSet<&'t str>);
        impl<'t> Visit<'t> for Addressed<'t> {
            fn expr(&mut self, expr: &'t Expr) {
                if let ExprKind::Unary(UnaryOp::AddressOf, operand) = &expr.kind
                    && let ExprKind::Name(name) = &operand.kind
                {
                    self.0.insert(name);
                }
                children::expr(self, expr);
            }
        }
        let mut addressed = Addressed(FxHashSet::default());
        children::block(&mut addressed, statements);
        Self { name: Some(name), result, addressed: addressed.0, ..Self::new() }
    }

    pub fn is_function(&self) -> bool {
        self.name.is_some()
    }

    pub fn is_register(&self, local: LocalId) -> bool {
        self.function.locals.get(local as usize).is_some_and(|local| local.is_register)
    }

    pub fn add_local(&mut self, local: Local) -> LocalId {
        let id = self.function.locals.len() as LocalId;
        self.function.locals.push(local);
        self.function.scopes[self.scope as usize].locals.push(id);
        id
    }

    /// A register that the program does not name.
    pub fn add_register(&mut self, ty: TypeId) -> LocalId {
        self.add_local(Local { ty, alignment: 1, is_register: true })
    }

    pub fn open_scope(&mut self, is_closed: bool) {
        self.function.scopes.push(Scope { parent: self.scope, end: ScopeId::MAX, locals: Vec::new(), is_closed });
        self.scope = self.function.scopes.len() as ScopeId - 1;
    }

    /// Closes scopes until `outer` is the present one. Returns whether any of them has a local.
    pub fn close_scopes(&mut self, outer: ScopeId) -> bool {
        let (end, mut has_locals) = (self.function.scopes.len() as ScopeId, false);
        while self.scope != outer {
            let scope = &mut self.function.scopes[self.scope as usize];
            has_locals |= !scope.locals.is_empty();
            (scope.end, self.scope) = (end, scope.parent);
        }
        has_locals
    }

    pub fn new_label(&mut self) -> LabelId {
        self.function.labels.push(Label { instruction: UNPLACED, scope: 0 });
        self.function.labels.len() as LabelId - 1
    }

    pub fn named_label(&mut self, name: &'t str) -> LabelId {
        let label = self.named_labels.get(name).copied().unwrap_or_else(|| self.new_label());
        *self.named_labels.entry(name).or_insert(label)
    }

    pub fn is_placed(&self, label: LabelId) -> bool {
        self.function.labels[label as usize].instruction != UNPLACED
    }

    pub fn place(&mut self, label: LabelId) {
        self.function.labels[label as usize] = Label { instruction: self.next_instruction(), scope: self.scope };
    }

    pub fn label_here(&mut self) -> LabelId {
        let label = self.new_label();
        self.place(label);
        label
    }

    pub fn next_instruction(&self) -> u32 {
        self.function.code.len() as u32
    }

    pub fn emit(&mut self, action: Action, site: SiteId) {
        if let Action::Evaluate(node)
        | Action::Declare(_, Some(node))
        | Action::JumpUnless(node, _)
        | Action::Switch(node, _)
        | Action::Return(Some(node))
        | Action::Yield(node, _) = &action
        {
            self.function.effects |= node.effects;
        }
        let cost = std::mem::take(&mut self.cost).saturating_add(1);
        self.function.code.push(Instruction { action, scope: self.scope, cost, site });
    }

    /// Whether an instruction from `start` on returns, or jumps to a label that is not placed among them.
    pub fn may_jump_out(&self, start: u32) -> bool {
        self.function.code[start as usize..].iter().any(|instruction| match instruction.action {
            Action::Jump(label) => {
                !(start..self.next_instruction()).contains(&self.function.labels[label as usize].instruction)
            }
            ref action => matches!(action, Action::Return(_)),
        })
    }

    /// The first jump that has no label, or that enters a closed scope.
    pub fn bad_jump(&self) -> Option<(SiteId, &'static str)> {
        let Function { code, labels, scopes, .. } = &self.function;
        // The innermost closed scope around each scope. A parent comes before its children.
        let mut closed: Vec<ScopeId> = vec![0; scopes.len()];
        for (id, scope) in (0..).zip(scopes) {
            closed[id as usize] = if scope.is_closed { id } else { closed[scope.parent as usize] };
        }
        code.iter().find_map(|instruction| {
            let problem = |label: LabelId| match labels[label as usize] {
                Label { instruction: UNPLACED, .. } => Some("a label is not defined"),
                Label { scope, .. } if self.function.encloses(closed[scope as usize], instruction.scope) => None,
                _ => Some("a jump into a statement expression, or past a declaration of variable length"),
            };
            let problem = match &instruction.action {
                Action::Jump(label) => problem(*label),
                Action::Switch(_, table) => {
                    table.cases.iter().map(|case| case.2).chain([table.default]).find_map(problem)
                }
                _ => None,
            };
            Some(instruction.site).zip(problem)
        })
    }
}
