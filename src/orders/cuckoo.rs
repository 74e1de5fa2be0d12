//! Cuckoo search over the ILP's selection: Algorithm 2 of the cuckoo paper.

use std::f64::consts::PI;

use anyhow::Result;
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::StandardNormal;
use rayon::prelude::*;
use statrs::function::gamma::gamma;

use super::Task;
use super::cover::{self, Fitness};
use crate::config::CuckooSettings;
use crate::random::{self, Rng};

struct Nest {
    /// I in equation 8: the place of each selected test.
    places: Vec<usize>,
    fitness: f64,
}

pub fn order(task: &mut Task<'_>) -> Result<Vec<usize>> {
    let selected = cover::select(task);
    if selected.len() < 2 {
        return Ok(selected);
    }
    let (settings, rng) = (&task.settings.cuckoo, &mut task.rng);
    let measure = Fitness::new(task.suite, &selected);
    let nest = |places: Vec<usize>| {
        let order = in_places(&selected, &places);
        // Equation 9.
        let fitness = settings.coverage_weight * measure.cover(&order).early
            + (1.0 - settings.coverage_weight) * measure.calls(&order);
        Nest { places, fitness }
    };
    let flown = |from: &Nest, rng: &mut Rng| nest(fly(&from.places, settings, rng));
    let mut shuffled = || {
        let mut places: Vec<usize> = (0..selected.len()).collect();
        places.shuffle(rng);
        nest(places)
    };
    let mut nests: Vec<Nest> = (0..settings.nests).map(|_| shuffled()).collect();
    let mut best = Nest { places: Vec::new(), fitness: f64::MIN };
    let mut rank = |nests: &mut [Nest]| {
        nests.sort_by(|one, other| other.fitness.total_cmp(&one.fitness));
        if nests[0].fitness > best.fitness {
            best = Nest { places: nests[0].places.clone(), ..nests[0] };
        }
    };
    let kept = settings.nests - (settings.abandon * settings.nests as f64).round() as usize;
    for _ in 0..settings.generations {
        // Lines 7 to 10.
        let host = rng.random_range(0..nests.len());
        let cuckoo = flown(&nests[host], rng);
        if cuckoo.fitness > nests[host].fitness {
            nests[host] = cuckoo;
        }
        // Lines 11 to 15. Each nest has its own stream, so that the threads do not matter.
        rank(&mut nests);
        let seed = rng.random();
        nests[kept..]
            .par_iter_mut()
            .enumerate()
            .for_each(|(stream, nest)| *nest = flown(nest, &mut random::rng(seed, stream as u64)));
    }
    rank(&mut nests);
    Ok(in_places(&selected, &best.places))
}

fn in_places(tests: &[usize], places: &[usize]) -> Vec<usize> {
    let mut order = vec![0; tests.len()];
    for (test, place) in tests.iter().zip(places) {
        order[*place] = *test;
    }
    order
}

/// Equation 8, with Lévy steps by Mantegna's method.
fn fly(places: &[usize], settings: &CuckooSettings, rng: &mut Rng) -> Vec<usize> {
    let beta = settings.levy_index;
    let sigma = (gamma(1.0 + beta) * (PI * beta / 2.0).sin()
        / (gamma((1.0 + beta) / 2.0) * beta * 2f64.powf((beta - 1.0) / 2.0)))
    .powf(beta.recip());
    let wanted = places.iter().map(|place| {
        let (u, v): (f64, f64) = (rng.sample(StandardNormal), rng.sample(StandardNormal));
        let step = (settings.step * sigma * u / v.abs().powf(beta.recip())).round() as i64;
        (*place as i64).wrapping_add(step).rem_euclid(places.len() as i64) as usize
    });
    resolve(wanted.collect())
}

/// Figure 2(c): each takes the place it wants, or probes +1, −1, +4, −4, …, and failing that goes on linearly.
fn resolve(mut places: Vec<usize>) -> Vec<usize> {
    let count = places.len() as i64;
    let mut is_taken = vec![false; places.len()];
    for place in &mut places {
        let quadratic = (1..=count / 2).flat_map(|probe| [probe * probe, -probe * probe]);
        let offsets = [0].into_iter().chain(quadratic).chain(1..count);
        let mut probes = offsets.map(|offset| (*place as i64 + offset).rem_euclid(count) as usize);
        *place = probes.find(|probe| !is_taken[*probe]).unwrap_or(*place);
        is_taken[*place] = true;
    }
    places
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::config::OrderSettings;
    use crate::testing::{five_tests, seeded};

    #[test]
    fn figure_2_resolves_as_drawn() {
        let places = resolve(vec![3, 1, 3, 1, 0]);
        assert_eq!(places, [3, 1, 4, 2, 0]);
        assert_eq!(in_places(&[1, 2, 3, 4, 5], &places), [5, 2, 4, 1, 3]);
    }

    #[test]
    fn on_five_tests_it_finds_the_fittest_of_all_orders() {
        let (suite, settings) = (five_tests(), OrderSettings::default());
        let found = order(&mut Task::new(&suite, &settings, random::rng(1, 0))).unwrap();
        let measure = Fitness::new(&suite, &found);
        let all = (0..5usize.pow(5)).map(|code| resolve((0..5).map(|digit| code / 5usize.pow(digit) % 5).collect()));
        assert_eq!(measure.cover(&found).early, all.map(|order| measure.cover(&order).early).fold(0.0, f64::max));
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn every_flight_gives_a_permutation(seed: u64, count in 1..70usize, step in 0.1..1e6f64, levy_index in 0.3..1.99f64) {
            let identity: Vec<usize> = (0..count).collect();
            let settings = CuckooSettings { step, levy_index, ..CuckooSettings::default() };
            for mut places in [fly(&identity, &settings, &mut random::rng(seed, 0)), resolve(vec![seed as usize % count; count])] {
                places.sort_unstable();
                prop_assert_eq!(&places, &identity);
            }
        }
    }
}
