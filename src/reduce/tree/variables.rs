//! Edits of variables and their initialisers.

use super::survey::{Survey, is_main};
use super::trace::{constant, globals_after_main};
use crate::c::edits::{Change, Edit};
use crate::c::syntax::*;

/// Every pair of variables is tried as one only if there are no more than this many.
const MOST_TO_MERGE: usize = 16;
/// Skipping the start of `main` takes several runs, so it waits until those are short.
const MOST_STEPS_TO_SKIP: u64 = 2_000_000;

fn is_global(survey: &Survey, variable: &Declaration) -> bool {
    survey.nodes.parent::<Item>(variable).is_some()
}

/// Sets a variable to zero. A local is never left unset.
fn drop_initializer(survey: &Survey, variable: &Declaration) -> Option<Edit> {
    let (nodes, initializer) = (&survey.nodes, variable.initializer.as_ref()?);
    Some(vec![match initializer {
        _ if matches!(variable.ty.kind, TypeKind::Array(_, None)) => return None,
        _ if is_global(survey, variable) || variable.storage == Storage::Static => nodes.remove(initializer),
        Initializer::List(_) => nodes.replace(initializer, Initializer::from_iter([Expr::int(0)])),
        Initializer::Expr(_) => nodes.replace(initializer, Expr::int(0)),
    }])
}

pub fn drop_initializers(survey: &Survey) -> Vec<Edit> {
    let is_worth_it =
        |variable: &&Declaration| variable.initializer.as_ref().is_some_and(|it| survey.nodes.size(it) > 2);
    survey.variables().filter(is_worth_it).filter_map(|variable| drop_initializer(survey, variable)).collect()
}

/// Those that nothing names, and that stay because they are exported or because unused things are kept.
pub fn drop_items(survey: &Survey) -> Vec<Edit> {
    let is_unused = |declaration: &Declaration| survey.uses(declaration).next().is_none();
    let unused = survey.nodes.all::<Item>().filter(|item| item.declaration().is_none_or(is_unused));
    unused.map(|item| vec![survey.nodes.remove(item)]).collect()
}

/// Takes the declaration away with its item or its statement.
fn undeclare(survey: &Survey, variable: &Declaration) -> Option<Change> {
    let nodes = &survey.nodes;
    let item = nodes.parent::<Item>(variable).map(|item| nodes.remove(item));
    item.or_else(|| nodes.parent::<Stmt>(variable).map(|stmt| nodes.remove(stmt)))
}

fn substitute<'e>(survey: &Survey, names: impl Iterator<Item = &'e Expr>, value: &Expr) -> Edit {
    names.filter(|name| survey.nodes.is_read(name)).map(|name| survey.nodes.replace(name, value.clone())).collect()
}

fn whole_statement<'t>(survey: &Survey<'t>, expr: &Expr) -> Option<&'t Stmt> {
    survey.nodes.parent::<Stmt>(expr).filter(|stmt| matches!(stmt.kind, StmtKind::Expr(_)))
}

/// The assignments `variable = value`, each with its value.
fn assignments<'t>(survey: &Survey<'t>, variable: &Declaration) -> Vec<(&'t Expr, &'t Expr)> {
    let assignment = |name: &Expr| match survey.nodes.parent::<Expr>(name)? {
        whole @ Expr { kind: ExprKind::Assign(None, _, value), .. } if !survey.nodes.is_read(name) => {
            Some((whole, &**value))
        }
        _ => None,
    };
    survey.uses(variable).filter_map(assignment).collect()
}

/// Puts what a variable is given in place of its uses.
fn propagate(survey: &Survey, variable: &Declaration) -> Vec<Edit> {
    let (nodes, assignments) = (&survey.nodes, assignments(survey, variable));
    let initial = match &variable.initializer {
        Some(Initializer::Expr(value)) => value.clone(),
        _ => Expr::int(0),
    };
    let mut edits = vec![substitute(survey, survey.uses(variable), &initial)];
    edits.push(assignments.iter().map(|(whole, value)| nodes.replace(*whole, (*value).clone())).collect());
    for (whole, value) in assignments {
        let Some(stmt) = whole_statement(survey, whole) else { continue };
        let span = nodes.span(nodes.id(stmt));
        let elsewhere = survey.uses(variable).filter(|name| !span.contains(&nodes.id(*name)));
        let next = survey.uses(variable).find(|name| nodes.id(*name) >= span.end);
        let initialized = vec![nodes.replace(variable, variable.clone().with_initializer(value.clone()))];
        for edit in [substitute(survey, elsewhere, value), substitute(survey, next.into_iter(), value), initialized] {
            edits.push([edit, vec![nodes.remove(stmt)]].concat());
        }
    }
    edits
}

/// A global needs no initialiser, and can share a line with the others.
fn make_global(survey: &Survey, local: &Declaration) -> Option<Vec<Edit>> {
    let (nodes, stmt) = (&survey.nodes, survey.nodes.parent::<Stmt>(local)?);
    let hoist = |global: Declaration| nodes.around::<Item>(stmt).map(|item| nodes.insert_before(item, [global.into()]));
    let unset = hoist(Declaration { initializer: None, ..local.clone() })?;
    Some(vec![vec![unset, nodes.remove(stmt)], vec![hoist(local.clone())?, nodes.remove(stmt)]])
}

