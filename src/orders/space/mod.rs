//! The space that the text-vector orders measure in: normalised, reduced, and indexed for nearest distances.

mod field;
mod kernel;
mod normalise;
mod pca;

use fearless_simd::Level;

use super::Task;
use crate::config::Distance;
use crate::suite::Matrix;

pub use field::{Field, Rank};
pub use kernel::Picks;
pub use normalise::Normaliser;

/// Inside it a distance is a sum over the dimensions, of absolute differences or of their squares. That ranks pairs
/// as the paper's formulas do, and [`Space::as_printed`] gives their values.
pub struct Space {
    points: Matrix,
    distance: Distance,
    level: Level,
}

impl Space {
    pub fn of(task: &mut Task<'_>, level: Level) -> Self {
        let (vectors, settings) = (&task.suite.vectors, task.settings);
        let normaliser = task.step("normalise", |_| Normaliser::new(vectors, settings.features));
        let points = if settings.pca {
            task.step("pca", |_| pca::reduce(&vectors.values, &normaliser, settings.variance))
        } else {
            task.step("normalise", |_| normaliser.apply_to_all(&vectors.values))
        };
        Self::new(points, settings.distance, level)
    }

    pub fn new(points: Matrix, distance: Distance, level: Level) -> Self {
        let points = if distance == Distance::Cosine { directions(&points) } else { points };
        Self { points, distance, level }
    }

    pub fn len(&self) -> usize {
        self.points.len()
    }

    fn squares(&self) -> bool {
        self.distance != Distance::Manhattan
    }

    pub fn as_printed(&self, sum: f32) -> f64 {
        match self.distance {
            Distance::Manhattan => sum.into(),
            Distance::Euclidean => f64::from(sum).sqrt(),
            Distance::Cosine => f64::from(sum) / 2.0,
        }
    }
}

/// Between unit vectors, formula 5 is half the squared distance. Zero vectors get an axis of their own, which puts
/// them at 1 from all others and at 0 from each other.
fn directions(points: &Matrix) -> Matrix {
    let length = |row: &[f32]| row.iter().map(|value| f64::from(*value).powi(2)).sum::<f64>().sqrt();
    // Centring leaves rounding noise in a vector that is zero.
    let is_zero = |length: f64| length < 1e-12;
    let has_zero = points.rows().any(|row| is_zero(length(row)));
    let mut directions = Matrix::new(points.width() + usize::from(has_zero));
    for row in points.rows() {
        let length = length(row);
        let unit = row.iter().map(|value| if is_zero(length) { 0.0 } else { (f64::from(*value) / length) as f32 });
        directions.push(unit.chain(has_zero.then_some(f32::from(is_zero(length)))));
    }
    directions
}
