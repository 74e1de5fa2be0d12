//! A program as a tree, with what the checker and the interpreter make of it. Most bad candidates end here.

use super::{lints, pack, ranking};
use crate::c::edits::tidy::{Roots, drop_unused_items, drop_unused_locals, tidy};
use crate::c::edits::{Edit, Nodes};
use crate::c::syntax::{Item, Storage, Unit};
use crate::c::{CheckError, Dialect, Exit, Limits, Outcome, Program, Target};
use crate::case::{Behaviour, TestCase};
use crate::lexer::{Lexeme, lexemes};
use crate::reduce::Known;
use crate::reduce::search::{Form, IsCancelled};

/// Any candidate may take this many steps.
const FEWEST_STEPS: u64 = 20_000;

/// What all the candidates of one reduction share.
#[derive(Clone)]
pub struct Model {
    target: Target,
    dialect: Dialect,
    pub runs: bool,
    interprets: bool,
    pub drops: Unused,
}

/// What goes from each candidate once nothing uses it. Some failures need what nothing uses.
#[derive(Clone, Copy, PartialEq)]
pub enum Unused {
    ItemsAndLocals,
    Items,
    Nothing,
}

impl Model {
    pub fn new(semantics: Option<(Target, Dialect)>, runs: bool) -> Self {
        let interprets = runs && semantics.is_some();
        // Types and declarations are checked alike for any target.
        let (target, dialect) = semantics.unwrap_or((Target::X86_64, Dialect::default()));
        Self { target, dialect, runs, interprets, drops: Unused::ItemsAndLocals }
    }

    pub fn check<'t>(&self, units: &'t [Unit]) -> Result<Program<'t>, CheckError> {
        Program::check(units, &self.target, self.dialect)
    }
}

/// How far the checker and the interpreter vouch for a program. An edit may never lower it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Standing {
    Invalid,
    NotModelled,
    Checked,
    Defined,
}

/// Each edit has to lower this, so the search ends. The earlier fields count first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Measure {
    /// The things in it that modern C forbids.
    violations: usize,
    typedefs: usize,
    weight: usize,
    bytes: usize,
}

pub struct Tree {
    pub units: Vec<Unit>,
    pub model: Model,
    text: String,
    standing: Standing,
    measure: Measure,
    known: Known,
}

impl Tree {
    /// `None` if it is meant to run, and has no one right output.
    pub fn first(units: Vec<Unit>, model: Model, is_cancelled: IsCancelled<'_>) -> Option<Self> {
        Self::new(units, model, None, is_cancelled)
    }

    fn new(mut units: Vec<Unit>, model: Model, best: Option<&Self>, is_cancelled: IsCancelled<'_>) -> Option<Self> {
        if model.drops == Unused::ItemsAndLocals {
            drop_unused_locals(&mut units);
        }
        if model.drops != Unused::Nothing {
            drop_unused_items(&mut units, if model.runs { Roots::Main } else { Roots::Exported });
        }
        tidy(&mut units);
        units.retain(|unit| !unit.items.is_empty());
        let checked = model.check(&units);
        let (mut standing, violations) = match &checked {
            Ok(program) => {
                let is_incomplete = model.runs && program.missing_definition().is_some();
                (Standing::Checked, program.violations().len() + usize::from(is_incomplete))
            }
            Err(error) => (if error.is_invalid { Standing::Invalid } else { Standing::NotModelled }, 0),
        };
        if units.is_empty() || best.is_some_and(|best| standing < best.standing && checked.is_err()) {
            return None;
        }
        let text = print(&units)?;
        let items = || units.iter().flat_map(|unit| &unit.items);
        let measure = Measure {
            violations: violations + lints::count(&units, checked.as_ref().ok()),
            typedefs: items().filter_map(Item::declaration).filter(|item| item.storage == Storage::Typedef).count(),
            weight: weight(&text),
            bytes: text.len(),
        };
        if best.is_some_and(|best| measure >= best.measure) {
            return None;
        }
        let mut known = if checked.is_ok() && !model.runs { Known::Valid } else { Known::Nothing };
        if let Some(program) = checked.ok().filter(|_| model.interprets) {
            match run(&program, best.and_then(Self::most_steps), is_cancelled) {
                (Outcome::Defined { stdout, exit: Exit::Status(status) }, most_steps) => {
                    known = Known::Does { behaviour: Behaviour::printing(&stdout, status.into()), most_steps };
                    standing = Standing::Defined;
                }
                (Outcome::Unsupported(_) | Outcome::Endless, _) => {}
                _ => return None,
            }
        }
        best.is_none_or(|best| standing >= best.standing).then_some(Self {
            units,
            model,
            text,
            standing,
            measure,
            known,
        })
    }

