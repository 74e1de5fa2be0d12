//! What the report needs of all results, gathered in one pass and in little memory.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::Result;

use super::{Build, Store, time_at};
use crate::metrics::{Detection, Fault};
use crate::oracle::Step;

#[derive(Clone, Copy, Default)]
pub struct ConfigurationTotals {
    pub programs: u64,
    pub built: u64,
    pub cpu: Duration,
}

pub struct Totals {
    pub configurations: Vec<ConfigurationTotals>,
    /// How many programs got their verdict in each equal stretch of the wall time.
    pub finished: Vec<u64>,
    pub testing: Duration,
    /// Each bug, as a fault of the order that ran.
    pub faults: Vec<Fault>,
}

impl Store {
    pub fn totals(&self, build: &Build, stretches: usize) -> Result<Totals> {
        let wall = self.clock()?.wall.as_secs_f64();
        let query = "SELECT min(position), count(*), sum(testing)
                     FROM (SELECT DISTINCT bug, position FROM findings WHERE build = ?) JOIN results USING (position)
                     GROUP BY bug";
        let bugs = self
            .rows(query, [build.id.0], |row| Ok((row.get::<_, u64>(0)?, row.get::<_, usize>(1)?, time_at(row, 2)?)))?;
        let mut firsts: HashMap<u64, Option<Detection>> = bugs.iter().map(|(first, ..)| (*first, None)).collect();
        let mut configurations = vec![ConfigurationTotals::default(); build.toolchain.configurations.len()];
        let (mut finished, mut testing, mut place) = (vec![0; stretches], Duration::ZERO, 0);
        let query = "SELECT position, testing, steps, campaign_wall FROM results WHERE +build = ? ORDER BY position";
        self.each_row(query, [build.id.0], |row| {
            let (starts, ends) = (testing, testing + time_at(row, 1)?);
            (testing, place) = (ends, place + 1);
            if let Some(first) = firsts.get_mut(&row.get(0)?) {
                *first = Some(Detection { position: place, starts, ends });
            }
            for step in super::from_json::<Vec<Step>>(row, 2)? {
                if let Some(own) = configurations.get_mut(step.0.0) {
                    (own.programs, own.built, own.cpu) =
                        (own.programs + 1, own.built + u64::from(step.built()), own.cpu + step.cpu());
                }
            }
            let stretch = time_at(row, 3)?.as_secs_f64() / wall * stretches as f64;
            finished[(stretch as usize).min(stretches - 1)] += 1;
            Ok(())
        })?;
        let fault =
            |(first, revealers, their_time)| Fault { found: firsts[&first], severity: 1.0, revealers, their_time };
        Ok(Totals { configurations, finished, testing, faults: bugs.into_iter().map(fault).collect() })
    }
}
