//! Decides what to do next: run a program, order a batch, or generate for the next one. It does no I/O.
//!
//! Batches are stretches of the generator's sequence, placed one after another, so positions do not depend on the
//! number of workers or on where a run was interrupted.

use std::collections::{BTreeMap, VecDeque};

use super::task::Task;
use crate::config::Batches;
use crate::store::{Generated, Queued};

/// How far generating may run ahead of a batch that waits for one slow program.
const LOOK_AHEAD: u64 = 256;

pub struct Queue {
    batches: Batches,
    /// How many programs to generate, and how many more to start.
    to_generate: u64,
    to_start: u64,
    /// The positions that earlier builds took.
    earlier: u64,
    next_id: u64,
    placed: u64,
    unplaced: BTreeMap<u64, Generated>,
    is_ordering: bool,
    ready: VecDeque<Queued>,
}

/// Where an earlier run stopped.
#[derive(Default)]
pub struct Progress {
    /// The positions that earlier builds took.
    pub of_earlier_builds: u64,
    pub placed: u64,
    pub unplaced: Vec<Generated>,
    pub ready: Vec<Queued>,
}

impl Queue {
    /// `size` is the generator's, and `count` the user's limit on verdicts over all runs of this build.
    pub fn new(batches: Batches, size: Option<u64>, count: Option<u64>, earlier: Progress) -> Self {
        let (size_or_more, count) = (size.unwrap_or(u64::MAX), count.unwrap_or(u64::MAX));
        let finished = earlier.placed - earlier.of_earlier_builds - earlier.ready.len() as u64;
        let to_generate = if batches.whole_suite { size.unwrap_or(count) } else { size_or_more.min(count) };
        Self {
            to_generate: to_generate.saturating_add(earlier.of_earlier_builds),
            earlier: earlier.of_earlier_builds,
            to_start: count.saturating_sub(finished),
            batches,
            next_id: earlier.placed,
            placed: earlier.placed,
            unplaced: earlier.unplaced.into_iter().map(|program| (program.id, program)).collect(),
            is_ordering: false,
            ready: earlier.ready.into(),
        }
    }

    /// Each batch is as large as all before it and the first together, which doubles them.
    fn batch_end(&self) -> u64 {
        let size = (self.placed - self.earlier + u64::from(self.batches.first)).min(self.batches.largest.into());
        if self.batches.whole_suite { self.to_generate } else { self.to_generate.min(self.placed + size) }
    }

    pub fn next(&mut self) -> Option<Task> {
        if self.to_start == 0 {
            return None;
        }
        let end = self.batch_end();
        let size = end.saturating_sub(self.placed) as usize;
        if !self.is_ordering && size > 0 && self.unplaced.len() >= size && self.unplaced.range(..end).count() == size {
            self.is_ordering = true;
            self.next_id = self.next_id.max(end);
            let later = self.unplaced.split_off(&end);
            return Some(Task::Order(std::mem::replace(&mut self.unplaced, later).into_values().collect()));
        }
        // Running comes before generating, so that little is generated that never runs.
        if let Some(queued) = self.ready.pop_front() {
            self.to_start -= 1;
            return Some(Task::Test(Box::new(queued)));
        }
        while self.unplaced.contains_key(&self.next_id) {
            self.next_id += 1;
        }
        let horizon = self.to_generate.min(end.saturating_add(LOOK_AHEAD.max(self.batches.largest.into())));
        (self.next_id < horizon).then(|| {
            self.next_id += 1;
            Task::Generate(self.next_id - 1)
        })
    }

    pub fn generated(&mut self, program: Generated) {
        self.unplaced.insert(program.id, program);
    }

    pub fn ordered(&mut self, batch: Vec<Queued>) {
        self.placed += batch.len() as u64;
        self.ready.extend(batch);
        self.is_ordering = false;
    }

    pub fn has_more(&self) -> bool {
        self.to_start > 0 && (!self.ready.is_empty() || self.placed < self.to_generate)
    }

    pub fn waiting_for_order(&self) -> usize {
        self.unplaced.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::Origin;

    /// Drives the queue with `workers` that finish last in, first out. Gives the batches' sizes and the programs run.
    fn drive(mut queue: Queue, workers: usize) -> (Vec<usize>, usize) {
        let (mut sizes, mut tested, mut running) = (Vec::new(), 0, Vec::new());
        loop {
            while running.len() < workers
                && let Some(task) = queue.next()
            {
                running.push(task);
            }
            match running.pop() {
                None | Some(Task::Triage(..)) => return (sizes, tested),
                Some(Task::Test(_)) => tested += 1,
                Some(Task::Generate(id)) => queue.generated(Generated {
                    id,
                    origin: Origin::default(),
                    bytes: 0,
                    generating: Default::default(),
                    vectorising: Default::default(),
                    failure: None,
                    vector: Vec::new(),
                }),
                Some(Task::Order(batch)) => {
                    sizes.push(batch.len());
                    queue.ordered(batch.into_iter().map(|one| one.at(0)).collect());
                }
            }
        }
    }

    #[test]
    fn batches_double_up_to_the_cap_for_any_number_of_workers() {
        for workers in [1, 2, 50] {
            let batches = Batches { first: 2, largest: 16, whole_suite: false };
            assert_eq!(
                drive(Queue::new(batches, None, Some(50), Progress::default()), workers),
                (vec![2, 4, 8, 16, 16, 4], 50)
            );
        }
    }

    #[test]
    fn a_whole_suite_is_ordered_at_once_even_if_only_its_head_runs() {
        let batches = Batches { whole_suite: true, ..Batches::default() };
        assert_eq!(drive(Queue::new(batches, Some(700), Some(5), Progress::default()), 2), (vec![700], 5));
    }
}
