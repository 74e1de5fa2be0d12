//! `run` under `payoff`, and with another generator.

use std::time::Duration;

use firstbug::case::{Origin, Settings, Value};
use firstbug::generate::csmith::rewrites::{self, EXTERNAL, OPAQUE};
use firstbug::store::{Record, Store};
use serde_json::json;

use crate::sandbox::{SMALL, Sandbox, fault};

fn records(sandbox: &Sandbox, campaign: &str) -> Vec<Record> {
    Store::open(&sandbox.path(campaign)).unwrap().records().unwrap()
}

#[test]
fn by_default_each_program_has_its_own_options_and_some_of_the_configurations() {
    let sandbox = Sandbox::new();
    for count in [10, 24] {
        sandbox.firstbug(&format!("run out --count {count} --rng-seed 1 --csmith-args '--max-funcs 3'")).exits(0);
    }
    let records = records(&sandbox, "out");
    assert!(records.len() == 24 && records.windows(2).all(|pair| pair[0].origin.settings != pair[1].origin.settings));
    assert!(records.iter().all(|record| !record.origin.settings.contains_key("max-funcs")));
    let steps = || records.iter().flat_map(|record| &record.steps);
    assert!(steps().count() < 10 * records.len());
    assert!((0..10).all(|configuration| steps().any(|step| step.0.0 == configuration)), "each has its share");
    assert!(records.iter().any(|record| record.known.is_some() && record.steps[0].0.0 != 0), "no reference is needed");
    assert_eq!(sandbox.doubts("out"), [""; 0]);
}

#[test]
fn with_seeds_it_only_orders() {
    let sandbox = Sandbox::new();
    sandbox.firstbug(&format!("run out --by payoff --seeds 1-9 {SMALL} --cc gcc --cc clang --compile-only")).exits(0);
    let mut records = records(&sandbox, "out");
    records.sort_by_key(|record| record.origin.seed);
    assert!(
        records
            .iter()
            .zip(1..)
            .all(|(record, seed)| record.origin == Origin::seeded("csmith", seed) && record.steps.len() == 2)
    );
    assert_eq!(records.len(), 9);
}

#[test]
fn a_reports_own_command_makes_its_program_again() {
    let sandbox = Sandbox::new();
    sandbox
        .firstbug("run out --generator csmith --cc tcc --compile-only --first-bug --count 300 --rng-seed 3")
        .exits(1);
    sandbox.firstbug("triage out --no-reduce").exits(0);
    let report = sandbox.shell("cat out/bugs/*/report.md").stdout;
    let command = report.split_once("(`").unwrap().1.split_once("`)").unwrap().0;
    sandbox.write("platform.info", "integer size = 4\npointer size = 8\n");
    sandbox.shell(&format!("ulimit -t 60; ulimit -v 4000000; {command} | cmp - out/bugs/*/program.c")).exits(0);
}

#[test]
fn the_rewrites_keep_the_checksum_and_sed_does_the_same() {
    let sandbox = Sandbox::new();
    sandbox.csmith("in", &[1, 3, 5, 6, 7]);
    let settings = Settings::from([EXTERNAL, OPAQUE].map(|name| (name.into(), Value::Switch(true))));
    for seed in [1, 3, 5, 6, 7] {
        let rewritten = rewrites::apply(&settings, sandbox.read(format!("in/{seed}.c")));
        assert!(!rewritten.contains("\nstatic ") && rewritten.contains("int opaque;"));
        assert_eq!(
            sandbox.shell(&format!("{} in/{seed}.c", rewrites::as_command(&settings).unwrap())).stdout,
            rewritten
        );
        sandbox.write(&format!("in/{seed}-rewritten.c"), rewritten);
    }
    sandbox.firstbug("run out --corpus in --by original --cc 'gcc -O0'").exits(0);
    let records = records(&sandbox, "out");
    assert!(
        records.len() == 10 && records.chunks(2).all(|pair| pair[0].known.is_some() && pair[0].known == pair[1].known)
    );
}

#[test]
fn a_miscompile_in_one_of_many_configurations_is_found_and_blamed_on_it() {
    let sandbox = Sandbox::new();
    sandbox.faulty_compiler("sed -i 's/platform_main_end(/&1 + /' program.c");
    let compilers = "--cc 'gcc -O1' --cc 'gcc -O2' --cc 'clang -O1' --cc 'clang -O2' --cc './faulty -O1'";
    sandbox
        .firstbug(&format!("run out {compilers} --first-bug --count 20 --rng-seed 1 {}", sandbox.triggering_csmith()))
        .exits(1);
    let bugs = &sandbox.status("out")["bugs"];
    assert_eq!(
        (&bugs[0]["kind"], &bugs[0]["failing"], &bugs[1]),
        (&json!("wrong-code"), &json!(["./faulty -O1"]), &json!(null))
    );
}

