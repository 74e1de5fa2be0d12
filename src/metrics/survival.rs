//! Times to an event that some runs never saw. All runs were watched for equally long, so every missing time is
//! right-censored at that one limit.

use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::{Estimate, mean_with_interval};

/// For each run, when the event came. `None` if it had not come by the limit.
pub type Times = [Option<f64>];

/// Kaplan and Meier's estimate: the first time by which half the runs have seen it. `None` if fewer ever did.
pub fn median_time(times: &Times) -> Option<f64> {
    let mut seen: Vec<f64> = times.iter().flatten().copied().collect();
    seen.sort_by(f64::total_cmp);
    seen.get(times.len().checked_sub(1)? / 2).copied()
}

/// The area under the Kaplan–Meier curve up to the limit, which is the mean with the limit for each missing time.
pub fn restricted_mean(times: &Times, limit: f64) -> Option<Estimate> {
    mean_with_interval(&times.iter().map(|time| time.unwrap_or(limit)).collect::<Vec<_>>(), 0.0..=limit)
}

/// The p-value of the log-rank test. `None` if the times cannot tell the two apart, as when no run saw the event.
pub fn log_rank(one: &Times, other: &Times) -> Option<f64> {
    let mut moments: Vec<f64> = one.iter().chain(other).flatten().copied().collect();
    moments.sort_by(f64::total_cmp);
    moments.dedup();
    let (mut excess, mut variance) = (0.0, 0.0);
    for moment in moments {
        let waiting = |times: &Times| times.iter().filter(|time| time.is_none_or(|time| time >= moment)).count() as f64;
        let seeing = |times: &Times| times.iter().filter(|time| **time == Some(moment)).count() as f64;
        let (at_risk, events) = (waiting(one) + waiting(other), seeing(one) + seeing(other));
        let share = waiting(one) / at_risk;
        excess += seeing(one) - events * share;
        variance += events * share * (1.0 - share) * (at_risk - events) / (at_risk - 1.0).max(1.0);
    }
    (variance > 0.0).then_some(ChiSquared::new(1.0).ok()?.sf(excess * excess / variance.max(f64::MIN_POSITIVE)))
}

#[cfg(test)]
mod tests {
    use super::*;

    const ONE: [Option<f64>; 7] = [Some(3.0), Some(12.5), None, Some(7.0), Some(7.0), Some(41.0), Some(1.5)];
    const OTHER: [Option<f64>; 6] = [None, Some(55.0), Some(7.0), None, Some(30.0), None];

    /// The expected values are from lifelines: `logrank_test`, `median_survival_time_` and
    /// `restricted_mean_survival_time`, with a limit of 60. The interval is from SciPy's `t.interval`.
    #[test]
    fn the_estimates_and_the_test_agree_with_lifelines() {
        assert!((log_rank(&ONE, &OTHER).unwrap() - 0.082309491203).abs() < 1e-9);
        assert_eq!(
            [median_time(&ONE), median_time(&OTHER[1..]), median_time(&OTHER[..1])],
            [Some(7.0), Some(55.0), None]
        );
        let Estimate { value, interval } = restricted_mean(&OTHER, 60.0).unwrap();
        let [low, high] = interval.unwrap();
        assert!((value - 45.333333333333).abs() < 1e-9 && (low - 22.134712484).abs() < 1e-6 && high == 60.0);
    }

    #[test]
    fn without_an_event_there_is_no_test() {
        assert_eq!(log_rank(&[None; 3], &[None; 4]), None);
        assert_eq!(median_time(&[]), None);
    }
}
