//! The additional-greedy rule, for units or for faults.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Duration;

use crate::suite::Incidence;

/// Later rounds change no score that matters, and on a large suite they would take most of the time.
const MOST_WORK: usize = 2_000_000_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Gain {
    PerTest,
    PerSecond,
}

/// Takes the test that adds the most until none adds anything. Ties go to the earlier in `tests`, which is left with
/// those not taken.
pub fn one_round(
    items: &Incidence,
    tests: &mut Vec<usize>,
    seconds: &[Duration],
    time_left: &mut Option<Duration>,
    gain: Gain,
) -> Vec<usize> {
    // The bits of a positive float sort as the float does.
    let worth = |test: usize, new: usize| match gain {
        Gain::PerTest => new as u64,
        Gain::PerSecond => (new as f64 / seconds[test].as_secs_f64().max(1e-15)).to_bits(),
    };
    let mut is_covered = vec![false; items.names.len()];
    let mut uncovered = is_covered.len();
    // A test's worth only falls, so one that is still on top after a recount is the best.
    let mut heap: BinaryHeap<(u64, Reverse<usize>)> =
        tests.iter().enumerate().map(|(place, test)| (worth(*test, items.of(*test).len()), Reverse(place))).collect();
    let mut taken = Vec::new();
    while let Some((counted, Reverse(place))) = heap.pop().filter(|(counted, _)| *counted > 0 && uncovered > 0) {
        let test = tests[place];
        if time_left.is_some_and(|left| seconds[test] > left) {
            continue;
        }
        let new = items.of(test).iter().filter(|item| !is_covered[**item as usize]).count();
        if worth(test, new) < counted {
            heap.push((worth(test, new), Reverse(place)));
            continue;
        }
        items.of(test).iter().for_each(|item| is_covered[*item as usize] = true);
        uncovered -= new;
        *time_left = time_left.map(|left| left - seconds[test]);
        taken.push(std::mem::replace(&mut tests[place], usize::MAX));
    }
    tests.retain(|test| *test != usize::MAX);
    taken
}

/// Starts afresh each time that nothing new can be covered. Tests that add nothing, or do not fit, come last.
pub fn in_rounds(
    items: &Incidence,
    tests: Vec<usize>,
    seconds: &[Duration],
    mut budget: Option<Duration>,
    gain: Gain,
) -> Vec<usize> {
    let (mut tests, idle): (Vec<usize>, Vec<usize>) = tests.into_iter().partition(|test| !items.of(*test).is_empty());
    let (mut order, mut work) = (Vec::new(), 0);
    while work < MOST_WORK {
        work += tests.iter().map(|test| 100 + items.of(*test).len()).sum::<usize>();
        let round = one_round(items, &mut tests, seconds, &mut budget, gain);
        if round.is_empty() {
            break;
        }
        order.extend(round);
    }
    tests.sort_by_key(|test| Reverse(items.of(*test).len()));
    [order, tests, idle].concat()
}
