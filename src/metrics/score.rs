use std::time::Duration;

use serde::Serialize;

use crate::model::Suite;

/// With no fault, or no time, a measure is undefined.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Score {
    pub tests: usize,
    pub faults: usize,
    pub detected: usize,
    pub apfd: Option<f64>,
    pub apfdc: Option<f64>,
    pub first_bug_position: Option<usize>,
    pub first_bug_seconds: Option<f64>,
}

/// The first test of an order that reveals a fault.
#[derive(Clone, Copy, Debug)]
pub struct Detection {
    /// From 1.
    pub position: usize,
    pub starts: Duration,
    pub ends: Duration,
}

/// One entry for each fault of the suite.
pub fn detections(suite: &Suite, order: &[usize]) -> Vec<Option<Detection>> {
    let mut found = vec![None; suite.faults.names.len()];
    let mut starts = Duration::ZERO;
    for (place, &test) in order.iter().enumerate() {
        let ends = starts + suite.seconds[test];
        for fault in suite.faults.of(test) {
            found[*fault as usize].get_or_insert(Detection { position: place + 1, starts, ends });
        }
        starts = ends;
    }
    found
}

pub fn score(suite: &Suite, order: &[usize]) -> Score {
    let found = detections(suite, order);
    let (n, m) = (suite.len() as f64, found.len() as f64);
    // Formula 6 of the text-vector paper. A missed fault counts as found just after the whole suite.
    let positions: f64 = found.iter().map(|found| found.map_or(n + 1.0, |found| found.position as f64)).sum();
    let apfd = 1.0 - positions / (n * m) + 1.0 / (2.0 * n);
    // Elbaum, Malishevsky and Rothermel. A missed fault adds nothing.
    let total = suite.total_time().as_secs_f64();
    let time_left = |found: Detection| total - (found.starts + found.ends).as_secs_f64() / 2.0;
    let area: f64 =
        found.iter().zip(&suite.severities).map(|(found, severity)| severity * found.map_or(0.0, time_left)).sum();
    let apfdc = area / (total * suite.severities.iter().sum::<f64>());
    let first = found.iter().flatten().min_by_key(|found| found.position);
    Score {
        tests: suite.len(),
        faults: found.len(),
        detected: found.iter().flatten().count(),
        apfd: Some(apfd).filter(|value| value.is_finite()),
        apfdc: Some(apfdc).filter(|value| value.is_finite()),
        first_bug_position: first.map(|first| first.position),
        first_bug_seconds: first.map(|first| first.ends.as_secs_f64()),
    }
}

/// The exact mean over all shuffles: a fault that k of n tests reveal has E\[TF\] = (n + 1) / (k + 1).
pub fn expected_random_apfd(suite: &Suite) -> Option<f64> {
    let mut revealers = vec![0.0; suite.faults.names.len()];
    for fault in (0..suite.len()).flat_map(|test| suite.faults.of(test)) {
        revealers[*fault as usize] += 1.0;
    }
    let n = suite.len() as f64;
    let positions: f64 = revealers.iter().map(|k| (n + 1.0) / (k + 1.0)).sum();
    Some(1.0 - positions / (n * revealers.len() as f64) + 1.0 / (2.0 * n)).filter(|value| value.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Incidence;
    use crate::testing::five_tests;

    fn close(value: Option<f64>, expected: f64) -> bool {
        (value.unwrap() - expected).abs() < 1e-12
    }

    fn suite(seconds: &[u64], faults: Vec<(u32, u32)>) -> Suite {
        let names: crate::model::Names = faults.iter().map(|(_, fault)| fault.to_string()).collect();
        Suite {
            tests: (0..seconds.len()).map(|test| test.to_string()).collect(),
            seconds: seconds.iter().map(|seconds| Duration::from_secs(*seconds)).collect(),
            severities: vec![1.0; names.len()],
            faults: Incidence::new(names, seconds.len(), faults),
            ..Suite::default()
        }
    }

    #[test]
    fn the_cuckoo_papers_orders_find_what_it_says() {
        let suite = five_tests();
        for (order, faults, minutes) in [
            (&[0][..], 7, 9),
            (&[1, 2, 3, 4], 8, 12),
            (&[1, 0], 7, 10),
            (&[3, 4, 2], 8, 11),
            (&[3, 4, 2, 1, 0], 10, 21),
        ] {
            assert_eq!((score(&suite, order).detected, suite.time_of(order).as_secs()), (faults, minutes * 60));
        }
        assert!(close(score(&suite, &[3, 4, 2]).apfd, 0.56));
        let whole = score(&suite, &[3, 4, 2, 1, 0]);
        assert!(close(whole.apfd, 0.60) && close(whole.apfdc, 134.0 / 210.0));
        assert_eq!((whole.first_bug_position, whole.first_bug_seconds), (Some(1), Some(240.0)));
    }

    #[test]
    fn apfdc_weighs_time() {
        let suite = suite(&[9, 1], vec![(1, 0)]);
        assert!(close(score(&suite, &[0, 1]).apfdc, 0.05) && close(score(&suite, &[1, 0]).apfdc, 0.95));
    }

    #[test]
    fn with_equal_times_apfdc_is_apfd() {
        let scored = score(&suite(&[3; 4], vec![(1, 0), (3, 1), (2, 1)]), &[3, 0, 2, 1]);
        assert!(close(scored.apfdc, scored.apfd.unwrap()));
    }

    #[test]
    fn without_faults_or_time_scores_are_undefined() {
        let scored = score(&suite(&[1, 2], vec![]), &[0, 1]);
        assert_eq!((scored.apfd, scored.apfdc, scored.first_bug_position), (None, None, None));
        assert_eq!(score(&suite(&[0, 0], vec![(0, 0)]), &[0, 1]).apfdc, None);
    }

    #[test]
    fn the_random_expectation_is_the_mean_of_all_orders() {
        let suite = suite(&[1; 3], vec![(0, 0), (1, 0), (2, 1)]);
        let orders = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
        let mean = orders.iter().map(|order| score(&suite, order).apfd.unwrap()).sum::<f64>() / 6.0;
        assert!(close(expected_random_apfd(&suite), mean));
    }
}
