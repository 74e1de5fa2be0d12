use serde_json::{Value, json};

use crate::sandbox::{Sandbox, fault, triggering};
use crate::triage::{campaign, file};

const LDIST: &str = "gcc-loop-distribution-reorders-clear";
const MULTIPLY: &str = "gcc-multiply-into-unsigned-max";

fn titles_and_counts(sandbox: &Sandbox) -> Value {
    sandbox.status("out")["bugs"].as_array().unwrap().iter().map(|bug| json!([bug["title"], bug["programs"]])).collect()
}

#[test]
fn a_full_bucket_hides_nothing_and_a_known_bug_silences_only_itself() {
    let sandbox = Sandbox::new();
    for copy in 0..21 {
        sandbox.write(&format!("in/a{copy:02}.c"), fault(LDIST).replace("level", &format!("level{copy}")));
    }
    campaign(sandbox.write("in/b.c", fault(MULTIPLY)), "--cc 'gcc -O3'");
    let bugs = sandbox.status("out")["bugs"].clone();
    assert_eq!(
        titles_and_counts(&sandbox),
        json!([
            ["gcc: wrong code in ldist on x86 (array, branch, compare, loop, pointer; 11 works)", 21],
            ["gcc: wrong code in no single pass on x86 (branch, compare, multiply)", 1]
        ])
    );
    assert!(file(&sandbox, &bugs[1], "program.c").contains("bytes_per_pixel"));
    let replayed = sandbox.firstbug("triage out --replay gcc-11 --json").json();
    assert_eq!([&replayed["bugs"][0]["replay"], &replayed["bugs"][1]["replay"]], ["fixed", "still-fails"]);

    sandbox.write("known", format!("{}\ngcc: wrong output at -O3 on x86\n", bugs[0]["id"].as_str().unwrap()));
    sandbox.firstbug("check in/b.c --cc 'gcc -O3' --known-bugs known").exits(1);
    sandbox.firstbug("check in/a07.c --cc 'gcc -Os' --known-bugs known").exits(0);
    sandbox.write("other.c", fault("gcc-distribution-swaps-outer-dependence"));
    let same_pass = sandbox.firstbug("check other.c --cc 'gcc -O3' --known-bugs known --json").exits(1).json();
    assert_eq!(same_pass["bugs"][0]["possibly_same_as"], bugs[0]["id"]);
}

#[test]
fn a_later_run_tells_a_repeat_from_another_fault_of_the_front_end() {
    let sandbox = Sandbox::new();
    let minimum = fault("gcc-narrowed-minimum");
    sandbox.write("in/a.c", &minimum).write("in/b.c", fault(MULTIPLY));
    sandbox.write("in/c.c", minimum.replace("int main(void) {", "int main(void) {\n  printf(\"%d\", lowest * 3);"));
    campaign(&sandbox, "--cc 'gcc -O2' --count 1");
    campaign(&sandbox, "--cc 'gcc -O2'");
    let counts: Vec<Value> = titles_and_counts(&sandbox).as_array().unwrap().iter().map(|bug| bug[1].clone()).collect();
    assert_eq!(counts, [2, 1]);
}

#[test]
fn one_miscompile_found_at_two_levels_is_one_bug() {
    let sandbox = Sandbox::new();
    // The same fault, which one program shows at every level and the other only when optimising for size.
    let program = fault("clang-gvn-stale-load");
    sandbox.script(
        "cc",
        "case \"$*\" in *program.c*) grep -q every program.c && exec clang \"$@\" -Os ;; esac\nexec clang \"$@\"",
    );
    sandbox.write("in/a.c", format!("int every;\n{program}")).write("in/b.c", program);
    campaign(&sandbox, "--cc './cc -O1' --cc './cc -Os'");
    assert_eq!(titles_and_counts(&sandbox)[0][1], 2, "{}", titles_and_counts(&sandbox));
}

