//! Draws more flags for one configuration's compile of one program.

use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::random::Rng;

/// The shares of the compiles that get each kind of flag. Many get none, as a bug under plain flags matters most.
const TUNED: f64 = 0.5;
const WITH_EXTENSIONS: f64 = 0.5;
const CHECKED: f64 = 0.15;
const MOST_TUNING: usize = 6;

/// Those that the configuration accepts.
#[derive(Clone, Default)]
pub struct RandomFlags {
    /// They steer the optimiser.
    pub tuning: Vec<&'static str>,
    /// Each lets it use more of this processor's instructions.
    pub architectures: Vec<&'static str>,
    /// It turns on the compiler's own verifiers.
    pub checking: Option<&'static str>,
}

impl RandomFlags {
    pub fn draw(&self, rng: &mut Rng) -> Vec<String> {
        let count = if rng.random_bool(TUNED) { rng.random_range(1..=MOST_TUNING) } else { 0 };
        let mut flags: Vec<&str> = self.tuning.sample(rng, count).copied().collect();
        flags.extend(self.architectures.choose(rng).filter(|_| rng.random_bool(WITH_EXTENSIONS)));
        flags.extend(self.checking.filter(|_| rng.random_bool(CHECKED)));
        flags.into_iter().map(String::from).collect()
    }
}
