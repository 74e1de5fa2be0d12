use std::time::Duration;

use super::{Matrix, Names};

/// Tests and what is known of them. Only the parts that a command needs are filled in.
#[derive(Clone, Debug, Default)]
pub struct Suite {
    /// In the original order. A test's number is its place here.
    pub tests: Names,
    pub seconds: Vec<Duration>,
    pub calls: Vec<f64>,
    pub faults: Incidence,
    /// One for each fault.
    pub severities: Vec<f64>,
    pub coverage: Incidence,
    pub vectors: Vectors,
    pub texts: Vec<Vec<u8>>,
}

impl Suite {
    pub fn len(&self) -> usize {
        self.tests.len()
    }

    pub fn is_empty(&self) -> bool {
        self.tests.is_empty()
    }

    pub fn total_time(&self) -> Duration {
        self.seconds.iter().sum()
    }

    pub fn time_of(&self, tests: &[usize]) -> Duration {
        tests.iter().map(|test| self.seconds[*test]).sum()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Vectors {
    pub columns: Vec<String>,
    /// One row for each test, not normalised.
    pub values: Matrix,
}

/// Which faults each test reveals, or which units it covers.
#[derive(Clone, Debug, Default)]
pub struct Incidence {
    pub names: Names,
    starts: Vec<usize>,
    items: Vec<u32>,
}

impl Incidence {
    /// From pairs of test and item, in any order and with repeats.
    pub fn new(names: Names, tests: usize, mut pairs: Vec<(u32, u32)>) -> Self {
        pairs.sort_unstable();
        pairs.dedup();
        let mut starts = vec![0; tests + 1];
        for (test, _) in &pairs {
            starts[*test as usize + 1] += 1;
        }
        for test in 0..tests {
            starts[test + 1] += starts[test];
        }
        Self { names, starts, items: pairs.iter().map(|(_, item)| *item).collect() }
    }

    /// The test's items, ascending.
    pub fn of(&self, test: usize) -> &[u32] {
        self.starts.get(test + 1).map_or(&[], |end| &self.items[self.starts[test]..*end])
    }

    /// How many distinct items the tests have between them.
    pub fn reached_by(&self, tests: &[usize]) -> usize {
        let mut reached = vec![false; self.names.len()];
        let items = tests.iter().flat_map(|test| self.of(*test));
        items.filter(|item| !std::mem::replace(&mut reached[**item as usize], true)).count()
    }
}
