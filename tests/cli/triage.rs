use std::process::Stdio;

use serde_json::{Value, json};

use crate::sandbox::{HELLO, SMALL, Sandbox, fault, project, triggering, wait_until};

pub fn campaign(sandbox: &Sandbox, flags: &str) {
    sandbox
        .firstbug(&format!("run out --corpus in --by original -j 1 --no-triage --set limits.run=200ms {flags}"))
        .exits(1);
}

pub fn triage(sandbox: &Sandbox, flags: &str) -> Vec<Value> {
    let bugs =
        sandbox.firstbug(&format!("triage out --json {flags}")).exits(0).json()["bugs"].as_array().unwrap().clone();
    assert_eq!((sandbox.processes(), sandbox.path("tmp").read_dir().unwrap().count()), (0, 0));
    assert!(!sandbox.path("out/scratch").exists());
    bugs
}

pub fn file(sandbox: &Sandbox, bug: &Value, name: &str) -> String {
    sandbox.read(format!("{}/{name}", bug["folder"].as_str().unwrap()))
}

fn failing_versions(bug: &Value) -> Vec<&str> {
    let failing = bug["versions"].as_array().unwrap().iter().filter(|one| one["answer"] == "fails");
    // Only those that the test script installs.
    let majors = failing.map(|one| one["version"].as_str().unwrap().split('.').next().unwrap());
    majors.filter(|major| ["11", "12", "14", "16", "19"].contains(major)).collect()
}

#[test]
fn each_real_fault_is_one_bug_with_its_pass_its_versions_and_a_report() {
    let sandbox = Sandbox::new();
    let faults =
        format!("mkdir in && cd '{}' && cp clang-* gcc-loop-* gcc-mul* gcc-trip-* gcc-ice-*", project("tests/faults"));
    sandbox.shell(&format!("{faults} \"$OLDPWD/in\"")).exits(0);
    campaign(
        &sandbox,
        "--cc 'gcc -O1' --cc 'gcc -O2' --cc 'gcc -O3' --cc 'clang -Os' --cc 'clang-16 -O3' --compile-limit 2s",
    );
    let bugs = triage(&sandbox, "--no-reduce");
    let expected = [
        ("gcc: wrong code in ldist", Some("ldist"), "ldist", &["12"][..]),
        ("gcc: wrong code in no single pass", None, "front end", &["11", "12"]),
        ("gcc: wrong code in ivcanon", Some("ivcanon"), "Probably `ivcanon`", &["11", "12"]),
        ("gcc: ICE in build2", Some("vect"), "vect", &["11", "12"]),
        ("clang: wrong code in IndVarSimplifyPass", Some("IndVarSimplifyPass"), "SIGSEGV", &["14", "16"]),
        ("clang: wrong code in GVNPass", Some("GVNPass"), "checksum = 55", &["14", "16"]),
        (
            "clang: Cannot select fcanonicalize on x86",
            Some("X86 DAG->DAG Instruction Selection"),
            "Stack dump",
            &["14", "16", "19"],
        ),
        (
            "clang: compile does not end in IndVarSimplifyPass",
            Some("IndVarSimplifyPass"),
            "still compiling",
            &["16", "19"],
        ),
    ];
    assert_eq!(bugs.len(), expected.len());
    for (title, pass, words, versions) in expected {
        let bug = bugs.iter().find(|bug| bug["title"].as_str().unwrap().starts_with(title)).expect(title);
        assert_eq!((bug["pass"].as_str(), failing_versions(bug)), (pass, versions.to_vec()), "{title}");
        let report = file(&sandbox, bug, "report.md");
        assert!(
            report.contains(words)
                && report.contains("fuzzer")
                && file(&sandbox, bug, "preprocessed.i").contains("main"),
            "{report}"
        );
        assert!(!report.contains("/usr/") && !report.contains("firstbug test"), "{report}");
        assert_eq!(report.starts_with("# [12 Regression] wrong code at -O3"), words == "ldist");
        sandbox.shell(&format!("cd / && \"$OLDPWD/{}/reproduce.sh\"", bug["folder"].as_str().unwrap())).exits(0);
    }
    let replayed = triage(&sandbox, "--replay clang-19");
    let count = |result: &str| replayed.iter().filter(|bug| bug["replay"] == result).count();
    assert_eq!([count("fixed"), count("still-fails"), count("not-applicable")], [2, 2, 4]);
}

