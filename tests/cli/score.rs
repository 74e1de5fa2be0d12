use serde_json::json;

use crate::sandbox::{Sandbox, project};

const FAULTS: &str = "test,fault\nb,F\n";

#[test]
fn the_papers_example_scores_as_printed() {
    let sandbox = Sandbox::new();
    let score = |order: &str| {
        let suite = project("tests/suites/five-tests");
        sandbox.write("order.txt", order).firstbug(&format!("score {suite} --order order.txt --json"))
    };
    let result = score("\u{feff}T4\r\nT5\r\n\r\nT3 \r\n").exits(0).json();
    assert!(
        (result["apfd"].as_f64().unwrap() - 0.56).abs() < 1e-9
            && (result["apfdc"].as_f64().unwrap() - 0.595).abs() < 1e-3
    );
    assert_eq!((&result["detected"], &result["first_bug_seconds"]), (&json!(8), &json!(240.0)));
    score("T4\nT9\n").refuses(&["order.txt, line 2", "T9"]);
    score("T4\n\nT4\n").refuses(&["order.txt, line 3", "twice"]);
}

#[test]
fn files_as_spreadsheets_save_them_give_the_clean_result() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    for tests in [
        b"test,seconds\na,4.5\nb,0.5\n".to_vec(),
        "\u{feff}Test;SECONDS\r\na;4,5\r\n;\r\nb;0,5\r\n".into(),
        "Night of 3 May, all tests\n\nsep=,\n seconds , test ,note,\n4.5, a ,,\n5e-1,\"b\",x,".into(),
        "test,seconds\ra,\"4,5\"\rb,\"0,5\"\r".into(),
        utf16("\u{feff}test\tseconds\r\na\t4.5\r\nb\t0.5\r\n"),
    ] {
        let sandbox = Sandbox::new();
        let result = sandbox
            .write("s/tests.csv", &tests)
            .write("s/faults.csv", FAULTS)
            .firstbug("score s --json")
            .exits(0)
            .json();
        assert_eq!((&result["apfdc"], &result["first_bug_seconds"]), (&json!(0.05), &json!(5.0)));
    }
}

#[test]
fn a_bad_row_is_named_by_file_and_line() {
    for (tests, faults, words) in [
        ("test,seconds\na,1\nb,-1\n", FAULTS, ["tests.csv, line 3", "negative"]),
        ("test,seconds\r\n\r\na,1\r\nb,\r\n", FAULTS, ["tests.csv, line 4", "missing"]),
        ("test,seconds\nb,NaN\n", FAULTS, ["tests.csv, line 2", "NaN"]),
        ("test,seconds\nb,1\nb,2\n", FAULTS, ["tests.csv, line 3", "twice"]),
        ("test,seconds\nb,1,2\n", FAULTS, ["tests.csv, line 2", "3 cells"]),
        ("test,seconds\nb,\"1,234\"\n", FAULTS, ["tests.csv, line 2", "thousands"]),
        ("test,seconds\na,1000\nb,260\nTotal,1260\n", FAULTS, ["`Total`", "sum up the others"]),
        ("test,time\nb,1\n", FAULTS, ["tests.csv", "test, seconds"]),
        ("test,seconds\na,1\n", FAULTS, ["faults.csv, line 2", "no test `b`"]),
        ("test,seconds\na,1\nb,1\n", "test,fault,severity\na,F,1\nb,F,2\n", ["faults.csv, line 3", "severity"]),
    ] {
        Sandbox::new().write("s/tests.csv", tests).write("s/faults.csv", faults).firstbug("score s").refuses(&words);
    }
}

#[test]
fn an_empty_order_is_no_order() {
    let sandbox = Sandbox::new();
    sandbox.write("s/tests.csv", "test,seconds\na,1\nb,1\n").write("s/faults.csv", FAULTS).write("order.txt", "\r\n");
    sandbox.firstbug("score s --order order.txt").refuses(&["order.txt is empty"]);
}

#[test]
fn severities_weigh_and_no_fault_is_undefined() {
    let sandbox = Sandbox::new();
    sandbox
        .write("s/tests.csv", "test,seconds\na,1\nb,1\n")
        .write("s/faults.csv", "test,fault,severity\na,F,3\nb,G,\n");
    assert_eq!(sandbox.firstbug("score s --json").json()["apfdc"], 0.625);
    sandbox.write("s/faults.csv", "test,fault\n");
    assert!(sandbox.firstbug("score s --json").exits(0).json()["apfd"].is_null());
    assert!(sandbox.firstbug("score s").exits(0).stdout.contains("undefined: the suite has no fault"));
}
