use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::{FILES, Incidence, Matrix, Names, Needs, Suite, Vectors};
use crate::display::printable;
use crate::files::csv::{Row, Table, from_text};
use crate::files::read_text;
use crate::pattern;

/// Keeps the sum over any suite within a `Duration`.
const MOST_SECONDS: f64 = 1e9;

pub fn is_suite(folder: &Path) -> bool {
    FILES.iter().any(|file| folder.join(file).exists())
}

/// Texts are no part of a suite folder, and are not filled in.
pub fn read(folder: &Path, needs: Needs) -> Result<Suite> {
    let open = |file: &str, required: &[&str], cure: &str| {
        ensure!(folder.join(file).exists(), "{} has no {file}: {cure}", folder.display());
        Table::open(&folder.join(file), required)
    };
    let mut suite = Suite::default();
    // Vectors alone are enough to name the tests.
    let is_listed = needs.seconds || folder.join("tests.csv").exists() || !folder.join("vectors.csv").exists();
    if is_listed {
        let required: &[&str] = if needs.seconds { &["seconds"] } else { &[] };
        read_tests(&open("tests.csv", required, "add one with the columns test,seconds")?, &mut suite)?;
    }
    if needs.vectors || !is_listed {
        read_vectors(&open("vectors.csv", &[], "write one with `firstbug vectors`")?, is_listed, &mut suite)
            .with_context(|| format!("cannot use the vectors of {}", folder.display()))?;
    }
    ensure_no_summary_row(&suite).with_context(|| format!("cannot use {}", folder.display()))?;
    if needs.faults {
        read_faults(&open("faults.csv", &["fault"], "add one with the columns test,fault")?, &mut suite)?;
    }
    if needs.coverage {
        let table = open("coverage.csv", &["unit"], "this order needs coverage; add one with the columns test,unit")?;
        suite.coverage = read_incidence(&table, "unit", &suite.tests, |_, _| Ok(()))?;
    }
    Ok(suite)
}

/// A spreadsheet's last row may sum the others up. Its name gives it away, and its time where there are times.
fn ensure_no_summary_row(suite: &Suite) -> Result<()> {
    let Some(name) = suite.len().checked_sub(1).map(|last| suite.tests.get(last)) else { return Ok(()) };
    let sums_up = suite.seconds.split_last().is_none_or(|(last, others)| {
        let sum = others.iter().sum::<Duration>().as_secs_f64();
        let is_near = |value: f64| (last.as_secs_f64() - value).abs() <= 0.01 * value + 0.5;
        !others.is_empty() && (is_near(sum) || is_near(sum / others.len() as f64))
    });
    ensure!(
        !(sums_up && pattern!(r"(?i)^(?:grand |sub)?(?:totals?|sum|summe|gesamt|average|mean):?$").is_match(name)),
        "the last row, `{name}`, seems to sum up the others and not to be a test: remove it, or rename the test"
    );
    Ok(())
}

fn add_test(tests: &mut Names, name: &str) -> Result<usize> {
    let (test, is_new) = tests.insert(name);
    ensure!(is_new, "the test `{}` is listed twice: give each test one row", printable(name));
    Ok(test)
}

fn find_test(tests: &Names, name: &str) -> Result<usize> {
    tests.find(name).with_context(|| {
        format!("the suite has no test `{}`: correct the name, or list it in tests.csv", printable(name))
    })
}

fn read_tests(table: &Table, suite: &mut Suite) -> Result<()> {
    let (test, seconds, calls) = (table.required("test"), table.column("seconds"), table.column("calls"));
    let (mut names, mut ends) = (String::new(), Vec::new());
    table.each_row(|row| {
        names += row.name(test)?;
        ends.push(names.len());
        if let Some(seconds) = seconds {
            let seconds = row.non_negative(seconds)?;
            ensure!(seconds <= MOST_SECONDS, "`seconds` is {seconds}: a test may take at most {MOST_SECONDS}");
            suite.seconds.push(Duration::from_nanos((seconds * 1e9).round() as u64));
        }
        if let Some(calls) = calls {
            suite.calls.push(if row.text(calls).is_empty() { 0.0 } else { row.non_negative(calls)? });
        }
        Ok(())
    })?;
    match Names::from_distinct(names, ends) {
        Some(tests) => suite.tests = tests,
        // Once more, to find the line.
        None => table.each_row(|row| add_test(&mut suite.tests, row.name(test)?).map(drop))?,
    }
    Ok(())
}

