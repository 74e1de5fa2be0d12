use std::time::Duration;

use serde::Serialize;

use crate::suite::Suite;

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

/// All that the measures need to know of one fault.
#[derive(Clone, Copy, Debug)]
pub struct Fault {
    pub found: Option<Detection>,
    pub severity: f64,
    /// How many tests reveal it, and the time that they take.
    pub revealers: usize,
    pub their_time: Duration,
}

fn faults(suite: &Suite, order: &[usize]) -> Vec<Fault> {
    let fault =
        |(found, severity): (_, &f64)| Fault { found, severity: *severity, revealers: 0, their_time: Duration::ZERO };
    let mut faults: Vec<Fault> = detections(suite, order).into_iter().zip(&suite.severities).map(fault).collect();
    for test in 0..suite.len() {
        for fault in suite.faults.of(test) {
            faults[*fault as usize].revealers += 1;
            faults[*fault as usize].their_time += suite.seconds[test];
        }
    }
    faults
}

/// Formula 6 of the text-vector paper, from the position at which each fault is found.
fn apfd(tests: usize, faults: &[Fault], position: impl Fn(&Fault) -> f64) -> Option<f64> {
    let (n, m) = (tests as f64, faults.len() as f64);
    Some(1.0 - faults.iter().map(position).sum::<f64>() / (n * m) + 1.0 / (2.0 * n)).filter(|value| value.is_finite())
}

/// Elbaum, Malishevsky and Rothermel, from the time that has passed halfway through the test that finds each fault.
fn apfdc(total: Duration, faults: &[Fault], halfway: impl Fn(&Fault) -> f64) -> Option<f64> {
    let total = total.as_secs_f64();
    let area: f64 = faults.iter().map(|fault| fault.severity * (total - halfway(fault))).sum();
    Some(area / (total * faults.iter().map(|fault| fault.severity).sum::<f64>())).filter(|value| value.is_finite())
}

pub fn score(suite: &Suite, order: &[usize]) -> Score {
    score_faults(suite.len(), suite.total_time(), &faults(suite, order))
}

/// A missed fault counts as found just after the whole suite.
pub fn score_faults(tests: usize, total: Duration, faults: &[Fault]) -> Score {
    let found = || faults.iter().filter_map(|fault| fault.found);
    let first = found().min_by_key(|found| found.position);
    Score {
        tests,
        faults: faults.len(),
        detected: found().count(),
        apfd: apfd(tests, faults, |fault| fault.found.map_or(tests + 1, |found| found.position) as f64),
        apfdc: apfdc(total, faults, |fault| {
            fault.found.map_or(total, |found| (found.starts + found.ends) / 2).as_secs_f64()
        }),
        first_bug_position: first.map(|first| first.position),
        first_bug_seconds: first.map(|first| first.ends.as_secs_f64()),
    }
}

/// APFD and APFDc, as exact means over all shuffles. Of a fault that k tests reveal, each of those is the first with a
/// chance of 1 / k, and each other test comes before them all with a chance of 1 / (k + 1).
pub fn expected_of_random(tests: usize, total: Duration, faults: &[Fault]) -> (Option<f64>, Option<f64>) {
    let halfway = |fault: &Fault| {
        let (k, own) = (fault.revealers as f64, fault.their_time.as_secs_f64());
        (total.as_secs_f64() - own) / (k + 1.0) + own / (2.0 * k.max(1.0))
    };
    (apfd(tests, faults, |fault| (tests + 1) as f64 / (fault.revealers + 1) as f64), apfdc(total, faults, halfway))
}

pub fn expected_random_apfd(suite: &Suite) -> Option<f64> {
    expected_of_random(suite.len(), suite.total_time(), &faults(suite, &[])).0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::suite::Incidence;
    use crate::testing::five_tests;

    fn close(value: Option<f64>, expected: f64) -> bool {
        (value.unwrap() - expected).abs() < 1e-12
    }

    fn suite(seconds: &[u64], faults: Vec<(u32, u32)>) -> Suite {
        let names: crate::suite::Names = faults.iter().map(|(_, fault)| fault.to_string()).collect();
        Suite {
            tests: (0..seconds.len()).map(|test| test.to_string()).collect(),
            seconds: seconds.iter().map(|seconds| Duration::from_secs(*seconds)).collect(),
            severities: vec![1.0; names.len()],
            faults: Incidence::new(names, seconds.len(), faults),
            ..Suite::default()
        }
    }

    #[test]
    fn a_random_order_expects_the_mean_over_all_orders() {
        let suite = suite(&[1, 5, 9], vec![(0, 0), (2, 0), (1, 1)]);
        let orders = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
        let mean = |measure: fn(Score) -> Option<f64>| {
            orders.iter().map(|order| measure(score(&suite, order)).unwrap()).sum::<f64>() / 6.0
        };
        let (apfd, apfdc) = expected_of_random(3, suite.total_time(), &faults(&suite, &[]));
        assert!(close(apfd, mean(|score| score.apfd)) && close(apfdc, mean(|score| score.apfdc)));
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
