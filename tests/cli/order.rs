use crate::sandbox::{Sandbox, project};

const VECTOR_ORDERS: [&str; 6] = [
    "tb-g",
    "tb-ar",
    "tb-s",
    "tb-ar --no-pca --distance cosine",
    "tb-s --distance cosine",
    "tb-ar --distance euclidean",
];

fn five_tests(flags: &str) -> crate::sandbox::Ran {
    Sandbox::new().firstbug(&format!("order {} {flags}", project("tests/suites/five-tests")))
}

#[test]
fn tb_g_normalises_each_column_and_keeps_ties_in_order() {
    let sandbox = Sandbox::new();
    sandbox.write("s/vectors.csv", "test,x,y,same\nlow,0,0,7\nx,1000,0,7\ny,0,1,7\nboth,600,0.6,7\n");
    assert_eq!(sandbox.firstbug("order s --by tb-g").lines(), ["both", "x", "y", "low"]);
    assert_eq!(sandbox.firstbug("order s --by tb-g --distance euclidean").lines(), ["x", "y", "both", "low"]);
    sandbox.firstbug("order s --by tb-g --distance cosine").refuses(&["cosine"]);
}

#[test]
fn none_one_and_identical_tests_are_all_ordered() {
    let sandbox = Sandbox::new();
    for (rows, expected) in [("", &[][..]), ("a,1,2\n", &["a"]), ("a,0,0\nb,0,0\nc,0,0\n", &["a", "b", "c"])] {
        for order in VECTOR_ORDERS {
            let ran = sandbox
                .write("s/vectors.csv", format!("test,x,y\n{rows}"))
                .firstbug(&format!("order s --by {order}"))
                .exits(0);
            let mut names = ran.lines();
            names.sort_unstable();
            assert_eq!(names, expected, "{order}");
        }
    }
}

#[test]
fn a_seed_fixes_the_order_for_any_jobs() {
    let sandbox = Sandbox::new();
    let rows: String = (0..3000u64).map(|n| format!("t{n},{},{},{}\n", n * n % 97, n * 7919 % 1009, n % 13)).collect();
    sandbox.write("s/vectors.csv", format!("test,x,y,z\n{rows}"));
    for order in VECTOR_ORDERS[1..].iter().chain(&["random"]) {
        let with = |flags: &str| sandbox.firstbug(&format!("order s --by {order} {flags}")).exits(0).stdout;
        assert!(
            with("--rng-seed 1 -j 1") == with("--rng-seed 1 -j 3") && with("--rng-seed 1") != with("--rng-seed 2"),
            "{order}"
        );
    }
}

#[test]
fn bad_vectors_are_named() {
    let sandbox = Sandbox::new();
    sandbox.write("s/vectors.csv", "test,x,y\na,1,2\nb,1\n").firstbug("order s").refuses(&["vectors.csv, line 3"]);
    sandbox.write("s/vectors.csv", "test,x\na,1\nb,inf\n").firstbug("order s").refuses(&["vectors.csv, line 3", "inf"]);
    sandbox
        .write("s/tests.csv", "test\na\nb\n")
        .write("s/vectors.csv", "test,x\na,1\n")
        .firstbug("order s")
        .refuses(&["no row", "`b`"]);
    five_tests("--by tb-ar").refuses(&["no vectors.csv"]);
}

#[test]
fn iarp_reads_the_texts_and_refuses_what_would_take_too_long() {
    let sandbox = Sandbox::new();
    sandbox
        .write("in/a.c", "int a = 1;")
        .write("in/b.c", "int b = 1;")
        .write("in/c.c", "struct quite { char different; };");
    for seed in 0..4 {
        let ran = sandbox.firstbug(&format!("order in --by iarp --rng-seed {seed}")).exits(0);
        assert!(ran.lines().len() == 3 && ran.lines()[2] != "c.c");
    }
    sandbox.firstbug("order in --by iarp --set order.iarp-limit=1ns").refuses(&["would take", "order.iarp-limit"]);
}

#[test]
fn a_budget_keeps_what_fits() {
    assert_eq!(five_tests("--by original --budget 5m").lines(), ["T2", "T3"]);
    assert_eq!(five_tests("--by reverse --budget 9m --set order.budget-rule=stop").lines(), ["T5", "T4"]);
    assert_eq!(five_tests("--by reverse --budget 100%").lines().len(), 5);
    for order in ["random", "total", "additional", "genetic", "cuckoo", "per-second", "fault-aware"] {
        let ran = five_tests(&format!("--by {order} --budget 30s")).exits(0);
        assert!(ran.stdout.is_empty() && ran.stderr.contains("no test fits"), "{order}");
    }
    five_tests("--budget 12").refuses(&["12m"]);
}

#[test]
fn coverage_orders_follow_the_papers_example() {
    assert_eq!(five_tests("--by total").lines()[0], "T1");
    assert_eq!(five_tests("--by fault-aware").lines()[..3], ["T1", "T5", "T4"]);
    let ran = five_tests("--by cuckoo --budget 13m");
    let mut chosen = ran.lines();
    chosen.sort_unstable();
    assert!(
        chosen == ["T1", "T5"] && ran.stderr.contains("9 of 10 units") && ran.stderr.contains("proven best"),
        "{ran:?}"
    );
    Sandbox::new()
        .write("s/tests.csv", "test,seconds\na,1\n")
        .firstbug("order s --by cuckoo")
        .refuses(&["coverage.csv"]);
}

#[test]
fn tests_that_take_no_time_or_cover_nothing_have_their_place() {
    let sandbox = Sandbox::new();
    sandbox.write("s/tests.csv", "test,seconds\nidle,1\nfree,0\nlong,9\nnothing,0\n");
    sandbox.write("s/coverage.csv", "test,unit\nfree,u\nlong,v\nlong,w\n");
    for order in ["cuckoo", "per-second", "total", "additional", "genetic"] {
        let ran = sandbox.firstbug(&format!("order s --by {order} --budget 0s")).exits(0);
        assert!(ran.lines().contains(&"free") && !ran.lines().contains(&"idle"), "{order}");
        assert_eq!(sandbox.firstbug(&format!("order s --by {order}")).exits(0).lines().len(), 4, "{order}");
    }
}
