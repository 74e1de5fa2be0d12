//! A bug's folder: the program, its headers, the logs and the script.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result};

use super::script;
use crate::c::{Exit, Outcome};
use crate::case::copy_headers;
use crate::compilers::{ConfigurationId, SOURCE, Toolchain};
use crate::execute::Subject;
use crate::oracle::{Evidence, Finding};

/// One bug, as one program showed it.
#[derive(Clone, Copy)]
pub struct Reproducer<'a> {
    pub subject: Subject<'a>,
    pub evidence: &'a Evidence,
    pub finding: &'a Finding,
}

impl Reproducer<'_> {
    /// Drafted under `scratch`, so that each file appears whole, and the program last.
    pub fn write(&self, folder: &Path, scratch: &Path) -> Result<()> {
        let write = || -> Result<()> {
            let (case, draft) = (self.subject.case, tempfile::tempdir_in(scratch)?);
            let draft = draft.path().join("bug");
            fs::create_dir_all(draft.join("include"))?;
            fs::write(draft.join(SOURCE), &case.source)?;
            copy_headers(&case.source, &self.subject.include(), &draft.join("include"))?;
            case.headers.iter().try_for_each(|header| fs::write(draft.join(&header.name), &header.text))?;
            fs::write(draft.join("failure.log"), self.log())?;
            fs::write(draft.join("reproduce.sh"), script::reproduce(self))?;
            fs::set_permissions(draft.join("reproduce.sh"), fs::Permissions::from_mode(0o755))?;
            fs::create_dir_all(folder)?;
            // Another program, or a run that was killed before it stored the finding, may have left this.
            let _ = fs::remove_dir_all(folder.join("include"));
            let _ = fs::remove_file(folder.join(script::EXPECTED));
            self.expected().map_or(Ok(()), |expected| fs::write(folder.join(script::EXPECTED), expected))?;
            let headers = case.headers.iter().map(|header| header.name.as_str());
            for name in headers.chain(["include", "failure.log", "reproduce.sh", SOURCE]) {
                fs::rename(draft.join(name), folder.join(name))?;
            }
            Ok(())
        };
        write().with_context(|| format!("cannot write {}", folder.display()))
    }

    /// For wrong code, if the interpreter knows it.
    fn expected(&self) -> Option<Vec<u8>> {
        let group = self.subject.toolchain.group_of(self.finding.failing[0]).filter(|_| self.finding.is_verified)?;
        match &self.evidence.interpreted.get(&group.reference())?.outcome {
            Outcome::Defined { stdout, exit: Exit::Status(status) } => {
                Some([stdout, format!("exit status {status}\n").as_bytes()].concat())
            }
            _ => None,
        }
    }

    fn log(&self) -> String {
        let Finding { signature, failing, rate: (shown, tries), subtests, .. } = self.finding;
        let subtests = if subtests.is_empty() { String::new() } else { format!("Subtests: {}\n", subtests.join(", ")) };
        let log = log_of(self.subject.toolchain, self.evidence, failing);
        format!("{}\nSeen in {shown} of {tries} tries.\n{subtests}{log}", signature.title())
    }
}

/// What each failing configuration said, and then the others.
pub fn log_of(toolchain: &Toolchain, evidence: &Evidence, failing: &[ConfigurationId]) -> String {
    let entry = |id: &ConfigurationId| {
        let (configuration, seen) = (&toolchain[*id], &evidence.first[id]);
        let (label, version, last) = (&configuration.label, &configuration.version, seen.trial.last());
        let mark = if failing.contains(id) { "FAILS: " } else { "" };
        let said = if seen.trial.run.is_some() || !last.succeeded() { last.log() } else { String::new() };
        format!("\n== {mark}{label} ({version}): {}, {}\n{said}", seen.result.status(), last.ending)
    };
    failing.iter().chain(evidence.first.keys().filter(|id| !failing.contains(id))).map(entry).collect()
}
