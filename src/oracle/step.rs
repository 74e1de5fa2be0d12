//! What a campaign stores of each trial.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::compilers::ConfigurationId;

/// How far one configuration got with one program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StepStatus {
    Compiled,
    Ran,
    RunCrash,
    RunHang,
    Crash,
    Refused,
    Unlinkable,
    CompileHang,
    OutOfMemory,
    CutShort,
    Excused,
    Disturbed,
}

impl StepStatus {
    pub fn built(self) -> bool {
        matches!(self, Self::Compiled | Self::Ran | Self::RunCrash | Self::RunHang)
    }
}

impl std::fmt::Display for StepStatus {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(out)
    }
}

/// A configuration, its status, and the CPU microseconds of the compile, the link and the run. A tuple, as a
/// campaign stores millions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step(pub ConfigurationId, pub StepStatus, pub [u64; 3]);

impl Step {
    pub fn built(&self) -> bool {
        self.1.built()
    }

    pub fn is_endless(&self) -> bool {
        self.1 == StepStatus::RunHang
    }

    pub fn is_hang(&self) -> bool {
        matches!(self.1, StepStatus::CompileHang | StepStatus::OutOfMemory)
    }

    pub fn cpu(&self) -> Duration {
        Duration::from_micros(self.2.iter().sum())
    }
}
