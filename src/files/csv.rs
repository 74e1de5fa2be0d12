//! A CSV file as people save it: any common separator, a title above the header, empty rows, decimal commas.

use std::borrow::Cow;
use std::cell::Cell;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use csv::StringRecord;

use super::read_text;
use crate::display::printable;
use crate::pattern;

const SEPARATORS: [u8; 4] = *b",;\t|";
/// Rows that may stand above the header.
const MOST_TITLE_ROWS: usize = 50;
const MOST_COLUMNS: usize = 4096;

pub struct Table {
    path: PathBuf,
    text: String,
    separator: u8,
    /// Where the first row below the header starts.
    body: usize,
    pub header: Vec<String>,
}

pub struct Row<'a> {
    table: &'a Table,
    cells: &'a StringRecord,
    /// The decimal marks seen so far in the file: point, comma.
    marks: &'a Cell<(bool, bool)>,
}

fn records(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes())
}

impl Table {
    /// The header is the first row that has a `test` column and all of `required`.
    pub fn open(path: &Path, required: &[&str]) -> Result<Self> {
        let text = read_text(path)?;
        let required = [&["test"], required].concat();
        let mut candidates = Vec::new();
        for separator in SEPARATORS {
            let mut reader = records(&text, separator);
            let mut cells = StringRecord::new();
            for _ in 0..MOST_TITLE_ROWS {
                if !reader.read_record(&mut cells)? {
                    break;
                }
                if required.iter().all(|name| cells.iter().any(|cell| cell.trim().eq_ignore_ascii_case(name))) {
                    let header: Vec<String> = cells.iter().map(|cell| cell.trim().to_owned()).collect();
                    candidates.push((header, separator, reader.position().byte() as usize));
                    break;
                }
            }
        }
        let (mut header, separator, body) =
            candidates.into_iter().rev().max_by_key(|(header, ..)| header.len()).with_context(|| {
                format!("{} has no header row that names the columns {}: add one", path.display(), required.join(", "))
            })?;
        header.truncate(header.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1));
        ensure!(header.len() <= MOST_COLUMNS, "{} has more than {MOST_COLUMNS} columns", path.display());
        for (place, name) in header.iter().enumerate() {
            let is_repeat =
                !name.is_empty() && header[..place].iter().any(|earlier| earlier.eq_ignore_ascii_case(name));
            ensure!(
                !is_repeat,
                "{}: the header has the column `{}` twice: remove one",
                path.display(),
                printable(name)
            );
        }
        Ok(Self { path: path.into(), text, separator, body, header })
    }

    pub fn column(&self, name: &str) -> Option<usize> {
        self.header.iter().position(|column| column.eq_ignore_ascii_case(name))
    }

    /// A column that [`Table::open`] required.
    pub fn required(&self, name: &str) -> usize {
        self.column(name).unwrap_or_default()
    }

    /// Visits the rows that are not empty. Any error gets the file and the line.
    pub fn each_row(&self, mut visit: impl FnMut(&Row<'_>) -> Result<()>) -> Result<()> {
        let mut reader = records(&self.text[self.body..], self.separator);
        let mut cells = StringRecord::new();
        let marks = Cell::default();
        let width = self.header.len();
        let is_blank = |cell: &str| cell.trim_start().is_empty();
        while reader.read_record(&mut cells)? {
            if cells.iter().all(is_blank) {
                continue;
            }
            let visited = if cells.len() == width || (cells.len() > width && cells.iter().skip(width).all(is_blank)) {
                visit(&Row { table: self, cells: &cells, marks: &marks })
            } else {
                Err(anyhow!("the row has {} cells and the header has {width}: make them match", cells.len()))
            };
            visited.with_context(|| format!("{}, line {}", self.path.display(), self.line_of(&cells)))?;
        }
        Ok(())
    }

    fn line_of(&self, cells: &StringRecord) -> usize {
        let start = self.body + cells.position().map_or(0, |position| position.byte() as usize);
        let blank = self.text[start..].bytes().take_while(|byte| matches!(byte, b'\r' | b'\n')).count();
        pattern!("\r\n?|\n").find_iter(&self.text[..start + blank]).count() + 1
    }
}

fn is_formula(name: &str) -> bool {
    name.trim_start_matches('\'').starts_with(['=', '+', '-', '@'])
}

/// A name that a spreadsheet will show, and not run.
pub fn as_text(name: &str) -> Cow<'_, str> {
    if is_formula(name) { format!("'{name}").into() } else { name.into() }
}

/// Undoes the quote that keeps a spreadsheet from running a name as a formula.
pub fn from_text(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|name| is_formula(name)).unwrap_or(cell)
}

impl Row<'_> {
    pub fn text(&self, column: usize) -> &str {
        self.cells[column].trim()
    }

    pub fn name(&self, column: usize) -> Result<&str> {
        let name = from_text(self.text(column));
        ensure!(!name.is_empty(), "the `{}` cell is empty: fill it in, or remove the row", self.table.header[column]);
        ensure!(!name.bytes().any(|byte| matches!(byte, b'\n' | b'\r')), "a name spans lines: is a quote left open?");
        Ok(name)
    }

    /// Small enough for the single precision that vectors are held in.
    #[inline]
    pub fn number(&self, column: usize) -> Result<f64> {
        // Counts are nearly all that a large file holds.
        match self.cells[column].parse::<u32>() {
            Ok(count) => Ok(count.into()),
            Err(_) => self.decimal(column),
        }
    }

    fn decimal(&self, column: usize) -> Result<f64> {
        let (text, name) = (self.text(column), &self.table.header[column]);
        let (point, comma) = self.marks.get();
        let (has_point, has_comma) =
            text.bytes().fold((false, false), |(point, comma), byte| (point | (byte == b'.'), comma | (byte == b',')));
        self.marks.set((point || has_point, comma || has_comma));
        let parsed = if has_comma { text.replace(',', ".").parse::<f64>() } else { text.parse() };
        let Some(number) = parsed.ok().filter(|number| number.abs() < 1e30) else {
            ensure!(!text.is_empty(), "`{name}` is missing: give a number");
            bail!(
                "`{name}` is `{:.40}`: give a plain finite number, such as 1234.5, or remove the column",
                printable(text)
            );
        };
        // Spreadsheets that separate by semicolons do so because their decimal mark is the comma.
        let may_be_thousands =
            || self.table.separator != b';' && pattern!("^-?[1-9][0-9]{0,2},[0-9]{3}$").is_match(text);
        ensure!(
            self.marks.get() != (true, true) && !(has_comma && !comma && may_be_thousands()),
            "`{name}` is `{text}`, where a mark may stand for decimals or for thousands: write all numbers as 1234.5"
        );
        Ok(number)
    }

    pub fn non_negative(&self, column: usize) -> Result<f64> {
        let number = self.number(column)?;
        ensure!(number >= 0.0, "`{}` is {number}: it cannot be negative", self.table.header[column]);
        Ok(number)
    }
}
