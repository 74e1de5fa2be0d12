use std::path::PathBuf;

use anyhow::{Context, Result};

use super::flags::{ReplayFlags, use_cores};
use super::source::{Source, ensure_features};
use super::{print, tell};
use crate::config::{Config, Distance, Features};
use crate::experiments::{self, Experiment, Plan, Replayer, Variant};
use crate::files::OutputFolder;
use crate::orders::{self, ORDERS};
use crate::suite::Budget;
use crate::suite::Needs;

#[derive(clap::Args)]
pub struct Arguments {
    /// A campaign or a suite folder
    source: PathBuf,
    /// The folder to write tables and plots into
    #[arg(long, value_name = "DIR", default_value = "firstbug-compare")]
    out: PathBuf,
    /// A plan of experiments, such as configs/text-vector-paper.toml
    #[arg(long, value_name = "FILE", conflicts_with_all = ["by", "budget"])]
    plan: Option<PathBuf>,
    /// Budgets to replay at, as a comma list: 25%,50%,12m
    #[arg(long, value_delimiter = ',')]
    budget: Vec<Budget>,
    /// Repeats of each order that draws [default: 10, or the plan's]
    #[arg(long, value_name = "N")]
    repeats: Option<usize>,
    #[command(flatten)]
    replay: ReplayFlags,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let config = arguments.replay.settings.load(|config| arguments.replay.order.apply(config))?;
    use_cores(&config)?;
    let out = OutputFolder::open(&arguments.out, "compare", &["summary.md", crate::report::PAGE])?;
    let source = Source {
        path: &arguments.source,
        config: &config,
        coverage: &arguments.replay.coverage,
        build: arguments.replay.build,
    };
    let mut plan = match &arguments.plan {
        Some(path) => Plan::from_file(path)?,
        None => plan_from_flags(&arguments, &config, source.offers()?)?,
    };
    plan.repeats = arguments.repeats.unwrap_or(plan.repeats);
    let variants = plan.resolve(&config.order)?;
    let needs = variants.iter().fold(Needs::OUTCOMES, |needs, (order, _)| needs.and(order.needs));
    let mut suite = source.load(Needs { texts: false, ..needs })?;
    for features in
        variants.iter().filter(|(order, _)| order.needs.vectors).filter_map(|(_, settings)| settings.features)
    {
        ensure_features(&suite, features)?;
    }
    let mut no_texts = None;
    if needs.texts {
        match source.texts(&suite) {
            Ok(texts) => suite.texts = texts,
            // In a plan, that an order is out of reach is a result.
            Err(error) if arguments.plan.is_some() => no_texts = Some(format!("{error:#}")),
            Err(error) => return Err(error),
        }
    }
    let bar = indicatif::ProgressBar::new_spinner();
    let announce = |name: &str| bar.set_message(format!("Replaying {name}"));
    let mut replayer = Replayer::new(&suite, config.rng_seed.unwrap_or_default(), &announce);
    replayer.no_texts = no_texts;
    let summary = out.write(|drafts| experiments::carry_out(&plan, &config.order, &replayer, drafts));
    bar.finish_and_clear();
    print(summary?)?;
    tell(&format!("The tables and plots are in {}, and all on its {}.", arguments.out.display(), crate::report::PAGE));
    Ok(())
}

/// Every order named, at every distance and set of features named. With none named, all that the source allows.
fn plan_from_flags(arguments: &Arguments, config: &Config, offers: Needs) -> Result<Plan> {
    let flags = &arguments.replay.order;
    let mut names: Vec<String> = flags.by.iter().map(|name| name.trim().to_lowercase()).collect();
    if names.is_empty() {
        names =
            ORDERS.iter().filter(|order| offers.and(order.needs) == offers).map(|order| order.name.into()).collect();
    }
    // The t-tests set the first against each other.
    names.sort_by_key(|name| name != "random");
    let mut variants: Vec<Variant> = Vec::new();
    for name in names {
        let order = orders::named(&name)?;
        let distances: Vec<Option<&Distance>> = choices(&flags.distance, order.needs.vectors);
        let features: Vec<Option<&Features>> = choices(&flags.features, order.needs.vectors);
        for (distance, features) in
            distances.iter().flat_map(|distance| features.iter().map(move |features| (distance, features)))
        {
            let is_asked_alone = !flags.by.is_empty() && flags.distance.len() < 2;
            if name == "tb-g" && *distance.unwrap_or(&config.order.distance) == Distance::Cosine && !is_asked_alone {
                continue;
            }
            let mut variant = Variant { label: name.clone(), ..Variant::default() };
            variant.settings.insert("by".into(), name.as_str().into());
            for (key, value) in
                [("distance", distance.map(toml::Value::try_from)), ("features", features.map(toml::Value::try_from))]
            {
                if let Some(value) = value.transpose()? {
                    variant.label += &format!(" {}", value.as_str().context("a setting without a name")?);
                    variant.settings.insert(key.into(), value);
                }
            }
            if variants.iter().all(|earlier| earlier.label != variant.label) {
                variants.push(variant);
            }
        }
    }
    let experiment = Experiment {
        title: "Results".into(),
        budgets: arguments.budget.clone(),
        variant: variants,
        ..Experiment::default()
    };
    Ok(Plan { title: "A comparison of orders".into(), note: String::new(), repeats: 10, experiment: vec![experiment] })
}

/// A single value is in the settings already, and needs no place in the label.
fn choices<Value>(values: &[Value], applies: bool) -> Vec<Option<&Value>> {
    if applies && values.len() > 1 { values.iter().map(Some).collect() } else { vec![None] }
}
