//! The orders. Each is a function from what is known of the tests to a list of them, free of I/O, and serves both a
//! live campaign and a replay. A new order is one file and one line in [`ORDERS`].

mod baselines;
mod cover;
mod cuckoo;
mod genetic;
mod greedy;
mod iarp;
mod payoff;
mod space;
mod tb_ar;
mod tb_g;
mod tb_s;

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::config::{BudgetRule, Distance, OrderSettings};
use crate::display::spoken;
use crate::random::Rng;
use crate::suite::Needs;
use crate::suite::Suite;

pub use cover::{Gain, Selections, one_round};
pub use iarp::ensure_affordable;

pub const PAYOFF: &str = "payoff";
pub const ORDERS: &[Order] = &[
    Order::new(PAYOFF, Needs::VECTORS, payoff::order).without_draws(),
    Order::new("tb-g", Needs::VECTORS, tb_g::order).without_draws(),
    Order::new("tb-ar", Needs::VECTORS, tb_ar::order),
    Order::new("tb-s", Needs::VECTORS, tb_s::order),
    Order::new("iarp", Needs::TEXTS, iarp::order),
    Order::new("random", Needs::NOTHING, baselines::random),
    Order::new("original", Needs::NOTHING, baselines::original).without_draws(),
    Order::new("reverse", Needs::NOTHING, baselines::reverse).without_draws(),
    Order::new("cuckoo", Needs::COVERAGE, cuckoo::order),
    Order::new("genetic", Needs::COVERAGE, genetic::order),
    Order::new("total", Needs::COVERAGE, greedy::total),
    Order::new("additional", Needs::COVERAGE, greedy::additional),
    Order::new("per-second", Needs::COVERAGE, greedy::per_second).without_draws(),
    Order::new("fault-aware", Needs::OUTCOMES, greedy::fault_aware).without_draws(),
];

pub struct Order {
    pub name: &'static str,
    pub needs: Needs,
    /// Whether the seed can change it.
    pub draws: bool,
    arrange: fn(&mut Task<'_>) -> Result<Vec<usize>>,
}

/// One request for an order, and the record of how it was met.
pub struct Task<'a> {
    pub suite: &'a Suite,
    pub settings: &'a OrderSettings,
    pub budget: Option<Duration>,
    pub rng: Rng,
    /// Shared between requests on the same suite.
    pub selections: Option<&'a Selections>,
    /// Told how many tests have their place, now and then.
    pub progress: &'a (dyn Fn(usize) + Sync),
    /// The wall time of each step.
    pub steps: Vec<(&'static str, Duration)>,
    /// What the user should know about the answer.
    pub notes: Vec<String>,
}

impl<'a> Task<'a> {
    pub fn new(suite: &'a Suite, settings: &'a OrderSettings, rng: Rng) -> Self {
        Self {
            suite,
            settings,
            budget: None,
            rng,
            selections: None,
            progress: &|_| {},
            steps: Vec::new(),
            notes: Vec::new(),
        }
    }

    fn step<Done>(&mut self, name: &'static str, work: impl FnOnce(&mut Self) -> Done) -> Done {
        let start = Instant::now();
        let done = work(self);
        self.steps.push((name, start.elapsed()));
        done
    }
}

pub fn named(name: &str) -> Result<&'static Order> {
    ORDERS.iter().find(|order| order.name.eq_ignore_ascii_case(name)).with_context(|| {
        let names: Vec<&str> = ORDERS.iter().map(|order| order.name).collect();
        format!("there is no order `{name}`: choose one of {}", names.join(", "))
    })
}

/// The order that the settings name, if it can work with them.
pub fn chosen(settings: &OrderSettings) -> Result<&'static Order> {
    let order = named(settings.by.as_deref().unwrap_or("tb-ar"))?;
    ensure!(
        order.name != "tb-g" || settings.distance != Distance::Cosine,
        "tb-g measures from the origin, which has no angle: use --distance manhattan or euclidean, not cosine"
    );
    Ok(order)
}

impl Order {
    const fn new(name: &'static str, needs: Needs, arrange: fn(&mut Task<'_>) -> Result<Vec<usize>>) -> Self {
        Self { name, needs, draws: true, arrange }
    }

    const fn without_draws(self) -> Self {
        Self { draws: false, ..self }
    }

    /// Whether it can order programs that have not run.
    pub fn works_live(&self) -> bool {
        !(self.needs.seconds || self.needs.faults || self.needs.coverage)
    }

    /// The tests in order; with a budget, only those that fit.
    pub fn apply(&self, task: &mut Task<'_>) -> Result<Vec<usize>> {
        let suite = task.suite;
        if suite.is_empty() {
            return Ok(Vec::new());
        }
        let start = Instant::now();
        let mut order = (self.arrange)(task)?;
        let named: Duration = task.steps.iter().map(|(_, time)| *time).sum();
        task.steps.push(("order", start.elapsed().saturating_sub(named)));
        if let Some(budget) = task.budget {
            order = within(order, &suite.seconds, budget, task.settings.budget_rule);
            if let Some(shortest) = suite.seconds.iter().min().filter(|shortest| **shortest > budget) {
                task.notes.push(format!(
                    "no test fits the budget of {}: the shortest takes {}",
                    spoken(budget),
                    spoken(*shortest)
                ));
            }
        }
        Ok(order)
    }
}

fn within(order: Vec<usize>, seconds: &[Duration], budget: Duration, rule: BudgetRule) -> Vec<usize> {
    let mut left = budget;
    let mut fits = |test: &usize| left.checked_sub(seconds[*test]).map(|rest| left = rest).is_some();
    match rule {
        BudgetRule::Skip => order.into_iter().filter(|test| fits(test)).collect(),
        BudgetRule::Stop => order.into_iter().take_while(|test| fits(test)).collect(),
    }
}
