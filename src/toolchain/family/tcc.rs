//! The Tiny C Compiler.

use super::{Complaint, Family};
use crate::model::capture;
use crate::pattern;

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

    fn crash(&self, log: &str) -> Option<Complaint> {
        let internal = pattern!("(?m)^[^ ]+ error: (internal (?:compiler )?error.*)");
        let assertion = pattern!("(?m)^tcc: [^ ]+:[0-9]+: ([a-z_0-9]+: Assertion) ");
        capture(internal, log).or_else(|| capture(assertion, log)).map(|message| Complaint::plain(message, false))
    }
}
