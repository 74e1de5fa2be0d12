use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::flags::{CompilerFlags, KnownBugsFlag, SettingFlags};
use super::{Found, print, print_json};
use crate::execute::{Subject, examine};
use crate::generate::{includes_csmith_header, read_program};
use crate::model::printable;
use crate::process::{Crew, scratch};
use crate::toolchain::Toolchain;
use crate::triage::buckets::read_known_bugs;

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
    let known = read_known_bugs(config.known_bugs.as_deref())?;
    let program = read_program(&arguments.file)?;
    let mut crew =
        Crew::start(&config.scratch.clone().unwrap_or_else(scratch::temporary_folder), config.jobs().min(32))?;
    let toolchain = Toolchain::set_up(&config, includes_csmith_header(&program), &mut crew)?;
    let examination = examine(&mut crew, Subject { toolchain: &toolchain, program: &program }, &|_| false)?;
    let judgement = &examination.judgement;
    let mut failing: Vec<usize> = judgement.findings.iter().flat_map(|finding| finding.failing.clone()).collect();
    failing.sort_unstable();

    if arguments.json {
        let bugs = judgement.findings.iter().map(|finding| {
            let (signature, (shown, tries)) = (&finding.signature, finding.rate);
            json!({"id": signature.id(), "kind": signature.kind, "title": signature.title(),
                   "failing": toolchain.labels(&finding.failing), "rate": shown as f64 / tries as f64})
        });
        print_json(&json!({"verdict": judgement.verdict, "failing": toolchain.labels(&failing),
                           "reason": judgement.reason, "bugs": bugs.collect::<Vec<_>>()}))?;
    } else {
        let reason = judgement.reason.as_ref().map_or(String::new(), |reason| format!(": {reason}"));
        let mut text = format!("{}{reason}\n", judgement.verdict);
        for finding in &judgement.findings {
            let (shown, tries) = finding.rate;
            text += &format!("  {} (in {shown} of {tries} tries)\n", finding.signature.title());
        }
        text += "\n";
        for (index, seen) in &examination.evidence.first {
            let last = seen.trial.last();
            let said = if seen.trial.run.is_some() {
                last.stdout.lines().last()
            } else {
                last.stderr.lines().find(|line| line.contains("error"))
            };
            let detail = said.map_or(if last.succeeded() { String::new() } else { last.ending.to_string() }, printable);
            let (mark, label) =
                (if failing.contains(index) { "FAILS" } else { "" }, &toolchain.configurations[*index].label);
            text += format!("  {mark:5} {label:12}  {:12} {detail:.100}", seen.reading.upshot().to_string()).trim_end();
            text += "\n";
        }
        print(text)?;
    }
    Ok(if judgement.findings.iter().any(|finding| !finding.signature.is_among(&known)) {
        Found::Bug
    } else {
        Found::NoBug
    })
}
