//! Reads lcov tracefiles, one for each test.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::Covered;
use crate::display::printable;
use crate::files::read_text;
use crate::suite::{Incidence, Names, Suite};

/// Tracefiles that are held in memory at once.
const AT_ONCE: usize = 32;

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum Level {
    #[default]
    Function,
    Line,
    File,
}

/// Fills in the suite's coverage and calls from `TEST.info` in `folder`; `a.info` also serves the test `a.c`.
pub fn read_tracefiles(folder: &Path, level: Level, suite: &mut Suite) -> Result<()> {
    let read = |test: &&str| {
        let places = [folder.join(format!("{test}.info")), folder.join(test).with_extension("info")];
        let path = places.iter().find(|path| path.is_file());
        let path = path.with_context(|| format!("the test `{test}` has no tracefile: add {}", places[0].display()))?;
        parse(&read_text(path)?, level).with_context(|| format!("cannot use {}", path.display()))
    };
    let (mut units, mut pairs, mut calls) = (Names::default(), Vec::new(), Vec::new());
    for tests in suite.tests.iter().collect::<Vec<_>>().chunks(AT_ONCE) {
        for covered in tests.par_iter().map(read).collect::<Vec<_>>() {
            let covered = covered?;
            pairs.extend(covered.units.iter().map(|unit| (calls.len() as u32, units.insert(unit).0 as u32)));
            calls.push(covered.calls as f64);
        }
    }
    (suite.coverage, suite.calls) = (Incidence::new(units, suite.len(), pairs), calls);
    Ok(())
}

fn parse(text: &str, level: Level) -> Result<Covered> {
    let mut covered = Covered::default();
    let mut file = None;
    // Since lcov 2.2 a function's aliases share an index. The first names the function.
    let mut names_by_index: BTreeMap<&str, &str> = BTreeMap::new();
    for (number, line) in text.lines().enumerate() {
        let Some((key, rest)) = line.trim().split_once(':') else { continue };
        let mut fields = rest.splitn(if key == "FNDA" { 2 } else { 3 }, ',');
        let (count, name) = match (key, [fields.next(), fields.next(), fields.next()]) {
            ("SF", _) => {
                file = Some(rest);
                names_by_index.clear();
                continue;
            }
            ("FNDA", [count, name, _]) => (count, name),
            ("FNA", [Some(index), count, name]) => {
                (count, name.map(|name| *names_by_index.entry(index).or_insert(name)))
            }
            ("DA", [line, count, _]) => (count, line),
            _ => continue,
        };
        // gcov's counts can be huge, written with an exponent, or negative after a race.
        let count = count.and_then(|count| count.trim().parse::<f64>().ok()).filter(|count| count.is_finite());
        let ((count, name), file) = count.zip(name).zip(file).with_context(|| {
            format!(
                "line {} (`{:.60}`) is not a whole record within a source file: write it again with lcov",
                number + 1,
                printable(line)
            )
        })?;
        if key != "DA" {
            covered.calls = covered.calls.saturating_add(count as u64);
        }
        if count > 0.0 && level == Level::File {
            covered.units.insert(file.into());
        } else if count > 0.0 && (level == Level::Line) == (key == "DA") {
            covered.units.insert(format!("{file}:{name}"));
        }
    }
    ensure!(
        file.is_some() || text.lines().all(|line| line.trim().is_empty() || line.starts_with("TN:")),
        "it is no lcov tracefile"
    );
    Ok(covered)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn units(text: &str, level: Level) -> (Vec<String>, u64) {
        let covered = parse(text, level).unwrap();
        (covered.units.into_iter().collect(), covered.calls)
    }

    /// Both files are lcov's own output for one run of the same program.
    #[test]
    fn old_and_new_lcov_give_the_same_units_and_calls() {
        let (old, new) = (include_str!("../../tests/lcov/fnda.info"), include_str!("../../tests/lcov/fna.info"));
        assert!(old.contains("FNDA:") && new.contains("FNA:"));
        for text in [old, new, &new.replace('\n', "\r\n")] {
            assert_eq!(units(text, Level::Function), (vec!["tool.c:fold".into(), "tool.c:main".into()], 4));
            assert_eq!(units(text, Level::File).0, ["tool.c"]);
            assert_eq!(units(text, Level::Line), units(old, Level::Line));
        }
    }

    #[test]
    fn aliases_are_one_function_and_names_may_hold_commas() {
        let text = "SF:a.cc\nFNL:0,1,2\nFNA:0,0,f<1,2>\nFNA:0,5,f<3,4>\nFNDA:2,g<a,b>\nend_of_record\n";
        assert_eq!(units(text, Level::Function), (vec!["a.cc:f<1,2>".into(), "a.cc:g<a,b>".into()], 7));
    }

    #[test]
    fn damage_is_named_by_line() {
        assert!(parse("SF:a.c\nDA:1,1\nDA:2\n", Level::Line).unwrap_err().to_string().contains("line 3"));
        assert!(parse("test,unit\n", Level::Line).is_err());
    }
}
