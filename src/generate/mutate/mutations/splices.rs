//! Mutations that bring in code from another file, the donor.

use rand::RngExt;
use rand::seq::IteratorRandom;
use rustc_hash::FxHashMap;

use super::statements::{call_of, has_labels};
use super::survey::{Class, Survey};
use super::template;
use crate::c::edits::{Edit, Nodes, names};
use crate::c::syntax::*;
use crate::random::Rng;

/// In nodes. Beyond this, a donor would cost more to compile than a mutant of its own.
const LARGEST_DONOR: usize = 600;

/// The donor, with a fresh name for all that it declares but the functions of libraries.
fn renamed_donor(survey: &Survey<'_>) -> Option<[Unit; 1]> {
    let mut units = [survey.donor?.clone()];
    let nodes = Nodes::of(&units);
    if units[0].items.iter().map(|item| nodes.size(item)).sum::<usize>() > LARGEST_DONOR {
        return None;
    }
    let (undefined, taken) = (names::undefined(&nodes), names::declared(survey.nodes.units));
    let keeps_name = |name: &Name| undefined.contains_key(&**name) && !taken.contains(name);
    let renamed = names::declared(&units).into_iter().filter(|name| !keeps_name(name));
    let renamed: FxHashMap<Name, Name> = renamed.map(|name| (name.clone(), survey.fresh(&name))).collect();
    names::rename(&mut units, &renamed);
    // The text of a pragma would still have the old names.
    let is_pragma = |stmt: &Stmt| matches!(stmt.kind, StmtKind::Pragma(_));
    units[0].items.retain(|item| item.declaration().is_some());
    let has_pragma = Nodes::of(&units).all().any(is_pragma);
    (!has_pragma).then_some(units)
}

/// Puts the whole donor before a function, which then calls one of the donor's.
pub fn whole_file(survey: &Survey<'_>, rng: &mut Rng) -> Option<Edit> {
    let (stmt, donor) = (survey.statement(rng)?, renamed_donor(survey)?);
    let definitions = donor[0].items.iter().filter(|item| matches!(item.kind, ItemKind::Function(_)));
    let callee = definitions.choose(rng)?.declaration()?;
    let call = call_of(&Survey::new(&donor, None, None, 0), callee, &survey.scope(stmt), rng)?;
    let item = survey.nodes.around::<Item>(stmt)?;
    Some(vec![survey.nodes.insert_before(item, donor[0].items.clone()), survey.nodes.insert_before(stmt, [call])])
}

/// Puts one of the donor's statements before one of the mutant's, with the mutant's variables where their types fit.
pub fn statement(survey: &Survey<'_>, rng: &mut Rng) -> Option<Edit> {
    let (place, units) = (survey.statement(rng)?, renamed_donor(survey)?);
    let donor = Survey::new(&units, None, None, 0);
    let leaves = |part: &Stmt| {
        matches!(part.kind, StmtKind::Return(_) | StmtKind::Goto(_) | StmtKind::Break | StmtKind::Continue)
    };
    let can_move = |stmt: &&Stmt| !has_labels(&donor, stmt) && !donor.nodes.within(*stmt).any(leaves);
    let stmt =
        (0..4).filter_map(|_| donor.statement(rng)).filter(can_move).max_by_key(|stmt| donor.nodes.size(*stmt))?;
    let (scope, mut renamed, mut block) = (survey.scope(place), FxHashMap::default(), Vec::new());
    let is_used = |name: &Name| donor.nodes.within::<Expr>(stmt).any(|expr| *expr == Expr::name(name.clone()));
    // The donor's types and globals come along. Its locals become the mutant's variables, or new ones.
    let mut items = units[0].items.clone();
    for free in donor.scope(stmt).into_iter().filter(|variable| is_used(variable.name)) {
        let is_local = donor.nodes.parent::<Item>(free.declaration).is_none();
        let fits = |it: &super::survey::Variable<'_>| {
            let is_alike = if free.class == Class::Integer {
                it.class == Class::Integer
            } else {
                it.declaration.ty == free.declaration.ty
            };
            is_alike && !it.declaration.ty.qualifiers.constant
        };
        match template::variable(&scope, fits, rng).filter(|_| is_local || rng.random_bool(0.5)).map(|it| it.kind) {
            Some(ExprKind::Name(own)) => drop(renamed.insert(free.name.clone(), own)),
            _ if is_local => block.push(Declaration { initializer: None, ..free.declaration.clone() }.into()),
            _ => {}
        }
    }
    for item in &mut items {
        if let ItemKind::Function(function) = &item.kind {
            let prototype = Declaration { storage: Storage::Default, inline: false, ..function.declaration.clone() };
            let is_old_style = prototype.signature().is_some_and(|it| !it.prototype && !it.parameters.is_empty());
            if !is_old_style && function.declaration.storage != Storage::Static {
                item.kind = ItemKind::Declaration(prototype);
            }
        }
    }
    block.push(stmt.clone());
    let mut moved = [Unit::from(vec![Declaration::unnamed(Type::void()).with_body(block).into()])];
    names::rename(&mut moved, &renamed);
    let ItemKind::Function(Function { body, .. }) = moved[0].items.pop()?.kind else { return None };
    let item = survey.nodes.around::<Item>(place)?;
    Some(vec![survey.nodes.insert_before(item, items), survey.nodes.insert_before(place, [body.into()])])
}
