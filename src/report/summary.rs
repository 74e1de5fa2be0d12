//! The page of a campaign.

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use maud::{Markup, html};

use super::plot::{self, Axes};
use super::{Cell, Table, health, html};
use crate::bugs::{REDUCED, buckets, first_command};
use crate::compilers::Toolchain;
use crate::display::{counted, spoken};
use crate::metrics::{self, Score};
use crate::store::{Bug, Build, Setup, Status, Store, Totals};

const STRETCHES: usize = 30;
/// The page stays small enough to open, whatever the campaign found.
const MOST_SOURCE_BYTES: u64 = 20_000;
const MOST_BUGS_IN_FULL: usize = 500;

fn time(seconds: f64) -> String {
    spoken(Duration::from_secs_f64(seconds))
}

pub fn page(store: &Store, status: &Status, setup: &Setup, build: &Build) -> Result<String> {
    let toolchain = &build.toolchain;
    let totals = store.totals(build, (status.programs as usize / 10).clamp(1, STRETCHES))?;
    let name = std::path::absolute(store.folder())?.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let body = html! {
        p.quiet { "As of " (humantime::format_rfc3339_seconds(SystemTime::now())) ". Order: " (setup.identity.get("order.by").map_or("", String::as_str)) "." }
        @if let Some(changes) = status.changes() { p { b { (changes) } } }
        (overview(status, &health::troubles(status, toolchain, &totals)))
        @if !status.bugs.is_empty() {
            h2 { "Bugs" }
            @for bug in status.bugs.iter().take(MOST_BUGS_IN_FULL) { (article(store, toolchain, bug, &status.marks_of(bug))?) }
            @if status.bugs.len() > MOST_BUGS_IN_FULL { p { "The others are in the folder " code { "bugs" } "." } }
        }
        h2 { "Over time" }
        div.plots { @for svg in plots(status, &totals)? { (html::figure(&svg)) } }
        h2 { "Where the CPU time went" }
        (steps(status).html())
        (configurations(toolchain, &totals).html())
        h2 { "Verdicts" }
        (verdicts(status).html())
        h2 { "How soon the order found the bugs" }
        @if totals.faults.is_empty() { p { "With no bug, APFD and APFDc are undefined." } } @else { (scores(status, &totals).html()) }
        h2 { "Versions" }
        (versions(setup, toolchain).html())
    };
    Ok(html::page(&format!("Campaign {name}"), body))
}

fn overview(status: &Status, troubles: &[String]) -> Markup {
    let known = status.bugs.iter().filter(|bug| bug.known).count();
    let new = status.bugs.iter().filter(|bug| bug.needs_attention()).count();
    html! {
        div.tiles {
            div {
                b.bug[new > 0] { @if status.bugs.is_empty() { "No bug" } @else { (counted(new, "bug")) } }
                "found" @if known > 0 { ", beside " (known) " known" }
            }
            div { @if troubles.is_empty() { b.good { "Healthy" } "nothing amiss" } @else { b.doubt { "Check it" } (counted(troubles.len(), "warning")) } }
            div { b { (status.programs) } "programs, " (format!("{:.1}", status.programs_a_minute())) " a minute" }
            div { b { (time(status.wall_seconds)) } "with " (time(status.cpu_seconds)) " of CPU time" }
        }
        @for trouble in troubles { p.doubt { (trouble) } }
        ol { @for bug in &status.bugs {
            li { a href={ "#" (bug.id) } { (bug.title) } " " span.quiet { (counted(bug.programs as usize, "program")) (status.marks_of(bug)) } }
        } }
    }
}

fn article(store: &Store, toolchain: &Toolchain, bug: &Bug, marks: &str) -> Result<Markup> {
    let bucket = buckets::bucket(store, &bug.id)?;
    let (diagnosis, reduced) = (&bucket.diagnosis, bug.folder.join(REDUCED));
    let is_short = reduced.metadata().is_ok_and(|file| file.len() <= MOST_SOURCE_BYTES);
    let source = is_short.then(|| std::fs::read(&reduced).ok()).flatten();
    let command = diagnosis
        .report_command()
        .map(String::from)
        .or_else(|| Some(first_command(toolchain, bucket.members.first()?)));
    let files = ["report.md", REDUCED, "program.c", "failure.log", "reproduce.sh"];
    Ok(html! {
        article #(bug.id) {
            h3 { (bug.title) span.quiet { (marks) } }
            dl {
                dt { "Kind" } dd { (bug.kind) @if bug.is_intermittent() { (format!(", in {:.0}% of tries", bug.rate * 100.0)) } }
                dt { "Count" } dd {
                    (counted(bug.programs as usize, "program")) "; first at position " (bug.first_position) ", after "
                    (time(bug.first_seconds)) " (" (time(bug.first_cpu_seconds)) " of CPU time)"
                }
                dt { "Fails with" } dd { @for label in &bug.failing { div { code { (label) } } } }
                dt { "Pass" } dd {
                    @match &diagnosis.traits.blame {
                        Some(blame) => (blame.summary()),
                        None => span.quiet { "not triaged yet" },
                    }
                }
                @if let Some(command) = command { dt { "Command" } dd { code { (command) } } }
                dt { "Files" } dd {
                    @for file in files.iter().filter(|file| bug.folder.join(file).exists()) { a href={ "bugs/" (bug.id) "/" (file) } { (file) } " " }
                }
            }
            @match source {
                Some(source) => pre { (String::from_utf8_lossy(&source)) },
                None => p.quiet { "No short program yet: " code { "firstbug triage" } " reduces it." },
            }
        }
    })
}

