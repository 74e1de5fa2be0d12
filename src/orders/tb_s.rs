//! TB-S, the search strategy: a local beam search over samples of the unselected tests.
//!
//! The partial orders in the beam soon share all but their last few picks. The shared part is kept once, with every
//! test's distance to it, so a sample costs a look-up and not a pass over all earlier picks.

use anyhow::Result;
use fearless_simd::Level;
use rand::RngExt;

use super::Task;
use super::space::{Field, Picks, Space};
use crate::random::Rng;

/// Shared picks are measured against one by one until there are this many, and then go into the field.
const PENDING: usize = 256;

struct Partial {
    /// Its picks after the shared part.
    tail: Vec<usize>,
    /// The sum of each pick's distance to its nearest predecessor.
    spread: f64,
}

pub fn order(task: &mut Task<'_>) -> Result<Vec<usize>> {
    let space = Space::of(task, Level::new());
    Ok(search(&space, task.settings.beam_width, task.settings.beam_samples, &mut task.rng, task.progress))
}

fn search(space: &Space, width: usize, samples: usize, rng: &mut Rng, progress: &dyn Fn(usize)) -> Vec<usize> {
    let mut field = Field::new(space);
    let (mut pending, mut tail) = (Picks::new(space), Picks::new(space));
    let mut unshared = Urn::new(space.len());
    let mut order = Vec::with_capacity(space.len());
    let mut beam = vec![Partial { tail: vec![rng.random_range(0..space.len())], spread: 0.0 }];
    for _ in 1..space.len() {
        while let Some(&test) = beam[0].tail.first()
            && beam.iter().all(|partial| partial.tail[0] == test)
        {
            beam.iter_mut().for_each(|partial| drop(partial.tail.drain(..1)));
            unshared.remove(test);
            pending.push(test);
            order.push(test);
        }
        if pending.tests().len() >= PENDING {
            field.absorb(&pending);
            pending.clear();
            progress(order.len());
        }
        let mut extensions = Vec::with_capacity(beam.len() * samples);
        for partial in &beam {
            tail.clear();
            partial.tail.iter().for_each(|test| tail.push(*test));
            for test in unshared.shuffled(rng).filter(|test| !partial.tail.contains(test)).take(samples) {
                let nearest = field.nearest(test).min(pending.nearest(test, 0)).min(tail.nearest(test, 0));
                extensions.push((partial.spread + space.as_printed(nearest), partial, test));
            }
        }
        extensions.sort_by(|one, other| other.0.total_cmp(&one.0));
        let extend = |(spread, partial, test): (f64, &Partial, usize)| Partial {
            tail: [&partial.tail[..], &[test]].concat(),
            spread,
        };
        beam = extensions.into_iter().take(width).map(extend).collect();
    }
    order.extend(&beam[0].tail);
    order
}

/// Tests to draw from, without replacement.
struct Urn {
    tests: Vec<usize>,
    places: Vec<usize>,
}

impl Urn {
    fn new(count: usize) -> Self {
        Self { tests: (0..count).collect(), places: (0..count).collect() }
    }

    fn swap(&mut self, one: usize, other: usize) {
        self.tests.swap(one, other);
        (self.places[self.tests[one]], self.places[self.tests[other]]) = (one, other);
    }

    fn remove(&mut self, test: usize) {
        self.swap(self.places[test], self.tests.len() - 1);
        self.tests.pop();
    }

    fn shuffled(&mut self, rng: &mut Rng) -> impl Iterator<Item = usize> {
        (0..self.tests.len()).map(move |drawn| {
            self.swap(drawn, rng.random_range(drawn..self.tests.len()));
            self.tests[drawn]
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Distance;
    use crate::random::rng;
    use crate::suite::Matrix;
    use crate::testing::plain_distance;

    fn points(count: usize) -> Matrix {
        let mut rng = rng(7, 0);
        Matrix::from_values(count, 3, (0..count * 3).map(|_| rng.random()).collect())
    }

    fn nearest(points: &Matrix, earlier: &[usize], test: usize) -> f64 {
        earlier
            .iter()
            .map(|pick| plain_distance(points.row(*pick), points.row(test), Distance::Euclidean))
            .fold(f64::MAX, f64::min)
    }

    #[test]
    fn one_beam_that_samples_everything_picks_the_farthest() {
        let points = points(300);
        let order =
            search(&Space::new(points.clone(), Distance::Euclidean, Level::new()), 1, 300, &mut rng(1, 0), &|_| {});
        for place in 1..order.len() {
            let distance = |test: &usize| nearest(&points, &order[..place], *test);
            assert!(distance(&order[place]) >= order[place..].iter().map(distance).fold(0.0, f64::max) - 1e-6);
        }
    }

    #[test]
    fn a_wide_beam_gives_a_permutation_that_spreads_more_than_chance() {
        let points = points(900);
        let order =
            search(&Space::new(points.clone(), Distance::Euclidean, Level::new()), 3, 10, &mut rng(1, 0), &|_| {});
        let spread = |order: &[usize]| {
            (1..order.len()).map(|place| nearest(&points, &order[..place], order[place])).sum::<f64>()
        };
        let mut sorted = order.clone();
        sorted.sort_unstable();
        assert_eq!(sorted, (0..900).collect::<Vec<_>>());
        assert!(spread(&order) > spread(&sorted) * 1.02);
    }
}
