//! From all the evidence on a program to its verdict and its findings.

use super::{Dispute, Evidence, Finding, Judgement, Reading, doubt_from_checks, right_behaviour};
use crate::model::{Behaviour, Signature, Verdict};
use crate::toolchain::{Configuration, Group, Toolchain};

const NEVER_REPEATS: &str = "a failure did not show again";

impl Evidence {
    pub fn reading(&self, configuration: usize) -> Option<&Reading> {
        self.first.get(&configuration).map(|observation| &observation.reading)
    }

    /// What each binary of the group did, the reference's first.
    pub fn behaviours(&self, group: &Group) -> Vec<(usize, Behaviour)> {
        group.members.iter().filter_map(|member| Some((*member, self.reading(*member)?.behaviour()?))).collect()
    }

    pub fn right_behaviour(
        &self,
        toolchain: &Toolchain,
        group: &Group,
        dispute: &Dispute,
    ) -> Result<Behaviour, String> {
        let behaviours = self.behaviours(group);
        let members: Vec<_> =
            behaviours.iter().map(|(member, did)| (&toolchain.configurations[*member], *did)).collect();
        if dispute.reference_reruns.iter().filter_map(Reading::behaviour).any(|rerun| rerun != behaviours[0].1) {
            return Err("the reference's own output varies between runs".into());
        }
        Ok(right_behaviour(&members, &dispute.witnesses, group.native)?)
    }
}

pub fn disagrees(evidence: &Evidence, group: &Group) -> bool {
    evidence.behaviours(group).windows(2).any(|pair| pair[0].1 != pair[1].1)
}

pub fn judge(evidence: &Evidence, toolchain: &Toolchain) -> Judgement {
    let mut findings = Vec::new();
    let mut doubts = Vec::new();
    for &index in evidence.first.keys() {
        match build_failure(evidence, toolchain, index) {
            Ok(Some(finding)) => add(&mut findings, finding),
            Ok(None) => {}
            Err(doubt) => doubts.push(doubt),
        }
    }
    for (number, group) in toolchain.groups.iter().enumerate() {
        let behaviours = evidence.behaviours(group);
        if let Some(dispute) = evidence.disputes.get(&number) {
            match wrong_code(evidence, toolchain, group, dispute) {
                Ok(found) => found.into_iter().for_each(|finding| add(&mut findings, finding)),
                Err(doubt) => doubts.push(doubt),
            }
        } else if matches!(behaviours.first(), Some((_, Behaviour::Crashed { .. }))) {
            doubts.push("the program itself crashes".into());
        }
    }
    findings.sort_by_key(|finding| finding.signature.kind);
    let (verdict, reason) = if let Some(finding) = findings.first() {
        (finding.signature.kind, None)
    } else if let Some(doubt) = doubts.into_iter().next() {
        (Verdict::Inconclusive, Some(doubt))
    } else if let Some(reason) = nothing_to_judge(evidence, toolchain) {
        (Verdict::Skipped, Some(reason.into()))
    } else {
        (Verdict::Pass, None)
    };
    Judgement { verdict, reason, findings }
}

fn add(findings: &mut Vec<Finding>, new: Finding) {
    match findings.iter_mut().find(|finding| finding.signature == new.signature) {
        Some(finding) => finding.failing.extend(new.failing),
        None => findings.push(new),
    }
}

/// In how many of all tries a failure showed, or `None` if it was tried again and never did.
fn rate(evidence: &Evidence, index: usize, shows: impl Fn(&Reading) -> bool) -> Option<(usize, usize)> {
    let repeats = evidence.repeats.get(&index).map_or(&[][..], Vec::as_slice);
    let again = repeats.iter().filter(|reading| shows(reading)).count();
    (repeats.is_empty() || again > 0).then_some((again + 1, repeats.len() + 1))
}

