//! Runs C-Vise or C-Reduce. Its test script only passes each candidate to us over a socket, so the oracle, what has
//! been tried and the best text so far all stay in this process.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::net::Shutdown;
use std::os::fd::AsRawFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, ensure};
use rustix::process::{Signal, kill_current_process_group};

use super::{Reduction, tokens};
use crate::compilers::{SOURCE, resolve};
use crate::config::TriageSettings;
use crate::process::{Ending, Job, OutOfTime, Runner};

/// The hidden command that the test script runs.
pub const ASK_COMMAND: &str = "is-interesting";
const YES: u8 = b'y';
const NO: u8 = b'n';

/// C-Vise's passes that change types and calls. Its default list spends most of its time on cuts that we have made
/// already, or that apply only to C++.
const PASSES: &str = "replace-simple-typedef param-to-global param-to-local return-void simple-inliner \
    remove-unused-function union-to-struct aggregate-to-scalar reduce-pointer-level remove-pointer reduce-array-dim \
    reduce-array-size remove-array remove-addr-taken remove-unused-field simplify-struct empty-struct-to-int \
    copy-propagation simplify-if replace-callexpr remove-unused-var move-definition-to-declaration local-to-global";
const LAST_PASSES: &str = "combine-global-var combine-local-var simplify-struct-union-decl";

fn pass_group() -> String {
    let passes = |names: &str| -> Vec<_> {
        names.split_whitespace().map(|name| serde_json::json!({"pass": "clang", "arg": name})).collect()
    };
    serde_json::json!({"first": [], "main": passes(PASSES), "last": passes(LAST_PASSES)}).to_string()
}

/// Why the reducer cannot run, if it cannot.
pub fn missing(settings: &TriageSettings) -> Option<String> {
    let name = settings.reducer.split_whitespace().next()?;
    let package = if name.contains("creduce") { "creduce" } else { "cvise" };
    resolve(&settings.reducer, Path::new("")).err().map(|_| {
        format!("`{name}` is not installed, so some programs may be only partly reduced: apt install {package}")
    })
}

pub fn reduce(reduction: &mut Reduction<'_>, settings: &TriageSettings) -> Result<()> {
    let (memory, runner) = (reduction.interest.memory_limit(), reduction.interest.runner());
    let mut host = Runner::start(runner.scratch().parent().unwrap_or(Path::new("/")))?;
    host.start_afresh_with(SOURCE, reduction.best.as_bytes())?;
    // C-Vise breaks on a path with a space in it, and a socket's path must be short. This name of the folder is both.
    let handle = File::open(host.scratch())?;
    let us = format!("/proc/{}", std::process::id());
    let folder = format!("{us}/fd/{}", handle.as_raw_fd());
    let [script, socket, passes] = ["test.sh", "socket", "passes.json"].map(|name| format!("{folder}/{name}"));
    fs::write(&script, format!("#!/bin/sh\nexec {us}/exe {ASK_COMMAND} {socket}\n"))?;
    fs::set_permissions(&script, fs::Permissions::from_mode(0o700))?;
    fs::write(&passes, pass_group())?;
    let listener = UnixListener::bind(&socket)?;

    let mut argv = resolve(&settings.reducer, Path::new(""))?;
    if argv[0].ends_with("cvise") && !settings.all_passes {
        argv.extend(["--pass-group-file".into(), passes]);
    }
    argv.extend(["--n", "1", "--tidy", "--timeout", "100000", &script, SOURCE].map(String::from));
    let mut job = Job::new(argv, runner.time_left() / 2, memory);
    job.env.push(("TMPDIR".into(), folder));
    let has_ended = AtomicBool::new(false);
    let (served, outcome) = std::thread::scope(|scope| {
        let reducer = scope.spawn(|| {
            let outcome = host.run(&job);
            has_ended.store(true, Ordering::SeqCst);
            // Wakes the listener.
            let _ = UnixStream::connect(&socket);
            outcome
        });
        let served = serve(listener, &has_ended, reduction);
        (served, reducer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    reduction.interest.runner().charge(host.spent_outside());
    served?;
    let outcome = outcome?;
    ensure!(outcome.ending != Ending::CpuLimit, OutOfTime);
    if !outcome.succeeded() {
        reduction.notes.push(format!("the reducer stopped early: {}", outcome.ending));
    }
    Ok(())
}

fn serve(listener: UnixListener, has_ended: &AtomicBool, reduction: &mut Reduction<'_>) -> Result<()> {
    loop {
        let mut client = listener.accept()?.0;
        let mut text = Vec::new();
        let received = client.read_to_end(&mut text);
        if has_ended.load(Ordering::SeqCst) {
            return Ok(());
        }
        let holds = received.is_ok() && tokens::consider(reduction, &String::from_utf8_lossy(&text))?;
        // The reducer kills a test that it no longer needs.
        let _ = client.write_all(&[if holds { YES } else { NO }]);
    }
}

/// The test script's side. If firstbug has stopped answering, it ends the reducer, whose process group it is in.
pub fn ask(socket: &Path) -> bool {
    let ask = || -> std::io::Result<u8> {
        let mut server = UnixStream::connect(socket)?;
        server.write_all(&fs::read(SOURCE).unwrap_or_default())?;
        server.shutdown(Shutdown::Write)?;
        let mut answer = [0];
        server.read_exact(&mut answer).map(|()| answer[0])
    };
    let is_ours =
        std::env::var_os("TMPDIR").is_some_and(|folder| socket.starts_with(folder) && socket.starts_with("/proc"));
    let answer = ask();
    if answer.is_err() && is_ours {
        let _ = kill_current_process_group(Signal::KILL);
    }
    answer.is_ok_and(|answer| answer == YES)
}
