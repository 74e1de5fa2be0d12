//! `run` under signals, a rival and a full disk.

use std::process::{Child, Stdio};
use std::time::Duration;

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

#[test]
fn kills_at_random_moments_lose_and_double_nothing() {
    let sandbox = Sandbox::new();
    let run = |folder: &str| format!("run {folder} --seeds 1-40 {SMALL} --cc 'gcc -O1' --cc tcc -j 3");
    let mut rng = firstbug::model::rng(1, 0);
    let mut programs = 0;
    for round in 0..12 {
        let running = start(&sandbox, &run("killed"));
        std::thread::sleep(Duration::from_millis(rng.random_range(0..900)));
        stop(&sandbox, running, [Signal::KILL, Signal::KILL, Signal::TERM][round % 3]);
        if sandbox.path("killed/campaign.db").exists() {
            let now = sandbox.status("killed")["programs"].as_u64().unwrap();
            assert!(now >= std::mem::replace(&mut programs, now));
        }
    }
    let outcome = |folder: &str| {
        let status = sandbox.firstbug(&run(folder)).status;
        sandbox.firstbug(&format!("export {folder} {folder}.suite")).exits(0);
        let file = |name: &str| format!("{folder}.suite/{name}.csv");
        (
            status,
            sandbox.first_column(&file("tests")),
            sandbox.read(file("faults")),
            sandbox.status(folder)["verdicts"].clone(),
        )
    };
    let killed = outcome("killed");
    assert_eq!((killed.1.len(), &killed), (40, &outcome("calm")));
    assert!(!sandbox.path("killed/scratch").exists());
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
