//! TB-AR, the adaptive random strategy: next comes the test whose nearest selected test is farthest.
//!
//! It is exact, and works in rounds. Distances only ever shrink, so the next picks are among the current leaders for
//! as long as the best of those stays ahead of where the best outsider was. A round settles those picks among the
//! leaders alone, and then updates everyone else once.

use std::collections::BinaryHeap;

use anyhow::Result;
use fearless_simd::Level;
use rand::RngExt;

use super::Task;
use super::space::{Field, Picks, Rank, Space};

pub fn order(task: &mut Task<'_>) -> Result<Vec<usize>> {
    let space = Space::of(task, Level::new());
    let first = task.rng.random_range(0..space.len());
    Ok(farthest_first(&space, first, task.progress))
}

fn farthest_first(space: &Space, first: usize, progress: &dyn Fn(usize)) -> Vec<usize> {
    let leaders_per_round = 2 * space.len().isqrt();
    let mut field = Field::new(space);
    let mut picks = Picks::new(space);
    picks.push(first);
    let mut order = Vec::with_capacity(space.len());
    loop {
        order.extend(picks.tests());
        progress(order.len());
        if order.len() == space.len() {
            return order;
        }
        field.absorb(&picks);
        picks.clear();
        let (leaders, outsider) = field.leaders(leaders_per_round);
        // Each leader with the number of this round's picks that its distance accounts for.
        let mut leaders: BinaryHeap<(Rank, usize)> = leaders.into_iter().map(|leader| (leader, 0)).collect();
        while let Some((leader, seen)) = leaders.pop() {
            let distance = picks.nearest(leader.test(), seen);
            if distance >= leader.distance() {
                picks.push(leader.test());
            } else if Some(Rank::new(distance, leader.test())) > outsider {
                leaders.push((Rank::new(distance, leader.test()), picks.tests().len()));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::config::Distance;
    use crate::random::rng;
    use crate::suite::Matrix;
    use crate::testing::{plain_distance, seeded, simd_levels};

    /// Few distinct values give duplicates, ties and zero vectors.
    fn points(seed: u64, count: usize, width: usize, values: u32) -> Matrix {
        let mut rng = rng(seed, 0);
        let value = |place: usize| rng.random_range(0..values) as f32 / (values * (1 + place % width) as u32) as f32;
        Matrix::from_values(count, width, (0..count * width).map(value).collect())
    }

    proptest! {
        #![proptest_config(seeded(36))]

        #[test]
        fn every_pick_is_the_farthest_by_the_plain_quadratic_rule(
            seed: u64,
            count in prop_oneof![1..40usize, 500..1400usize],
            width in 1..15usize,
            values in prop_oneof![Just(1), Just(2), Just(4), Just(100_000)],
            distance in prop_oneof![Just(Distance::Manhattan), Just(Distance::Euclidean), Just(Distance::Cosine)],
        ) {
            let points = points(seed, count, width, values);
            let first = seed as usize % count;
            let mut orders = Vec::new();
            for (level, threads) in simd_levels().into_iter().zip([1, 2, 3, 5]) {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
                orders.push(pool.install(|| farthest_first(&Space::new(points.clone(), distance, level), first, &|_| {})));
            }
            prop_assert!(orders.iter().all(|order| *order == orders[0]));
            prop_assert_eq!((orders[0].len(), orders[0][0]), (count, first));

            let mut nearest = vec![f64::INFINITY; count];
            for &pick in &orders[0] {
                let farthest = nearest.iter().copied().fold(0.0, f64::max);
                prop_assert!(nearest[pick] >= farthest - 1e-5, "{} against {farthest}", nearest[pick]);
                for (other, nearest) in nearest.iter_mut().enumerate() {
                    *nearest = nearest.min(plain_distance(points.row(pick), points.row(other), distance));
                }
                nearest[pick] = -1.0;
            }
        }
    }

    #[test]
    fn ties_keep_the_input_order() {
        let line = Matrix::from_values(5, 1, vec![0.0, 1.0, 0.5, 0.5, 1.0]);
        assert_eq!(farthest_first(&Space::new(line, Distance::Manhattan, Level::new()), 2, &|_| {}), [2, 0, 1, 3, 4]);
    }
}
