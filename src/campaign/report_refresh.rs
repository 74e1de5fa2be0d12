//! Keeps the page of a running campaign fresh, for a small share of the time.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::config::Config;
use crate::report;
use crate::store::{Folder, Status, Store};

const SHORTEST_PAUSE: Duration = Duration::from_secs(10);
/// As multiples of the time that the last page took: after news of a bug, and after any other.
const PAUSE_FOR_BUGS: u32 = 30;
const PAUSE: u32 = 300;
/// For a resumed campaign, until a page has been timed.
const TIME_FOR_A_PROGRAM: Duration = Duration::from_micros(3);

/// What has happened since the page was written.
#[derive(Clone, Copy, PartialEq)]
enum News {
    Nothing,
    Results,
    Bugs,
}

pub struct ReportRefresh {
    drafts: PathBuf,
    written: Instant,
    took: Duration,
    news: News,
}

impl ReportRefresh {
    pub fn new(folder: &Folder, programs: u64, config: &Config) -> Self {
        let is_stale = !folder.path().join(report::PAGE).exists() || config.known_bugs.is_some();
        Self {
            drafts: folder.scratch(),
            written: Instant::now(),
            took: TIME_FOR_A_PROGRAM.mul_f64(programs as f64),
            news: if is_stale { News::Bugs } else { News::Nothing },
        }
    }

    pub fn note_result(&mut self) {
        if self.news == News::Nothing {
            self.news = News::Results;
        }
    }

    pub fn note_bugs(&mut self) {
        self.news = News::Bugs;
    }

    /// Writes the page if there is news, and the pause since the last is over.
    pub fn refresh(&mut self, store: &Store, config: &Config) -> Result<()> {
        let pause = match self.news {
            News::Nothing => return Ok(()),
            News::Results => SHORTEST_PAUSE.max(self.took * PAUSE),
            News::Bugs => self.took * PAUSE_FOR_BUGS,
        };
        if self.written.elapsed() < pause { Ok(()) } else { self.write(store, config).map(drop) }
    }

    pub fn write(&mut self, store: &Store, config: &Config) -> Result<Status> {
        let start = Instant::now();
        let done = report::write(store, config.junit.as_deref(), Some(&self.drafts));
        (self.written, self.took) = (Instant::now(), start.elapsed());
        self.news = if done.is_ok() { News::Nothing } else { News::Results };
        done
    }

    /// Writes whatever is new, however recent the last page.
    pub fn finish(&mut self, store: &Store, config: &Config) -> Result<Status> {
        if self.news == News::Nothing { store.status() } else { self.write(store, config) }
    }
}
