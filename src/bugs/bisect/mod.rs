//! Finds the commit, or the ready build, that brought a bug or fixed it. `docs/bisect.md` has the method.

mod cache;
mod commits;
mod ready_builds;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use super::{Answer, Bucket, Replayed, Triage};
use crate::display::markdown_text;
use crate::process::RunnerPool;

pub use commits::{Repository, search_commits};
pub use ready_builds::search_ready_builds;

const HEADING: &str = "\n## Bisection\n";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Change {
    Brought,
    Fixed,
}

impl Change {
    /// From the answers at the two ends, each with its name.
    fn between((old, at_old): (&str, Answer), (new, at_new): (&str, Answer)) -> Result<Self> {
        match (at_old, at_new) {
            (Answer::Works, Answer::Fails) => Ok(Self::Brought),
            (Answer::Fails, Answer::Works) => Ok(Self::Fixed),
            (Answer::Fails, Answer::Fails) => bail!("the bug shows with both {old} and {new}: give an end that works"),
            (Answer::Works, Answer::Works) => {
                bail!("the bug shows with neither {old} nor {new}: give an end that has it")
            }
            (at_old, _) => {
                let end = if at_old == Answer::Unknown { old } else { new };
                bail!(
                    "cannot tell whether {end} has the bug, as it does not take its flags or fails otherwise: give another end"
                )
            }
        }
    }

    /// What the compiler does after it.
    fn answer_after(self) -> Answer {
        if self == Self::Brought { Answer::Fails } else { Answer::Works }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Suspect {
    /// A commit's hash, or a build's name.
    pub name: String,
    /// A commit's first line.
    pub subject: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bisection {
    pub change: Change,
    /// Several if those around the change could not be built or judged. The oldest comes first.
    pub suspects: Vec<Suspect>,
}

impl Bisection {
    /// As lines of a list, with `escape` applied to the text from outside.
    pub fn describe(&self, escape: fn(&str) -> String) -> String {
        let verb = if self.change == Change::Brought { "came" } else { "was fixed" };
        let which = if self.suspects.len() > 1 { " one of these, as not all could be built and judged" } else { "" };
        let line = |one: &Suspect| {
            format!("- {}\n", escape(format!("{} {}", one.name, one.subject.as_deref().unwrap_or_default()).trim_end()))
        };
        format!("The bug {verb} with{which}:\n\n{}", self.suspects.iter().map(line).collect::<String>())
    }
}

/// Gives the bug's report, if it has one, these as its last section.
pub fn add_to_report(folder: &Path, bisections: &[Bisection]) -> Result<()> {
    let path = folder.join("report.md");
    let Some(report) = std::fs::read_to_string(&path).ok().filter(|_| !bisections.is_empty()) else { return Ok(()) };
    let section: String = bisections.iter().map(|one| format!("\n{}", one.describe(markdown_text))).collect();
    let rest = report.rsplit_once(HEADING).map_or(&*report, |(rest, _)| rest);
    crate::files::replace(&path, format!("{rest}{HEADING}{section}").as_bytes(), None)
}

/// The question that a bisection asks of each compiler.
pub struct Question<'a> {
    pub triage: &'a Triage<'a>,
    pub runners: &'a mut RunnerPool,
    pub bucket: &'a Bucket,
    pub is_intermittent: bool,
    /// The compiler's path within a build, if the user gave it.
    pub compiler: Option<&'a Path>,
    pub tell: &'a dyn Fn(&str),
}

impl Question<'_> {
    /// A build may also be the compiler itself.
    fn compiler_in(&self, build: &Path) -> Option<PathBuf> {
        let failing = self.bucket.members.first().and_then(|member| self.triage.failing(member).into_iter().next());
        let names =
            failing.iter().flat_map(|one| [Path::new(&one.argv[0]).file_name(), Some(one.family.as_ref())]).flatten();
        let usual = names.flat_map(|name| [build.join("bin").join(name), build.join(name)]).chain([build.into()]);
        let places: Vec<PathBuf> = self.compiler.map_or_else(|| usual.collect(), |given| vec![build.join(given)]);
        places.into_iter().find(|place| place.is_file())
    }

    fn ask(&mut self, name: &str, compiler: &Path) -> Result<Answer> {
        let argv = [std::path::absolute(compiler)?.to_string_lossy().into_owned()];
        let replayed = self.triage.replay(self.runners, self.bucket, Some(&argv), self.is_intermittent)?;
        let (answer, words) = match replayed {
            Replayed::StillFails => (Answer::Fails, "fails"),
            Replayed::Fixed => (Answer::Works, "works"),
            Replayed::Unclear | Replayed::NotApplicable => (Answer::Unknown, "cannot be judged"),
        };
        (self.tell)(&format!("{name} {words}"));
        Ok(answer)
    }
}
