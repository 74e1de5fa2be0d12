//! TB-G, the greedy strategy: the farthest from the origin first.

use anyhow::Result;

use super::Task;
use super::space::Normaliser;
use crate::config::Distance;

pub fn order(task: &mut Task<'_>) -> Result<Vec<usize>> {
    let vectors = &task.suite.vectors;
    let normaliser = task.step("normalise", |task| Normaliser::new(vectors, task.settings.features));
    // Formula 2, or the square of formula 4. Rounded, so that sums which differ only in their last bits are ties.
    let term = |value: f64| if task.settings.distance == Distance::Euclidean { value * value } else { value };
    let score = |row: &[f32]| (normaliser.apply(row).map(term).sum::<f64>() * 1e11).round() as u64;
    let mut scored: Vec<_> = vectors.values.rows().map(|row| std::cmp::Reverse(score(row))).zip(0..).collect();
    scored.sort_unstable();
    Ok(scored.into_iter().map(|(_, test)| test).collect())
}
