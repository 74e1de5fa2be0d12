use crate::sandbox::{HELLO, Sandbox, fault};

#[test]
fn an_export_scores_as_its_campaign_and_keeps_names_as_text() {
    let sandbox = Sandbox::new();
    sandbox.write("corpus/=1+1.c", HELLO).write("corpus/a, \"b\".c", fault("gcc-ice-vectorized-pointer-sum"));
    sandbox.firstbug("run out --corpus corpus --by original --cc 'gcc -O2' --compile-only").exits(1);
    sandbox.firstbug("export out suite").exits(0);
    assert!(sandbox.read("suite/tests.csv").starts_with("test,seconds\n'=1+1.c,0."));
    assert_eq!(sandbox.firstbug("order suite --by original").lines(), ["=1+1.c", "a, \"b\".c"]);
    let (campaign, suite) =
        (sandbox.firstbug("score out --json").json(), sandbox.firstbug("score suite --json").json());
    for key in ["tests", "faults", "apfd", "apfdc", "first_bug_position", "first_bug_seconds"] {
        assert!(!campaign[key].is_null() && campaign[key] == suite[key], "{key}");
    }
}
