//! Who is right when binaries disagree, and whether the program is to blame.

use std::collections::BTreeSet;

use super::{Check, Dispute, Reason, TrialResult};
use crate::case::Behaviour;
use crate::compilers::Configuration;
use crate::compilers::family::{generalise, warning_made_error};
use crate::pattern;
use crate::pattern::capture;

/// The one behaviour that compiler families agree on. `members` has the reference first.
///
/// Unspecified behaviour, such as the order in which arguments are evaluated, shows as two camps that each hold
/// together. So a second camp means that nobody is blamed.
pub fn right_behaviour(
    members: &[(&Configuration, Behaviour)],
    witnesses: &[(Configuration, TrialResult)],
    native: bool,
) -> Result<Behaviour, &'static str> {
    let reference = members.first().ok_or("no binary ran")?.1;
    // Under another ABI a witness may rightly differ, so it can only support the reference.
    let witnesses: Vec<(&Configuration, Behaviour)> = witnesses
        .iter()
        .filter_map(|(witness, result)| Some((witness, result.behaviour()?)))
        .filter(|(_, behaviour)| native || *behaviour == reference)
        .collect();
    let everyone = || members.iter().chain(&witnesses);
    let families = |wanted: Option<Behaviour>| {
        let supporters = everyone().filter(|(_, behaviour)| wanted.is_none_or(|wanted| wanted == *behaviour));
        supporters.map(|(supporter, _)| &supporter.family).collect::<BTreeSet<_>>().len()
    };
    let is_camp = |wanted: Behaviour| {
        let at_both_levels = witnesses.iter().filter(|(_, behaviour)| *behaviour == wanted).count() >= 2;
        families(Some(wanted)) >= 2 || at_both_levels
    };
    let right = match everyone().map(|(_, behaviour)| *behaviour).find(|behaviour| families(Some(*behaviour)) >= 2) {
        Some(agreed) => agreed,
        // With one host family there is nobody to ask, and the unoptimised build stands.
        None if families(None) == 1 || (native && witnesses.len() <= 2) => reference,
        None => return Err("no two compiler families agree on its output: it may rely on unspecified behaviour"),
    };
    if everyone().any(|(_, behaviour)| *behaviour != right && is_camp(*behaviour)) {
        Err("compiler families disagree, each consistently: it may rely on unspecified behaviour")
    } else if right.ended() {
        Ok(right)
    } else {
        Err("the program itself crashes or does not end")
    }
}

impl Dispute {
    /// Why the program cannot be called free of undefined behaviour, if it cannot.
    pub fn doubt(&self, right: Behaviour, is_verified: bool) -> Option<Reason> {
        if let Some(doubt) = self.checks.iter().find_map(|check| self.doubt_from(check, right, is_verified)) {
            return Some(doubt);
        }
        let is_clean_run = |check: &Check| {
            matches!(check, Check::Sanitizer { build, seen, .. }
                if build.label.contains("address,undefined") && seen.result.ended())
        };
        let cure =
            "no sanitizer could check it for undefined behaviour: install libasan and libubsan, or libclang-rt-dev";
        (!is_verified && !self.checks.iter().any(is_clean_run)).then(|| cure.into())
    }

    /// Against the interpreter only a report counts, and only from a compiler that is right when it does not optimise.
    pub fn doubt_from(&self, check: &Check, right: Behaviour, is_verified: bool) -> Option<Reason> {
        let kind = if is_verified { "undefined behaviour that the interpreter missed" } else { "undefined behaviour" };
        let undefined = |what: &str, line: &str| Reason {
            summary: format!("{kind}: {}", generalise(what)),
            quote: Some(format!("{:.300}", crate::display::printable(line))),
        };
        let (sanitizer, same_abi, seen) = match check {
            Check::Warnings(outcome) => {
                return outcome.stderr.lines().find_map(|line| Some(undefined(warning_made_error(line)?, line)));
            }
            Check::Sanitizer { build, same_abi, seen } => (build, *same_abi, seen),
        };
        // If this family is wrong even unoptimised, its sanitizer build is wrong in the same way.
        let is_unoptimised = |witness: &Configuration| witness.family == sanitizer.family && witness.level() == "-O0";
        let unoptimised = self.witnesses.iter().find(|(witness, _)| is_unoptimised(witness)).map(|(_, result)| result);
        let report = |line: &str| {
            let what = capture(pattern!("runtime error: ([^:]*)"), line)
                .or_else(|| capture(pattern!("(?:ERROR|WARNING): [A-Za-z]+Sanitizer: ([A-Za-z-]+)"), line));
            Some(undefined(what?, line))
        };
        let report = seen.trial.run.as_ref()?.stderr.lines().find_map(report);
        if is_verified {
            return report.filter(|_| same_abi && unoptimised == Some(&TrialResult::Ran(right)));
        }
        let differs = same_abi && seen.result.behaviour().is_some_and(|behaviour| behaviour != right);
        let other = || "undefined behaviour: it does something else under a sanitizer".into();
        report.or_else(|| (differs && unoptimised != Some(&seen.result)).then(other))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::configuration as build;

    fn prints(output: u64) -> Behaviour {
        Behaviour::Ended { status: 0, output }
    }

    /// Outputs of gcc -O0, gcc -O2, clang -O0, clang -O2, and of tcc under test beside gcc -O0.
    fn vote(outputs: [u64; 4], tcc: u64) -> Result<Behaviour, &'static str> {
        let hosts = [("gcc", "-O0"), ("gcc", "-O2"), ("clang", "-O0"), ("clang", "-O2")];
        let witnesses: Vec<_> = hosts
            .iter()
            .zip(outputs)
            .map(|(host, output)| (build(host.0, host.1), TrialResult::Ran(prints(output))))
            .collect();
        let members = [(&build("gcc", "-O0"), prints(outputs[0])), (&build("tcc", "-O0"), prints(tcc))];
        right_behaviour(&members, &witnesses, true)
    }

    #[test]
    fn agreement_across_families_decides_even_against_the_reference() {
        assert_eq!(vote([1, 2, 1, 1], 1), Ok(prints(1)));
        assert_eq!(vote([2, 1, 1, 1], 1), Ok(prints(1)));
        assert_eq!(vote([1, 1, 1, 1], 2), Ok(prints(1)));
    }

    #[test]
    fn two_consistent_camps_blame_nobody() {
        assert!(vote([1, 1, 2, 2], 2).is_err(), "order of evaluation");
        assert!(vote([1, 2, 1, 2], 1).is_err(), "both optimisers exploit the same thing");
        assert!(vote([1, 2, 3, 4], 5).is_err());
    }
}
