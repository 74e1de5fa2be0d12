//! A program as a tree, with what the checker and the interpreter make of it. Most bad candidates end here.

use super::pack;
use crate::c::edits::tidy::{Roots, drop_unused, tidy};
use crate::c::edits::{Edit, Nodes};
use crate::c::syntax::{Declaration, Item, ItemKind, Stmt, StmtKind, Storage, TypeKind, Unit};
use crate::c::{CheckError, Dialect, Exit, Limits, Outcome, Program, Target};
use crate::case::{Behaviour, TestCase};
use crate::lexer::{Lexeme, lexemes};
use crate::process::Runner;
use crate::reduce::Known;
use crate::reduce::search::Form;

/// Any candidate may take this many steps.
const FEWEST_STEPS: u64 = 20_000;

/// What all the candidates of one reduction share.
#[derive(Clone)]
pub struct Model {
    target: Target,
    dialect: Dialect,
    pub runs: bool,
    interprets: bool,
    /// False if the failure needs something that nothing uses.
    pub drops_unused: bool,
}

impl Model {
    pub fn new(semantics: Option<(Target, Dialect)>, runs: bool) -> Self {
        let interprets = runs && semantics.is_some();
        // Types and declarations are checked alike for any target.
        let (target, dialect) = semantics.unwrap_or((Target::X86_64, Dialect::default()));
        Self { target, dialect, runs, interprets, drops_unused: true }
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
    pub fn first(units: Vec<Unit>, model: Model, runner: &Runner) -> Option<Self> {
        Self::new(units, model, None, runner)
    }

    fn new(mut units: Vec<Unit>, model: Model, best: Option<&Self>, runner: &Runner) -> Option<Self> {
        if model.drops_unused {
            drop_unused(&mut units, if model.runs { Roots::Main } else { Roots::Exported });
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
            violations: violations + items().filter(|item| is_outdated(item)).count(),
            typedefs: items().filter_map(Item::declaration).filter(|item| item.storage == Storage::Typedef).count(),
            weight: weight(&text),
            bytes: text.len(),
        };
        if best.is_some_and(|best| measure >= best.measure) {
            return None;
        }
        let mut known = if checked.is_ok() && !model.runs { Known::Valid } else { Known::Nothing };
        if let Some(program) = checked.ok().filter(|_| model.interprets) {
            match run(&program, best.and_then(Self::most_steps), runner) {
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

    fn edited(&self, edits: &[&Edit], best: &Self, runner: &Runner) -> Option<Self> {
        let units = Nodes::of(&self.units).apply(edits.iter().copied().flatten());
        Self::new(units, self.model.clone(), Some(best), runner)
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
fn run(program: &Program<'_>, earlier_limit: Option<u64>, runner: &Runner) -> (Outcome, u64) {
    let is_cancelled = || runner.ensure_may_go_on().is_err();
    let most = earlier_limit.unwrap_or(Limits::default().steps);
    let mut steps = FEWEST_STEPS;
    loop {
        let outcome = program.run(Limits { steps, is_cancelled: Some(&is_cancelled), ..Limits::default() });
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

/// What the checker lets pass: a function without a prototype, or one that can end without the value it promises.
fn is_outdated(item: &Item) -> bool {
    let Some(signature) = item.declaration().and_then(Declaration::signature) else { return false };
    let can_end_silently = match &item.kind {
        ItemKind::Function(function) if function.declaration.name.as_deref() != Some("main") => {
            function.body.last().is_none_or(can_fall_through)
        }
        _ => false,
    };
    !signature.prototype || (can_end_silently && signature.result.kind != TypeKind::Void)
}

fn can_fall_through(stmt: &Stmt) -> bool {
    match &stmt.kind {
        StmtKind::Return(_) | StmtKind::Goto(_) => false,
        StmtKind::Block(block) => block.last().is_none_or(can_fall_through),
        StmtKind::If(_, then, Some(otherwise)) => can_fall_through(then) || can_fall_through(otherwise),
        _ => true,
    }
}
