//! Spreads and t-tests.

use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;

#[derive(Clone, Copy, Debug)]
pub struct TTest {
    pub t: f64,
    pub freedom: f64,
    pub p: f64,
}

/// The sample standard deviation; 0 for one value.
pub fn deviation(values: &[f64]) -> f64 {
    if values.iter().all(|value| *value == values[0]) { 0.0 } else { values.std_dev() }
}

pub fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.mean())
}

/// The least value, the three quartiles and the greatest.
pub fn five_numbers(values: &[f64]) -> Option<[f64; 5]> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let last = sorted.len().checked_sub(1)?;
    Some([0.0, 0.25, 0.5, 0.75, 1.0].map(|share: f64| {
        let place = share * last as f64;
        sorted[place.floor() as usize] * (1.0 - place.fract()) + sorted[place.ceil() as usize] * place.fract()
    }))
}

/// Without any spread there is no test.
fn test(t: f64, freedom: f64, tail: impl Fn(&StudentsT) -> f64) -> Option<TTest> {
    let distribution = StudentsT::new(0.0, 1.0, freedom).ok().filter(|_| t.is_finite())?;
    Some(TTest { t, freedom, p: tail(&distribution) })
}

/// One-tailed and paired: are the values of `one` greater than those of `other`?
pub fn paired_greater(one: &[f64], other: &[f64]) -> Option<TTest> {
    let differences: Vec<f64> = one.iter().zip(other).map(|(one, other)| one - other).collect();
    let count = differences.len() as f64;
    let t = mean(&differences)? / (deviation(&differences) / count.sqrt());
    test(t, count - 1.0, |distribution| distribution.sf(t))
}

/// Welch's two-tailed test, which allows one side to have no spread.
pub fn welch(one: &[f64], other: &[f64]) -> Option<TTest> {
    let [(error_1, freedom_1), (error_2, freedom_2)] =
        [one, other].map(|values| (deviation(values).powi(2) / values.len() as f64, values.len() as f64 - 1.0));
    let t = (mean(one)? - mean(other)?) / (error_1 + error_2).sqrt();
    let freedom = (error_1 + error_2).powi(2) / (error_1.powi(2) / freedom_1 + error_2.powi(2) / freedom_2);
    test(t, freedom, |distribution| 2.0 * distribution.sf(t.abs()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const ONE: [f64; 6] = [41.0, 7.5, 230.0, 18.0, 96.0, 12.0];
    const OTHER: [f64; 6] = [12.0, 9.0, 101.0, 3.0, 40.0, 2.0];

    /// The expected values are SciPy's, from `ttest_rel(alternative="greater")` and `ttest_ind(equal_var=False)`.
    #[test]
    fn the_tests_agree_with_scipy() {
        for (found, expected) in [
            (paired_greater(&ONE, &OTHER), [2.017859450295, 5.0, 0.049820998243]),
            (welch(&ONE, &OTHER[..4]), [0.857448341353, 7.839853286473, 0.416637145696]),
        ] {
            let found = found.unwrap();
            assert!(
                [found.t, found.freedom, found.p]
                    .iter()
                    .zip(expected)
                    .all(|(found, expected)| (found - expected).abs() < 1e-9)
            );
        }
    }

    #[test]
    fn without_spread_there_is_no_test() {
        assert!(paired_greater(&[2.0], &[1.0]).is_none() && paired_greater(&[], &[]).is_none());
        assert!(welch(&[0.1; 3], &[0.7; 3]).is_none() && welch(&[0.1; 3], &ONE).is_some());
    }
}