fn plots(status: &Status, totals: &Totals) -> Result<[String; 2]> {
    let units = [("hours", 3600.0), ("minutes", 60.0)];
    let (x, unit) = units.into_iter().find(|(_, unit)| status.wall_seconds > 3.0 * unit).unwrap_or(("seconds", 1.0));
    let mut found: Vec<f64> = status.found_now().map(|bug| bug.first_seconds / unit).collect();
    found.sort_by(f64::total_cmp);
    let bugs: Vec<(f64, f64)> = [0.0].into_iter().chain(found).zip((0..).map(f64::from)).collect();
    let stretch = status.wall_seconds.max(1e-3) / totals.finished.len() as f64;
    let rate = |(number, count): (usize, &u64)| (number as f64 * stretch / unit, *count as f64 * 60.0 / stretch);
    let rates: Vec<(f64, f64)> = totals.finished.iter().enumerate().map(rate).collect();
    let end = status.wall_seconds / unit;
    Ok([
        plot::steps(&Axes { title: "Bugs found", x, y: "distinct bugs", whole: [false, true] }, &bugs, end)?,
        plot::steps(&Axes { title: "Throughput", x, y: "programs a minute", whole: [false; 2] }, &rates, end)?,
    ])
}

fn share(part: f64, whole: f64) -> Cell {
    Some(100.0 * part / whole).filter(|share| share.is_finite()).into()
}

fn steps(status: &Status) -> Table {
    let mut steps: Vec<_> = status.cpu_seconds_by_step.iter().filter(|(_, seconds)| **seconds > 0.0).collect();
    steps.sort_by(|one, other| other.1.total_cmp(one.1));
    let row =
        |(step, seconds): (&&str, &f64)| vec![(*step).into(), (*seconds).into(), share(*seconds, status.cpu_seconds)];
    Table { rows: steps.into_iter().map(row).collect(), ..Table::new(&["step", "seconds", "%"]) }
}

fn configurations(toolchain: &Toolchain, totals: &Totals) -> Table {
    let mut table = Table::new(&["configuration", "programs", "built", "seconds", "% of testing"]);
    for (configuration, own) in toolchain.configurations.iter().zip(&totals.configurations) {
        let label = configuration.label.clone() + if configuration.under_test { "" } else { " (reference)" };
        let seconds = own.cpu.as_secs_f64();
        let counts = [own.programs, own.built].map(|count| Cell::from(count as usize));
        let cells = [Cell::Text(label)].into_iter().chain(counts);
        table.rows.push(cells.chain([seconds.into(), share(seconds, totals.testing.as_secs_f64())]).collect());
    }
    let seconds = totals.testing.saturating_sub(totals.configurations.iter().map(|own| own.cpu).sum()).as_secs_f64();
    if seconds > 0.0 {
        let share = share(seconds, totals.testing.as_secs_f64());
        table.rows.push(vec!["the interpreter".into(), None.into(), None.into(), seconds.into(), share]);
    }
    table
}

fn verdicts(status: &Status) -> Table {
    let mut table = Table::new(&["verdict", "reason", "programs", "%"]);
    for verdict in crate::oracle::Verdict::ALL.map(|verdict| verdict.name()) {
        let reasons = status
            .reasons
            .get(verdict)
            .map(|reasons| reasons.iter().map(|(reason, count)| (reason.as_str(), *count)).collect());
        for (reason, count) in
            reasons.unwrap_or_else(|| vec![("", status.verdicts[verdict])]).into_iter().filter(|(_, count)| *count > 0)
        {
            table.rows.push(vec![
                verdict.into(),
                Cell::Text(
                    status.quotes.get(reason).map_or(reason.into(), |quote| format!("{reason}, such as: {quote}")),
                ),
                (count as usize).into(),
                share(count as f64, status.programs as f64),
            ]);
        }
    }
    table
}

fn scores(status: &Status, totals: &Totals) -> Table {
    let tests = status.programs as usize;
    let Score { apfd, apfdc, .. } = metrics::score_faults(tests, totals.testing, &totals.faults);
    let (random_apfd, random_apfdc) = metrics::expected_of_random(tests, totals.testing, &totals.faults);
    let rows = vec![
        vec!["APFD".into(), apfd.into(), random_apfd.into()],
        vec!["APFDc".into(), apfdc.into(), random_apfdc.into()],
    ];
    Table { rows, ..Table::new(&["measure", "as run", "the same programs in random order"]) }
}

fn versions(setup: &Setup, toolchain: &Toolchain) -> Table {
    let versions =
        setup.identity.iter().filter_map(|(key, version)| Some((key.strip_prefix("version of ")?, version.as_str())));
    let compilers =
        toolchain.configurations.iter().map(|one| (one.label.split(' ').next().unwrap_or_default(), &*one.version));
    let all: BTreeSet<_> = versions.chain(compilers).chain([("firstbug", env!("CARGO_PKG_VERSION"))]).collect();
    let rows = all.into_iter().map(|(program, version)| vec![program.into(), version.into()]);
    Table { rows: rows.collect(), ..Table::new(&["program", "version"]) }
}
