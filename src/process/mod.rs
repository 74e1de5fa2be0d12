//! Runs every child process, within limits, and leaves none behind.
//!
//! A [`Runner`] talks to a supervisor: a second copy of this program that starts one job at a time, adopts the job's
//! orphans, and ends them all when the job is over or firstbug is gone.

pub mod interrupt;
mod pool;
mod runner;
pub mod scratch;
pub mod supervisor;
mod sys;
mod tree;

use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use pool::RunnerPool;
pub use runner::{Cancelled, Canceller, OutOfTime, Runner};
pub use sys::{own_cpu, thread_cpu};

/// Enough of each output stream for any compiler's crash report.
const LOG_BYTES: usize = 64 << 10;
/// A job that prints more than this is ended.
pub const FLOOD_BYTES: usize = 64 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub argv: Vec<String>,
    pub env: Vec<(String, String)>,
    /// CPU time of the whole process tree.
    pub cpu: Duration,
    /// Resident bytes of the whole process tree.
    pub memory: u64,
    /// Bytes to keep of each stream: its start and its end.
    pub keep: usize,
    /// Turns address randomisation off, which older sanitizers need on newer kernels.
    pub fixed_addresses: bool,
    /// Bytes of stack, if not as many as firstbug itself has.
    pub stack: Option<u64>,
    /// Where it runs, if not in the scratch folder.
    pub folder: Option<std::path::PathBuf>,
}

impl Job {
    pub fn new(argv: Vec<String>, cpu: Duration, memory: u64) -> Self {
        Self { argv, env: Vec::new(), cpu, memory, keep: LOG_BYTES, fixed_addresses: false, stack: None, folder: None }
    }

    /// For a job whose output is its product.
    pub fn keeping_all_output(self) -> Self {
        Self { keep: FLOOD_BYTES, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Exit(i32),
    Signal(i32),
    CpuLimit,
    MemoryLimit,
    OutputLimit,
    /// It used up the wall-clock backstop without using up its CPU time.
    Stalled,
}

impl std::fmt::Display for Ending {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Exit(status) => write!(out, "exit status {status}"),
            Self::Signal(signal) => write!(out, "{}", signal_name(*signal)),
            Self::CpuLimit => write!(out, "passed its CPU limit"),
            Self::MemoryLimit => write!(out, "passed its memory limit"),
            Self::OutputLimit => write!(out, "flooded its output"),
            Self::Stalled => write!(out, "stalled without using the CPU"),
        }
    }
}

pub fn signal_name(signal: i32) -> String {
    match signal {
        libc::SIGSEGV => "SIGSEGV".into(),
        libc::SIGABRT => "SIGABRT".into(),
        libc::SIGILL => "SIGILL".into(),
        libc::SIGFPE => "SIGFPE".into(),
        libc::SIGBUS => "SIGBUS".into(),
        libc::SIGTRAP => "SIGTRAP".into(),
        libc::SIGKILL => "SIGKILL".into(),
        libc::SIGTERM => "SIGTERM".into(),
        other => format!("signal {other}"),
    }
}

/// Whether a process raises this signal by its own fault, as against being sent it.
pub fn is_fault(signal: i32) -> bool {
    [libc::SIGSEGV, libc::SIGABRT, libc::SIGILL, libc::SIGFPE, libc::SIGBUS, libc::SIGTRAP, libc::SIGSYS]
        .contains(&signal)
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub ending: Ending,
    pub cpu: Duration,
    pub stdout: String,
    pub stderr: String,
    /// Of all of stdout, also what was not kept.
    pub stdout_hash: u64,
}

impl Outcome {
    pub fn succeeded(&self) -> bool {
        self.ending == Ending::Exit(0)
    }

    pub fn log(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    /// How it ended and the start of what it said, for an error message.
    pub fn summary(&self) -> String {
        let log = self.log();
        let lines = log.lines().take(8).map(|line| format!("\n  {:.200}", crate::display::printable(line)));
        format!("{}{}", self.ending, lines.collect::<String>())
    }
}
