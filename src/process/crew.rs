//! Several runners that share a list of tasks.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;

use super::Runner;

pub struct Crew(Vec<Runner>);

impl Crew {
    pub fn start(scratch: &Path, size: usize) -> Result<Self> {
        (0..size.max(1)).map(|_| Runner::start(scratch)).collect::<Result<_>>().map(Self)
    }

    pub fn lead(&mut self) -> &mut Runner {
        &mut self.0[0]
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }

    pub fn spent(&self) -> std::time::Duration {
        self.0.iter().map(Runner::spent).sum()
    }

    /// One crew for each runner.
    pub fn split(self) -> Vec<Self> {
        self.0.into_iter().map(|runner| Self(vec![runner])).collect()
    }

    /// Does `work` for every task, and gives the results in the tasks' order. Stops at the first error.
    pub fn map<Task: Sync, Done: Send>(
        &mut self,
        tasks: &[Task],
        work: impl Fn(&mut Runner, &Task) -> Result<Done> + Sync,
    ) -> Result<Vec<Done>> {
        share_out(&mut self.0, tasks, work)
    }

    /// The same, for work that wants a crew: each task gets one of a single runner.
    pub fn map_alone<Task: Sync, Done: Send>(
        self,
        tasks: &[Task],
        work: impl Fn(&mut Self, &Task) -> Result<Done> + Sync,
    ) -> Result<Vec<Done>> {
        share_out(&mut self.split(), tasks, work)
    }
}

fn share_out<Hand: Send, Task: Sync, Done: Send>(
    hands: &mut [Hand],
    tasks: &[Task],
    work: impl Fn(&mut Hand, &Task) -> Result<Done> + Sync,
) -> Result<Vec<Done>> {
    let next = AtomicUsize::new(0);
    let drain = |hand: &mut Hand| {
        let mut results = Vec::new();
        while let index = next.fetch_add(1, Ordering::Relaxed)
            && let Some(task) = tasks.get(index)
        {
            let result = work(hand, task);
            if result.is_err() {
                next.store(tasks.len(), Ordering::Relaxed);
            }
            results.push((index, result));
        }
        results
    };
    let (lead, others) = hands.split_at_mut(1);
    let mut results = std::thread::scope(|scope| {
        let threads: Vec<_> = others.iter_mut().take(tasks.len()).map(|other| scope.spawn(|| drain(other))).collect();
        let mut results = drain(&mut lead[0]);
        for thread in threads {
            results.extend(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
