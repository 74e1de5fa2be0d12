//! The analysis as tables and plots: for people, and as CSV for their own tools.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::analysis::{Analysis, Summary, TimeToBug, shown_p};
use super::outcomes::Campaign;
use crate::compilers::shell_words;
use crate::display::counted;
use crate::metrics::{Estimate, mean_with_interval};
use crate::report::plot::{self, Axes, Band};
use crate::report::{Block, Cell, Document, PAGE, Table};

const SUMMARY: &str = "summary.md";
const CAMPAIGNS: &str = "campaigns.csv";
const TIMES: &str = "times.csv";
const PLOTS: [(&str, &str); 3] = [
    ("Distinct bugs against CPU time", "bugs-against-time.svg"),
    ("Campaigns that have found a bug", "first-bug.svg"),
    ("Distinct bugs of each campaign", "distinct-bugs.svg"),
];
pub const FILES: [&str; 7] = [SUMMARY, PAGE, CAMPAIGNS, TIMES, PLOTS[0].1, PLOTS[1].1, PLOTS[2].1];

/// Writes [`FILES`] into `out`, and gives the summary without its plots.
pub fn write(analysis: &Analysis<'_>, out: &Path) -> Result<String> {
    let write =
        |name: &str, text: &str| fs::write(out.join(name), text).with_context(|| format!("cannot write {name}"));
    let mut document = Document { title: "Trials".into(), blocks: blocks(analysis) };
    let summary = document.markdown();
    if !analysis.bugs.is_empty() {
        let mut figures = Vec::new();
        for ((name, file), svg) in PLOTS.into_iter().zip(plots(analysis)?) {
            write(file, &svg)?;
            figures.push(Block::Figure { name, file: file.into(), svg });
        }
        let first_heading = document.blocks.iter().position(|block| matches!(block, Block::Heading(_))).unwrap_or(0);
        document.blocks.splice(first_heading..first_heading, figures);
    }
    write(SUMMARY, &document.markdown())?;
    write(PAGE, &document.html())?;
    let [campaigns, times] = raw_tables(analysis);
    campaigns.write_csv(&out.join(CAMPAIGNS))?;
    times.write_csv(&out.join(TIMES))?;
    Ok(summary)
}

fn estimate(estimate: Option<Estimate>) -> Cell {
    let digits = |number: f64| if number < 100.0 { format!("{number:.1}") } else { format!("{number:.0}") };
    Cell::Text(match estimate {
        None => "undefined".into(),
        Some(Estimate { value, interval: None }) => digits(value),
        Some(Estimate { value, interval: Some([low, high]) }) => {
            format!("{} ({}–{})", digits(value), digits(low), digits(high))
        }
    })
}

fn p_value(p: Option<f64>) -> Cell {
    Cell::Text(p.map_or("undefined".into(), shown_p))
}

fn blocks(analysis: &Analysis<'_>) -> Vec<Block> {
    let text = |text: &str| Block::Text(text.into());
    let mut blocks = vec![text(&analysis.answer), Block::Table(ranking(analysis))];
    blocks.push(text(
        "Times are CPU seconds, and brackets hold 95% intervals. In a mean time, a bug that a campaign never found \
         counts as its whole time.",
    ));
    for summary in &analysis.settings {
        let early = summary.campaigns.iter().filter(|it| it.campaign.has_ended_early(analysis.cpu_seconds)).count();
        if early > 0 {
            let (name, campaigns) = (&summary.setting.name, counted(early, "campaign"));
            blocks.push(text(&format!(
                "{campaigns} of {name} ran out of programs, or met another limit, before the time was up."
            )));
        }
    }
    if !analysis.bugs.is_empty() {
        if !analysis.pairs.is_empty() {
            blocks.extend([Block::Heading("Each pair".into()), Block::Table(pairs(analysis))]);
            blocks.push(text(
                "The effect is the chance that a campaign of the one finds more bugs than a campaign of the other. \
                 Each p-value is corrected for the number of pairs.",
            ));
        }
        blocks.extend([Block::Heading("Each bug".into()), Block::Table(bugs(analysis))]);
        blocks.push(text(
            "Each cell has the campaigns that found the bug, and their median time if half of all did. A p-value marks \
             a time that differs significantly from the first setting's.",
        ));
    }
    let mut flags = Table::new(&["setting", "flags"]);
    let row = |it: &Summary<'_>| vec![it.setting.name.as_str().into(), Cell::Text(shell_words(&it.setting.flags))];
    flags.rows = analysis.settings.iter().map(row).collect();
    blocks.extend([Block::Heading("Settings".into()), Block::Table(flags)]);
    blocks
}

/// "7 of 10, 31.4 s".
fn finders(time: &TimeToBug, repeats: usize) -> String {
    format!("{} of {repeats}{}", time.found_by, time.median.map_or(String::new(), |median| format!(", {median:.1} s")))
}

