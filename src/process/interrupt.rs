//! Turns SIGINT, SIGTERM and SIGHUP into cancelled jobs and the exit status 128 + the signal.

use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;

use anyhow::Result;
use tokio::signal::unix::{SignalKind, signal};

use super::Canceller;

static RECEIVED: AtomicI32 = AtomicI32::new(0);
static RUNNERS: Mutex<Vec<Weak<Canceller>>> = Mutex::new(Vec::new());
/// How long a command with children gets to store its results and say goodbye.
const GRACE: Duration = Duration::from_secs(10);

/// The exit status to end with, if a signal has come.
pub fn exit_status() -> Option<u8> {
    Some(RECEIVED.load(Ordering::SeqCst)).filter(|signal| *signal != 0).map(|signal| 128 + signal as u8)
}

pub(super) fn cancel_on_signal(runner: &Arc<Canceller>) {
    let mut runners = RUNNERS.lock().unwrap_or_else(PoisonError::into_inner);
    runners.retain(|runner| runner.strong_count() > 0);
    runners.push(Arc::downgrade(runner));
    if exit_status().is_some() {
        runner.cancel();
    }
}

pub fn listen() -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let entered = runtime.enter();
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    // Under nohup a hang-up is ignored, and must stay so.
    let mut hangup = if super::sys::ignores_hangup() { None } else { Some(signal(SignalKind::hangup())?) };
    drop(entered);
    let mut next_signal = async move || {
        tokio::select! {
            _ = interrupt.recv() => libc::SIGINT,
            _ = terminate.recv() => libc::SIGTERM,
            Some(()) = async { hangup.as_mut()?.recv().await } => libc::SIGHUP,
        }
    };
    std::thread::spawn(move || {
        runtime.block_on(async {
            let received = next_signal().await;
            RECEIVED.store(received, Ordering::SeqCst);
            if cancel_all() > 0 {
                let _ = tokio::time::timeout(GRACE, next_signal()).await;
            }
            std::process::exit(128 + received)
        })
    });
    Ok(())
}

fn cancel_all() -> usize {
    let runners = RUNNERS.lock().unwrap_or_else(PoisonError::into_inner);
    runners.iter().filter_map(Weak::upgrade).inspect(|runner| runner.cancel()).count()
}
