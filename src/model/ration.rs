use std::time::Duration;

/// How much of the toolchain one program gets. The default is all of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ration {
    pub left_out: Vec<usize>,
    /// Configurations whose compile is given up after this long, without a finding.
    pub cut: Vec<(usize, Duration)>,
}

impl Ration {
    pub fn has(&self, configuration: usize) -> bool {
        !self.left_out.contains(&configuration)
    }

    pub fn cut_of(&self, configuration: usize) -> Option<Duration> {
        self.cut.iter().find(|(cut, _)| *cut == configuration).map(|(_, limit)| *limit)
    }
}