#[test]
fn a_time_limit_still_gives_a_report() {
    let sandbox = Sandbox::new();
    campaign(
        sandbox.write("in/a.c", fault("clang-hang-nested-countdown")),
        "--cc 'clang-16 -O3' --compile-only --compile-limit 500ms",
    );
    let bug = &triage(&sandbox, "--time-limit 1ms")[0];
    assert!(
        bug["notes"][0].as_str().unwrap().contains("time limit")
            && file(&sandbox, bug, "report.md").contains("still compiling")
    );
}

#[test]
fn users_split_merge_and_rename_and_scores_follow() {
    let sandbox = Sandbox::new();
    let crash = fault("clang-ice-canonicalize");
    sandbox
        .write("in/a.c", format!("// first\n{crash}"))
        .write("in/b.c", HELLO)
        .write("in/c.c", format!("// second\n{crash}"));
    campaign(&sandbox, "--cc clang");
    let id = sandbox.status("out")["bugs"][0]["id"].as_str().unwrap().to_owned();
    let apfd = || sandbox.firstbug("score out --json").json()["apfd"].as_f64().unwrap();
    let together = apfd();
    sandbox.firstbug(&format!("triage out {id} --split b.c")).refuses(&["`b.c` is not in"]);
    let bugs = triage(&sandbox, &format!("{id} --split a.c"));
    assert!((apfd() - 0.5).abs() < 1e-9 && bugs[1]["id"] == id);
    assert!(
        file(&sandbox, &bugs[0], "program.c").contains("first")
            && file(&sandbox, &bugs[1], "program.c").contains("second")
    );
    triage(&sandbox, &format!("{id} --merge {}", bugs[0]["id"].as_str().unwrap()));
    assert_eq!((apfd(), &triage(&sandbox, "clang --rename 'My title'")[0]["title"]), (together, &json!("My title")));
    sandbox.firstbug("triage out gcc").refuses(&[&id]);
}

#[test]
fn known_bugs_are_counted_but_fail_nothing_and_get_no_triage() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.c", fault("gcc-ice-vectorized-pointer-sum")).write("in/b.c", HELLO);
    sandbox.write("known.txt", "\u{feff}# Filed\r\n\r\nGCC: ICE in build2  # PR109473\r\n");
    sandbox.firstbug("run out --corpus in --by original --cc 'gcc -O2' --first-bug --known-bugs known.txt").exits(0);
    let status = sandbox.status("out");
    assert_eq!(
        (&status["programs"], &status["verdicts"]["crash"], &status["bugs"][0]["known"]),
        (&json!(2), &json!(1), &json!(true))
    );
    assert_eq!(triage(&sandbox, "")[0]["cpu_seconds"], 0.0);
    sandbox.firstbug("check in/a.c --cc 'gcc -O2' --known-bugs known.txt").exits(0);
    sandbox.firstbug("run out --corpus in --by original --cc 'gcc -O2'").exits(1);
}

#[test]
fn a_campaign_triages_as_it_goes() {
    let sandbox = Sandbox::new();
    let run = format!("run out {SMALL} --rng-seed 1 --cc tcc --set triage.share=0.9");
    let mut running = sandbox.command(&run).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until("there is a report", || sandbox.shell("ls out/bugs/*/report.md").status == Some(0));
    wait_until("its time is counted", || sandbox.status("out")["cpu_seconds_by_step"]["triage"].as_f64() > Some(0.0));
    running.kill().and_then(|()| running.wait()).unwrap();
}

