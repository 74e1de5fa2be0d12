//! Turns findings into distinct bugs that are reduced, blamed and written up. `docs/triage.md` has the method.

mod blame;
pub mod buckets;
mod case;
mod diagnose;
mod exhibit;
mod likeness;
mod reduce;
mod replay;
mod report;
mod script;
mod versions;

pub use case::Answer;
pub use diagnose::{Brief, Diagnosis, REDUCED, Triage};
pub use exhibit::{EXAMPLES_OF_A_BUG, Exhibit, INCONCLUSIVE_EXAMPLES, examples, keep_example};
pub use likeness::most_dissimilar_first;
pub use reduce::outside;
pub use replay::Replayed;
pub use report::first_command;
pub use versions::last_good;
