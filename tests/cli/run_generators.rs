use std::collections::BTreeSet;

use crate::sandbox::{HELLO, SMALL, Sandbox};

const QUICK: &str = "--cc 'gcc -O1' --set native.tests=5 --no-triage --rng-seed 1";

fn names(sandbox: &Sandbox, campaign: &str) -> Vec<String> {
    sandbox.firstbug(&format!("export {campaign} {campaign}.suite")).exits(0);
    sandbox.first_column(&format!("{campaign}.suite/tests.csv"))
}

#[test]
fn by_default_native_has_most_of_a_campaign_and_gets_random_flags() {
    let sandbox = Sandbox::new();
    for count in [6, 24] {
        sandbox.firstbug(&format!("run out {QUICK} --count {count}")).exits(0);
    }
    let records = firstbug::store::Store::open(&sandbox.path("out")).unwrap().records().unwrap();
    let (native, csmith): (Vec<_>, Vec<_>) = records.iter().partition(|one| one.origin.generator == "native");
    assert!(native.len() > csmith.len() && !csmith.is_empty() && records.len() == 24);
    assert!(csmith.iter().all(|one| one.origin.flags.is_empty()));
    assert!(
        native.iter().any(|one| one.origin.flags.is_empty()) && native.iter().any(|one| !one.origin.flags.is_empty())
    );
}

#[test]
fn three_generators_share_orders_shards_and_distilling() {
    let sandbox = Sandbox::new();
    sandbox.write("tests/a.c", HELLO.replace("{ ", "{ int a = 3, b = a * 2 + 1; if (a < b) b -= a; "));
    let run = format!("{QUICK} {SMALL} --mutate tests --generator 'Mutate, csmith,native' --seeds 1-4 --by tb-ar");
    for shard in 0..2 {
        sandbox.firstbug(&format!("run part{shard} {run} --shard {shard}/2 --count 2")).exits(0);
        sandbox.firstbug(&format!("run part{shard} {run} --shard {shard}/2")).exits(0);
    }
    sandbox.firstbug("merge all part0 part1").exits(0);
    let expected =
        ["csmith", "mutate", "native"].into_iter().flat_map(|name| (1..=4).map(move |seed| format!("{name}-{seed}")));
    assert_eq!(BTreeSet::from_iter(names(&sandbox, "all")), expected.collect());
    assert_eq!(sandbox.firstbug("order all --by iarp").exits(0).lines().len(), 12);
    sandbox.firstbug("distil all best --budget 100%").exits(0);
    sandbox.firstbug("run again --corpus best --cc 'gcc -O1'").exits(0);
    assert!(names(&sandbox, "again").iter().any(|name| name.contains("native")));
}

#[test]
fn a_choice_of_generators_that_cannot_hold_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("tests/a.c", HELLO);
    sandbox.firstbug("run out --generator native,yarpgen").refuses(&["{seed}", "native, csmith, mutate"]);
    sandbox.firstbug("run out --generator native --mutate tests").refuses(&["add `mutate`"]);
    sandbox.firstbug(&format!("run out --generator native {SMALL}")).refuses(&["add `csmith`"]);
    sandbox.firstbug(&format!("run out {QUICK} --count 1")).exits(0);
    sandbox.firstbug(&format!("run out {QUICK} --count 2 --generator csmith")).refuses(&["was native"]);
}
