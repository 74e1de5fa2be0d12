//! `run` drops no failure that it saw, and never passes off nothing as a result.

use serde_json::json;

use crate::sandbox::{HELLO, SMALL, Sandbox, triggering};

#[test]
fn a_fault_that_needs_the_slim_header_is_a_bug_and_is_kept_with_that_header() {
    for (fault, verdict) in
        [("kill -SEGV $$", "crash"), ("sed -i 's/platform_main_end(/&1 + /' program.c", "wrong-code")]
    {
        let sandbox = Sandbox::new();
        sandbox.faulty_compiler(&format!("if [ -f csmith.h ]; then {fault}; fi"));
        let run = format!("run out --seeds 1 {SMALL} --cc ./faulty --no-triage {}", sandbox.triggering_csmith());
        sandbox.firstbug(&run).exits(1);
        assert_eq!(sandbox.status("out")["verdicts"][verdict], 1);
        sandbox.shell("grep -q SAFE_MATH_H out/bugs/*/csmith.h && out/bugs/*/reproduce.sh").exits(0);
        assert!(sandbox.firstbug("triage out --replay ./faulty").exits(0).stdout.starts_with("still fails"));
    }
}

#[test]
fn a_compiler_that_eats_memory_each_time_is_a_bug_that_its_script_shows() {
    let sandbox = Sandbox::new();
    sandbox.faulty_compiler("exec tail /dev/zero").write("in/a.c", triggering());
    sandbox.firstbug("run out --corpus in --cc ./faulty --set limits.memory-mb=200 --no-triage").exits(1);
    assert!(sandbox.status("out")["bugs"][0]["title"].as_str().unwrap().starts_with("gcc: compile uses up the memory"));
    sandbox.shell("out/bugs/*/reproduce.sh").exits(0);
}

#[test]
fn an_inconclusive_program_with_a_new_reason_is_kept_however_late() {
    let sandbox = Sandbox::new();
    sandbox.faulty_compiler("if grep -q LATE program.c; then kill -TERM $$; else kill -KILL $$; fi");
    for number in 10..62 {
        sandbox.write(&format!("in/{number}.c"), triggering());
    }
    sandbox.write("in/98.c", format!("// LATE\n{}", triggering())).write("in/99.c", HELLO);
    sandbox.firstbug("run out --corpus in --by original --cc ./faulty --compile-only -j 1").exits(0);
    assert_eq!(sandbox.path("out/inconclusive").read_dir().unwrap().count(), 51);
    assert!(sandbox.read("out/inconclusive/53.c").contains("LATE"));
    assert!(sandbox.read("out/inconclusive-files/53/failure.log").contains("98.c: a compiler was stopped: SIGTERM"));
    sandbox.firstbug("merge all out").exits(0);
    assert!(sandbox.read("all/inconclusive/53.c").contains("LATE"));
}

#[test]
fn a_campaign_that_tested_nothing_is_an_error_that_quotes_the_compiler() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.c", "#include \"gone.h\"\n").write("in/b.c", "#include \"gone.h\"\nint b;\n");
    sandbox.script("prose", "echo \"seed $1 is no C;\"");
    for (folder, source, words) in [
        ("corpus", "--corpus in", "gone.h: No such file"),
        ("cpp", "--csmith-args '--lang-cpp --cpp11' --rng-seed 1 --count 5", "error: "),
        ("open", "--generator './prose {seed}' --rng-seed 1", "before numeric constant"),
        ("none", "--corpus in --cc no-such-cc", "no-such-cc"),
    ] {
        sandbox.firstbug(&format!("run {folder} {source} --cc gcc --junit junit.xml")).refuses(&[words]);
        let junit = sandbox.read("junit.xml");
        assert!(junit.contains("<failure") && junit.contains(words), "{junit}");
    }
    assert!(sandbox.firstbug("status corpus").exits(0).stdout.contains("Nothing was tested"));
}