    /// The same program, if it gains by dropping all that is unused.
    pub fn without_unused(&self, is_cancelled: IsCancelled<'_>) -> Option<Self> {
        let model = Model { drops: Unused::ItemsAndLocals, ..self.model.clone() };
        Self::new(self.units.clone(), model, Some(self), is_cancelled)
    }

    /// A bound on the interpreter's steps, if it calls the program defined.
    pub fn most_steps(&self) -> Option<u64> {
        if let Known::Does { most_steps, .. } = self.known { Some(most_steps) } else { None }
    }

    pub fn has_violations(&self) -> bool {
        self.measure.violations > 0
    }
}

impl Form for Tree {
    type Edit = Edit;

    fn text(&self) -> &str {
        &self.text
    }

    fn edited(&self, edits: &[&Edit], best: &Self, is_cancelled: IsCancelled<'_>) -> Option<Self> {
        let units = Nodes::of(&self.units).apply(edits.iter().copied().flatten());
        Self::new(units, self.model.clone(), Some(best), is_cancelled)
    }

    fn keys(&self, edits: &[Edit]) -> Vec<u64> {
        let nodes = Nodes::of(&self.units);
        edits.iter().map(|edit| ranking::key(&nodes, edit)).collect()
    }

    fn known(&self) -> Known {
        self.known
    }

    fn packed(candidates: &[&Self]) -> Option<String> {
        let can_share = candidates.iter().all(|candidate| candidate.known != Known::Nothing);
        can_share.then(|| pack::pack(candidates)).flatten()
    }
}

/// Many edits leave a loop without its end, so the limit on steps follows the program down. Gives a limit that did.
fn run(program: &Program<'_>, earlier_limit: Option<u64>, is_cancelled: IsCancelled<'_>) -> (Outcome, u64) {
    let most = earlier_limit.unwrap_or(Limits::default().steps);
    let mut steps = FEWEST_STEPS;
    loop {
        let outcome = program.run(Limits { steps, is_cancelled: Some(is_cancelled), ..Limits::default() });
        if outcome != Outcome::Endless || steps >= most {
            return (outcome, steps);
        }
        steps = most.min(steps * 8);
    }
}

/// With what it needs of its headers written out, so that no compile has to read them.
pub fn print(units: &[Unit]) -> Option<String> {
    let print = |unit: &Unit| {
        if unit.items.iter().all(|item| item.header.is_none()) {
            return unit.to_string();
        }
        Unit::from(unit.items.iter().map(|item| item.kind.clone().into()).collect::<Vec<Item>>()).to_string()
    };
    TestCase::join_units(units.iter().map(print).collect()).ok()
}

/// The length of a text once its names are short, but with 0 less than 1, and 1 less than a name.
fn weight(text: &str) -> usize {
    let weight = |(lexeme, place): (Lexeme, std::ops::Range<usize>)| match (lexeme, &text[place]) {
        (_, "0") => 1,
        (_, "1") => 2,
        (Lexeme::Name, name) if !name.starts_with("__") || !name.ends_with("__") => 4,
        (_, token) => 1 + 2 * token.len(),
    };
    lexemes(text.as_bytes()).map(weight).sum()
}
