//! The one distance kernel, sixteen at a time, for every SIMD level.
//!
//! Each lane adds its dimensions in order and nothing is fused. So all levels give the same bits, and the distance
//! to a box is never more than that to a point inside it.

use fearless_simd::{dispatch, f32x16, prelude::*};

use super::Space;

pub const LANES: usize = 16;

/// One dimension of sixteen points.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Lanes(pub [f32; LANES]);

impl Lanes {
    pub fn all(value: f32) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0)
    }
}

#[inline(always)]
pub fn term<S: Simd, const SQUARES: bool>(difference: f32x16<S>) -> f32x16<S> {
    if SQUARES { difference * difference } else { difference.abs() }
}

/// How far a value is outside an interval.
#[inline(always)]
pub fn gap<S: Simd>(value: f32x16<S>, low: f32x16<S>, high: f32x16<S>) -> f32x16<S> {
    value - value.max(low).min(high)
}

/// From one point to `BLOCKS` times sixteen.
#[inline(always)]
pub fn distances<S: Simd, const SQUARES: bool, const BLOCKS: usize>(
    simd: S,
    point: &[f32],
    others: &[[Lanes; BLOCKS]],
) -> [f32x16<S>; BLOCKS] {
    let mut sums = [f32x16::splat(simd, 0.0); BLOCKS];
    for (value, others) in point.iter().zip(others) {
        for (sum, others) in sums.iter_mut().zip(others) {
            *sum += term::<S, SQUARES>(others.load(simd) - *value);
        }
    }
    sums
}

/// A short list of selected tests, laid out for the kernel.
#[derive(Clone)]
pub struct Picks<'a> {
    space: &'a Space,
    tests: Vec<usize>,
    lanes: Vec<[Lanes; 1]>,
}

impl<'a> Picks<'a> {
    pub fn new(space: &'a Space) -> Self {
        Self { space, tests: Vec::new(), lanes: Vec::new() }
    }

    pub fn tests(&self) -> &[usize] {
        &self.tests
    }

    pub fn clear(&mut self) {
        self.tests.clear();
        self.lanes.clear();
    }

    pub fn push(&mut self, test: usize) {
        let point = self.space.points.row(test);
        let lane = self.tests.len() % LANES;
        if lane == 0 {
            // Spare lanes repeat the first, which changes no minimum.
            self.lanes.extend(point.iter().map(|value| [Lanes::all(*value)]));
        }
        let start = self.lanes.len() - point.len();
        for ([lanes], value) in self.lanes[start..].iter_mut().zip(point) {
            lanes.0[lane] = *value;
        }
        self.tests.push(test);
    }

    /// Picks 16 × `number` and on.
    pub(super) fn block(&self, number: usize) -> &[[Lanes; 1]] {
        let width = self.space.points.width();
        &self.lanes[number * width..][..width]
    }

    /// The distance from a test to the nearest pick. Picks before `from` may be left out.
    pub fn nearest(&self, test: usize, from: usize) -> f32 {
        match self.space.squares() {
            true => dispatch!(self.space.level, simd => self.nearest_with::<_, true>(simd, test, from)),
            false => dispatch!(self.space.level, simd => self.nearest_with::<_, false>(simd, test, from)),
        }
    }

    #[inline(always)]
    fn nearest_with<S: Simd, const SQUARES: bool>(&self, simd: S, test: usize, from: usize) -> f32 {
        let mut least = f32x16::splat(simd, f32::INFINITY);
        for block in from / LANES..self.tests.len().div_ceil(LANES) {
            let [sums] = distances::<S, SQUARES, 1>(simd, self.space.points.row(test), self.block(block));
            least = least.min(sums);
        }
        least.reduce_min()
    }
}
