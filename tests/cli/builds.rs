//! A campaign from one build of its compiler to the next.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::sandbox::{HELLO, SMALL, Sandbox, fault, triggering, wait_until};

const LDIST: &str = "gcc-loop-distribution-reorders-clear";

/// `./cc` becomes this GCC, with one version line for all.
fn rebuild(sandbox: &Sandbox, version: u32) {
    sandbox.script(
        "cc.new",
        &format!("[ \"$1\" = --version ] && exec echo 'gcc (GCC) 15.0.0'\nexec gcc-{version} \"$@\""),
    );
    sandbox.shell("mv cc.new cc").exits(0);
}

fn states(sandbox: &Sandbox, campaign: &str) -> Value {
    let status = sandbox.status(campaign);
    status["bugs"].as_array().unwrap().iter().map(|bug| json!([bug["kind"], bug["state"]])).collect()
}

#[test]
fn each_night_says_what_its_build_changed() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.c", HELLO).write("in/b.c", fault(LDIST)).script("tell", "echo $FIRSTBUG_STATE >>told");
    let night = |version: u32| {
        rebuild(&sandbox, version);
        sandbox
            .firstbug("run out --corpus in --by original --cc './cc -O3' --no-triage --junit junit.xml --on-bug ./tell")
    };
    night(11).exits(0);
    assert!(night(12).exits(1).stdout.starts_with("Build 2 of the compilers: 1 new, 0 regressed, 0 fixed"));
    sandbox.firstbug("triage out gcc --rename 'My ramp'").exits(0);
    let status = sandbox.status("out");
    assert_eq!(json!([status["build"], status["programs"], status["bugs"][0]["first_position"]]), json!([2, 2, 2]));
    night(12).exits(1);
    assert_eq!((&sandbox.status("out")["build"], states(&sandbox, "out")), (&json!(2), json!([["wrong-code", "new"]])));

    assert!(night(11).exits(0).stdout.contains("My ramp (fixed in build 3)"));
    assert!(!sandbox.read("junit.xml").contains("<failure") && sandbox.read("out/report.html").contains("1 fixed"));
    night(12).exits(1);
    assert!(sandbox.read("junit.xml").contains("regressed: 1 program"));
    assert_eq!(sandbox.read("told"), "new\nregressed\n");

    let faults = |build: &str| sandbox.firstbug(&format!("score out --json {build}")).exits(0).json()["faults"].clone();
    assert_eq!(json!(["", "--build 1", "--build 2", "--build 3"].map(faults)), json!([1, 0, 1, 0]));
    sandbox.firstbug("export out suite --build 5").refuses(&["4 builds"]);
    for _ in 0..2 {
        sandbox.firstbug("merge all out").exits(0);
        assert_eq!(
            (&sandbox.status("all")["programs"], states(&sandbox, "all")),
            (&json!(2), json!([["wrong-code", "regressed"]]))
        );
    }
}

#[test]
fn stop_conditions_count_from_the_new_build_and_what_was_learnt_stays() {
    let sandbox = Sandbox::new();
    for version in [11, 12] {
        rebuild(&sandbox, version);
        sandbox.firstbug(&format!("run out --cc ./cc --compile-only --count 5 --rng-seed 1 {SMALL}")).exits(0);
        assert_eq!(sandbox.status("out")["programs"], 5);
    }
    let tests = |build: u32| sandbox.firstbug(&format!("order out --by original --build {build}")).exits(0).stdout;
    assert!(tests(1).lines().all(|test| !tests(2).contains(test.split('_').next().unwrap())), "new seeds");
    let store = firstbug::store::Store::open(&sandbox.path("out")).unwrap();
    assert_eq!(store.scheduler_state::<Value>().unwrap()["csmith"]["programs"], 10.0);
}

#[test]
fn a_new_cc1_behind_the_same_driver_is_a_new_build() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.c", fault(LDIST));
    let night = |version: u32| {
        sandbox.script("parts/cc1", &format!("exec \"$(gcc-{version} -print-prog-name=cc1)\" \"$@\""));
        sandbox.firstbug("run out --corpus in --cc 'gcc -Bparts -O3' --no-triage")
    };
    night(11).exits(0);
    night(12).exits(1);
    // Another version must not be given this one's parts.
    assert_eq!(sandbox.firstbug("triage out --replay gcc-11 --json").exits(0).json()["bugs"][0]["replay"], "fixed");
    assert_eq!(sandbox.firstbug("triage out --no-reduce --json").exits(0).json()["bugs"][0]["regression"], true);
}

