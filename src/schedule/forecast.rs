//! From a program's token counts to what it will cost, and to the chance that it never ends.

use nalgebra::{SMatrix, SVector};
use serde::{Deserialize, Serialize};

use crate::vectors::column_of;

/// Beside a constant and the sum of all counts.
const TOKENS: [&str; 8] = ["for", "if", "goto", "volatile", "struct", "*", "[", "="];
const TERMS: usize = TOKENS.len() + 2;
/// The programs that the prior counts for.
const RIDGE: f64 = 4.0;
/// The prior: a compiler's start costs as much as this many tokens, and a program has about that many.
const START_UP_TOKENS: f64 = 2500.0;
const USUAL_TOKENS: f64 = 3000.0;
/// A program of twice the size holds less than twice as much that is new.
const RETURNS: f64 = 0.7;

type Terms = SVector<f64, TERMS>;

/// Two ridge regressions on the same terms. The default has learnt nothing, and goes by the prior.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Forecast {
    products: [[f64; TERMS]; TERMS],
    /// For the logarithm of the cost over its prior, and for never ending.
    sums: [[f64; TERMS]; 2],
    weights: [[f64; TERMS]; 2],
}

fn size(vector: &[u32]) -> f64 {
    vector.iter().take(crate::vectors::PLAIN_COLUMNS).copied().map(f64::from).sum()
}

fn prior_cost(tokens: f64) -> f64 {
    (START_UP_TOKENS + tokens) / (START_UP_TOKENS + USUAL_TOKENS)
}

fn terms(vector: &[u32]) -> Terms {
    let count =
        |token: &str| column_of(token).and_then(|column| vector.get(column)).map_or(0.0, |count| f64::from(*count));
    let logarithms = TOKENS.iter().map(|token| count(token).ln_1p() / 2.0);
    Terms::from_iterator([1.0, ((size(vector) + 1.0) / USUAL_TOKENS).ln()].into_iter().chain(logarithms))
}

impl Forecast {
    /// The promise for each unit of cost of a program of so many tokens, before anything is learnt.
    pub fn prior_worth(tokens: f64) -> f64 {
        tokens.powf(RETURNS) / prior_cost(tokens)
    }

    pub(super) fn usual_worth() -> f64 {
        Self::prior_worth(USUAL_TOKENS)
    }

    /// As a multiple of the usual program's.
    pub fn cost(&self, vector: &[u32]) -> f64 {
        prior_cost(size(vector)) * terms(vector).dot(&Terms::from(self.weights[0])).clamp(-3.0, 3.0).exp()
    }

    fn chance_to_end(&self, vector: &[u32]) -> f64 {
        (1.0 - terms(vector).dot(&Terms::from(self.weights[1]))).clamp(0.1, 1.0)
    }

    /// How much it may show, in no unit.
    pub fn promise(&self, vector: &[u32]) -> f64 {
        size(vector).powf(RETURNS) * self.chance_to_end(vector)
    }

    /// `cost` is `None` if no compile of it came to its end.
    pub fn learn(&mut self, vector: &[u32], cost: Option<f64>, is_endless: bool) {
        let terms = terms(vector);
        let excess = (cost.unwrap_or_else(|| self.cost(vector)) / prior_cost(size(vector))).max(1e-3).ln();
        let products = SMatrix::from(self.products) + terms * terms.transpose();
        self.products = products.into();
        let Some(solver) = (products + SMatrix::identity() * RIDGE).cholesky() else { return };
        for (head, seen) in [excess, is_endless.into()].into_iter().enumerate() {
            let sums = Terms::from(self.sums[head]) + terms * seen;
            (self.sums[head], self.weights[head]) = (sums.into(), solver.solve(&sums).into());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Features;

    #[test]
    fn it_learns_which_tokens_cost_time_and_which_never_end() {
        let program = |statement: &str| crate::vectors::vectorise(statement.repeat(300).as_bytes(), Features::Plain);
        let (loops, jumps) = (program("for (;;) a = 1;"), program("a = 1; goto b;"));
        let mut forecast = Forecast::default();
        assert_eq!(forecast.cost(&loops), forecast.cost(&jumps));
        for round in 0..100 {
            forecast.learn(&loops, Some(3.0), false);
            forecast.learn(&jumps, Some(0.5), round % 2 == 0);
        }
        assert!((forecast.cost(&loops) - 3.0).abs() < 0.1 && (forecast.cost(&jumps) - 0.5).abs() < 0.05);
        assert!(forecast.chance_to_end(&loops) > 0.95 && (forecast.chance_to_end(&jumps) - 0.5).abs() < 0.05);
    }
}
