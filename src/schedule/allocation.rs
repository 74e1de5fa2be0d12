//! Shares the time out between the generators.

use super::{GeneratorState, Planner, SchedulerState};

/// No generator gets less than this share of the time, as a compiler may have a fault that only it reaches.
const FLOOR: f64 = 0.1;
/// Each generator starts as if it had found this many bugs in these seconds.
const PRIOR_BUGS_BUILT_IN: f64 = 1.0;
const PRIOR_BUGS_OTHERWISE: f64 = 0.1;
const PRIOR_SECONDS: f64 = 20.0;
/// For a program of a generator that has not been timed.
const FIRST_GUESS: f64 = 1.0;

impl GeneratorState {
    fn booked_seconds(&self) -> f64 {
        self.seconds + self.under_way * (self.seconds + FIRST_GUESS) / (self.programs + 1.0)
    }
}

/// The place of the generator that should make the next program: one that is below the floor, or else the one with the
/// most rare bugs for each second, which by Good and Turing is the one with the most new bugs to come.
pub fn next_generator(planners: &[(&str, Planner)], state: &mut SchedulerState) -> usize {
    let standing = |(name, planner): &(&str, Planner)| {
        let own = state.entry((*name).into()).or_default();
        let prior = if planner.is_built_in { PRIOR_BUGS_BUILT_IN } else { PRIOR_BUGS_OTHERWISE };
        (own.booked_seconds(), prior + own.novelty.rare_bugs())
    };
    let place = choose(&planners.iter().map(standing).collect::<Vec<_>>());
    state.entry(planners[place].0.into()).or_default().under_way += 1.0;
    place
}

/// From each one's seconds and bugs.
fn choose(standings: &[(f64, f64)]) -> usize {
    let total: f64 = standings.iter().map(|(seconds, _)| seconds).sum();
    let rate = |place: &usize| standings[*place].1 / (standings[*place].0 + PRIOR_SECONDS);
    let starved = standings.iter().position(|(seconds, _)| *seconds < FLOOR * total);
    starved.or((0..standings.len()).max_by(|one, other| rate(one).total_cmp(&rate(other)))).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_goes_with_the_bugs_down_to_the_floor() {
        for (bugs, share_of_second) in [([9.0, 0.1], 0.1), ([1.0, 3.0], 0.75), ([1.0, 30.0], 0.9)] {
            let mut standings = bugs.map(|bugs| (0.0, bugs));
            for _ in 0..5000 {
                standings[choose(&standings)].0 += 1.0;
            }
            assert!((standings[1].0 / 5000.0 - share_of_second).abs() < 0.01, "{standings:?}");
        }
    }
}
