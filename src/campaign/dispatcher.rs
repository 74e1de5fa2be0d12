//! Hands tasks to the workers, stores what comes back, and stops the campaign when it should.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use super::Start;
use super::on_bug::OnBugHook;
use super::progress::Display;
use super::queue::{Progress, Queue};
use super::record::record;
use super::report_refresh::ReportRefresh;
use super::shared::Campaign;
use super::start::Prepared;
use super::task::{Done, Task, TestRecord};
use super::triage_scheduler::TriageScheduler;
use super::worker::{Report, Worker};
use crate::config::Batches;
use crate::oracle::AGAINST_THE_INTERPRETER;
use crate::process::{Cancelled, interrupt, own_cpu};
use crate::store::{Clock, Folder, Generated, Status, Store};

const TICK: Duration = Duration::from_millis(250);
/// The most wall time that a kill can lose.
const HEARTBEAT: Duration = Duration::from_secs(2);
/// How long programs placed before the first bug get to finish, so that its position leaves no gap.
const FIRST_BUG_GRACE: Duration = Duration::from_secs(5);
/// How long past its time a campaign waits for the cause of a failure that it has found.
const IDENTIFYING_GRACE: Duration = Duration::from_secs(60);
/// An open-ended campaign stops if this many programs of one run have all tested nothing.
const MOST_UNTESTED: u64 = 100;

struct Dispatcher<'a> {
    store: &'a Store,
    campaign: Arc<Campaign>,
    queue: Queue,
    triage_scheduler: TriageScheduler,
    workers: Vec<Worker>,
    display: Display,
    report_refresh: ReportRefresh,
    on_bug: Option<OnBugHook>,
    clock: Clock,
    /// As the runs before this one left it.
    earlier: Clock,
    /// The CPU time of this run's jobs and their supervisors.
    spent_outside: Duration,
    /// Of this run.
    tested: u64,
    has_tested_nothing: bool,
    have_compilers_changed: bool,
    start: Start,
    /// Stored with the next change, as they are cheap to lose and a commit for each would be slow.
    unsaved: Vec<Generated>,
    last_saved: Instant,
    /// With `--first-bug`: its position, and when it was stored.
    first_bug: Option<(u64, Instant)>,
}

/// Gives the campaign's status when it stops, or nothing if it should go on with other compilers.
pub fn run(folder: &Folder, prepared: Prepared, start: Start) -> Result<Option<Status>> {
    let Prepared { store, campaign, runners, on_bug, replaying } = prepared;
    let (store, campaign) = (&store, Arc::new(campaign));
    let (config, generators) = (&campaign.setup.config, &campaign.generators);
    let (status, clock) = (store.status()?, store.clock()?);
    let earlier = Progress {
        of_earlier_builds: campaign.build.earlier,
        placed: store.placed()?,
        unplaced: store.unplaced_programs()?,
        ready: store.queue()?,
    };
    let is_costly = generators.iter().any(|(_, generator)| generator.properties().is_costly);
    let mut batches = Batches { whole_suite: config.batches.whole_suite || !is_costly, ..config.batches };
    if campaign.order.needs.texts {
        // Edit distances within a larger batch would take longer than testing it.
        batches.largest = batches.largest.min(16);
    }
    if campaign.scheduling.is_some() {
        // What is learnt should reach the next programs soon.
        batches.largest = batches.largest.min(2 * config.jobs() as u32);
    }
    let (sender, mut reports) = unbounded_channel();
    let spawn = |(number, runners)| Worker::spawn(number, runners, Arc::clone(&campaign), sender.clone());
    let mut dispatcher = Dispatcher {
        store,
        spent_outside: runners.spent_outside(),
        queue: Queue::new(batches, generators.size(), config.count, earlier),
        workers: runners.split().into_iter().enumerate().map(spawn).collect(),
        display: Display::new(&campaign, &status),
        report_refresh: ReportRefresh::new(folder, status.programs, config),
        on_bug,
        triage_scheduler: TriageScheduler::default(),
        clock: Clock { confirming: clock.confirming + replaying, ..clock },
        earlier: clock,
        have_compilers_changed: campaign.contents.may_have_changed(),
        tested: 0,
        has_tested_nothing: false,
        start,
        unsaved: Vec::new(),
        last_saved: start.wall,
        first_bug: (config.first_bug && status.found_now().any(|bug| !bug.known)).then_some((0, start.wall)),
        campaign: Arc::clone(&campaign),
    };
    drop(sender);
    generators.news().iter().for_each(|line| dispatcher.display.say(line));
    status
        .bugs
        .iter()
        .filter(|bug| bug.needs_attention())
        .for_each(|bug| dispatcher.triage_scheduler.consider(&bug.id));
    if !replaying.is_zero() {
        dispatcher.report_refresh.note_bugs();
    }
    if config.junit.is_some() {
        // A path that cannot be written should not wait for the morning.
        dispatcher.report_refresh.write(store, config)?;
    }
    if let Some(on_bug) = &mut dispatcher.on_bug {
        on_bug.consider(status.bugs);
    }
    tokio::runtime::Builder::new_current_thread().enable_time().build()?.block_on(async {
        let dispatched = dispatcher.dispatch(&mut reports).await;
        for worker in dispatcher.workers.drain(..) {
            worker.canceller.cancel();
        }
        // After an error, what is in memory may be ahead of what was stored.
        let saved = dispatched.and_then(|()| dispatcher.save(|_| Ok(())));
        let _ = tokio::time::timeout(Duration::from_secs(5), async { while reports.recv().await.is_some() {} }).await;
        for failure in dispatcher.on_bug.take().map(OnBugHook::finish).unwrap_or_default() {
            dispatcher.display.say(&failure);
        }
        generators.news().iter().for_each(|line| dispatcher.display.say(line));
        campaign.build.toolchain.sanitizer_warning().inspect(|warning| dispatcher.display.say(warning));
        let status = saved.and_then(|()| dispatcher.report_refresh.finish(store, config))?;
        Ok((!dispatcher.have_compilers_changed).then_some(status))
    })
}