/// Makes an array one of its elements, or a pointer what it points to.
fn drop_level(survey: &Survey, variable: &Declaration) -> Option<Vec<Edit>> {
    let (nodes, inner) = (&survey.nodes, variable.ty.derived_from()?);
    let direct = |name: &Expr| {
        let parent = nodes.parent::<Expr>(name)?;
        match &parent.kind {
            ExprKind::Unary(UnaryOp::Deref, _) => Some(nodes.replace(parent, name.clone())),
            ExprKind::Index(array, _) if **array == *name => Some(nodes.replace(parent, name.clone())),
            ExprKind::Arrow(_, member) => Some(nodes.replace(parent, name.clone().member(member.clone()))),
            _ => None,
        }
    };
    let uses: Edit = survey.uses(variable).filter_map(direct).collect();
    let initializers = match &variable.initializer {
        Some(Initializer::List(elements)) => {
            elements.iter().take(4).map(|element| Some(element.value.clone())).collect()
        }
        Some(Initializer::Expr(Expr { kind: ExprKind::Unary(UnaryOp::AddressOf, object), .. })) => {
            vec![Some((**object).clone().into()), Some(Expr::int(0).into())]
        }
        other => vec![other.clone()],
    };
    let with =
        |initializer| nodes.replace(variable, Declaration { ty: inner.clone(), initializer, ..variable.clone() });
    Some(initializers.into_iter().map(|initializer| [uses.clone(), vec![with(initializer)]].concat()).collect())
}

fn merge(survey: &Survey) -> Vec<Edit> {
    let variables: Vec<&Declaration> = survey.variables().collect();
    let merged = |(gone, kept): (&Declaration, &Declaration)| {
        let rename = Change::Rename(gone.name.clone()?, kept.name.clone()?);
        let is_alike = gone.ty.derived_from().is_some() == kept.ty.derived_from().is_some();
        Some(vec![undeclare(survey, gone)?, rename]).filter(|_| gone.name != kept.name && is_alike)
    };
    let pairs = variables.iter().flat_map(|gone| variables.iter().map(move |kept| (*gone, *kept)));
    pairs.filter(|_| variables.len() <= MOST_TO_MERGE).filter_map(merged).collect()
}

/// Starts the program after the first statements of `main`, with the integer globals as those leave them.
fn skip_start(survey: &Survey) -> Vec<Edit> {
    let nodes = &survey.nodes;
    let Some((_, main)) = survey.functions().find(|(_, main)| is_main(&main.declaration)) else { return Vec::new() };
    let globals_after = |count: usize| {
        let stop = nodes.insert_before(&main.body[count], [Stmt::returning(Expr::int(0))]);
        globals_after_main(survey, nodes.apply([&stop]))
    };
    let skip = |count: usize| {
        let (before, after) = (globals_after(0)?, globals_after(count)?);
        let set = |global: &Declaration| {
            let name = global.name.as_deref()?;
            let values = after.get(name).filter(|values| before.get(name) != Some(values))?;
            let mut values: Vec<Expr> = values.iter().map(|value| constant((*value)?)).collect::<Option<_>>()?;
            let initializer = match &global.ty.kind {
                TypeKind::Int(_) => Initializer::from(values.pop()?),
                TypeKind::Array(element, _) if matches!(element.kind, TypeKind::Int(_)) => values.into_iter().collect(),
                _ => return None,
            };
            Some(nodes.replace(global, global.clone().with_initializer(initializer)))
        };
        let skipped = main.body[..count].iter().filter(|stmt| !matches!(stmt.kind, StmtKind::Declaration(_)));
        Some(skipped.map(|stmt| nodes.remove(stmt)).chain(survey.globals().filter_map(set)).collect())
    };
    (1..main.body.len().min(8))
        .rev()
        .filter(|_| survey.tree.most_steps().is_some_and(|steps| steps <= MOST_STEPS_TO_SKIP))
        .filter_map(skip)
        .collect()
}

/// Fewer elements, or one element without its braces.
fn shorten(survey: &Survey, initializer: &Initializer) -> Vec<Edit> {
    let (nodes, Initializer::List(elements)) = (&survey.nodes, initializer) else { return Vec::new() };
    let without = |elements: &[Element]| elements.iter().map(|element| nodes.remove(&element.value)).collect();
    match &elements[..] {
        [] => Vec::new(),
        [only] => {
            let is_scalar =
                |variable: &Declaration| matches!(variable.ty.kind, TypeKind::Int(_) | TypeKind::Pointer(_));
            let may_lose_braces = nodes.parent(initializer).is_none_or(is_scalar);
            Vec::from_iter(may_lose_braces.then(|| vec![nodes.replace(initializer, only.value.clone())]))
        }
        _ => {
            let (first, second) = elements.split_at(elements.len() / 2);
            let singles = elements.chunks(1).rev().filter(|_| elements.len() <= 8);
            [&elements[1..], second, first].into_iter().chain(singles).map(without).collect()
        }
    }
}

pub fn all(survey: &Survey) -> Vec<Edit> {
    let mut edits = [drop_items(survey), skip_start(survey)].concat();
    for variable in survey.variables() {
        edits.extend(propagate(survey, variable).into_iter().chain(drop_initializer(survey, variable)));
        edits.extend([drop_level(survey, variable), make_global(survey, variable)].into_iter().flatten().flatten());
    }
    edits.extend(survey.nodes.all::<Initializer>().flat_map(|initializer| shorten(survey, initializer)));
    edits.extend(merge(survey));
    edits
}
