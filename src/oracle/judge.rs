//! From all the evidence on a program to its verdict and its findings.

use super::agreement::right_behaviour;
use super::{AGAINST_THE_INTERPRETER, Dispute, Evidence, Reason, Signature, TrialResult, Validity, Verdict};
use crate::case::{Behaviour, TestCase};
use crate::compilers::{Configuration, ConfigurationId, Group, Toolchain};

pub const DOES_NOT_END: &str = "it does not end";

/// One bug, as one program shows it.
#[derive(Clone, Debug)]
pub struct Finding {
    pub signature: Signature,
    /// The first is the one to reproduce it with.
    pub failing: Vec<ConfigurationId>,
    /// In how many of how many tries it showed.
    pub rate: (usize, usize),
    /// For wrong code: a configuration that gets it right, and what that does.
    pub right: Option<(Configuration, Behaviour)>,
    /// For wrong code: whether it is the interpreter that says what is right, and not a vote.
    pub is_verified: bool,
    /// The names of the subtests that show it.
    pub subtests: Vec<String>,
    /// For a crash: the compiler should have refused the program.
    pub is_on_invalid_code: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Judgement {
    /// In order of precedence.
    pub findings: Vec<Finding>,
    /// Something was amiss that is not certainly a compiler's fault. A finding beside it does not explain it.
    pub doubt: Option<Reason>,
    /// Why some of what the program was given could not be judged.
    pub skip: Option<Reason>,
}

impl Judgement {
    pub fn verdict(&self) -> Verdict {
        match (self.findings.first(), &self.doubt, &self.skip) {
            (Some(finding), ..) => finding.signature.kind,
            (None, Some(_), _) => Verdict::Inconclusive,
            (None, None, Some(_)) => Verdict::Skipped,
            (None, None, None) => Verdict::Pass,
        }
    }

    pub fn reason(&self) -> Option<&Reason> {
        self.doubt.as_ref().or(self.skip.as_ref()).filter(|_| self.findings.is_empty())
    }

    fn take(&mut self, found: Result<Option<Finding>, Reason>) {
        match found {
            Ok(Some(new)) => match self.findings.iter_mut().find(|finding| finding.signature == new.signature) {
                Some(finding) => finding.failing.extend(new.failing),
                None => self.findings.push(new),
            },
            Ok(None) => {}
            Err(doubt) => drop(self.doubt.get_or_insert(doubt)),
        }
    }
}

impl Evidence {
    pub fn right_behaviour(
        &self,
        toolchain: &Toolchain,
        group: &Group,
        dispute: &Dispute,
    ) -> Result<Behaviour, Reason> {
        if let Some(objection) = &dispute.objection {
            return Err(objection.clone());
        }
        let behaviours = self.behaviours(group);
        let right = if let Some(verified) = self.verified(group) {
            // The interpreter can be wrong too.
            let witnesses = dispute.witnesses.iter().filter_map(|(_, result)| result.behaviour());
            let mut everyone = behaviours.iter().map(|(_, did)| *did).chain(witnesses);
            everyone.find(|did| *did == verified).ok_or(AGAINST_THE_INTERPRETER)?
        } else if dispute
            .reference_reruns
            .iter()
            .filter_map(TrialResult::behaviour)
            .any(|rerun| rerun != behaviours[0].1)
        {
            return Err("the reference's own output varies between runs".into());
        } else {
            let members: Vec<_> = behaviours.iter().map(|(member, did)| (&toolchain[*member], *did)).collect();
            right_behaviour(&members, &dispute.witnesses, group.native)?
        };
        if self.expected.get(&group.reference()).is_some_and(|expected| *expected != right) {
            return Err("the compilers agree on another output than the one that is expected".into());
        }
        Ok(right)
    }

