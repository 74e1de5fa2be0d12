//! firstbug runs compiler-fuzzing campaigns. `docs/architecture.md` is the map of these modules.

#![deny(unsafe_code)]

pub mod bugs;
pub mod c;
pub mod campaign;
pub mod case;
pub mod cli;
pub mod compilers;
pub mod config;
pub mod coverage;
pub mod display;
pub mod execute;
pub mod experiments;
pub mod files;
pub mod generate;
pub mod lexer;
pub mod metrics;
pub mod oracle;
pub mod orders;
pub mod pattern;
pub mod process;
pub mod random;
pub mod reduce;
pub mod report;
pub mod schedule;
pub mod store;
pub mod suite;
pub mod trials;
pub mod vectors;

#[cfg(test)]
mod testing;