#[test]
fn an_edit_between_two_runs_is_noticed_at_the_same_size() {
    let sandbox = Sandbox::new();
    let program = |sum: u32| format!("#include \"own.h\"\nint main(void) {{ return {sum}; }}\n");
    sandbox.write("in/a.c", program(1)).write("in/b.c", HELLO).write("in/own.h", "int a;\n");
    let run = "run out --corpus in --cc gcc --count 1";
    sandbox.firstbug(run).exits(0);
    sandbox.write("in/a.c", program(2)).firstbug(run).refuses(&["contents of the corpus"]);
    sandbox
        .write("in/a.c", program(1))
        .write("in/own.h", "int b;\n")
        .firstbug(run)
        .refuses(&["contents of the corpus"]);
    sandbox.write("in/own.h", "int a;\n").firstbug(run).exits(0);

    let script = |late: u32| format!("cat \"$(dirname \"$0\")/part\"; [ $1 -lt 9 ] || echo 'int late = {late};'");
    let run = "run generated --generator 'sh g.sh {seed}' --seeds 1-20 --cc gcc --count 1";
    sandbox.write("part", HELLO).write("g.sh", script(1)).firstbug(run).exits(0);
    sandbox.write("g.sh", script(2)).firstbug(run).refuses(&["files in the generator's command"]);
    sandbox.write("g.sh", script(1)).write("part", HELLO.replace('1', "2")).firstbug(run).refuses(&["first program"]);
}

#[test]
fn a_corpus_file_that_cannot_be_used_is_skipped() {
    let sandbox = Sandbox::new();
    sandbox.write("in/c.c", HELLO).shell("truncate -s 257M in/a.c && ln -s nowhere in/b.c").exits(0);
    assert!(
        sandbox.firstbug("run out --corpus in --cc gcc").exits(0).stdout.contains("larger than the limit of 256 MB")
    );
    let verdicts = &sandbox.status("out")["verdicts"];
    assert_eq!((&verdicts["skipped"], &verdicts["pass"]), (&json!(2), &json!(1)));
}

#[test]
fn no_command_overwrites_a_file_that_it_did_not_write() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.c", HELLO).firstbug("run out --corpus in --cc 'gcc -O1'").exits(0);
    for (command, file) in [
        ("export out suite", "suite/tests.csv"),
        ("compare out --by random --out results", "results/summary.md"),
        ("compare out --by random --out tables", "tables/density.csv"),
        ("distil out quick --budget 1m", "quick/checksums.csv"),
        ("report out --junit notes.xml", "notes.xml"),
        ("run out --corpus in --cc 'gcc -O1' --junit other.xml", "other.xml"),
        ("man --out pages", "pages/firstbug.1"),
    ] {
        sandbox.write(file, "mine").firstbug(command).refuses(&[file, "move it away"]);
        assert_eq!(sandbox.read(file), "mine");
        std::fs::remove_file(sandbox.path(file)).unwrap();
        // Its own earlier output is another matter.
        sandbox.firstbug(command).exits(0);
        sandbox.firstbug(command).exits(0);
    }
}

#[test]
fn time_in_our_own_process_counts() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.c", HELLO).firstbug("run out --corpus in --cc gcc").exits(0);
    let status = sandbox.status("out");
    let steps = status["cpu_seconds_by_step"].as_object().unwrap();
    assert!(steps["generating"].as_f64() > Some(0.0) && steps["overhead"].as_f64() > Some(0.0), "{status}");
    let sum: f64 = steps.values().map(|seconds| seconds.as_f64().unwrap()).sum();
    assert!((sum - status["cpu_seconds"].as_f64().unwrap()).abs() < 1e-6);
}

#[test]
fn a_few_generated_programs_that_never_end_are_no_error() {
    let sandbox = Sandbox::new();
    sandbox.script("endless", "echo \"int main(void) { for (;;); } /* $1 */\"");
    let run = "run out --generator './endless {seed}' --cc gcc --set limits.run=20ms --rng-seed 1 --count";
    sandbox.firstbug(&format!("{run} 2")).exits(0);
    sandbox.firstbug(&format!("{run} 9")).refuses(&["tested nothing", "does not end"]);
}
