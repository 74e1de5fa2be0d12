//! Hands tasks to the workers, stores what comes back, and stops the campaign when it should.

use std::sync::{Arc, PoisonError, mpsc};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::bulletin::Bulletin;
use super::herald::Herald;
use super::progress::Display;
use super::queue::{Progress, Queue};
use super::sideline::Sideline;
use super::worker::{Campaign, Done, Task, TestRecord};
use crate::config::Batches;
use crate::execute::Subject;
use crate::model::{Step, Verdict};
use crate::process::{Cancelled, Canceller, Crew, interrupt};
use crate::store::{Clock, Folder, Generated, Store, Tested};
use crate::triage::{EXAMPLES_OF_A_BUG, Exhibit, INCONCLUSIVE_EXAMPLES, keep_example};

const TICK: Duration = Duration::from_millis(250);
/// The most wall time that a kill can lose.
const HEARTBEAT: Duration = Duration::from_secs(2);
/// How long programs placed before the first bug get to finish, so that its position leaves no gap.
const FIRST_BUG_GRACE: Duration = Duration::from_secs(5);

type Report = (usize, Result<Done>);

struct Worker {
    tasks: mpsc::Sender<Task>,
    canceller: Arc<Canceller>,
    is_busy: bool,
    /// The position that it is testing.
    testing: Option<u64>,
}

impl Worker {
    fn spawn(number: usize, mut crew: Crew, campaign: Arc<Campaign>, reports: UnboundedSender<Report>) -> Self {
        let (tasks, inbox) = mpsc::channel();
        let canceller = crew.lead().canceller();
        std::thread::spawn(move || {
            for task in inbox {
                let done = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| campaign.perform(&mut crew, task)));
                let _ = reports.send((number, done.unwrap_or_else(|_| Err(anyhow!("a worker panicked")))));
            }
            // The channel closes only once every helper process has ended.
            drop(crew);
            drop(reports);
        });
        Self { tasks, canceller, is_busy: false, testing: None }
    }
}

struct Dispatcher<'a> {
    folder: &'a Folder,
    store: &'a Store,
    campaign: Arc<Campaign>,
    queue: Queue,
    sideline: Sideline,
    workers: Vec<Worker>,
    display: Display,
    bulletin: Bulletin,
    herald: Option<Herald>,
    /// A bug has been added or has changed since the last tick.
    has_news_of_bugs: bool,
    clock: Clock,
    /// The wall time of the runs before this one.
    earlier_wall: Duration,
    started: Instant,
    /// Stored with the next change, as they are cheap to lose and a commit for each would be slow.
    unsaved: Vec<Generated>,
    last_saved: Instant,
    /// With `--first-bug`: its position, and when it was stored.
    first_bug: Option<(u64, Instant)>,
}

