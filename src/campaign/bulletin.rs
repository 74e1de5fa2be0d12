//! Keeps the page of a running campaign fresh, for a small share of the time.

use std::time::{Duration, Instant};

use anyhow::Result;

use crate::config::Config;
use crate::report;
use crate::store::Store;

const SHORTEST_PAUSE: Duration = Duration::from_secs(10);
/// As multiples of the time that the last page took: after news of a bug, and after any other.
const PAUSE_FOR_BUGS: u32 = 30;
const PAUSE: u32 = 300;
/// For a resumed campaign, until a page has been timed.
const TIME_FOR_A_PROGRAM: Duration = Duration::from_micros(3);

pub struct Bulletin {
    written: Instant,
    took: Duration,
    has_news: bool,
    has_news_of_bugs: bool,
}

impl Bulletin {
    pub fn new(store: &Store, programs: u64, config: &Config) -> Self {
        let is_stale =
            !store.folder().join(report::PAGE).exists() || config.junit.is_some() || config.known_bugs.is_some();
        let took = TIME_FOR_A_PROGRAM.mul_f64(programs as f64);
        Self { written: Instant::now(), took, has_news: is_stale, has_news_of_bugs: is_stale }
    }

    pub fn note(&mut self, is_of_a_bug: bool) {
        self.has_news = true;
        self.has_news_of_bugs |= is_of_a_bug;
    }

    /// `at_once` writes whatever is new, however recent the last page.
    pub fn refresh(&mut self, store: &Store, config: &Config, at_once: bool) -> Result<()> {
        let pause =
            if self.has_news_of_bugs { self.took * PAUSE_FOR_BUGS } else { SHORTEST_PAUSE.max(self.took * PAUSE) };
        if !self.has_news || (self.written.elapsed() < pause && !at_once) {
            return Ok(());
        }
        let start = Instant::now();
        let done = report::write(store, config.junit.as_deref());
        *self =
            Self { written: Instant::now(), took: start.elapsed(), has_news: done.is_err(), has_news_of_bugs: false };
        done
    }
}
