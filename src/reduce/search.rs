//! The search for a smaller program that still fails. It is the same over a tree and over tokens.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use anyhow::Result;

use super::{Known, Reduction};

/// Bounds on the candidates that share a compile, and on the text that they have together.
const MOST_PACKED: usize = 24;
const MOST_PACKED_BYTES: usize = 12_000;
const FEWEST_PACKED: usize = 6;

pub type IsCancelled<'c> = &'c dyn Fn() -> bool;

/// A way to hold a program, and to edit it.
pub trait Form: Sized {
    type Edit;

    fn text(&self) -> &str;

    /// `None` if it is plain without a compiler that the result is invalid, or no better than `best`.
    fn edited(&self, edits: &[&Self::Edit], best: &Self, is_cancelled: IsCancelled<'_>) -> Option<Self>;

    /// For each edit, a hash that mostly stays the same when other parts of the program change.
    fn keys(&self, edits: &[Self::Edit]) -> Vec<u64>;

    fn known(&self) -> Known {
        Known::Nothing
    }

    /// One program that holds all of these, as [`super::Interest::screen`] takes it.
    fn packed(_: &[&Self]) -> Option<String> {
        None
    }
}

/// Lists edits of a program.
pub trait Finder<F: Form>: Fn(&F, IsCancelled<'_>) -> Vec<F::Edit> {}

impl<F: Form, T: Fn(&F, IsCancelled<'_>) -> Vec<F::Edit>> Finder<F> for T {}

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

    /// The best program so far, with its edits.
    fn find(&mut self, find: &impl Finder<F>) -> Result<(Rc<F>, Vec<F::Edit>)> {
        let edits = self.reduction.in_process(|is_cancelled| Some(find(&self.best, is_cancelled)))?;
        Ok((Rc::clone(&self.best), edits.unwrap_or_default()))
    }

    fn edited(&mut self, base: &F, edits: &[&F::Edit]) -> Result<Option<Rc<F>>> {
        Ok(self.reduction.in_process(|is_cancelled| base.edited(edits, &self.best, is_cancelled))?.map(Rc::new))
    }

    fn try_edits(&mut self, base: &F, edits: &[&F::Edit]) -> Result<bool> {
        self.edited(base, edits)?.map_or(Ok(false), |candidate| self.consider(candidate))
    }

    pub fn all_or_none(&mut self, find: impl Finder<F>) -> Result<bool> {
        let (base, edits) = self.find(&find)?;
        self.try_edits(&base, &edits.iter().collect::<Vec<_>>())
    }

    /// For edits of which most will do. Tries them all at once, and then each half, the later first: uses go before
    /// what they use.
    pub fn bisect(&mut self, find: impl Finder<F>) -> Result<()> {
        let (base, edits) = self.find(&find)?;
        let edits: Vec<&F::Edit> = edits.iter().collect();
        let (mut kept, mut open) = (Vec::new(), vec![&edits[..]]);
        while let Some(group) = open.pop().filter(|group| !group.is_empty()) {
            let with_group = [&kept, group].concat();
            if self.try_edits(&base, &with_group)? {
                kept = with_group;
            } else if group.len() > 1 {
                open.extend(group.chunks(group.len().div_ceil(2)));
            }
        }
        Ok(())
    }

    /// For edits that overlap, or of which most will not do. They are found anew after each success, and each is
    /// tried once.
    pub fn one_at_a_time(&mut self, find: impl Finder<F>) -> Result<()> {
        let (mut tried, mut misses, mut shows_when_packed) = (HashSet::new(), 0, None);
        'found_anew: loop {
            let (base, edits) = self.find(&find)?;
            let keys = numbered(base.keys(&edits));
            let mut untried =
                (0..edits.len()).filter(|place| !tried.contains(&keys[*place])).collect::<Vec<_>>().into_iter();
            while untried.len() > 0 {
                let mut width = self.width(misses);
                if width > 2 && shows_when_packed.is_none() {
                    shows_when_packed = Some(self.screen(&[&base])? == Some(vec![true]));
                }
                if width <= 2 || shows_when_packed == Some(false) {
                    width = 1;
                }
                let mut candidates: Vec<Candidate<F>> = Vec::new();
                while candidates.len() < width
                    && let Some(place) = untried.next()
                {
                    tried.insert(keys[place]);
                    let is_new = |new: &Rc<F>| candidates.iter().all(|(_, other)| other.text() != new.text());
                    let candidate = self.edited(&base, &[&edits[place]])?.filter(is_new);
                    candidates.extend(
                        candidate.filter(|new| !self.reduction.has_refused(new.text())).map(|new| (place, new)),
                    );
                }
                let Some(open) = self.take_some(&base, &edits, &candidates)? else {
                    misses += candidates.len();
                    continue;
                };
                for place in open {
                    tried.remove(&keys[place]);
                }
                misses /= 4;
                continue 'found_anew;
            }
            return Ok(());
        }
    }

    /// How many candidates to try in one compile after so many misses. A binary tells which of them fail. A compiler's
    /// failure tells only that one does, so that pays only where successes are rare.
    fn width(&self, misses: usize) -> usize {
        let wanted = if self.reduction.interest.runs() { FEWEST_PACKED + 2 * misses } else { misses / 2 };
        wanted.min(MOST_PACKED).min(MOST_PACKED_BYTES / self.best.text().len().max(1))
    }

    fn screen(&mut self, candidates: &[&F]) -> Result<Option<Vec<bool>>> {
        let known: Vec<Known> = candidates.iter().map(|candidate| candidate.known()).collect();
        F::packed(candidates).map_or(Ok(None), |packed| self.reduction.interest.screen(&packed, &known))
    }

    /// `None` if it takes no candidate. Otherwise the places of those that have not been ruled out.
    fn take_some(&mut self, base: &F, edits: &[F::Edit], candidates: &[Candidate<F>]) -> Result<Option<Vec<usize>>> {
        let places = |candidates: &[Candidate<F>]| candidates.iter().map(|(place, _)| *place).collect::<Vec<_>>();
        let may_fail = match candidates {
            [] => return Ok(None),
            [(place, only)] => return Ok(self.consider(Rc::clone(only))?.then(|| vec![*place])),
            [_, _] => None,
            _ => self.screen(&candidates.iter().map(|(_, candidate)| &**candidate).collect::<Vec<_>>())?,
        };
        if let Some(may_fail) = may_fail.filter(|may_fail| self.reduction.interest.runs() || !may_fail.contains(&true))
        {
            let promising =
                places(candidates).into_iter().zip(may_fail).filter_map(|(place, may)| may.then_some(place));
            let promising: Vec<usize> = promising.collect();
            let together: Vec<&F::Edit> = promising.iter().map(|place| &edits[*place]).collect();
            if promising.len() > 1 && self.try_edits(base, &together)? {
                return Ok(Some(promising));
            }
            for (place, candidate) in candidates.iter().filter(|(place, _)| promising.contains(place)) {
                if self.consider(Rc::clone(candidate))? {
                    return Ok(Some(promising.into_iter().filter(|other| other >= place).collect()));
                }
            }
            return Ok(None);
        }
        let (first, second) = candidates.split_at(candidates.len() / 2);
        match self.take_some(base, edits, first)? {
            Some(open) => Ok(Some([open, places(second)].concat())),
            None => self.take_some(base, edits, second),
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

/// Tells equal keys apart by their order.
fn numbered(keys: Vec<u64>) -> Vec<(u64, usize)> {
    let mut counts = HashMap::new();
    keys.into_iter().map(|key| (key, *counts.entry(key).and_modify(|count| *count += 1).or_insert(0))).collect()
}
