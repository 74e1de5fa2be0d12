//! The search for a smaller program that still fails. It is the same over a tree and over tokens.

use std::rc::Rc;

use anyhow::Result;

use super::{Known, Reduction};
use crate::process::Runner;

/// The most candidates that share a compile, and the most text that they may have together.
const MOST_PACKED: usize = 24;
const MOST_PACKED_BYTES: usize = 12_000;

/// A way to hold a program, and to edit it.
pub trait Form: Sized {
    type Edit;

    fn text(&self) -> &str;

    /// `None` if it is plain without a compiler that the result is invalid, or no better than `best`.
    fn edited(&self, edits: &[&Self::Edit], best: &Self, runner: &Runner) -> Option<Self>;

    fn known(&self) -> Known {
        Known::Nothing
    }

    /// One program that holds all of these, as [`super::Interest::screen`] takes it.
    fn packed(_: &[&Self]) -> Option<String> {
        None
    }
}

pub struct Search<'r, 'a, F> {
    pub reduction: &'r mut Reduction<'a>,
    pub best: Rc<F>,
}

/// The result of one edit, with the edit's place in its list.
type Candidate<F> = (usize, Rc<F>);

impl<F: Form> Search<'_, '_, F> {
    /// Goes on from the candidate if it still fails.
    pub fn consider(&mut self, candidate: Rc<F>) -> Result<bool> {
        let holds = self.reduction.consider(candidate.text(), candidate.known())?;
        if holds {
            self.best = candidate;
        }
        Ok(holds)
    }

    fn edited(&mut self, base: &F, edits: &[&F::Edit]) -> Result<Option<Rc<F>>> {
        let runner = self.reduction.interest.runner();
        let candidate = base.edited(edits, &self.best, runner);
        runner.ensure_may_go_on()?;
        Ok(candidate.map(Rc::new))
    }

    fn try_edits(&mut self, base: &F, edits: &[&F::Edit]) -> Result<bool> {
        self.edited(base, edits)?.map_or(Ok(false), |candidate| self.consider(candidate))
    }

    pub fn all_or_none(&mut self, find: impl Fn(&F) -> Vec<F::Edit>) -> Result<bool> {
        let base = Rc::clone(&self.best);
        self.try_edits(&base, &find(&base).iter().collect::<Vec<_>>())
    }

    /// For edits of which most will do.
    pub fn bisect(&mut self, find: impl Fn(&F) -> Vec<F::Edit>) -> Result<()> {
        let base = Rc::clone(&self.best);
        if std::env::var_os("RDEBUG").is_some() { eprintln!("BISECT {}", find(&base).len()); } // DEBUG
        self.keep_most(&base, &find(&base).iter().collect::<Vec<_>>()).map(drop)
    }

    /// Tries all the edits at once, and then each half, the later first: uses go before what they use.
    fn keep_most(&mut self, base: &F, edits: &[&F::Edit]) -> Result<bool> {
        let (mut kept, mut open) = (Vec::new(), vec![edits]);
        while let Some(group) = open.pop().filter(|group| !group.is_empty()) {
            let with_group = [&kept, group].concat();
            if self.try_edits(base, &with_group)? {
                kept = with_group;
            } else if group.len() > 1 {
                open.extend(group.chunks(group.len().div_ceil(2)));
            }
        }
        Ok(!kept.is_empty())
    }

    /// For edits that overlap, or of which most will not do. They are found anew after each success. The longer
    /// there is none, the more candidates share a compile.
    pub fn one_at_a_time(&mut self, find: impl Fn(&F) -> Vec<F::Edit>) -> Result<()> {
        let (mut base, mut edits) = (Rc::clone(&self.best), find(&self.best));
        let (mut next, mut misses, mut shows_when_packed) = (0, 0, None);
        while next < edits.len() {
            let room = (MOST_PACKED_BYTES / base.text().len().max(1)).min(MOST_PACKED);
            if misses >= 2 && room > 2 && shows_when_packed.is_none() {
                shows_when_packed = Some(self.screen(&[&base])? == Some(vec![true]));
            }
            let width = if shows_when_packed == Some(true) { (2 * misses).min(room).max(1) } else { 1 };
            let mut candidates: Vec<Candidate<F>> = Vec::new();
            while candidates.len() < width && next < edits.len() {
                let is_new = |new: &Rc<F>| candidates.iter().all(|(_, other)| other.text() != new.text());
                let candidate = self.edited(&base, &[&edits[next]])?.filter(is_new);
                candidates
                    .extend(candidate.filter(|new| !self.reduction.has_refused(new.text())).map(|new| (next, new)));
                next += 1;
            }
            match self.first_success(&base, &edits, &candidates)? {
                Some(place) => {
                    (base, edits, next, misses) = (Rc::clone(&self.best), find(&self.best), place, misses / 4)
                }
                None => misses += candidates.len(),
            }
        }
        Ok(())
    }

    fn screen(&mut self, candidates: &[&F]) -> Result<Option<Vec<bool>>> {
        let known: Vec<Known> = candidates.iter().map(|candidate| candidate.known()).collect();
        if std::env::var_os("RDEBUG").is_some() { eprintln!("PACK {}", known.len()); } // DEBUG
        F::packed(candidates).map_or(Ok(None), |packed| self.reduction.interest.screen(&packed, &known))
    }

    /// Takes what it can of the candidates, and gives the place to go on from if it took any.
    fn first_success(&mut self, base: &F, edits: &[F::Edit], candidates: &[Candidate<F>]) -> Result<Option<usize>> {
        if candidates.len() <= 2 {
            for (place, candidate) in candidates {
                if self.consider(Rc::clone(candidate))? {
                    return Ok(Some(*place));
                }
            }
            return Ok(None);
        }
        match self.screen(&candidates.iter().map(|(_, candidate)| &**candidate).collect::<Vec<_>>())? {
            // A binary tells of each candidate, and a compiler's failure only that there is one.
            Some(may_fail) if self.reduction.interest.runs() || !may_fail.contains(&true) => {
                let places = candidates.iter().zip(may_fail).filter_map(|((place, _), may)| may.then_some(*place));
                let places: Vec<usize> = places.collect();
                let promising: Vec<&F::Edit> = places.iter().map(|place| &edits[*place]).collect();
                Ok(self.keep_most(base, &promising)?.then(|| places[0]))
            }
            _ => {
                let (first, second) = candidates.split_at(candidates.len() / 2);
                match self.first_success(base, edits, first)? {
                    None => self.first_success(base, edits, second),
                    success => Ok(success),
                }
            }
        }
    }

    /// Repeats a round until it takes no more than this share off the text.
    pub fn repeat(&mut self, least_gain: f64, round: impl Fn(&mut Self) -> Result<()>) -> Result<()> {
        loop {
            let before = Rc::clone(&self.best);
            round(self)?;
            let gain = 1.0 - self.best.text().len() as f64 / before.text().len().max(1) as f64;
            if Rc::ptr_eq(&before, &self.best) || (least_gain > 0.0 && gain <= least_gain) {
                return Ok(());
            }
        }
    }
}
