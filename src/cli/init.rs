use std::io::Write;

use anyhow::{Context, Result, ensure};

use super::tell;
use crate::compilers::discover;
use crate::config::{DEFAULT_FILE, DEFAULT_LEVELS};

const TEMPLATE: &str = include_str!("../config/template.toml");

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_: Arguments) -> Result<()> {
    let defaults = discover::default_compilers();
    ensure!(!defaults.is_empty(), "found no compiler on PATH: install GCC and Clang (apt install gcc clang)");
    let entry = |name: &String, prefix: &str| {
        format!("\n{prefix}[[compiler]]\n{prefix}command = {name:?}\n{prefix}levels = {DEFAULT_LEVELS:?}\n")
    };
    let others = ["gcc", "clang"].into_iter().flat_map(discover::numbered).filter(|name| !defaults.contains(name));
    let entries: String =
        defaults.iter().map(|name| entry(name, "")).chain(others.map(|name| entry(&name, "# "))).collect();
    let mut file = std::fs::File::create_new(DEFAULT_FILE)
        .with_context(|| format!("cannot create {DEFAULT_FILE}; if it is there already, edit it or move it away"))?;
    file.write_all(format!("{TEMPLATE}{entries}").as_bytes())?;
    tell(&format!("Wrote {DEFAULT_FILE} for {}. Start a campaign with `firstbug run`.", defaults.join(" and ")));
    Ok(())
}
