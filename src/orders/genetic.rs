//! The genetic algorithm of Walcott et al., which selects and orders in one search.

use anyhow::Result;
use rand::RngExt;
use rand::distr::weighted::WeightedIndex;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::cover::Fitness;
use super::{Task, baselines, within};
use crate::config::{BudgetRule, GeneticSettings};
use crate::random::Rng;

/// How much covering more outweighs covering early.
const COVERAGE_WEIGHT: f64 = 100.0;

pub fn order(task: &mut Task<'_>) -> Result<Vec<usize>> {
    let (suite, settings) = (task.suite, &task.settings.genetic);
    let budget = task.budget.unwrap_or(suite.total_time());
    let all = baselines::original(task)?;
    let measure = Fitness::new(suite, &all);
    // A tuple that overruns the budget cannot breed.
    let rate = |tuple: Vec<usize>| {
        let cover = (suite.time_of(&tuple) <= budget).then(|| measure.cover(&tuple));
        (cover.map_or(-1.0, |cover| COVERAGE_WEIGHT * cover.share + cover.early), tuple)
    };
    let ranked = |tuples: Vec<Vec<usize>>| {
        let mut rated: Vec<(f64, Vec<usize>)> = tuples.into_par_iter().map(rate).collect();
        rated.sort_by(|one, other| other.0.total_cmp(&one.0));
        rated
    };
    let mut founder = || Ok(within(baselines::random(task)?, &suite.seconds, budget, BudgetRule::Skip));
    let mut population = ranked((0..settings.population).map(|_| founder()).collect::<Result<_>>()?);
    let mut best = population[0].clone();
    let rng = &mut task.rng;
    for _ in 0..settings.generations {
        let roulette = WeightedIndex::new(population.iter().map(|(fitness, _)| fitness.max(0.0) + f64::EPSILON))?;
        let mut next: Vec<Vec<usize>> = population[..settings.elite].iter().map(|(_, tuple)| tuple.clone()).collect();
        while next.len() < settings.population {
            let (one, other) = (&population[rng.sample(&roulette)].1, &population[rng.sample(&roulette)].1);
            let cut = rng.random_bool(settings.crossover).then(|| rng.random_range(0..=one.len().min(other.len())));
            for (head, rest) in [(one, other), (other, one)] {
                let child = cut.map_or_else(|| head.clone(), |cut| [&head[..cut], &rest[cut..]].concat());
                next.push(vary(child, suite.len(), settings, rng));
            }
        }
        next.truncate(settings.population);
        population = ranked(next);
        if population[0].0 > best.0 {
            best = population[0].clone();
        }
    }
    let mut order = best.1;
    if task.budget.is_none() {
        order.extend(unused(&order, suite.len()));
    }
    Ok(order)
}

fn unused(tuple: &[usize], tests: usize) -> Vec<usize> {
    let mut is_used = vec![false; tests];
    tuple.iter().for_each(|test| is_used[*test] = true);
    (0..tests).filter(|test| !is_used[*test]).collect()
}

/// Replaces the repeats that a crossover leaves, and then mutates, adds and deletes.
fn vary(mut tuple: Vec<usize>, tests: usize, settings: &GeneticSettings, rng: &mut Rng) -> Vec<usize> {
    let mut spare = unused(&tuple, tests);
    spare.shuffle(rng);
    let mut is_seen = vec![false; tests];
    for test in &mut tuple {
        if std::mem::replace(&mut is_seen[*test], true) {
            *test = spare.pop().unwrap_or(*test);
        }
    }
    for place in 0..tuple.len() {
        if rng.random_bool(settings.mutation) {
            match spare.len() {
                0 => {
                    let other = rng.random_range(0..tuple.len());
                    tuple.swap(place, other);
                }
                spares => std::mem::swap(&mut tuple[place], &mut spare[rng.random_range(0..spares)]),
            }
        }
    }
    if rng.random_bool(settings.addition) {
        tuple.extend(spare.pop());
    }
    if rng.random_bool(settings.deletion) && !tuple.is_empty() {
        tuple.remove(rng.random_range(0..tuple.len()));
    }
    tuple
}
