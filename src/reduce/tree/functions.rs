//! Edits of functions, their parameters and their calls.

use super::survey::{Survey, is_main};
use crate::c::edits::{Change, Edit};
use crate::c::syntax::*;

/// A function of this many nodes is more than a helper that is there to be inlined.
const LARGE: usize = 150;

/// Moves everything into the first unit.
pub fn join_units(survey: &Survey) -> Vec<Edit> {
    let (nodes, [first, rest @ ..]) = (&survey.nodes, &survey.tree.units[..]) else { return Vec::new() };
    let (Some(last), later) = (first.items.last(), rest.iter().flat_map(|unit| &unit.items)) else { return Vec::new() };
    let mut moved = vec![last.clone()];
    for item in later.clone() {
        if !first.items.contains(item) && !moved.contains(item) {
            moved.push(item.clone());
        }
    }
    vec![later.chain([last]).map(|item| nodes.remove(item)).chain([nodes.insert_before(last, moved)]).collect()]
}

fn export(survey: &Survey, function: &Declaration) -> Edit {
    let export = |new: &mut Declaration| (new.storage, new.inline) = (Storage::Default, false);
    survey.redeclarations(function).map(|declaration| survey.nodes.change(declaration, export)).collect()
}

/// Without `static`, a function is compiled even if nothing calls it, and its callers can go.
pub fn export_large(survey: &Survey) -> Vec<Edit> {
    let large = survey.functions().filter(|(item, _)| survey.nodes.size(*item) >= LARGE);
    large.map(|(_, function)| export(survey, &function.declaration)).collect()
}

/// Leaves a function only a `return`, or in a program that is not run, only its prototype.
fn empty_body(survey: &Survey, item: &Item, function: &Function) -> Option<Edit> {
    let (nodes, declaration) = (&survey.nodes, &function.declaration);
    if !survey.runs() {
        let prototype = Declaration { storage: Storage::Default, inline: false, ..declaration.clone() };
        let is_needed = survey.uses(declaration).next().is_some() || !is_main(declaration);
        let change = if is_needed { nodes.replace(item, prototype) } else { nodes.remove(item) };
        return Some([export(survey, declaration), vec![change]].concat());
    }
    let result = &declaration.signature().filter(|_| !is_main(declaration))?.result;
    let zero = Element { designators: Vec::new(), value: Expr::int(0).into() };
    let body = match (&result.kind, survey.calls(declaration).next()) {
        (TypeKind::Void, _) => None,
        (TypeKind::Record(_), _) => Some(ExprKind::CompoundLiteral(result.clone().into(), vec![zero]).into()),
        (_, call) => Some(call.and_then(|(call, _)| survey.trace()?.value(nodes, call)).unwrap_or(Expr::int(0))),
    };
    Some(vec![nodes.replace(item, declaration.clone().with_body(body.map(Stmt::returning).into_iter().collect()))])
}

/// Small functions go with their callers.
pub fn empty_bodies(survey: &Survey) -> Vec<Edit> {
    let worth_it = survey.functions().filter(|(item, function)| {
        survey.nodes.size(*item) >= LARGE || (!survey.runs() && function.declaration.storage != Storage::Static)
    });
    worth_it.filter_map(|(item, function)| empty_body(survey, item, function)).collect()
}

/// Puts a function's body before the statement that calls it, and the value of its last `return` in place of the call.
fn inline(survey: &Survey, item: &Item, function: &Function) -> Option<Edit> {
    let (nodes, declaration) = (&survey.nodes, &function.declaration);
    let [(call, arguments)] = survey.calls(declaration).collect::<Vec<_>>()[..] else { return None };
    let parameters = declaration.signature()?.parameters.iter().zip(arguments);
    let local = |(parameter, value): (&Declaration, &Expr)| parameter.clone().with_initializer(value.clone()).into();
    let mut body: Vec<Stmt> = parameters.map(local).chain(function.body.iter().cloned()).collect();
    let last = body.pop_if(|last| matches!(last.kind, StmtKind::Return(_)));
    let returns = nodes.within::<Stmt>(item).filter(|stmt| matches!(stmt.kind, StmtKind::Return(_)));
    if returns.count() > usize::from(last.is_some()) {
        return None;
    }
    let caller = nodes.around::<Stmt>(call)?;
    let result = match last.map(|last| last.kind) {
        Some(StmtKind::Return(Some(value))) => nodes.replace(call, value),
        _ => nodes.remove(caller),
    };
    Some(vec![nodes.insert_before(caller, body), result, nodes.remove(item)])
}

/// Makes a function the program, so that `main` can go.
fn promote(survey: &Survey, function: &Function) -> Option<Edit> {
    let (main, _) = survey.functions().find(|(_, function)| is_main(&function.declaration))?;
    let (nodes, declaration) = (&survey.nodes, &function.declaration);
    let new = Declaration::new("main", Type::from(IntKind::Int).function(Vec::new()));
    (survey.runs() && !is_main(declaration)).then(|| vec![nodes.remove(main), nodes.replace(declaration, new)])
}

