//! One table, written as CSV for tools and as Markdown or HTML for people.

use std::path::Path;

use anyhow::{Context, Result};
use maud::{Markup, html};

use crate::display::markdown_text;
use crate::files::csv::as_text;

pub enum Cell {
    Text(String),
    /// `None` is undefined.
    Number(Option<f64>),
}

impl Cell {
    fn shown(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Number(number) => number.map_or("undefined".into(), rounded),
        }
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<Option<f64>> for Cell {
    fn from(number: Option<f64>) -> Self {
        Self::Number(number)
    }
}

impl From<f64> for Cell {
    fn from(number: f64) -> Self {
        Self::Number(Some(number))
    }
}

impl From<usize> for Cell {
    fn from(count: usize) -> Self {
        Self::Number(Some(count as f64))
    }
}

/// Four significant digits, or a whole number.
fn rounded(number: f64) -> String {
    match number.abs() {
        size if size.fract() == 0.0 || size >= 1000.0 => format!("{number:.0}"),
        size if size < 1e-4 => format!("{number:.1e}"),
        size => format!("{number:.*}", (3 - size.log10().floor() as i32).min(4) as usize),
    }
}

#[derive(Default)]
pub struct Table {
    pub header: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
}

impl Table {
    pub fn new(header: &[&str]) -> Self {
        Self { header: header.iter().map(|name| (*name).into()).collect(), rows: Vec::new() }
    }

    pub fn write_csv(&self, path: &Path) -> Result<()> {
        let write = || -> Result<()> {
            let mut writer = csv::Writer::from_path(path)?;
            writer.write_record(self.header.iter().map(|name| as_text(name).into_owned()))?;
            for row in &self.rows {
                writer.write_record(row.iter().map(|cell| match cell {
                    Cell::Text(text) => as_text(text).into_owned(),
                    Cell::Number(number) => number.map(|number| number.to_string()).unwrap_or_default(),
                }))?;
            }
            Ok(writer.flush()?)
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }

    /// All but those that have no text in any row.
    fn shown_columns(&self) -> Vec<usize> {
        let is_blank = |cell: &Cell| matches!(cell, Cell::Text(text) if text.is_empty());
        (0..self.header.len()).filter(|column| !self.rows.iter().all(|row| is_blank(&row[*column]))).collect()
    }

    fn heading(&self, column: usize) -> String {
        self.header[column].replace('_', " ")
    }

    pub fn markdown(&self) -> String {
        let shown = self.shown_columns();
        if shown.is_empty() {
            return "None.\n".into();
        }
        let line = |cell: &dyn Fn(usize) -> String| {
            format!("| {} |\n", shown.iter().map(|column| cell(*column)).collect::<Vec<_>>().join(" | "))
        };
        let rows = self.rows.iter().map(|row| line(&|column| markdown_text(&row[column].shown())));
        line(&|column| markdown_text(&self.heading(column))) + &line(&|_| "---".into()) + &rows.collect::<String>()
    }

    pub fn html(&self) -> Markup {
        let shown = self.shown_columns();
        let is_number = |column: usize| matches!(self.rows[0][column], Cell::Number(_));
        html! {
            @if shown.is_empty() { p { "None." } } @else {
                div.table { table {
                    tr { @for &column in &shown { th.number[is_number(column)] { (self.heading(column)) } } }
                    @for row in &self.rows {
                        tr { @for &column in &shown { td.number[is_number(column)] { (row[column].shown()) } } }
                    }
                } }
            }
        }
    }
}
