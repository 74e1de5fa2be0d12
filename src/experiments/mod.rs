//! Replays a suite under many orders, as a plan says, and writes tables and plots. It runs no compiler.

mod figures;
mod plan;
mod replay;
mod tables;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::config::OrderSettings;
use crate::metrics;
use crate::model::{Suite, counted, spoken};
use crate::report::markdown_text;

pub use plan::{Experiment, Plan, Variant};
pub use replay::Replayer;

/// Writes everything into `out`, and gives the text of its `summary.md`.
pub fn carry_out(plan: &Plan, base: &OrderSettings, replayer: &Replayer<'_>, out: &Path) -> Result<String> {
    let write =
        |path: &Path, text: &str| fs::write(path, text).with_context(|| format!("cannot write {}", path.display()));
    let suite = replayer.suite;
    let mut summary = format!("# {}\n\n{}\n\n{}\n\n", plan.title, describe(suite, plan.repeats), plan.note.trim());
    let faults = tables::faults(suite);
    summary = summary.trim_end().to_owned() + "\n\n" + &faults.markdown();
    fs::create_dir_all(out).with_context(|| format!("cannot make the folder {}", out.display()))?;
    faults.write_csv(&out.join("density.csv"))?;
    for experiment in &plan.experiment {
        let folder = out.join(&experiment.name);
        fs::create_dir_all(&folder).with_context(|| format!("cannot make the folder {}", folder.display()))?;
        let results = replayer.run(experiment, base, plan.repeats)?;
        summary += &format!("\n## {}\n", experiment.title);
        for note in
            [experiment.note.trim().to_owned()].into_iter().chain(results.notes.iter().map(|note| markdown_text(note)))
        {
            summary += &if note.is_empty() { note } else { format!("\n{note}\n") };
        }
        for (name, caption, table) in tables::all(experiment, &results) {
            table.write_csv(&folder.join(format!("{name}.csv")))?;
            if let Some(caption) = caption.filter(|_| experiment.shows(name) && !table.rows.is_empty()) {
                summary += &format!("\n{caption}\n\n{}", table.markdown());
            }
        }
        for (name, svg) in figures::all(&results)? {
            write(&folder.join(format!("{name}.svg")), &svg)?;
            if experiment.shows(&format!("{name}.svg")) {
                summary += &format!("\n![{name}]({}.svg)\n", Path::new(&experiment.name).join(name).display());
            }
        }
    }
    write(&out.join("summary.md"), &summary)?;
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
