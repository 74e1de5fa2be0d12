//! The process that starts jobs, watches their limits and ends whatever they leave.
//!
//! Its stdin is a socket to firstbug, with one JSON line each way for a job. The kernel closes that socket however
//! firstbug ends, so no job outlives it.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Signal, WaitOptions, getpid, kill_process, set_child_subreaper, wait};
use xxhash_rust::xxh3::Xxh3;

use super::tree::Tree;
use super::{Ending, FLOOD_BYTES, Job, Outcome, sys};

/// The name that this program is started under to be a supervisor. `pkill firstbug` must not match it.
pub const NAME: &str = "fb-supervisor";
const TICK: Duration = Duration::from_millis(50);
/// Near its limit a job is looked at as often as the kernel counts its time.
const SHORTEST_TICK: Duration = Duration::from_millis(10);
const SHORTEST_STALL: Duration = Duration::from_secs(5);

/// With all the CPU time that the supervisor itself has used.
pub(super) type Answer = Result<(Outcome, Duration), String>;

pub fn serve(scratch: &Path) {
    sys::ignore_stop_signals();
    // An error here means that firstbug is gone, and there is nobody to tell.
    let _ = answer_jobs(scratch);
    let _ = std::fs::remove_dir_all(scratch);
}

fn answer_jobs(scratch: &Path) -> Result<()> {
    rustix::thread::set_name(c"fb-supervisor")?;
    set_child_subreaper(Some(getpid()))?;
    let socket = UnixStream::from(std::io::stdin().as_fd().try_clone_to_owned()?);
    for line in BufReader::new(&socket).lines() {
        let job: Job = serde_json::from_str(&line?)?;
        let outcome = run(&job, scratch, &socket).map_err(|error| format!("{error:#}"));
        let answer: Answer = outcome.map(|outcome| (outcome, sys::own_cpu()));
        (&socket).write_all((serde_json::to_string(&answer)? + "\n").as_bytes())?;
    }
    Ok(())
}

fn run(job: &Job, scratch: &Path, socket: &UnixStream) -> Result<Outcome> {
    ensure!(
        Path::new("/proc/thread-self/children").exists(),
        "cannot watch child processes: firstbug needs Linux with /proc mounted and CONFIG_PROC_CHILDREN"
    );
    let (program, arguments) = job.argv.split_first().context("an empty command")?;
    let mut command = Command::new(program);
    command.args(arguments).current_dir(job.folder.as_deref().unwrap_or(scratch)).process_group(0);
    command.env("LC_ALL", "C").env("TMPDIR", scratch).envs(job.env.iter().cloned());
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    sys::confine(&mut command, job);

    let cpu_before = sys::reaped_cpu();
    let mut child = command.spawn().with_context(|| format!("cannot start {program}"))?;
    let mut streams = [
        Stream::new(child.stdout.take().map(OwnedFd::from), job.keep),
        Stream::new(child.stderr.take().map(OwnedFd::from), job.keep),
    ];
    let ending = watch(job, &mut child, &mut streams, socket);
    end_descendants();
    let ending = ending?;
    // With every writer dead, this reads only what is left in the pipes.
    while read_ready(&mut streams, socket, Duration::ZERO)? {}
    let [stdout, stderr] = streams;
    Ok(Outcome {
        ending,
        cpu: sys::reaped_cpu() - cpu_before,
        stdout_hash: stdout.hash.digest(),
        stdout: stdout.into_text(),
        stderr: stderr.into_text(),
    })
}

