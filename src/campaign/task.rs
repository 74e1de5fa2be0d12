//! What the dispatcher asks of a worker, and what comes back.

use std::time::Duration;

use crate::bugs::{Bucket, Discovery};
use crate::coverage::Covered;
use crate::execute::{ConfigurationChoice, Examination};
use crate::store::{Generated, Queued};

/// A turn at triage may overrun its allowance by this much to write its report, and then by its last job.
pub const TRIAGE_OVERRUN: f64 = 1.3;

pub enum Task {
    Generate(u64),
    Order(Vec<Generated>),
    Test(Box<Queued>),
    /// With the CPU time that it may take.
    Triage(Box<Bucket>, Duration),
}

pub enum Done {
    Generated(Box<Generated>),
    Ordered {
        batch: Vec<Queued>,
        ordering: Duration,
    },
    Tested(Box<TestRecord>),
    /// A compiler's files changed meanwhile, so whatever came of the task belongs to no one build.
    CompilersChanged,
    /// With the CPU time that it took.
    Triaged(Box<Bucket>, Duration),
}

pub struct TestRecord {
    pub queued: Queued,
    pub choice: ConfigurationChoice,
    pub examination: Examination,
    pub discoveries: Vec<Discovery>,
    /// Spent making the text again, after a restart.
    pub regenerating: Duration,
    /// With the CPU time that collecting it took.
    pub coverage: Option<(Covered, Duration)>,
}
