//! The greedy selection by new units per second, improved by dropping a few tests and filling up again.

use std::time::Duration;

use rand::RngExt;

use super::Problem;
use crate::random::{self, Rng};

/// Limits in steps and not in seconds, so that every machine gives the same answer.
const MOST_WORK: u64 = 600_000_000;
const IDLE_MOVES_PER_TEST: usize = 20;

pub struct Search<'a> {
    problem: &'a Problem,
    rates: Vec<f32>,
    chosen: Vec<usize>,
    /// How many chosen tests cover each unit.
    coverers: Vec<u32>,
    /// The weight that each test would add.
    gains: Vec<u32>,
    value: u64,
    time_left: Duration,
    work: u64,
}

impl<'a> Search<'a> {
    pub fn greedy(problem: &'a Problem) -> Self {
        let gain = |units: &Vec<u32>| units.iter().map(|unit| problem.weights[*unit as usize] as u32).sum();
        let mut search = Self {
            problem,
            rates: (0..problem.times.len()).map(|test| problem.seconds(test).recip() as f32).collect(),
            chosen: Vec::new(),
            coverers: vec![0; problem.weights.len()],
            gains: problem.units_of.iter().map(gain).collect(),
            value: 0,
            time_left: problem.budget,
            work: 0,
        };
        search.fill(None);
        search
    }

    pub fn value(&self) -> u64 {
        self.value
    }

    fn add(&mut self, test: usize) {
        self.chosen.push(test);
        self.time_left -= self.problem.times[test];
        self.count(test, true);
    }

    fn remove(&mut self, place: usize) {
        let test = self.chosen.swap_remove(place);
        self.time_left += self.problem.times[test];
        self.count(test, false);
    }

    fn count(&mut self, test: usize, is_added: bool) {
        let problem = self.problem;
        self.work += problem.units_of[test].len() as u64;
        for unit in problem.units_of[test].iter().map(|unit| *unit as usize) {
            self.coverers[unit] = if is_added { self.coverers[unit] + 1 } else { self.coverers[unit] - 1 };
            if self.coverers[unit] == u32::from(is_added) {
                let change = if is_added { problem.weights[unit] as i32 } else { -(problem.weights[unit] as i32) };
                self.value = self.value.wrapping_add_signed(change.into());
                self.work += problem.tests_of[unit].len() as u64;
                for other in &problem.tests_of[unit] {
                    self.gains[*other as usize] = self.gains[*other as usize].wrapping_add_signed(-change);
                }
            }
        }
    }

    /// Adds the best test per second while any fits and adds something. `barred` is not taken first.
    fn fill(&mut self, mut barred: Option<usize>) {
        loop {
            let mut best = (0.0, None);
            for (test, (gain, rate)) in self.gains.iter().zip(&self.rates).enumerate() {
                let worth = *gain as f32 * rate;
                if worth > best.0 && self.problem.times[test] <= self.time_left && barred != Some(test) {
                    best = (worth, Some(test));
                }
            }
            self.work += self.gains.len() as u64;
            match (best.1, barred.take()) {
                (Some(test), _) => self.add(test),
                (None, Some(_)) => {}
                (None, None) => return,
            }
        }
    }

    fn drop_redundant(&mut self) {
        for place in (0..self.chosen.len()).rev() {
            let units = &self.problem.units_of[self.chosen[place]];
            let alone = units.iter().rev().position(|unit| self.coverers[*unit as usize] == 1);
            self.work += alone.unwrap_or(units.len()) as u64;
            if alone.is_none() {
                self.remove(place);
            }
        }
    }

    /// Drops a few tests, or forces in one that covers something new, and fills up again.
    fn shake(&mut self, rng: &mut Rng) {
        let unit = rng.random_range(0..self.coverers.len());
        let uncovered = (unit..self.coverers.len()).chain(0..unit).find(|unit| self.coverers[*unit] == 0);
        let forced = uncovered.filter(|_| rng.random_bool(0.5)).map(|unit| {
            let tests = &self.problem.tests_of[unit];
            tests[rng.random_range(0..tests.len())] as usize
        });
        let mut to_drop: u32 = rng.random_range(1..=3);
        let mut dropped = None;
        while !self.chosen.is_empty()
            && (to_drop > 0 || forced.is_some_and(|test| self.problem.times[test] > self.time_left))
        {
            let place = rng.random_range(0..self.chosen.len());
            dropped = Some(self.chosen[place]);
            self.remove(place);
            to_drop = to_drop.saturating_sub(1);
        }
        forced.into_iter().for_each(|test| self.add(test));
        self.fill(dropped);
        self.drop_redundant();
        self.fill(None);
    }

    fn restore(&mut self, chosen: &[usize]) {
        for place in (0..self.chosen.len()).rev() {
            if chosen.binary_search(&self.chosen[place]).is_err() {
                self.remove(place);
            }
        }
        self.chosen.sort_unstable();
        let missing: Vec<usize> =
            chosen.iter().copied().filter(|test| self.chosen.binary_search(test).is_err()).collect();
        missing.into_iter().for_each(|test| self.add(test));
    }

    /// The best selection found, which is never worse than the greedy one. Stops on reaching `bound`.
    pub fn improve(&mut self, bound: u64) -> Vec<usize> {
        let mut rng = random::rng(0, 0);
        self.drop_redundant();
        self.fill(None);
        let mut best = (self.value, self.time_left, self.chosen.clone());
        let mut idle = 0;
        while best.0 < bound && self.work < MOST_WORK && idle < IDLE_MOVES_PER_TEST * self.gains.len() {
            self.chosen.sort_unstable();
            let before = (self.value, self.chosen.clone());
            self.shake(&mut rng);
            idle += 1;
            if (self.value, self.time_left) > (best.0, best.1) {
                idle = if self.value > best.0 { 0 } else { idle };
                best = (self.value, self.time_left, self.chosen.clone());
            }
            // A step down is sometimes taken, to get out of a local best.
            if self.value < before.0 && !(self.value + 2 >= best.0 && rng.random_bool(0.1)) {
                self.restore(&before.1);
            }
        }
        best.2
    }
}
