//! `run --mutate`.

use firstbug::oracle::StepStatus;
use firstbug::store::{Record, Store};
use serde_json::json;

use crate::sandbox::{Sandbox, fault};

const SUMS: &str = "int table[8];\nint sum(int count) {\n  int total = 1;\n  for (int i = 0; i < count; i++)\n    \
                    total += table[i] * 3;\n  return total;\n}\n";
const MAIN: &str = "void abort(void);\nint main(void) { table[2] = 5; if (sum(4) != 16) abort(); return 0; }\n";

fn records(sandbox: &Sandbox, campaign: &str) -> Vec<Record> {
    Store::open(&sandbox.path(campaign)).unwrap().records().unwrap()
}

fn count_of(status: StepStatus, records: &[Record]) -> usize {
    records.iter().flat_map(|record| &record.steps).filter(|step| step.1 == status).count()
}

#[test]
fn a_compiler_gets_the_harmless_flags_that_it_accepts() {
    let sandbox = Sandbox::new();
    let options = "-O3 -fno-tree-sink -fno-jump-tables -fplugin=./evil.so -save-temps -fdump-tree-all -DFACTOR=77";
    sandbox.write("tests/gcc.c", format!("/* {{ dg-options \"{options}\" }} */\n{}", SUMS.replace('3', "FACTOR\n#\n")));
    sandbox.write("more/lit.c", format!("// RUN: %clang_cc1 -fno-builtin -o %t %s\n{SUMS}"));
    sandbox.firstbug(
        "run out --generator mutate --mutate tests --mutate more --seeds 1-12 --cc gcc --cc 'clang -O1' --no-triage",
    );
    let records = records(&sandbox, "out");
    assert!(count_of(StepStatus::Compiled, &records) >= 8);
    let mut parents = Vec::new();
    for Record { origin, .. } in &records {
        let [gcc, clang] = [0, 1].map(|id| origin.flags.iter().find(|(it, _)| it.0 == id).unwrap().1.join(" "));
        parents.push(origin.parent.as_deref().unwrap());
        if origin.parent.as_deref() == Some("gcc.c") {
            assert!(gcc.contains("-O3") && gcc.contains("-fno-tree-sink -fno-jump-tables"), "{gcc}");
            assert!(!clang.contains("-O3") && clang.ends_with("-fno-jump-tables"), "{clang}");
        } else {
            assert!(gcc.ends_with("-fno-builtin") && clang.ends_with("-fno-builtin"), "{gcc}; {clang}");
        }
        assert!(!clang.contains("tree-sink") && !["plugin", "temps", "dump"].iter().any(|word| gcc.contains(word)));
    }
    assert!(parents.contains(&"gcc.c") && parents.contains(&"lit.c"), "{parents:?}");
}

#[test]
fn files_that_cannot_be_used_are_counted_and_odd_encodings_are_read() {
    let sandbox = Sandbox::new();
    sandbox.firstbug("run out --generator mutate").refuses(&["--mutate"]);
    sandbox.firstbug("run out --generator mutate --mutate nowhere").refuses(&["nowhere is not a folder"]);
    sandbox
        .write("tests/prose.c", "This is no C.")
        .write("tests/empty.c", "")
        .write("tests/huge.c", ";".repeat(1 << 20));
    sandbox.firstbug("run out --generator mutate --mutate tests").refuses(&[
        "no file can be mutated",
        "3 skipped",
        "huge.c",
    ]);

    let wide = "\u{feff}".encode_utf16().chain(SUMS.encode_utf16()).flat_map(u16::to_le_bytes);
    sandbox.write("tests/wide.c", wide.collect::<Vec<u8>>()).write("tests/needy.c", "#error no\n");
    sandbox.write("tests/windows.c", format!("\u{feff}#define N 8\n{SUMS}").replace('\n', "\r\n"));
    sandbox.write("tests/latin.c", [b"/* caf\xe9 */\r", SUMS.as_bytes()].concat());
    sandbox.write("settings/firstbug.toml", "mutate = \"../tests\"");
    let said = sandbox
        .firstbug("run out --generator mutate --config settings/firstbug.toml --count 90 --seeds 0-999 --cc tcc")
        .stderr;
    assert!(said.contains("4 files to mutate, and 3 skipped") && said.contains("3 files to mutate, and 4"), "{said}");
    assert!(said.contains("1 refused by the preprocessor, such as needy.c"), "{said}");
    let mut parents: Vec<_> = records(&sandbox, "out").into_iter().filter_map(|record| record.origin.parent).collect();
    parents.sort();
    parents.dedup();
    assert_eq!(parents, ["latin.c", "wide.c", "windows.c"]);
}

#[test]
fn only_what_the_interpreter_calls_defined_is_run() {
    let sandbox = Sandbox::new();
    let trace = sandbox.path("trace").display().to_string();
    let writes =
        format!("int creat(const char *, unsigned);\nint main(void) {{ creat(\"{trace}\", 0600); return 0; }}\n");
    sandbox.write("tests/writes.c", &writes).write("tests/sums.c", format!("{SUMS}{MAIN}"));
    sandbox.firstbug("run out --generator mutate --mutate tests --seeds 1-40 --cc 'clang -O1' --no-triage");
    assert!(count_of(StepStatus::Ran, &records(&sandbox, "out")) >= 3);
    let verdicts = &sandbox.status("out")["verdicts"];
    assert_eq!([&verdicts["rejects"], &verdicts["wrong-code"], &verdicts["inconclusive"]], [0, 0, 0]);

    sandbox.write("marked.c", format!("/* firstbug-mutant */\n{writes}")).write("plain.c", &writes);
    sandbox.firstbug("check marked.c").exits(0);
    assert!(!sandbox.path("trace").exists());
    sandbox.firstbug("check plain.c --cc gcc").exits(0);
    assert!(sandbox.path("trace").exists());
}

