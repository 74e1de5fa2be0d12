//! Finds GCC's guilty pass. Turning off one pass at a time also names those that only prepare the ground, so this
//! first finds how far down the pipeline the failure needs to go, and then which passes up to there it needs.

use std::collections::HashMap;

use anyhow::Result;

use super::Blame;
use crate::bugs::failure::{Answer, Failure};
use crate::execute::Goal;
use crate::oracle::Verdict;
use crate::pattern;
use crate::pattern::capture;
use crate::process::Runner;

/// Passes that tidy up, or reshape code for others. They are needed for many failures that are not their own.
const GENERAL: &str = "einline ccp forwprop ethread thread threadfull esra sra fre mergephi dse cddce dce cselim copyprop \
    ch ch_vect dom lim ifcvt cunrolli sccopy uncprop local-pure-const modref ipa-pure-const ipa-modref ipa-static-var \
    rtl-cse rtl-fwprop rtl-cprop rtl-ud_dce rtl-rtl_dce";
/// The other passes that can be turned off in any combination. GCC crashes without many of the rest.
const SPECIAL: &str = "evrp vrp phiopt tailr iftoswitch switchconv fnsplit backprop phiprop retslot cdce ifcombine \
    isolate-paths reassoc sincos powcabs bswap pre sink sccp unswitch lsplit lversion unrolljam ivcanon ldist linterchange \
    vect cunroll pcom slp ivopts recip slsr split-paths strlen fab widening_mul store-merging tailc nrv ipa-icf ipa-cp \
    ipa-sra rtl-pre rtl-hoist rtl-cse_local rtl-ce rtl-dse rtl-combine rtl-late_combine rtl-postreload rtl-gcse rtl-ree \
    rtl-cmpelim rtl-peephole rtl-cprop_hardreg rtl-sched rtl-stv rtl-loop2_invariant rtl-loop2_unroll rtl-web \
    rtl-auto_inc_dec";
/// Most passes and flags cure nothing, so they are tried in groups first.
const GROUP: usize = 8;

fn is_among(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|one| one == name)
}

/// One run of a pass, such as `tree-fre3`.
struct Instance<'listing>(&'listing str);

impl<'listing> Instance<'listing> {
    fn pass(&self) -> &'listing str {
        self.0.trim_start_matches("tree-").trim_end_matches(|last: char| last.is_ascii_digit())
    }

    fn flag(&self) -> String {
        format!("-fdisable-{}", self.0)
    }
}

/// From `-fdump-passes`, in the order that they run.
fn optional_passes(listing: &str) -> Vec<Instance<'_>> {
    let on = listing.lines().filter_map(|line| capture(pattern!("^ *((?:tree|rtl|ipa)-[a-z0-9_-]+) *: +ON"), line));
    on.map(Instance).filter(|one| is_among(GENERAL, one.pass()) || is_among(SPECIAL, one.pass())).collect()
}

struct Trials<'a> {
    runner: &'a mut Runner,
    failure: &'a Failure,
    /// Most passes do nothing to a small program, and the same object need not be linked and run again.
    by_object: HashMap<Vec<u8>, Answer>,
}

