//! `checksums.csv` in a corpus: what its programs are known to do, so that no reference has to run.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result};
use xxhash_rust::xxh3::xxh3_64;

use crate::case::{Behaviour, Recorded, TestCase};
use crate::files::csv::{Table, as_text};

pub const CHECKSUMS: &str = "checksums.csv";
const COLUMNS: [&str; 5] = ["test", "source_hash", "abi", "status", "output_hash"];

/// By test, with the hash of its text.
#[derive(Default)]
pub struct Checksums(HashMap<String, (u64, Recorded)>);

/// The letter keeps a spreadsheet from taking it for a number.
fn hash_text(hash: u64) -> String {
    format!("x{hash:016x}")
}

impl Checksums {
    pub fn read(corpus: &Path) -> Result<Self> {
        let mut checksums = Self::default();
        if !corpus.join(CHECKSUMS).exists() {
            return Ok(checksums);
        }
        let table = Table::open(&corpus.join(CHECKSUMS), &COLUMNS[1..])?;
        let [test, source, abi, status, output] = COLUMNS.map(|name| table.required(name));
        table.each_row(|row| {
            let hash = |column: usize| {
                let digits = row.text(column).trim_start_matches(['x', 'X']);
                u64::from_str_radix(digits, 16).context("a hash is damaged: remove the row, or distil again")
            };
            if !row.text(output).is_empty() {
                let behaviour = Behaviour::Ended { status: row.number(status)? as i32, output: hash(output)? };
                checksums
                    .0
                    .insert(row.name(test)?.into(), (hash(source)?, Recorded { abi: row.text(abi).into(), behaviour }));
            }
            Ok(())
        })?;
        Ok(checksums)
    }

    /// Nothing is known of a program that has been edited since.
    pub(super) fn recorded(&self, test: &str, text: &[u8]) -> Option<Recorded> {
        self.0.get(test).filter(|(source, _)| *source == xxh3_64(text)).map(|(_, recorded)| recorded.clone())
    }

    pub fn header() -> [&'static str; 5] {
        COLUMNS
    }

    pub fn row(test: &str, case: &TestCase) -> [String; 5] {
        let [abi, status, output] = match &case.recorded {
            Some(Recorded { abi, behaviour: Behaviour::Ended { status, output } }) => {
                [abi.clone(), status.to_string(), hash_text(*output)]
            }
            _ => Default::default(),
        };
        [as_text(test).into_owned(), hash_text(xxh3_64(&case.source)), abi, status, output]
    }
}
