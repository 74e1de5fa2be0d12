//! A mutation that makes a program invalid on purpose. A compiler goes on after an error, with a tree that has holes.

use rand::RngExt;
use rand::seq::IteratorRandom;

use super::survey::Survey;
use super::values;
use crate::c::edits::Edit;
use crate::c::syntax::*;
use crate::random::Rng;

pub fn introduce(survey: &Survey<'_>, rng: &mut Rng) -> Option<Edit> {
    let nodes = &survey.nodes;
    let incomplete = Type::from(Record::tagged(RecordKind::Struct, survey.fresh("missing")));
    let change = match rng.random_range(0..6) {
        0 => nodes.replace(survey.own::<Expr>().choose(rng)?, Expr::name(survey.fresh("missing"))),
        1 => nodes.replace(survey.own::<Expr>().choose(rng)?, survey.own::<Expr>().choose(rng)?.clone()),
        2 => {
            let new = [incomplete, Type::void(), survey.own::<Type>().choose(rng)?.clone()].into_iter().choose(rng)?;
            nodes.replace(survey.own::<Type>().choose(rng)?, new)
        }
        _ => return declare_again(survey, rng),
    };
    Some(vec![change])
}

/// A second declaration, with another type, takes the type away from all that has used the first.
fn declare_again(survey: &Survey<'_>, rng: &mut Rng) -> Option<Edit> {
    let is_named = |it: &&Declaration| it.name.is_some() && it.storage != Storage::Typedef;
    let (nodes, first) = (&survey.nodes, survey.own::<Declaration>().filter(is_named).choose(rng)?);
    let again = Declaration::new(first.name.clone()?, values::arithmetic_type(rng).pointer());
    let item = nodes.around::<Item>(first)?;
    Some(match &item.kind {
        ItemKind::Function(function) if !std::ptr::eq(&function.declaration, first) => {
            let body = [&function.body[..], &[again.into()]].concat();
            vec![nodes.replace(item, function.declaration.clone().with_body(body))]
        }
        _ => {
            let last = nodes.units[0].items.last()?;
            vec![nodes.insert_before(last, [last.clone()]), nodes.replace(last, again)]
        }
    })
}
