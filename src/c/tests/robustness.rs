//! No input may panic, overflow the stack or hang. For a longer search, set `PROPTEST_CASES` and `PROPTEST_RNG_SEED`.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::*;

/// Tokens that the programs below seldom have, and extreme constants.
const RARE_TOKENS: &str = "0 -1 1 3 64 127 128 0x7fffffff 0x7fffffffffffffff 0xffffffffffffffff 1099511627776 1e308 \
    0x1p-1074 1e4000L .5f 0x. 1e 1..2 '\\377' L\"ab\" \"%*.*s%n\" \"%10000g\" void _Bool __int128 float long unsigned \
    const restrict static extern typedef union enum [] [0] {} () ... ?: sizeof typeof _Alignof __auto_type & * ++";

fn tokens(text: &str) -> Vec<&str> {
    let class = |character: char| if character.is_alphanumeric() || "_.".contains(character) { 'a' } else { character };
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let end = match class(first) {
            '"' | '\'' => rest[1..].find(first).map(|end| end + 2),
            'a' if first != '.' => rest.find(|next: char| class(next) != 'a' || next == '.' && !first.is_ascii_digit()),
            _ if "+-<>=&|!*/%^".contains(first) => rest.find(|next| !"+-<>=&|".contains(next) && next != first),
            '.' if rest.starts_with("...") => Some(3),
            _ => Some(first.len_utf8()),
        };
        let (token, after) = rest.split_at(end.unwrap_or(rest.len()));
        tokens.push(token);
        rest = after.trim_start();
    }
    tokens
}

fn kind_of(token: &str) -> Option<(bool, bool, Option<usize>)> {
    token.chars().next().map(|first| (first.is_ascii_digit(), first.is_alphabetic(), "(){}[];,\"".find(first)))
}

fn seeds() -> Vec<String> {
    let snippets = rules::UNDEFINED.iter().map(|case| case.1).chain(rules::DEFINED.iter().copied());
    let snippets = snippets.chain(checker::INVALID.iter().map(|case| case.0)).map(program);
    let files = [
        include_str!("../../../tests/defined/aggregates.c"),
        include_str!("../../../tests/defined/control.c"),
        include_str!("../../../tests/defined/library.c"),
        include_str!("../../../tests/defined/numbers.c"),
        include_str!("../../../tests/defined/vectors.c"),
    ];
    // The files are few and long, so they are drawn more often.
    snippets.chain(files.repeat(20).into_iter().map(|text| text.split_once("*/").unwrap().1.to_owned())).collect()
}

#[test]
fn mutated_programs_get_an_answer() {
    let mut config = ProptestConfig { failure_persistence: None, ..ProptestConfig::default() };
    if config.rng_seed == RngSeed::Random {
        (config.rng_seed, config.cases) = (RngSeed::Fixed(1), 3000);
    }
    let seeds = seeds();
    let seeds: Vec<_> = seeds.iter().map(|seed| tokens(seed)).collect();
    let rare: Vec<_> = RARE_TOKENS.split(' ').collect();
    let edits = prop::collection::vec((0..8u8, any::<[Index; 3]>(), 1..12usize), 1..4);
    proptest!(config, |(seed: Index, edits in edits)| {
        let mut text = seed.get(&seeds).clone();
        for (kind, [at, other, from], length) in edits {
            let (at, donor) = (at.index(text.len()), other.get(&seeds));
            let start = from.index(donor.len());
            // A token of the same kind usually leaves a program that still parses, and so reaches the interpreter.
            let is_alike = |token: &&str| kind_of(token) == kind_of(text[at]);
            let alike: Vec<_> = text.iter().chain(&rare).copied().filter(is_alike).collect();
            match kind {
                0 => drop(text.drain(at..(at + length).min(text.len() - 1))),
                1 => drop(text.splice(at..at, donor[start..].iter().take(length).copied())),
                2 => text.insert(at, rare[from.index(rare.len())]),
                _ => text[at] = alike[from.index(alike.len())],
            }
        }
        let limits = Limits { steps: 100_000, memory: 4 << 20, ..Limits::default() };
        let text = text.join(" ");
        let run = || interpret(&[&text], &Target::X86_64, Dialect::default(), limits);
        prop_assert_eq!(run(), run(), "{}", text);
    });
}

#[test]
fn the_deepest_expressions_recurse_without_overflowing_the_stack() {
    for (open, close) in [
        ("1 + (", ")"),
        ("(char)-", ""),
        ("a[", "]"),
        ("id(", ")"),
        ("({ ", "; })"),
        ("(*a = ", ", 0)"),
        ("(int){", "}"),
    ] {
        let nested = |depth: usize| format!("{}f(n - 1){}", open.repeat(depth), close.repeat(depth));
        let text = |depth| {
            format!(
                "int a[1]; int id(int x) {{ return x; }} int f(int n) {{ return n ? 0 * ({}) : 0; }} @ return f(9000);",
                nested(depth)
            )
        };
        let deepest = (0..512).rev().step_by(10).find(|&depth| syntax::parse(program(&text(depth))).is_ok()).unwrap();
        let outcome = outcome(&text(deepest));
        assert!(
            deepest > 100 && (outcome == returns(0) || matches!(outcome, Outcome::Unsupported(_))),
            "{open}: {outcome:?}"
        );
    }
}

#[test]
fn types_and_initialisers_that_grow_exponentially_are_refused() {
    let chain =
        |first: &str, next: &dyn Fn(usize) -> String| first.to_owned() + &(1..500).map(next).collect::<String>() + "@";
    for text in [
        chain("union u0 { int x; };", &|n| format!("union u{n} {{ union u{} a, b; }};", n - 1)),
        chain("typedef int t0;", &|n| format!("typedef void (*t{n})(t{0}, t{0});", n - 1)),
        chain("typedef int t0;", &|n| format!("typedef t{} t{n}[1];", n - 1)),
        format!("char a[][2000] = {{[0 ... 99999999] = \"{}\"}}; @", "a".repeat(1000)),
    ] {
        assert_unsupported(outcome(&text), "not modelled");
    }
}