fn ranking(analysis: &Analysis<'_>) -> Table {
    let header = ["setting", "distinct bugs", "in all", "alone", "found one, median", "mean to first", "mean to each"];
    let row = |summary: &Summary<'_>| {
        vec![
            summary.setting.name.as_str().into(),
            estimate(summary.bugs),
            summary.bugs_in_all.into(),
            summary.bugs_alone.into(),
            Cell::Text(finders(&summary.first_bug, analysis.repeats)),
            estimate(summary.first_bug.restricted_mean),
            estimate(summary.each_bug),
        ]
    };
    Table { rows: analysis.settings.iter().map(row).collect(), ..Table::new(&header) }
}

fn pairs(analysis: &Analysis<'_>) -> Table {
    let mut table = Table::new(&["one", "other", "ratio of bugs", "effect", "p, bugs", "p, first bug", "p, each bug"]);
    for pair in &analysis.pairs {
        let effect = Cell::Text(pair.effect.map_or("undefined".into(), |effect| format!("{effect:.2}")));
        let cells = [pair.one.into(), pair.other.into(), estimate(pair.ratio), effect].into_iter();
        table.rows.push(cells.chain([pair.p_bugs, pair.p_first_bug, pair.p_each_bug].map(p_value)).collect());
    }
    table
}

fn bugs(analysis: &Analysis<'_>) -> Table {
    let mut table = Table::new(&["bug"]);
    table.header.extend(analysis.settings.iter().map(|summary| summary.setting.name.clone()));
    for bug in &analysis.bugs {
        let title = format!("{}{}", bug.title, if bug.on_invalid_code { " (on invalid code)" } else { "" });
        let cells = bug.settings.iter().map(|under| {
            let p = under.significant_p().map_or(String::new(), |p| format!(" (p = {})", shown_p(p)));
            finders(&under.time, analysis.repeats) + &p
        });
        table.rows.push(std::iter::once(title).chain(cells).map(Cell::Text).collect());
    }
    table
}

/// A row for each campaign; and for each campaign and bug, in the form that libraries for survival analysis take.
fn raw_tables(analysis: &Analysis<'_>) -> [Table; 2] {
    let mut campaigns =
        Table::new(&["setting", "repeat", "rng_seed", "programs", "cpu_seconds", "bugs", "first_bug_seconds"]);
    let mut times = Table::new(&["setting", "repeat", "bug", "seconds", "found"]);
    for summary in &analysis.settings {
        for (repeat, it) in (1usize..).zip(&summary.campaigns) {
            let (name, campaign) = (summary.setting.name.as_str(), it.campaign);
            let numbers =
                [f64::from(campaign.rng_seed), campaign.programs as f64, campaign.cpu_seconds, it.bugs as f64];
            let cells = [name.into(), repeat.into()].into_iter().chain(numbers.map(Cell::from));
            campaigns.rows.push(cells.chain([campaign.time_to_first().into()]).collect());
            for bug in &analysis.bugs {
                let time = it.found.get(bug.id).copied();
                let (seconds, found) = (time.unwrap_or(analysis.cpu_seconds), usize::from(time.is_some()));
                times.rows.push(vec![name.into(), repeat.into(), bug.id.into(), seconds.into(), found.into()]);
            }
        }
    }
    [campaigns, times]
}

/// In the order of [`PLOTS`].
fn plots(analysis: &Analysis<'_>) -> Result<[String; 3]> {
    let curves = |title: &str, y: &str, value: &dyn Fn(&[&Campaign], f64) -> Option<Estimate>| {
        let band = |summary: &Summary<'_>| {
            let campaigns: Vec<&Campaign> = summary.campaigns.iter().map(|it| it.campaign).collect();
            let mut moments: Vec<f64> =
                campaigns.iter().flat_map(|it| &it.found).map(|(_, time)| *time).chain([0.0]).collect();
            moments.sort_by(f64::total_cmp);
            let points = moments.into_iter().filter_map(|moment| Some((moment, value(&campaigns, moment)?))).collect();
            Band { label: summary.setting.name.clone(), points }
        };
        let axes = Axes { title, x: "CPU seconds", y, whole: [false, false] };
        plot::bands(&axes, &analysis.settings.iter().map(band).collect::<Vec<_>>(), analysis.cpu_seconds)
    };
    let found_by = |campaign: &Campaign, moment: f64| campaign.found.iter().filter(|(_, time)| *time <= moment).count();
    let mean_bugs = |campaigns: &[&Campaign], moment: f64| {
        mean_with_interval(&campaigns.iter().map(|it| found_by(it, moment) as f64).collect::<Vec<_>>(), 0.0..=f64::MAX)
    };
    let share_with_bug = |campaigns: &[&Campaign], moment: f64| {
        let value =
            100.0 * campaigns.iter().filter(|it| found_by(it, moment) > 0).count() as f64 / campaigns.len() as f64;
        Some(Estimate { value, interval: None })
    };
    let counts = |it: &Summary<'_>| (it.setting.name.clone(), it.campaigns.iter().map(|it| it.bugs as f64).collect());
    Ok([
        curves(PLOTS[0].0, "bugs (mean and 95% interval)", &mean_bugs)?,
        curves(PLOTS[1].0, "% of the campaigns", &share_with_bug)?,
        plot::boxes(PLOTS[2].0, "bugs", &analysis.settings.iter().map(counts).collect::<Vec<_>>())?,
    ])
}