#[test]
fn a_miscompiled_mutant_is_reduced_and_becomes_a_parent() {
    let sandbox = Sandbox::new();
    // Most mutations land in the other functions, and leave the fault.
    let others: String = (0..6).map(|number| SUMS.replace("sum", &format!("sum{number}"))).collect();
    sandbox.write("tests/folding.c", fault("gcc-multiply-into-unsigned-max") + &others);
    sandbox
        .firstbug(
            "run out --generator mutate --mutate tests --cc 'gcc -O1' --seeds 1-200 --by original --first-bug -j1",
        )
        .exits(1);
    let status = sandbox.status("out");
    let bug = status["bugs"].as_array().unwrap().iter().find(|bug| bug["kind"] == "wrong-code").unwrap();
    let id = bug["id"].as_str().unwrap();
    sandbox.firstbug(&format!("triage out {id} --no-reduce")).exits(0);
    let report = sandbox.read(format!("out/bugs/{id}/report.md"));
    assert!(report.contains("a mutant of `folding.c`") && report.contains("finds no undefined"), "{report}");
    sandbox.shell(&format!("out/bugs/{id}/reproduce.sh")).exits(0);

    // tcc is quick, and only the parents matter here.
    let run =
        "run next --generator mutate --mutate tests --cc tcc --compile-only --rng-seed 1 --no-triage --by original";
    sandbox.firstbug(&format!("{run} --count 1"));
    let reduced = sandbox.read(format!("out/bugs/{id}/reduced.c"));
    sandbox.write("next/bugs/old/reduced.c", &reduced).firstbug(&format!("{run} --count 150"));
    let is_of_bug = |record: &Record| record.origin.parent_source.as_ref() == Some(&reduced);
    assert!(records(&sandbox, "next").iter().any(is_of_bug));
}

#[test]
fn a_crash_on_invalid_code_is_labelled_and_comes_last() {
    let sandbox = Sandbox::new();
    let mark = "/* firstbug-mutant, compile only */\n";
    sandbox.write("in/a.c", format!("{mark}int f(void) {{ return undeclared; }}\n#pragma clang __debug crash\n"));
    sandbox.write("in/b.c", format!("{mark}{}", fault("gcc-ice-vectorized-pointer-sum")));
    sandbox.write("in/c.c", format!("{mark}int f(void) {{ int nested(void) {{ return 1; }} return nested(); }}\n"));
    let ran = sandbox.firstbug("run out --corpus in --by original --cc 'gcc -O3' --cc clang --no-triage").exits(1);
    let status = sandbox.status("out");
    let bugs = status["bugs"].as_array().unwrap().iter();
    let bugs: Vec<_> = bugs.map(|bug| json!([bug["first_position"], bug["on_invalid_code"]])).collect();
    assert_eq!(bugs, [json!([2, false]), json!([1, true])]);
    assert_eq!(status["verdicts"]["pass"], 1);
    assert!(ran.stdout.contains("(on invalid code)") && sandbox.read("out/report.html").contains("(on invalid code)"));
    let id = status["bugs"][1]["id"].as_str().unwrap();
    sandbox.firstbug(&format!("triage out {id} --no-reduce")).exits(0);
    assert!(sandbox.read(format!("out/bugs/{id}/report.md")).lines().next().unwrap().ends_with("on invalid code"));
}

#[test]
fn shards_resuming_orders_and_distilling_give_the_same_mutants() {
    let sandbox = Sandbox::new();
    sandbox.write("tests/a.c", format!("/* {{ dg-options -fno-tree-sink }} */\n{SUMS}"));
    let run = |rest: &str| {
        sandbox
            .firstbug(&format!("run {rest} --generator mutate --mutate tests --seeds 1-8 --cc 'gcc -O2' --no-triage"))
    };
    run("whole --by tb-ar --count 3");
    run("whole --by tb-ar");
    run("one --shard 0/2");
    run("other --shard 1/2");
    sandbox.firstbug("merge both one other").exits(0);
    let vectors = |campaign: &str| {
        sandbox.firstbug(&format!("export {campaign} {campaign}-suite")).exits(0);
        let mut rows: Vec<_> =
            sandbox.read(format!("{campaign}-suite/vectors.csv")).lines().map(String::from).collect();
        rows.sort();
        rows
    };
    let whole = vectors("whole");
    assert!(whole.len() == 9 && whole == vectors("both"));

    sandbox.firstbug("distil whole corpus --budget 1h").exits(0);
    sandbox.firstbug("run again --corpus corpus --cc 'gcc -O2' --no-triage");
    let (first, again) = (records(&sandbox, "whole"), records(&sandbox, "again"));
    assert!(!again.is_empty());
    for record in again {
        let is_same = |it: &&Record| record.origin.name.ends_with(&format!("-{}.c", it.origin.name));
        assert_eq!(first.iter().find(is_same).unwrap().origin.flags, record.origin.flags);
    }
    sandbox.write("tests/a.c", SUMS);
    run("whole --by tb-ar").refuses(&["the files to mutate"]);
}
