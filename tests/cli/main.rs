//! Drives the built binary with the real Csmith, GCC and Clang. One module for each command.

mod check;
mod compare;
mod distil;
mod examples;
mod export;
mod init;
mod order;
mod run;
mod run_survival;
mod sandbox;
mod score;
mod triage;
mod vectors;
