//! Makes a failing program small. One search runs over edits of its syntax tree, which the checker and the interpreter
//! vet before any compiler does. What they cannot vet is left to cuts of its tokens, and to C-Vise.

pub mod cvise;
mod search;
mod tokens;
mod tree;

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

use crate::c::{Dialect, Target};
use crate::case::Behaviour;
use crate::config::TriageSettings;
use crate::process::Runner;

/// What has been found out about a candidate without a compiler.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Known {
    Nothing,
    /// The checker accepts it. It is not meant to run.
    Valid,
    /// The interpreter calls it defined.
    Does {
        behaviour: Behaviour,
        most_steps: u64,
    },
}

/// What a reduction must keep.
pub trait Interest {
    /// Whether this text is still the same failure.
    fn holds(&mut self, text: &str, known: Known) -> Result<bool>;

    /// Which of several candidates in one text may be the same failure, if that can be told. Where the text is run,
    /// its argument picks a candidate: see [`packed_argument`].
    fn screen(&mut self, packed: &str, known: &[Known]) -> Result<Option<Vec<bool>>>;

    /// Each unit, as the failing compiler preprocesses it with these flags.
    fn preprocessed(&mut self, text: &str, flags: &[&str]) -> Result<Option<Vec<String>>>;

    /// How the failing compiler reads C, if the interpreter can do the same.
    fn semantics(&mut self) -> Result<Option<(Target, Dialect)>>;

    /// Whether the failure is in what the program does when it runs.
    fn runs(&self) -> bool;

    /// Its time is the reduction's.
    fn runner(&mut self) -> &mut Runner;

    fn memory_limit(&self) -> u64;
}

/// The argument that makes a packed program run one of its candidates. Without one, it runs none.
pub fn packed_argument(candidate: usize) -> String {
    char::from(b'A' + candidate as u8).into()
}

pub struct Reduction<'a> {
    interest: &'a mut dyn Interest,
    /// By the hash of the text.
    tried: HashMap<u64, bool>,
    pub best: String,
    /// Kept up to date with the best text, so that a kill loses nothing.
    file: Option<&'a Path>,
    pub notes: Vec<String>,
}

impl<'a> Reduction<'a> {
    /// Goes on from the text in `file`, if there is one and it still fails.
    pub fn start(interest: &'a mut dyn Interest, source: &[u8], file: Option<&'a Path>) -> Result<Self> {
        let best = String::from_utf8_lossy(source).into_owned();
        let mut reduction = Self { interest, tried: HashMap::new(), best, file, notes: Vec::new() };
        if let Some(earlier) = file.and_then(|file| std::fs::read_to_string(file).ok()) {
            let known = tree::known(&mut reduction, &earlier)?;
            known.map(|known| reduction.consider(&earlier, known)).transpose()?;
        }
        Ok(reduction)
    }

    /// Does work of our own, which is to end early if it is told that it is cancelled.
    fn in_process<T>(&mut self, work: impl FnOnce(search::IsCancelled<'_>) -> Option<T>) -> Result<Option<T>> {
        let runner = &*self.interest.runner();
        // A fault of ours costs one step of one reduction, and not the night's campaign.
        let done = catch_unwind(AssertUnwindSafe(|| work(&|| runner.ensure_may_go_on().is_err())));
        runner.ensure_may_go_on().map(|()| done.ok().flatten())
    }

    fn has_refused(&self, text: &str) -> bool {
        self.tried.get(&xxh3_64(text.as_bytes())) == Some(&false)
    }

    /// Whether the text still fails. If so, it is the one to go on from.
    fn consider(&mut self, text: &str, known: Known) -> Result<bool> {
        let key = xxh3_64(text.as_bytes());
        let holds = match self.tried.get(&key) {
            Some(holds) => *holds,
            None => self.interest.holds(text, known)?,
        };
        self.tried.insert(key, holds);
        if holds {
            self.best = text.into();
            self.file.map_or(Ok(()), |file| crate::files::replace(file, text.as_bytes(), None))?;
        }
        Ok(holds)
    }

    /// Only by the quick edits of its syntax tree. Gives whether it has a tree that fails as it does.
    pub fn edit_tree(&mut self) -> Result<bool> {
        Ok(tree::reduce(self)?.is_some())
    }

    /// With our own edits alone. Gives whether they were all that the program needs.
    pub fn cut_down(&mut self) -> Result<bool> {
        let known = match tree::reduce(self)? {
            Some(known) => Some(known),
            // What kept it from parsing may be among the first things to go.
            None => tokens::cut_down(self).and_then(|()| tree::reduce(self))?,
        };
        Ok(known.is_some_and(|known| known != Known::Nothing))
    }

    /// The outside reducer understands types, and needs well-formed C. So the last few tokens go after it.
    pub fn finish(&mut self, settings: &TriageSettings) -> Result<()> {
        if self.cut_down()? {
            return Ok(());
        }
        match cvise::missing(settings) {
            Some(note) => self.notes.push(note),
            None => cvise::reduce(self, settings)?,
        }
        if tree::reduce(self)?.is_none() {
            tokens::finish(self)?;
        }
        Ok(())
    }
}
