//! The system calls that have no safe wrapper. All of the crate's `unsafe` is here.

#![allow(unsafe_code)]

use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;

use rustix::process::{Resource, Rlimit, Signal, getrlimit, set_parent_process_death_signal, setrlimit};

use rustix::time::{ClockId, clock_gettime};

use super::Job;

const STOP_SIGNALS: [i32; 3] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP];
const LARGEST_FILE: u64 = 1 << 30;

pub fn thread_cpu() -> Duration {
    Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default()
}

/// CPU time of all of this process's threads, without its children.
pub fn own_cpu() -> Duration {
    Duration::try_from(clock_gettime(ClockId::ProcessCPUTime)).unwrap_or_default()
}

/// CPU time of all the children that have been waited for.
pub fn reaped_cpu() -> Duration {
    // SAFETY: `rusage` is plain integers, so zeros are valid, and the call writes only to it.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    let time = |part: libc::timeval| Duration::new(part.tv_sec as u64, part.tv_usec as u32 * 1000);
    time(usage.ru_utime) + time(usage.ru_stime)
}

fn set_stop_signals(action: libc::sighandler_t) {
    for signal in STOP_SIGNALS {
        // SAFETY: the action is SIG_IGN or SIG_DFL, so no handler of ours runs.
        unsafe { libc::signal(signal, action) };
    }
}

/// A supervisor must outlive a signal sent to all processes, to clean up after it.
pub fn ignore_stop_signals() {
    set_stop_signals(libc::SIG_IGN);
}

/// Sets the kernel's own limits, which hold even if the supervisor is killed.
pub fn confine(command: &mut Command, job: &Job) {
    let cpu_backstop = job.cpu.as_secs().saturating_mul(2).saturating_add(5);
    let limits = [(Resource::Core, 0), (Resource::Fsize, LARGEST_FILE), (Resource::Cpu, cpu_backstop)];
    let (fixed_addresses, stack) = (job.fixed_addresses, job.stack.map(|bytes| (Resource::Stack, bytes)));
    let in_child = move || {
        set_stop_signals(libc::SIG_DFL);
        set_parent_process_death_signal(Some(Signal::KILL))?;
        for (resource, limit) in limits.into_iter().chain(stack) {
            let limit = Some(getrlimit(resource).maximum.map_or(limit, |allowed| allowed.min(limit)));
            setrlimit(resource, Rlimit { current: limit, maximum: limit })?;
        }
        if fixed_addresses {
            // SAFETY: takes no pointer. A sandbox may refuse it; the job then runs randomised.
            unsafe { libc::personality(libc::ADDR_NO_RANDOMIZE as libc::c_ulong) };
        }
        Ok(())
    };
    // SAFETY: between fork and exec the closure makes system calls only, and does not allocate.
    unsafe { command.pre_exec(in_child) };
}

pub fn ignores_hangup() -> bool {
    // SAFETY: `sigaction` is plain data, so zeros are valid, and with no new action the call only reads the old one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}
