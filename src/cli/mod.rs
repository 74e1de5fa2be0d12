//! The command line: one file for each command. Results go to stdout, and messages to stderr.

mod bisect;
mod check;
mod compare;
mod distil;
mod export;
mod flags;
mod generate;
mod init;
mod interpret;
mod manual;
mod merge;
mod order;
mod report;
mod run;
mod score;
mod source;
mod status;
mod triage;
mod trials;
mod vectors;

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::process::{interrupt, supervisor};
use crate::reduce::cvise;

/// Runs compiler-fuzzing campaigns: Csmith programs, the most promising first, through GCC and Clang.
///
/// Exit status: 0 done; 1 `run` or `check` found a bug; 2 the command could not do its job; 128 + the signal when
/// interrupted.
#[derive(Parser)]
#[command(name = "firstbug", version, max_term_width = 120)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a campaign; the same command resumes it
    Run(run::Arguments),
    /// Put one program through the same compilers and oracle
    Check(check::Arguments),
    /// Run a program in the interpreter: its output, or why it has no one right output
    Interpret(interpret::Arguments),
    /// Print the program of one seed, which builds alone
    Generate(generate::Arguments),
    /// Show a campaign's counts, speed and bugs, also while it runs
    Status(status::Arguments),
    /// Confirm, reduce, blame and write up bugs
    Triage(triage::Arguments),
    /// Find the commit or build that brought a bug, or fixed it
    Bisect(bisect::Arguments),
    /// Write a campaign's page, DIR/report.html
    Report(report::Arguments),
    /// Join campaigns, such as the shards of one, into DIR
    Merge(merge::Arguments),
    /// Write a campaign as a suite folder
    Export(export::Arguments),
    /// Print the token counts of C files as vectors.csv
    Vectors(vectors::Arguments),
    /// Print an order, one test name a line
    Order(order::Arguments),
    /// Give APFD, APFDc and time to first bug of the recorded order, or of another
    Score(score::Arguments),
    /// Replay many orders: tables, t-tests and plots
    Compare(compare::Arguments),
    /// Repeat live campaigns under several settings, and compare their bugs and their times to each
    Trials(trials::Arguments),
    /// Write the best programs for a time budget as a corpus, in order
    #[command(alias = "distill")]
    Distil(distil::Arguments),
    /// Write a commented firstbug.toml for the compilers on this machine
    Init(init::Arguments),
    /// Print the man page
    Man(manual::ManArguments),
    /// Print the completions for a shell
    Completions(manual::CompletionArguments),
}

/// How a command that did its job ended.
#[derive(Clone, Copy, PartialEq)]
enum Found {
    NoBug,
    Bug,
}

impl Command {
    fn run(self) -> Result<Found> {
        match self {
            Self::Run(arguments) => return run::run(arguments),
            Self::Check(arguments) => return check::run(arguments),
            Self::Interpret(arguments) => interpret::run(arguments),
            Self::Generate(arguments) => generate::run(arguments),
            Self::Status(arguments) => status::run(arguments),
            Self::Triage(arguments) => triage::run(arguments),
            Self::Bisect(arguments) => bisect::run(arguments),
            Self::Export(arguments) => export::run(arguments),
            Self::Vectors(arguments) => vectors::run(arguments),
            Self::Order(arguments) => order::run(arguments),
            Self::Score(arguments) => score::run(arguments),
            Self::Compare(arguments) => compare::run(arguments),
            Self::Trials(arguments) => trials::run(arguments),
            Self::Distil(arguments) => distil::run(arguments),
            Self::Report(arguments) => report::run(arguments),
            Self::Merge(arguments) => merge::run(arguments),
            Self::Man(arguments) => manual::man(arguments),
            Self::Completions(arguments) => manual::completions(arguments),
            Self::Init(arguments) => init::run(arguments),
        }
        .map(|()| Found::NoBug)
    }
}

pub fn main() -> ExitCode {
    let words: Vec<_> = std::env::args_os().collect();
    if let [name, scratch] = &words[..]
        && name == supervisor::NAME
    {
        supervisor::serve(Path::new(scratch));
        return ExitCode::SUCCESS;
    }
    if let [_, name, socket] = &words[..]
        && name == cvise::ASK_COMMAND
    {
        return ExitCode::from(u8::from(!cvise::ask(Path::new(socket))));
    }
    let command = Cli::parse_from(words).command;
    let ended = interrupt::listen().and_then(|()| command.run());
    ExitCode::from(interrupt::exit_status().unwrap_or_else(|| match ended {
        Ok(found) => u8::from(found == Found::Bug),
        Err(error) => {
            tell(&format!("error: {error:#}"));
            2
        }
    }))
}

/// A message for the user.
fn tell(message: &str) {
    let _ = writeln!(std::io::stderr(), "{}", message.trim_end());
}

/// A result. A reader that has seen enough, such as `head`, is no error.
fn print(result: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    match stdout.write_all(result.as_ref()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(anyhow::anyhow!("cannot write the result: {error}"))
        }
        _ => Ok(()),
    }
}

fn print_json(result: &impl serde::Serialize) -> Result<()> {
    print(serde_json::to_string(result)? + "\n")
}

/// Shown on a terminal only, and cleared when dropped.
fn progress_bar(doing: &'static str, total: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {bar:30} {human_pos}/{human_len}, {eta} left");
    let bar = ProgressBar::new(total as u64).with_message(doing).with_finish(ProgressFinish::AndClear);
    bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}
