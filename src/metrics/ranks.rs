//! Comparisons of two samples that assume no distribution, and the correction for making many.

use statrs::distribution::{ContinuousCDF, Normal};

/// Up to this many values in all, every way to split them between the samples is counted.
const MOST_FOR_EXACT: usize = 60;

#[derive(Clone, Copy, Debug)]
pub struct RankTest {
    /// Vargha and Delaney's A: the chance that a value of the first sample is the greater, with ties as halves.
    pub effect: f64,
    /// Two-tailed.
    pub p: f64,
}

/// The test of Mann and Whitney. Counts of bugs are often tied, so the exact test is on the mid-ranks.
pub fn mann_whitney(one: &[f64], other: &[f64]) -> Option<RankTest> {
    if one.is_empty() || other.is_empty() {
        return None;
    }
    let all = [one, other].concat();
    let count = |wanted: &dyn Fn(f64) -> bool| all.iter().filter(|value| wanted(**value)).count();
    let ties: Vec<usize> = all.iter().map(|value| count(&|it| it == *value)).collect();
    // Doubled, to keep them whole.
    let ranks: Vec<usize> =
        all.iter().zip(&ties).map(|(value, tied)| 2 * count(&|it| it < *value) + tied + 1).collect();
    let sum: usize = ranks[..one.len()].iter().sum();
    let (size, pairs) = (all.len() as f64, (one.len() * other.len()) as f64);
    let u = (sum - one.len() * (one.len() + 1)) as f64 / 2.0;
    let tail = if all.len() <= MOST_FOR_EXACT {
        let ways = ways_to_sum(&ranks, one.len());
        let total = |ways: &[f64]| ways.iter().sum::<f64>();
        total(&ways[..=sum]).min(total(&ways[sum..])) / total(&ways)
    } else {
        let tied: f64 = ties.iter().map(|tied| (tied * tied - 1) as f64).sum();
        let variance = pairs / 12.0 * (size + 1.0 - tied / (size * (size - 1.0)));
        if variance > 1e-9 { Normal::standard().sf(((u - pairs / 2.0).abs() - 0.5) / variance.sqrt()) } else { 1.0 }
    };
    Some(RankTest { effect: u / pairs, p: (2.0 * tail).min(1.0) })
}

/// For each sum, how many choices of `chosen` ranks have it.
fn ways_to_sum(ranks: &[usize], chosen: usize) -> Vec<f64> {
    let most: usize = ranks.iter().sum();
    let mut ways = vec![vec![0.0; most + 1]; chosen + 1];
    ways[0][0] = 1.0;
    for &rank in ranks {
        for taken in (1..=chosen).rev() {
            let (fewer, these) = ways.split_at_mut(taken);
            these[0][rank..].iter_mut().zip(&fewer[taken - 1]).for_each(|(with, without)| *with += without);
        }
    }
    ways.swap_remove(chosen)
}

/// Holm's correction of a family of p-values. A test that could not be made stays out of it.
pub fn holm<'a>(family: impl IntoIterator<Item = &'a mut Option<f64>>) {
    let mut values: Vec<&mut f64> = family.into_iter().flatten().collect();
    values.sort_by(|one, other| one.total_cmp(other));
    let (count, mut highest) = (values.len(), 0.0f64);
    for (place, p) in values.into_iter().enumerate() {
        highest = highest.max(*p * (count - place) as f64).min(1.0);
        *p = highest;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected values are from SciPy's `mannwhitneyu`, with every permutation for the small samples.
    #[test]
    fn the_rank_test_agrees_with_scipy() {
        let long = |step: usize, modulus: usize, length: usize| -> Vec<f64> {
            (0..length).map(|index| (index * step % modulus) as f64).collect()
        };
        for (one, other, effect, p) in [
            (vec![4.0, 7.0, 5.0, 5.0, 9.0, 3.0], vec![2.0, 5.0, 3.0, 3.0, 1.0], 0.866666666667, 0.060606060606),
            (vec![0.0; 4], vec![1.0, 2.0, 1.0, 3.0], 0.0, 0.028571428571),
            (long(3, 7, 40), long(5, 9, 35), 0.3925, 0.108493260308),
        ] {
            let found = mann_whitney(&one, &other).unwrap();
            assert!((found.effect - effect).abs() < 1e-9 && (found.p - p).abs() < 1e-9, "{found:?}");
        }
    }

    #[test]
    fn equal_samples_show_nothing() {
        for size in [1, 5, 50] {
            let found = mann_whitney(&vec![2.0; size], &vec![2.0; size]).unwrap();
            assert_eq!((found.effect, found.p), (0.5, 1.0));
        }
    }

    #[test]
    fn holm_keeps_the_order_of_the_p_values() {
        let mut family = [Some(0.25), None, Some(0.0625), Some(0.078125), Some(0.75)];
        holm(&mut family);
        assert_eq!(family, [Some(0.5), None, Some(0.25), Some(0.25), Some(0.75)]);
    }
}
