//! The tables of an experiment.

use std::collections::BTreeSet;

use super::Experiment;
use super::replay::{Arm, Results, Run};
use crate::metrics::{deviation, mean, paired_greater, welch};
use crate::report::{Cell, Table};
use crate::suite::Suite;

const STEPS: [&str; 5] = ["vectorise", "normalise", "pca", "select", "order"];

/// Each with its file's name, and its caption if it is fit for the summary.
pub fn all(experiment: &Experiment, results: &Results<'_>) -> Vec<(&'static str, Option<&'static str>, Table)> {
    let (by_bug, by_repeat) = t_tests(experiment, results);
    vec![
        ("scores", Some("Means over the repeats. Seconds to the first bug include the ordering."), scores(results)),
        ("timing", Some("Seconds spent ordering, by step."), timing(results)),
        (
            "t-tests-by-bug",
            Some("One-tailed t-tests, paired by bug: does the second order reach bugs in fewer tests?"),
            by_bug,
        ),
        (
            "t-tests-by-repeat",
            Some("Two-tailed t-tests (Welch) of APFD over the repeats. A negative t favours the second."),
            by_repeat,
        ),
        ("runs", None, runs(results)),
        ("bugs", None, bugs(results)),
    ]
}

/// Table I of the text-vector paper.
pub fn faults(suite: &Suite) -> Table {
    let all: Vec<usize> = (0..suite.len()).collect();
    let mut table = Table::new(&["fault", "tests_that_reveal_it"]);
    let revealers = suite.faults.tests_by_item(&all);
    table.rows =
        suite.faults.names.iter().zip(revealers).map(|(fault, tests)| vec![fault.into(), tests.len().into()]).collect();
    table
}

fn named(arm: &Arm<'_>, cells: impl IntoIterator<Item = Cell>) -> Vec<Cell> {
    let label = format!("{}{}", arm.variant.label, if arm.is_oracle { " (oracle)" } else { "" });
    [Cell::Text(label), Cell::Text(arm.budget_name())].into_iter().chain(cells).collect()
}

/// Adds a column for each published value, of times or of everything else.
fn beside_published(mut table: Table, results: &Results<'_>, times: bool) -> Table {
    let names = results.arms.iter().flat_map(|arm| arm.variant.published.keys());
    for name in names.filter(|name| name.contains("seconds") == times).collect::<BTreeSet<_>>() {
        table.header.push(format!("paper: {name}"));
        for (row, arm) in table.rows.iter_mut().zip(&results.arms) {
            row.push(
                arm.variant
                    .published
                    .get(name)
                    .and_then(|values| values.get(arm.budget.0))
                    .map_or("", String::as_str)
                    .into(),
            );
        }
    }
    table
}

fn scores(results: &Results<'_>) -> Table {
    let mut table = Table::new(&[
        "order",
        "budget",
        "apfd",
        "apfd_sd",
        "apfdc",
        "apfdc_sd",
        "detected",
        "first_bug_position",
        "first_bug_seconds",
        "coverage",
    ]);
    for arm in &results.arms {
        let average = |value: &dyn Fn(&Run) -> Option<f64>| mean(&arm.values(value));
        let spread = |value: &dyn Fn(&Run) -> Option<f64>| average(value).map(|_| deviation(&arm.values(value)));
        let numbers = [
            average(&|run| run.score.apfd),
            spread(&|run| run.score.apfd),
            average(&|run| run.score.apfdc),
            spread(&|run| run.score.apfdc),
            average(&|run| Some(run.score.detected as f64)),
            average(&|run| run.score.first_bug_position.map(|position| position as f64)),
            average(&Run::first_bug_seconds),
        ];
        let coverage = average(&|run| run.coverage).map_or("".into(), Cell::from);
        table.rows.push(named(arm, numbers.map(Cell::from).into_iter().chain([coverage])));
    }
    beside_published(table, results, false)
}

fn timing(results: &Results<'_>) -> Table {
    let mut table = Table::new(&["order", "budget", "vectorise", "normalise", "pca", "select", "arrange", "total"]);
    for arm in &results.arms {
        let step = |step: &str| {
            mean(&arm.values(|run| Some(run.steps.get(step)?.as_secs_f64()))).map_or("".into(), Cell::from)
        };
        let total = mean(&arm.values(|run| Some(run.ordering().as_secs_f64())));
        table.rows.push(named(arm, STEPS.map(step).into_iter().chain([total.into()])));
    }
    beside_published(table, results, true)
}

/// The mean first position of a fault. One that an order misses counts as just past the suite.
fn position(arm: &Arm<'_>, fault: usize) -> f64 {
    let position = |run: &Run| Some(run.detections[fault].map_or(run.score.tests + 1, |found| found.position) as f64);
    mean(&arm.values(position)).unwrap_or_default()
}

fn t_tests(experiment: &Experiment, results: &Results<'_>) -> (Table, Table) {
    let header = ["first", "second", "budget", "t", "degrees_of_freedom", "p", "paper"];
    let (mut by_bug, mut by_repeat) = (Table::new(&header), Table::new(&header));
    for pair in experiment.pairs() {
        let [firsts, seconds] =
            pair.labels.each_ref().map(|label| results.arms.iter().filter(move |arm| arm.variant.label == *label));
        for (first, second) in firsts.zip(seconds) {
            let positions = |arm: &Arm<'_>| {
                (0..results.suite.faults.names.len()).map(|fault| position(arm, fault)).collect::<Vec<_>>()
            };
            let apfds = |arm: &Arm<'_>| arm.values(|run| run.score.apfd);
            for (table, test) in [
                (&mut by_bug, paired_greater(&positions(first), &positions(second))),
                (&mut by_repeat, welch(&apfds(first), &apfds(second))),
            ] {
                let numbers = [test.map(|test| test.t), test.map(|test| test.freedom), test.map(|test| test.p)];
                let published = pair.published.get(first.budget.0).map_or("", String::as_str);
                let mut row = named(second, numbers.map(Cell::from).into_iter().chain([published.into()]));
                row.insert(0, named(first, []).swap_remove(0));
                table.rows.push(row);
            }
        }
    }
    (by_bug, by_repeat)
}

fn runs(results: &Results<'_>) -> Table {
    let mut table = Table::new(&[
        "order",
        "budget",
        "repeat",
        "tests",
        "detected",
        "apfd",
        "apfdc",
        "first_bug_position",
        "first_bug_seconds",
        "ordering_seconds",
    ]);
    for arm in &results.arms {
        for (repeat, run) in arm.runs.iter().enumerate() {
            let score = &run.score;
            let counts = [repeat + 1, run.tests_run, score.detected].map(Cell::from);
            let first = score.first_bug_position.map(|position| position as f64);
            let numbers = [score.apfd, score.apfdc, first, run.first_bug_seconds(), Some(run.ordering().as_secs_f64())];
            table.rows.push(named(arm, counts.into_iter().chain(numbers.map(Cell::from))));
        }
    }
    table
}

fn bugs(results: &Results<'_>) -> Table {
    let mut table = Table::new(&["order", "budget", "fault", "repeats_that_detect_it", "position", "seconds"]);
    for arm in &results.arms {
        for (fault, name) in results.suite.faults.names.iter().enumerate() {
            let seconds = arm.values(|run| Some(run.seconds_to(&run.detections[fault]?)));
            table.rows.push(named(
                arm,
                [name.into(), seconds.len().into(), position(arm, fault).into(), mean(&seconds).into()],
            ));
        }
    }
    table
}
