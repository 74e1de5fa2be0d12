//! The orders that look at nothing.

use anyhow::Result;
use rand::seq::SliceRandom;

use super::Task;

pub fn original(task: &mut Task<'_>) -> Result<Vec<usize>> {
    Ok((0..task.suite.len()).collect())
}

pub fn reverse(task: &mut Task<'_>) -> Result<Vec<usize>> {
    Ok((0..task.suite.len()).rev().collect())
}

pub fn random(task: &mut Task<'_>) -> Result<Vec<usize>> {
    let mut order = original(task)?;
    order.shuffle(&mut task.rng);
    Ok(order)
}
