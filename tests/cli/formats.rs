//! A campaign of each released format opens whole.

use firstbug::bugs::Diagnosis;
use firstbug::schedule::SchedulerState;
use firstbug::store::Store;
use serde_json::json;

use crate::sandbox::{Sandbox, project, wait_until};

fn database(sandbox: &Sandbox) -> rusqlite::Connection {
    rusqlite::Connection::open(sandbox.path("night/campaign.db")).unwrap()
}

fn format(sandbox: &Sandbox) -> u32 {
    database(sandbox).pragma_query_value(None, "user_version", |row| row.get(0)).unwrap()
}

/// An open-ended campaign of Csmith's programs, as `night`.
fn generated_in_format_1() -> Sandbox {
    let sandbox = Sandbox::new();
    database(sandbox.write("night/firstbug.lock", ""))
        .execute_batch(include_str!("../campaigns/format-1.sql"))
        .unwrap();
    sandbox
}

/// Five of the seven programs in `in` have run, and both bugs are triaged.
fn folder_in_format_1() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.shell(&format!("cp -r '{}'/* .", project("tests/campaigns/format-1-folder"))).exits(0);
    let here = sandbox.path("").canonicalize().unwrap();
    database(&sandbox)
        .execute_batch(&sandbox.read("campaign.sql").replace("@FOLDER@", here.to_str().unwrap()))
        .unwrap();
    sandbox
}

#[test]
fn a_generated_campaign_in_format_1_keeps_its_programs_and_what_it_learnt() {
    let sandbox = generated_in_format_1();

    let status = sandbox.status("night");
    assert_eq!((&status["programs"], &status["verdicts"]["rejects"]), (&json!(8), &json!(2)));
    assert_eq!(status["bugs"][0]["title"], "tcc: rejects valid code: ',' expected");
    assert_eq!(sandbox.firstbug("score night --json").exits(0).json()["apfd"], 0.9375);
    let store = Store::open(&sandbox.path("night")).unwrap();
    assert!(store.diagnosis::<Diagnosis>("tcc-rejects-5a4e8227").unwrap().unwrap().report_command().is_some());
    assert_eq!(
        serde_json::to_value(store.scheduler_state::<SchedulerState>().unwrap()).unwrap()["csmith"]["programs"],
        8.0
    );
    sandbox.firstbug("report night").exits(0);

    // Its recipes still give the texts that they gave then.
    sandbox.firstbug("distil night all --budget 1h --by original").exits(0);
    let sums = sandbox.shell("for program in all/*.c; do cksum <$program; done");
    assert!(sums.lines().contains(&"2965316225 7227"), "{sums:?}");

    let run =
        "run night --cc tcc --cc 'gcc -O1' --csmith-args '--max-funcs 1 --max-block-depth 1' --count 11 --no-triage";
    sandbox.firstbug(run).exits(1);
    assert_eq!(
        serde_json::to_value(store.scheduler_state::<SchedulerState>().unwrap()).unwrap()["csmith"]["programs"],
        11.0
    );
}

#[test]
fn a_whole_folder_in_format_1_merges_scores_replays_and_resumes() {
    let sandbox = folder_in_format_1();
    sandbox.firstbug("merge all night").exits(0);
    assert_eq!(format(&sandbox), 1, "a shard stays as it is");
    for campaign in ["all", "night"] {
        let score = sandbox.firstbug(&format!("score {campaign} --json")).exits(0).json();
        assert_eq!((&score["apfd"], &score["faults"], &score["tests"]), (&json!(0.6), &json!(2), &json!(5)));
        let ran = sandbox.firstbug(&format!("triage {campaign} --json")).exits(0);
        let bugs = &ran.json()["bugs"];
        assert_eq!(ran.stderr, "", "nothing is left to do");
        assert_eq!((&bugs[0]["reduced_bytes"], &bugs[1]["title"]), (&json!(200), &json!("The pointer sum")));
        sandbox
            .shell(&format!("test -s {campaign}/inconclusive/5.c && {campaign}/bugs/gcc-wrong*/reproduce.sh"))
            .exits(0);
    }
    assert_eq!(format(&sandbox), 2);
    assert_eq!(sandbox.firstbug("triage night --replay gcc").exits(0).stdout.matches("still fails").count(), 2);
    sandbox.firstbug("run night --corpus in --by original --cc 'gcc -O1' --cc 'gcc -O3' --no-triage").exits(1);
    let status = sandbox.status("night");
    assert_eq!((&status["programs"], &status["bugs"][1]["programs"]), (&json!(7), &json!(2)));
    assert_eq!(
        sandbox.firstbug("order night --by original").lines(),
        ["a.c", "b.c", "c.c", "d.c", "e.c", "f.c", "g.c"]
    );
}

#[test]
fn a_campaign_that_an_older_firstbug_is_running_is_read_and_left_in_its_format() {
    let sandbox = folder_in_format_1();
    let lock = std::fs::File::open(sandbox.path("night/firstbug.lock")).unwrap();
    lock.lock().unwrap();
    assert_eq!((&sandbox.status("night")["programs"], format(&sandbox)), (&json!(5), 1));
}

#[test]
fn a_kill_during_the_migration_loses_nothing() {
    let sandbox = generated_in_format_1();
    let many = "WITH RECURSIVE counted(n) AS (SELECT 1000 UNION ALL SELECT n + 1 FROM counted WHERE n < 60999)
                INSERT INTO programs SELECT n, origin, bytes, generating, counting, enriching, failure, vector
                FROM counted, programs WHERE id = 0";
    database(&sandbox).execute_batch(many).unwrap();
    let size = || sandbox.path("night/campaign.db").metadata().unwrap().len();
    let (before, mut migrating) = (size(), sandbox.command("status night").spawn().unwrap());
    wait_until("the migration has written to the database", || size() > before);
    migrating.kill().and_then(|()| migrating.wait()).unwrap();
    assert!(sandbox.path("night/campaign.db-journal").exists(), "the kill came too late");
    assert_eq!(sandbox.firstbug("score night --json").exits(0).json()["apfd"], 0.9375);
    let named = "SELECT count(*) FROM programs WHERE id >= 1000 AND name = (SELECT name FROM programs WHERE id = 0)";
    assert_eq!(database(&sandbox).query_row(named, [], |row| row.get(0)), Ok(60_000));
}
