//! A bug's folder: the program, its headers, the logs and the script.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::script;
use crate::execute::Subject;
use crate::generate::copy_headers;
use crate::oracle::{Evidence, Finding};
use crate::toolchain::SOURCE;

pub const EXAMPLES_OF_A_BUG: usize = 20;
pub const INCONCLUSIVE_EXAMPLES: usize = 50;

/// One bug, as one program showed it.
#[derive(Clone, Copy)]
pub struct Exhibit<'a> {
    pub subject: Subject<'a>,
    pub evidence: &'a Evidence,
    pub finding: &'a Finding,
}

impl Exhibit<'_> {
    /// Drafted under `scratch`, so that each file appears whole, and the program last.
    pub fn write(&self, folder: &Path, scratch: &Path) -> Result<()> {
        let write = || -> Result<()> {
            let draft = tempfile::tempdir_in(scratch)?;
            let draft = draft.path().join("bug");
            fs::create_dir_all(draft.join("include"))?;
            fs::write(draft.join(SOURCE), &self.subject.program.text)?;
            copy_headers(&self.subject.program.text, Path::new(""), &self.subject.include(), &draft.join("include"))?;
            fs::write(draft.join("failure.log"), self.log())?;
            fs::write(draft.join("reproduce.sh"), script::reproduce(self))?;
            fs::set_permissions(draft.join("reproduce.sh"), fs::Permissions::from_mode(0o755))?;
            fs::create_dir_all(folder)?;
            // A run that was killed before it stored the finding may have left these.
            let _ = fs::remove_dir_all(folder.join("include"));
            for name in ["include", "failure.log", "reproduce.sh", SOURCE] {
                fs::rename(draft.join(name), folder.join(name))?;
            }
            Ok(())
        };
        write().with_context(|| format!("cannot write {}", folder.display()))
    }

    /// What each failing configuration said, and then the others.
    fn log(&self) -> String {
        let (shown, tries) = self.finding.rate;
        let mut log = format!("{}\nSeen in {shown} of {tries} tries.\n", self.finding.signature.title());
        let others = self.evidence.first.keys().filter(|index| !self.finding.failing.contains(index));
        for index in self.finding.failing.iter().chain(others) {
            let (configuration, seen) = (&self.subject.toolchain.configurations[*index], &self.evidence.first[index]);
            let (label, version, last) = (&configuration.label, &configuration.version, seen.trial.last());
            let fails = self.finding.failing.contains(index);
            log += &format!(
                "\n== {}{label} ({version}): {}, {}\n",
                if fails { "FAILS: " } else { "" },
                seen.reading.upshot(),
                last.ending
            );
            if fails || seen.trial.run.is_some() {
                log += &last.log();
            }
        }
        log
    }
}

/// Keeps a program in `folder` under its position, while there are fewer than `most`.
pub fn keep_example(folder: &Path, position: u64, text: &[u8], most: usize) -> Result<()> {
    let keep = || -> std::io::Result<()> {
        fs::create_dir_all(folder)?;
        if fs::read_dir(folder)?.count() < most {
            fs::write(folder.join(format!("{position}.c")), text)?;
        }
        Ok(())
    };
    keep().with_context(|| format!("cannot write to {}", folder.display()))
}

/// The programs that are kept in `folder`, by their positions.
pub fn examples(folder: &Path) -> Vec<(u64, PathBuf)> {
    let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|file| file.path());
    let mut examples: Vec<_> =
        files.filter_map(|file| Some((file.file_stem()?.to_str()?.parse().ok()?, file))).collect();
    examples.sort_unstable();
    examples
}
