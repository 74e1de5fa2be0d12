use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::sandbox::{SMALL, Sandbox, triggering};

/// tcc rejects about a third of these.
fn run(folder: &str, flags: &str) -> String {
    format!("run {folder} --cc tcc --cc gcc --compile-only --no-triage {SMALL} {flags}")
}

/// What does not depend on the order or on time.
fn outcome(sandbox: &Sandbox, folder: &str) -> (Value, Vec<Value>, BTreeSet<String>) {
    let status = sandbox.status(folder);
    let bug = |bug: &Value| json!([bug["id"], bug["title"], bug["programs"], bug["failing"]]);
    sandbox.firstbug(&format!("export {folder} {folder}.suite")).exits(0);
    let mut lines: BTreeSet<String> = sandbox.first_column(&format!("{folder}.suite/tests.csv")).into_iter().collect();
    lines.extend(sandbox.read(format!("{folder}.suite/faults.csv")).lines().map(String::from));
    (status["verdicts"].clone(), status["bugs"].as_array().unwrap().iter().map(bug).collect(), lines)
}

#[test]
fn four_shards_merged_as_they_grow_give_what_one_run_does() {
    let sandbox = Sandbox::new();
    sandbox.firstbug(&run("whole", "--seeds 1-42")).exits(1);
    for (stop, programs) in [("--count 4", 16), ("", 42), ("", 42)] {
        for part in 0..4 {
            sandbox.firstbug(&run(&format!("parts/{part}"), &format!("--seeds 1-42 --shard {part}/4 {stop}")));
        }
        sandbox.shell("\"$FIRSTBUG\" merge parts/all parts/*").exits(0);
        assert_eq!(sandbox.status("parts/all")["programs"], programs);
    }
    assert_eq!(outcome(&sandbox, "parts/all"), outcome(&sandbox, "whole"));
    let testing = |folder: &str| sandbox.status(folder)["cpu_seconds_by_step"]["testing"].as_f64().unwrap();
    assert!((testing("parts/all") - (0..4).map(|part| testing(&format!("parts/{part}"))).sum::<f64>()).abs() < 1e-3);

    // The same programs from another campaign count once, and the merged one stands alone.
    assert!(sandbox.firstbug("merge parts/all whole").exits(0).stderr.contains("Added 0 new results"));
    sandbox.shell("rm -r parts/[0-3] && parts/all/bugs/*/reproduce.sh").exits(0);
    assert!(sandbox.firstbug("triage parts/all --no-reduce --json").exits(0).json()["bugs"][0]["versions"].is_array());
    sandbox.firstbug(&run("parts/all", "--seeds 1-42")).refuses(&["merged", "resume their shards"]);
}

#[test]
fn open_ended_shards_and_those_of_a_corpus_are_disjoint() {
    let sandbox = Sandbox::new();
    for name in ["a", "b", "c"] {
        sandbox.write(&format!("in/{name}.c"), "int main(void) { return 0; }");
    }
    for (kind, programs, total) in [("open", "--rng-seed 1 --count 5", 20), ("files", "--corpus in", 3)] {
        for part in 0..4 {
            sandbox
                .firstbug(&format!(
                    "run {kind}{part} --cc 'gcc -O1' --compile-only --coverage {programs} --shard {part}/4"
                ))
                .exits(0);
        }
        sandbox.firstbug(&format!("merge {kind} {kind}0 {kind}1 {kind}2 {kind}3")).exits(0);
        sandbox.firstbug(&format!("export {kind} {kind}.suite")).exits(0);
        let tests = sandbox.first_column(&format!("{kind}.suite/tests.csv"));
        assert_eq!(tests.iter().map(|test| test.split('_').next()).collect::<BTreeSet<_>>().len(), total);
    }
    assert!(!sandbox.firstbug("order open --by additional").exits(0).lines().is_empty());
    sandbox.firstbug("run open0 --cc 'gcc -O1' --compile-only --shard 1/4").refuses(&["shard: was 0/4; now 1/4"]);
    sandbox.firstbug("run out --shard 4/4").refuses(&["from 0 to N - 1"]);
}

#[test]
fn a_shards_triage_and_its_names_come_along() {
    let sandbox = Sandbox::new();
    for part in 0..2 {
        sandbox.firstbug(&run(&format!("part{part}"), &format!("--seeds 1-20 --shard {part}/2"))).exits(1);
    }
    sandbox.firstbug("merge all part0 part1").exits(0);
    sandbox.firstbug("triage part1 --no-reduce").exits(0);
    sandbox.firstbug("triage all tcc --rename 'pack pragma'").exits(0);
    sandbox.firstbug("merge all part1").exits(0);
    sandbox.shell("cmp all/bugs/*/report.md part1/bugs/*/report.md").exits(0);
    let bugs = &sandbox.status("all")["bugs"];
    assert_eq!((&bugs[0]["title"], &bugs[1]), (&json!("pack pragma"), &json!(null)));
}

#[test]
fn campaigns_that_do_not_belong_together_are_refused_by_name() {
    let sandbox = Sandbox::new();
    let run = |folder: &str, version: &str, more: &str| {
        sandbox.script("cc", &format!("[ \"$1\" = --version ] && exec echo 'gcc (GCC) {version}'\nexec gcc \"$@\""));
        sandbox.firstbug(&format!("run {folder} --seeds 1 {SMALL} --cc ./cc --compile-only {more}")).exits(0);
    };
    run("old", "12.1.0", "");
    run("new", "12.2.0", "");
    run("more", "12.1.0", "--cc 'clang -O1'");
    sandbox.firstbug("merge all old new").refuses(&["versions", "12.1.0", "12.2.0"]);
    sandbox.firstbug("merge all old more").refuses(&["compiler configurations", "clang -O1"]);
    sandbox.firstbug("merge all old missing").refuses(&["missing holds no campaign"]);
    sandbox.firstbug("merge old new").refuses(&["campaign of its own"]);
    assert!(!sandbox.path("all").exists());
}

#[test]
fn a_bug_that_only_one_run_of_a_test_saw_is_kept_in_either_order() {
    let sandbox = Sandbox::new();
    let run = |folder: &str| sandbox.firstbug(&format!("run {folder} --corpus in --cc ./faulty --no-triage"));
    sandbox.write("in/a.c", triggering()).faulty_compiler("[ -e \"$here/broken\" ] && kill -SEGV $$");
    run("calm").exits(0);
    sandbox.write("broken", "");
    run("crashing").exits(1);
    for (merged, shards) in [("one", "calm crashing"), ("other", "crashing calm")] {
        for _ in 0..2 {
            sandbox.firstbug(&format!("merge {merged} {shards}")).exits(0);
            assert_eq!(outcome(&sandbox, merged), outcome(&sandbox, "crashing"));
        }
        sandbox.shell(&format!("test -s {merged}/bugs/*/examples/1.c && {merged}/bugs/*/reproduce.sh")).exits(0);
    }

    let title = sandbox.status("one")["bugs"][0]["title"].as_str().unwrap().replace(' ', "\u{a0}");
    sandbox.write("known.txt", title).write("night.toml", "known-bugs = 'known.txt'\n");
    for flag in ["--known-bugs known.txt", "--config night.toml"] {
        assert_eq!(sandbox.firstbug(&format!("status one --json {flag}")).exits(0).json()["bugs"][0]["known"], true);
        for command in ["report one", "merge other calm"] {
            sandbox.firstbug(&format!("{command} --junit junit.xml {flag}")).exits(0);
            assert!(!sandbox.read("junit.xml").contains("<failure"));
        }
    }
    assert_eq!(sandbox.status("one")["bugs"][0]["known"], false);
}