pub fn run(folder: &Folder, store: &Store, campaign: Campaign, crew: Crew, started: Instant) -> Result<()> {
    let campaign = Arc::new(campaign);
    let (config, generator) = (&campaign.setup.config, &campaign.generator);
    let (status, clock) = (store.status()?, store.clock()?);
    let earlier = Progress { placed: store.placed()?, unplaced: store.unplaced_programs()?, ready: store.queue()? };
    let mut batches = Batches { whole_suite: config.batches.whole_suite || !generator.is_costly(), ..config.batches };
    if campaign.order.needs.texts {
        // Edit distances within a larger batch would take longer than testing it.
        batches.largest = batches.largest.min(16);
    }
    if campaign.steering.is_some() {
        // What is learnt should reach the next programs soon.
        batches.largest = batches.largest.min(2 * config.jobs() as u32);
    }
    let (sender, mut reports) = unbounded_channel();
    let spawn = |(number, crew)| Worker::spawn(number, crew, Arc::clone(&campaign), sender.clone());
    let mut dispatcher = Dispatcher {
        folder,
        store,
        queue: Queue::new(batches, generator.size(), config.count, earlier),
        workers: crew.split().into_iter().enumerate().map(spawn).collect(),
        display: Display::new(&campaign, &status),
        bulletin: Bulletin::new(store, status.programs, config),
        herald: config.on_bug.as_ref().map(|command| Herald::start(command, folder.workspace())).transpose()?,
        has_news_of_bugs: false,
        sideline: Sideline::default(),
        clock,
        earlier_wall: clock.wall,
        started,
        unsaved: Vec::new(),
        last_saved: started,
        first_bug: (config.first_bug && status.bugs.iter().any(|bug| !bug.known)).then_some((0, started)),
        campaign: Arc::clone(&campaign),
    };
    drop(sender);
    status.bugs.iter().for_each(|bug| dispatcher.sideline.consider(&bug.id));
    if config.junit.is_some() {
        // A path that cannot be written should not wait for the morning.
        dispatcher.bulletin.refresh(store, config, true)?;
    }
    if let Some(herald) = &mut dispatcher.herald {
        herald.consider(status.bugs);
    }
    tokio::runtime::Builder::new_current_thread().enable_time().build()?.block_on(async {
        let dispatched = dispatcher.dispatch(&mut reports).await;
        for worker in dispatcher.workers.drain(..) {
            worker.canceller.cancel();
        }
        // After an error, what is in memory may be ahead of what was stored.
        let saved = dispatched.and_then(|()| dispatcher.save(|_| Ok(())));
        let _ = tokio::time::timeout(Duration::from_secs(5), async { while reports.recv().await.is_some() {} }).await;
        for failure in dispatcher.herald.take().map(Herald::finish).unwrap_or_default() {
            dispatcher.display.say(&failure);
        }
        saved.and_then(|()| dispatcher.bulletin.refresh(store, config, true))
    })
}

