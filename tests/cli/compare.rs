use crate::sandbox::{Sandbox, project};

/// Tests that grow in every way, of which the last two reveal a fault each.
fn suite() -> Sandbox {
    let sandbox = Sandbox::new();
    let rows = |row: &dyn Fn(u32) -> String| (1..=12).map(row).collect::<String>();
    let columns = firstbug::vectors::columns(firstbug::config::Features::Rich);
    let header: String = columns.iter().map(|column| format!(",\"{column}\"")).collect();
    sandbox
        .write("s/tests.csv", format!("test,seconds,calls\n{}", rows(&|n| format!("t{n},{n},{n}\n"))))
        .write(
            "s/vectors.csv",
            format!("test{header}\n{}", rows(&|n| format!("t{n}{}\n", format!(",{n}").repeat(columns.len())))),
        )
        .write("s/coverage.csv", format!("test,unit\n{}", rows(&|n| format!("t{n},p{}:e{n}\n", n % 3))))
        .write("s/faults.csv", "test,fault\nt12,<b>|one\nt11,=two\n");
    sandbox
}

fn rows(sandbox: &Sandbox, file: &str) -> Vec<std::collections::HashMap<String, String>> {
    csv::Reader::from_path(sandbox.path(file)).unwrap().deserialize().map(Result::unwrap).collect()
}

#[test]
fn it_scores_each_order_and_tests_it_against_random() {
    let sandbox = suite();
    let ran = sandbox.firstbug("compare s --by tb-g,original,random,fault-aware --out out --repeats 20").exits(0);
    let scores = rows(&sandbox, "out/scores.csv");
    let value = |order: &str, column: &str| {
        scores.iter().find(|row| row["order"] == order).unwrap()[column].parse::<f64>().unwrap()
    };
    assert!(
        (value("tb-g", "apfd") - 22.0 / 24.0).abs() < 1e-9 && (value("original", "apfd") - 2.0 / 24.0).abs() < 1e-9
    );
    assert!(value("random", "apfd_sd") > 0.0 && value("fault-aware (oracle)", "apfd_sd") == 0.0);
    assert!(value("tb-g", "first_bug_seconds") > 12.0, "the ordering time counts");
    let tests = rows(&sandbox, "out/t-tests-by-repeat.csv");
    assert_eq!((tests[0]["first"].as_str(), tests[0]["second"].as_str()), ("random", "tb-g"));
    assert!(tests[0]["t"].starts_with('-') && tests[0]["p"].parse::<f64>().unwrap() < 0.01);
    assert!(ran.stdout.contains(r"\<b\>\|one") && sandbox.read("out/bugs.csv").contains("'=two"));
    assert!(
        sandbox.read("out/apfd.svg").contains("fault-aware (oracle)") && sandbox.read("out/summary.md") == ran.stdout
    );
}

#[test]
fn lists_and_budgets_multiply() {
    let sandbox = suite();
    sandbox
        .firstbug(
            "compare s --by tb-g,tb-ar --distance euclidean,cosine --features plain,pairs --budget 25%,1m --out out",
        )
        .exits(0);
    assert_eq!(rows(&sandbox, "out/scores.csv").len(), (2 + 4) * 2);
    sandbox.firstbug("compare s --by tb-g --distance cosine --out out").refuses(&["cosine"]);
    sandbox.firstbug("order s --by tb-g,tb-ar").refuses(&["only `compare`"]);
}

#[test]
fn both_papers_plans_run() {
    let sandbox = suite();
    for (plan, published) in [("text-vector-paper", "0.7790"), ("cuckoo-paper", "0.82796")] {
        let plan = project(&format!("configs/{plan}.toml"));
        assert!(
            sandbox
                .firstbug(&format!("compare s --plan {plan} --repeats 2 --out out"))
                .exits(0)
                .stdout
                .contains(published)
        );
    }
}

#[test]
fn no_faults_and_no_tests_give_undefined_scores() {
    let sandbox = Sandbox::new();
    for tests in ["", "a,1\n"] {
        sandbox.write("s/tests.csv", format!("test,seconds\n{tests}")).write("s/faults.csv", "test,fault\n");
        let ran = sandbox.firstbug("compare s --out out").exits(0);
        assert!(
            ran.stdout.contains("undefined")
                && !ran.stdout.contains("NaN")
                && !sandbox.read("out/apfd.svg").contains("NaN")
        );
    }
}
