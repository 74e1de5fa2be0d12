//! The mark of a mutant: a text that may be invalid C, and may do anything when it runs.
//!
//! The mark stands in the text, so it holds wherever the text is copied to, such as into a corpus.

use crate::pattern;

const MARK: &str = "/* firstbug-mutant";
const COMPILE_ONLY: &str = ", compile only";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mutant {
    /// It is run if the interpreter calls it defined.
    MayRun,
    /// It is no whole program, or its flags give it a meaning that the interpreter does not know.
    CompileOnly,
}

impl Mutant {
    /// The line that a mutant starts with.
    pub fn mark(self) -> String {
        format!("{MARK}{} */\n", if self == Self::CompileOnly { COMPILE_ONLY } else { "" })
    }

    pub(super) fn marked_in(source: &[u8]) -> Option<Self> {
        let rest = source.strip_prefix(b"\xef\xbb\xbf").unwrap_or(source).strip_prefix(MARK.as_bytes())?;
        Some(if rest.starts_with(COMPILE_ONLY.as_bytes()) { Self::CompileOnly } else { Self::MayRun })
    }
}

/// Whether it may have a directive, a predefined macro or a joined line.
pub fn needs_preprocessing(source: &str) -> bool {
    pattern!(r"(?m)^(?:.*\*/)?[ \t]*(?:#|%:)|__[A-Z]|_Pragma|__has_|\\\r?\n|\?\?[=/]").is_match(source)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::{Origin, TestCase};

    #[test]
    fn the_mark_outlives_a_reduction_that_drops_comments() {
        for mutant in [Mutant::MayRun, Mutant::CompileOnly] {
            let case = TestCase::new(Origin::default(), mutant.mark() + "int x;");
            assert_eq!((case.mutant, case.with_source("int y;").mutant), (Some(mutant), Some(mutant)));
        }
        assert_eq!(TestCase::new(Origin::default(), "int x;").mutant, None);
    }
}