fn read_vectors(table: &Table, is_listed: bool, suite: &mut Suite) -> Result<()> {
    let test = table.required("test");
    // pandas and R write their row numbers as a column without a name.
    let is_feature = |column: &usize| *column != test && !["", "Unnamed: 0"].contains(&table.header[*column].as_str());
    let features: Vec<usize> = (0..table.header.len()).filter(is_feature).collect();
    ensure!(!features.is_empty(), "vectors.csv has no column but `test`: add one for each feature");
    let width = features.len();
    let mut values = vec![0.0; suite.len() * width];
    let mut has_row = vec![false; suite.len()];
    let mut next = 0;
    table.each_row(|row| {
        let name = row.name(test)?;
        let test = match is_listed {
            // The rows are usually in the order of tests.csv, which saves a look-up.
            true if next < suite.len() && suite.tests.get(next) == name => next,
            true => find_test(&suite.tests, name)?,
            false => add_test(&mut suite.tests, name)?,
        };
        next = test + 1;
        has_row.resize(suite.len(), false);
        values.resize(suite.len() * width, 0.0);
        ensure!(
            !std::mem::replace(&mut has_row[test], true),
            "the test `{}` has two rows: remove one",
            printable(name)
        );
        for (value, column) in values[test * width..].iter_mut().zip(&features) {
            *value = row.number(*column)? as f32;
        }
        Ok(())
    })?;
    if let Some(test) = has_row.iter().position(|has_row| !has_row) {
        anyhow::bail!("vectors.csv has no row for the test `{}`: add one", printable(suite.tests.get(test)));
    }
    let columns = features.iter().map(|column| table.header[*column].clone()).collect();
    suite.vectors = Vectors { columns, values: Matrix::from_values(suite.len(), width, values) };
    Ok(())
}

fn read_incidence(
    table: &Table,
    item: &str,
    tests: &Names,
    mut also: impl FnMut(&Row<'_>, usize) -> Result<()>,
) -> Result<Incidence> {
    let (test_column, item_column) = (table.required("test"), table.required(item));
    let (mut items, mut pairs) = (Names::default(), Vec::new());
    let mut test = 0;
    table.each_row(|row| {
        let name = row.name(test_column)?;
        // One test's rows usually stand together.
        if tests.is_empty() || tests.get(test) != name {
            test = find_test(tests, name)?;
        }
        let item = items.insert(row.name(item_column)?).0;
        pairs.push((test as u32, item as u32));
        also(row, item)
    })?;
    Ok(Incidence::new(items, tests.len(), pairs))
}

fn read_faults(table: &Table, suite: &mut Suite) -> Result<()> {
    let column = table.column("severity");
    let mut severities: Vec<Option<f64>> = Vec::new();
    suite.faults = read_incidence(table, "fault", &suite.tests, |row, fault| {
        severities.resize(severities.len().max(fault + 1), None);
        if let Some(column) = column.filter(|column| !row.text(*column).is_empty()) {
            let severity = row.non_negative(column)?;
            let earlier = *severities[fault].get_or_insert(severity);
            ensure!(
                earlier == severity,
                "this fault has the severity {earlier} on an earlier line: give it one severity"
            );
        }
        Ok(())
    })?;
    suite.severities = severities.into_iter().map(|severity| severity.unwrap_or(1.0)).collect();
    Ok(())
}

/// One test name a line. It may leave tests out.
pub fn read_order(path: &Path, tests: &Names) -> Result<Vec<usize>> {
    let text = read_text(path)?.replace("\r\n", "\n");
    let mut is_placed = vec![false; tests.len()];
    let mut order = Vec::new();
    for (line, name) in text.split(['\n', '\r']).map(str::trim).enumerate().filter(|(_, name)| !name.is_empty()) {
        let found = tests.find(name);
        // What a spreadsheet adds to a column of names: a header, and quotes.
        if found.is_none() && order.is_empty() && name.eq_ignore_ascii_case("test") {
            continue;
        }
        let unquoted = name.strip_prefix('"').and_then(|name| name.strip_suffix('"')).unwrap_or(name);
        let place = || format!("{}, line {}", path.display(), line + 1);
        let test = found.map_or_else(|| find_test(tests, from_text(unquoted)), Ok).with_context(place)?;
        let is_repeat = std::mem::replace(&mut is_placed[test], true);
        ensure!(!is_repeat, "{}: the test `{}` is listed twice: remove one", place(), printable(name));
        order.push(test);
    }
    ensure!(!order.is_empty(), "{} is empty: it must name at least one test, one a line", path.display());
    Ok(order)
}
