//! Cuts of tokens, for a program that does not parse, or whose failure does not survive printing its tree.

mod source;

use std::ops::Range;

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

use super::search::{Form, IsCancelled, Search};
use super::{Known, Reduction};
use crate::case::TestCase;
use source::{Edit, Source};

struct Tokens {
    source: Source,
    text: String,
}

impl Tokens {
    fn parse(text: &str) -> Option<Self> {
        Source::parse(text).map(|source| Self { text: source.render(&[]), source })
    }

    fn measure(&self) -> (usize, usize) {
        (self.source.tokens.len(), self.text.len())
    }
}

impl Form for Tokens {
    type Edit = Edit;

    fn text(&self) -> &str {
        &self.text
    }

    fn keys(&self, edits: &[Edit]) -> Vec<u64> {
        let key =
            |edit: &Edit| xxh3_64([&self.source.tokens[edit.range.clone()], &edit.with].concat().join(" ").as_bytes());
        edits.iter().map(key).collect()
    }

    fn edited(&self, edits: &[&Edit], best: &Self, _: IsCancelled<'_>) -> Option<Self> {
        Self::parse(&self.source.render(edits)).filter(|edited| edited.measure() < best.measure())
    }
}

/// Considers a text as we lay it out, as reducers propose the same tokens in many ways.
pub fn consider(reduction: &mut Reduction<'_>, text: &str) -> Result<bool> {
    Tokens::parse(text).map_or(Ok(false), |tokens| reduction.consider(&tokens.text, Known::Nothing))
}

fn search<'r, 'a>(reduction: &'r mut Reduction<'a>) -> Option<Search<'r, 'a, Tokens>> {
    Tokens::parse(&reduction.best).map(|tokens| Search { reduction, best: tokens.into() })
}

/// Deletes whole declarations and statements, from the outside in, and then does the same with the headers pasted in.
pub fn cut_down(reduction: &mut Reduction<'_>) -> Result<()> {
    delete_items(reduction)?;
    let units = reduction.interest.preprocessed(&reduction.best, &["-P"])?;
    match units.and_then(|units| TestCase::join_units(units).ok()) {
        Some(text) if consider(reduction, &text)? => delete_items(reduction),
        _ => Ok(()),
    }
}

fn delete_items(reduction: &mut Reduction<'_>) -> Result<()> {
    let Some(mut search) = search(reduction) else { return Ok(()) };
    search.repeat(0.1, |search| {
        // The bodies of functions hold the uses of all else, so the top level comes last.
        let deepest = search.best.source.items().iter().map(|item| item.depth).max().unwrap_or(0);
        (1..=deepest)
            .chain([0])
            .try_for_each(|depth| search.bisect(|tokens: &Tokens, _: IsCancelled<'_>| tokens.source.items_at(depth)))
    })
}

pub fn finish(reduction: &mut Reduction<'_>) -> Result<()> {
    let Some(mut search) = search(reduction) else { return Ok(()) };
    search.repeat(0.1, |search| search.one_at_a_time(|tokens: &Tokens, _: IsCancelled<'_>| tokens.source.few_tokens()))
}

fn delete(range: Range<usize>) -> Edit {
    Edit { range, with: Vec::new() }
}

impl Source {
    fn items_at(&self, depth: usize) -> Vec<Edit> {
        let mut items = self.items();
        items.sort_by_key(|item| item.range.start);
        items.into_iter().filter(|item| item.depth == depth).map(|item| delete(item.range)).collect()
    }

    /// Runs of up to three tokens or bracketed groups, pairs of brackets, and the insides of brackets.
    fn few_tokens(&self) -> Vec<Edit> {
        let mut edits = Vec::new();
        for start in (0..self.tokens.len()).filter(|place| self.partner(*place) >= *place) {
            let run = self.outline(start..self.tokens.len()).take_while(|place| self.partner(*place) >= *place).take(3);
            edits.extend(run.map(|place| delete(start..self.partner(place) + 1)));
            if self.partner(start) > start + 1 {
                edits.extend([
                    delete(self.inside(start)),
                    Edit { range: start..self.partner(start) + 1, with: self.tokens[self.inside(start)].to_vec() },
                ]);
            } else if self.at(start).len() > 1 && self.at(start).starts_with(|first: char| first.is_ascii_digit()) {
                edits.push(Edit { range: start..start + 1, with: vec!["1".into()] });
            }
        }
        edits.sort_by_key(|edit| std::cmp::Reverse(edit.range.len() - edit.with.len()));
        edits
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn any_text_with_matching_brackets_can_be_cut(picks in prop::collection::vec(0..24usize, 0..40)) {
            let words = ["(", "{", ")", "}", ";", ";", "=", ",", "a", "main", "if", "else", "for", "struct", "int", "return", "goto", "*", ":", "enum", "12", "\n#x\n", "g_1", "do"];
            let (mut text, mut closers) = (String::new(), Vec::new());
            for pick in picks {
                closers.extend(["(", "{"].iter().position(|opening| *opening == words[pick]).map(|kind| words[kind + 2]));
                text += if pick == 2 || pick == 3 { closers.pop().unwrap_or("") } else { words[pick] };
                text += " ";
            }
            let source = Source::parse(&(text + &closers.into_iter().rev().collect::<String>())).unwrap();
            for edit in [source.items_at(0), source.items_at(1), source.few_tokens()].concat() {
                prop_assert!(edit.range.start <= edit.range.end && edit.range.end <= source.tokens.len());
                source.render(&[&edit]);
            }
        }
    }
}
