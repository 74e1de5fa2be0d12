//! Makes one test: drafts it, runs and repairs it until it is defined, and finds more inputs for it.

use super::build::{self, Draft};
use super::draw::Draw;
use super::driver::{STEP, step_function};
use super::inputs::Rows;
use super::literals::value_of;
use super::platforms::{Platform, Platforms};
use super::policy::Policy;
use super::repair::{Edit, Repairer};
use crate::c::{Dialect, Halt, Limits, Program, Session};
use crate::config::Theme;

/// Drafts for one test. Only targets that differ much need more than a few.
const MOST_DRAFTS: u32 = 200;
const MOST_ROUNDS: u32 = 24;
/// These bound the time that a test takes to make and to run.
const STEPS_OF_A_CALL: u64 = 16_000;
const STEPS_OF_A_TEST: u64 = 14_000;
/// What a call costs besides its steps.
const STEPS_BETWEEN_CALLS: u64 = 150;
const MOST_REFUSED_ROWS: u32 = 14;

/// A test whose result is the same on every platform that has its features.
pub struct Subtest {
    pub draft: Draft,
    pub rows: Vec<Vec<i128>>,
    pub expected: u64,
}

/// What one check and run of a draft led to.
enum Round {
    Repair(Edit),
    /// A row that the test is not worth repairing for.
    DropRow(usize),
    FillConstants,
    FillProbes,
    Finished(u64),
}

/// The calls that a test has had so far.
struct Calls<'p> {
    session: Session<'p>,
    sum: u64,
    steps: u64,
}

impl<'p> Calls<'p> {
    fn start(program: &'p Program<'p>, choose: Option<crate::c::Choose<'p>>) -> Option<Self> {
        let limits = Limits { call_depth: 80, memory: 1 << 20, ..Limits::default() };
        Some(Self { session: Session::start(program, limits, choose).ok()?, sum: 0, steps: 0 })
    }

    fn add(&mut self, row: &[i128], most_steps: u64) -> Result<(), Halt<'p>> {
        let (sum, steps) = self.session.call(STEP, &[&[self.sum.into()], row].concat(), most_steps)?;
        (self.sum, self.steps) = (sum as u64, self.steps + steps + STEPS_BETWEEN_CALLS);
        Ok(())
    }
}

struct Maker<'m> {
    draw: &'m mut Draw,
    policy: &'m Policy,
    platform: &'m Platform,
    draft: Draft,
    rows: Vec<Vec<i128>>,
    has_all_rows: bool,
}

impl Subtest {
    /// None if no draft would do.
    pub fn generate(seed: u64, number: u32, theme: Option<Theme>, platforms: &Platforms) -> Option<Self> {
        let mut draw = Draw::new(seed, number.into());
        // Each platform has its turn, so that each gets tests with all its features.
        let turn = number as usize % platforms.all.len();
        let platform = &platforms.all[turn];
        (0..MOST_DRAFTS).find_map(|_| {
            let policy = Policy::draw(&mut draw, theme, platform, platforms);
            let draft = build::draft(&format!("t{number}"), &mut draw, &policy, platform);
            let mut test =
                Maker { draw: &mut draw, policy: &policy, platform, draft, rows: Vec::new(), has_all_rows: false }
                    .finish()?;
            let others = platforms.all.iter().enumerate().filter(|(index, _)| *index != turn).map(|(_, other)| other);
            test.keep_rows_that_agree(platform, others.collect())?;
            test.draft.unit.items.pop();
            Some(test)
        })
    }

    /// The sum after each row, up to the first that is not defined there.
    pub fn sums_on(&self, platform: &Platform) -> Option<Vec<u64>> {
        let program = check(&self.draft, platform)?;
        let mut calls = Calls::start(&program, None)?;
        Some(self.rows.iter().map_while(|row| calls.add(row, STEPS_OF_A_CALL).ok().map(|()| calls.sum)).collect())
    }

    fn keep_rows_that_agree(&mut self, own: &Platform, mut others: Vec<&Platform>) -> Option<()> {
        others.retain(|other| other.features.contains(self.draft.features));
        if others.is_empty() {
            return Some(());
        }
        let mut sums = self.sums_on(own)?;
        for other in others {
            let agreeing = sums.iter().zip(self.sums_on(other)?).take_while(|(own, other)| **own == *other).count();
            sums.truncate(agreeing);
        }
        self.rows.truncate(sums.len());
        self.expected = *sums.last()?;
        Some(())
    }
}

