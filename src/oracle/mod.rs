//! Judges what execution observed. Everything here is a pure function of those records; `docs/verdicts.md` gives
//! the rules in prose.

mod agreement;
mod evidence;
mod interpretation;
mod judge;
mod known;
mod step;
mod trial;
mod verdict;

pub use evidence::{Check, Dispute, Evidence, Observation, Trial, TrialResult, Validity};
pub use interpretation::{AGAINST_THE_INTERPRETER, Interpretation, Leniency};
pub use judge::{DOES_NOT_END, Finding, Judgement, judge};
pub use known::KnownBugs;
pub use step::{Step, StepStatus};
pub use trial::{explaining_line, read, read_run, shows_full_disk};
pub use verdict::{Reason, Signature, Verdict};
