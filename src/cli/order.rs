use std::path::PathBuf;

use anyhow::Result;

use super::flags::{ReplayFlags, use_cores};
use super::source::Source;
use super::{print, progress_bar, tell};
use crate::orders::{self, Task};
use crate::random;
use crate::suite::Budget;
use crate::suite::Needs;

#[derive(clap::Args)]
pub struct Arguments {
    /// A campaign, a suite folder or a folder of C files
    source: PathBuf,
    /// Give only the tests that fit in this share of the suite's time (25%) or this time (12m)
    #[arg(long)]
    budget: Option<Budget>,
    #[command(flatten)]
    replay: ReplayFlags,
}

pub fn run(arguments: Arguments) -> Result<()> {
    arguments.replay.order.ensure_one_order()?;
    let config = arguments.replay.settings.load(|config| arguments.replay.order.apply(config))?;
    use_cores(&config)?;
    let order = orders::chosen(&config.order)?;
    let needs = order.needs.and(Needs { seconds: arguments.budget.is_some(), ..Needs::NOTHING });
    let suite = Source {
        path: &arguments.source,
        config: &config,
        coverage: &arguments.replay.coverage,
        build: arguments.replay.build,
    }
    .load(needs)?;
    if suite.is_empty() {
        tell(&format!("{} holds no tests.", arguments.source.display()));
    }

    let bar = progress_bar("Ordering", suite.len());
    let progress = |placed: usize| bar.set_position(placed as u64);
    let mut task = Task::new(&suite, &config.order, random::rng(config.rng_seed.unwrap_or_default(), 0));
    (task.budget, task.progress) = (arguments.budget.map(|budget| budget.of(suite.total_time())), &progress);
    let ordered = order.apply(&mut task);
    bar.finish_and_clear();
    task.notes.iter().for_each(|note| tell(note));
    print(ordered?.into_iter().flat_map(|test| [suite.tests.get(test), "\n"]).collect::<String>())
}
