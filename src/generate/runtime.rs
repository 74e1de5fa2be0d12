//! The headers that generators bring. Any program may include them, such as one of a corpus.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::KINDS;
use crate::case::{Header, TestCase, includes};
use crate::compilers::{Prelude, Toolchain};
use crate::config::Config;

/// Gives a header that means the same to this source as the real one, and compiles sooner.
pub type HeaderMaker = Box<dyn Fn(&[u8]) -> String + Send + Sync>;

pub struct Runtime {
    pub(super) header: &'static str,
    /// The header's folder.
    pub(super) find: fn(&Config) -> Result<Option<PathBuf>>,
    /// What to do if it is not found.
    pub(super) cure: &'static str,
    /// C that uses the header as programs do.
    pub(super) probe: &'static str,
    pub(super) simplified: fn(&Toolchain) -> Option<HeaderMaker>,
}

fn runtimes() -> impl Iterator<Item = &'static Runtime> {
    KINDS.into_iter().filter_map(|kind| kind.runtime.as_ref())
}

/// What the compilers need for programs that include `headers`.
pub fn prelude(config: &Config, headers: &BTreeSet<String>) -> Result<Prelude> {
    let mut prelude = Prelude::default();
    for runtime in runtimes() {
        let folder = (runtime.find)(config)?;
        if headers.contains(runtime.header) {
            ensure!(folder.is_some(), "cannot find {}: {}", runtime.header, runtime.cure);
            prelude.text += runtime.probe;
        }
        prelude.include.extend(folder);
    }
    Ok(prelude)
}

/// Whether the case needs some generator's header.
pub(super) fn is_used_by(case: &TestCase) -> bool {
    let headers = case.outside_headers();
    runtimes().any(|runtime| headers.contains(runtime.header))
}

/// Gives test cases simpler versions of these headers.
pub struct Simplifier(Vec<(&'static str, HeaderMaker)>);

impl Simplifier {
    pub fn new(toolchain: &Toolchain, headers: &BTreeSet<String>) -> Self {
        let used = runtimes().filter(|runtime| headers.contains(runtime.header));
        Self(used.filter_map(|runtime| Some((runtime.header, (runtime.simplified)(toolchain)?))).collect())
    }

    /// `None` if nothing can be made simpler.
    pub fn simplified(&self, case: &TestCase) -> Option<TestCase> {
        let header =
            |(name, make): &(&str, HeaderMaker)| Header { name: (*name).into(), text: make(&case.source).into() };
        let is_included =
            |(name, _): &&(&str, HeaderMaker)| includes(&case.source).any(|include| include.name == *name);
        let headers: Vec<Header> = self.0.iter().filter(is_included).map(header).collect();
        (!headers.is_empty()).then(|| TestCase { headers, ..case.clone() })
    }
}
