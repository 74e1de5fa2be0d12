//! Means and their ratios, with 95% confidence intervals.

use std::ops::RangeInclusive;

use rand::seq::IndexedRandom;
use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::{deviation, mean};
use crate::random;

const RESAMPLES: usize = 4000;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Estimate {
    pub value: f64,
    /// `None` if there are too few values to give one.
    pub interval: Option<[f64; 2]>,
}

/// With Student's interval, cut to the values that are `possible`.
pub fn mean_with_interval(values: &[f64], possible: RangeInclusive<f64>) -> Option<Estimate> {
    let (value, count) = (mean(values)?, values.len() as f64);
    let interval = StudentsT::new(0.0, 1.0, count - 1.0).ok().map(|distribution| {
        let margin = distribution.inverse_cdf(0.975) * deviation(values) / count.sqrt();
        [value - margin, value + margin].map(|end| end.clamp(*possible.start(), *possible.end()))
    });
    Some(Estimate { value, interval })
}

/// For values that are never negative, with the percentile bootstrap's interval. `None` if the second mean is 0, and
/// no interval if it may well be.
pub fn ratio_of_means(one: &[f64], other: &[f64]) -> Option<Estimate> {
    let value = Some(mean(one)? / mean(other)?).filter(|ratio| ratio.is_finite())?;
    let mut rng = random::rng(0, 0);
    let mut resampled =
        |values: &[f64]| values.iter().filter_map(|_| values.choose(&mut rng)).sum::<f64>() / values.len() as f64;
    let mut ratios: Vec<f64> = (0..RESAMPLES).map(|_| resampled(one) / resampled(other)).collect();
    // Zero over zero could be anything, so it counts against the upper end.
    ratios.iter_mut().filter(|ratio| ratio.is_nan()).for_each(|ratio| *ratio = f64::INFINITY);
    ratios.sort_by(f64::total_cmp);
    let interval = [ratios[RESAMPLES / 40], ratios[RESAMPLES - 1 - RESAMPLES / 40]];
    Some(Estimate { value, interval: (one.len().min(other.len()) > 1 && interval[1].is_finite()).then_some(interval) })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// SciPy's `bootstrap` gave 1.824 to 2.933, from 200,000 resamples.
    #[test]
    fn the_interval_of_a_ratio_is_near_scipys() {
        let found = ratio_of_means(&[14.0, 12.0, 17.0, 13.0, 15.0, 11.0], &[6.0, 8.0, 5.0, 7.0, 4.0]).unwrap();
        let [low, high] = found.interval.unwrap();
        assert!((found.value - 82.0 / 36.0).abs() < 1e-9 && (low - 1.824).abs() < 0.05 && (high - 2.933).abs() < 0.05);
    }

    #[test]
    fn too_little_gives_no_ratio_or_no_interval() {
        assert!(ratio_of_means(&[1.0, 2.0], &[0.0, 0.0]).is_none());
        assert!(ratio_of_means(&[1.0, 2.0], &[0.0, 1.0]).unwrap().interval.is_none());
        assert!(mean_with_interval(&[3.0], 0.0..=9.0).unwrap().interval.is_none());
    }
}
