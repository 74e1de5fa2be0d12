//! The order in which a program meets the configurations, each once.

use anyhow::Result;

use super::mutant::compiler_of;
use super::{ConfigurationChoice, Goal, Subject};
use crate::case::Behaviour;
use crate::compilers::{ConfigurationId, Group};
use crate::oracle::{Evidence, TrialResult};
use crate::process::RunnerPool;

/// The interpreter's first turn gets this many steps for each second that a binary may run. A program that needs more
/// is cheaper to build and run.
const STEPS_FOR_A_SECOND: f64 = 1e7;

pub fn first_pass(runners: &mut RunnerPool, subject: Subject<'_>, choice: &ConfigurationChoice) -> Result<Evidence> {
    let toolchain = subject.toolchain;
    let mut pass = FirstPass { runners, subject, choice, evidence: Evidence::default() };
    if subject.case.mutant.is_some() {
        return pass.try_mutant().map(|()| pass.evidence);
    }
    for group in toolchain.groups.iter().filter(|group| group.members.iter().any(|id| choice.has(*id))) {
        pass.try_group(group)?;
    }
    let compile_only: Vec<_> = toolchain.ids().filter(|id| toolchain[*id].runs.is_none() && choice.has(*id)).collect();
    pass.observe(&compile_only, Goal::Compile)?;
    Ok(pass.evidence)
}

struct FirstPass<'a> {
    runners: &'a mut RunnerPool,
    subject: Subject<'a>,
    choice: &'a ConfigurationChoice,
    evidence: Evidence,
}

impl FirstPass<'_> {
    fn observe(&mut self, which: &[ConfigurationId], goal: Goal) -> Result<()> {
        let (subject, choice) = (self.subject, self.choice);
        let seen = self.runners.map(which, |runner, id| {
            let configuration = &subject.toolchain[*id];
            // With link-time optimisation, most of the compiler runs in the link.
            let goal = if goal == Goal::Compile && configuration.needs_own_linker() { Goal::Link } else { goal };
            let Some(cut) = choice.cut_of(*id) else { return subject.observe(runner, configuration, goal) };
            let mut seen = subject.with_compile_limit(cut).observe(runner, configuration, goal)?;
            if seen.result == TrialResult::Hung {
                seen.result = TrialResult::CutShort;
            }
            Ok(seen)
        })?;
        self.evidence.first.extend(which.iter().copied().zip(seen));
        Ok(())
    }

    fn try_group(&mut self, group: &Group) -> Result<()> {
        let Subject { toolchain, case, settings } = self.subject;
        let (reference, screen) = (group.reference(), Goal::Run(settings.run));
        let mut chosen = group.members.clone();
        chosen.retain(|id| self.choice.has(*id));
        let under_test =
            |ids: &[ConfigurationId]| Vec::from_iter(ids.iter().copied().filter(|id| toolchain[*id].under_test));
        if let Some(expected) = case.expected(&toolchain.abi_of(group)) {
            self.evidence.expected.insert(reference, expected);
            return self.observe(&under_test(&chosen), screen);
        }

        let (before, steps) = (self.runners.spent(), settings.run.as_secs_f64() * STEPS_FOR_A_SECOND);
        let interpretation = self.subject.interpret_for(self.runners.first(), group, steps as u64)?;
        self.evidence.interpreting += self.runners.spent() - before;
        let (undefined, mut open): (Vec<_>, Vec<_>) =
            chosen.iter().partition(|id| interpretation.undefined_for(&toolchain[**id]).is_some());
        let is_known = interpretation.behaviour().is_some();
        if !is_known && !open.contains(&reference) && interpretation.undefined_for(&toolchain[reference]).is_none() {
            open.insert(0, reference);
        }
        self.evidence.interpreted.insert(reference, interpretation);
        // A compiler may not crash on an undefined program either.
        self.observe(&under_test(&undefined), Goal::Compile)?;
        if is_known { self.observe(&under_test(&open), screen) } else { self.compare_with_reference(&open) }
    }

    /// A mutant needs no reference: it is run only if the interpreter knows its output.
    fn try_mutant(&mut self) -> Result<()> {
        let Subject { toolchain, settings, .. } = self.subject;
        let (chosen, before) = (self.subject.configurations_for_mutant(self.choice), self.runners.spent());
        for group in toolchain.groups.iter().filter(|group| group.members.iter().any(|id| chosen.contains(id))) {
            let answer = self.subject.mutant_answer(self.runners.first(), group)?;
            self.evidence.interpreted.extend(answer.map(|answer| (group.reference(), answer)));
        }
        self.evidence.interpreting += self.runners.spent() - before;
        // The compilers that have refused it, which they would at their other levels too.
        let mut refusing = Vec::new();
        for id in chosen {
            let configuration = &toolchain[id];
            if refusing.contains(&compiler_of(configuration)) {
                continue;
            }
            let is_known = toolchain.group_of(id).is_some_and(|group| self.evidence.verified(group).is_some());
            let goal = if is_known { Goal::Run(settings.run) } else { Goal::Compile };
            match self.subject.try_briefly(self.runners.first(), configuration, goal)? {
                Some(seen) => drop(self.evidence.first.insert(id, seen)),
                None => self.observe(&[id], goal)?,
            }
            if matches!(self.evidence.first[&id].result, TrialResult::Refused(_) | TrialResult::Excused(_)) {
                refusing.push(compiler_of(configuration));
            }
        }
        Ok(())
    }

    /// The first binary to be built shows whether the program ends. That is the reference's, unless it crashed.
    fn compare_with_reference(&mut self, members: &[ConfigurationId]) -> Result<()> {
        let settings = self.subject.settings;
        for (tried, member) in members.iter().enumerate() {
            self.observe(&[*member], Goal::Run(settings.run))?;
            let seen = &self.evidence.first[member];
            let goal = match &seen.result {
                TrialResult::Ran(Behaviour::Endless) if !settings.compile_endless => return Ok(()),
                TrialResult::Ran(Behaviour::Endless) => Goal::Compile,
                TrialResult::Disturbed(_) if seen.trial.run.is_some() => Goal::Compile,
                TrialResult::Ran(_) => Goal::Run(settings.run.max(seen.trial.last().cpu * 3)),
                TrialResult::Refused(_) | TrialResult::Unlinkable(_) | TrialResult::Excused(_) => Goal::Compile,
                _ => continue,
            };
            return self.observe(&members[tried + 1..], goal);
        }
        Ok(())
    }
}
