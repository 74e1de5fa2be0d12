//! The live display: one line that updates on a terminal, and plain lines anywhere else.

use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::shared::Campaign;
use crate::display::{counted, printable, spoken};
use crate::store::{BugState, Status};

const FIRST_PLAIN_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_PLAIN_PAUSE: Duration = Duration::from_secs(60);

pub struct Display {
    bar: ProgressBar,
    started: Instant,
    next_line: Duration,
    earlier: u64,
    programs: u64,
    goal: Option<u64>,
    bugs: usize,
}

impl Display {
    pub fn new(campaign: &Campaign, earlier: &Status) -> Self {
        let config = &campaign.setup.config;
        let goal = campaign.generators.size().into_iter().chain(config.count).min();
        let template = if goal.is_some() { "{bar:20} {wide_msg}" } else { "{spinner} {wide_msg}" };
        let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_spinner());
        let display = Self {
            bar: ProgressBar::new(goal.unwrap_or(0)).with_style(style),
            started: Instant::now(),
            next_line: FIRST_PLAIN_PAUSE,
            earlier: earlier.programs,
            programs: earlier.programs,
            goal,
            bugs: earlier.bugs.iter().filter(|bug| bug.state != BugState::Fixed).count(),
        };
        let configurations = counted(campaign.build.toolchain.configurations.len(), "configuration");
        let resuming = if earlier.programs > 0 {
            format!(", resuming after {}", counted(earlier.programs as usize, "program"))
        } else {
            String::new()
        };
        display.say(&format!(
            "Testing {configurations} with {}, in {} order{resuming}.",
            counted(config.jobs(), "job"),
            campaign.order.name
        ));
        display
    }

    pub fn say(&self, line: &str) {
        // A closed stderr must not end a night's campaign.
        let _ = self.bar.suspend(|| writeln!(std::io::stderr(), "{}", printable(line)));
    }

    pub fn tested(&mut self) {
        self.programs += 1;
    }

    pub fn new_bug(&mut self, position: u64, test: &str, title: &str, folder: &Path) {
        self.bugs += 1;
        self.say(&format!("New bug at position {position} ({test}): {title} -> {}", folder.display()));
    }

    pub fn refresh(&mut self, generated_ahead: usize, time_left: Duration) {
        let elapsed = self.started.elapsed();
        if self.bar.is_hidden() && elapsed < self.next_line {
            return;
        }
        let rate = (self.programs - self.earlier) as f64 / elapsed.as_secs_f64();
        let to_goal = self
            .goal
            .and_then(|goal| Duration::try_from_secs_f64(goal.saturating_sub(self.programs) as f64 / rate).ok());
        let left = time_left.min(to_goal.unwrap_or(Duration::MAX));
        let line = format!(
            "{}{} programs, {:.1} a minute, {}{}{}",
            self.programs,
            self.goal.map_or(String::new(), |goal| format!("/{goal}")),
            rate * 60.0,
            counted(self.bugs, "bug"),
            if left == Duration::MAX { String::new() } else { format!(", {} left", spoken(left)) },
            if generated_ahead == 0 { String::new() } else { format!(", {generated_ahead} generated ahead") },
        );
        if self.bar.is_hidden() {
            self.next_line = elapsed + elapsed.clamp(FIRST_PLAIN_PAUSE, LONGEST_PLAIN_PAUSE);
            self.say(&line);
        } else {
            self.bar.set_position(self.programs);
            self.bar.set_message(line);
        }
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
