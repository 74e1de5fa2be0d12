//! Several runners that share a list of tasks.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::Result;

use super::{Runner, thread_cpu};

pub struct RunnerPool(Vec<Runner>);

impl RunnerPool {
    pub fn start(scratch: &Path, size: usize) -> Result<Self> {
        (0..size.max(1)).map(|_| Runner::start(scratch)).collect::<Result<_>>().map(Self)
    }

    pub fn first(&mut self) -> &mut Runner {
        &mut self.0[0]
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }

    /// See [`Runner::spent_outside`].
    pub fn spent_outside(&self) -> Duration {
        self.0.iter().map(Runner::spent_outside).sum()
    }

    /// See [`Runner::spent`].
    pub fn spent(&self) -> Duration {
        self.spent_outside() + thread_cpu()
    }

    /// One pool for each runner.
    pub fn split(self) -> Vec<Self> {
        self.0.into_iter().map(|runner| Self(vec![runner])).collect()
    }

    /// Does `work` for every task, and gives the results in the tasks' order. Stops at the first error.
    pub fn map<Task: Sync, Done: Send>(
        &mut self,
        tasks: &[Task],
        work: impl Fn(&mut Runner, &Task) -> Result<Done> + Sync,
    ) -> Result<Vec<Done>> {
        let caller = std::thread::current().id();
        share_out(&mut self.0, tasks, |runner, task| {
            let before = thread_cpu();
            let done = work(runner, task);
            if std::thread::current().id() != caller {
                runner.charge(thread_cpu() - before);
            }
            done
        })
    }

    /// The same, for work that wants a pool: each task gets one of a single runner.
    pub fn map_alone<Task: Sync, Done: Send>(
        self,
        tasks: &[Task],
        work: impl Fn(&mut Self, &Task) -> Result<Done> + Sync,
    ) -> Result<Vec<Done>> {
        share_out(&mut self.split(), tasks, work)
    }
}

fn share_out<Worker: Send, Task: Sync, Done: Send>(
    workers: &mut [Worker],
    tasks: &[Task],
    work: impl Fn(&mut Worker, &Task) -> Result<Done> + Sync,
) -> Result<Vec<Done>> {
    let next = AtomicUsize::new(0);
    let drain = |worker: &mut Worker| {
        let mut results = Vec::new();
        while let index = next.fetch_add(1, Ordering::Relaxed)
            && let Some(task) = tasks.get(index)
        {
            let result = work(worker, task);
            if result.is_err() {
                next.store(tasks.len(), Ordering::Relaxed);
            }
            results.push((index, result));
        }
        results
    };
    let (first, others) = workers.split_at_mut(1);
    let mut results = std::thread::scope(|scope| {
        let threads: Vec<_> = others.iter_mut().take(tasks.len()).map(|other| scope.spawn(|| drain(other))).collect();
        let mut results = drain(&mut first[0]);
        for thread in threads {
            results.extend(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
