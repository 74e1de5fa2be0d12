//! Principal component analysis (section II-D), from the eigenvectors of the covariance matrix.

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use super::Normaliser;
use crate::suite::Matrix;

/// Rows in one matrix product. Fixed, so that sums do not depend on the number of threads.
const CHUNK: usize = 512;
const CHUNKS_AT_ONCE: usize = 32;

/// The normalised rows on the fewest components that keep `share` of the variance.
pub fn reduce(rows: &Matrix, normaliser: &Normaliser, share: f64) -> Matrix {
    let (count, width) = (rows.len(), normaliser.width());
    if width == 0 {
        return Matrix::from_values(count, 0, Vec::new());
    }
    // One column for each row of the chunk.
    let chunk = |start: usize| {
        let mut values = Vec::with_capacity(CHUNK * width);
        for row in start..count.min(start + CHUNK) {
            values.extend(normaliser.apply(rows.row(row)));
        }
        DMatrix::from_vec(width, values.len() / width, values)
    };
    let (mut sum, mut products) = (DVector::zeros(width), DMatrix::zeros(width, width));
    let starts: Vec<usize> = (0..count).step_by(CHUNK).collect();
    for starts in starts.chunks(CHUNKS_AT_ONCE) {
        let moments = |chunk: DMatrix<f64>| (chunk.column_sum(), &chunk * chunk.transpose());
        for part in starts.par_iter().map(|start| moments(chunk(*start))).collect::<Vec<_>>() {
            sum += part.0;
            products += part.1;
        }
    }
    let mean = sum / count as f64;
    let axes = leading_axes(products / count as f64 - &mean * mean.transpose(), share);
    let centre = &axes * mean;

    let mut reduced = vec![0.0; count * axes.nrows()];
    reduced.par_chunks_mut(CHUNK * axes.nrows()).zip(starts).for_each(|(out, start)| {
        let projected = &axes * chunk(start);
        for ((out, value), centre) in out.iter_mut().zip(projected.as_slice()).zip(centre.as_slice().iter().cycle()) {
            *out = (value - centre) as f32;
        }
    });
    Matrix::from_values(count, axes.nrows(), reduced)
}

/// One row for each axis kept, the widest first.
fn leading_axes(covariance: DMatrix<f64>, share: f64) -> DMatrix<f64> {
    let mut wanted = covariance.trace() * (share - 1e-12);
    let eigen = covariance.symmetric_eigen();
    let mut axes: Vec<usize> = (0..eigen.eigenvalues.len()).collect();
    axes.sort_by(|one, other| eigen.eigenvalues[*other].total_cmp(&eigen.eigenvalues[*one]));
    let is_enough = |axis: &usize| {
        wanted -= eigen.eigenvalues[*axis];
        wanted <= 0.0
    };
    let last = axes.iter().position(is_enough).unwrap_or(axes.len() - 1);
    eigen.eigenvectors.select_columns(&axes[..=last]).transpose()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::suite::Vectors;

    /// The expected values are NumPy's, from the SVD of the normalised and centred rows.
    #[test]
    fn the_components_agree_with_numpy() {
        let rows = [
            [12, 30, 1, 7, 5],
            [3, 9, 0, 7, 8],
            [40, 85, 4, 7, 1],
            [22, 41, 9, 7, 2],
            [8, 22, 2, 7, 9],
            [31, 70, 3, 7, 4],
        ];
        let expected = [
            [0.291474, 0.074293],
            [0.815505, 0.042282],
            [-0.893654, 0.241294],
            [-0.447049, -0.592823],
            [0.644663, -0.008498],
            [-0.410939, 0.243453],
        ];
        let values = Matrix::from_values(6, 5, rows.concat().into_iter().map(|count: u8| count.into()).collect());
        let vectors = Vectors { columns: vec![String::new(); 5], values };
        let reduced = |share| reduce(&vectors.values, &Normaliser::new(&vectors, None), share);
        assert_eq!([0.5, 0.95, 1.0].map(|share| reduced(share).width()), [1, 2, 4]);
        let reduced = reduced(0.95);
        for (row, expected) in reduced.rows().zip(expected) {
            // An axis may point either way.
            assert!(
                (0..row.len()).all(|axis| (row[axis] * reduced.row(0)[axis].signum() - expected[axis]).abs() < 1e-5)
            );
        }
    }
}
