//! Reads a SOURCE: a campaign, a suite folder, or a folder of C files.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use crate::config::{Config, Features};
use crate::generate::c_files;
use crate::model::{Matrix, Suite, Vectors};
use crate::store::Store;
use crate::suite::{self, Needs};
use crate::vectors;

pub fn load(path: &Path, needs: Needs, config: &Config) -> Result<Suite> {
    ensure!(path.is_dir(), "{} is not a folder: give a campaign or a suite folder", path.display());
    let suite = if Store::exists(path) {
        Store::open(path)?.suite(needs)?
    } else if suite::is_suite(path) {
        suite::read(path, needs)?
    } else {
        ensure!(
            !(needs.seconds || needs.faults || needs.coverage),
            "{} is no campaign and has no tests.csv, so the tests' times are unknown: give a campaign or a suite folder",
            path.display()
        );
        let files: Vec<_> = c_files(path)?.into_iter().map(|name| (path.join(&name), name)).collect();
        of_files(&files, needs, config.order.features)?
    };
    if let Some(features) = config.order.features.filter(|_| needs.vectors) {
        ensure_features(&suite, features)?;
    }
    Ok(suite)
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
    if needs.texts {
        suite.texts = vec![Vec::new(); files.len()];
        files.iter().zip(&mut suite.texts).try_for_each(|((path, _), text)| read(path, text).map(drop))?;
    }
    Ok(suite)
}
