use std::path::PathBuf;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};

use super::flags::{OrderFlags, SettingFlags, use_cores};
use super::{print, source, tell};
use crate::model::{self, Budget};
use crate::orders::{self, Task};
use crate::suite::Needs;

#[derive(clap::Args)]
pub struct Arguments {
    /// A campaign, a suite folder or a folder of C files
    source: PathBuf,
    /// Give only the tests that fit in this share of the suite's time (25%) or this time (12m)
    #[arg(long)]
    budget: Option<Budget>,
    #[command(flatten)]
    order: OrderFlags,
    #[command(flatten)]
    settings: SettingFlags,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let config = arguments.settings.load(|config| arguments.order.apply(config))?;
    use_cores(&config)?;
    let order = orders::chosen(&config.order)?;
    let needs = order.needs.and(Needs { seconds: arguments.budget.is_some(), ..Needs::NOTHING });
    let suite = source::load(&arguments.source, needs, &config)?;
    if suite.is_empty() {
        tell(&format!("{} holds no tests.", arguments.source.display()));
    }

    let style = ProgressStyle::with_template("Ordering {bar:30} {human_pos}/{human_len}, {eta} left")?;
    let bar = ProgressBar::new(suite.len() as u64).with_style(style);
    let progress = |placed: usize| bar.set_position(placed as u64);
    let mut task = Task::new(&suite, &config.order, model::rng(config.rng_seed.unwrap_or_default(), 0));
    (task.budget, task.progress) = (arguments.budget.map(|budget| budget.of(suite.total_time())), &progress);
    let ordered = order.apply(&mut task);
    bar.finish_and_clear();
    task.notes.iter().for_each(|note| tell(note));
    print(ordered?.into_iter().flat_map(|test| [suite.tests.get(test), "\n"]).collect::<String>())
}
