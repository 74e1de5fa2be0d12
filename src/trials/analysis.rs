//! The estimates and the tests, as `trials --json` prints them. All times are CPU seconds.

use std::path::PathBuf;

use serde::Serialize;

use super::outcomes::{Campaign, Outcomes};
use super::plan::{Plan, Setting};
use crate::display::{counted, spoken};
use crate::metrics::{self, Estimate};
use crate::oracle::Verdict;

const SIGNIFICANT: f64 = 0.05;

#[derive(Serialize)]
pub struct Analysis<'a> {
    pub answer: String,
    /// For each campaign.
    pub cpu_seconds: f64,
    pub repeats: usize,
    /// The one that finds most comes first.
    pub settings: Vec<Summary<'a>>,
    pub pairs: Vec<Pair<'a>>,
    /// The one that most campaigns found comes first, and crashes on invalid code last.
    pub bugs: Vec<BugSummary<'a>>,
}

#[derive(Serialize)]
pub struct Summary<'a> {
    #[serde(flatten)]
    pub setting: &'a Setting,
    /// The mean of a campaign's distinct bugs.
    pub bugs: Option<Estimate>,
    pub bugs_in_all: usize,
    /// Those that no other setting found.
    pub bugs_alone: usize,
    pub first_bug: TimeToBug,
    /// The restricted mean, over all the bugs that any campaign found.
    pub each_bug: Option<Estimate>,
    pub campaigns: Vec<CampaignSummary<'a>>,
}

#[derive(Serialize)]
pub struct CampaignSummary<'a> {
    #[serde(flatten)]
    pub campaign: &'a Campaign,
    pub bugs: usize,
    /// The seconds to each bug that it found, by the bug's id.
    pub found: std::collections::BTreeMap<&'a str, f64>,
}

#[derive(Serialize)]
pub struct TimeToBug {
    /// By how many campaigns.
    pub found_by: usize,
    pub median: Option<f64>,
    pub restricted_mean: Option<Estimate>,
}

/// Each p-value is corrected for the number of pairs.
#[derive(Serialize)]
pub struct Pair<'a> {
    pub one: &'a str,
    pub other: &'a str,
    /// Of their mean numbers of bugs.
    pub ratio: Option<Estimate>,
    /// The chance that a campaign of the one finds more bugs than a campaign of the other.
    pub effect: Option<f64>,
    pub p_bugs: Option<f64>,
    pub p_first_bug: Option<f64>,
    pub p_each_bug: Option<f64>,
}

#[derive(Serialize)]
pub struct BugSummary<'a> {
    pub id: &'a str,
    pub kind: Verdict,
    pub title: &'a str,
    pub on_invalid_code: bool,
    /// In one of the campaigns that found it.
    pub folder: &'a PathBuf,
    /// In the order of the settings.
    pub settings: Vec<BugUnderSetting<'a>>,
}

#[derive(Serialize)]
pub struct BugUnderSetting<'a> {
    pub name: &'a str,
    #[serde(flatten)]
    pub time: TimeToBug,
    /// Against the first setting, corrected for all the bugs and settings.
    pub p: Option<f64>,
}

impl BugUnderSetting<'_> {
    pub fn significant_p(&self) -> Option<f64> {
        self.p.filter(|p| *p < SIGNIFICANT)
    }
}

impl TimeToBug {
    fn of(times: &[Option<f64>], limit: f64) -> Self {
        let (median, restricted_mean) = (metrics::median_time(times), metrics::restricted_mean(times, limit));
        Self { found_by: times.iter().flatten().count(), median, restricted_mean }
    }
}

/// One setting's campaigns, and the samples that they give.
#[derive(Clone, Copy)]
struct Arm<'a> {
    setting: &'a Setting,
    campaigns: &'a [Campaign],
    bugs: usize,
    limit: f64,
}

impl Arm<'_> {
    fn counts(&self) -> Vec<f64> {
        self.campaigns.iter().map(|campaign| campaign.found.len() as f64).collect()
    }

    fn first_times(&self) -> Vec<Option<f64>> {
        self.campaigns.iter().map(Campaign::time_to_first).collect()
    }

    fn times_to(&self, bug: usize) -> Vec<Option<f64>> {
        self.campaigns.iter().map(|campaign| campaign.time_to(bug)).collect()
    }

    /// For each campaign, the mean over the bugs. One that it missed counts as the whole time.
    fn mean_times(&self) -> Vec<f64> {
        let times = |campaign: &Campaign| -> Vec<f64> {
            (0..self.bugs).map(|bug| campaign.time_to(bug).unwrap_or(self.limit)).collect()
        };
        self.campaigns.iter().filter_map(|campaign| metrics::mean(&times(campaign))).collect()
    }

    fn has_found(&self, bug: usize) -> bool {
        self.campaigns.iter().any(|campaign| campaign.time_to(bug).is_some())
    }
}

