use std::process::Stdio;

use firstbug::case::TestCase;
use serde_json::json;

use crate::sandbox::{Sandbox, fault, wait_until};
use crate::triage::{campaign, file, triage};

/// Stands in for C-Vise where a test shows that it is not needed.
const NO_CVISE: &str = "--set triage.reducer=/bin/false";

fn assert_is_modern_c(sandbox: &Sandbox, text: &str) {
    let flags = "-fsyntax-only -std=c17 -pedantic-errors -Werror=strict-prototypes -Werror=return-type -Werror=format";
    let check = format!("ulimit -t 20; for cc in gcc-12 clang-16 clang-19; do $cc {flags} modern.c || exit 1; done");
    let checked = sandbox.write("modern.c", text).shell(&check);
    assert_eq!(checked.status, Some(0), "{text}\n{}", checked.stderr);
}

#[test]
fn a_miscompile_planted_in_a_csmith_program_reduces_to_a_few_clean_lines() {
    let sandbox = Sandbox::new();
    sandbox.csmith("in", &[8]);
    let planted = "static const uint32_t four = 4;\nuint32_t width = 0x10000003, height = 25, size;\nint main (";
    let call = "func_1();\nsize = (width * 4 > height * 12 ? width * 4 : height * 12) * four;\ntransparent_crc(size, \"size\", 0);";
    let program = sandbox.read("in/8.c").replace("int main (", planted).replace("    func_1();", call);
    campaign(sandbox.write("in/8.c", program), "--cc 'gcc -O1 -fno-ivopts'");
    let bug = &triage(&sandbox, NO_CVISE)[0];
    let reduced = file(&sandbox, bug, "reduced.c");
    assert!(reduced.len() < 200 && bug["reduced_bytes"] == reduced.len() && bug["notes"] == json!([]), "{reduced}");
    assert!(reduced.starts_with("#include <stdio.h>\n"), "{reduced}");
    assert_is_modern_c(&sandbox, &reduced);
    let judged = sandbox.write("reduced.c", &reduced).firstbug("check reduced.c --cc 'gcc -O1' --json").exits(1).json();
    assert_eq!(judged["verdict"], "wrong-code");
    let report = file(&sandbox, bug, "report.md");
    assert!(
        report.contains(&reduced) && report.contains("interpreter finds no undefined") && !report.contains("ivopts"),
        "{report}"
    );
}

#[test]
fn a_crash_reduces_after_a_kill_and_without_the_reducer() {
    let sandbox = Sandbox::new();
    sandbox.firstbug("run out --seeds 8 --cc tcc --compile-only --no-triage").exits(1);
    // Stands in for a reducer that is still at work when the kill comes.
    sandbox.script("stuck", "touch \"$(dirname \"$0\")/busy\"; while :; do :; done");
    let mut killed = sandbox.command("triage out --set triage.reducer=./stuck").stderr(Stdio::null()).spawn().unwrap();
    wait_until("the reducer runs", || sandbox.path("busy").exists());
    killed.kill().and_then(|()| killed.wait()).unwrap();
    wait_until("no child is left", || sandbox.processes() == 0);
    assert!(sandbox.shell("cat out/bugs/*/reduced.c").exits(0).stdout.len() < 500);

    let ran = sandbox.firstbug("triage out --set triage.reducer=no-cvise").exits(0);
    assert!(ran.stderr.contains("apt install cvise") && ran.stdout.contains("report.md"), "{ran:?}");
    let bug = &triage(&sandbox, "")[0];
    assert_eq!((file(&sandbox, bug, "reduced.c").as_str(), &bug["notes"]), ("#pragma pack(push)\n", &json!([])));
}

#[test]
fn a_program_of_two_files_that_define_one_struct_is_reduced() {
    let sandbox = Sandbox::new();
    let tested = fault("gcc-multiply-into-unsigned-max").replace("int main(", "int tested(");
    let driver = "int tested(void);\nint unused(void) { return 7; }\nint main(void) { return tested(); }\n";
    let units = [&tested, driver].map(|text| format!("struct shared {{ int field; }};\n{text}"));
    campaign(sandbox.write("in/a.c", TestCase::join_units(units.into()).unwrap()), "--cc 'gcc -O1'");
    let reduced = file(&sandbox, &triage(&sandbox, "--set triage.reducer=/bin/true")[0], "reduced.c");
    assert!(!reduced.contains("unused") && !reduced.contains("field"), "{reduced}");
}

