//! firstbug runs compiler-fuzzing campaigns. `docs/architecture.md` is the map of these modules.

#![deny(unsafe_code)]

pub mod c;
pub mod campaign;
pub mod cli;
pub mod config;
pub mod coverage;
pub mod execute;
pub mod experiments;
pub mod generate;
pub mod metrics;
pub mod model;
pub mod oracle;
pub mod orders;
pub mod payoff;
pub mod process;
pub mod report;
pub mod store;
pub mod suite;
pub mod toolchain;
pub mod triage;
pub mod vectors;

#[cfg(test)]
mod testing;
