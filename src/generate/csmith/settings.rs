//! What is drawn for each of Csmith's programs, and how often before anything is learnt.
//!
//! The weights come from how much distinct code reached the back ends for each second. They favour many small
//! functions, as deep blocks are slow to generate and mostly dead. No setting here can make a program undefined.

use super::rewrites::{EXTERNAL, OPAQUE};
use crate::case::{Settings, Value};
use crate::config::PayoffSettings;
use crate::generate::{Choice, Knob};

const fn default(weight: u8) -> Choice {
    Choice { setting: None, weight }
}

const fn number(option: &'static str, value: u32, weight: u8) -> Choice {
    Choice { setting: Some((option, Value::Number(value))), weight }
}

const fn on(option: &'static str, weight: u8) -> Choice {
    Choice { setting: Some((option, Value::Switch(true))), weight }
}

const fn off(option: &'static str, weight: u8) -> Choice {
    Choice { setting: Some((option, Value::Switch(false))), weight }
}

const DEPTH: &str = "max-block-depth";

/// A knob is left alone if the user's own options hold its name. Csmith repeats its options in its program, so their
/// order here is part of the text of every stored campaign's programs.
const OPTIONS: &[(&str, &[Choice])] = &[
    ("max-funcs", &[default(3), number("max-funcs", 4, 2), number("max-funcs", 7, 3)]),
    (DEPTH, &[default(1), number(DEPTH, 1, 3), number(DEPTH, 2, 5), number(DEPTH, 3, 4)]),
    ("max-block-size", &[default(3), number("max-block-size", 2, 1), number("max-block-size", 3, 3)]),
    ("max-expr-complexity", &[default(2), number("max-expr-complexity", 4, 2), number("max-expr-complexity", 7, 3)]),
    ("max-array-dim", &[default(1), number("max-array-dim", 1, 6), number("max-array-dim", 2, 3)]),
    ("max-array-len", &[default(3), number("max-array-len-per-dim", 17, 1)]),
    ("pointers", &[default(2), off("pointers", 1)]),
    ("volatiles", &[default(3), off("volatiles", 2)]),
    ("structs", &[default(5), off("structs", 1)]),
    ("unions", &[default(3), off("unions", 1)]),
    ("bitfields", &[default(3), off("bitfields", 1)]),
    ("comma-operators", &[default(2), off("comma-operators", 1)]),
    ("arrays", &[default(11), off("arrays", 1)]),
    ("packed-struct", &[default(7), off("packed-struct", 1)]),
    ("consts", &[default(7), off("consts", 1)]),
    ("jumps", &[default(7), off("jumps", 1)]),
    ("divs", &[default(7), off("divs", 1)]),
    ("muls", &[default(7), off("muls", 1)]),
    ("int8", &[default(14), off("int8", 1), off("uint8", 1)]),
    ("math64", &[default(5), off("math64", 1)]),
    ("compound-assignment", &[default(7), off("compound-assignment", 1)]),
    ("embedded-assigns", &[default(7), off("embedded-assigns", 1)]),
    ("inline-function", &[default(7), on("inline-function", 1)]),
];
/// Some programs stay as they are, for the passes that need the whole program or a constant bound.
const REWRITES: &[(&str, &[Choice])] =
    &[(EXTERNAL, &[default(1), on(EXTERNAL, 7)]), (OPAQUE, &[default(1), on(OPAQUE, 3)])];
/// Lines of Csmith's probability table. None is drawn, but stored campaigns have them.
const PROBABILITIES: [&str; 2] = ["regular_volatile_prob", "more_struct_union_type_prob"];

fn knobs(table: &'static [(&'static str, &'static [Choice])]) -> impl Iterator<Item = Knob> {
    table.iter().map(|(name, choices)| Knob { name, choices })
}

/// The knobs that the levers and the user's own options leave open.
pub fn open_to(levers: &PayoffSettings, arguments: &[String]) -> Vec<Knob> {
    let is_free = |knob: &Knob| !arguments.iter().any(|word| word.starts_with('-') && word.contains(knob.name));
    knobs(OPTIONS)
        .filter(|knob| levers.swarm && is_free(knob))
        .chain(knobs(REWRITES).filter(|_| levers.rewrite))
        .collect()
}

/// The settings that are Csmith's options, as its command line has them.
pub fn options(settings: &Settings) -> Vec<String> {
    let words = |(name, value): (&str, Value)| match value {
        Value::Switch(true) => vec![format!("--{name}")],
        Value::Switch(false) => vec![format!("--no-{name}")],
        Value::Number(number) => vec![format!("--{name}"), number.to_string()],
    };
    knobs(OPTIONS).filter_map(|knob| knob.choice_in(settings).setting).flat_map(words).collect()
}

pub fn probabilities(settings: &Settings) -> Vec<String> {
    PROBABILITIES.iter().filter_map(|name| Some(format!("{name}={}", settings.get(*name)?))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_users_own_options_are_left_alone() {
        let knobs = open_to(&PayoffSettings::default(), &["--no-volatiles", "--max-funcs", "2"].map(String::from));
        let names: Vec<&str> = knobs.iter().map(|knob| knob.name).collect();
        assert!(names.contains(&"jumps") && !names.contains(&"volatiles") && !names.contains(&"max-funcs"));
    }
}