#[test]
fn a_reference_that_is_wrong_is_not_compared_with_itself() {
    let sandbox = Sandbox::new();
    sandbox
        .faulty_compiler("case \"$*\" in *-O0*) sed -i 's/= 1/= 2/' program.c ;; esac")
        .write("in/a.c", triggering());
    campaign(&sandbox, r#"--cc './faulty -O0' --cc './faulty -O2' --set 'references=["./faulty", "clang"]'"#);
    let bug = &triage(&sandbox, "--no-reduce")[0];
    assert!(file(&sandbox, bug, "report.md").contains("wrong code at -O0"));
    assert_eq!(triage(&sandbox, "--replay ./faulty")[0]["replay"], "still-fails");
    assert_eq!(triage(&sandbox, "--replay gcc")[0]["replay"], "fixed");
}

#[test]
fn a_bug_whose_first_program_stops_failing_is_written_up_from_the_next() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.c", triggering()).write("in/b.c", fault("gcc-ice-vectorized-pointer-sum"));
    let crash = "echo 'internal compiler error: in build2, at tree.cc:1' >&2; exit 1";
    campaign(sandbox.faulty_compiler(crash), "--cc './faulty -O2'");
    let bugs = triage(sandbox.faulty_compiler(":"), "--no-reduce");
    assert!(bugs.len() == 1 && file(&sandbox, &bugs[0], "report.md").contains("vect"));
    sandbox.shell("out/bugs/*/reproduce.sh").exits(0);
}

#[test]
fn a_report_says_whether_the_interpreter_verified_its_program() {
    let sandbox = Sandbox::new();
    let with_assembly = fault("clang-gvn-stale-load").replace("  printf(", "  __asm__(\"nop\");\n  printf(");
    sandbox.write("in/a.c", fault("gcc-narrowed-minimum")).write("in/b.c", with_assembly);
    campaign(&sandbox, "--cc 'gcc -O0' --cc 'clang -Os'");
    let bugs = triage(&sandbox, "--no-reduce");
    let [verified, voted] = [0, 1].map(|bug| file(&sandbox, &bugs[bug], "report.md"));
    assert!(verified.contains("interpreter finds no undefined") && verified.contains("checksum = 5"), "{verified}");
    assert!(voted.contains("not verified") && voted.contains("Clean under"), "{voted}");
    sandbox.shell("for script in out/bugs/*/reproduce.sh; do $script || exit 1; done").exits(0);
}

#[test]
fn passes_that_only_prepare_the_ground_are_not_blamed() {
    let sandbox = Sandbox::new();
    campaign(sandbox.write("in/a.c", fault("gcc-clamp-with-crossed-bounds")), "--cc 'gcc -O1'");
    let bug = &triage(&sandbox, "--no-reduce")[0];
    assert_eq!((&bug["pass"], &bug["pass_is_guess"]), (&json!("phiopt"), &json!(false)));
}

#[test]
fn the_pass_before_a_verifier_is_blamed() {
    let sandbox = Sandbox::new();
    // The real Clang, which from GVN on has code that its verifier objects to.
    let log = project("tests/logs/written-clang-broken-phi.log");
    let fault = format!(
        r#"case "$*" in *opt-bisect-limit*) clang "$@" 2>passes; cat passes >&2 ;; *) clang "$@" -mllvm -opt-bisect-limit=-1 2>passes ;; esac
        grep -v NOT passes | grep -q 'running pass.*GVN' || exit 0
        tail -n +5 '{log}' >&2; exit 70"#
    );
    sandbox.script(
        "cc",
        &format!(
            "case \"$*\" in *-S*program.c*) if grep -q TRIGGER program.c; then\n{fault}\nfi ;; esac\nexec clang \"$@\""
        ),
    );
    campaign(sandbox.write("in/a.c", triggering()), "--cc './cc -O2' --compile-only");
    assert_eq!(triage(&sandbox, "--no-reduce")[0]["pass"], "GVNPass");
}
