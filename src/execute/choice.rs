//! Which configurations one program gets.

use std::time::Duration;

use crate::compilers::ConfigurationId;

/// How much of the toolchain one program gets. The default is all of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ConfigurationChoice {
    /// Whether the scheduler chose them. A mutant may then do with fewer.
    pub is_shared_out: bool,
    pub left_out: Vec<ConfigurationId>,
    /// Configurations whose compile is given up after this long, without a finding.
    pub cut: Vec<(ConfigurationId, Duration)>,
}

impl ConfigurationChoice {
    pub fn has(&self, configuration: ConfigurationId) -> bool {
        !self.left_out.contains(&configuration)
    }

    pub fn cut_of(&self, configuration: ConfigurationId) -> Option<Duration> {
        self.cut.iter().find(|(cut, _)| *cut == configuration).map(|(_, limit)| *limit)
    }
}
