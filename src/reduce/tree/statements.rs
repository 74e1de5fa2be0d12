//! Edits of statements.

use super::survey::{Survey, is_main};
use crate::c::edits::{Edit, Node, Nodes};
use crate::c::syntax::*;

/// Labels and declarations go by themselves once nothing uses them, and a function may need its last `return`.
fn deletable<'t>(nodes: &Nodes<'t>) -> impl Iterator<Item = &'t Stmt> {
    nodes.all::<Stmt>().filter(|stmt| match &stmt.kind {
        StmtKind::Label(_) | StmtKind::Declaration(_) => false,
        StmtKind::Return(_) => nodes.parent::<Item>(*stmt).is_none(),
        StmtKind::Block(block) => !block.is_empty(),
        _ => true,
    })
}

fn depth(nodes: &Nodes, stmt: &Stmt) -> usize {
    nodes.ancestors(stmt).filter(|node| matches!(node, Node::Stmt(_))).count()
}

pub fn deepest(nodes: &Nodes) -> usize {
    deletable(nodes).map(|stmt| depth(nodes, stmt)).max().unwrap_or(0)
}

pub fn at_depth(survey: &Survey, wanted: usize) -> Vec<Edit> {
    deletable(&survey.nodes)
        .filter(|stmt| depth(&survey.nodes, stmt) == wanted)
        .map(|stmt| vec![survey.nodes.remove(stmt)])
        .collect()
}

/// They hold on to the statements that have their labels.
pub fn jumps(survey: &Survey) -> Vec<Edit> {
    let jumps = deletable(&survey.nodes).filter(|stmt| matches!(stmt.kind, StmtKind::Goto(_)));
    jumps.map(|stmt| vec![survey.nodes.remove(stmt)]).collect()
}

pub fn never_run(survey: &Survey) -> Vec<Edit> {
    let (nodes, Some(trace)) = (&survey.nodes, survey.trace()) else { return Vec::new() };
    let is_outermost = |stmt: &Stmt| nodes.parent(stmt).is_none_or(|parent| trace.has_run(nodes, parent));
    let dead = deletable(&survey.nodes).filter(|stmt| !trace.has_run(nodes, stmt) && is_outermost(stmt));
    dead.map(|stmt| vec![nodes.remove(stmt)]).collect()
}

/// A statement that prints an integer.
fn print(survey: &Survey, value: &Expr) -> Option<Expr> {
    let conversion = match survey.int_kind(value)? {
        IntKind::UnsignedInt => "u",
        IntKind::Long => "ld",
        IntKind::UnsignedLong => "lu",
        IntKind::LongLong => "lld",
        IntKind::UnsignedLongLong => "llu",
        IntKind::Int128 | IntKind::UnsignedInt128 => return None,
        _ => "d",
    };
    Some(Expr::call("printf", [Expr::string(&format!("%{conversion}\n")), value.clone()]))
}

/// Prints the first integer that each call in `main` is given, in place of the call. This frees a program of
/// whatever it hashes its results with.
pub fn print_arguments(survey: &Survey) -> Vec<Edit> {
    let printed = |stmt: &Stmt| {
        let StmtKind::Expr(call @ Expr { kind: ExprKind::Call(_, arguments), .. }) = &stmt.kind else { return None };
        let mut values = arguments.iter().filter(|value| !matches!(value.kind, ExprKind::Int(_)));
        Some(vec![survey.nodes.replace(call, values.find_map(|value| print(survey, value))?)])
    };
    let main = survey.functions().filter(|(_, function)| is_main(&function.declaration));
    main.flat_map(|(item, _)| survey.nodes.within::<Stmt>(item)).filter_map(printed).collect()
}

/// What may stand in place of a statement.
fn parts(stmt: &Stmt) -> Vec<Vec<Stmt>> {
    let alone = |stmt: &Stmt| vec![stmt.clone()];
    let evaluated = |expr: &Expr| vec![Stmt::from(expr.clone())];
    match &stmt.kind {
        StmtKind::Block(block) => vec![block.clone()],
        StmtKind::If(condition, then, otherwise) => {
            let mut parts = vec![alone(then), evaluated(condition)];
            if let Some(otherwise) = otherwise {
                parts.insert(1, alone(otherwise));
                parts.push(vec![Stmt::if_then(condition.clone(), (**otherwise).clone())]);
            }
            parts
        }
        StmtKind::While(condition, body) | StmtKind::DoWhile(body, condition) | StmtKind::Switch(condition, body) => {
            let looped = vec![Stmt::while_loop(condition.clone(), (**body).clone())];
            vec![alone(body), evaluated(condition), vec![Stmt::if_then(condition.clone(), (**body).clone())], looped]
        }
        StmtKind::For(parts) => {
            let For { start, condition, step, body } = &**parts;
            let after_start = |rest: Vec<Stmt>| [&start[..], &rest].concat();
            let with =
                |condition, step| vec![StmtKind::For(For { condition, step, ..(**parts).clone() }.into()).into()];
            let mut parts = vec![alone(body), after_start(alone(body)), start.clone()];
            parts.extend(condition.iter().chain(step).map(evaluated));
            parts.extend([with(None, step.clone()), with(condition.clone(), None)]);
            parts.extend(condition.iter().map(|test| after_start(vec![Stmt::if_then(test.clone(), body.clone())])));
            parts
        }
        StmtKind::Return(Some(value)) => vec![evaluated(value)],
        StmtKind::Declaration(declaration) => match &declaration.initializer {
            Some(Initializer::Expr(value)) => vec![evaluated(value)],
            _ => Vec::new(),
        },
        _ => Vec::new(),
    }
}

pub fn all(survey: &Survey) -> Vec<Edit> {
    let nodes = &survey.nodes;
    let mut edits = if survey.runs() { print_arguments(survey) } else { Vec::new() };
    for stmt in nodes.all::<Stmt>() {
        edits.push(vec![nodes.remove(stmt)]);
        edits.extend(parts(stmt).into_iter().map(|parts| vec![nodes.insert_before(stmt, parts), nodes.remove(stmt)]));
        // A value that is printed where it is computed needs no variable to carry it, nor any later output.
        if let StmtKind::Expr(assignment @ Expr { kind: ExprKind::Assign(_, _, value), .. }) = &stmt.kind
            && let Some(printed) = print(survey, value).filter(|_| survey.runs())
        {
            let printf = Declaration::new("printf", Type::void());
            let others = survey.calls(&printf).filter_map(|(call, _)| nodes.parent::<Stmt>(call));
            edits.push(others.map(|other| nodes.remove(other)).chain([nodes.replace(assignment, printed)]).collect());
        }
    }
    edits
}
