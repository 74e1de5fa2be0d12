//! The second selection: of the tests left, the greatest sum of their own coverage in the time left.

use std::time::Duration;

use crate::suite::Suite;

/// Cells of the table that decides the doubtful tests.
const MOST_CELLS: usize = 30_000_000;

/// Exact if the table holds all candidates. Otherwise those far from where greedy stops keep greedy's answer.
pub fn second_selection(suite: &Suite, taken: &[usize], budget: Duration) -> Vec<usize> {
    let worth = |test: usize| suite.coverage.of(test).len();
    let mut is_open: Vec<bool> = suite.seconds.iter().map(|time| *time <= budget).collect();
    taken.iter().for_each(|test| is_open[*test] = false);
    let mut tests: Vec<usize> = (0..suite.len()).filter(|test| is_open[*test]).collect();
    let rate = |test: usize| worth(test) as f64 / suite.seconds[test].as_secs_f64().max(1e-15);
    tests.sort_by(|one, other| rate(*other).total_cmp(&rate(*one)));
    let mut time = Duration::ZERO;
    let overflows = |test: &usize| {
        time += suite.seconds[*test];
        time > budget
    };
    let Some(stop) = tests.iter().position(overflows) else { return tests };

    let window = |reach: usize| stop.saturating_sub(reach)..tests.len().min(stop + reach);
    let cells =
        |reach: usize| window(reach).len() * (1 + tests[window(reach)].iter().map(|test| worth(*test)).sum::<usize>());
    let reach = (1..=tests.len()).take_while(|reach| cells(*reach) <= MOST_CELLS).last().unwrap_or(0);
    let (mut chosen, doubtful) = (tests[..window(reach).start].to_vec(), &tests[window(reach)]);
    let mut time_left = budget - suite.time_of(&chosen);

    // The least time for each sum, and whether each test was used to reach it.
    let sums = 1 + doubtful.iter().map(|test| worth(*test)).sum::<usize>();
    let mut least = vec![Duration::MAX; sums];
    least[0] = Duration::ZERO;
    let mut is_used = vec![false; doubtful.len() * sums];
    for (test, is_used) in doubtful.iter().zip(is_used.chunks_mut(sums)) {
        for sum in (worth(*test)..sums).rev() {
            let time = least[sum - worth(*test)].saturating_add(suite.seconds[*test]);
            is_used[sum] = time < least[sum];
            least[sum] = least[sum].min(time);
        }
    }
    let mut sum = least.iter().rposition(|time| *time <= time_left).unwrap_or(0);
    time_left -= least[sum];
    for (test, is_used) in doubtful.iter().zip(is_used.chunks(sums)).rev() {
        if is_used[sum] {
            chosen.push(*test);
            sum -= worth(*test);
        }
    }
    // Whatever still fits runs too, even if it covers nothing.
    chosen.iter().for_each(|test| is_open[*test] = false);
    let fits = |test: &usize| {
        is_open[*test] && time_left.checked_sub(suite.seconds[*test]).map(|rest| time_left = rest).is_some()
    };
    chosen.extend(tests.into_iter().filter(fits));
    chosen
}
