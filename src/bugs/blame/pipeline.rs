//! The optional passes that a compiler runs on a failing program, and how to stop it after the first few.

use anyhow::Result;

use crate::bugs::failure::{Answer, Failure};
use crate::compilers::family::Isolation;
use crate::execute::Goal;
use crate::pattern;
use crate::pattern::capture;
use crate::process::Runner;

/// GCC's passes that tidy up, or reshape code for others. They are needed for many failures that are not their own.
const GENERAL: &str = "einline ccp forwprop ethread thread threadfull esra sra fre mergephi dse cddce dce cselim copyprop \
    ch ch_vect dom lim ifcvt cunrolli sccopy uncprop local-pure-const modref ipa-pure-const ipa-modref ipa-static-var \
    rtl-cse rtl-fwprop rtl-cprop rtl-ud_dce rtl-rtl_dce";
/// Its other passes that can be turned off in any combination. GCC crashes without many of the rest.
const SPECIAL: &str = "evrp vrp phiopt tailr iftoswitch switchconv fnsplit backprop phiprop retslot cdce ifcombine \
    isolate-paths reassoc sincos powcabs bswap pre sink sccp unswitch lsplit lversion unrolljam ivcanon ldist linterchange \
    vect cunroll pcom slp ivopts recip slsr split-paths strlen fab widening_mul store-merging tailc nrv ipa-icf ipa-cp \
    ipa-sra rtl-pre rtl-hoist rtl-cse_local rtl-ce rtl-dse rtl-combine rtl-late_combine rtl-postreload rtl-gcse rtl-ree \
    rtl-cmpelim rtl-peephole rtl-cprop_hardreg rtl-sched rtl-stv rtl-loop2_invariant rtl-loop2_unroll rtl-web \
    rtl-auto_inc_dec";

pub fn is_special(pass: &str) -> bool {
    SPECIAL.split_whitespace().any(|one| one == pass)
}

/// One run of a pass.
pub struct Instance {
    pub pass: String,
    /// For GCC, the flags that turn off this run.
    pub off: Vec<String>,
}

pub struct Pipeline {
    isolation: Isolation,
    /// In the order that they run.
    pub instances: Vec<Instance>,
}

pub fn bisect_limit(limit: i64) -> Vec<String> {
    vec!["-mllvm".into(), format!("-opt-bisect-limit={limit}")]
}

impl Pipeline {
    /// `None` if the compiler has no way to turn passes off.
    pub fn of(runner: &mut Runner, failure: &Failure) -> Result<Option<Self>> {
        let failing = failure.failing();
        let Some(isolation) = failing.rules().isolation(failing.major_version()) else { return Ok(None) };
        let flags = if isolation == Isolation::BisectLimit { bisect_limit(-1) } else { vec!["-fdump-passes".into()] };
        let listing = failure.subject().observe(runner, &failing.with(&flags), Goal::Compile)?.trial.compile.stderr;
        Ok(Some(Self::read(isolation, &listing)))
    }

    pub fn read(isolation: Isolation, listing: &str) -> Self {
        let of_llvm = |line: &str| {
            let pass = capture(pattern!(r"^BISECT: running pass \([0-9]+\) (.+?) on "), line)?;
            Some(Instance { pass: pass.into(), off: Vec::new() })
        };
        let of_gcc = |line: &str| {
            let name = capture(pattern!("^ *((?:tree|rtl|ipa)-[a-z0-9_-]+) *: +ON"), line)?;
            let pass = name.trim_start_matches("tree-").trim_end_matches(|last: char| last.is_ascii_digit());
            let is_optional = is_special(pass) || GENERAL.split_whitespace().any(|one| one == pass);
            // If-conversion leaves markers that GCC crashes on, unless the vectoriser removes them.
            let off = [name].into_iter().chain((pass == "vect").then_some("tree-ifcvt"));
            is_optional
                .then(|| Instance { pass: pass.into(), off: off.map(|name| format!("-fdisable-{name}")).collect() })
        };
        let instance = |line| if isolation == Isolation::BisectLimit { of_llvm(line) } else { of_gcc(line) };
        Self { isolation, instances: listing.lines().filter_map(instance).collect() }
    }

    pub fn only_first(&self, length: usize) -> Vec<String> {
        match self.isolation {
            Isolation::BisectLimit => bisect_limit(length as i64),
            Isolation::DisablePasses => self.instances[length..].iter().flat_map(|one| one.off.clone()).collect(),
        }
    }

    /// The length of the shortest start that fails, among those that end in `pass` if one is given.
    pub fn shortest_failing(
        &self,
        pass: Option<&str>,
        mut ask: impl FnMut(&[String]) -> Result<Answer>,
    ) -> Result<Option<usize>> {
        let ends_so = |length: &usize| pass.is_none_or(|pass| self.instances[length - 1].pass == pass);
        let lengths: Vec<usize> = (1..=self.instances.len()).filter(ends_so).collect();
        let (mut first, mut end) = (0, lengths.len());
        while first < end {
            let middle = first.midpoint(end);
            if ask(&self.only_first(lengths[middle]))? == Answer::Fails {
                end = middle;
            } else {
                first = middle + 1;
            }
        }
        Ok(lengths.get(first).copied())
    }

    /// The pass that first spoils a start that works. A `guess` is the only one tried, in fewer compiles.
    pub fn breaking_pass(&self, runner: &mut Runner, failure: &Failure, guess: Option<&str>) -> Result<Option<&str>> {
        // Some passes leave work for a later one, and the compiler crashes if it stops between them.
        let mut ask = |flags: &[String]| {
            Ok(if failure.ask_with(runner, flags)? == Answer::Works { Answer::Works } else { Answer::Fails })
        };
        if guess.is_none() && ask(&self.only_first(0))? == Answer::Fails {
            return Ok(None);
        }
        let Some(length) = self.shortest_failing(guess, &mut ask)? else { return Ok(None) };
        let is_the_first = guess.is_none() || ask(&self.only_first(length - 1))? == Answer::Works;
        Ok(is_the_first.then(|| self.instances[length - 1].pass.as_str()))
    }
}
