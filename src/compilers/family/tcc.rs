//! The Tiny C Compiler.

use super::{Diagnostic, Family};
use crate::pattern;
use crate::pattern::capture;

pub struct Tcc;

impl Family for Tcc {
    fn name(&self) -> &'static str {
        "tcc"
    }

    fn recognises(&self, banner: &str) -> bool {
        banner.starts_with("tcc version")
    }

    fn writes_assembly(&self) -> bool {
        false
    }

    fn crash(&self, log: &str) -> Option<Diagnostic> {
        let internal = pattern!("(?m)^[^ ]+ error: (internal (?:compiler )?error.*)");
        let assertion = pattern!("(?m)^tcc: [^ ]+:[0-9]+: ([a-z_0-9]+: Assertion) ");
        capture(internal, log).or_else(|| capture(assertion, log)).map(|message| Diagnostic::plain(message, false))
    }
}