#[test]
fn a_known_hang_is_not_waited_for_again() {
    let sandbox = Sandbox::new();
    sandbox.faulty_compiler("while :; do :; done");
    let flags = "--cc ./faulty --compile-only --compile-limit 3s --count 4 --rng-seed 1 -j 1 --no-triage";
    sandbox.firstbug(&format!("run out {flags} {SMALL} {}", sandbox.triggering_csmith())).exits(1);
    let records = records(&sandbox, "out");
    let words: Vec<String> = records.iter().map(|record| record.steps[0].1.to_string()).collect();
    assert_eq!(words, ["compile-hang", "cut-short", "cut-short", "cut-short"]);
    assert!(records[1].steps[0].cpu() < Duration::from_secs(3));
    let status = sandbox.status("out");
    assert_eq!((&status["bugs"][0]["programs"], &status["verdicts"]["inconclusive"]), (&json!(1), &json!(3)));
}

#[test]
fn one_compilers_hang_does_not_hide_anothers() {
    let sandbox = Sandbox::new();
    sandbox.faulty_compiler("while :; do :; done");
    // It gets through its first program.
    let later = r#"case "$*" in *program.c*) grep -q TRIGGER program.c && echo >>"$0.seen" &&
        [ "$(wc -l <"$0.seen")" -gt 1 ] && while :; do :; done ;; esac"#;
    sandbox.script("later", &format!("{later}\nexec clang \"$@\""));
    let flags = "--cc ./faulty --cc ./later --compile-only --compile-limit 1s --count 4 --rng-seed 1 -j 1 --no-triage";
    sandbox.firstbug(&format!("run out {flags} {SMALL} {}", sandbox.triggering_csmith())).exits(1);
    let status = sandbox.status("out");
    assert_eq!((status["bugs"].as_array().unwrap().len(), &status["verdicts"]["pass"]), (2, &json!(0)));
}

#[test]
fn random_flags_reach_the_bugs_script_and_a_mix_that_is_refused_is_no_bug() {
    let sandbox = Sandbox::new();
    let flags = format!("--compile-only --set payoff.random-flags=true --count 12 --rng-seed 1 {SMALL}");
    // It knows each flag alone, and refuses any two together.
    sandbox.script(
        "picky",
        "case \"$*\" in *' -f'*' -f'*) echo 'cc1: error: a bad mix' >&2; exit 1 ;; esac\nexec gcc \"$@\"",
    );
    sandbox.firstbug(&format!("run picky.out --cc './picky -O1' {flags}")).exits(0);
    assert!(sandbox.status("picky.out")["reasons"]["skipped"]["its random flags do not go together"].is_u64());

    sandbox.faulty_compiler("case \"$*\" in *' -f'*) kill -SEGV $$ ;; esac");
    sandbox.firstbug(&format!("run out --cc './faulty -O1' {flags} {}", sandbox.triggering_csmith())).exits(1);
    assert_eq!(sandbox.status("out")["bugs"][0]["failing"], json!(["./faulty -O1"]));
    sandbox.shell("for script in out/bugs/*/reproduce.sh; do $script || exit 1; done").exits(0);
    sandbox.firstbug("triage out --no-reduce").exits(0);
    assert!(sandbox.shell("grep '^. faulty' out/bugs/*/report.md").stdout.contains(" -f"));
}

#[test]
fn another_generator_may_write_several_files_which_are_compiled_apart() {
    let sandbox = Sandbox::new();
    // The two `static` functions would clash in one translation unit.
    let miscompiled = fault("gcc-multiply-into-unsigned-max").replace("int main(", "int tested(");
    sandbox
        .write("parts/tested.c", format!("#include \"own.h\"\nstatic int twice(void) {{ return 1; }}\n{miscompiled}"));
    sandbox.write("parts/own.h", "#pragma once\nint tested(void);\n");
    sandbox.write(
        "parts/driver.c",
        "#include \"own.h\"\nstatic int twice(void) { return 0; }\nint main(void) { return tested() + twice(); }\n",
    );
    sandbox.script("generate", "cp \"$(dirname \"$0\")\"/parts/* . && echo \"int seed = $1;\" >>driver.c");
    sandbox.firstbug("run out --generator './generate {seed}' --seeds 1-2 --cc 'gcc -O2' --no-triage").exits(1);
    assert_eq!(sandbox.status("out")["verdicts"]["wrong-code"], 2);
    sandbox.shell("out/bugs/*/reproduce.sh").exits(0);
    sandbox.firstbug("triage out --no-reduce").exits(0);
    let report = sandbox.shell("cat out/bugs/*/report.md").stdout;
    assert!(report.contains("from `generate ") && report.contains("-DFIRSTBUG_UNIT=2"), "{report}");
    sandbox.shell("cd tmp && \"$FIRSTBUG\" distil ../out ../quick --budget 1h").exits(0);
    sandbox.firstbug("run again --corpus quick --cc 'gcc -O2' --no-triage").exits(1);
}

#[test]
fn a_generator_that_cannot_serve_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.firstbug("run out --generator 'echo int x;'").refuses(&["{seed}"]);
    sandbox.firstbug("run out --generator 'false {seed}'").refuses(&["gives no program", "exit status 1"]);
    sandbox.script("drifting", "echo 'int a;' >>\"$0.c\"; cat \"$0.c\"");
    sandbox.firstbug("run out --generator './drifting {seed}'").refuses(&["two programs for one seed"]);
    sandbox.firstbug("run out --generator 'csmith -s {seed} --max-funcs 1' --rng-seed 1 --count 2 --cc gcc").exits(0);
}
