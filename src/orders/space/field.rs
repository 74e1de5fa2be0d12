//! Every unselected test's distance to its nearest selected test, kept up to date.
//!
//! Tests are sorted into the leaves of a k-d tree, sixteen leaves to a cell. A new pick can matter only to a box that
//! is nearer to it than the box's loneliest test is to any earlier pick, and that rules out most boxes.

use fearless_simd::{dispatch, f32x16, prelude::*};
use rayon::prelude::*;

use super::Space;
use super::kernel::{LANES, Lanes, Picks, distances, gap, term};
use crate::suite::Matrix;

const LEAF_BLOCKS: usize = 2;
const LEAF: usize = LEAF_BLOCKS * LANES;
const CELL: usize = LEAF * LANES;
/// The distance of a selected test or an empty place. No update can raise it.
const GONE: f32 = -1.0;

/// Orders tests by distance, and equal ones by their place in the suite, the earlier above.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank(u64);

impl Rank {
    pub fn new(distance: f32, test: usize) -> Self {
        Self(u64::from(distance.to_bits()) << 32 | u64::from(!(test as u32)))
    }

    pub fn distance(self) -> f32 {
        f32::from_bits((self.0 >> 32) as u32)
    }

    pub fn test(self) -> usize {
        !(self.0 as u32) as usize
    }
}

pub struct Field<'a> {
    space: &'a Space,
    cells: Vec<Cell>,
    /// Each test's place, counted through all cells.
    places: Vec<u32>,
    unselected: usize,
}

struct Cell {
    tests: Vec<u32>,
    /// Leaf by leaf, and within a leaf dimension by dimension.
    points: Vec<[Lanes; LEAF_BLOCKS]>,
    nearest: [[Lanes; LEAF_BLOCKS]; LANES],
    /// For each dimension: the low and high sides of the leaves' boxes, and of the cell's.
    leaf_boxes: Vec<[Lanes; 2]>,
    cell_box: Vec<[f32; 2]>,
    /// The greatest of `nearest` in each leaf.
    loneliest: Lanes,
}

impl<'a> Field<'a> {
    pub fn new(space: &'a Space) -> Self {
        let mut field = Self { space, cells: Vec::new(), places: vec![0; space.len()], unselected: space.len() };
        field.lay_out((0..space.len() as u32).map(|test| (test, f32::INFINITY)).collect());
        field
    }

    fn lay_out(&mut self, mut tests: Vec<(u32, f32)>) {
        self.cells.clear();
        sort_into_leaves(&mut tests, &self.space.points);
        for (place, (test, _)) in tests.iter().enumerate() {
            self.places[*test as usize] = place as u32;
        }
        self.cells = tests.par_chunks(CELL).map(|tests| Cell::new(tests, &self.space.points)).collect();
    }

    pub fn nearest(&self, test: usize) -> f32 {
        let place = self.places[test] as usize;
        self.cells[place / CELL].nearest_at(place % CELL)
    }

    /// Marks the picks as selected, and brings every other test's distance up to date.
    pub fn absorb(&mut self, picks: &Picks<'_>) {
        for test in picks.tests() {
            let place = self.places[*test] as usize;
            *self.cells[place / CELL].nearest_mut(place % CELL) = GONE;
        }
        self.unselected -= picks.tests().len();
        let space = self.space;
        self.cells.par_iter_mut().for_each(|cell| match space.squares() {
            true => dispatch!(space.level, simd => cell.absorb::<_, true>(simd, picks, &space.points)),
            false => dispatch!(space.level, simd => cell.absorb::<_, false>(simd, picks, &space.points)),
        });
        // Selected tests still cost time in their leaves, so the tree is rebuilt without them now and then.
        if self.cells.len() > 1 && self.unselected * 4 < (self.cells.len() - 1) * CELL * 3 {
            let left = self.cells.iter().flat_map(|cell| cell.ranks(0.0));
            self.lay_out(left.map(|rank| (rank.test() as u32, rank.distance())).collect());
        }
    }

    /// The `count` best ranks, and the best of the rest.
    pub fn leaders(&self, count: usize) -> (Vec<Rank>, Option<Rank>) {
        // At least `count` + 1 tests are as lonely as the loneliest of the leaf in that place.
        let mut leaves: Vec<f32> = self.cells.iter().flat_map(|cell| cell.loneliest.0).collect();
        let floor = if leaves.len() > count {
            *leaves.select_nth_unstable_by(count, |one, other| other.total_cmp(one)).1
        } else {
            0.0
        };
        let mut ranks: Vec<Rank> = self.cells.iter().flat_map(|cell| cell.ranks(floor.max(0.0))).collect();
        let outsider =
            (ranks.len() > count).then(|| *ranks.select_nth_unstable_by(count, |one, other| other.cmp(one)).1);
        ranks.truncate(count);
        (ranks, outsider)
    }
}

