/// Rows of numbers, all of one width.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Matrix {
    rows: usize,
    width: usize,
    values: Vec<f32>,
}

impl Matrix {
    pub fn new(width: usize) -> Self {
        Self { rows: 0, width, values: Vec::new() }
    }

    pub fn from_values(rows: usize, width: usize, values: Vec<f32>) -> Self {
        assert_eq!(values.len(), rows * width);
        Self { rows, width, values }
    }

    pub fn push(&mut self, row: impl IntoIterator<Item = f32>) {
        self.values.extend(row);
        self.rows += 1;
        assert_eq!(self.values.len(), self.rows * self.width);
    }

    pub fn len(&self) -> usize {
        self.rows
    }

    pub fn is_empty(&self) -> bool {
        self.rows == 0
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn row(&self, index: usize) -> &[f32] {
        &self.values[index * self.width..][..self.width]
    }

    pub fn rows(&self) -> impl Iterator<Item = &[f32]> {
        (0..self.rows).map(|index| self.row(index))
    }

    /// The given rows, in the given order.
    pub fn pick(&self, rows: impl IntoIterator<Item = usize>) -> Self {
        let mut picked = Self::new(self.width);
        for index in rows {
            picked.push(self.row(index).iter().copied());
        }
        picked
    }
}
