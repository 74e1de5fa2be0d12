//! The plots of an experiment.

use anyhow::Result;

use super::replay::{Arm, Results, Run};
use crate::metrics::Detection;
use crate::report::plot::{self, Axes, Points, Series};

/// Each with its file's name.
pub fn all(results: &Results<'_>) -> Result<Vec<(&'static str, String)>> {
    let boxes = |title: &str, measure: &str, value: &dyn Fn(&Run) -> Option<f64>| {
        plot::boxes(title, measure, &results.arms.iter().map(|arm| (arm.name(), arm.values(value))).collect::<Vec<_>>())
    };
    let lines = |axes: &Axes<'_>, points: &dyn Fn(&Arm<'_>) -> Points| {
        plot::lines(
            axes,
            &results.arms.iter().map(|arm| Series { label: arm.name(), points: points(arm) }).collect::<Vec<_>>(),
        )
    };
    // What it took to have found one bug, two bugs and so on, whichever they were.
    let by_bugs_found = |title: &str, y: &str, cost: &dyn Fn(&Run, &Detection) -> f64| {
        lines(&Axes { title, x: "bugs found (median and quartiles of the repeats)", y, whole: [true, false] }, &|arm| {
            let mut points: Points =
                (1..=results.suite.faults.names.len()).map(|bugs| (bugs as f64, Vec::new())).collect();
            for run in &arm.runs {
                let mut costs: Vec<f64> = run.detections.iter().flatten().map(|found| cost(run, found)).collect();
                costs.sort_by(f64::total_cmp);
                points.iter_mut().zip(costs).for_each(|((_, values), cost)| values.push(cost));
            }
            points
        })
    };
    let share_of_tests = |run: &Run, found: &Detection| 100.0 * found.position as f64 / run.score.tests as f64;
    let ordering_time =
        lines(&Axes { title: "Time spent ordering", x: "tests placed", y: "seconds", whole: [true, false] }, &|arm| {
            let curve = &arm.runs[0].curve;
            let thinned = curve.iter().step_by(curve.len().div_ceil(200)).chain(curve.last());
            thinned.map(|(placed, time)| (*placed as f64, vec![time.as_secs_f64()])).collect()
        })?;
    Ok(vec![
        ("apfd", boxes("APFD over the repeats", "APFD", &|run| run.score.apfd)?),
        ("apfdc", boxes("APFDc over the repeats", "APFDc", &|run| run.score.apfdc)?),
        ("tests-to-bugs", by_bugs_found("Tests run until each bug", "% of the suite", &share_of_tests)?),
        ("time-to-bugs", by_bugs_found("Time until each bug, with ordering", "seconds", &Run::seconds_to)?),
        ("ordering-time", ordering_time),
    ])
}