/// Splits at the median of the widest dimension, on a boundary between cells or leaves.
fn sort_into_leaves(tests: &mut [(u32, f32)], points: &Matrix) {
    if tests.len() <= LEAF {
        return;
    }
    let value = |test: &(u32, f32), dimension: usize| points.row(test.0 as usize)[dimension];
    let sample: Vec<&[f32]> =
        tests.iter().step_by(tests.len().div_ceil(64)).map(|test| points.row(test.0 as usize)).collect();
    let spread = |dimension: usize| {
        let mean = sample.iter().map(|row| row[dimension]).sum::<f32>() / sample.len() as f32;
        sample.iter().map(|row| (row[dimension] - mean).powi(2)).sum::<f32>().to_bits()
    };
    let Some(widest) = (0..points.width()).max_by_key(|dimension| spread(*dimension)) else { return };
    let unit = if tests.len() > CELL { CELL } else { LEAF };
    let middle = tests.len().div_ceil(unit) / 2 * unit;
    tests.select_nth_unstable_by(middle, |one, other| value(one, widest).total_cmp(&value(other, widest)));
    let (low, high) = tests.split_at_mut(middle);
    rayon::join(|| sort_into_leaves(low, points), || sort_into_leaves(high, points));
}

/// The places of the bits that are set.
#[inline(always)]
fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (bits != 0).then_some(bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(place)
    })
}

impl Cell {
    fn new(tests: &[(u32, f32)], points: &Matrix) -> Self {
        let width = points.width();
        let mut cell = Self {
            tests: tests.iter().map(|(test, _)| *test).collect(),
            points: vec![[Lanes::all(0.0); LEAF_BLOCKS]; width * tests.len().div_ceil(LEAF)],
            nearest: [[Lanes::all(GONE); LEAF_BLOCKS]; LANES],
            leaf_boxes: vec![[Lanes::all(f32::MAX), Lanes::all(f32::MIN)]; width],
            cell_box: vec![[f32::MAX, f32::MIN]; width],
            loneliest: Lanes::all(GONE),
        };
        for (place, (test, nearest)) in tests.iter().enumerate() {
            let leaf = place / LEAF;
            *cell.nearest_mut(place) = *nearest;
            cell.loneliest.0[leaf] = nearest.max(cell.loneliest.0[leaf]);
            for (dimension, &value) in points.row(*test as usize).iter().enumerate() {
                cell.points[leaf * width + dimension][place % LEAF / LANES].0[place % LANES] = value;
                let [low, high] = &mut cell.leaf_boxes[dimension];
                (low.0[leaf], high.0[leaf]) = (low.0[leaf].min(value), high.0[leaf].max(value));
                let [low, high] = &mut cell.cell_box[dimension];
                (*low, *high) = (low.min(value), high.max(value));
            }
        }
        cell
    }

    fn nearest_at(&self, place: usize) -> f32 {
        self.nearest[place / LEAF][place % LEAF / LANES].0[place % LANES]
    }

    fn nearest_mut(&mut self, place: usize) -> &mut f32 {
        &mut self.nearest[place / LEAF][place % LEAF / LANES].0[place % LANES]
    }

    /// The tests that are at least `floor` from every pick.
    fn ranks(&self, floor: f32) -> impl Iterator<Item = Rank> {
        let leaves = (0..LANES).filter(move |leaf| self.loneliest.0[*leaf] >= floor);
        let places = leaves
            .flat_map(|leaf| leaf * LEAF..(leaf + 1) * LEAF)
            .filter(move |place| self.nearest_at(*place) >= floor);
        places.map(|place| Rank::new(self.nearest_at(place), self.tests[place] as usize))
    }

    #[inline(always)]
    fn absorb<S: Simd, const SQUARES: bool>(&mut self, simd: S, picks: &Picks<'_>, points: &Matrix) {
        let width = points.width();
        let loneliest = self.loneliest.load(simd);
        let reach = loneliest.reduce_max();
        for (block, tests) in picks.tests().chunks(LANES).enumerate() {
            let mut to_cell = f32x16::splat(simd, 0.0);
            for ([values], [low, high]) in picks.block(block).iter().zip(&self.cell_box) {
                to_cell +=
                    term::<S, SQUARES>(gap(values.load(simd), f32x16::splat(simd, *low), f32x16::splat(simd, *high)));
            }
            for lane in set_bits(to_cell.simd_lt(reach).to_bitmask() & ((1 << tests.len()) - 1)) {
                let pick = points.row(tests[lane]);
                let mut to_leaves = f32x16::splat(simd, 0.0);
                for (value, [low, high]) in pick.iter().zip(&self.leaf_boxes) {
                    to_leaves += term::<S, SQUARES>(gap(f32x16::splat(simd, *value), low.load(simd), high.load(simd)));
                }
                for leaf in set_bits(to_leaves.simd_lt(loneliest).to_bitmask()) {
                    let sums = distances::<S, SQUARES, LEAF_BLOCKS>(simd, pick, &self.points[leaf * width..]);
                    for (nearest, sums) in self.nearest[leaf].iter_mut().zip(sums) {
                        nearest.load(simd).min(sums).store_array(&mut nearest.0);
                    }
                }
            }
        }
        for (loneliest, blocks) in self.loneliest.0.iter_mut().zip(&self.nearest) {
            let mut most = f32x16::splat(simd, GONE);
            for block in blocks {
                most = most.max(block.load(simd));
            }
            *loneliest = most.reduce_max();
        }
    }
}
