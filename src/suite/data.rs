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
    /// What the token counts and any richer features took to make, where that is known.
    pub vectorising: [Duration; 2],
    pub texts: Vec<Vec<u8>>,
}

impl Suite {
    pub fn len(&self) -> usize {
        self.tests.len()
    }

    pub fn is_empty(&self) -> bool {
        self.tests.is_empty()
    }

    /// These tests alone, in this order, with the faults and units that they have.
    pub fn only(&self, tests: &[usize]) -> Self {
        fn pick<Value: Clone>(values: &[Value], tests: &[usize]) -> Vec<Value> {
            tests.iter().filter_map(|test| values.get(*test).cloned()).collect()
        }
        let faults = self.faults.only(tests, |_| true);
        let severity = |name: &str| self.severities.get(self.faults.names.find(name)?).copied();
        let rows = tests.iter().copied().filter(|test| *test < self.vectors.values.len());
        Self {
            tests: tests.iter().map(|test| self.tests.get(*test)).collect(),
            seconds: pick(&self.seconds, tests),
            calls: pick(&self.calls, tests),
            severities: faults.names.iter().filter_map(severity).collect(),
            faults,
            coverage: self.coverage.only(tests, |_| true),
            vectors: Vectors { columns: self.vectors.columns.clone(), values: self.vectors.values.pick(rows) },
            vectorising: self.vectorising.map(|time| time.mul_f64(tests.len() as f64 / self.len().max(1) as f64)),
            texts: pick(&self.texts, tests),
        }
    }

    /// With each unit's name cut at its first colon: files in place of functions, passes in place of events.
    pub fn with_coarse_units(&self) -> Self {
        let all: Vec<usize> = (0..self.len()).collect();
        Self { coverage: self.coverage.renamed(&all, |_, name| name.split(':').next()), ..self.clone() }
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

    /// For these tests alone, and the wanted items that they have.
    pub fn only(&self, tests: &[usize], is_wanted: impl Fn(u32) -> bool) -> Self {
        self.renamed(tests, |item, name| is_wanted(item).then_some(name))
    }

    fn renamed<'a>(&'a self, tests: &[usize], rename: impl Fn(u32, &'a str) -> Option<&'a str>) -> Self {
        let (mut names, mut pairs) = (Names::default(), Vec::new());
        for (item, (name, tests)) in self.names.iter().zip(self.tests_by_item(tests)).enumerate() {
            if let Some(name) = rename(item as u32, name).filter(|_| !tests.is_empty()) {
                let number = names.insert(name).0 as u32;
                pairs.extend(tests.into_iter().map(|test| (test, number)));
            }
        }
        Self::new(names, tests.len(), pairs)
    }

    /// For each item, the places in `tests` of those that have it.
    pub fn tests_by_item(&self, tests: &[usize]) -> Vec<Vec<u32>> {
        let mut by_item = vec![Vec::new(); self.names.len()];
        for (test, place) in tests.iter().zip(0..) {
            self.of(*test).iter().for_each(|item| by_item[*item as usize].push(place));
        }
        by_item
    }

    /// How many distinct items the tests have between them.
    pub fn reached_by(&self, tests: &[usize]) -> usize {
        let mut reached = vec![false; self.names.len()];
        let items = tests.iter().flat_map(|test| self.of(*test));
        items.filter(|item| !std::mem::replace(&mut reached[**item as usize], true)).count()
    }
}
