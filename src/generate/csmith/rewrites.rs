//! Rewrites that keep what a Csmith program does, and leave the optimiser less of it to delete.

use std::sync::LazyLock;

use regex::Regex;

use crate::case::Settings;
use crate::compilers::shell_words;

/// What other files might use, a compiler has to compile.
pub const EXTERNAL: &str = "external";
/// Most of Csmith's conditions and loop bounds are constants, so most blocks are plainly dead. These get a zero that
/// only the linker could know of.
pub const OPAQUE: &str = "opaque";

/// Each rewrite's name, and a substitution within one line, in the syntax that both `sed -E` and `regex` read.
const SUBSTITUTIONS: [(&str, &str, &str); 4] = [
    // Csmith writes `inline static`, and so such a function keeps the `static` that it needs.
    (EXTERNAL, "^static ", ""),
    (OPAQUE, r#"^(#include "csmith.h")$"#, r"\1\nint opaque;"),
    (OPAQUE, r"^( +if) (\(.*\))$", r"\1 (!\2 == opaque)"),
    (OPAQUE, r"^( +for \([glp]_[a-z0-9_.]+ =)", r"\1 opaque +"),
];

pub fn apply(settings: &Settings, mut text: String) -> String {
    static COMPILED: LazyLock<[(Regex, String); SUBSTITUTIONS.len()]> = LazyLock::new(|| {
        SUBSTITUTIONS.map(|(_, pattern, with)| {
            let pattern = Regex::new(&format!("(?m){pattern}")).expect("a valid pattern");
            (pattern, with.replace(r"\1", "${1}").replace(r"\2", "${2}").replace(r"\n", "\n"))
        })
    });
    for (_, (pattern, with)) in
        SUBSTITUTIONS.iter().zip(&*COMPILED).filter(|((name, ..), _)| settings.contains_key(*name))
    {
        text = pattern.replace_all(&text, with).into_owned();
    }
    text
}

/// The same as a filter, for a reader who has no firstbug.
pub fn as_command(settings: &Settings) -> Option<String> {
    let own = SUBSTITUTIONS.iter().filter(|(name, ..)| settings.contains_key(*name));
    let script: Vec<String> = own.map(|(_, pattern, with)| format!("s/{pattern}/{with}/")).collect();
    (!script.is_empty()).then(|| shell_words(&["sed", "-E", &script.join("; ")]))
}