fn watch(job: &Job, child: &mut Child, streams: &mut [Stream; 2], socket: &UnixStream) -> Result<Ending> {
    // Wall time is counted in ticks, so that time spent suspended does not count.
    let (mut watched, mut asleep, mut cpu) = (Duration::ZERO, Duration::ZERO, Duration::ZERO);
    let backstop = job.cpu.saturating_mul(50).saturating_add(Duration::from_secs(60));
    let (mut tick, mut next_look) = (TICK, Instant::now() + TICK);
    let mut exit_pause = Duration::from_micros(100);
    loop {
        let mut pause = next_look.saturating_duration_since(Instant::now());
        if streams.iter().all(|stream| stream.pipe.is_none()) {
            // Closed pipes mean that the exit is, almost always, moments away.
            pause = pause.min(exit_pause);
            exit_pause = TICK.min(exit_pause * 2);
        }
        read_ready(streams, socket, pause)?;
        if let Some(status) = child.try_wait()? {
            return Ok(status.signal().map_or_else(|| Ending::Exit(status.code().unwrap_or(-1)), Ending::Signal));
        }
        if streams.iter().any(|stream| stream.total > FLOOD_BYTES) {
            return Ok(Ending::OutputLimit);
        }
        if Instant::now() < next_look {
            continue;
        }
        let tree = Tree::of_descendants();
        watched += tick;
        asleep = if tree.busy || tree.cpu != cpu { Duration::ZERO } else { asleep + tick };
        cpu = tree.cpu;
        tick = job.cpu.saturating_sub(cpu).clamp(SHORTEST_TICK, TICK);
        next_look = Instant::now() + tick;
        if cpu >= job.cpu {
            return Ok(Ending::CpuLimit);
        } else if tree.memory > job.memory {
            return Ok(Ending::MemoryLimit);
        } else if asleep > job.cpu.max(SHORTEST_STALL) || watched > backstop {
            return Ok(Ending::Stalled);
        }
    }
}

/// Waits for output, and says whether any pipe had something or closed.
fn read_ready(streams: &mut [Stream; 2], socket: &UnixStream, pause: Duration) -> Result<bool> {
    let pipes = streams.iter().filter_map(|stream| stream.pipe.as_ref()).map(File::as_fd);
    let mut watched: Vec<PollFd<'_>> =
        [socket.as_fd()].into_iter().chain(pipes).map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN)).collect();
    rustix::io::retry_on_intr(|| poll(&mut watched, Timespec::try_from(pause).ok().as_ref()))?;
    let ready: Vec<bool> = watched.iter().map(|fd| !fd.revents().is_empty()).collect();
    if ready[0] {
        bail!("firstbug has gone");
    }
    for (stream, ready) in streams.iter_mut().filter(|stream| stream.pipe.is_some()).zip(&ready[1..]) {
        if *ready {
            stream.read_some()?;
        }
    }
    Ok(ready.contains(&true))
}

/// Kills and reaps everything below the supervisor. As it adopts orphans, that includes those that left the job's group.
fn end_descendants() {
    // `wait` fails once there is no child left.
    while wait(WaitOptions::NOHANG).is_ok() {
        for pid in Tree::of_descendants().members {
            let _ = kill_process(pid, Signal::KILL);
        }
        std::thread::sleep(Duration::from_micros(500));
        while let Ok(Some(_)) = wait(WaitOptions::NOHANG) {}
    }
}

/// One output of a job, drained in full and kept in part.
struct Stream {
    pipe: Option<File>,
    keep: usize,
    head: Vec<u8>,
    tail: VecDeque<u8>,
    total: usize,
    hash: Xxh3,
}

impl Stream {
    fn new(pipe: Option<OwnedFd>, keep: usize) -> Self {
        Self { pipe: pipe.map(File::from), keep, head: Vec::new(), tail: VecDeque::new(), total: 0, hash: Xxh3::new() }
    }

    fn read_some(&mut self) -> Result<()> {
        let mut buffer = [0; 1 << 16];
        let count = self.pipe.as_mut().map_or(Ok(0), |pipe| pipe.read(&mut buffer))?;
        if count == 0 {
            self.pipe = None;
        }
        self.total += count;
        self.hash.update(&buffer[..count]);
        let (head, tail) = buffer[..count].split_at(count.min(self.keep / 2 - self.head.len()));
        self.head.extend(head);
        self.tail.extend(tail);
        self.tail.drain(..self.tail.len().saturating_sub(self.keep / 2));
        Ok(())
    }

    fn into_text(mut self) -> String {
        let left_out = self.total - self.head.len() - self.tail.len();
        if left_out > 0 {
            self.head.extend(format!("\n[{left_out} bytes left out]\n").bytes());
        }
        self.head.extend(self.tail);
        String::from_utf8_lossy(&self.head).into_owned()
    }
}
