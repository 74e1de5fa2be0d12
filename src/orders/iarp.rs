//! IARP (Jiang and Chan): the adaptive random strategy over the edit distance of the programs' texts.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use rand::RngExt;
use rapidfuzz::distance::levenshtein::{self, Args, BatchComparator};
use rayon::prelude::*;

use super::Task;
use crate::config::OrderSettings;
use crate::display::spoken;

/// Refuses texts of these sizes if comparing every pair would pass the limit. Call it before fetching them.
pub fn ensure_affordable(sizes: &[u64], settings: &OrderSettings) -> Result<()> {
    // The kernel's speed here, on two texts that have little in common.
    const SAMPLE: u32 = 4096;
    let sample = |step: u32| (0..SAMPLE).map(move |place| (place.wrapping_mul(step) >> 27) as u8);
    let start = Instant::now();
    std::hint::black_box(levenshtein::distance(sample(0x9E37_79B9), sample(0x85EB_CA6B)));
    let seconds_per_cell = start.elapsed().as_secs_f64() / f64::from(SAMPLE).powi(2);

    let sizes = || sizes.iter().map(|size| *size as f64);
    let cells = (sizes().sum::<f64>().powi(2) - sizes().map(|size| size * size).sum::<f64>()) / 2.0;
    let estimate =
        Duration::from_secs_f64((cells * seconds_per_cell / rayon::current_num_threads() as f64).clamp(0.0, 1e15));
    ensure!(
        estimate <= settings.iarp_limit,
        "iarp would take up to {} on these {} programs, past its limit of {}: use fewer programs or another order, \
         or raise order.iarp-limit",
        spoken(estimate),
        sizes().count(),
        spoken(settings.iarp_limit)
    );
    Ok(())
}

pub fn order(task: &mut Task<'_>) -> Result<Vec<usize>> {
    let texts = &task.suite.texts;
    ensure_affordable(&texts.iter().map(|text| text.len() as u64).collect::<Vec<_>>(), task.settings)?;
    let mut unselected: Vec<(usize, usize)> = (0..texts.len()).map(|test| (test, usize::MAX)).collect();
    let mut order = Vec::new();
    let mut next = Some(task.rng.random_range(0..texts.len()));
    while let Some(place) = next {
        let pick = unselected.remove(place).0;
        order.push(pick);
        (task.progress)(order.len());
        let comparator = BatchComparator::new(texts[pick].iter().copied());
        unselected.par_iter_mut().for_each(|(test, nearest)| {
            // With a cut-off it works only within a band, and gives up once the texts are farther apart.
            let within = Args::default().score_cutoff((*nearest).min(texts[*test].len().max(texts[pick].len())));
            *nearest = comparator.distance_with_args(texts[*test].iter().copied(), &within).unwrap_or(*nearest);
        });
        next = (0..unselected.len()).rev().max_by_key(|place| unselected[*place].1);
    }
    Ok(order)
}
