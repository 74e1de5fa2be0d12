use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::flags::{CompilerFlags, KnownBugsFlag, SettingFlags};
use super::{Found, print, print_json, tell};
use crate::bugs::read_known_bugs;
use crate::case::TestCase;
use crate::compilers::{ConfigurationId, Toolchain};
use crate::display::printable;
use crate::execute::{Look, Subject, TrialSettings, examine};
use crate::generate::runtime;
use crate::oracle::{Evidence, explaining_line};
use crate::process::{RunnerPool, scratch};

/// How much of a line is shown, and how much of that comes before a difference in it.
const WIDTH: usize = 100;
const CONTEXT: usize = 40;

#[derive(clap::Args)]
pub struct Arguments {
    /// A C program
    file: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    compilers: CompilerFlags,
    #[command(flatten)]
    known: KnownBugsFlag,
    #[command(flatten)]
    settings: SettingFlags,
}

pub fn run(arguments: Arguments) -> Result<Found> {
    let config = arguments.settings.load_with_default_file(|config| {
        arguments.compilers.apply(config);
        arguments.known.apply(config);
    })?;
    let known = read_known_bugs(&config)?.unwrap_or_default();
    let case = TestCase::read(Default::default(), &arguments.file)?;
    let scratch = config.scratch.clone().unwrap_or_else(scratch::temporary_folder);
    let mut runners = RunnerPool::start(&scratch, config.jobs().min(32))?;
    let toolchain = Toolchain::set_up(&config, runtime::prelude(&config, &case.outside_headers())?, &mut runners)?;
    let subject = Subject { toolchain: &toolchain, case: &case, settings: TrialSettings::of(&config) };
    let look = examine(&mut runners, subject, &|_| false)?.looks.swap_remove(0);
    toolchain.sanitizer_warning().inspect(|warning| tell(warning));
    let findings = &look.judgement.findings;
    let mut failing: Vec<ConfigurationId> = findings.iter().flat_map(|finding| finding.failing.clone()).collect();
    failing.sort_unstable();
    if arguments.json {
        let bugs = findings.iter().map(|finding| {
            let (signature, (shown, tries)) = (&finding.signature, finding.rate);
            json!({"id": signature.id(), "kind": signature.kind, "title": signature.title(), "subtests": finding.subtests,
                   "failing": toolchain.labels(&finding.failing), "rate": shown as f64 / tries as f64})
        });
        print_json(&json!({"verdict": look.judgement.verdict(), "failing": toolchain.labels(&failing),
                           "reason": look.judgement.reason().map(ToString::to_string), "bugs": bugs.collect::<Vec<_>>()}))?;
    } else {
        print(describe(&look, &toolchain, &failing))?;
    }
    Ok(if findings.iter().all(|finding| known.has(&finding.signature)) { Found::NoBug } else { Found::Bug })
}

fn describe(Look { evidence, judgement, .. }: &Look, toolchain: &Toolchain, failing: &[ConfigurationId]) -> String {
    let reason = judgement.reason().map_or(String::new(), |reason| format!(": {reason}"));
    let mut text = format!("{}{reason}\n", judgement.verdict());
    for finding in &judgement.findings {
        let (shown, tries) = finding.rate;
        text += &format!("  {} (in {shown} of {tries} tries)\n", finding.signature.title());
        if !finding.subtests.is_empty() {
            text += &format!("    in the subtests {}\n", printable(&finding.subtests.join(", ")));
        }
    }
    if let Some(doubt) = judgement.doubt.as_ref().filter(|_| !judgement.findings.is_empty()) {
        text += &format!("  also inconclusive: {doubt}\n");
    }
    let difference = first_difference(evidence);
    text += &difference.map_or("\n".into(), |(line, _)| format!("\nThe outputs first differ in line {}:\n", line + 1));
    for (id, seen) in &evidence.first {
        let last = seen.trial.last();
        let said = match (&seen.trial.run, difference) {
            (Some(run), Some((line, column))) => {
                run.stdout.lines().nth(line).map(|line| line.chars().skip(column.saturating_sub(CONTEXT)).collect())
            }
            (Some(run), None) => run.stdout.lines().last().map(String::from),
            (None, _) => explaining_line(last),
        };
        let shows_ending = !last.succeeded() && (seen.trial.run.is_some() || said.is_none());
        let ending = if shows_ending { format!("({})", last.ending) } else { String::new() };
        let detail = format!("{:.WIDTH$} {ending}", printable(&said.unwrap_or_default()));
        let (mark, status) = (if failing.contains(id) { "FAILS" } else { "" }, seen.result.status().to_string());
        text += format!("  {mark:5} {:12}  {status:12} {}", toolchain[*id].label, detail.trim()).trim_end();
        text += "\n";
    }
    text
}

/// The line and the column, from 0, at which some binary's output first departs from the first binary's.
fn first_difference(evidence: &Evidence) -> Option<(usize, usize)> {
    let mut outputs = evidence.first.values().filter_map(|seen| Some(&seen.trial.run.as_ref()?.stdout));
    let first = outputs.next()?;
    let shared = |other: &String| first.chars().zip(other.chars()).take_while(|(one, other)| one == other).count();
    let same = first.chars().take(outputs.filter(|other| *other != first).map(shared).min()?);
    Some(same.fold((0, 0), |(line, column), letter| if letter == '\n' { (line + 1, 0) } else { (line, column + 1) }))
}
