//! A campaign of each released format opens whole.

use firstbug::payoff::Experience;
use firstbug::store::Store;
use firstbug::triage::Diagnosis;
use serde_json::json;

use crate::sandbox::Sandbox;

#[test]
fn format_1() {
    let sandbox = Sandbox::new();
    sandbox.write("night/firstbug.lock", "");
    let database = rusqlite::Connection::open(sandbox.path("night/campaign.db")).unwrap();
    database.execute_batch(include_str!("../campaigns/format-1.sql")).unwrap();

    let status = sandbox.status("night");
    assert_eq!((&status["programs"], &status["verdicts"]["rejects"]), (&json!(8), &json!(2)));
    assert_eq!(status["bugs"][0]["title"], "tcc: rejects valid code: ',' expected");
    assert_eq!(sandbox.firstbug("score night --json").exits(0).json()["apfd"], 0.9375);
    let store = Store::open(&sandbox.path("night")).unwrap();
    assert!(store.diagnosis::<Diagnosis>("tcc-rejects-5a4e8227").unwrap().unwrap().is_written_up);
    assert_eq!(serde_json::to_value(store.experience::<Experience>().unwrap()).unwrap()["programs"], 8.0);
    sandbox.firstbug("report night").exits(0);

    // Its recipes still give the texts that they gave then.
    sandbox.firstbug("distil night all --budget 1h --by original").exits(0);
    let sums = sandbox.shell("for program in all/*.c; do cksum <$program; done");
    assert!(sums.lines().contains(&"2965316225 7227"), "{sums:?}");
}
