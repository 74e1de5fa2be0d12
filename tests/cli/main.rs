//! Drives the built binary with the real Csmith, GCC and Clang. One module for each command.

mod bisect;
mod builds;
mod check;
mod compare;
mod distil;
mod examples;
mod export;
mod formats;
mod generate;
mod identity;
mod init;
mod interpret;
mod merge;
mod mutate;
mod order;
mod reduce;
mod report;
mod run;
mod run_payoff;
mod run_results;
mod run_survival;
mod sandbox;
mod score;
mod surroundings;
mod triage;
mod vectors;
