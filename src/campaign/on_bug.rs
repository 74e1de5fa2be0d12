//! Runs the user's command on each new or regressed bug, beside the campaign and never in its way.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::compilers::resolve;
use crate::config::{CommandLine, Limits};
use crate::process::{Cancelled, Job, Runner};
use crate::store::{Bug, BugState};

const LIMIT: Duration = Duration::from_secs(60);

/// Written once the command has ended. A bug without it is announced at the next start.
fn log_of(bug: &Bug) -> PathBuf {
    match bug.state {
        BugState::Regressed => bug.folder.join(format!("on-bug-{}.log", bug.changed_in_build)),
        _ => bug.folder.join("on-bug.log"),
    }
}

pub struct OnBugHook {
    bugs: mpsc::Sender<Bug>,
    thread: JoinHandle<Vec<String>>,
    sent: HashSet<String>,
}

impl OnBugHook {
    pub fn start(command: &CommandLine, workspace: &Path) -> Result<Self> {
        let argv = resolve(&command.text, &command.base).context("cannot use the on-bug command")?;
        let folder = std::env::current_dir()?.join(&command.base);
        let mut runner = Runner::start(workspace)?;
        let (bugs, inbox) = mpsc::channel();
        let thread = std::thread::spawn(move || {
            let failure = |bug: Bug| match announce(&mut runner, &argv, folder.clone(), &bug) {
                Err(error) if !error.is::<Cancelled>() => {
                    Some(format!("The on-bug command failed for {}: {error:#}", bug.id))
                }
                _ => None,
            };
            inbox.into_iter().filter_map(failure).collect()
        });
        Ok(Self { bugs, thread, sent: HashSet::new() })
    }

    /// `bugs` must be stored already, so that the command finds them there.
    pub fn consider(&mut self, bugs: Vec<Bug>) {
        for bug in bugs.into_iter().filter(|bug| bug.needs_attention() && !log_of(bug).exists()) {
            if self.sent.insert(bug.id.clone()) {
                let _ = self.bugs.send(bug);
            }
        }
    }

    /// Waits for the commands, and tells which failed.
    pub fn finish(self) -> Vec<String> {
        drop(self.bugs);
        self.thread.join().unwrap_or_default()
    }
}

fn announce(runner: &mut Runner, argv: &[String], folder: PathBuf, bug: &Bug) -> Result<()> {
    let mut job = Job { folder: Some(folder), ..Job::new(argv.to_vec(), LIMIT, Limits::default().memory()) };
    // Through the environment, so that a compiler's words never become part of a command.
    let place = std::path::absolute(&bug.folder)?.to_string_lossy().into_owned();
    let values = [
        ("ID", bug.id.clone()),
        ("KIND", bug.kind.to_string()),
        ("TITLE", bug.title.clone()),
        ("FOLDER", place),
        ("STATE", bug.state.to_string()),
    ];
    job.env.extend(values.map(|(name, value)| (format!("FIRSTBUG_{name}"), value)));
    let outcome = runner.run(&job)?;
    std::fs::write(log_of(bug), format!("{}\n{}", outcome.ending, outcome.log()))?;
    anyhow::ensure!(outcome.succeeded(), "{}", outcome.summary());
    Ok(())
}
