//! What a test case should do, where that is known before it runs.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::TestCase;

/// Starts a line that declares a subtest: `// firstbug-expect NAME: VALUE`.
const DECLARATION: &str = "// firstbug-expect ";

/// What a binary did, as far as it is compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Behaviour {
    /// `output` is a hash of stdout.
    Ended {
        status: i32,
        output: u64,
    },
    Crashed {
        signal: i32,
    },
    Endless,
}

impl Behaviour {
    pub fn printing(stdout: &[u8], status: i32) -> Self {
        Self::Ended { status, output: xxhash_rust::xxh3::xxh3_64(stdout) }
    }

    pub fn ended(self) -> bool {
        matches!(self, Self::Ended { .. })
    }
}

/// What a case did in an earlier campaign.
#[derive(Clone, Debug, PartialEq)]
pub struct Recorded {
    pub abi: String,
    pub behaviour: Behaviour,
}

/// One of several tests that share a compile. It prints one line, `NAME: VALUE`.
#[derive(Clone, Debug, PartialEq)]
pub struct Subtest {
    pub name: String,
    pub expected: String,
}

impl Subtest {
    pub(super) fn declared_in(source: &[u8]) -> Vec<Self> {
        let declared = |at: usize| {
            let line = source[at + DECLARATION.len()..].split(|byte| b"\r\n".contains(byte)).next()?;
            let (name, expected) = str::from_utf8(line).ok()?.split_once(": ")?;
            Some(Self { name: name.into(), expected: expected.into() })
        };
        memchr::memmem::find_iter(source, DECLARATION).filter_map(declared).collect()
    }

    fn line(&self) -> String {
        format!("{}: {}", self.name, self.expected)
    }
}

impl TestCase {
    pub fn expected(&self, abi: &str) -> Option<Behaviour> {
        if self.subtests.is_empty() {
            return self.recorded.as_ref().filter(|recorded| recorded.abi == abi).map(|recorded| recorded.behaviour);
        }
        let output: String = self.subtests.iter().map(|subtest| subtest.line() + "\n").collect();
        Some(Behaviour::printing(output.as_bytes(), 0))
    }

    /// The names of the subtests whose lines are not in this output.
    pub fn failed_subtests(&self, stdout: &str) -> Vec<String> {
        let printed: HashSet<&str> = stdout.lines().collect();
        let failed = self.subtests.iter().filter(|subtest| !printed.contains(subtest.line().as_str()));
        failed.map(|subtest| subtest.name.clone()).collect()
    }

    /// How many subtests came to their end before the first that printed no line.
    pub fn finished_subtests(&self, stdout: &str) -> usize {
        let printed: HashSet<&str> = stdout.lines().filter_map(|line| Some(line.split_once(": ")?.0)).collect();
        self.subtests.iter().take_while(|subtest| printed.contains(subtest.name.as_str())).count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::Origin;

    #[test]
    fn subtests_give_the_expected_output_and_are_judged_one_by_one() {
        let case = TestCase::new(Origin::default(), "// firstbug-expect a: 1\r\nint x;\n// firstbug-expect b: 2: 3");
        assert_eq!(case.expected("any"), Some(Behaviour::printing(b"a: 1\nb: 2: 3\n", 0)));
        assert_eq!(case.failed_subtests("a: 10\nb: 2: 3\n"), ["a"]);
        assert_eq!(case.with_source("int x;").expected("any"), None);
    }
}
