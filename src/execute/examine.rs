//! The order in which a program meets the configurations.

use std::time::Duration;

use anyhow::Result;

use super::confirm::{confirm_build_failures, excuse_bad_mixes};
use super::{Goal, Subject, dispute};
use crate::model::{Behaviour, Ration, Signature, Step};
use crate::oracle::{self, Evidence, Judgement, Observation, Reading};
use crate::process::Crew;
use crate::toolchain::{Group, Toolchain};

pub struct Examination {
    pub evidence: Evidence,
    pub judgement: Judgement,
    /// CPU time beyond that of the steps: repeats, second opinions and sanitizers.
    pub confirming: Duration,
}

impl Examination {
    /// For a program that could not be had.
    pub fn of_nothing(reason: &str) -> Self {
        Self { evidence: Evidence::default(), judgement: Judgement::skipped(reason), confirming: Duration::ZERO }
    }

    /// What the program does under the first ABI, if it ends and every binary agrees.
    pub fn agreed_behaviour(&self, toolchain: &Toolchain) -> Option<Behaviour> {
        let group = toolchain.groups.first().filter(|group| !oracle::disagrees(&self.evidence, group))?;
        self.evidence.behaviours(group).first().map(|(_, behaviour)| *behaviour).filter(|behaviour| behaviour.ended())
    }

    /// Whatever part of `total` the steps did not take was spent confirming.
    pub(super) fn costing(self, total: Duration) -> Self {
        let testing = self.evidence.first.values().flat_map(|seen| seen.trial.times()).sum();
        Self { confirming: total.saturating_sub(testing), ..self }
    }

    pub fn steps(&self) -> Vec<Step> {
        let step = |(index, seen): (&usize, &Observation)| {
            Step(*index, seen.reading.upshot(), seen.trial.times().map(|time| time.as_micros() as u64))
        };
        self.evidence.first.iter().map(step).collect()
    }
}

/// Names the bugs that earlier programs have confirmed: a crash with the same words needs no repeat.
pub type IsConfirmed<'a> = &'a dyn Fn(&Signature) -> bool;

pub fn examine(crew: &mut Crew, subject: Subject<'_>, is_confirmed: IsConfirmed<'_>) -> Result<Examination> {
    let before = crew.spent();
    let evidence = first_pass(crew, subject, &Ration::default())?;
    Ok(conclude(crew, subject, evidence, is_confirmed)?.costing(crew.spent() - before))
}

/// Confirms whatever a first pass found, and has it judged.
pub(super) fn conclude(
    crew: &mut Crew,
    subject: Subject<'_>,
    mut evidence: Evidence,
    is_confirmed: IsConfirmed<'_>,
) -> Result<Examination> {
    let toolchain = subject.toolchain;
    excuse_bad_mixes(crew.lead(), subject, &mut evidence)?;
    confirm_build_failures(crew, subject, is_confirmed, &mut evidence)?;
    for (number, group) in toolchain.groups.iter().enumerate() {
        if oracle::disagrees(&evidence, group) {
            dispute::settle(crew, subject, number, &mut evidence)?;
        }
    }
    Ok(Examination { judgement: oracle::judge(&evidence, toolchain), evidence, confirming: Duration::ZERO })
}

/// Each configuration of the ration once.
pub(super) fn first_pass(crew: &mut Crew, subject: Subject<'_>, ration: &Ration) -> Result<Evidence> {
    let toolchain = subject.toolchain;
    let mut pass = FirstPass { crew, subject, ration, evidence: Evidence::default() };
    for group in &toolchain.groups {
        pass.try_group(group)?;
    }
    let compile_only =
        (0..toolchain.configurations.len()).filter(|index| toolchain.configurations[*index].runs.is_none());
    pass.observe(&compile_only.collect::<Vec<_>>(), Goal::Compile)?;
    Ok(pass.evidence)
}

struct FirstPass<'a> {
    crew: &'a mut Crew,
    subject: Subject<'a>,
    ration: &'a Ration,
    evidence: Evidence,
}

impl FirstPass<'_> {
    fn observe(&mut self, which: &[usize], goal: Goal) -> Result<()> {
        let (subject, ration) = (self.subject, self.ration);
        let which: Vec<usize> = which.iter().copied().filter(|index| ration.has(*index)).collect();
        let seen = self.crew.map(&which, |runner, index| {
            let configuration = &subject.toolchain.configurations[*index];
            let Some(cut) = ration.cut_of(*index) else { return subject.observe(runner, configuration, goal) };
            let mut hasty = subject.toolchain.clone();
            hasty.limits.compile = cut;
            let mut seen = Subject { toolchain: &hasty, ..subject }.observe(runner, configuration, goal)?;
            if seen.reading == Reading::Hung {
                seen.reading = Reading::CutShort;
            }
            Ok(seen)
        })?;
        self.evidence.first.extend(which.into_iter().zip(seen));
        Ok(())
    }

    fn try_group(&mut self, group: &Group) -> Result<()> {
        let toolchain = self.subject.toolchain;
        let screen = Goal::Run(toolchain.limits.run());
        let reference = &toolchain.configurations[group.members[0]];
        let known = self.subject.program.known.as_ref().filter(|(abi, _)| *abi == toolchain.abi_of(group));
        if let Some((_, known)) = known.filter(|_| !reference.under_test) {
            self.observe(&group.members[1..], screen)?;
            if group.members[1..].iter().any(|member| self.evidence.reading(*member) != Some(&Reading::Ran(*known))) {
                self.observe(&group.members[..1], screen)?;
            }
            return Ok(());
        }
        // The first binary to be built shows whether the program ends. That is the reference's, unless it crashed.
        for (tried, member) in group.members.iter().enumerate() {
            self.observe(&[*member], screen)?;
            let Some(seen) = self.evidence.first.get(member) else { continue };
            let goal = match &seen.reading {
                Reading::Ran(Behaviour::Endless) if toolchain.compile_endless => Goal::Compile,
                Reading::Ran(Behaviour::Endless) => return Ok(()),
                Reading::Disturbed(_) if seen.trial.run.is_some() => return Ok(()),
                Reading::Ran(_) => self.subject.first_goal(seen),
                Reading::Refused(_) | Reading::Unlinkable(_) | Reading::Excused(_) => Goal::Compile,
                _ => continue,
            };
            return self.observe(&group.members[tried + 1..], goal);
        }
        Ok(())
    }
}
