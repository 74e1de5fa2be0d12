//! What the unit tests share.

use fearless_simd::{Level, Simd};
use proptest::test_runner::{Config, RngSeed};

use crate::compilers::Configuration;
use crate::config::Distance;
use crate::config::Sizes;
use crate::suite::Suite;
use crate::suite::{self, Needs};

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Every SIMD level that this processor has.
pub fn simd_levels() -> Vec<Level> {
    let best = Level::new();
    let mut levels = vec![best, Level::baseline()];
    #[cfg(target_arch = "x86_64")]
    levels.extend([best.as_sse4_2().map(Simd::level), best.as_avx2().map(Simd::level)].into_iter().flatten());
    levels
}

/// Table 1 of the cuckoo paper.
pub fn five_tests() -> Suite {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/suites/five-tests");
    suite::read(&folder, Needs { seconds: true, faults: true, coverage: true, ..Needs::default() }).unwrap()
}

/// Formulas 3, 4 and 5 of the text-vector paper, as printed.
pub fn plain_distance(one: &[f32], other: &[f32], distance: Distance) -> f64 {
    let pairs = || one.iter().zip(other).map(|(one, other)| (f64::from(*one), f64::from(*other)));
    let length = |vector: &[f32]| vector.iter().map(|value| f64::from(*value).powi(2)).sum::<f64>().sqrt();
    match distance {
        Distance::Manhattan => pairs().map(|(one, other)| (one - other).abs()).sum(),
        Distance::Euclidean => pairs().map(|(one, other)| (one - other).powi(2)).sum::<f64>().sqrt(),
        Distance::Cosine => match (length(one), length(other)) {
            (0.0, 0.0) => 0.0,
            (0.0, _) | (_, 0.0) => 1.0,
            lengths => (1.0 - pairs().map(|(one, other)| one * other).sum::<f64>() / (lengths.0 * lengths.1)).max(0.0),
        },
    }
}

pub fn configuration(family: &str, level: &str) -> Configuration {
    Configuration {
        label: format!("{family} {level}"),
        argv: vec![family.into(), level.into()],
        family: family.into(),
        version: String::new(),
        target: "x86_64".into(),
        sizes: Sizes::X86_64,
        runs: None,
        under_test: true,
        has_drawn_flags: false,
    }
}
