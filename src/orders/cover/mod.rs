//! What the time-aware orders share: choosing the tests that cover most within a budget, and rating an order.

mod bound;
mod fitness;
mod ilp;
mod improve;
mod knapsack;
mod problem;
mod rounds;

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::Task;
use crate::suite::Suite;

pub use fitness::Fitness;
use problem::Problem;
pub use rounds::{Gain, in_rounds, one_round};

#[derive(Clone, Debug)]
struct Selection {
    tests: Vec<usize>,
    covered: usize,
    /// No selection within the budget covers more.
    bound: usize,
    took: Duration,
}

/// The selections made for one suite, by budget. They do not depend on the seed, so repeats can share them.
#[derive(Default)]
pub struct Selections(Mutex<HashMap<Duration, Selection>>);

/// Section 3.1 of the cuckoo paper: the ILP's tests, and then the second selection's. In the suite's order.
pub fn select(task: &mut Task<'_>) -> Vec<usize> {
    let suite = task.suite;
    let Some(budget) = task.budget.filter(|budget| *budget < suite.total_time()) else {
        return (0..suite.len()).collect();
    };
    let solve = || solve(suite, budget, task.settings.solver_limit);
    let selection = match task.selections {
        Some(made) => made.0.lock().unwrap_or_else(PoisonError::into_inner).entry(budget).or_insert_with(solve).clone(),
        None => solve(),
    };
    task.steps.push(("select", selection.took));
    let quality = match selection.bound - selection.covered {
        0 => "proven best".into(),
        gap => format!("not proven best: at most {gap} more may be possible"),
    };
    task.notes.push(format!(
        "the selection covers {} of {} units, {quality}",
        selection.covered,
        suite.coverage.names.len()
    ));
    selection.tests
}

fn solve(suite: &Suite, budget: Duration, solver_limit: Duration) -> Selection {
    let start = Instant::now();
    let problem = Problem::new(suite, budget);
    let (chosen, bound) = most_coverage(&problem, solver_limit);
    let mut tests: Vec<usize> = chosen.into_iter().map(|test| problem.originals[test]).collect();
    tests.extend(knapsack::second_selection(suite, &tests, budget - suite.time_of(&tests)));
    tests.sort_unstable();
    let covered = suite.coverage.reached_by(&tests);
    Selection { tests, covered, bound: (bound as usize).max(covered), took: start.elapsed() }
}

/// Greedy, local improvement and the solver, each only while a gap to the bound is left.
fn most_coverage(problem: &Problem, solver_limit: Duration) -> (Vec<usize>, u64) {
    let mut search = improve::Search::greedy(problem);
    let relaxation = bound::relax(problem, search.value());
    let improved = search.improve(relaxation.bound());
    if problem.value(&improved) >= relaxation.bound() {
        return (improved, relaxation.bound());
    }
    ilp::solve(problem, improved, &relaxation, solver_limit)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::config::OrderSettings;
    use crate::orders::ORDERS;
    use crate::random::rng;
    use crate::suite::Incidence;
    use crate::testing::seeded;

    fn suite(tests: &[(u64, u16)]) -> Suite {
        let covers = |(test, (_, units)): (usize, &(u64, u16))| {
            (0..16).filter(|unit| units >> unit & 1 == 1).map(|unit| (test as u32, unit)).collect::<Vec<_>>()
        };
        let pairs = tests.iter().enumerate().flat_map(covers).collect();
        let coverage = Incidence::new((0..16).map(|unit| unit.to_string()).collect(), tests.len(), pairs);
        Suite {
            tests: (0..tests.len()).map(|test| test.to_string()).collect(),
            seconds: tests.iter().map(|(time, _)| Duration::from_millis(*time)).collect(),
            faults: coverage.clone(),
            coverage,
            ..Suite::default()
        }
    }

    fn subsets(tests: &[usize]) -> impl Iterator<Item = Vec<usize>> {
        (0..1 << tests.len())
            .map(|bits| (0..tests.len()).filter(|place| bits >> place & 1 == 1).map(|place| tests[place]).collect())
    }

    fn small_suites() -> impl Strategy<Value = Vec<(u64, u16)>> {
        prop::collection::vec((0..12u64, (any::<u16>(), any::<u16>()).prop_map(|(one, other)| one & other)), 1..11)
    }

    proptest! {
        #![proptest_config(seeded(120))]

        #[test]
        fn both_selections_equal_brute_force(tests in small_suites(), budget in 0..25u64) {
            let (suite, budget) = (suite(&tests), Duration::from_millis(budget));
            let all: Vec<usize> = (0..suite.len()).collect();
            let fitting = || subsets(&all).filter(|subset| suite.time_of(subset) <= budget);
            let most = fitting().map(|subset| suite.coverage.reached_by(&subset)).max().unwrap();
            let selection = solve(&suite, budget, Duration::from_secs(60));
            prop_assert_eq!((selection.covered, selection.bound), (most, most));
            prop_assert!(suite.time_of(&selection.tests) <= budget);

            // The solver by itself, from nothing.
            let problem = Problem::new(&suite, budget);
            let (chosen, bound) = ilp::solve(&problem, Vec::new(), &bound::relax(&problem, 0), Duration::from_secs(60));
            prop_assert_eq!((problem.value(&chosen), bound), (most as u64, most as u64));

            let own = |tests: &[usize]| tests.iter().map(|test| suite.coverage.of(*test).len()).sum::<usize>();
            let second = knapsack::second_selection(&suite, &[], budget);
            prop_assert!(suite.time_of(&second) <= budget);
            prop_assert_eq!(Some(own(&second)), fitting().map(|subset| own(&subset)).max());
        }

        #[test]
        fn no_order_exceeds_its_budget_or_repeats_a_test(tests in small_suites(), budget in 0..70u64, seed: u64) {
            let (suite, mut settings) = (suite(&tests), OrderSettings::default());
            (settings.cuckoo.generations, settings.genetic.generations) = (3, 5);
            for order in ORDERS.iter().filter(|order| !order.needs.vectors && !order.needs.texts) {
                let budget = Some(Duration::from_millis(budget)).filter(|_| seed % 4 != 0);
                let mut given = order.apply(&mut Task { budget, ..Task::new(&suite, &settings, rng(seed, 0)) }).unwrap();
                prop_assert!(budget.map_or(given.len() == suite.len(), |budget| suite.time_of(&given) <= budget), "{}", order.name);
                given.sort_unstable();
                prop_assert!(given.windows(2).all(|pair| pair[0] != pair[1]), "{}", order.name);
            }
        }
    }
}
