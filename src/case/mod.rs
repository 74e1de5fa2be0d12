//! A test case: its files, its subtests, what it is expected to do, and where it came from.

mod expected;
mod headers;
mod mutant;
mod origin;
mod sections;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::compilers::UNIT;

pub use expected::{Behaviour, Recorded, Subtest};
pub use headers::{Header, Include, copy_headers, includes};
pub use mutant::{Mutant, needs_preprocessing};
pub use origin::{Origin, Settings, Value};

const MOST_UNITS: usize = 256;
pub const LARGEST_SOURCE: u64 = 256 << 20;

#[derive(Clone, Debug, Default)]
pub struct TestCase {
    pub origin: Origin,
    /// One text holds all of its translation units, so that it is stored, copied and reduced like any other.
    pub source: Vec<u8>,
    /// How many translation units the source has. Each is compiled apart.
    pub units: usize,
    /// Files that are written beside the source.
    pub headers: Vec<Header>,
    /// The folders of its other headers.
    pub include: Vec<PathBuf>,
    pub subtests: Vec<Subtest>,
    pub recorded: Option<Recorded>,
    pub mutant: Option<Mutant>,
}

impl TestCase {
    /// The source itself declares its units, its subtests and whether it is a mutant.
    pub fn new(origin: Origin, source: impl Into<Vec<u8>>) -> Self {
        let source = source.into();
        let (subtests, mutant) = (Subtest::declared_in(&source), Mutant::marked_in(&source));
        Self { origin, units: count_units(&source), subtests, mutant, source, ..Self::default() }
    }

    /// A user's file, with the headers that lie beside it.
    pub fn read(origin: Origin, path: &Path) -> Result<Self> {
        let cannot_read = || format!("cannot read {}", path.display());
        let size = path.metadata().with_context(cannot_read)?.len();
        ensure!(size <= LARGEST_SOURCE, "{} is larger than the limit of {} MB", path.display(), LARGEST_SOURCE >> 20);
        let mut case = Self::new(origin, std::fs::read(path).with_context(cannot_read)?);
        case.include_if_used(std::path::absolute(path)?.with_file_name(""));
        Ok(case)
    }

    /// The same surroundings with another source.
    pub fn with_source(&self, source: impl Into<Vec<u8>>) -> Self {
        Self {
            headers: self.headers.clone(),
            include: self.include.clone(),
            mutant: self.mutant,
            ..Self::new(self.origin.clone(), source)
        }
    }

    /// One source for a program of several files.
    pub fn join_units(mut units: Vec<String>) -> Result<String, String> {
        let guarded =
            |(text, unit): (&String, usize)| format!("#if !defined {UNIT} || {UNIT} == {unit}\n{text}#endif\n");
        match units.len() {
            1 => Ok(units.remove(0)),
            ..=MOST_UNITS => Ok(units.iter().zip(1..).map(guarded).collect()),
            _ => Err(format!("it wrote more than {MOST_UNITS} C files")),
        }
    }
}

fn count_units(source: &[u8]) -> usize {
    let number = |at: usize| {
        let rest = source[at + UNIT.len()..].trim_ascii_start().strip_prefix(b"==")?.trim_ascii_start();
        str::from_utf8(rest.split(|byte| !byte.is_ascii_digit()).next()?).ok()?.parse().ok()
    };
    memchr::memmem::find_iter(source, UNIT).filter_map(number).fold(1, usize::max).min(MOST_UNITS)
}