fn check<'d>(draft: &'d Draft, platform: &Platform) -> Option<Program<'d>> {
    Program::check_strictly(std::slice::from_ref(&draft.unit), &platform.target, Dialect::default()).ok()
}

impl Maker<'_> {
    fn finish(mut self) -> Option<Subtest> {
        let step = step_function(&self.draft);
        self.draft.unit.items.push(step.into());
        let source =
            Rows { inputs: &self.draft.inputs, magnitudes: &self.policy.inputs, target: &self.platform.target };
        self.rows = (0..self.policy.repaired_rows).map(|_| source.usual(self.draw, &self.draft.constants)).collect();
        for round in 0..MOST_ROUNDS {
            match self.round(round)? {
                Round::Finished(expected) => return Some(Subtest { draft: self.draft, rows: self.rows, expected }),
                Round::FillConstants => self.draft.open.fill(&mut self.draft.unit, false),
                Round::FillProbes => self.draft.open.fill(&mut self.draft.unit, true),
                Round::DropRow(row) => drop(self.rows.remove(row)),
                Round::Repair(edit) => edit.apply(&mut self.draft, self.draw)?,
            }
            self.draft.open.forget_seen();
        }
        None
    }

    fn round(&mut self, round: u32) -> Option<Round> {
        let Self { draw, policy, platform, draft, rows, has_all_rows } = self;
        let program = check(draft, platform)?;
        let choose = |number, left, kind| draft.open.choose(number, left, kind);
        let mut calls = Calls::start(&program, Some(&choose))?;
        let mut most_steps = if policy.is_regular { STEPS_OF_A_CALL } else { STEPS_OF_A_CALL / 2 };
        for (index, row) in rows.iter().enumerate() {
            if let Err(halt) = calls.add(row, most_steps) {
                let repairer = Repairer { draw, program: &program, target: &platform.target, is_late: round >= 8 };
                let is_in_test = halt.item + 1 < draft.unit.items.len();
                let edit =
                    repairer.edit_for(halt).filter(|edit| is_in_test && (index == 0 || edit.is_gentle() && round < 12));
                return edit.map(Round::Repair).or((index > 0).then_some(Round::DropRow(index)));
            }
            most_steps = if *has_all_rows { most_steps } else { most_steps.min(3 * calls.steps + 1500) };
            if calls.steps > STEPS_OF_A_TEST {
                rows.truncate(index + 1);
                break;
            }
        }
        if draft.open.has_open(false) {
            return Some(Round::FillConstants);
        }
        if std::mem::replace(has_all_rows, true) {
            return Some(Round::Finished(calls.sum));
        }
        draft.open.end_call(true);

        let tests = &draft.unit.items[..draft.unit.items.len() - 1];
        let functions = tests.iter().filter(|item| matches!(item.kind, crate::c::syntax::ItemKind::Function(_)));
        let constants: Vec<i128> = functions.flat_map(|item| item.exprs()).filter_map(value_of).collect();
        let source = Rows { inputs: &draft.inputs, magnitudes: &policy.inputs, target: &platform.target };
        let mut refused = 0;
        while rows.len() < policy.rows && calls.steps < STEPS_OF_A_TEST && refused < MOST_REFUSED_ROWS {
            // The open constants were set for the first row, so its neighbours turn comparisons round.
            let base = if draw.chance(40) { &rows[0] } else { draw.pick(rows)? };
            let row = source.varied(draw, base, &constants);
            if rows.contains(&row) {
                refused += 1;
            } else if let Err(halt) = calls.add(&row, most_steps) {
                refused += if halt.is_endless { 5 } else { 1 };
                draft.open.end_call(false);
            } else {
                rows.push(row);
                draft.open.end_call(true);
            }
        }
        // A draft costs far less to make than to compile, and code that never runs can show little.
        if calls.session.coverage(STEP) < policy.least_coverage {
            return None;
        }
        Some(if draft.open.has_open(true) { Round::FillProbes } else { Round::Finished(calls.sum) })
    }
}
