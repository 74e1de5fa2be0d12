//! Reads a SOURCE: a campaign, a suite folder, or a folder of C files.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::flags::{BuildFlag, CoverageFlags};
use crate::case::TestCase;
use crate::config::{Config, Features};
use crate::generate::{Generators, c_files};
use crate::process::{RunnerPool, scratch};
use crate::store::Store;
use crate::suite::{self, Needs};
use crate::suite::{Matrix, Suite, Vectors};
use crate::{coverage, orders, vectors};

pub struct Source<'a> {
    pub path: &'a Path,
    pub config: &'a Config,
    pub coverage: &'a CoverageFlags,
    pub build: BuildFlag,
}

impl Source<'_> {
    /// What a campaign or a suite folder can give at no great cost.
    pub fn offers(&self) -> Result<Needs> {
        let (vectors, coverage) = if Store::exists(self.path) {
            (true, self.build.open(self.path)?.has_coverage()?)
        } else {
            (self.path.join("vectors.csv").exists(), self.path.join("coverage.csv").exists())
        };
        Ok(Needs { vectors, coverage: coverage || self.coverage.lcov.is_some(), ..Needs::OUTCOMES })
    }

    pub fn load(&self, needs: Needs) -> Result<Suite> {
        let (path, features) = (self.path, self.config.order.features);
        ensure!(path.is_dir(), "{} is not a folder: give a campaign or a suite folder", path.display());
        let lcov = self.coverage.lcov.as_ref().filter(|_| needs.coverage);
        let stored = Needs { coverage: needs.coverage && lcov.is_none(), ..needs };
        let mut suite = if Store::exists(path) {
            let store = self.build.open(path)?;
            ensure!(
                !stored.coverage || store.has_coverage()?,
                "this order needs coverage, which the campaign lacks for some or all of its programs: run it with \
                 --coverage and an optimising GCC or Clang, let `firstbug distil` collect it, or give --lcov"
            );
            store.suite(stored)?
        } else if suite::is_suite(path) {
            suite::read(path, stored)?
        } else {
            ensure!(
                !(needs.seconds || needs.faults || needs.coverage),
                "{} is no campaign and has no tests.csv, so the tests' times are unknown: give a campaign or a suite folder",
                path.display()
            );
            let files: Vec<_> = c_files(path)?.into_iter().map(|name| (path.join(&name), name)).collect();
            of_files(&files, needs, features)?
        };
        if let Some(folder) = lcov {
            coverage::read_tracefiles(folder, self.coverage.lcov_level.unwrap_or_default(), &mut suite)?;
        }
        if let Some(features) = features.filter(|_| needs.vectors) {
            ensure_features(&suite, features)?;
        }
        if needs.texts {
            suite.texts = self.texts(&suite)?;
        }
        Ok(suite)
    }

    /// For the edit distance. Their sizes say first whether it is worth fetching them.
    pub fn texts(&self, suite: &Suite) -> Result<Vec<Vec<u8>>> {
        if Store::exists(self.path) {
            let store = self.build.open(self.path)?;
            let (setup, mut records) = (store.setup()?, store.records()?);
            // The campaign may have gone on since the suite was read.
            records.retain(|record| suite.tests.find(&record.origin.name).is_some());
            orders::ensure_affordable(
                &records.iter().map(|record| record.bytes).collect::<Vec<_>>(),
                &self.config.order,
            )?;
            let mut runners = RunnerPool::start(&scratch::temporary_folder(), self.config.jobs())?;
            let generator = Generators::reopen(&setup.config, &setup.identity, runners.first())?;
            return runners.map(&records, |runner, record| {
                Ok(generator.fetch(runner, &record.origin)?.unwrap_or_default().source)
            });
        }
        let find = |name: &str| {
            let places = [self.path.join(name), self.path.join(format!("{name}.c")), name.into()];
            places.into_iter().find(|place| place.is_file()).with_context(|| {
                format!(
                    "iarp needs the programs' texts, and the test `{name}` names no file in {}",
                    self.path.display()
                )
            })
        };
        let paths = suite.tests.iter().map(find).collect::<Result<Vec<_>>>()?;
        let sizes = paths.iter().map(|path| Ok(path.metadata()?.len())).collect::<Result<Vec<_>>>()?;
        orders::ensure_affordable(&sizes, &self.config.order)?;
        paths.iter().map(|path| Ok(TestCase::read(Default::default(), path)?.source)).collect()
    }
}

pub fn ensure_features(suite: &Suite, features: Features) -> Result<()> {
    let has = |wanted: &String| suite.vectors.columns.iter().any(|column| column.eq_ignore_ascii_case(wanted));
    let missing = vectors::columns(features)
        .into_iter()
        .find(|column| !vectors::includes(Features::Plain, column) && !has(column));
    missing.map_or(Ok(()), |column| {
        anyhow::bail!("the stored vectors lack `{column}`: make them with `--features rich`, on `run` or on `vectors`")
    })
}

/// From each file's path and its name as a test.
pub fn of_files(files: &[(PathBuf, String)], needs: Needs, features: Option<Features>) -> Result<Suite> {
    let features = features.unwrap_or(Features::Plain);
    // Each thread reads into one buffer, which stays in its cache.
    let read = |path: &Path, text: &mut Vec<u8>| {
        text.clear();
        let read = std::fs::File::open(path).and_then(|mut file| std::io::Read::read_to_end(&mut file, text));
        read.with_context(|| format!("cannot read {}", path.display()))
    };
    let mut suite = Suite { tests: files.iter().map(|(_, name)| name).collect(), ..Suite::default() };
    if needs.vectors {
        let columns = vectors::columns(features);
        let mut values = vec![0.0; files.len() * columns.len()];
        values.par_chunks_mut(columns.len()).zip(files).try_for_each_init(Vec::new, |text, (row, (path, _))| {
            read(path, text)?;
            row.iter_mut().zip(vectors::vectorise(text, features)).for_each(|(value, count)| *value = count as f32);
            anyhow::Ok(())
        })?;
        suite.vectors = Vectors { values: Matrix::from_values(files.len(), columns.len(), values), columns };
    }
    Ok(suite)
}