impl<'a> Analysis<'a> {
    pub fn of(plan: &'a Plan, outcomes: &'a Outcomes) -> Self {
        let (limit, bugs) = (plan.cpu_time.as_secs_f64(), outcomes.bugs.len());
        let arm = |(setting, campaigns): (_, &'a Vec<_>)| Arm { setting, campaigns, bugs, limit };
        let mut arms: Vec<Arm<'a>> = plan.settings.iter().zip(&outcomes.campaigns).map(arm).collect();
        let total = |values: Vec<f64>| values.iter().sum::<f64>();
        arms.sort_by(|one, other| {
            let by_count = total(other.counts()).total_cmp(&total(one.counts()));
            by_count.then(total(one.mean_times()).total_cmp(&total(other.mean_times())))
        });
        let mut analysis = Self {
            answer: String::new(),
            cpu_seconds: limit,
            repeats: plan.repeats,
            settings: arms.iter().map(|arm| summary(*arm, &arms, outcomes)).collect(),
            pairs: pairs(&arms),
            bugs: bug_summaries(&arms, outcomes),
        };
        analysis.answer = analysis.answer(&spoken(plan.cpu_time));
        analysis
    }

    fn answer(&self, time: &str) -> String {
        let (best, repeats) = (&self.settings[0], counted(self.repeats, "campaign"));
        if self.bugs.is_empty() {
            return format!("No bug was found, in {repeats} of {time} of CPU time for each setting.");
        }
        let mean = |summary: &Summary<'_>| summary.bugs.map_or(0.0, |bugs| bugs.value);
        let found = format!("{} finds {:.1} distinct bugs in {time} of CPU time", best.setting.name, mean(best));
        let (Some(second), Some(pair)) = (self.settings.get(1), self.pairs.first()) else {
            return format!("{found}, on average over {repeats}.");
        };
        let verdict = match pair.p_bugs {
            Some(p) if p < SIGNIFICANT => format!("The difference is significant (p = {}).", shown_p(p)),
            p => format!("That may be chance (p = {}): more repeats could tell.", shown_p(p.unwrap_or(1.0))),
        };
        let next = if self.settings.len() > 2 { "the next best, " } else { "" };
        let second =
            format!("{next}{}{} finds {:.1}", pair.other, if next.is_empty() { "" } else { "," }, mean(second));
        format!("{found}, and {second}, on average over {repeats} each. {verdict}")
    }
}

pub fn shown_p(p: f64) -> String {
    if p < 0.001 { format!("{p:.0e}") } else { format!("{p:.3}") }
}

fn summary<'a>(arm: Arm<'a>, arms: &[Arm<'a>], outcomes: &'a Outcomes) -> Summary<'a> {
    let own = || (0..arm.bugs).filter(|bug| arm.has_found(*bug));
    let campaign = |campaign: &'a Campaign| CampaignSummary {
        campaign,
        bugs: campaign.found.len(),
        found: campaign.found.iter().map(|(bug, time)| (outcomes.bugs[*bug].id.as_str(), *time)).collect(),
    };
    Summary {
        setting: arm.setting,
        bugs: metrics::mean_with_interval(&arm.counts(), 0.0..=f64::MAX),
        bugs_in_all: own().count(),
        bugs_alone: own().filter(|bug| arms.iter().filter(|arm| arm.has_found(*bug)).count() == 1).count(),
        first_bug: TimeToBug::of(&arm.first_times(), arm.limit),
        each_bug: metrics::mean_with_interval(&arm.mean_times(), 0.0..=arm.limit),
        campaigns: arm.campaigns.iter().map(campaign).collect(),
    }
}

fn pairs<'a>(arms: &[Arm<'a>]) -> Vec<Pair<'a>> {
    let pair = |one: &Arm<'a>, other: &Arm<'a>| {
        let counts = metrics::mann_whitney(&one.counts(), &other.counts());
        Pair {
            one: &one.setting.name,
            other: &other.setting.name,
            ratio: metrics::ratio_of_means(&one.counts(), &other.counts()),
            effect: counts.map(|test| test.effect),
            p_bugs: counts.map(|test| test.p),
            p_first_bug: metrics::log_rank(&one.first_times(), &other.first_times()),
            p_each_bug: metrics::mann_whitney(&one.mean_times(), &other.mean_times()).map(|test| test.p),
        }
    };
    let later = |place: usize| arms[place + 1..].iter().map(move |other| pair(&arms[place], other));
    let mut pairs: Vec<Pair<'a>> = (0..arms.len()).flat_map(later).collect();
    metrics::holm(pairs.iter_mut().map(|pair| &mut pair.p_bugs));
    metrics::holm(pairs.iter_mut().map(|pair| &mut pair.p_first_bug));
    metrics::holm(pairs.iter_mut().map(|pair| &mut pair.p_each_bug));
    pairs
}

fn bug_summaries<'a>(arms: &[Arm<'a>], outcomes: &'a Outcomes) -> Vec<BugSummary<'a>> {
    let under = |bug: usize, (place, arm): (usize, &Arm<'a>)| BugUnderSetting {
        name: &arm.setting.name,
        time: TimeToBug::of(&arm.times_to(bug), arm.limit),
        p: metrics::log_rank(&arms[0].times_to(bug), &arm.times_to(bug)).filter(|_| place > 0),
    };
    let mut bugs = Vec::new();
    for (number, bug) in outcomes.bugs.iter().enumerate() {
        bugs.push(BugSummary {
            id: &bug.id,
            kind: bug.kind,
            title: &bug.title,
            on_invalid_code: bug.on_invalid_code,
            folder: &bug.folder,
            settings: arms.iter().enumerate().map(|arm| under(number, arm)).collect(),
        });
    }
    metrics::holm(bugs.iter_mut().flat_map(|bug| &mut bug.settings).map(|setting| &mut setting.p));
    let finders = |bug: &BugSummary<'_>| bug.settings.iter().map(|setting| setting.time.found_by).sum::<usize>();
    bugs.sort_by_key(|bug| (bug.on_invalid_code, std::cmp::Reverse(finders(bug)), bug.id));
    bugs
}