#[test]
fn a_result_belongs_to_the_build_that_gave_it_when_that_changes_in_a_run() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.c", HELLO).write("in/b.c", triggering());
    sandbox.faulty_compiler("touch \"$here/busy\"; while [ ! -e \"$here/go\" ]; do sleep 0.1; done; kill -SEGV $$");
    let mut run = sandbox.command("run out --corpus in --by original --cc ./faulty --compile-only -j 1");
    let mut running = run.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until("the second program is being compiled", || sandbox.path("busy").exists());
    sandbox.script("new", "exec gcc \"$@\"").shell("mv new faulty && touch go").exits(0);
    assert_eq!(running.wait().unwrap().code(), Some(0));
    let tests = |build: u32| sandbox.firstbug(&format!("order out --by original --build {build}")).exits(0).stdout;
    assert_eq!([tests(1), tests(2)], ["a.c\n", "a.c\nb.c\n"]);
}

#[test]
fn triage_and_merge_work_with_the_same_compiler_at_another_path() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.c", fault(LDIST)).write("in/b.c", HELLO);
    for (part, host) in ["one", "other"].into_iter().enumerate() {
        sandbox.script(&format!("{host}/mycc"), "exec gcc \"$@\"");
        sandbox.firstbug(&format!("run {host}.out --corpus in --shard {part}/2 --cc '{host}/mycc -O3' --no-triage"));
    }
    sandbox.firstbug("merge all one.out other.out").exits(0);
    assert_eq!((&sandbox.status("all")["build"], &sandbox.status("all")["programs"]), (&json!(1), &json!(2)));
    sandbox.shell("rm -r one").exits(0);
    sandbox.firstbug("triage all").refuses(&["one/mycc", "on PATH"]);
    sandbox
        .shell("PATH=\"$PWD/other:$PATH\" \"$FIRSTBUG\" triage all --no-reduce && test -s all/bugs/*/report.md")
        .exits(0);
}

#[test]
fn versions_without_the_checks_that_show_a_crash_are_not_called_good() {
    let sandbox = Sandbox::new();
    let build = |name: &str, hash: &str, fault: &str| {
        let banner =
            format!("echo 'clang version 20.0.0git (llvm-project {hash})'; echo 'Build config: +assertions'; exit");
        let when = r#"case "$*" in *program.c*) grep -q TRIGGER program.c ;; *) false ;; esac"#;
        sandbox.script(
            name,
            &format!("case \"$*\" in *--version | *' -v') {banner} ;; esac\n{when} && {fault}\nexec clang \"$@\""),
        );
    };
    build(
        "trunk",
        "1111111aaaaabbbbb",
        r#"echo "clang: /src/A.cpp:1: void f(): Assertion \`n' failed." >&2 && exit 1"#,
    );
    build("yesterday", "2222222aaaaabbbbb", ":");
    sandbox.write("in/a.c", triggering()).firstbug("run out --corpus in --cc './trunk -O1' --no-triage").exits(1);
    let triaged =
        sandbox.firstbug("triage out --no-reduce --json --set 'triage.versions=[\"./yesterday\"]'").exits(0).json();
    let answer = |start: &str| {
        let mut versions = triaged["bugs"][0]["versions"].as_array().unwrap().iter();
        versions.find(|one| one["version"].as_str().unwrap().starts_with(start)).unwrap()["answer"].clone()
    };
    assert_eq!(json!(["19.", "20.0.0git (111", "20.0.0git (222"].map(answer)), json!(["unknown", "fails", "works"]));
    assert_eq!(triaged["bugs"][0]["regression"], false);
}

#[test]
fn an_older_gcc_is_given_the_verifiers_that_showed_a_crash() {
    let sandbox = Sandbox::new();
    let ice = "echo 'program.c:1:1: internal compiler error: verify_ssa failed' >&2; exit 1";
    sandbox.faulty_compiler(ice).write("in/a.c", triggering());
    let old = format!(
        "case \"$*\" in *-fchecking*) {ice} ;; --version) exec echo 'gcc (GCC) 10.1.0' ;; esac\nexec gcc-11 \"$@\""
    );
    sandbox.script("old", &old).firstbug("run out --corpus in --cc ./faulty --no-triage").exits(1);
    let triaged = sandbox.firstbug("triage out --no-reduce --json --set 'triage.versions=[\"./old\"]'").exits(0).json();
    assert_eq!(triaged["bugs"][0]["versions"][0], json!({"version": "10.1.0", "answer": "fails"}));
}

#[test]
fn a_script_still_shows_its_bug_once_the_build_that_was_right_has_it_too() {
    let sandbox = Sandbox::new();
    sandbox
        .faulty_compiler("case \"$*\" in *-O2*) sed -i 's/= 1/= 2/' program.c ;; esac")
        .write("in/a.c", triggering());
    sandbox.firstbug("run out --corpus in --cc './faulty -O1' --cc './faulty -O2' --no-triage").exits(1);
    sandbox.faulty_compiler("sed -i 's/= 1/= 2/' program.c").shell("out/bugs/*/reproduce.sh").exits(0);
    sandbox.faulty_compiler(":").shell("out/bugs/*/reproduce.sh").exits(1);
}
