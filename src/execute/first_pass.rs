//! The order in which a program meets the configurations, each once.

use anyhow::Result;

use super::{ConfigurationChoice, Goal, Subject};
use crate::case::Behaviour;
use crate::compilers::{ConfigurationId, Group};
use crate::oracle::{Evidence, TrialResult};
use crate::process::RunnerPool;

pub fn first_pass(runners: &mut RunnerPool, subject: Subject<'_>, choice: &ConfigurationChoice) -> Result<Evidence> {
    let toolchain = subject.toolchain;
    let mut pass = FirstPass { runners, subject, choice, evidence: Evidence::default() };
    for group in &toolchain.groups {
        pass.try_group(group)?;
    }
    let compile_only: Vec<_> = toolchain.ids().filter(|id| toolchain[*id].runs.is_none()).collect();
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
        let which: Vec<ConfigurationId> = which.iter().copied().filter(|id| choice.has(*id)).collect();
        let seen = self.runners.map(&which, |runner, id| {
            let configuration = &subject.toolchain[*id];
            let Some(cut) = choice.cut_of(*id) else { return subject.observe(runner, configuration, goal) };
            let mut seen = subject.with_compile_limit(cut).observe(runner, configuration, goal)?;
            if seen.result == TrialResult::Hung {
                seen.result = TrialResult::CutShort;
            }
            Ok(seen)
        })?;
        self.evidence.first.extend(which.into_iter().zip(seen));
        Ok(())
    }

    fn try_group(&mut self, group: &Group) -> Result<()> {
        let Subject { toolchain, case, settings } = self.subject;
        let screen = Goal::Run(settings.run);
        if let Some(expected) = case.expected(&toolchain.abi_of(group)) {
            self.evidence.expected.insert(group.reference(), expected);
            self.observe(&group.members[1..], screen)?;
            let is_amiss = |seen: &TrialResult| *seen != TrialResult::Ran(expected);
            if toolchain[group.reference()].under_test
                || group.members.iter().filter_map(|member| self.evidence.result(*member)).any(is_amiss)
            {
                self.observe(&group.members[..1], screen)?;
            }
            return Ok(());
        }
        // The first binary to be built shows whether the program ends. That is the reference's, unless it crashed.
        for (tried, member) in group.members.iter().enumerate() {
            self.observe(&[*member], screen)?;
            let Some(seen) = self.evidence.first.get(member) else { continue };
            let goal = match &seen.result {
                TrialResult::Ran(Behaviour::Endless) if !settings.compile_endless => return Ok(()),
                TrialResult::Ran(Behaviour::Endless) => Goal::Compile,
                TrialResult::Disturbed(_) if seen.trial.run.is_some() => Goal::Compile,
                TrialResult::Ran(_) => Goal::Run(settings.run.max(seen.trial.last().cpu * 3)),
                TrialResult::Refused(_) | TrialResult::Unlinkable(_) | TrialResult::Excused(_) => Goal::Compile,
                _ => continue,
            };
            return self.observe(&group.members[tried + 1..], goal);
        }
        Ok(())
    }
}
