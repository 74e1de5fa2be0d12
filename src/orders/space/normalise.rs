//! Min-max normalisation (formula 1), over the pool being ordered.

use crate::config::Features;
use crate::suite::{Matrix, Vectors};
use crate::vectors;

/// Each column that varies, with its least value and the inverse of its range. A constant column would be all
/// zeros, which change no distance.
pub struct Normaliser(Vec<(usize, f64, f64)>);

impl Normaliser {
    pub fn new(vectors: &Vectors, features: Option<Features>) -> Self {
        let width = vectors.values.width();
        let (mut least, mut most) = (vec![f32::MAX; width], vec![f32::MIN; width]);
        for row in vectors.values.rows() {
            for ((least, most), value) in least.iter_mut().zip(&mut most).zip(row) {
                (*least, *most) = (least.min(*value), most.max(*value));
            }
        }
        let is_wanted =
            |column: usize| features.is_none_or(|features| vectors::includes(features, &vectors.columns[column]));
        let varying = (0..width).filter(|column| is_wanted(*column) && least[*column] < most[*column]);
        let range = |column: usize| f64::from(most[column]) - f64::from(least[column]);
        Self(varying.map(|column| (column, least[column].into(), range(column).recip())).collect())
    }

    pub fn width(&self) -> usize {
        self.0.len()
    }

    pub fn apply(&self, row: &[f32]) -> impl Iterator<Item = f64> {
        self.0.iter().map(|(column, least, scale)| (f64::from(row[*column]) - least) * scale)
    }

    pub fn apply_to_all(&self, rows: &Matrix) -> Matrix {
        let mut normalised = Matrix::new(self.width());
        for row in rows.rows() {
            normalised.push(self.apply(row).map(|value| value as f32));
        }
        normalised
    }
}
