//! Equations 10 to 15 of the cuckoo paper.

use crate::suite::Suite;

/// The first tests of an order cover the common units. After them it is quicker to ask who covers each rare one.
const HEAD: usize = 48;

pub struct Fitness<'a> {
    suite: &'a Suite,
    seconds: Vec<f64>,
    /// For each unit, the tests that cover it, of those that orders are made from.
    tests_of: Vec<Vec<u32>>,
}

pub struct Cover {
    /// Of all the suite's units.
    pub share: f64,
    /// F_cover, equation 12.
    pub early: f64,
}

fn ratio(part: f64, whole: f64) -> f64 {
    if whole == 0.0 { 0.0 } else { part / whole }
}

impl<'a> Fitness<'a> {
    pub fn new(suite: &'a Suite, tests: &[usize]) -> Self {
        let mut tests_of = suite.coverage.tests_by_item(tests);
        tests_of.iter_mut().flatten().for_each(|test| *test = tests[*test as usize] as u32);
        Self { suite, seconds: suite.seconds.iter().map(|time| time.as_secs_f64()).collect(), tests_of }
    }

    pub fn cover(&self, order: &[usize]) -> Cover {
        let absent = order.len() as u32;
        let mut places = vec![absent; self.suite.len()];
        order.iter().zip(0..).for_each(|(test, place)| places[*test] = place);
        let mut first = vec![absent; self.tests_of.len()];
        for test in order.iter().take(HEAD).rev() {
            self.suite.coverage.of(*test).iter().for_each(|unit| first[*unit as usize] = places[*test]);
        }
        let mut new_at = vec![0u32; order.len() + 1];
        for (first, tests) in first.into_iter().zip(&self.tests_of) {
            let later = || tests.iter().map(|test| places[*test as usize]).min().unwrap_or(absent);
            new_at[if first == absent && order.len() > HEAD { later() } else { first } as usize] += 1;
        }
        let (mut covered, mut time, mut actual) = (0.0, 0.0, 0.0);
        for (test, new) in order.iter().zip(new_at) {
            covered += f64::from(new);
            time += self.seconds[*test];
            // Equation 10.
            actual += self.seconds[*test] * covered;
        }
        Cover { share: ratio(covered, self.tests_of.len() as f64), early: ratio(actual, covered * time) }
    }

    /// F_mc, equation 15, as printed: it can pass 1.
    pub fn calls(&self, order: &[usize]) -> f64 {
        let (mut calls, mut time, mut actual) = (0.0, 0.0, 0.0);
        for test in order {
            calls += self.suite.calls.get(*test).unwrap_or(&0.0);
            time += self.seconds[*test];
            // Equation 13.
            actual += time * calls;
        }
        ratio(actual, calls * time) * ratio(2.0, order.len() as f64)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::suite::Incidence;
    use crate::testing::five_tests;

    #[test]
    fn the_equations_give_what_a_hand_does() {
        let mut suite = five_tests();
        // T4, T5 and T3 take 4, 4 and 3 minutes, and have covered 3, 6 and 8 units.
        let order = [3, 4, 2];
        assert_eq!(Fitness::new(&suite, &order).calls(&order), 0.0);
        suite.calls = vec![0.0, 0.0, 30.0, 10.0, 20.0];
        let fitness = Fitness::new(&suite, &order);
        assert!((fitness.cover(&order).early - (12.0 + 24.0 + 24.0) / (8.0 * 11.0)).abs() < 1e-12);
        assert!((fitness.calls(&order) - (40.0 + 240.0 + 660.0) / (60.0 * 11.0) * 2.0 / 3.0).abs() < 1e-12);
    }

    #[test]
    fn a_long_order_rates_as_its_prefixes_say() {
        let pairs = (0..200).flat_map(|test| [(test, test * test % 150), (test, test % 7)]).collect();
        let suite = Suite {
            tests: (0..200).map(|test| test.to_string()).collect(),
            seconds: (0..200).map(|test| Duration::from_secs(test % 5)).collect(),
            coverage: Incidence::new((0..150).map(|unit| unit.to_string()).collect(), 200, pairs),
            ..Suite::default()
        };
        let order: Vec<usize> = (0..120).map(|place| place * 7 % 200).collect();
        let area = |place: usize| {
            suite.seconds[order[place]].as_secs_f64() * suite.coverage.reached_by(&order[..=place]) as f64
        };
        let most = suite.coverage.reached_by(&order) as f64 * suite.time_of(&order).as_secs_f64();
        let all: Vec<usize> = (0..200).collect();
        assert!(
            (Fitness::new(&suite, &all).cover(&order).early - (0..120).map(area).sum::<f64>() / most).abs() < 1e-12
        );
    }
}
