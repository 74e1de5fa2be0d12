//! Has the host's compiler preprocess a parent.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::compilers::{SOURCE, discover, resolve};
use crate::config::Config;
use crate::process::{Job, Runner};

const OUTPUT: &str = "program.i";
const TIME: Duration = Duration::from_secs(10);
/// The headers of x86's intrinsics come to about a quarter of this.
const LARGEST: u64 = 8 << 20;

pub struct Preprocessor {
    argv: Vec<String>,
    memory: u64,
}

impl Preprocessor {
    pub fn find(config: &Config) -> Result<Self> {
        let host = config.references.first().cloned().or_else(|| discover::default_compilers().into_iter().next());
        let host =
            host.context("found no host compiler to preprocess with: install GCC or Clang, or set `references`")?;
        Ok(Self { argv: resolve(&host, &config.base)?, memory: config.limits.memory() })
    }

    /// `folder` has the text's own headers. `None` if it fails.
    pub fn run(&self, runner: &mut Runner, text: &str, folder: &Path, flags: &[String]) -> Result<Option<Vec<u8>>> {
        let starting = |starts: &[&str]| -> Vec<String> {
            flags.iter().filter(|flag| starts.iter().any(|start| flag.starts_with(start))).cloned().collect()
        };
        // The flags of a target or a standard define macros, but may be ones that this compiler lacks.
        let mut attempts = vec![starting(&["-D", "-U", "-m", "-std="]), starting(&["-D", "-U"])];
        attempts.dedup();
        for flags in attempts {
            runner.start_afresh_with(SOURCE, text.as_bytes())?;
            let rest = ["-w", "-E", &format!("-I{}", folder.display()), SOURCE, "-o", OUTPUT].map(String::from);
            let mut job = Job::new([&self.argv[..], &flags, &rest].concat(), TIME, self.memory);
            job.env.push(("SOURCE_DATE_EPOCH".into(), "0".into()));
            let outcome = runner.run(&job)?;
            let output = runner.scratch().join(OUTPUT);
            if outcome.succeeded() && output.metadata().is_ok_and(|file| file.len() <= LARGEST) {
                return Ok(std::fs::read(output).ok());
            }
            runner.ensure_disk_has_room()?;
        }
        Ok(None)
    }
}
