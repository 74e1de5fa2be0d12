use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::flags::ViewFlags;
use super::{print, print_json};
use crate::bugs::read_known_bugs;
use crate::compilers::shell_words;
use crate::display::{counted, printable, spoken};
use crate::oracle::Verdict;
use crate::report::PAGE;
use crate::store::{Status, Store};

#[derive(clap::Args)]
pub struct Arguments {
    /// The campaign's folder
    #[arg(default_value = "firstbug-out")]
    dir: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    view: ViewFlags,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let known = read_known_bugs(&arguments.view.load()?)?;
    let status = Store::open(&arguments.dir)?.with_known_bugs(known).status()?;
    if arguments.json { print_json(&status) } else { print(summary(&arguments.dir, &status)) }
}

/// Also what `run` closes with.
pub fn summary(folder: &Path, status: &Status) -> String {
    let time = |seconds: f64| spoken(Duration::from_secs_f64(seconds));
    let mut text = status.changes().map_or(String::new(), |changes| changes + "\n");
    text += &format!(
        "{} in {} ({:.1} a minute), with {} of CPU time\n",
        counted(status.programs as usize, "program"),
        time(status.wall_seconds),
        status.programs_a_minute(),
        time(status.cpu_seconds)
    );
    for verdict in Verdict::ALL.map(Verdict::name).into_iter().filter(|verdict| status.verdicts[verdict] > 0) {
        text += &format!("{:8} {verdict}\n", status.verdicts[verdict]);
        for (reason, count) in status.reasons.get(verdict).into_iter().flatten() {
            let quote = status.quotes.get(reason).map_or(String::new(), |quote| format!(", such as: {quote}"));
            text += &format!("{:11}{count}: {}\n", "", printable(&format!("{reason}{quote}")));
        }
    }
    if folder.join("inconclusive").exists() {
        text += &format!("Inconclusive programs are kept in {}.\n", folder.join("inconclusive").display());
    }
    if folder.join(PAGE).exists() {
        text += &format!("The report is {}.\n", folder.join(PAGE).display());
    }
    if status.untested.is_some() {
        return text + &format!("Nothing was tested. The campaign is in {}.\n", folder.display());
    }
    if status.bugs.is_empty() {
        return text + &format!("No bug found. The campaign is in {}.\n", folder.display());
    }
    text += &format!("{} found:\n", counted(status.bugs.len(), "bug"));
    for bug in &status.bugs {
        let sometimes =
            if bug.is_intermittent() { format!(", in {:.0}% of tries", bug.rate * 100.0) } else { String::new() };
        text += &format!(
            "\n  {}\n    {} with {}{sometimes}\n    {}; first at position {}, after {} ({} of CPU time)\n    {}\n",
            printable(&bug.title) + &status.marks_of(bug),
            bug.kind,
            bug.failing.join(", "),
            counted(bug.programs as usize, "program"),
            bug.first_position,
            time(bug.first_seconds),
            time(bug.first_cpu_seconds),
            bug.folder.display()
        );
    }
    if status.bugs.iter().any(|bug| bug.needs_attention() && !bug.folder.join("report.md").exists()) {
        text += &format!(
            "\n`firstbug triage {}` reduces them and writes the reports.\n",
            shell_words(&[folder.to_string_lossy()])
        );
    }
    text
}
