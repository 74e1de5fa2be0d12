//! The settings of the `native` generator.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

const MOST_TESTS: u32 = 10_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct NativeSettings {
    /// How many tests one program holds.
    pub tests: u32,
    /// Without one, each test draws its own.
    pub theme: Option<Theme>,
    /// Those that the expected results hold on. Empty: those of the campaign's compilers, or else x86_64's.
    pub abis: Vec<Abi>,
}

impl Default for NativeSettings {
    fn default() -> Self {
        Self { tests: 100, theme: None, abis: Vec::new() }
    }
}

impl NativeSettings {
    pub(super) fn validate(&self) -> Result<()> {
        ensure!((1..=MOST_TESTS).contains(&self.tests), "native.tests must be from 1 to {MOST_TESTS}");
        ensure!(self.abis.iter().all(Abi::is_modelled), "in native.abis, int must be 2 or 4 bytes, and long 4 or 8");
        Ok(())
    }
}

/// The constructs that a test is mostly made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Theme {
    Expressions,
    Branches,
    Inductions,
    Arrays,
    Memory,
    Jumps,
    Vectors,
    Everything,
}

/// What the results of native tests can depend on. The default is x86_64's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Abi {
    /// In bytes.
    pub int: u8,
    pub long: u8,
    pub signed_char: bool,
    pub signed_bit_fields: bool,
    pub little_endian: bool,
}

impl Default for Abi {
    fn default() -> Self {
        Self { int: 4, long: 8, signed_char: true, signed_bit_fields: true, little_endian: true }
    }
}

impl Abi {
    pub fn is_modelled(&self) -> bool {
        matches!((self.int, self.long), (2 | 4, 4 | 8))
    }
}
