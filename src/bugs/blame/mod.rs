//! Finds the pass that a failure comes from, or says that it cannot.

mod bisect_limit;
mod disable_passes;
mod pipeline;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::failure::Failure;
use crate::compilers::family::Isolation;
use crate::oracle::Verdict;
use crate::process::Runner;

pub use pipeline::Pipeline;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Blame {
    pub pass: Option<String>,
    /// Other passes are needed for the failure too, and this is only the likeliest.
    #[serde(default)]
    pub is_guess: bool,
    /// The passes that are each needed for the failure.
    pub suspects: Vec<String>,
    /// How that is known, in Markdown.
    pub evidence: String,
}

impl Blame {
    /// For a list.
    pub fn summary(&self) -> String {
        let pass = self.pass.as_deref().unwrap_or("not isolated");
        if self.is_guess { format!("probably {pass}") } else { pass.into() }
    }

    fn on(pass: &str, evidence: String) -> Self {
        Self { pass: Some(pass.into()), is_guess: false, suspects: vec![pass.into()], evidence }
    }

    fn nobody(evidence: &str) -> Self {
        Self { evidence: evidence.into(), ..Self::default() }
    }
}

pub fn blame(runner: &mut Runner, failure: &Failure) -> Result<Blame> {
    match failure.failing().rules().isolation(failure.failing().major_version()) {
        _ if failure.kind() == Verdict::Rejects => Ok(Blame::nobody("The program is refused before any optimisation.")),
        Some(Isolation::BisectLimit) => bisect_limit::blame(runner, failure),
        Some(Isolation::DisablePasses) => disable_passes::blame(runner, failure),
        None => Ok(Blame::nobody("This compiler has no way to turn single passes off.")),
    }
}

/// For a report, which also lists the flags that cure it.
pub fn blame_fully(runner: &mut Runner, failure: &Failure) -> Result<Blame> {
    let (mut blame, failing) = (blame(runner, failure)?, failure.failing());
    let has_flags = failing.rules().isolation(failing.major_version()) == Some(Isolation::DisablePasses);
    if has_flags && failure.kind() != Verdict::Rejects {
        blame.evidence = format!("{} {}", blame.evidence, disable_passes::curing_flags(runner, failure)?);
    }
    Ok(blame)
}
