//! The order of `payoff`: the most promise for each second that the token counts forecast. In an open-ended campaign
//! [`crate::schedule`] also decides what is generated and where it runs.

use anyhow::Result;

use super::Task;
use crate::config::Features;
use crate::schedule::Forecast;

pub fn order(task: &mut Task<'_>) -> Result<Vec<usize>> {
    let vectors = &task.suite.vectors;
    let is_token: Vec<bool> =
        vectors.columns.iter().map(|column| crate::vectors::includes(Features::Plain, column)).collect();
    let tokens =
        |row: &[f32]| row.iter().zip(&is_token).filter(|(_, is)| **is).map(|(count, _)| f64::from(count.abs())).sum();
    let mut scored: Vec<(f64, usize)> =
        vectors.values.rows().map(|row| Forecast::prior_worth(tokens(row))).zip(0..).collect();
    scored.sort_by(|one, other| other.0.total_cmp(&one.0));
    Ok(scored.into_iter().map(|(_, test)| test).collect())
}
