use std::collections::BTreeMap;

use serde_json::json;

use crate::sandbox::{HELLO, SMALL, Sandbox, fault, project};

#[test]
fn with_no_settings_it_tests_both_compilers_at_five_levels() {
    let sandbox = Sandbox::new();
    let ran = sandbox.firstbug(&format!("run --seeds 1-3 {SMALL}")).exits(0);
    assert!(ran.stdout.contains("3 programs") && ran.stdout.contains("No bug found"), "{ran:?}");
    let status = sandbox.status("firstbug-out");
    assert_eq!((&status["programs"], status["compilers"].as_object().unwrap().len()), (&json!(3), 10));
    assert!(!sandbox.path("firstbug-out/scratch").exists());
}

#[test]
fn each_row_of_the_proving_ground_is_one_bug() {
    let sandbox = Sandbox::new();
    sandbox.csmith("corpus", &[2, 8, 16, 20, 56, 60, 92, 108, 206, 386, 502, 1404]);
    let ground = project("configs/proving-ground.toml");
    sandbox.firstbug(&format!("run out --corpus corpus --config {ground} --no-triage")).exits(1);
    sandbox.firstbug("export out suite").exits(0);
    let faults = sandbox.read("suite/faults.csv");
    let status = sandbox.status("out");
    let mut bugs: BTreeMap<_, _> = status["bugs"]
        .as_array()
        .unwrap()
        .iter()
        .map(|bug| (bug["title"].as_str().unwrap(), bug["id"].as_str().unwrap()))
        .collect();
    // The nvptx back end needs nearly the whole limit for some of these, and on a slow machine more.
    bugs.retain(|title, _| !(title.contains("does not end") && title.contains("nvptx64")));
    let rows = [
        ("tcc: rejects valid code: ',' expected", &[8][..]),
        ("clang: Unsupported expression in static initializer on nvptx64", &[2]),
        ("clang: Cannot select load, zext from i8 on m68k", &[16]),
        ("clang: Cannot select store on m68k", &[386, 502]),
        ("clang: Cannot select sign_extend_inreg on m68k", &[60, 206]),
        ("clang: unable to legalize instruction: G_ZEXTLOAD on aarch64", &[56, 108]),
        ("clang: compile does not end in Lanai DAG->DAG Pattern Instruction Selection on lanai", &[60]),
        ("gcc: ICE in byte_reg on h8300", &[20, 92]),
        ("gcc: ICE in find_reloads on h8300", &[1404]),
    ];
    assert_eq!(bugs.len(), rows.len(), "{bugs:?}");
    for (title, seeds) in rows {
        assert!(seeds.iter().all(|seed| faults.contains(&format!("\n{seed}.c,{}", bugs[title]))), "{title}");
        sandbox.shell(&format!("cd / && \"$OLDPWD/out/bugs/{}/reproduce.sh\"", bugs[title])).exits(0);
    }
}

#[test]
fn first_bug_stops_there_and_its_script_tells_whether_the_bug_is_still_there() {
    let sandbox = Sandbox::new();
    for name in ["a", "b", "d", "e", "f", "g", "h", "i"] {
        sandbox.write(&format!("corpus/{name}.c"), HELLO);
    }
    let program = format!("#include \"sub/own.h\"\n{}", fault("gcc-multiply-into-unsigned-max"));
    sandbox
        .write("corpus/c.c", program)
        .write("corpus/sub/own.h", "#include \"more.h\"\n")
        .write("corpus/sub/more.h", "");
    let run = "run out --corpus corpus --by original --cc 'gcc -O2' --first-bug -j 1";
    for _ in 0..2 {
        sandbox.firstbug(run).exits(1);
        let status = sandbox.status("out");
        assert_eq!((&status["programs"], &status["bugs"][0]["first_position"]), (&json!(3), &json!(3)));
        assert_eq!(status["bugs"][0]["failing"], json!(["gcc -O2"]));
    }
    let score = sandbox.firstbug("score out --json").exits(0).json();
    assert!((score["apfd"].as_f64().unwrap() - 1.0 / 6.0).abs() < 1e-9);
    sandbox.write("fixed.c", HELLO).shell("rm -r corpus; out/bugs/*/reproduce.sh").exits(0);
    sandbox.shell("out/bugs/*/reproduce.sh fixed.c").exits(1);
}

#[test]
fn the_order_depends_on_the_seed_and_not_on_the_jobs() {
    let sandbox = Sandbox::new();
    let order = |folder: &str, flags: &str| {
        sandbox.firstbug(&format!("run {folder} --seeds 1-14 {SMALL} --cc gcc --compile-only {flags}")).exits(0);
        sandbox.firstbug(&format!("export {folder} {folder}.suite")).exits(0);
        sandbox.first_column(&format!("{folder}.suite/tests.csv"))
    };
    let one_job = order("a", "--by tb-ar --rng-seed 5 -j 1");
    assert_eq!(one_job, order("b", "--by tb-ar --rng-seed 5 -j 4"));
    assert_ne!(one_job, order("c", "--by tb-ar --rng-seed 6"));
    assert_eq!(order("d", "--by tb-g --whole-suite"), sandbox.firstbug("order d --by tb-g").lines());
}

