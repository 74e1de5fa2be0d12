use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Behaviour;

/// The macro that picks one translation unit out of a program of several files.
pub const UNIT: &str = "FIRSTBUG_UNIT";
const MOST_UNITS: usize = 256;

/// Bytes in an `int` and in a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sizes {
    pub int: u8,
    pub pointer: u8,
}

impl Sizes {
    pub const X86_64: Self = Self { int: 4, pointer: 8 };
}

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub text: Vec<u8>,
    /// Where its `#include "…"` files are.
    pub include: Vec<PathBuf>,
    /// What it is known to do, and under which ABI. That stands in for a reference.
    pub known: Option<(String, Behaviour)>,
    /// A `csmith.h` to put beside it.
    pub csmith_header: Option<String>,
}

impl Program {
    /// The files that a text's `#include` lines name.
    pub fn included(text: &[u8]) -> impl Iterator<Item = &str> {
        memchr::memmem::find_iter(text, b"include").filter_map(|at| {
            let name = text[at + "include".len()..].trim_ascii_start();
            let name = name.strip_prefix(b"\"").or(name.strip_prefix(b"<"))?;
            let end = name.iter().take(4096).position(|byte| b"\">\n".contains(byte))?;
            text[..at].trim_ascii_end().ends_with(b"#").then(|| str::from_utf8(&name[..end]).ok())?
        })
    }

    /// One text for a program of several files, so that it is stored, copied and reduced like any other.
    pub fn join_units(mut units: Vec<String>) -> Result<String, String> {
        let guarded =
            |(text, unit): (&String, usize)| format!("#if !defined {UNIT} || {UNIT} == {unit}\n{text}#endif\n");
        match units.len() {
            1 => Ok(units.remove(0)),
            ..=MOST_UNITS => Ok(units.iter().zip(1..).map(guarded).collect()),
            _ => Err(format!("it wrote more than {MOST_UNITS} C files")),
        }
    }

    /// How many translation units it has. Each is compiled apart.
    pub fn units(&self) -> usize {
        let number = |at: usize| {
            let rest = self.text[at + UNIT.len()..].trim_ascii_start().strip_prefix(b"==")?.trim_ascii_start();
            str::from_utf8(rest.split(|byte| !byte.is_ascii_digit()).next()?).ok()?.parse().ok()
        };
        memchr::memmem::find_iter(&self.text, UNIT).filter_map(number).fold(1, usize::max).min(MOST_UNITS)
    }

    /// The same surroundings with another text.
    pub fn with_text(&self, text: impl Into<Vec<u8>>) -> Self {
        Self { text: text.into(), include: self.include.clone(), ..Self::default() }
    }
}