impl Trials<'_> {
    fn ask(&mut self, flags: &[String]) -> Result<Answer> {
        let (failure, configuration) = (self.failure, self.failure.failing().with(flags));
        if failure.kind() != Verdict::WrongCode || failure.finding.rate.0 < failure.finding.rate.1 {
            return failure.ask_with(self.runner, flags);
        }
        let built = failure.subject().observe(self.runner, &configuration, Goal::Compile)?.result.built();
        let Some(object) = std::fs::read(self.runner.scratch().join(configuration.product().1)).ok().filter(|_| built)
        else {
            return Ok(Answer::Unknown);
        };
        // Only the first unit's object is at hand.
        if let Some(answer) = self.by_object.get(&object).filter(|_| failure.case.units == 1) {
            return Ok(*answer);
        }
        let answer = failure.ask_with(self.runner, flags)?;
        Ok(*self.by_object.entry(object).insert_entry(answer).get())
    }

    /// The items that each cure the failure when their flags are added to `base`.
    fn cures<'item>(
        &mut self,
        base: &[String],
        items: &[&'item str],
        flags_of: impl Fn(&str) -> Vec<String>,
    ) -> Result<Vec<&'item str>> {
        let (mut cures, mut groups) = (Vec::new(), Vec::from_iter(items.chunks(GROUP).rev()));
        while let Some(group) = groups.pop() {
            let flags: Vec<String> = base.iter().cloned().chain(group.iter().flat_map(|item| flags_of(item))).collect();
            match (self.ask(&flags)?, group) {
                (Answer::Works, [item]) => cures.push(*item),
                (Answer::Fails, _) | (_, [_]) => {}
                _ => groups.extend(group.chunks(group.len().div_ceil(2)).rev()),
            }
        }
        Ok(cures)
    }

    /// The passes that the shortest failing start of the pipeline needs, in the order of their last runs. `None` if it
    /// fails with no optional pass at all.
    fn needed<'listing>(&mut self, pipeline: &[Instance<'listing>]) -> Result<Option<Vec<&'listing str>>> {
        let off_from = |place: usize| Vec::from_iter(pipeline[place..].iter().map(Instance::flag));
        if self.ask(&off_from(0))? == Answer::Fails {
            return Ok(None);
        }
        let (mut enough, mut too_few) = (pipeline.len(), 0);
        while enough - too_few > 1 {
            let middle = enough.midpoint(too_few);
            *(if self.ask(&off_from(middle))? == Answer::Fails { &mut enough } else { &mut too_few }) = middle;
        }
        let (start, mut passes) = (&pipeline[..enough], Vec::new());
        for pass in start.iter().map(Instance::pass) {
            passes.retain(|earlier| *earlier != pass);
            passes.push(pass);
        }
        let flags_of = |pass: &str| start.iter().filter(|one| one.pass() == pass).map(Instance::flag).collect();
        self.cures(&off_from(enough), &passes, flags_of).map(Some)
    }
}

/// The pass after which GCC's own verifiers object. The one in an ordinary crash's banner may only be the victim.
fn by_verifier(runner: &mut Runner, failure: &Failure) -> Result<Option<Blame>> {
    let checking = failure.failing().with(&["-fchecking"]);
    let log = failure.subject().observe(runner, &checking, Goal::Compile)?.trial.compile.stderr;
    let objects = pattern!(r"error: .?verify_\w+.? failed").is_match(&log);
    let pass = capture(pattern!(r"(?m)^during [A-Z]+ pass: ([^ \n]+)"), &log).filter(|_| objects);
    Ok(pass.map(|pass| Blame::on(pass, "With `-fchecking`, GCC's verifier fails right after it.".into())))
}

pub fn blame(runner: &mut Runner, failure: &Failure) -> Result<Blame> {
    if failure.kind() == Verdict::Crash
        && let Some(blame) = by_verifier(runner, failure)?
    {
        return Ok(blame);
    }
    let (subject, failing) = (failure.subject(), failure.failing());
    let listing = subject.observe(runner, &failing.with(&["-fdump-passes"]), Goal::Compile)?.trial.compile.stderr;
    let options = subject.ask(runner, failing, &["-Q", "--help=optimizers", "-fsyntax-only"])?.stdout;
    let enabled = options.lines().filter_map(|line| capture(pattern!(r"^ +-f([a-z0-9-]+)\s+\[enabled\]"), line));
    let mut trials = Trials { runner, failure, by_object: HashMap::new() };
    let needed = trials.needed(&optional_passes(&listing))?;
    let flags = trials.cures(&[], &enabled.collect::<Vec<_>>(), |option| vec![format!("-fno-{option}")])?;
    let flags: Vec<String> = flags.iter().map(|option| format!("-fno-{option}")).collect();

    let passes: Vec<String> = needed.iter().flatten().map(|pass| (*pass).into()).collect();
    let list = |names: &[String]| names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
    let by_pass = match (&needed, &passes[..]) {
        (None, _) => {
            "It also fails with the optional passes off, which points to the front end, folding or the back end.".into()
        }
        (_, []) => "No single pass cures it when turned off.".into(),
        (_, [_]) => "With the passes after it off it still fails, and no other pass before it is needed.".into(),
        (_, several) => format!("With the later passes off, it needs each of these: {}.", list(several)),
    };
    let by_flag = if flags.is_empty() {
        "No single `-fno-…` flag cures it.".into()
    } else {
        format!("Flags that each cure it: {}.", list(&flags))
    };
    let pass = passes.iter().rfind(|pass| is_among(SPECIAL, pass)).or(passes.last()).cloned();
    // A general pass may only expose what the front end or a pass that always runs got wrong.
    let is_guess = pass.as_ref().is_some_and(|pass| passes.len() > 1 || !is_among(SPECIAL, pass));
    Ok(Blame { pass, is_guess, suspects: [passes, flags].concat(), evidence: format!("{by_pass} {by_flag}") })
}