#[test]
fn count_and_time_hold_over_all_runs() {
    let sandbox = Sandbox::new();
    let programs = |flags: &str| {
        sandbox.firstbug(&format!("run out {SMALL} --cc gcc --compile-only --rng-seed 1 {flags}")).exits(0);
        sandbox.status("out")["programs"].as_u64().unwrap()
    };
    assert_eq!(
        [programs("--count 3"), programs("--count 3 -j 1"), programs("--count 7"), programs("--time 1ms")],
        [3, 3, 7, 7]
    );
}

#[test]
fn a_changed_campaign_is_not_resumed() {
    let sandbox = Sandbox::new();
    let run = |flags: &str| sandbox.firstbug(&format!("run out --seeds 1-2 {SMALL} --cc gcc {flags}"));
    run("--count 1").exits(0);
    run("--cc 'gcc -O2'").refuses(&["compiler configurations", "gcc -O2"]);
    run("--by random --compile-limit 9s").refuses(&["order.by: was payoff; now random", "limits.compile"]);
    assert_eq!(sandbox.status("out")["programs"], 1);
}

#[test]
fn a_bad_start_names_its_cause_and_leaves_nothing() {
    let sandbox = Sandbox::new();
    sandbox.firstbug("run out --cc gcc --csmith-args --no-such-option").refuses(&["--no-such-option", "csmith --help"]);
    sandbox.firstbug("run out --cc gcc --set csmith.path=missing").refuses(&["apt install csmith"]);
    sandbox.firstbug("run out --by best").refuses(&["no order `best`", "tb-ar"]);
    sandbox.firstbug("run out --by tb-g --distance cosine").refuses(&["cosine"]);
    sandbox.firstbug("run out --seeds 9-1").refuses(&["low to high"]);
    sandbox.firstbug("run out --seeds 4294967296").refuses(&["32 bits"]);
    sandbox.firstbug("run out --corpus tmp").refuses(&["no .c file"]);
    sandbox.firstbug("run out --whole-suite").refuses(&["--count"]);
    sandbox.firstbug("status out").refuses(&["holds no campaign"]);
    assert!(!sandbox.path("out").exists());
    sandbox.write("mine/scratch/notes.txt", "keep").firstbug("run mine --count 1").refuses(&["other files"]);
    assert_eq!(sandbox.read("mine/scratch/notes.txt"), "keep");
}

#[test]
fn a_generator_that_fails_skips_its_program() {
    let sandbox = Sandbox::new();
    sandbox.script("generator", "[ \"$2\" = 3 ] && kill -ABRT $$\nexec csmith \"$@\"");
    sandbox
        .firstbug(&format!("run out --seeds 2-4 {SMALL} --cc gcc --compile-only --set csmith.path=./generator"))
        .exits(0);
    assert_eq!(sandbox.status("out")["reasons"], json!({"skipped": {"the generator failed: SIGABRT": 1}}));
}

#[test]
fn a_generated_program_that_fails_is_judged_and_kept_with_the_real_header() {
    let sandbox = Sandbox::new();
    let fault = "[ -f csmith.h ] && touch \"$here/short\"; sed -i 's/platform_main_end(/&1 + /' program.c";
    sandbox.faulty_compiler(fault).triggering_csmith();
    sandbox.firstbug(&format!("run out --seeds 1 {SMALL} --cc ./faulty --set csmith.path=./generator")).exits(1);
    assert!(sandbox.path("short").exists() && sandbox.status("out")["verdicts"]["wrong-code"] == 1);
    sandbox.shell("grep -q safe_math out/bugs/*/include/random_inc.h && out/bugs/*/reproduce.sh").exits(0);
}

#[test]
fn a_generated_program_keeps_a_failure_that_shows_only_sometimes() {
    let sandbox = Sandbox::new();
    let fault = r#"echo >>"$here/tries"; [ $(($(wc -l <"$here/tries") % 3)) = 1 ] && kill -SEGV $$"#;
    sandbox.faulty_compiler(fault).triggering_csmith();
    sandbox.firstbug(&format!("run out --seeds 1 {SMALL} --cc ./faulty --set csmith.path=./generator")).exits(1);
    assert_eq!(sandbox.status("out")["bugs"][0]["rate"], 0.375);
}

#[test]
fn csmith_finds_a_file_that_its_options_name() {
    let sandbox = Sandbox::new();
    sandbox.write("my table", "regular_volatile_prob=0\n");
    sandbox
        .firstbug("run out --count 2 --rng-seed 1 --cc gcc --csmith-args \"--probability-configuration 'my table'\"")
        .exits(0);
    assert_eq!(sandbox.status("out")["programs"], 2);
}

#[test]
fn a_part_of_csmiths_header_that_a_compiler_cannot_build_is_no_bug() {
    let sandbox = Sandbox::new();
    let clang = format!("clang --target=msp430 -ffreestanding -nostdlibinc -I{}", project("configs/include"));
    sandbox.firstbug(&format!("run out --cc '{clang}' --compile-only --count 1")).refuses(&["platform_msp430.h"]);
}
