//! `run` under signals, a rival and a full disk.

use std::collections::{HashMap, HashSet};
use std::process::{Child, Stdio};
use std::time::Duration;

use firstbug::store::Store;
use rand::RngExt;
use rustix::process::{Pid, Signal, kill_process};

use crate::sandbox::{HELLO, SMALL, Sandbox, wait_until};

fn start(sandbox: &Sandbox, arguments: &str) -> Child {
    sandbox.command(arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

fn stop(sandbox: &Sandbox, mut run: Child, signal: Signal) -> Option<i32> {
    kill_process(Pid::from_child(&run), signal).unwrap();
    let status = run.wait().unwrap().code();
    wait_until("no child is left", || sandbox.processes() == 0);
    status
}

/// Runs it until it has a new result, and then for a moment more. Gives how many programs it has after the signal.
fn kill_midway(sandbox: &Sandbox, run: &str, rng: &mut impl RngExt, signal: Signal) -> u64 {
    let programs = || {
        let has_started = sandbox.path("killed/campaign.db").exists();
        if has_started { sandbox.status("killed")["programs"].as_u64().unwrap() } else { 0 }
    };
    let (before, mut running) = (programs(), start(sandbox, run));
    wait_until("it has a new result", || programs() > before);
    std::thread::sleep(Duration::from_millis(rng.random_range(0..200)));
    let seen = programs();
    assert!(running.try_wait().unwrap().is_none(), "it ended before the kill");
    assert_eq!(stop(sandbox, running, signal), (signal == Signal::TERM).then_some(143));
    assert!(programs() >= seen);
    programs()
}

#[test]
fn kills_in_the_middle_of_a_default_campaign_lose_and_double_nothing() {
    let sandbox = Sandbox::new();
    let (run, mut rng) = ("run killed --rng-seed 1 -j 3", firstbug::random::rng(1, 0));
    let signals = [Signal::KILL, Signal::KILL, Signal::TERM, Signal::KILL, Signal::KILL];
    let programs = signals.map(|signal| kill_midway(&sandbox, run, &mut rng, signal))[4];
    // Enough to take up all that the kills left under way.
    let store = Store::open(&sandbox.path("killed")).unwrap();
    let count = store.placed().unwrap().max(programs + 1);
    // A default campaign may well find a real bug.
    let ran = sandbox.firstbug(&format!("{run} --count {count}"));
    assert!(matches!(ran.status, Some(0 | 1)), "{ran:?}");
    let records = store.records().unwrap();
    assert!(records.iter().map(|record| record.position).eq(1..=count));
    assert_eq!(records.iter().map(|record| record.origin.seed).collect::<HashSet<_>>().len() as u64, count);
    let state: HashMap<String, serde_json::Value> = store.scheduler_state().unwrap();
    assert_eq!(state.values().map(|own| own["programs"].as_f64().unwrap()).sum::<f64>(), count as f64);
    assert_eq!(sandbox.doubts("killed"), [""; 0]);
    assert!(!sandbox.path("killed/scratch").exists());
}

#[test]
fn a_killed_campaign_ends_with_the_order_and_the_bugs_of_a_calm_one() {
    let sandbox = Sandbox::new();
    let run = |folder: &str| format!("run {folder} --seeds 1-100000 {SMALL} --cc 'gcc -O1' --cc tcc -j 3 --no-triage");
    let mut rng = firstbug::random::rng(1, 0);
    for _ in 0..4 {
        kill_midway(&sandbox, &run("killed"), &mut rng, Signal::KILL);
    }
    // Batches end at 2, 6, 14 and so on.
    let placed = Store::open(&sandbox.path("killed")).unwrap().placed().unwrap().max(30);
    let outcome = |folder: &str| {
        sandbox.firstbug(&format!("{} --count {placed}", run(folder))).exits(1);
        sandbox.firstbug(&format!("export {folder} {folder}.suite")).exits(0);
        let file = |name: &str| format!("{folder}.suite/{name}.csv");
        (sandbox.first_column(&file("tests")), sandbox.read(file("faults")), sandbox.status(folder)["verdicts"].clone())
    };
    assert_eq!(outcome("killed"), outcome("calm"));
}

#[test]
fn a_signal_ends_a_busy_compiler_and_its_children_without_a_verdict() {
    for (signal, status) in [(Signal::INT, Some(130)), (Signal::TERM, Some(143)), (Signal::KILL, None)] {
        let sandbox = Sandbox::new();
        sandbox.faulty_compiler("setsid sleep 1000 &\ntouch \"$here/busy\"; while :; do :; done");
        sandbox.write("corpus/a.c", HELLO).write("corpus/b.c", format!("// TRIGGER\n{HELLO}"));
        let run = "run out --corpus corpus --by original --cc ./faulty -j 1";
        let running = start(&sandbox, run);
        wait_until("the compiler is busy", || sandbox.path("busy").exists());
        wait_until("the first result is stored", || sandbox.status("out")["programs"] == 1);
        sandbox.firstbug(run).refuses(&["already running"]);
        assert_eq!(stop(&sandbox, running, signal), status);
        sandbox.faulty_compiler(":").firstbug(run).exits(0);
        assert_eq!(sandbox.status("out")["verdicts"]["pass"], 2);
    }
}

#[test]
fn a_full_disk_stops_the_campaign_and_it_resumes() {
    let sandbox = Sandbox::new();
    sandbox.faulty_compiler(
        "echo 'program.c:9:1: fatal error: error writing to x.s: No space left on device' >&2; exit 1",
    );
    sandbox.write("corpus/a.c", HELLO).write("corpus/b.c", format!("// TRIGGER\n{HELLO}"));
    let run = "run out --corpus corpus --by original --cc ./faulty -j 1";
    sandbox.firstbug(run).refuses(&["disk is full", "resumes"]);
    assert_eq!(sandbox.status("out")["programs"], 1);
    sandbox.faulty_compiler(":").firstbug(run).exits(0);
    assert_eq!(sandbox.status("out")["verdicts"]["pass"], 2);
}
