//! What a generator lets the scheduler draw for each program.

use crate::case::{Settings, Value};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Choice {
    /// `None` leaves the generator's default.
    pub setting: Option<(&'static str, Value)>,
    /// How often it is drawn before anything is learnt.
    pub weight: u8,
}

impl Choice {
    /// What the scheduler's stored state calls it.
    pub fn label(&self) -> String {
        self.setting.map_or(String::new(), |(name, value)| format!("{name}={value}"))
    }
}

/// Choices that exclude each other. The first is the default.
#[derive(Clone, Copy, Debug)]
pub struct Knob {
    pub name: &'static str,
    pub choices: &'static [Choice],
}

impl Knob {
    pub fn choice_in(&self, settings: &Settings) -> &Choice {
        let is_drawn =
            |choice: &&Choice| choice.setting.is_some_and(|(name, value)| settings.get(name) == Some(&value));
        self.choices.iter().find(is_drawn).unwrap_or(&self.choices[0])
    }
}
