//! What the interpreter says of a program.

use super::Reason;
use crate::c::{Dialect, Exit, Outcome, Rule, Undefined};
use crate::case::Behaviour;
use crate::compilers::Configuration;
use crate::display::{printable, without_paths};

/// A reason that the user should hear of at once.
pub const AGAINST_THE_INTERPRETER: &str =
    "no build gives the interpreter's answer, so this is a bug in firstbug or a remarkable one in the compilers";

/// The flags that give a meaning to programs which standard C leaves undefined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Leniency {
    wrapv: bool,
    no_strict_aliasing: bool,
}

impl Leniency {
    pub fn of(configuration: &Configuration) -> Self {
        // Another flag that is not modelled says nothing of these.
        let modelled: Vec<_> = configuration.argv.iter().filter(|flag| Dialect::from_flags(&[flag]).is_ok()).collect();
        let dialect = Dialect::from_flags(&modelled).unwrap_or_default();
        Self { wrapv: dialect.wrapv, no_strict_aliasing: !dialect.strict_aliasing }
    }

    pub fn applied_to(self, dialect: Dialect) -> Dialect {
        Dialect { wrapv: self.wrapv, strict_aliasing: !self.no_strict_aliasing, ..dialect }
    }

    pub fn flags(self) -> Vec<&'static str> {
        let flags = [(self.wrapv, "-fwrapv"), (self.no_strict_aliasing, "-fno-strict-aliasing")];
        flags.into_iter().filter_map(|(is_on, flag)| is_on.then_some(flag)).collect()
    }
}

#[derive(Clone, Debug)]
pub struct Interpretation {
    pub outcome: Outcome,
    /// If the program is defined only with some flags: those, and what is undefined without them.
    pub needs: Option<(Leniency, Undefined)>,
}

impl Interpretation {
    pub fn of(outcome: Outcome) -> Self {
        Self { outcome, needs: None }
    }

    /// What every correct binary does, if that is known.
    pub fn behaviour(&self) -> Option<Behaviour> {
        match &self.outcome {
            Outcome::Defined { stdout, exit: Exit::Status(status) } => {
                Some(Behaviour::printing(stdout, (*status).into()))
            }
            Outcome::Defined { exit: Exit::Abort, .. } => Some(Behaviour::Crashed { signal: libc::SIGABRT }),
            _ => None,
        }
    }

    pub fn leniency(&self) -> Leniency {
        self.needs.as_ref().map(|(leniency, _)| *leniency).unwrap_or_default()
    }

    /// What is undefined in the program as this configuration compiles it, if anything is known to be.
    pub fn undefined_for(&self, configuration: &Configuration) -> Option<&Undefined> {
        match (&self.outcome, &self.needs) {
            (Outcome::Undefined(undefined), _) => Some(undefined),
            (_, Some((needed, undefined))) => {
                let given = Leniency::of(configuration).flags();
                needed.flags().iter().any(|flag| !given.contains(flag)).then_some(undefined)
            }
            _ => None,
        }
    }

    /// Why it has no answer, if it has none.
    pub fn why_not_verified(&self) -> Option<String> {
        match &self.outcome {
            Outcome::Defined { .. } => None,
            Outcome::Undefined(undefined) => Some(undefined.to_string()),
            Outcome::Endless => Some("it takes too many steps".into()),
            Outcome::Unsupported(unsupported) => Some(unsupported.to_string()),
        }
        .map(|why| printable(&without_paths(&why)))
    }
}

impl Reason {
    /// It quotes the line, if that is in `source`.
    pub(super) fn undefined(Undefined { rule, location }: &Undefined, source: &[u8]) -> Self {
        let line = source.split(|byte| *byte == b'\n').nth((location.line as usize).saturating_sub(1));
        let line = line.filter(|_| *location.file == *crate::compilers::SOURCE).map(String::from_utf8_lossy);
        let text = line.map_or(String::new(), |line| format!(": {:.200}", line.trim()));
        let is_unspecified =
            matches!(rule, Rule::Padding | Rule::EvaluationOrder | Rule::Address | Rule::NanSign | Rule::LibraryResult);
        let kind = if is_unspecified { "unspecified" } else { "undefined" };
        Self {
            summary: format!("{kind} behaviour: {}", rule.description()),
            quote: Some(printable(&format!("{}{text}", without_paths(&location.to_string())))),
        }
    }
}
