//! Reduces a program by edits of its syntax tree. This file has the order in which they are tried.

mod candidate;
mod expressions;
mod functions;
mod layout;
mod lints;
mod pack;
mod ranking;
mod statements;
mod survey;
mod trace;
mod types;
mod variables;

#[cfg(test)]
mod tests;

use std::rc::Rc;

use anyhow::Result;

use super::search::{Finder, Form, IsCancelled, Search};
use super::{Known, Reduction};
use crate::c::edits::{Edit, Nodes, names};
use crate::c::syntax::{self, Unit};
use candidate::{Model, Tree, Unused};
use survey::Survey;

/// Below this many bytes, most of what is left is needed, and candidates are small enough to share a compile.
const SMALL: usize = 1200;
/// Expressions are cut by bisection to this depth.
const DEEPEST_OPERAND: usize = 12;

type TreeSearch<'r, 'a> = Search<'r, 'a, Tree>;

fn by(find: impl Fn(&Survey) -> Vec<Edit>) -> impl Finder<Tree> {
    move |tree: &Tree, is_cancelled: IsCancelled<'_>| Survey::of(tree, is_cancelled, &find)
}

fn parse(reduction: &mut Reduction<'_>, text: &str) -> Result<Option<(Vec<Unit>, Model)>> {
    let Some(texts) = reduction.interest.preprocessed(text, &[])? else { return Ok(None) };
    let Ok(mut units) = texts.iter().map(syntax::parse).collect::<Result<Vec<_>, _>>() else { return Ok(None) };
    for unit in &mut units {
        unit.prune_headers();
        // It is printed with the type.
        unit.implicit_int = None;
    }
    names::make_locals_unique(&mut units);
    Ok(Some((units, Model::new(reduction.interest.semantics()?, reduction.interest.runs()))))
}

/// What the checker and the interpreter make of a text. `None` if it is meant to run, and has no one right output.
pub fn known(reduction: &mut Reduction<'_>, text: &str) -> Result<Option<Known>> {
    let Some((units, model)) = parse(reduction, text)? else { return Ok(Some(Known::Nothing)) };
    Ok(reduction.in_process(|is_cancelled| Tree::first(units, model, is_cancelled))?.map(|tree| tree.known()))
}

/// Gives what is known of the result, or `None` if the program has no tree that fails as it does.
pub fn reduce(reduction: &mut Reduction<'_>) -> Result<Option<Known>> {
    let Some((units, mut model)) = parse(reduction, &reduction.best.clone())? else { return Ok(None) };
    for drops in [Unused::ItemsAndLocals, Unused::Items, Unused::Nothing] {
        model.drops = drops;
        if let Some(tree) =
            reduction.in_process(|is_cancelled| Tree::first(units.clone(), model.clone(), is_cancelled))?
            && reduction.consider(tree.text(), tree.known())?
        {
            let mut search = Search { reduction, best: Rc::new(tree) };
            search.reduce()?;
            return Ok(Some(search.best.known()));
        }
    }
    Ok(None)
}

impl TreeSearch<'_, '_> {
    fn reduce(&mut self) -> Result<()> {
        self.all_or_none(by(functions::join_units))?;
        if self.best.model.runs {
            self.all_or_none(by(statements::print_arguments))?;
        } else {
            self.all_or_none(by(functions::export_large))?;
        }
        self.repeat(0.1, Self::coarse_round)?;
        self.drop_unused()?;
        self.bisect(by(types::write_out_typedefs))?;
        self.repeat(0.0, Self::fine_round)?;
        self.bisect(by(layout::short_names))?;
        for text in layout::texts(&self.best) {
            if self.reduction.consider(&text, self.best.known())? {
                break;
            }
        }
        Ok(())
    }

    /// Bisects, unless the program is small already.
    fn cut(&mut self, find: impl Fn(&Survey) -> Vec<Edit>) -> Result<()> {
        if self.best.text().len() > SMALL { self.bisect(by(find)) } else { Ok(()) }
    }

    /// A failure that needed something unused may cease to.
    fn drop_unused(&mut self) -> Result<()> {
        let tree = self.reduction.in_process(|is_cancelled| self.best.without_unused(is_cancelled))?;
        tree.map_or(Ok(()), |tree| self.consider(Rc::new(tree)).map(drop))
    }

    fn coarse_round(&mut self) -> Result<()> {
        self.drop_unused()?;
        self.cut(functions::empty_bodies)?;
        self.cut(statements::never_run)?;
        self.cut(statements::jumps)?;
        let mut depth = 0;
        while statements::deepest(&Nodes::of(&self.best.units)) >= depth {
            self.cut(|survey| statements::at_depth(survey, depth))?;
            depth += 1;
        }
        self.cut(variables::drop_initializers)?;
        self.cut(variables::drop_items)?;
        (0..DEEPEST_OPERAND).try_for_each(|depth| self.cut(|survey| expressions::constants_at_depth(survey, depth)))
    }

    fn fine_round(&mut self) -> Result<()> {
        self.drop_unused()?;
        self.one_at_a_time(by(fine_edits))
    }
}

fn fine_edits(survey: &Survey) -> Vec<Edit> {
    let finders =
        [statements::all, functions::all, expressions::cuts, variables::all, types::all, expressions::literals];
    ranking::largest_first(survey, finders.iter().flat_map(|find| find(survey)).collect())
}
