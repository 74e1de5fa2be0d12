use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::flags::{CompilerFlags, KnownBugsFlag, SettingFlags};
use super::{Found, print, print_json, tell};
use crate::bugs::{Analyst, Causes, Identifier, read_known_bugs};
use crate::c::Outcome;
use crate::case::TestCase;
use crate::compilers::{ConfigurationId, Toolchain};
use crate::display::printable;
use crate::execute::{FastPath, Look, Subject, TrialSettings, examine_in_parts};
use crate::generate::runtime;
use crate::oracle::{Interpretation, KnownBugs, Observation, explaining_line};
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
    let mut examination = examine_in_parts(&mut runners, subject, &|_| false)?;
    let mut quick = toolchain.clone();
    if examination.findings().iter().any(|(_, finding)| finding.signature.is_symptom()) {
        quick = FastPath::new(runners.first(), &toolchain, subject.settings)?.quick(&toolchain);
    }
    let analyst = Analyst { toolchain: &quick, config: &config, versions: &config.triage.versions };
    let identifier = Identifier { analyst, causes: &Causes::default(), is_confirmed: &|_| false };
    identifier.identify(&mut runners, subject, &mut examination)?;
    toolchain.sanitizer_warning().inspect(|warning| tell(warning));
    let findings = Vec::from_iter(examination.findings().into_iter().map(|(_, finding)| finding));
    if arguments.json {
        let bugs = findings.iter().map(|finding| {
            let (signature, (shown, tries)) = (&finding.signature, finding.rate);
            json!({"id": signature.id(), "kind": signature.kind, "title": signature.title(), "subtests": finding.subtests,
                   "failing": toolchain.labels(&finding.failing), "rate": shown as f64 / tries as f64,
                   "known": known.has(signature), "possibly_same_as": known.one_like(signature)})
        });
        let is_verified = |look: &Look| toolchain.groups.iter().any(|group| look.evidence.verified(group).is_some());
        print_json(
            &json!({"verdict": examination.verdict(), "failing": toolchain.labels(&failing_in(&examination.looks)),
                           "reason": examination.reason().map(ToString::to_string), "bugs": bugs.collect::<Vec<_>>(),
                           "verified": examination.looks.iter().any(is_verified)}),
        )?;
    } else {
        // The first look at a pack has no verdict of its own.
        let looks = &examination.looks[usize::from(examination.looks.len() > 1)..];
        print(looks.iter().map(|look| describe(look, &toolchain, &known)).collect::<Vec<_>>().join("\n"))?;
    }
    Ok(if findings.iter().all(|finding| known.has(&finding.signature)) { Found::NoBug } else { Found::Bug })
}

fn failing_in(looks: &[Look]) -> Vec<ConfigurationId> {
    let findings = looks.iter().flat_map(|look| &look.judgement.findings);
    Vec::from_iter(findings.flat_map(|finding| finding.failing.clone()).collect::<BTreeSet<_>>())
}

fn describe(look: &Look, toolchain: &Toolchain, known: &KnownBugs) -> String {
    let (Look { evidence, judgement, .. }, failing) = (look, failing_in(std::slice::from_ref(look)));
    let reason = judgement.reason().map_or(String::new(), |reason| format!(": {reason}"));
    let mut text = format!("{}{reason}\n", judgement.verdict());
    for finding in &judgement.findings {
        let (shown, tries) = finding.rate;
        text += &format!("  {} (in {shown} of {tries} tries)\n", finding.signature.title());
        if known.has(&finding.signature) {
            text += "    known\n";
        } else if let Some(twin) = known.one_like(&finding.signature) {
            text += &format!("    possibly the same as {}\n", printable(twin));
        }
        if !finding.subtests.is_empty() {
            text += &format!("    in the subtests {}\n", printable(&finding.subtests.join(", ")));
        }
    }
    if let Some(doubt) = judgement.doubt.as_ref().filter(|_| !judgement.findings.is_empty()) {
        text += &format!("  also inconclusive: {doubt}\n");
    }
    let unverified = evidence.interpreted.values().filter(|answer| !matches!(answer.outcome, Outcome::Undefined(_)));
    if let Some(why) = unverified.filter_map(Interpretation::why_not_verified).next() {
        text += &format!("  not verified by the interpreter: {why}\n");
    }
    let mut rows: Vec<Row> = evidence.interpreted.values().filter_map(Row::of_interpreter).collect();
    rows.extend(evidence.first.iter().map(|(id, seen)| Row::of(&toolchain[*id].label, seen, failing.contains(id))));
    text + &table(&rows)
}

/// What the interpreter or one configuration made of the program.
struct Row {
    fails: bool,
    label: String,
    status: String,
    /// If it ran.
    output: Option<String>,
    remark: String,
}

impl Row {
    fn of_interpreter(interpretation: &Interpretation) -> Option<Self> {
        let Outcome::Defined { stdout, exit } = &interpretation.outcome else { return None };
        let remark = if exit.status() == 0 { String::new() } else { format!("(exit status {})", exit.status()) };
        let output = Some(String::from_utf8_lossy(stdout).into_owned());
        Some(Self { fails: false, label: "interpreter".into(), status: "defined".into(), output, remark })
    }

    fn of(label: &str, seen: &Observation, fails: bool) -> Self {
        let (last, output) = (seen.trial.last(), seen.trial.run.as_ref().map(|run| run.stdout.clone()));
        let ending = || if last.succeeded() { String::new() } else { format!("({})", last.ending) };
        let remark = explaining_line(last).filter(|_| output.is_none()).unwrap_or_else(ending);
        Self { fails, label: label.into(), status: seen.result.status().to_string(), output, remark }
    }
}

fn table(rows: &[Row]) -> String {
    let difference = first_difference(rows);
    let mut text =
        difference.map_or("\n".into(), |(line, _)| format!("\nThe outputs first differ in line {}:\n", line + 1));
    for Row { fails, label, status, output, remark } in rows {
        let mut lines = output.as_deref().unwrap_or_default().lines();
        let said: String = match difference {
            Some((line, column)) => {
                lines.nth(line).unwrap_or_default().chars().skip(column.saturating_sub(CONTEXT)).collect()
            }
            None => lines.last().unwrap_or_default().into(),
        };
        let (mark, detail) =
            (if *fails { "FAILS" } else { "" }, format!("{:.WIDTH$} {remark:.WIDTH$}", printable(&said)));
        text += format!("  {mark:5} {label:12}  {status:12} {}", detail.trim()).trim_end();
        text += "\n";
    }
    text
}

/// The line and the column, from 0, at which some output first departs from the first row's.
fn first_difference(rows: &[Row]) -> Option<(usize, usize)> {
    let mut outputs = rows.iter().filter_map(|row| row.output.as_ref());
    let first = outputs.next()?;
    let shared = |other: &String| first.chars().zip(other.chars()).take_while(|(one, other)| one == other).count();
    let same = first.chars().take(outputs.filter(|other| *other != first).map(shared).min()?);
    Some(same.fold((0, 0), |(line, column), letter| if letter == '\n' { (line + 1, 0) } else { (line, column + 1) }))
}
