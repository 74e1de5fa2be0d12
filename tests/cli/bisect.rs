//! GCC 12 has the loop distribution bug and GCC 11 does not, so each build here is a script that picks one of them.

use std::process::Stdio;

use serde_json::json;

use crate::sandbox::{Sandbox, fault, wait_until};

const BUILD: &str = r#"--build 'sh build.sh && install -D cc "$PREFIX/bin/gcc"'"#;

fn campaign() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.c", fault("gcc-loop-distribution-reorders-clear"));
    sandbox.firstbug("run out --corpus in --cc 'gcc -O3' --no-triage").exits(1);
    sandbox
}

/// A commit for each letter, tagged by its place: `w` works, `f` fails and `x` does not build.
fn history(sandbox: &Sandbox, commits: &str) {
    sandbox.shell("git init -q repo").exits(0);
    for (place, commit) in commits.chars().enumerate() {
        let note = format!("echo {place} >>'{}'", sandbox.path("built").display());
        let wait = format!("while [ -e '{}' ]; do sleep 0.1; done", sandbox.path(&format!("hold-{place}")).display());
        sandbox.write("repo/build.sh", format!("{note}\n{wait}\nexit {}", u8::from(commit == 'x')));
        sandbox.script("repo/cc", &format!("exec gcc-{} \"$@\"", if commit == 'f' { 12 } else { 11 }));
        let git = "git -C repo -c user.name=test -c user.email=test@example.invalid";
        sandbox.shell(&format!("{git} add . && {git} commit -qm 'Change *{place}*' && {git} tag c{place}")).exits(0);
    }
}

#[test]
fn the_commits_that_brought_and_fixed_a_bug_go_into_its_report() {
    let sandbox = campaign();
    history(&sandbox, "wwxwfffxww");
    let bisect = |ends: &str| sandbox.firstbug(&format!("bisect out gcc --repository repo {BUILD} {ends} --json"));
    let brought = bisect("--new c5").exits(0).json();
    let hash = sandbox.shell("git -C repo rev-parse c4").stdout;
    assert_eq!(brought["change"], "brought");
    assert_eq!(brought["suspects"], json!([{"name": hash.trim(), "subject": "Change *4*"}]));
    sandbox.firstbug("triage out --no-reduce").exits(0);

    let fixed = bisect("--good c9 --bad c5").exits(0).json();
    let subjects: Vec<_> = fixed["suspects"].as_array().unwrap().iter().map(|one| one["subject"].clone()).collect();
    assert_eq!((&fixed["change"], json!(subjects)), (&json!("fixed"), json!(["Change *7*", "Change *8*"])));
    assert_eq!(sandbox.read("built").lines().filter(|commit| *commit == "5").count(), 1, "builds are kept");
    let report = sandbox.shell("cat out/bugs/*/report.md").stdout;
    assert!(
        report.contains(&format!("came with:\n\n- {} Change \\*4\\*", hash.trim()))
            && report.contains("was fixed with one of")
    );
    assert_eq!(sandbox.shell("git -C repo status --short; git -C repo worktree list | wc -l").stdout, "1\n");

    bisect("").refuses(&["neither"]);
    bisect("--old c2").refuses(&["gives no compiler", ".log"]);
    bisect("--old nowhere").refuses(&["`nowhere` is no commit"]);
    sandbox.firstbug("bisect out gcc").refuses(&["--repository", "--builds"]);
}

#[test]
fn a_killed_bisection_goes_on_even_if_no_build_may_be_kept() {
    let sandbox = campaign();
    history(sandbox.write("hold-1", ""), "wwf");
    let bisect = format!("bisect out gcc --repository repo {BUILD} --set bisect.keep-mb=0");
    let mut killed = sandbox.command(&bisect).stderr(Stdio::null()).spawn().unwrap();
    wait_until("the middle is being built", || sandbox.shell("grep -q 1 built").status == Some(0));
    killed.kill().and_then(|()| killed.wait()).unwrap();
    wait_until("no child is left", || sandbox.processes() == 0);
    sandbox.shell("rm hold-1").exits(0);
    assert!(sandbox.firstbug(&bisect).exits(0).stdout.contains("Change *2*"));
    assert_eq!(
        (sandbox.read("built").as_str(), sandbox.shell("ls out/bisect/builds").stdout.as_str()),
        ("0\n2\n1\n1\n", "")
    );
}

#[test]
fn ready_builds_go_by_the_numbers_in_their_names() {
    let sandbox = campaign();
    for (name, command) in [("r8", "gcc-11"), ("r9", "false"), ("r10", "gcc-11"), ("r11", "gcc-12"), ("r100", "gcc-12")]
    {
        sandbox.script(&format!("nightly/{name}/bin/gcc"), &format!("exec {command} \"$@\""));
    }
    assert_eq!(sandbox.firstbug("bisect out gcc --builds nightly").exits(0).stdout, "The bug came with:\n\n- r11\n");
    sandbox.firstbug("bisect out gcc --builds nightly --compiler cc").refuses(&["--compiler"]);
}
