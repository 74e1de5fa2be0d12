//! Makes a failing program small: our own cuts by bisection first, and then the outside reducer on what is left.

pub mod cvise;
mod edits;
mod source;

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

use crate::config::TriageSettings;
use crate::process::Runner;
use source::{Edit, Source};

/// What a reduction must keep.
pub trait Interest {
    /// Whether this text is still the same failure.
    fn holds(&mut self, text: &str) -> Result<bool>;

    /// As the failing compiler preprocesses it.
    fn preprocessed(&mut self, text: &str) -> Result<Option<String>>;

    /// Whether the failure is in what the program does when it runs.
    fn runs(&self) -> bool;

    /// Its time is the reduction's.
    fn runner(&mut self) -> &mut Runner;

    fn memory_limit(&self) -> u64;
}

pub struct Reduction<'a> {
    interest: &'a mut dyn Interest,
    /// By the hash of the text as we lay it out, as reducers propose the same tokens in many ways.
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
            reduction.consider(&earlier)?;
        }
        Ok(reduction)
    }

    /// Whether the text still fails. If so, it is the one to go on from.
    fn consider(&mut self, text: &str) -> Result<bool> {
        let Some(source) = Source::parse(text) else { return Ok(false) };
        let text = &source.render(&[]);
        let key = xxh3_64(text.as_bytes());
        let holds = match self.tried.get(&key) {
            Some(holds) => *holds,
            None => self.interest.holds(text)?,
        };
        self.tried.insert(key, holds);
        if holds {
            self.best = text.into();
            self.file.map_or(Ok(()), |file| crate::files::replace(file, text.as_bytes(), None))?;
        }
        Ok(holds)
    }

    /// Tries all the edits at once, and then each half, the later first: uses go before what they use.
    fn bisect(&mut self, find: impl Fn(&Source) -> Vec<Edit>) -> Result<()> {
        let Some(source) = Source::parse(&self.best) else { return Ok(()) };
        let mut edits = find(&source);
        edits.sort_by_key(|edit| edit.range.start);
        edits.dedup_by(|later, earlier| later.range.start < earlier.range.end);
        let (mut kept, mut open): (Vec<&Edit>, _) = (Vec::new(), vec![&edits[..]]);
        while let Some(group) = open.pop().filter(|group| !group.is_empty()) {
            let with_group: Vec<&Edit> = kept.iter().copied().chain(group).collect();
            if self.consider(&source.render(&with_group))? {
                kept = with_group;
            } else if group.len() > 1 {
                open.extend(group.chunks(group.len().div_ceil(2)));
            }
        }
        Ok(())
    }

    fn all_or_none(&mut self, find: impl Fn(&Source) -> Vec<Edit>) -> Result<bool> {
        let Some(source) = Source::parse(&self.best) else { return Ok(false) };
        self.consider(&source.render(&find(&source).iter().collect::<Vec<_>>()))
    }

    /// Bisects, and then drops what that left unused.
    fn cut(&mut self, find: impl Fn(&Source) -> Vec<Edit>) -> Result<()> {
        self.bisect(find)?;
        let _ = self.all_or_none(Source::unused)? || self.all_or_none(Source::unused_globals)?;
        Ok(())
    }

    fn one_at_a_time(&mut self, find: impl Fn(&Source) -> Vec<Edit>) -> Result<()> {
        let Some(source) = Source::parse(&self.best) else { return Ok(()) };
        let edits = find(&source);
        let mut kept: Vec<&Edit> = Vec::new();
        for edit in &edits {
            if kept.iter().all(|other| edit.range.end <= other.range.start || other.range.end <= edit.range.start) {
                kept.push(edit);
                if !self.consider(&source.render(&kept))? {
                    kept.pop();
                }
            }
        }
        Ok(())
    }

    /// Without its unused declarations, as one family's system headers may not suit the other.
    fn preprocess(&mut self) -> Result<()> {
        let Some(source) = self.interest.preprocessed(&self.best)?.and_then(|text| Source::parse(&text)) else {
            return Ok(());
        };
        let _ = self.consider(&source.render(&source.unused_globals().iter().collect::<Vec<_>>()))?
            || self.consider(&source.render(&[]))?;
        Ok(())
    }

    fn size(&self) -> usize {
        Source::parse(&self.best).map_or(0, |source| source.tokens.len())
    }

    /// Our own cuts, which leave well-formed C.
    pub fn cut_down(&mut self) -> Result<()> {
        self.preprocess()?;
        if self.interest.runs() {
            self.all_or_none(Source::checksums_as_prints)?;
        }
        self.cut(|source| source.statements_of_main(true))?;
        self.cut(|source| source.statements_of_main(false))?;
        self.until_little_is_gained(Self::coarse_round)?;
        self.all_or_none(Source::typedefs)?;
        self.until_little_is_gained(Self::fine_round)
    }

    fn until_little_is_gained(&mut self, round: fn(&mut Self) -> Result<()>) -> Result<()> {
        loop {
            let before = self.size();
            round(self)?;
            if self.size() * 10 >= before * 9 {
                return Ok(());
            }
        }
    }

    fn coarse_round(&mut self) -> Result<()> {
        let runs = self.interest.runs();
        self.cut(|source| source.function_bodies(runs))?;
        self.bisect(Source::jumps)?;
        let mut depth = 1;
        while Source::parse(&self.best).is_some_and(|source| depth <= source.deepest_block()) {
            self.cut(|source| source.statements(depth))?;
            depth += 1;
        }
        self.cut(|source| source.initialisers(runs))
    }

    fn fine_round(&mut self) -> Result<()> {
        self.bisect(Source::unused)?;
        self.one_at_a_time(Source::hoists)?;
        self.cut(Source::operands)?;
        self.cut(Source::leftovers)?;
        // Without `static`, a function is compiled even if nothing calls it, and its callers can go.
        self.bisect(Source::qualifiers)?;
        if !self.interest.runs() {
            self.cut(Source::functions)?;
        }
        self.coarse_round()
    }

    /// The outside reducer understands types, and needs well-formed C. So the last few tokens go after it.
    pub fn finish(&mut self, settings: &TriageSettings) -> Result<()> {
        match cvise::missing(settings) {
            Some(note) => self.notes.push(note),
            None => cvise::reduce(self, settings)?,
        }
        self.until_little_is_gained(|this| this.one_at_a_time(Source::few_tokens))?;
        self.all_or_none(Source::short_names).map(drop)
    }
}

/// The pairs of neighbouring tokens in a text, with names and numbers blanked: what two reductions are compared by.
pub fn shape(text: &str) -> Vec<u32> {
    let Some(source) = Source::parse(text) else { return Vec::new() };
    let kind = |place: usize| match source.at(place) {
        _ if source.is_name(place) => "name",
        literal if literal.starts_with(|first: char| first.is_ascii_digit() || "\"'#".contains(first)) => "literal",
        other => other,
    };
    let mut pairs: Vec<u32> = (1..source.tokens.len())
        .map(|place| xxh3_64(format!("{} {}", kind(place - 1), kind(place)).as_bytes()) as u32)
        .collect();
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}
