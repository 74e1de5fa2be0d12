//! A suite of tests and what is known of them, and its folder of plain CSV, which `docs/formats.md` describes.

mod budget;
mod data;
mod matrix;
mod names;
mod read;
mod write;

pub use budget::Budget;
pub use data::{Incidence, Suite, Vectors};
pub use matrix::Matrix;
pub use names::Names;
pub use read::{is_suite, read, read_order};
pub use write::{write, write_vectors};

pub const FILES: [&str; 4] = ["tests.csv", "vectors.csv", "faults.csv", "coverage.csv"];

/// The parts of a suite that a command uses. The others are not read.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Needs {
    pub seconds: bool,
    pub faults: bool,
    pub coverage: bool,
    pub vectors: bool,
    pub texts: bool,
}

impl Needs {
    pub const NOTHING: Self = Self { seconds: false, faults: false, coverage: false, vectors: false, texts: false };
    pub const VECTORS: Self = Self { vectors: true, ..Self::NOTHING };
    pub const TEXTS: Self = Self { texts: true, ..Self::NOTHING };
    pub const COVERAGE: Self = Self { seconds: true, coverage: true, ..Self::NOTHING };
    pub const OUTCOMES: Self = Self { seconds: true, faults: true, ..Self::NOTHING };

    pub fn and(self, other: Self) -> Self {
        Self {
            seconds: self.seconds || other.seconds,
            faults: self.faults || other.faults,
            coverage: self.coverage || other.coverage,
            vectors: self.vectors || other.vectors,
            texts: self.texts || other.texts,
        }
    }
}
