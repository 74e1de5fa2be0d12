//! Why evaluation does not go on in the ordinary way.

use crate::c::arithmetic::Fault;
use crate::c::ir::{LabelId, SiteId};
use crate::c::value::Value;
use crate::c::{Exit, Rule};

pub type Run<T> = Result<T, Box<Stop>>;

pub struct Stop {
    pub reason: Reason,
    /// Filled in by the innermost node that the stop passes through.
    pub site: Option<SiteId>,
}

pub enum Reason {
    Exit(Exit),
    Undefined(Rule),
    Unsupported(String),
    Endless,
    NeedsStack,
    /// These two leave a statement expression.
    Jump(LabelId),
    Return(Value),
}

impl Stop {
    #[cold]
    pub fn at(mut self: Box<Self>, site: SiteId) -> Box<Self> {
        self.site.get_or_insert(site);
        self
    }
}

impl From<Reason> for Box<Stop> {
    #[cold]
    fn from(reason: Reason) -> Self {
        Box::new(Stop { reason, site: None })
    }
}

impl From<Rule> for Box<Stop> {
    #[cold]
    fn from(rule: Rule) -> Self {
        Reason::Undefined(rule).into()
    }
}

impl From<Fault> for Box<Stop> {
    #[cold]
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Undefined(rule) => rule.into(),
            Fault::Rounding => {
                Reason::Unsupported("a compiler may fuse this operation or give it excess precision".into()).into()
            }
        }
    }
}

#[cold]
pub fn unsupported<T>(why: impl Into<String>) -> Run<T> {
    Err(Reason::Unsupported(why.into()).into())
}

#[inline]
pub fn require(holds: bool, rule: Rule) -> Run<()> {
    if holds { Ok(()) } else { Err(rule.into()) }
}
