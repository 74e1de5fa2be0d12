//! Random choices, and the weights that skew them.

use rand::RngExt;

use crate::random::{self, Rng};

pub struct Draw(Rng);

/// Options with their weights, of which at least one is not zero.
#[derive(Clone, Debug)]
pub struct Weights<T> {
    /// Each with the sum of the weights up to and including its own.
    options: Vec<(T, u32)>,
}

impl<T: Copy> Weights<T> {
    pub fn new(options: impl IntoIterator<Item = (T, u32)>) -> Self {
        let mut sum = 0;
        let summed = options.into_iter().filter(|option| option.1 > 0).map(|(option, weight)| {
            sum += weight;
            (option, sum)
        });
        Self { options: summed.collect() }
    }
}

impl Draw {
    pub fn new(seed: u64, stream: u64) -> Self {
        Self(random::rng(seed, stream))
    }

    pub fn bits(&mut self) -> u64 {
        self.0.random()
    }

    pub fn below(&mut self, limit: u32) -> u32 {
        ((u64::from(self.0.random::<u32>()) * u64::from(limit)) >> 32) as u32
    }

    /// Both ends are included.
    pub fn between(&mut self, low: i64, high: i64) -> i64 {
        low + i64::from(self.below((high - low + 1).max(1) as u32))
    }

    pub fn chance(&mut self, percent: u32) -> bool {
        self.below(100) < percent
    }

    pub fn one_of<T: Copy, const N: usize>(&mut self, options: [T; N]) -> T {
        options[self.below(N as u32) as usize]
    }

    pub fn pick<'o, T>(&mut self, options: &'o [T]) -> Option<&'o T> {
        options.get(self.below(options.len() as u32) as usize)
    }

    /// Prefers the last few.
    pub fn pick_recent<'o, T>(&mut self, options: &'o [T]) -> Option<&'o T> {
        let start = if self.chance(60) { options.len().saturating_sub(3) } else { 0 };
        self.pick(&options[start..])
    }

    pub fn weighted<T: Copy>(&mut self, Weights { options }: &Weights<T>) -> T {
        let point = self.below(options[options.len() - 1].1);
        options[options.partition_point(|option| option.1 <= point)].0
    }

    /// Leaves out a third of the options, and makes a few of the others far more likely.
    pub fn skewed<T: Copy>(&mut self, usual: impl IntoIterator<Item = (T, u32)> + Clone) -> Weights<T> {
        loop {
            let skew = |(option, weight)| (option, weight * self.one_of([0, 0, 0, 1, 1, 1, 2, 3, 8]));
            let weights = Weights::new(usual.clone().into_iter().map(skew));
            if !weights.options.is_empty() {
                return weights;
            }
        }
    }
}