fn return_nothing(survey: &Survey, item: Option<&Item>, function: &Declaration) -> Edit {
    let nodes = &survey.nodes;
    let signatures = survey.redeclarations(function).filter_map(Declaration::signature);
    let mut edit: Edit = signatures.map(|signature| nodes.replace(&signature.result, Type::void())).collect();
    for stmt in item.into_iter().flat_map(|item| nodes.within::<Stmt>(item)) {
        if let StmtKind::Return(Some(value)) = &stmt.kind {
            let is_last = nodes.parent::<Item>(stmt).is_some();
            let is_plain = matches!(value.kind, ExprKind::Int(_) | ExprKind::Name(_));
            edit.push(nodes.insert_before(stmt, (!is_plain).then(|| value.clone().into())));
            edit.push(if is_last { nodes.remove(stmt) } else { nodes.replace(stmt, StmtKind::Return(None)) });
        }
    }
    edit
}

/// Each way to do without a parameter: as it is unused, by its first argument, or by a global.
fn drop_parameter(survey: &Survey, item: &Item, function: &Declaration, index: usize) -> Option<Vec<Edit>> {
    let (nodes, parameter) = (&survey.nodes, function.signature()?.parameters.get(index)?);
    let declared = survey.redeclarations(function).filter_map(|other| other.signature()?.parameters.get(index));
    let arguments: Vec<&Expr> = survey.calls(function).filter_map(|(_, arguments)| arguments.get(index)).collect();
    let dropped: Edit =
        declared.map(|each| nodes.remove(each)).chain(arguments.iter().map(|each| nodes.remove(*each))).collect();
    if !matches!(item.kind, ItemKind::Function(_)) || survey.uses(parameter).next().is_none() {
        return Some(vec![dropped]);
    }
    let by_global = |global: Declaration| vec![nodes.insert_before(item, [global.into()])];
    let mut ways = vec![by_global(parameter.clone())];
    if let Some(&argument) = arguments.first() {
        ways.insert(0, survey.uses(parameter).map(|name| nodes.replace(name, argument.clone())).collect());
        ways.push(by_global(parameter.clone().with_initializer(argument.clone())));
    }
    Some(ways.into_iter().map(|way| [way, dropped.clone()].concat()).collect())
}

/// Takes from a declaration what a call does not need: the names of parameters, and what a header added.
fn plain_prototype(survey: &Survey, declaration: &Declaration) -> Change {
    survey.nodes.change(declaration, |new| {
        (new.storage, new.attributes) = Default::default();
        if let TypeKind::Function(signature) = &mut new.ty.kind {
            for parameter in &mut signature.parameters {
                (parameter.name, parameter.ty.qualifiers) = Default::default();
            }
        }
    })
}

pub fn all(survey: &Survey) -> Vec<Edit> {
    let (nodes, mut edits) = (&survey.nodes, Vec::new());
    edits.extend(join_units(survey));
    for item in nodes.all::<Item>() {
        let Some((declaration, signature)) = item.declaration().and_then(|it| Some((it, it.signature()?))) else {
            continue;
        };
        let definition = survey.functions().find(|(_, function)| function.declaration.name == declaration.name);
        if !signature.prototype {
            let prototype = Signature { prototype: true, ..signature.clone() };
            edits.push(vec![nodes.replace(&declaration.ty, TypeKind::Function(prototype.into()))]);
        }
        match (&item.kind, definition) {
            (ItemKind::Function(function), _) => {
                edits
                    .extend([empty_body(survey, item, function), inline(survey, item, function)].into_iter().flatten());
                edits.extend(promote(survey, function).into_iter().chain([export(survey, declaration)]));
            }
            (_, Some((defining, _))) => {
                // The definition can take the place of its prototype, or come before its first caller.
                let caller = survey.uses(declaration).find_map(|name| nodes.around::<Item>(name)).unwrap_or(item);
                let moved = [nodes.insert_before(caller, [defining.clone()]), nodes.remove(defining)];
                edits.extend([vec![nodes.remove(item)], moved.into_iter().chain([nodes.remove(item)]).collect()]);
                continue;
            }
            _ => edits.push(vec![plain_prototype(survey, declaration)]),
        }
        if definition.is_none() && (survey.runs() || item.header.is_some()) {
            continue;
        }
        if is_main(declaration) {
            edits.push(signature.parameters.iter().map(|parameter| nodes.remove(parameter)).collect());
            continue;
        }
        edits.push(return_nothing(survey, definition.map(|(item, _)| item), declaration));
        let parameters = (0..signature.parameters.len()).rev();
        edits.extend(parameters.filter_map(|index| drop_parameter(survey, item, declaration, index)).flatten());
    }
    edits
}