fn build_failure(evidence: &Evidence, toolchain: &Toolchain, index: usize) -> Result<Option<Finding>, String> {
    let configuration = &toolchain.configurations[index];
    let reading = &evidence.first[&index].reading;
    if let Reading::Disturbed(how) = reading {
        return Err(how.clone());
    }
    let Some(signature) = reading.signature(configuration) else { return Ok(None) };
    if reading.is_refusal() && evidence.reference_accepts.get(&index) != Some(&true) {
        return Ok(None);
    }
    // A memory error need not crash in the same place twice.
    let same_kind = |again: &Reading| again.signature(configuration).is_some_and(|again| again.kind == signature.kind);
    let rate = rate(evidence, index, same_kind).ok_or(NEVER_REPEATS)?;
    Ok(Some(Finding { signature, failing: vec![index], rate, right: None }))
}

fn wrong_code(
    evidence: &Evidence,
    toolchain: &Toolchain,
    group: &Group,
    dispute: &Dispute,
) -> Result<Vec<Finding>, String> {
    let right = evidence.right_behaviour(toolchain, group, dispute)?;
    if let Some(doubt) = doubt_from_checks(&dispute.checks, right, &dispute.witnesses) {
        return Err(doubt);
    }
    let configuration = |index: usize| &toolchain.configurations[index];
    let is_wrong = |reading: &Reading| reading.behaviour().is_some_and(|behaviour| behaviour != right);
    let (agreeing, mut wrong): (Vec<_>, Vec<_>) =
        evidence.behaviours(group).into_iter().partition(|(_, did)| *did == right);
    wrong.retain(|(index, _)| dispute.with_exact_floats.get(index).is_none_or(is_wrong));
    if wrong.is_empty() {
        return Err("floating-point results differ, as the flags allow".into());
    }
    let agreeing_witnesses = dispute.witnesses.iter().filter(|(_, reading)| reading.behaviour() == Some(right));
    let gets_it_right =
        agreeing.iter().map(|(index, _)| configuration(*index)).chain(agreeing_witnesses.map(|(who, _)| who)).next();

    // One program's failures in one family are taken for one fault, named by the lowest level that shows it.
    wrong.sort_by_key(|(index, _)| (&configuration(*index).family, configuration(*index).level()));
    let mut findings: Vec<Finding> = Vec::new();
    for (index, behaviour) in wrong {
        let Some(rate) = rate(evidence, index, is_wrong) else { continue };
        match findings.last_mut().filter(|finding| finding.signature.family == configuration(index).family) {
            Some(finding) => finding.failing.push(index),
            None => {
                let signature = wrong_code_signature(configuration(index), behaviour);
                findings.push(Finding { signature, failing: vec![index], rate, right: gets_it_right.cloned() });
            }
        }
    }
    if findings.is_empty() { Err(NEVER_REPEATS.into()) } else { Ok(findings) }
}

fn wrong_code_signature(configuration: &Configuration, behaviour: Behaviour) -> Signature {
    let symptom = match behaviour {
        Behaviour::Ended { .. } => "wrong output",
        Behaviour::Crashed { .. } => "binary crashes",
        Behaviour::Endless => "binary never ends",
    };
    let text = format!("{symptom} at {} on {}", configuration.level(), configuration.architecture());
    Signature { kind: Verdict::WrongCode, family: configuration.family.clone(), text }
}

fn nothing_to_judge(evidence: &Evidence, toolchain: &Toolchain) -> Option<&'static str> {
    let readings = || evidence.first.iter().map(|(index, seen)| (&toolchain.configurations[*index], &seen.reading));
    let excuse = readings().find_map(|(_, reading)| match reading {
        Reading::Excused(why) => Some(*why),
        Reading::CutShort => Some("its compile was cut short, as hangs have had their share of the time"),
        _ => None,
    });
    if readings().any(|(_, reading)| *reading == Reading::Ran(Behaviour::Endless)) {
        Some("it does not end")
    } else if readings().any(|(_, reading)| matches!(reading, Reading::Unlinkable(_))) {
        Some("it does not link")
    } else if !readings().any(|(configuration, reading)| configuration.under_test && reading.built()) {
        excuse.or(Some("no compiler accepts it"))
    } else if readings().any(|(_, reading)| reading.is_refusal()) {
        Some("the reference does not accept it")
    } else {
        let reference_excused = |group: &Group| matches!(evidence.reading(group.members[0]), Some(Reading::Excused(_)));
        excuse.filter(|_| toolchain.groups.iter().any(reference_excused))
    }
}
