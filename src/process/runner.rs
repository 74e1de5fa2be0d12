//! firstbug's end of a supervisor.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use wait_timeout::ChildExt;

use super::{Job, Outcome, interrupt, supervisor, thread_cpu};

/// The error of a job that firstbug itself cut short. Such a job has no result.
#[derive(Debug)]
pub struct Cancelled;

impl std::fmt::Display for Cancelled {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "interrupted")
    }
}

impl std::error::Error for Cancelled {}

/// The error of a job that was not started, as the runner had used up its time.
#[derive(Debug)]
pub struct OutOfTime;

impl std::fmt::Display for OutOfTime {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "out of time")
    }
}

impl std::error::Error for OutOfTime {}

/// Ends a runner's job, and the runner, from another thread.
pub struct Canceller {
    socket: UnixStream,
    cancelled: AtomicBool,
}

impl Canceller {
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::SeqCst);
        let _ = self.socket.shutdown(Shutdown::Both);
    }
}

/// Runs one job at a time, in a scratch folder of its own.
pub struct Runner {
    supervisor: Child,
    answers: BufReader<UnixStream>,
    canceller: Arc<Canceller>,
    scratch: PathBuf,
    /// CPU time of its jobs, and of work that other threads did for it.
    charged: Duration,
    supervising: Duration,
    deadline: Option<Duration>,
}

impl Runner {
    /// The scratch folder is made under `parent`, and the supervisor removes it when it ends.
    pub fn start(parent: &Path) -> Result<Self> {
        let scratch = tempfile::Builder::new()
            .prefix("fb-")
            .tempdir_in(std::path::absolute(parent)?)
            .with_context(|| format!("cannot make a scratch folder in {}", parent.display()))?;
        let (ours, theirs) = UnixStream::pair()?;
        let mut command = Command::new("/proc/self/exe");
        command.arg0(supervisor::NAME).arg(scratch.path()).process_group(0);
        command.stdin(OwnedFd::from(theirs)).stdout(Stdio::null()).stderr(Stdio::null());
        let supervisor = command.spawn().context("cannot start a helper process; try fewer --jobs")?;
        let canceller = Arc::new(Canceller { socket: ours.try_clone()?, cancelled: AtomicBool::new(false) });
        interrupt::cancel_on_signal(&canceller);
        Ok(Self {
            supervisor,
            answers: BufReader::new(ours),
            canceller,
            scratch: scratch.keep(),
            charged: Duration::ZERO,
            supervising: Duration::ZERO,
            deadline: None,
        })
    }

    pub fn scratch(&self) -> &Path {
        &self.scratch
    }

    pub fn canceller(&self) -> Arc<Canceller> {
        Arc::clone(&self.canceller)
    }

    /// The CPU time of its jobs and its supervisor.
    pub fn spent_outside(&self) -> Duration {
        self.charged + self.supervising
    }

    /// The same, with the calling thread's own CPU time. Two values compare only if one thread took both.
    pub fn spent(&self) -> Duration {
        self.spent_outside() + thread_cpu()
    }

    /// Adds time that another runner or thread spent on its behalf.
    pub fn charge(&mut self, cpu: Duration) {
        self.charged += cpu;
    }

    /// Starts no job once [`Runner::spent`] has reached `deadline`.
    pub fn stop_at(&mut self, deadline: Option<Duration>) {
        self.deadline = deadline;
    }

    pub fn time_left(&self) -> Duration {
        self.deadline.unwrap_or(Duration::MAX).saturating_sub(self.spent())
    }

    /// Fails once the runner is cancelled or out of time, so that long work in our own process can stop too.
    pub fn ensure_may_go_on(&self) -> Result<()> {
        self.refuse_if_cancelled()?;
        ensure!(!self.time_left().is_zero(), OutOfTime);
        Ok(())
    }

    pub fn run(&mut self, job: &Job) -> Result<Outcome> {
        self.ensure_may_go_on()?;
        let request = serde_json::to_string(job)? + "\n";
        let mut answer = String::new();
        let sent = self.answers.get_mut().write_all(request.as_bytes());
        let received = sent.and_then(|()| self.answers.read_line(&mut answer));
        self.refuse_if_cancelled()?;
        if received.is_err() || !answer.ends_with('\n') {
            bail!(
                "a helper process ({}) was killed, perhaps for want of memory; run the command again",
                supervisor::NAME
            );
        }
        let (outcome, supervising) =
            serde_json::from_str::<supervisor::Answer>(&answer)?.map_err(|message| anyhow!(message))?;
        (self.charged, self.supervising) = (self.charged + outcome.cpu, supervising);
        Ok(outcome)
    }

    /// Empties the scratch folder.
    pub fn start_afresh(&self) -> Result<()> {
        let remove = |entry: std::io::Result<fs::DirEntry>| {
            let entry = entry?;
            if entry.file_type()?.is_dir() { fs::remove_dir_all(entry.path()) } else { fs::remove_file(entry.path()) }
        };
        self.in_scratch(fs::read_dir(&self.scratch).and_then(|mut entries| entries.try_for_each(remove)))
    }

    pub fn start_afresh_with(&self, name: &str, content: &[u8]) -> Result<()> {
        self.start_afresh()?;
        self.add_file(name, content)
    }

    pub fn add_file(&self, name: &str, content: &[u8]) -> Result<()> {
        self.in_scratch(fs::write(self.scratch.join(name), content))
    }

    /// Fails if the disk is full, which would otherwise pass for a compiler's failure.
    pub fn ensure_disk_has_room(&self) -> Result<()> {
        self.add_file("room", &vec![1; 64 << 10])
    }

    /// The folder is gone once the runner is cancelled, and that is no fault of the disk's.
    fn in_scratch(&self, written: std::io::Result<()>) -> Result<()> {
        self.refuse_if_cancelled()?;
        written.with_context(|| format!("cannot write to {}", self.scratch.display()))
    }

    fn refuse_if_cancelled(&self) -> Result<()> {
        if self.canceller.cancelled.load(Ordering::SeqCst) { Err(Cancelled.into()) } else { Ok(()) }
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        self.canceller.cancel();
        // Bounded, as a job stuck on a dead file server cannot be killed.
        let _ = self.supervisor.wait_timeout(Duration::from_secs(5));
    }
}
