//! The bugs that the user has filed already.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Signature;
use crate::pattern;

/// Their ids and titles.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Vec<String>")]
pub struct KnownBugs(BTreeSet<String>);

/// Undoes what a tracker, a word processor or a spreadsheet does to a title that is pasted through it.
fn normalised(name: &str) -> String {
    let plain =
        name.replace(['‘', '’', '`'], "'").replace(['“', '”'], "\"").replace(['–', '‑'], "-").replace('…', "...");
    let visible = plain.replace(['\u{200b}', '\u{feff}', '\u{ad}'], "");
    visible.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

impl From<Vec<String>> for KnownBugs {
    fn from(names: Vec<String>) -> Self {
        Self(names.iter().map(|name| normalised(name)).filter(|name| !name.is_empty()).collect())
    }
}

impl KnownBugs {
    /// One a line, with `#` before a comment.
    pub fn parse(text: &str) -> Self {
        let entries = text.split(['\n', '\r']).filter_map(|line| pattern!(r"^\s*#|\s#(?:\s|$)").split(line).next());
        entries.map(String::from).collect::<Vec<_>>().into()
    }

    pub fn has_name(&self, name: &str) -> bool {
        self.0.contains(&normalised(name))
    }

    pub fn has(&self, signature: &Signature) -> bool {
        self.has_name(&signature.id()) || self.has_name(&signature.title())
    }

    pub fn and(&self, other: &Self) -> Self {
        Self(&self.0 | &other.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_matches_however_it_was_pasted() {
        let known = KnownBugs::parse("# filed\r\nTCC:\u{a0}rejects  valid code: ’...’\texpected\u{a0}# PR 1\r\n");
        assert!(known.has_name("tcc: rejects valid code: '…' expected"));
        assert!(!known.has_name("tcc: rejects valid code") && !known.has_name(""));
    }
}
