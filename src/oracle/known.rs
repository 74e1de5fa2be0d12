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

    /// A symptom is never known, as the next bug may have it too.
    pub fn has(&self, signature: &Signature) -> bool {
        !signature.is_symptom() && (self.has_name(&signature.id()) || self.has_name(&signature.title()))
    }

    /// An entry that may be this bug, as it has the same stage or symptom.
    pub fn one_like(&self, signature: &Signature) -> Option<&str> {
        let starts = signature.stems().unwrap_or_else(|| [signature.id(), signature.title()]);
        let starts = starts.map(|start| normalised(&start));
        let is_like = |name: &&String| starts.iter().any(|start| name.starts_with(start));
        self.0.iter().find(is_like).map(String::as_str).filter(|_| signature.is_wordless() && !self.has(signature))
    }

    pub fn and(&self, other: &Self) -> Self {
        Self(&self.0 | &other.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::oracle::Verdict;

    #[test]
    fn a_title_matches_however_it_was_pasted() {
        let known = KnownBugs::parse("# filed\r\nTCC:\u{a0}rejects  valid code: ’...’\texpected\u{a0}# PR 1\r\n");
        assert!(known.has_name("tcc: rejects valid code: '…' expected"));
        assert!(!known.has_name("tcc: rejects valid code") && !known.has_name(""));
    }

    #[test]
    fn a_symptom_or_another_bug_of_the_same_pass_is_only_alike() {
        let symptom = Signature::observed(Verdict::WrongCode, "gcc", "wrong output at -O3 on x86".into());
        let of_cause = |stage: &str, shape: &str| Signature {
            text: format!("wrong code in {stage} on x86 ({shape})"),
            stage: Some(stage.into()),
            ..symptom.clone()
        };
        let filed = of_cause("vect", "loop");
        for name in [Signature::id, Signature::title] {
            let known = KnownBugs::from(vec![name(&symptom), name(&filed)]);
            let answers = [&symptom, &filed, &of_cause("vect", "loop, shift"), &of_cause("ldist", "loop")]
                .map(|signature| (known.has(signature), known.one_like(signature).is_some()));
            assert_eq!(answers, [(false, true), (true, false), (false, true), (false, false)]);
        }
    }
}
