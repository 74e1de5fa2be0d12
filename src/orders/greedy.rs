//! The greedy orders over what tests cover or reveal.

use anyhow::Result;

use super::cover::{self, Gain};
use super::{Task, baselines};
use crate::config::BudgetRule;

/// The most units first.
pub fn total(task: &mut Task<'_>) -> Result<Vec<usize>> {
    let mut order = baselines::random(task)?;
    order.sort_by_key(|test| std::cmp::Reverse(task.suite.coverage.of(*test).len()));
    Ok(order)
}

/// The most new units first.
pub fn additional(task: &mut Task<'_>) -> Result<Vec<usize>> {
    let tests = baselines::random(task)?;
    Ok(cover::in_rounds(&task.suite.coverage, tests, &task.suite.seconds, skipping_budget(task), Gain::PerTest))
}

/// An oracle, and no usable order: the most new faults first.
pub fn fault_aware(task: &mut Task<'_>) -> Result<Vec<usize>> {
    let tests = baselines::original(task)?;
    Ok(cover::in_rounds(&task.suite.faults, tests, &task.suite.seconds, skipping_budget(task), Gain::PerTest))
}

/// The selection that `cuckoo` also starts from, with the most new units per second first.
pub fn per_second(task: &mut Task<'_>) -> Result<Vec<usize>> {
    let tests = cover::select(task);
    Ok(cover::in_rounds(&task.suite.coverage, tests, &task.suite.seconds, None, Gain::PerSecond))
}

/// A test that will be skipped must not count as having covered anything.
fn skipping_budget(task: &Task<'_>) -> Option<std::time::Duration> {
    task.budget.filter(|_| task.settings.budget_rule == BudgetRule::Skip)
}
