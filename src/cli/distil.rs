use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::flags::{ReplayFlags, use_cores};
use super::source::Source;
use super::{print, progress_bar, tell};
use crate::campaign::Distiller;
use crate::config::Compiler;
use crate::display::{counted, spoken};
use crate::files::OutputFolder;
use crate::generate::{CHECKSUMS, c_files};
use crate::store::Store;
use crate::suite::Budget;
use crate::suite::Needs;
use crate::{coverage, orders};

#[derive(clap::Args)]
pub struct Arguments {
    /// The campaign's folder
    dir: PathBuf,
    /// The corpus folder to write; an earlier distillation there is replaced
    out: PathBuf,
    /// The CPU time that the corpus may take: a time (5m), or a share of the campaign's (5%)
    #[arg(long)]
    budget: Budget,
    /// A configuration that the corpus will run on; repeats [default: the campaign's]
    #[arg(long, value_name = "COMMAND")]
    cc: Vec<String>,
    /// Those configurations will only compile
    #[arg(long, requires = "cc")]
    compile_only: bool,
    #[command(flatten)]
    replay: ReplayFlags,
}

pub fn run(arguments: Arguments) -> Result<()> {
    arguments.replay.order.ensure_one_order()?;
    let config = arguments.replay.settings.load(|config| {
        config.order.by = Some("per-second".into());
        config.compiler = arguments.cc.iter().map(|command| Compiler::new(command)).collect();
        config.compile_only = arguments.compile_only;
        arguments.replay.order.apply(config);
    })?;
    use_cores(&config)?;
    let mut needs = orders::chosen(&config.order)?.needs.and(Needs::OUTCOMES);
    // A stray program would become part of the corpus.
    let present = if arguments.out.is_dir() { c_files(&arguments.out)? } else { Vec::new() };
    let out = OutputFolder::open(&arguments.out, "distil", &[present, vec![CHECKSUMS.into()]].concat())?;
    let (folder, store) = Store::claim(&arguments.dir, None)?;
    let store = store.viewing(arguments.replay.build.build)?;
    let mut distiller = Distiller::open(&folder, &store, config.jobs())?;
    if needs.coverage && arguments.replay.coverage.lcov.is_none() {
        if coverage::sources(&store.build()?.toolchain).is_empty() {
            tell(
                "None of the campaign's configurations optimises and reports it, so only the bugs and the times guide the choice.",
            );
            needs.coverage = false;
        } else if let missing @ 1.. = store.without_coverage()?.len() {
            tell(&format!("Collecting the coverage of {}.", counted(missing, "program")));
            let bar = progress_bar("Collecting", missing);
            distiller.collect_missing_coverage(&|done, _| bar.set_position(done as u64))?;
        }
    }
    let mut suite = Source {
        path: &arguments.dir,
        config: &config,
        coverage: &arguments.replay.coverage,
        build: arguments.replay.build,
    }
    .load(needs)?;
    suite.seconds = distiller.costs(&config)?;
    let chosen = distiller.choose(&suite, arguments.budget, &config)?;
    ensure!(
        !chosen.tests.is_empty(),
        "no program fits the budget of {}: {}",
        spoken(chosen.budget),
        chosen.notes.last().map_or("the campaign has none that passed or failed", String::as_str)
    );
    distiller.write(&chosen.tests, out)?;

    let (bugs, (covered, units)) = (suite.faults.names.len(), chosen.units);
    let mut text = format!(
        "Wrote {} to {}. They take {} of the budget of {}, and reveal {} of {}.\n",
        counted(chosen.tests.len(), "program"),
        arguments.out.display(),
        spoken(chosen.time),
        spoken(chosen.budget),
        bugs - chosen.left_out.len(),
        counted(bugs, "bug")
    );
    if units > 0 {
        text += &format!("They cover {covered} of {units} units ({:.1}%).\n", 100.0 * covered as f64 / units as f64);
    }
    for (bug, time) in &chosen.left_out {
        text += &format!("Does not fit: {bug}, whose quickest program takes {}.\n", spoken(*time));
    }
    chosen.notes.iter().for_each(|note| tell(&format!("Beyond the bugs' programs, {note}.")));
    print(text)
}