#[test]
fn a_silent_crash_is_named_after_its_program_and_still_replays() {
    let sandbox = Sandbox::new();
    sandbox.faulty_compiler("echo 'internal compiler error: Segmentation fault' >&2; exit 1");
    let with_goto = triggering().replace("return 0;", "goto end; end: return 0;");
    let with_arithmetic = triggering().replace("return 0;", "int a = 0; return a * a;");
    campaign(sandbox.write("in/a.c", with_goto).write("in/b.c", with_arithmetic), "--cc ./faulty");
    let title = |constructs: &str| format!("gcc: ICE: Segmentation fault without optimisation on x86 ({constructs})");
    let bugs = titles_and_counts(&sandbox);
    for (place, constructs) in ["goto", "multiply"].into_iter().enumerate() {
        assert!(bugs[place][0].as_str().unwrap().starts_with(title(constructs).trim_end_matches(')')), "{bugs}");
    }
    assert_eq!(sandbox.firstbug("triage out --replay ./faulty --json").json()["bugs"][0]["replay"], "still-fails");
}

#[test]
fn a_miscompile_that_shows_only_sometimes_is_not_lost_by_a_second_look() {
    let sandbox = Sandbox::new();
    let every_third =
        r#"echo >>"$here/tries"; [ $(($(wc -l <"$here/tries") % 3)) = 1 ] && sed -i 's/= 1/= 2/' program.c"#;
    sandbox.faulty_compiler(&format!("case \"$*\" in *-c*) {every_third} ;; esac"));
    campaign(sandbox.write("in/a.c", triggering()), "--cc './faulty -O1'");
    assert_eq!(sandbox.status("out")["bugs"][0]["rate"], 0.375);
}

/// A pack of tests that each print their name and 1, after doing `body`.
fn pack(bodies: &[&str]) -> String {
    let (mut tests, mut calls) = (String::new(), String::new());
    for (number, body) in bodies.iter().enumerate() {
        let section = format!("// firstbug-section t{number}\n");
        tests += &format!("{section}// firstbug-expect t{number}: 1\nint t{number}(void) {{ {body} return 1; }}\n");
        calls += &format!("{section}  printf(\"t{number}: %d\\n\", t{number}());\n  fflush(0);\n");
    }
    format!("#include <stdio.h>\n{tests}// firstbug-section\nint main(void) {{\n{calls}// firstbug-section\n}}\n")
}

#[test]
fn a_test_that_crashes_loops_or_crashes_the_compiler_hides_no_other_of_its_pack() {
    let sandbox = Sandbox::new();
    let faults = "grep -q ICE program.c && { echo 'internal compiler error: in fold, at fold.cc:1' >&2; exit 1; }
        sed -i 's|/. TRAP ./|__builtin_trap();|; s|/. LOOP ./|for (;;);|; s|/. WRONG ./|return 2;|' program.c
        grep -q FIRST program.c && sed -i 's|/. SECOND ./|return 3;|' program.c";
    sandbox.script("cc", &format!("case \"$*\" in *-c*program.c*) {faults} ;; esac\nexec gcc \"$@\""));
    let failing_subtests = |bodies: &[&str]| {
        let ran = sandbox.write("pack.c", pack(bodies)).firstbug("check pack.c --cc ./cc --set limits.run=100ms");
        let text = ran.exits(1).stdout;
        let names = text.lines().filter_map(|line| line.strip_prefix("    in the subtests "));
        (names.collect::<Vec<_>>().join(" "), text.contains("ICE in fold"))
    };
    let bodies = ["", "/* TRAP */", "/* ICE */", "", "/* LOOP */", "", "/* WRONG */"];
    assert_eq!(failing_subtests(&bodies), ("t1 t4 t6".into(), true));
    // This one shows only beside another.
    assert_eq!(failing_subtests(&["/* FIRST */", "", "/* SECOND */"]), ("t2".into(), false));
}
