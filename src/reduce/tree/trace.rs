//! Finds out which statements ran and what values there were, by interpreting a copy of the program that records them.
//! The answers only suggest edits, so a wrong one costs a candidate and no more.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::survey::{Survey, is_main};
use crate::c::Limits;
use crate::c::edits::{NodeId, Nodes};
use crate::c::syntax::walk::children_mut;
use crate::c::syntax::*;

/// Calls `main` as the C library would.
const ENTRY: &str = "__firstbug_entry";
/// Recording multiplies the steps by less than this.
const SLOWDOWN: u64 = 8;

/// The scalars of each variable at file scope.
pub type Globals = BTreeMap<String, Vec<Option<i128>>>;

pub struct Trace(Globals);

impl Trace {
    pub fn of(survey: &Survey) -> Option<Self> {
        survey.tree.most_steps()?;
        let (mut units, nodes) = (survey.tree.units.clone(), &survey.nodes);
        let mut recorder = Recorder {
            survey,
            stmts: nodes.all().collect::<Vec<_>>().into_iter(),
            exprs: nodes.all().collect::<Vec<_>>().into_iter(),
            records: Vec::new(),
            callers: calling_expressions(nodes),
        };
        for unit in &mut units {
            recorder.unit(unit);
            unit.items.splice(..0, recorder.records.drain(..).map(Item::from));
        }
        globals_after_main(survey, units).map(Self)
    }

    fn recorded(&self, id: NodeId) -> Option<i128> {
        *self.0.get(&record_name(id))?.first()?
    }

    /// A jump may enter a statement without passing its start.
    pub fn has_run(&self, nodes: &Nodes, stmt: &Stmt) -> bool {
        self.recorded(nodes.id(stmt)) != Some(0)
            || nodes.within::<Stmt>(stmt).any(|inner| self.recorded(nodes.id(inner)) == Some(1))
    }

    /// The last value of an integer expression, or 0 if it never ran.
    pub fn value(&self, nodes: &Nodes, expr: &Expr) -> Option<Expr> {
        constant(self.recorded(nodes.id(expr))?)
    }
}

pub fn constant(value: i128) -> Option<Expr> {
    let unsigned = || Some(IntLiteral { value: value.try_into().ok()?, unsigned: true, ..IntLiteral::default() });
    value.try_into().ok().map(Expr::int).or_else(|| unsigned().map(Expr::from))
}

/// Runs a changed copy of the program.
pub fn globals_after_main(survey: &Survey, mut units: Vec<Unit>) -> Option<Globals> {
    let main = survey.globals().find(|declaration| is_main(declaration))?;
    let arguments = if main.signature()?.parameters.is_empty() { "" } else { r#"1, (char *[]){"", 0}"# };
    let entry = parse(format!("void {ENTRY}(void) {{ main({arguments}); }}")).ok()?;
    let has_main = |unit: &&mut Unit| unit.items.iter().filter_map(Item::declaration).any(is_main);
    units.iter_mut().find(has_main)?.items.extend(entry.items);
    let limits = Limits {
        steps: survey.tree.most_steps()? * SLOWDOWN,
        is_cancelled: Some(survey.is_cancelled),
        ..Limits::default()
    };
    Some(survey.tree.model.check(&units).ok()?.call(ENTRY, &[], limits).ok()?.globals)
}

fn record_name(id: NodeId) -> String {
    format!("__firstbug_{id}")
}

/// Those that are a call or hold one.
fn calling_expressions(nodes: &Nodes) -> FxHashSet<NodeId> {
    let mut callers = FxHashSet::default();
    for call in nodes.all::<Expr>().filter(|expr| matches!(expr.kind, ExprKind::Call(..))) {
        let mut next = Some(call);
        while let Some(expr) = next.filter(|expr| callers.insert(nodes.id(*expr))) {
            next = nodes.parent(expr);
        }
    }
    callers
}

/// Walks the copy in step with the nodes of the original.
struct Recorder<'s, 't> {
    survey: &'s Survey<'t>,
    stmts: std::vec::IntoIter<&'t Stmt>,
    exprs: std::vec::IntoIter<&'t Expr>,
    records: Vec<Declaration>,
    callers: FxHashSet<NodeId>,
}

impl Recorder<'_, '_> {
    fn record(&mut self, id: NodeId, kind: IntKind, value: Expr) -> Expr {
        self.records.push(Declaration::new(record_name(id), kind));
        Expr::name(record_name(id)).assign(value)
    }

    /// Two operands that call one function now both write its records, so they are given an order.
    fn sequence_calls(&self, expr: &mut Expr, original: &Expr) {
        let nodes = &self.survey.nodes;
        let (operands, is_call): (Vec<&mut Expr>, _) = match &mut expr.kind {
            ExprKind::Binary(BinaryOp::And | BinaryOp::Or | BinaryOp::Comma, ..) => return,
            ExprKind::Binary(_, left, right) => (vec![left, right], false),
            ExprKind::Call(_, arguments) => (arguments.iter_mut().collect(), true),
            _ => return,
        };
        let operands = nodes.children(nodes.id(original)).skip(is_call.into()).zip(operands);
        let mut calling: Vec<_> = operands.filter(|(id, _)| self.callers.contains(id)).collect();
        calling.pop();
        let mut block = Vec::new();
        for (id, operand) in calling {
            let name = format!("__firstbug_operand_{id}");
            let value = std::mem::replace(operand, Expr::name(&*name));
            block.push(Declaration::new(name, TypeKind::Inferred).with_initializer(value).into());
        }
        if !block.is_empty() {
            expr.replace_with(|rest| ExprKind::Statements(block.into_iter().chain([rest.into()]).collect()).into());
        }
    }
}

impl VisitMut for Recorder<'_, '_> {
    fn stmt(&mut self, stmt: &mut Stmt) {
        let Some(original) = self.stmts.next() else { return };
        children_mut::stmt(self, stmt);
        let nodes = &self.survey.nodes;
        let may_be_a_value = nodes.parent::<Expr>(original).is_some();
        if !(may_be_a_value || stmt.is_label() || matches!(stmt.kind, StmtKind::Declaration(_))) {
            let mark = self.record(nodes.id(original), IntKind::Char, Expr::int(1));
            *stmt = vec![mark.into(), std::mem::replace(stmt, StmtKind::Empty.into())].into();
        }
    }

    fn expr(&mut self, expr: &mut Expr) {
        let (survey, Some(original)) = (self.survey, self.exprs.next()) else { return };
        children_mut::expr(self, expr);
        if matches!(original.kind, ExprKind::Int(_)) || !survey.is_code(original) {
            return;
        }
        self.sequence_calls(expr, original);
        // A bit-field is promoted by its width, which a record does not have.
        if let Some(kind) = survey.int_kind(original).filter(|_| survey.nodes.is_read(original))
            && survey.type_of(original).is_some_and(|ty| ty.bit_width.is_none())
        {
            expr.replace_with(|value| self.record(survey.nodes.id(original), kind, value));
        }
    }
}
