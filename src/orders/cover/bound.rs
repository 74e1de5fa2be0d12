//! An upper bound on what any selection can cover: equation 6 moves into the objective, with a price for each unit.

use rayon::prelude::*;

use super::Problem;

const MOST_ROUNDS: usize = 600;
const MOST_WORK: usize = 1_500_000_000;

pub struct Relaxation {
    value: f64,
    /// For each test: by how much the bound falls if it is chosen. Negative for those that the relaxation chooses.
    pub losses: Vec<f64>,
}

impl Relaxation {
    pub fn bound(&self) -> u64 {
        (self.value + 1e-6) as u64
    }

    /// Whether a selection with this test can cover more than `value`.
    pub fn may_beat(&self, test: usize, value: u64) -> bool {
        self.value - self.losses[test].max(0.0) + 1e-6 >= (value + 1) as f64
    }
}

/// Lowers the bound by subgradient steps towards `known`, the value of some selection.
pub fn relax(problem: &Problem, known: u64) -> Relaxation {
    let weights: Vec<f64> = problem.weights.iter().map(|weight| *weight as f64).collect();
    let mut best = Relaxation { value: weights.iter().sum(), losses: vec![0.0; problem.times.len()] };
    let mut prices: Vec<f64> =
        weights.iter().zip(&problem.tests_of).map(|(weight, tests)| weight / tests.len() as f64).collect();
    let entries: usize = problem.units_of.iter().map(Vec::len).sum();
    let (mut pace, mut idle) = (2.0, 0);
    for _ in 0..MOST_ROUNDS.min(MOST_WORK / (entries + 20 * problem.times.len() + 1)) {
        if best.bound() <= known {
            break;
        }
        let (relaxation, supply) = at_prices(problem, &weights, &prices);
        // A price falls where the chosen tests cover the unit more than once, and rises where they do not cover it.
        let slope = |unit: usize| match supply[unit] - 1.0 {
            excess if (excess > 0.0 && prices[unit] <= 0.0) || (excess < 0.0 && prices[unit] >= weights[unit]) => 0.0,
            excess => excess,
        };
        let slopes: Vec<f64> = (0..prices.len()).map(slope).collect();
        let step =
            pace * (relaxation.value - known as f64) / slopes.iter().map(|slope| slope * slope).sum::<f64>().max(1e-9);
        for ((price, slope), weight) in prices.iter_mut().zip(slopes).zip(&weights) {
            *price = (*price - step * slope).clamp(0.0, *weight);
        }
        idle += 1;
        if relaxation.value < best.value {
            (best, idle) = (relaxation, 0);
        } else if idle >= 20 {
            (pace, idle) = (pace / 2.0, 0);
        }
    }
    best
}

/// At fixed prices what is left is a fractional knapsack. Also gives how often its tests cover each unit.
fn at_prices(problem: &Problem, weights: &[f64], prices: &[f64]) -> (Relaxation, Vec<f64>) {
    let worth = |units: &Vec<u32>| units.iter().map(|unit| prices[*unit as usize]).sum::<f64>();
    let worths: Vec<f64> = problem.units_of.par_iter().with_min_len(256).map(worth).collect();
    let mut by_rate: Vec<(f64, usize)> =
        worths.iter().enumerate().map(|(test, worth)| (worth / problem.seconds(test), test)).collect();
    by_rate.sort_unstable_by(|one, other| other.0.total_cmp(&one.0));

    let mut value: f64 = weights.iter().zip(prices).map(|(weight, price)| weight - price).sum();
    let mut supply = vec![0.0; prices.len()];
    let (mut time_left, mut price_of_time) = (problem.budget, 0.0);
    for (rate, test) in by_rate.into_iter().take_while(|(rate, _)| *rate > 0.0) {
        let rest = time_left.checked_sub(problem.times[test]);
        let share = if rest.is_some() { 1.0 } else { time_left.as_secs_f64() / problem.seconds(test) };
        value += share * worths[test];
        problem.units_of[test].iter().for_each(|unit| supply[*unit as usize] += share);
        let Some(rest) = rest else {
            price_of_time = rate;
            break;
        };
        time_left = rest;
    }
    let losses =
        worths.iter().zip(&problem.times).map(|(worth, time)| price_of_time * time.as_secs_f64() - worth).collect();
    (Relaxation { value, losses }, supply)
}
