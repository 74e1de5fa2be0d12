//! Trying a failure again.

use anyhow::Result;

use crate::oracle::{Signature, TrialResult};

/// Tries at a failure that did not show on its first repeat.
const FLAKY_REPEATS: usize = 7;

/// Names the bugs that earlier programs have confirmed: a crash with the same words needs no repeat.
pub type IsConfirmed<'a> = &'a dyn Fn(&Signature) -> bool;

/// Tries once, and if that does not settle it, often enough to give a rate.
pub fn repeat(
    mut attempt: impl FnMut() -> Result<TrialResult>,
    settles: impl Fn(&TrialResult) -> bool,
) -> Result<Vec<TrialResult>> {
    let mut results = vec![attempt()?];
    while !settles(&results[0]) && results.len() < FLAKY_REPEATS {
        results.push(attempt()?);
    }
    Ok(results)
}
