//! Terminals, pipes and file systems as users have them.

use crate::sandbox::{HELLO, SMALL, Sandbox, fault};

/// Runs `script` with a file system of its own on `tmp`, which is the temporary folder.
fn with_tmp_mounted(sandbox: &Sandbox, options: &str, script: &str) -> crate::sandbox::Ran {
    sandbox.script("inside", &format!("mount -t tmpfs -o {options} none tmp || exit 99\n{script}"));
    sandbox.shell("unshare --map-root-user --mount ./inside")
}

#[test]
fn a_temporary_folder_that_is_noexec_or_small_changes_no_verdict() {
    let sandbox = Sandbox::new();
    sandbox.write("in/wrong.c", fault("gcc-multiply-into-unsigned-max"));
    for options in ["noexec", "size=4k"] {
        let checked = with_tmp_mounted(&sandbox, options, "\"$FIRSTBUG\" check in/wrong.c --cc 'gcc -O2' --json");
        assert_eq!(checked.exits(1).json()["verdict"], "wrong-code");
    }
    let script = "\"$FIRSTBUG\" run tmp/out --corpus in --cc 'gcc -O2' --no-triage; sh tmp/out/bugs/*/reproduce.sh";
    assert!(with_tmp_mounted(&sandbox, "noexec", script).exits(0).stdout.contains("The bug is there"));
}

#[test]
fn a_closed_pipe_ends_no_campaign_and_is_no_error() {
    let sandbox = Sandbox::new();
    let closed = |arguments: &str| {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        sandbox.command(arguments).stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap().code()
    };
    sandbox.write("a.c", HELLO);
    let run = format!("run out --seeds 1-3 {SMALL} --cc gcc");
    for arguments in [&run, "status out", "order out", "report out", "vectors a.c", "man", "completions bash", "--help"]
    {
        assert_eq!(closed(arguments), Some(0), "{arguments}");
    }
    assert_eq!(sandbox.status("out")["programs"], 3);
}

#[test]
fn no_color_is_obeyed_on_a_terminal() {
    let sandbox = Sandbox::new();
    let has_colour = |setting: &str, arguments: &str| {
        let shown = sandbox
            .shell(&format!("env -u NO_COLOR TERM=xterm {setting} script -qec '\"$FIRSTBUG\" {arguments}' typescript"))
            .exits(0)
            .stdout;
        shown.split("\x1b[").skip(1).any(|code| {
            code.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == ';').starts_with('m')
        })
    };
    assert!(has_colour("", "--help"));
    assert!(!has_colour("NO_COLOR=1", "--help") && !has_colour("NO_COLOR=1", "run --count 2 --rng-seed 1 --cc gcc"));
}

#[test]
fn the_man_pages_and_completions_have_every_command() {
    let sandbox = Sandbox::new();
    sandbox.firstbug("man --out pages").exits(0);
    assert!(
        sandbox.read("pages/firstbug.1").contains("merge")
            && sandbox.read("pages/firstbug-run.1").contains(r"\-\-shard")
    );
    let completed = sandbox.shell(
        "\"$FIRSTBUG\" completions bash >words && bash -c '. ./words; COMP_WORDS=(firstbug mer); COMP_CWORD=1; _firstbug firstbug mer firstbug; echo $COMPREPLY'",
    );
    assert_eq!(completed.lines(), ["merge"]);
}

#[test]
fn a_frequent_bug_keeps_a_bounded_number_of_programs() {
    let sandbox = Sandbox::new();
    for number in 0..60 {
        sandbox.write(&format!("in/{number}.c"), format!("#pragma pack(push)\n{HELLO}"));
    }
    sandbox.firstbug("run out --corpus in --cc tcc --compile-only --no-triage").exits(1);
    assert_eq!(sandbox.status("out")["bugs"][0]["programs"], 60);
    assert_eq!(sandbox.shell("ls out/bugs/*/examples").lines().len(), 20);
}