impl Dispatcher<'_> {
    fn wall(&self) -> Duration {
        self.earlier.wall + self.start.wall.elapsed()
    }

    fn time_left(&self) -> Duration {
        self.campaign.setup.config.time.map_or(Duration::MAX, |limit| limit.saturating_sub(self.wall()))
    }

    fn is_out_of_time(&self) -> bool {
        let mut testing = self.workers.iter().filter_map(|worker| worker.testing);
        let waits = testing.any(|position| self.campaign.is_identifying(position));
        let grace = if waits { IDENTIFYING_GRACE } else { Duration::ZERO };
        self.campaign.setup.config.time.is_some_and(|limit| self.wall() >= limit.saturating_add(grace))
    }

    fn should_stop(&self) -> bool {
        let first_bug_is_settled = self.first_bug.is_some_and(|(position, found)| {
            let mut testing = self.workers.iter().filter_map(|worker| worker.testing);
            found.elapsed() > FIRST_BUG_GRACE || testing.all(|other| other > position)
        });
        first_bug_is_settled
            || self.has_tested_nothing
            || self.have_compilers_changed
            || self.is_out_of_time()
            || self.campaign.setup.config.cpu_time.is_some_and(|limit| self.clock.cpu() >= limit)
            || interrupt::exit_status().is_some()
    }

    async fn dispatch(&mut self, reports: &mut UnboundedReceiver<Report>) -> Result<()> {
        while !self.should_stop() {
            self.hand_out()?;
            if self.workers.iter().all(|worker| !worker.is_busy) {
                break;
            }
            let wait = Some(self.time_left()).filter(|left| !left.is_zero()).map_or(TICK, |left| left.min(TICK));
            if let Ok(Some(report)) = tokio::time::timeout(wait, reports.recv()).await {
                let Report { worker, done, spent_outside } = report;
                (self.workers[worker].is_busy, self.workers[worker].testing) = (false, None);
                self.spent_outside += spent_outside;
                match done {
                    // The signal may have hit the job's own processes too.
                    _ if interrupt::exit_status().is_some() => break,
                    Err(error) if error.is::<Cancelled>() => break,
                    done => self.accept(done?)?,
                }
            }
            if self.last_saved.elapsed() > HEARTBEAT {
                self.save(|_| Ok(()))?;
            }
            self.refresh_report();
            self.display.refresh(self.queue.waiting_for_order(), self.time_left());
        }
        Ok(())
    }

    /// A page that cannot be written must not end the night's campaign.
    fn refresh_report(&mut self) {
        if let Err(error) = self.report_refresh.refresh(self.store, &self.campaign.setup.config) {
            self.display.say(&format!("warning: {error:#}"));
        }
    }

    /// After a bug has been stored or has changed.
    fn announce_bugs(&mut self) -> Result<()> {
        self.report_refresh.note_bugs();
        if let Some(on_bug) = &mut self.on_bug {
            on_bug.consider(self.store.bugs()?);
        }
        Ok(())
    }

    fn hand_out(&mut self) -> Result<()> {
        let (config, goes_on) = (&self.campaign.setup.config, self.first_bug.is_none() && !self.time_left().is_zero());
        for worker in self.workers.iter_mut().filter(|worker| !worker.is_busy && goes_on) {
            let may_triage = !config.first_bug && self.queue.has_more();
            let triage =
                if may_triage { self.triage_scheduler.next(self.store, &self.clock, &config.triage)? } else { None };
            let Some(task) = triage.or_else(|| self.queue.next()) else { break };
            worker.testing = if let Task::Test(queued) = &task { Some(queued.position) } else { None };
            worker.is_busy = worker.tasks.send(task).is_ok();
        }
        Ok(())
    }

    /// Stores `change` together with the clock and the programs generated since the last time.
    fn save<Saved>(&mut self, change: impl FnOnce(&mut Self) -> Result<Saved>) -> Result<Saved> {
        let store = self.store;
        self.clock.wall = self.wall();
        self.last_saved = Instant::now();
        store.atomically(|| {
            self.unsaved.drain(..).try_for_each(|program| store.add_program(&program))?;
            let saved = change(self)?;
            // Whatever no step accounts for.
            let all = self.earlier.cpu() + self.spent_outside + own_cpu() - self.start.own_cpu;
            self.clock.overhead = (all + self.clock.overhead).saturating_sub(self.clock.cpu());
            store.set_clock(&self.clock).map(|()| saved)
        })
    }

    fn accept(&mut self, done: Done) -> Result<()> {
        match done {
            Done::Generated(program) => {
                self.clock.generating += program.generating;
                self.clock.ordering += program.vectorising.iter().sum();
                self.unsaved.push((*program).clone());
                self.queue.generated(*program);
                Ok(())
            }
            Done::Ordered { batch, ordering } => {
                self.clock.ordering += ordering;
                self.save(|this| batch.iter().try_for_each(|queued| this.store.enqueue(queued)))?;
                self.queue.ordered(batch);
                Ok(())
            }
            Done::CompilersChanged => {
                self.have_compilers_changed = true;
                Ok(())
            }
            Done::Tested(tested) => self.accept_test(&tested),
            Done::Triaged(bucket, spent) => {
                self.clock.triage += spent;
                self.save(|this| this.triage_scheduler.conclude(this.store, &bucket))?;
                self.announce_bugs()
            }
        }
    }

    fn accept_test(&mut self, tested: &TestRecord) -> Result<()> {
        let (campaign, store) = (Arc::clone(&self.campaign), self.store);
        let config = &campaign.setup.config;
        campaign.set_identifying(tested.queued.position, false);
        campaign.scheduling.iter().for_each(|scheduling| scheduling.learn(tested));
        // No core waits for the disk, unless this result may end the campaign.
        if !(config.first_bug && tested.examination.verdict().is_bug()) {
            self.hand_out()?;
        }
        let sightings = self.save(|this| {
            campaign.scheduling.iter().try_for_each(|scheduling| store.set_scheduler_state(&*scheduling.state()))?;
            record(store, &campaign, &mut this.clock, tested)
        })?;
        for sighting in &sightings {
            if sighting.is_new {
                self.display.new_bug(
                    tested.queued.position - campaign.build.earlier,
                    &tested.queued.origin.name,
                    &sighting.signature.title(),
                    &store.bug_folder(&sighting.bug),
                );
                self.announce_bugs()?;
            }
            if sighting.is_kept {
                self.triage_scheduler.consider(&sighting.bug);
            }
            if config.first_bug && !store.is_known(&sighting.bug)? {
                self.first_bug.get_or_insert((tested.queued.position, Instant::now()));
            }
        }
        if let Some((_, doubt)) =
            tested.examination.doubt().filter(|(_, doubt)| doubt.summary == AGAINST_THE_INTERPRETER)
        {
            let (position, kept) = (tested.queued.position, store.inconclusive());
            if kept.has(position) {
                self.display.say(&format!("warning: at position {position}, {doubt} -> {}", kept.folder().display()));
            }
        }
        self.tested += 1;
        if self.tested == MOST_UNTESTED && campaign.setup.size.is_none() {
            self.has_tested_nothing = !store.has_tested(&campaign.build.toolchain)?;
        }
        self.display.tested();
        self.report_refresh.note_result();
        Ok(())
    }
}
