use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use super::flags::{BuildFlag, CoverageFlags};
use super::source::Source;
use super::{print, print_json};
use crate::config::Config;
use crate::display::spoken;
use crate::metrics::{self, Score};
use crate::store::{Status, Store};
use crate::suite::{self, Needs};

#[derive(clap::Args)]
pub struct Arguments {
    /// A campaign or a suite folder
    source: PathBuf,
    /// A file with one test name a line [default: the recorded order]
    #[arg(long, value_name = "FILE")]
    order: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    build: BuildFlag,
}

#[derive(Serialize)]
struct Scores {
    #[serde(flatten)]
    score: Score,
    random_apfd: Option<f64>,
    /// Only a campaign's own order has these. They include generating and ordering.
    first_bug_wall_seconds: Option<f64>,
    first_bug_cpu_seconds: Option<f64>,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let suite = Source {
        path: &arguments.source,
        config: &Config::default(),
        coverage: &CoverageFlags::default(),
        build: arguments.build,
    }
    .load(Needs::OUTCOMES)?;
    let order = match &arguments.order {
        Some(file) => suite::read_order(file, &suite.tests)?,
        None => (0..suite.len()).collect(),
    };
    let is_as_run = arguments.order.is_none() && Store::exists(&arguments.source);
    let status = is_as_run.then(|| arguments.build.open(&arguments.source)?.status()).transpose()?;
    let bugs: Vec<_> = status.iter().flat_map(Status::found_now).collect();
    let scores = Scores {
        score: metrics::score(&suite, &order),
        random_apfd: metrics::expected_random_apfd(&suite),
        first_bug_wall_seconds: bugs.iter().map(|bug| bug.first_seconds).reduce(f64::min),
        first_bug_cpu_seconds: bugs.iter().map(|bug| bug.first_cpu_seconds).reduce(f64::min),
    };
    if arguments.json { print_json(&scores) } else { print(describe(&scores)) }
}

fn describe(scores: &Scores) -> String {
    let score = &scores.score;
    let why = if score.faults == 0 {
        "the suite has no fault"
    } else {
        "the tests take no time, or the faults weigh nothing"
    };
    let measure = |value: Option<f64>| value.map_or(format!("undefined: {why}"), |value| format!("{value:.4}"));
    let time = |seconds: f64| spoken(Duration::from_secs_f64(seconds));
    let by_chance = scores.random_apfd.map_or(String::new(), |apfd| format!(" (a random order expects {apfd:.4})"));
    let mut first_bug = match score.first_bug_position.zip(score.first_bug_seconds) {
        Some((position, seconds)) => format!("position {position}, after {} of tests", time(seconds)),
        None => "none".into(),
    };
    if let Some((wall, cpu)) = scores.first_bug_wall_seconds.zip(scores.first_bug_cpu_seconds) {
        first_bug +=
            &format!("; with generating and ordering, {} of CPU time and {} on the clock", time(cpu), time(wall));
    }
    format!(
        "tests      {}\nfaults     {} of {} detected\nAPFD       {}{by_chance}\nAPFDc      {}\nfirst bug  {first_bug}\n",
        score.tests,
        score.detected,
        score.faults,
        measure(score.apfd),
        measure(score.apfdc)
    )
}
