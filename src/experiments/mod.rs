//! Replays a suite under many orders, as a plan says, and writes tables and plots. It runs no compiler.

mod figures;
mod plan;
mod replay;
mod tables;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::config::OrderSettings;
use crate::display::{counted, spoken};
use crate::metrics;
use crate::report::{Block, Document, PAGE};
use crate::suite::Suite;

pub use plan::{Experiment, Plan, Variant};
pub use replay::Replayer;

/// Writes everything into `out`, and gives the text of its `summary.md`.
pub fn carry_out(plan: &Plan, base: &OrderSettings, replayer: &Replayer<'_>, out: &Path) -> Result<String> {
    let write =
        |path: &Path, text: &str| fs::write(path, text).with_context(|| format!("cannot write {}", path.display()));
    let suite = replayer.suite;
    let faults = tables::faults(suite);
    fs::create_dir_all(out).with_context(|| format!("cannot make the folder {}", out.display()))?;
    faults.write_csv(&out.join("density.csv"))?;
    let mut blocks =
        vec![Block::Text(describe(suite, plan.repeats)), Block::Markdown(plan.note.clone()), Block::Table(faults)];
    for experiment in &plan.experiment {
        let folder = out.join(&experiment.name);
        fs::create_dir_all(&folder).with_context(|| format!("cannot make the folder {}", folder.display()))?;
        let results = replayer.run(experiment, base, plan.repeats)?;
        blocks.extend([Block::Heading(experiment.title.clone()), Block::Markdown(experiment.note.clone())]);
        blocks.extend(results.notes.iter().cloned().map(Block::Text));
        for (name, caption, table) in tables::all(experiment, &results) {
            table.write_csv(&folder.join(format!("{name}.csv")))?;
            if let Some(caption) = caption.filter(|_| experiment.shows(name) && !table.rows.is_empty()) {
                blocks.extend([Block::Markdown(caption.to_string()), Block::Table(table)]);
            }
        }
        for (name, svg) in figures::all(&results)? {
            let file = format!("{name}.svg");
            write(&folder.join(&file), &svg)?;
            if experiment.shows(&file) {
                blocks.push(Block::Figure {
                    name,
                    file: Path::new(&experiment.name).join(file).display().to_string(),
                    svg,
                });
            }
        }
    }
    let document = Document { title: plan.title.clone(), blocks };
    let summary = document.markdown();
    write(&out.join("summary.md"), &summary)?;
    write(&out.join(PAGE), &document.html())?;
    Ok(summary)
}

fn describe(suite: &Suite, repeats: usize) -> String {
    let units = Some(suite.coverage.names.len())
        .filter(|units| *units > 0)
        .map(|units| format!(" They cover {}.", counted(units, "unit")));
    let chance = match metrics::expected_random_apfd(suite) {
        Some(apfd) => format!("A random order expects an APFD of {apfd:.4}."),
        None => "With no fault, APFD and APFDc are undefined.".into(),
    };
    format!(
        "The suite has {}, which take {} and reveal {}.{} {chance} Each order that draws is repeated {}.",
        counted(suite.len(), "test"),
        spoken(suite.total_time()),
        counted(suite.faults.names.len(), "fault"),
        units.unwrap_or_default(),
        counted(repeats, "time")
    )
}
