use serde_json::json;

use crate::sandbox::{HELLO, SMALL, Sandbox, fault};

#[test]
fn the_corpus_has_each_bug_first_and_needs_no_reference() {
    let sandbox = Sandbox::new();
    sandbox.write("in/hello.c", HELLO).write("in/endless.c", "int main(void) { for (;;); }");
    sandbox.write("in/own.c", format!("#include \"own.h\"\n{}", fault("clang-gvn-stale-load"))).write("in/own.h", "");
    sandbox.write("in/wrong.c", fault("gcc-multiply-into-unsigned-max"));
    sandbox.firstbug("run night --corpus in --cc 'gcc -O2' --cc 'clang -O1' --set limits.run=100ms").exits(1);
    sandbox.firstbug("order night --by additional").refuses(&["--coverage", "distil"]);

    assert!(sandbox.firstbug("distil night quick --budget 1h").exits(0).stdout.contains("reveal 1 of 1 bug"));
    let names = sandbox.first_column("quick/checksums.csv");
    assert!(names.len() == 3 && names[0] == "0001-wrong.c", "{names:?}");
    sandbox.firstbug("export night suite").exits(0);
    let coverage = sandbox.read("suite/coverage.csv");
    assert!(coverage.contains("own.c,gcc ") && coverage.contains("own.c,clang "), "{coverage}");

    sandbox.shell("rm -r in").exits(0);
    sandbox.firstbug("run again --corpus quick --by original --cc 'gcc -O2' --cc 'clang -O1'").exits(1);
    let records = firstbug::store::Store::open(&sandbox.path("again")).unwrap().records().unwrap();
    assert_eq!(records.iter().map(|record| record.steps.len()).collect::<Vec<_>>(), [2, 2, 2]);
    assert_eq!(sandbox.status("again")["verdicts"]["pass"], 2);

    // A known checksum still shows a compiler wrong.
    sandbox.firstbug("run other --corpus quick --cc 'clang -Os'").exits(1);
    assert_eq!(sandbox.status("other")["bugs"][0]["failing"], json!(["clang -Os"]));
}

#[test]
fn budgets_that_leave_bugs_or_everything_out_say_so() {
    let sandbox = Sandbox::new();
    sandbox.write("in/hello.c", HELLO).write("in/hang.c", fault("clang-hang-nested-countdown"));
    sandbox
        .firstbug("run night --corpus in --cc 'clang-16 -O3' --compile-only --compile-limit 1s --no-triage")
        .exits(1);
    sandbox.firstbug("distil night quick --budget 1h --cc 'gcc -O1'").exits(0);
    assert_eq!(sandbox.first_column("quick/checksums.csv").len(), 2);
    assert!(
        sandbox
            .firstbug("distil night quick --budget 900ms")
            .exits(0)
            .stdout
            .contains("Does not fit: clang-compile-hang")
    );
    assert_eq!(sandbox.shell("ls quick").lines(), ["0001-hello.c", "checksums.csv"]);
    sandbox.firstbug("distil night quick --budget 1us").refuses(&["no program fits"]);
    sandbox.firstbug("distil night in --budget 1h").refuses(&["new or empty folder"]);
}

#[test]
fn collecting_coverage_leaves_the_judged_compile_alone() {
    let sandbox = Sandbox::new();
    sandbox.script("logged", "echo \"$*\" >>\"$(dirname \"$0\")/commands\"\nexec clang \"$@\"");
    let commands = |folder: &str, flags: &str| {
        sandbox
            .write("commands", "")
            .firstbug(&format!("run {folder} --seeds 1-3 {SMALL} --cc './logged -O2' -j 1 {flags}"))
            .exits(0);
        sandbox
            .read("commands")
            .lines()
            .filter(|line| !line.contains("optimization-record"))
            .map(String::from)
            .collect::<Vec<_>>()
    };
    assert_eq!(commands("plain", ""), commands("covered", "--coverage"));
    assert_eq!(sandbox.firstbug("order covered --by cuckoo").exits(0).lines().len(), 3);
}

#[test]
fn tracefiles_from_real_gcov_and_lcov_give_the_coverage() {
    let sandbox = Sandbox::new();
    sandbox
        .write("tool.c", include_str!("../lcov/tool.c"))
        .write("s/tests.csv", "test,seconds\nfolds.c,1\nunrolls,1\nboth,1.5\n");
    let trace = "trace() { lcov -q -c -d . -o \"traces/$1.info\"; }";
    let runs = "./tool && trace folds && ./tool x && trace both && rm *.gcda && ./tool x && trace unrolls";
    sandbox
        .shell(&format!(
            "ulimit -t 60; ulimit -v 4000000; mkdir traces; {trace}; gcc --coverage tool.c -o tool && {runs}"
        ))
        .exits(0);
    for (level, expected, units) in
        [("function", "both", "3 of 3 units"), ("line", "both", "9 of 9 units"), ("file", "folds.c", "1 of 1 units")]
    {
        let ran = sandbox
            .firstbug(&format!("order s --by per-second --budget 1500ms --lcov traces --lcov-level {level}"))
            .exits(0);
        assert!(ran.lines() == [expected] && ran.stderr.contains(units), "{ran:?}");
    }
    sandbox.shell("rm traces/both.info").exits(0);
    sandbox.firstbug("order s --by total --lcov traces").refuses(&["both.info"]);
}