#[test]
fn a_reduction_that_the_oracle_refuses_is_kept_and_done_again() {
    let sandbox = Sandbox::new();
    // Without `needed`, each text crashes it only once: enough for a reducer's test, and not for the oracle.
    let once =
        r#"seen="$here/seen-$(cksum <program.c | tr ' ' -)"; [ -e "$seen" ] || { touch "$seen"; kill -SEGV $$; }"#;
    sandbox.faulty_compiler(&format!("grep -q needed program.c && kill -SEGV $$\n{once}"));
    campaign(sandbox.write("in/a.c", "int TRIGGER;\nint needed;\nint other;\n"), "--cc ./faulty --compile-only");
    let bug = &triage(&sandbox, "--set triage.reducer=/bin/true")[0];
    assert!(bug["notes"][0].as_str().unwrap().contains("refused"), "{bug}");
    let (refused, reduced) = (file(&sandbox, bug, "refused.c"), file(&sandbox, bug, "reduced.c"));
    assert!(!refused.contains("needed") && reduced.contains("needed") && !reduced.contains("other"), "{reduced}");
}

#[test]
fn a_miscompile_goes_to_the_interpreter_once_what_it_cannot_run_is_gone() {
    let sandbox = Sandbox::new();
    let program = fault("clang-indvars-drops-loop-exit").replace("  printf(", "  __asm__(\"nop\");\n  printf(");
    campaign(sandbox.write("in/a.c", program), "--cc 'clang -Os'");
    let bug = &triage(&sandbox, NO_CVISE)[0];
    let (reduced, report) = (file(&sandbox, bug, "reduced.c"), file(&sandbox, bug, "report.md"));
    assert!(reduced.len() < 300 && bug["notes"] == json!([]), "{bug}\n{reduced}");
    assert!(report.contains("interpreter finds no undefined") && report.contains("SIGSEGV"), "{report}");
    assert_is_modern_c(&sandbox, &reduced);
}

#[test]
fn a_crash_on_old_c_reduces_to_modern_c() {
    let sandbox = Sandbox::new();
    let program = "#include <stdint.h>\nint8_t small; total; int TRIGGER;\n\
                   scale(by, unused) int32_t by; { char *p = &total; total = small % by + *p; }\n\
                   main() { scale(3, 4); }\n";
    sandbox.faulty_compiler(r#"case "$*" in *" -E "*) ;; *) grep -q ' % ' program.c && kill -SEGV $$ ;; esac"#);
    campaign(sandbox.write("in/a.c", program), "--cc ./faulty --compile-only");
    let bug = &triage(&sandbox, NO_CVISE)[0];
    let reduced = file(&sandbox, bug, "reduced.c");
    assert!(reduced.len() < 70 && bug["notes"] == json!([]), "{bug}\n{reduced}");
    assert_is_modern_c(&sandbox, &reduced);
}

#[test]
fn a_miscompile_that_needs_two_files_keeps_both() {
    let sandbox = Sandbox::new();
    sandbox.faulty_compiler(r#"case "$*" in *-O1*UNIT=2\ -c*) sed -i 's/return 41/return 42/' program.c ;; esac"#);
    let first = "#include <stdio.h>\nint TRIGGER(int);\nint spare = 1;\nint main(void) { printf(\"%d\\n\", TRIGGER(spare)); }\n";
    let second = "static int spare = 2;\nint TRIGGER(int unused) { spare++; return 41; }\n";
    let program = TestCase::join_units(vec![first.into(), second.into()]).unwrap();
    campaign(sandbox.write("in/a.c", program), "--cc './faulty -O1'");
    let reduced = file(&sandbox, &triage(&sandbox, NO_CVISE)[0], "reduced.c");
    assert!(reduced.contains("UNIT == 2") && reduced.contains("TRIGGER(void)") && !reduced.contains("++"), "{reduced}");
}