impl Dispatcher<'_> {
    fn wall(&self) -> Duration {
        self.earlier_wall + self.started.elapsed()
    }

    fn time_left(&self) -> Duration {
        self.campaign.setup.config.time.map_or(Duration::MAX, |limit| limit.saturating_sub(self.wall()))
    }

    fn should_stop(&self) -> bool {
        let first_bug_is_settled = self.first_bug.is_some_and(|(position, found)| {
            let mut testing = self.workers.iter().filter_map(|worker| worker.testing);
            found.elapsed() > FIRST_BUG_GRACE || testing.all(|other| other > position)
        });
        first_bug_is_settled || self.time_left().is_zero() || interrupt::exit_status().is_some()
    }

    async fn dispatch(&mut self, reports: &mut UnboundedReceiver<Report>) -> Result<()> {
        while !self.should_stop() {
            self.hand_out()?;
            if self.workers.iter().all(|worker| !worker.is_busy) {
                break;
            }
            if let Ok(Some((number, done))) = tokio::time::timeout(TICK.min(self.time_left()), reports.recv()).await {
                (self.workers[number].is_busy, self.workers[number].testing) = (false, None);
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
            self.spread_news()?;
            self.display.refresh(self.queue.waiting_for_order(), self.time_left());
        }
        Ok(())
    }

    fn spread_news(&mut self) -> Result<()> {
        if std::mem::take(&mut self.has_news_of_bugs) {
            self.bulletin.note(true);
            if let Some(herald) = &mut self.herald {
                herald.consider(self.store.bugs()?);
            }
        }
        // A page that cannot be written must not end the night's campaign.
        if let Err(error) = self.bulletin.refresh(self.store, &self.campaign.setup.config, false) {
            self.display.say(&format!("warning: {error:#}"));
        }
        Ok(())
    }

    fn hand_out(&mut self) -> Result<()> {
        let config = &self.campaign.setup.config;
        for worker in self.workers.iter_mut().filter(|worker| !worker.is_busy && self.first_bug.is_none()) {
            let may_triage = !config.first_bug && self.queue.has_more();
            let triage = if may_triage { self.sideline.next(self.store, &self.clock, &config.triage)? } else { None };
            let Some(task) = triage.or_else(|| self.queue.next()) else { break };
            worker.testing = if let Task::Test(queued) = &task { Some(queued.position) } else { None };
            worker.is_busy = worker.tasks.send(task).is_ok();
        }
        Ok(())
    }

    /// Stores `change` together with the clock and the programs generated since the last time.
    fn save(&mut self, change: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let store = self.store;
        self.clock.wall = self.wall();
        self.last_saved = Instant::now();
        store.atomically(|| {
            self.unsaved.drain(..).try_for_each(|program| store.add_program(&program))?;
            change(self)?;
            if let Some(steering) = &self.campaign.steering {
                store.set_experience(&*steering.experience())?;
            }
            store.set_clock(&self.clock)
        })
    }

    fn accept(&mut self, done: Done) -> Result<()> {
        match done {
            Done::Generated(program) => {
                self.clock.generating += program.generating;
                self.clock.ordering += program.vectorising.iter().sum();
                self.unsaved.push(program.clone());
                self.queue.generated(program);
                Ok(())
            }
            Done::Ordered { batch, ordering } => {
                self.clock.ordering += ordering;
                self.save(|this| batch.iter().try_for_each(|queued| this.store.enqueue(queued)))?;
                self.queue.ordered(batch);
                Ok(())
            }
            Done::Tested(record) => {
                if let Some(steering) = &self.campaign.steering {
                    steering.learn(&record, &record.examination.steps());
                }
                // No core waits for the disk, unless this result may end the campaign.
                if !(self.campaign.setup.config.first_bug && record.examination.judgement.verdict.is_bug()) {
                    self.hand_out()?;
                }
                self.save(|this| this.record(&record))
            }
            Done::Triaged(brief, spent) => {
                self.clock.triage += spent;
                self.has_news_of_bugs = true;
                self.save(|this| this.sideline.conclude(this.store, &brief))
            }
        }
    }

    fn record(&mut self, record: &TestRecord) -> Result<()> {
        let TestRecord { queued, program, examination, regenerating, coverage, .. } = record;
        let (toolchain, judgement, steps) =
            (&*self.campaign.setup.toolchain.for_program(&queued.origin), &examination.judgement, examination.steps());
        self.clock.generating += *regenerating;
        self.clock.testing += steps.iter().map(Step::cpu).sum();
        self.clock.confirming += examination.confirming;
        let (confirming, known) = (examination.confirming, examination.agreed_behaviour(toolchain));
        self.store.add_result(&Tested { queued, judgement, steps: &steps, confirming, known }, &self.clock)?;
        if let Some((covered, time)) = coverage {
            self.clock.coverage += *time;
            self.store.add_coverage(queued.position, covered)?;
        }
        for finding in &judgement.findings {
            let (bug, is_new) = self.store.bug_for(&finding.signature)?;
            self.store.add_finding(&bug, queued.position, finding, &self.clock)?;
            let folder = self.store.bug_folder(&bug);
            if is_new {
                let exhibit =
                    Exhibit { subject: Subject { toolchain, program }, evidence: &examination.evidence, finding };
                exhibit.write(&folder, &self.folder.scratch())?;
                self.campaign
                    .confirmed
                    .write()
                    .unwrap_or_else(PoisonError::into_inner)
                    .insert(finding.signature.clone());
                self.has_news_of_bugs = true;
                self.display.new_bug(queued, &finding.signature.title(), &folder);
            }
            keep_example(&folder.join("examples"), queued.position, &program.text, EXAMPLES_OF_A_BUG)?;
            if is_new || finding.signature.is_vague() {
                self.sideline.consider(&bug);
            }
            if self.campaign.setup.config.first_bug && !self.store.is_known(&bug)? {
                self.first_bug.get_or_insert((queued.position, Instant::now()));
            }
        }
        if judgement.verdict == Verdict::Inconclusive {
            keep_example(
                &self.folder.path().join("inconclusive"),
                queued.position,
                &program.text,
                INCONCLUSIVE_EXAMPLES,
            )?;
        }
        self.display.tested();
        self.bulletin.note(false);
        Ok(())
    }
}
