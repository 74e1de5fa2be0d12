//! The man pages and the shell completions, both made from the definitions of the commands.

use std::path::PathBuf;

use anyhow::Result;
use clap::CommandFactory;

use super::{Cli, print};
use crate::files::{ensure_replaceable, replace};

#[derive(clap::Args)]
pub struct ManArguments {
    /// Write a page for each command into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct CompletionArguments {
    shell: clap_complete::Shell,
}

pub fn man(arguments: ManArguments) -> Result<()> {
    if let Some(folder) = arguments.out {
        let drafts = tempfile::tempdir()?;
        clap_mangen::generate_to(Cli::command(), &drafts)?;
        for page in std::fs::read_dir(&drafts)? {
            let (draft, path) = page.map(|page| (page.path(), folder.join(page.file_name())))?;
            ensure_replaceable(&path, ".TH firstbug")?;
            replace(&path, &std::fs::read(draft)?, None)?;
        }
        return Ok(());
    }
    let mut page = Vec::new();
    clap_mangen::Man::new(Cli::command()).render(&mut page)?;
    print(page)
}

pub fn completions(arguments: CompletionArguments) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut Cli::command(), "firstbug", &mut script);
    print(script)
}
