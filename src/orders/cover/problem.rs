//! Equations 4 to 6, made smaller without changing their best value.

use std::time::Duration;

use rustc_hash::FxHashMap;

use crate::suite::Suite;

/// Only the tests that fit and cover something. Units that the same tests cover are one unit, with a weight.
pub struct Problem {
    /// Each test's number in the suite.
    pub originals: Vec<usize>,
    pub times: Vec<Duration>,
    pub units_of: Vec<Vec<u32>>,
    pub tests_of: Vec<Vec<u32>>,
    pub weights: Vec<u64>,
    pub budget: Duration,
}

impl Problem {
    pub fn new(suite: &Suite, budget: Duration) -> Self {
        let is_useful = |test: &usize| suite.seconds[*test] <= budget && !suite.coverage.of(*test).is_empty();
        let originals: Vec<usize> = (0..suite.len()).filter(is_useful).collect();
        let times = originals.iter().map(|test| suite.seconds[*test]).collect();
        let units = suite.coverage.tests_by_item(&originals).into_iter().map(|tests| (tests, 1));
        Self::merging(originals, times, units, budget)
    }

    fn merging(
        originals: Vec<usize>,
        times: Vec<Duration>,
        units: impl Iterator<Item = (Vec<u32>, u64)>,
        budget: Duration,
    ) -> Self {
        let mut merged: FxHashMap<Vec<u32>, u64> = FxHashMap::default();
        for (tests, weight) in units.filter(|(tests, _)| !tests.is_empty()) {
            *merged.entry(tests).or_default() += weight;
        }
        let mut merged: Vec<_> = merged.into_iter().collect();
        merged.sort_unstable();
        let (tests_of, weights): (Vec<Vec<u32>>, _) = merged.into_iter().unzip();
        let mut units_of = vec![Vec::new(); originals.len()];
        for (unit, tests) in tests_of.iter().enumerate() {
            tests.iter().for_each(|test| units_of[*test as usize].push(unit as u32));
        }
        Self { originals, times, units_of, tests_of, weights, budget }
    }

    /// With only these tests, which become its `originals`.
    pub fn among(&self, tests: &[usize]) -> Self {
        let mut numbers = vec![None; self.times.len()];
        tests.iter().zip(0..).for_each(|(test, number)| numbers[*test] = Some(number));
        let renumbered = |tests: &Vec<u32>| tests.iter().filter_map(|test| numbers[*test as usize]).collect();
        let units = self.tests_of.iter().map(renumbered).zip(self.weights.iter().copied());
        Self::merging(tests.into(), tests.iter().map(|test| self.times[*test]).collect(), units, self.budget)
    }

    pub fn value(&self, tests: &[usize]) -> u64 {
        let mut is_covered = vec![false; self.weights.len()];
        let units = tests.iter().flat_map(|test| &self.units_of[*test]).map(|unit| *unit as usize);
        units.filter(|unit| !std::mem::replace(&mut is_covered[*unit], true)).map(|unit| self.weights[unit]).sum()
    }

    /// Never 0, so that it can divide.
    pub fn seconds(&self, test: usize) -> f64 {
        self.times[test].as_secs_f64().max(1e-15)
    }
}
