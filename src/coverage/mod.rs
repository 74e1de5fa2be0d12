//! What each test covers: optimiser events from stock compilers, or lcov tracefiles from instrumented ones.

mod events;
mod lcov;

use std::collections::BTreeMap;

pub use events::{collect, sources};
pub use lcov::{Level, read_tracefiles};

/// One test's units, and its calls.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Covered {
    pub units: std::collections::BTreeSet<String>,
    pub calls: u64,
}

impl Covered {
    fn add(&mut self, events: BTreeMap<String, u64>) {
        self.calls = events.values().fold(self.calls, |calls, count| calls.saturating_add(*count));
        self.units.extend(events.into_keys());
    }
}
