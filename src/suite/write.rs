use std::fs::File;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

use super::{Incidence, Suite};
use crate::files::csv::as_text;

pub fn write_vectors(suite: &Suite, out: impl Write) -> Result<()> {
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    writer.serialize(("test", &suite.vectors.columns))?;
    for (name, row) in suite.tests.iter().zip(suite.vectors.values.rows()) {
        // Vectors of our own making are counts.
        writer.serialize((as_text(name), row.iter().map(|count| *count as u32).collect::<Vec<_>>()))?;
    }
    Ok(writer.flush()?)
}

fn write_tests(suite: &Suite, out: File) -> Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(["test", "seconds"].into_iter().chain((!suite.calls.is_empty()).then_some("calls")))?;
    for (test, name) in suite.tests.iter().enumerate() {
        let seconds = format!("{:.6}", suite.seconds[test].as_secs_f64());
        writer.write_record(
            [as_text(name).into_owned(), seconds].into_iter().chain(suite.calls.get(test).map(f64::to_string)),
        )?;
    }
    Ok(writer.flush()?)
}

fn write_incidence(suite: &Suite, column: &str, incidence: &Incidence, out: File) -> Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(["test", column])?;
    for (test, name) in suite.tests.iter().enumerate() {
        for item in incidence.of(test) {
            writer.write_record([&*as_text(name), &*as_text(incidence.names.get(*item as usize))])?;
        }
    }
    Ok(writer.flush()?)
}

/// Writes every part that the suite has.
pub fn write(suite: &Suite, folder: &Path) -> Result<()> {
    let file = |name: &str, fill: &dyn Fn(File) -> Result<()>| {
        let path = folder.join(name);
        File::create(&path)
            .map_err(Into::into)
            .and_then(fill)
            .with_context(|| format!("cannot write {}", path.display()))
    };
    file("tests.csv", &|out| write_tests(suite, out))?;
    file("faults.csv", &|out| write_incidence(suite, "fault", &suite.faults, out))?;
    file("vectors.csv", &|out| write_vectors(suite, out))?;
    if !suite.coverage.names.is_empty() {
        file("coverage.csv", &|out| write_incidence(suite, "unit", &suite.coverage, out))?;
    }
    Ok(())
}
