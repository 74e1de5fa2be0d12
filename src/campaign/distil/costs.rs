//! Estimates what each program of a campaign will take when it runs as part of a corpus.

use std::time::Duration;

use anyhow::Result;

use super::{Distiller, is_usable};
use crate::compilers::{ConfigurationId, Toolchain};
use crate::config::Config;
use crate::execute::{Subject, TrialSettings, examine};
use crate::generate::runtime;
use crate::oracle::Step;
use crate::store::Record;

/// Programs timed on configurations that the campaign did not have.
const SAMPLE: usize = 16;

impl Distiller<'_> {
    /// Each program's time on the configurations in `config`, or on the campaign's if it names none.
    pub fn costs(&mut self, config: &Config) -> Result<Vec<Duration>> {
        let own = &self.build.toolchain;
        let named = config.compiler.iter().map(|wanted| own.ids().find(|id| own[*id].label == wanted.command));
        let named: Option<Vec<ConfigurationId>> = named.collect();
        let is_asked = |id: ConfigurationId| match named.as_deref() {
            Some([]) | None => own[id].under_test,
            Some(named) => named.contains(&id),
        };
        let usual = usual_times(&self.records, own.configurations.len());
        let cost = |record: &Record| {
            // A known checksum saves the reference, and a failure is confirmed again.
            let is_paid = |id: ConfigurationId| is_asked(id) || (record.known.is_none() && !own[id].under_test);
            let fails = record.verdict.is_bug()
                && (record.known.is_none() || record.steps.iter().any(|step| is_asked(step.0) && !step.built()));
            record.steps.iter().filter(|step| is_paid(step.0)).map(Step::cpu).sum::<Duration>()
                + left_out_time(record, &usual, is_paid)
                + if fails { record.confirming } else { Duration::ZERO }
        };
        let costs: Vec<Duration> = self.records.iter().map(cost).collect();
        if named.is_some() {
            return Ok(costs);
        }
        let settings = Config {
            compiler: config.compiler.clone(),
            compile_only: config.compile_only || self.setup.config.compile_only,
            ..self.setup.config.clone()
        };
        let other =
            Toolchain::set_up(&settings, runtime::prelude(&settings, &self.generators.headers())?, &mut self.runners)?;
        let mut usable: Vec<usize> = (0..costs.len()).filter(|test| is_usable(&self.records[*test])).collect();
        usable.sort_by_key(|test| costs[*test]);
        let mut points = Vec::new();
        for test in usable.iter().step_by(usable.len().div_ceil(SAMPLE).max(1)) {
            let subject =
                Subject { toolchain: &other, case: &self.case(*test)?, settings: TrialSettings::of(&settings) };
            let steps = examine(&mut self.runners, subject, &|_| false)?.steps;
            points.push((costs[*test].as_secs_f64(), steps.iter().map(Step::cpu).sum::<Duration>().as_secs_f64()));
        }
        Ok(costs.into_iter().map(fit_line(&points)).collect())
    }
}

/// The mean time of each configuration, over the programs that it built and that are of use.
fn usual_times(records: &[Record], configurations: usize) -> Vec<Duration> {
    let mut sums = vec![(Duration::ZERO, 0); configurations];
    for step in
        records.iter().filter(|record| is_usable(record)).flat_map(|record| &record.steps).filter(|step| step.built())
    {
        sums[step.0.0] = (sums[step.0.0].0 + step.cpu(), sums[step.0.0].1 + 1);
    }
    let mean = |(time, count): (Duration, u32)| time.checked_div(count);
    let of_all =
        mean(sums.iter().fold((Duration::ZERO, 0), |all, one| (all.0 + one.0, all.1 + one.1))).unwrap_or_default();
    sums.into_iter().map(|sum| mean(sum).unwrap_or(of_all)).collect()
}

/// For the configurations that `payoff` left out: their usual time, scaled as this program's other times are.
fn left_out_time(record: &Record, usual: &[Duration], is_paid: impl Fn(ConfigurationId) -> bool) -> Duration {
    let built = || record.steps.iter().filter(|step| step.built());
    let scale = built().map(Step::cpu).sum::<Duration>().div_duration_f64(built().map(|step| usual[step.0.0]).sum());
    let is_left_out = |id: &ConfigurationId| record.steps.iter().all(|step| step.0 != *id) && is_paid(*id);
    let time: Duration = (0..usual.len()).map(ConfigurationId).filter(is_left_out).map(|id| usual[id.0]).sum();
    time.mul_f64(if scale.is_finite() { scale } else { 1.0 })
}

/// The least-squares line through timed points, as start-up does not grow with the program.
fn fit_line(points: &[(f64, f64)]) -> impl Fn(Duration) -> Duration {
    let mean = |value: &dyn Fn(&(f64, f64)) -> f64| points.iter().map(value).sum::<f64>() / points.len().max(1) as f64;
    let (x, y) = (mean(&|point| point.0), mean(&|point| point.1));
    let slope = (mean(&|point| (point.0 - x) * (point.1 - y)) / mean(&|point| (point.0 - x).powi(2))).max(0.0);
    let least = points.iter().map(|point| point.1).fold(y, f64::min);
    move |cost| Duration::try_from_secs_f64((y + slope * (cost.as_secs_f64() - x)).max(least)).unwrap_or(cost)
}