    /// In how many of all tries a failure showed. It is in doubt if it was tried again and never did.
    fn rate(
        &self,
        id: ConfigurationId,
        signature: &Signature,
        shows: impl Fn(&TrialResult) -> bool,
    ) -> Result<(usize, usize), Reason> {
        let repeats = self.repeats.get(&id).map_or(&[][..], Vec::as_slice);
        match repeats.iter().filter(|result| shows(result)).count() {
            0 if !repeats.is_empty() => {
                Err(self.first[&id].reason(&format!("a failure did not show again ({})", signature.title())))
            }
            again => Ok((again + 1, repeats.len() + 1)),
        }
    }
}

pub fn judge(evidence: &Evidence, toolchain: &Toolchain, case: &TestCase) -> Judgement {
    let mut judgement = Judgement { skip: nothing_to_judge(evidence), ..Judgement::default() };
    for &id in evidence.first.keys() {
        judgement.take(build_failure(evidence, toolchain, id));
    }
    for group in &toolchain.groups {
        let tested = group.members.iter().filter(|id| toolchain[**id].under_test && evidence.first.contains_key(id));
        let mut undefined =
            tested.filter_map(|id| evidence.interpreted.get(&group.reference())?.undefined_for(&toolchain[*id]));
        if let Some(undefined) = undefined.next() {
            judgement.take(Err(Reason::undefined(undefined, &case.source)));
        }
        if let Some(dispute) = evidence.disputes.get(&group.reference()) {
            match wrong_code(evidence, toolchain, case, group, dispute) {
                Ok(found) => found.into_iter().for_each(|found| judgement.take(found.map(Some))),
                Err(doubt) => judgement.take(Err(doubt)),
            }
        } else if let Some((id, Behaviour::Crashed { .. })) = evidence.behaviours(group).first()
            && evidence.verified(group).is_none()
        {
            let last = evidence.first[id].trial.last();
            let quote = super::explaining_line(last).unwrap_or_else(|| last.ending.to_string());
            judgement.take(Err(Reason { summary: "the program itself crashes".into(), quote: Some(quote) }));
        }
    }
    if evidence.first.values().any(|seen| seen.result == TrialResult::CutShort) {
        judgement.take(Err(
            "a compile was cut short, as that configuration's known hang has had its share of the time".into(),
        ));
    }
    judgement.findings.sort_by_key(|finding| finding.signature.kind);
    judgement
}

fn build_failure(evidence: &Evidence, toolchain: &Toolchain, id: ConfigurationId) -> Result<Option<Finding>, Reason> {
    let (configuration, seen) = (&toolchain[id], &evidence.first[&id]);
    if let TrialResult::Disturbed(how) = &seen.result {
        return Err(seen.reason(how));
    }
    let Some(signature) = seen.result.signature(configuration) else { return Ok(None) };
    match evidence.validity.get(&id) {
        None | Some(Validity::Valid) => {}
        Some(_) if seen.result.is_refusal() => return Ok(None),
        Some(_) => return Err("no compiler builds it within the memory limit".into()),
    }
    // A memory error need not crash in the same place twice.
    let same_kind =
        |again: &TrialResult| again.signature(configuration).is_some_and(|again| again.kind == signature.kind);
    let rate = evidence.rate(id, &signature, same_kind)?;
    let (subtests, is_on_invalid_code) = (Vec::new(), evidence.crashes_on_invalid_code.contains(&id));
    Ok(Some(Finding {
        signature,
        failing: vec![id],
        rate,
        right: None,
        is_verified: false,
        subtests,
        is_on_invalid_code,
    }))
}

/// For each family that gets it wrong, a finding or a doubt.
fn wrong_code(
    evidence: &Evidence,
    toolchain: &Toolchain,
    case: &TestCase,
    group: &Group,
    dispute: &Dispute,
) -> Result<Vec<Result<Finding, Reason>>, Reason> {
    let right = evidence.right_behaviour(toolchain, group, dispute)?;
    let is_verified = evidence.verified(group).is_some();
    if let Some(doubt) = dispute.doubt(right, is_verified) {
        return Err(doubt);
    }
    let is_wrong = |result: &TrialResult| result.behaviour().is_some_and(|behaviour| behaviour != right);
    let (agreeing, mut wrong): (Vec<_>, Vec<_>) =
        evidence.behaviours(group).into_iter().partition(|(_, did)| *did == right);
    wrong.retain(|(id, _)| dispute.with_exact_floats.get(id).is_none_or(is_wrong));
    if wrong.is_empty() {
        return Err("floating-point results differ, as the flags allow".into());
    }
    let agreeing_witnesses = dispute.witnesses.iter().filter(|(_, result)| result.behaviour() == Some(right));
    let gets_it_right =
        agreeing.iter().map(|(id, _)| &toolchain[*id]).chain(agreeing_witnesses.map(|(who, _)| who)).next();

    // One program's failures in one family are taken for one fault, named by the lowest level that shows it.
    wrong.sort_by_key(|(id, _)| (&toolchain[*id].family, !toolchain[*id].under_test, toolchain[*id].level()));
    let of_family = |wrong: &[(ConfigurationId, Behaviour)]| {
        let (mut found, mut doubt): (Option<Finding>, _) = (None, None);
        for &(id, behaviour) in wrong {
            let signature = wrong_code_signature(&toolchain[id], behaviour);
            match (evidence.rate(id, &signature, is_wrong), &mut found) {
                (Err(reason), _) => doubt = doubt.or(Some(reason)),
                // A reference that firstbug added is named only if nothing under test fails.
                (Ok(_), Some(finding)) => finding.failing.extend(Some(id).filter(|id| toolchain[*id].under_test)),
                (Ok(rate), None) => {
                    let right = gets_it_right.map(|who| (who.clone(), right));
                    let subtests = case.failed_subtests(&evidence.first[&id].trial.last().stdout);
                    found = Some(Finding {
                        signature,
                        failing: vec![id],
                        rate,
                        right,
                        is_verified,
                        subtests,
                        is_on_invalid_code: false,
                    });
                }
            }
        }
        found.map(Ok).or(doubt.map(Err))
    };
    Ok(wrong
        .chunk_by(|one, other| toolchain[one.0].family == toolchain[other.0].family)
        .filter_map(of_family)
        .collect())
}

fn wrong_code_signature(configuration: &Configuration, behaviour: Behaviour) -> Signature {
    let symptom = match behaviour {
        Behaviour::Ended { .. } => "wrong output",
        Behaviour::Crashed { .. } => "binary crashes",
        Behaviour::Endless => "binary never ends",
    };
    let text = format!("{symptom} at {} on {}", configuration.level(), configuration.architecture());
    Signature::observed(Verdict::WrongCode, &configuration.family, text)
}

fn nothing_to_judge(evidence: &Evidence) -> Option<Reason> {
    let find = |wanted: &dyn Fn(&TrialResult) -> Option<&'static str>| {
        evidence.first.values().find_map(|seen| Some(seen.reason(wanted(&seen.result)?)))
    };
    let is_accepted = evidence.first.values().any(|seen| seen.result.built());
    let refused = if is_accepted { "the reference does not accept it" } else { "no compiler accepts it" };
    let doubtful = evidence.validity.values().find_map(|validity| match validity {
        Validity::Valid => None,
        Validity::NotPromised(_) if is_accepted => None,
        Validity::NotPromised(quote) => Some(Reason { summary: "the mutant is refused".into(), quote: quote.clone() }),
        Validity::ReferenceFails(quote) => Some(Reason { summary: refused.into(), quote: quote.clone() }),
        Validity::UsesExtension(quote) => Some(Reason {
            summary: "it is not standard C, and a compiler refuses it".into(),
            quote: Some(quote.clone()),
        }),
    });
    let endless = evidence.first.values().any(|seen| seen.result == TrialResult::Ran(Behaviour::Endless));
    (endless.then(|| DOES_NOT_END.into()))
        .or_else(|| find(&|result| if let TrialResult::Excused(why) = result { Some(why) } else { None }))
        .or_else(|| find(&|result| matches!(result, TrialResult::Unlinkable(_)).then_some("it does not link")))
        .or(doubtful)
}
