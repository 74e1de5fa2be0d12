//! What is drawn for each of Csmith's programs, and how often before anything is learnt.
//!
//! The weights come from how much distinct code reached the back ends for each second. They favour many small
//! functions, as deep blocks are slow to generate and mostly dead. No setting here can make a program undefined.

use crate::config::Config;
use crate::generate::rewrites::{EXTERNAL, OPAQUE};
use crate::model::Recipe;

/// Settings that exclude each other, each with its weight. The empty one leaves Csmith's default.
type Settings = &'static [(&'static str, u8)];

/// A knob is left alone if the user's own options hold its name.
const KNOBS: &[(&str, Settings)] = &[
    ("max-funcs", &[("", 3), ("--max-funcs 4", 2), ("--max-funcs 7", 3)]),
    ("max-block-depth", &[("", 1), ("--max-block-depth 1", 3), ("--max-block-depth 2", 5), ("--max-block-depth 3", 4)]),
    ("max-block-size", &[("", 3), ("--max-block-size 2", 1), ("--max-block-size 3", 3)]),
    ("max-expr-complexity", &[("", 2), ("--max-expr-complexity 4", 2), ("--max-expr-complexity 7", 3)]),
    ("max-array-dim", &[("", 1), ("--max-array-dim 1", 6), ("--max-array-dim 2", 3)]),
    ("max-array-len", &[("", 3), ("--max-array-len-per-dim 17", 1)]),
    ("pointers", &[("", 2), ("--no-pointers", 1)]),
    ("volatiles", &[("", 3), ("--no-volatiles", 2), ("regular_volatile_prob=10", 2)]),
    ("structs", &[("", 5), ("--no-structs", 1), ("more_struct_union_type_prob=80", 6)]),
    ("unions", &[("", 3), ("--no-unions", 1)]),
    ("bitfields", &[("", 3), ("--no-bitfields", 1)]),
    ("comma-operators", &[("", 2), ("--no-comma-operators", 1)]),
    ("arrays", &[("", 11), ("--no-arrays", 1)]),
    ("packed-struct", &[("", 7), ("--no-packed-struct", 1)]),
    ("consts", &[("", 7), ("--no-consts", 1)]),
    ("jumps", &[("", 7), ("--no-jumps", 1)]),
    ("divs", &[("", 7), ("--no-divs", 1)]),
    ("muls", &[("", 7), ("--no-muls", 1)]),
    ("int8", &[("", 14), ("--no-int8", 1), ("--no-uint8", 1)]),
    ("math64", &[("", 5), ("--no-math64", 1)]),
    ("compound-assignment", &[("", 7), ("--no-compound-assignment", 1)]),
    ("embedded-assigns", &[("", 7), ("--no-embedded-assigns", 1)]),
    ("inline-function", &[("", 7), ("--inline-function", 1)]),
    // Some programs stay as they are, for the passes that need the whole program or a constant bound.
    (EXTERNAL, &[("", 1), (EXTERNAL, 7)]),
    (OPAQUE, &[("", 1), (OPAQUE, 3)]),
];

pub struct Knob {
    pub name: &'static str,
    pub settings: Vec<(&'static str, u8)>,
}

impl Knob {
    pub fn setting_in(&self, recipe: &Recipe) -> &'static str {
        self.settings.iter().map(|(setting, _)| *setting).find(|setting| recipe.has(setting)).unwrap_or("")
    }
}

/// The knobs, with only those settings that the campaign's own leave open.
pub fn open_to(config: &Config) -> Vec<Knob> {
    let (levers, arguments) = (&config.payoff, &config.csmith.args);
    let is_open = |(setting, _): &(&str, u8)| match *setting {
        "" => true,
        EXTERNAL | OPAQUE => levers.rewrite,
        option if option.starts_with('-') => levers.swarm,
        _ => {
            levers.tables
                && !arguments.contains("--probability-configuration")
                && !arguments.contains("--random-random")
        }
    };
    let knob = |(name, settings): &(&'static str, Settings)| Knob {
        name,
        settings: settings.iter().copied().filter(is_open).collect(),
    };
    KNOBS.iter().map(knob).filter(|knob| knob.settings.len() > 1 && !arguments.contains(knob.name)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_users_own_options_are_left_alone() {
        let mut config = Config::default();
        config.csmith.args = "--no-volatiles --max-funcs 2".into();
        let settings: Vec<&str> =
            open_to(&config).iter().flat_map(|knob| &knob.settings).map(|(setting, _)| *setting).collect();
        assert!(settings.contains(&"--no-jumps"));
        assert!(!settings.iter().any(|setting| setting.contains("volatile") || setting.contains("max-funcs")));
    }
}
