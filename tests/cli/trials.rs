//! `trials`.

use serde_json::json;

use crate::sandbox::{HELLO, Sandbox, fault, wait_until};

const SETTINGS: &str =
    "--cc 'gcc -O3' --compile-only --setting 'lucky=--corpus lucky' --setting 'barren=--corpus barren' --cpu-time 30s";

fn with_corpora() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("lucky/crash.c", fault("gcc-ice-vectorized-pointer-sum")).write("barren/hello.c", HELLO);
    sandbox
}

#[test]
fn it_ranks_the_settings_and_goes_on_with_more_repeats() {
    let sandbox = with_corpora();
    let few = sandbox.firstbug(&format!("trials out {SETTINGS} --repeats 2")).exits(0);
    let answer = few.lines()[0];
    assert!(answer.starts_with("lucky finds 1.0 distinct bugs") && answer.contains("may be chance"), "{answer}");
    assert!(few.stdout.contains("2 campaigns of barren ran out of programs"), "{}", few.stdout);
    let before = sandbox.status("out/campaigns/lucky/1");

    let more = sandbox.firstbug("trials out --repeats 4 --json").exits(0);
    assert!(more.stderr.contains("Running 4 campaigns"), "{}", more.stderr);
    assert_eq!(sandbox.status("out/campaigns/lucky/1"), before);
    let result = more.json();
    assert!(result["answer"].as_str().unwrap().ends_with("significant (p = 0.029)."), "{result}");
    let [lucky, barren] = [&result["settings"][0], &result["settings"][1]];
    assert_eq!(
        (&lucky["name"], &lucky["bugs_alone"], &lucky["first_bug"]["found_by"]),
        (&json!("lucky"), &json!(1), &json!(4))
    );
    assert_eq!(barren["first_bug"]["median"], json!(null));
    assert_eq!(barren["first_bug"]["restricted_mean"]["value"], 30.0);
    assert_eq!((&result["pairs"][0]["effect"], &result["pairs"][0]["ratio"]), (&json!(1.0), &json!(null)));
    assert!(result["pairs"][0]["p_first_bug"].as_f64().unwrap() < 0.05);
    assert_eq!(result["bugs"][0]["id"], before["bugs"][0]["id"]);

    let mut seeds: Vec<_> =
        sandbox.read("out/campaigns.csv").lines().map(|row| row.split(',').nth(2).unwrap().to_owned()).collect();
    seeds.sort();
    seeds.dedup();
    assert_eq!(seeds.len(), 9);
    assert_eq!(sandbox.read("out/times.csv").lines().filter(|row| row.ends_with(",30,0")).count(), 4);
    assert_eq!(sandbox.read("out/report.html").matches("<svg").count(), 3);
    sandbox.shell("xmllint --noout out/*.svg").exits(0);

    // What was found after a shorter time is up does not count.
    assert!(sandbox.firstbug("trials out --cpu-time 1ms").exits(0).stdout.starts_with("No bug was found"));
    sandbox.firstbug(&format!("trials out {SETTINGS} --cc clang")).refuses(&["`lucky` has changed", "--cc clang"]);
    sandbox.firstbug("trials out --rng-seed 5").refuses(&["--rng-seed 0"]);
}

#[test]
fn open_ended_campaigns_get_equal_time_and_survive_a_kill() {
    let sandbox = Sandbox::new();
    sandbox.write("tests/hello.c", "int twice(int x) { return x * 2; }");
    let command = "trials out --generator mutate --generator native --set native.tests=2 --by random --mutate tests --cc gcc --cpu-time 2s --repeats 1 --json";
    let mut first = sandbox.command(command).stderr(std::process::Stdio::null()).spawn().unwrap();
    wait_until("a campaign runs", || sandbox.path("out/campaigns/mutate.random/1/campaign.db").exists());
    sandbox.firstbug(command).refuses(&["already running"]);
    first.kill().unwrap();
    first.wait().unwrap();
    wait_until("its campaigns have ended", || sandbox.processes() == 0);

    let result = sandbox.firstbug(command).exits(0).json();
    assert_eq!(result["settings"].as_array().unwrap().len(), 2);
    for setting in result["settings"].as_array().unwrap() {
        let campaign = &setting["campaigns"][0];
        assert!(
            campaign["cpu_seconds"].as_f64().unwrap() >= 2.0 && campaign["programs"].as_u64() > Some(0),
            "{campaign}"
        );
    }
}

#[test]
fn mistakes_are_named_and_can_be_mended() {
    let sandbox = with_corpora();
    for (flags, words) in [
        ("--by random", "--cpu-time"),
        ("--cpu-time 1s --generator csmith --mutate lucky", "add `mutate`"),
        ("--cpu-time 1s --repeats 0", "--repeats"),
        ("--cpu-time 1s --setting random", "NAME=FLAGS"),
        ("--cpu-time 1s --setting '../up=--by random'", "cannot name a setting"),
        ("--cpu-time 1s --by random,random", "two settings"),
        ("--cpu-time 1s --setting 'a=--bye random'", "--bye"),
        ("--cpu-time 1s --setting 'a=-j 2'", "sets --jobs itself"),
    ] {
        sandbox.firstbug(&format!("trials out {flags}")).refuses(&[words]);
    }
    assert!(!sandbox.path("out").exists());
    sandbox.firstbug("trials lucky --cpu-time 1s").refuses(&["holds other files"]);
    let command = "trials out --cpu-time 9s --repeats 1 --cc tcc -- --corpus";
    sandbox.firstbug(&format!("{command} nowhere")).refuses(&["default, repeat 1", "nowhere is not a folder"]);
    sandbox.firstbug(&format!("{command} barren")).exits(0);
}
