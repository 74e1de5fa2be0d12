//! Makes one mutant: stacks mutations on a parent, and draws its flags.

use std::panic::{AssertUnwindSafe, catch_unwind};

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::flags::{PROCESSORS, RARELY_USED, excludes_others, is_neutral};
use super::mutations;
use super::parents::Parent;
use crate::c::edits::Nodes;
use crate::c::syntax::{Declaration, Expr, ExprKind, IntKind, Type, Unit};
use crate::c::{Dialect, Exit, Limits, Outcome, Program, Target};
use crate::case::Mutant;
use crate::random::Rng;

/// Starting a compiler costs more than compiling a test, so one mutant has several mutations.
const MUTATIONS: std::ops::RangeInclusive<usize> = 3..=24;
/// How many are tried for each one that is wanted.
const TRIES: usize = 4;
/// Of the mutants of a defined program, the share that is kept defined, to look for wrong code.
const KEPT_DEFINED: f64 = 0.3;
/// The share of the mutants that get errors on purpose.
const WITH_ERRORS: f64 = 0.05;
const WITH_ANOTHER_PROCESSOR: f64 = 0.6;
const WITH_DONORS_FLAGS: f64 = 0.3;
const MOST_RARE_FLAGS: usize = 6;
/// The interpreter's steps, after each mutation of a program that is kept defined.
const STEPS: u64 = 50_000;

/// How far the model of C vouches for a tree. A mutation may not take it below what the mutant is to keep.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Standing {
    Invalid,
    /// The checker stops at the first thing that it does not know, so it may yet be invalid.
    NotModelled,
    Valid,
    Defined,
}

/// Mutants are made alike for every target. Whether one is run is decided for the real target, later.
fn check(units: &[Unit]) -> Result<Program<'_>, crate::c::CheckError> {
    Program::check(units, &Target::X86_64, Dialect::default())
}

/// Whether it is modern C that links. Compilers differ on the rest, by right.
fn is_whole_program(program: &Program<'_>, unit: &Unit) -> bool {
    let has_main =
        unit.items.iter().any(|item| item.declaration().is_some_and(|it| it.name.as_deref() == Some("main")));
    has_main && program.violations().len() == 0 && program.missing_definition().is_none()
}

/// It goes no higher than `wanted`, as running costs time.
fn standing(units: &[Unit; 1], wanted: Standing) -> Standing {
    let is_defined = |program: &Program<'_>| {
        let outcome = program.run(Limits { steps: STEPS, memory: 8 << 20, ..Limits::default() });
        matches!(outcome, Outcome::Defined { exit: Exit::Status(_), .. })
    };
    match check(units) {
        Err(error) if error.is_invalid => Standing::Invalid,
        Err(_) => Standing::NotModelled,
        Ok(program) if wanted == Standing::Defined && is_whole_program(&program, &units[0]) && is_defined(&program) => {
            Standing::Defined
        }
        _ => Standing::Valid,
    }
}

/// A test aborts when a check fails, as a mutant's often will. An exit status tells which check that was.
fn with_exits_for_aborts(units: &[Unit; 1]) -> Option<[Unit; 1]> {
    let nodes = Nodes::of(units);
    let is_abort = |expr: &&Expr| match &expr.kind {
        ExprKind::Call(callee, _) => {
            matches!(&callee.kind, ExprKind::Name(name) if matches!(&**name, "abort" | "__builtin_abort"))
        }
        _ => false,
    };
    let exit = |(call, status)| nodes.replace(call, Expr::call("exit", [Expr::int(status)]));
    let changes: Vec<_> = nodes.all::<Expr>().filter(is_abort).zip((1..100).cycle()).map(exit).collect();
    let [mut unit]: [Unit; 1] = nodes.apply(&changes).try_into().ok()?;
    if !changes.is_empty() {
        let exit = Declaration::new("exit", Type::void().function(vec![Declaration::unnamed(IntKind::Int)]));
        unit.items.insert(0, exit.into());
    }
    Some([unit])
}

/// The mutated tree, and whether it was kept defined.
fn mutated(parent: &Parent, donors: &[Parent], rng: &mut Rng) -> Option<(Unit, bool)> {
    let mut units = [parent.unit.clone()];
    let mut kept = standing(&units, Standing::Valid);
    if rng.random_bool(KEPT_DEFINED)
        && parent.flags.iter().all(|flag| is_neutral(flag))
        && let Some(exiting) = with_exits_for_aborts(&units)
        && standing(&exiting, Standing::Defined) == Standing::Defined
    {
        (units, kept) = (exiting, Standing::Defined);
    }

    let (wanted, mut made) = (rng.random_range(MUTATIONS), 0);
    for number in 0..wanted * TRIES {
        // What the checker can vet comes first, as it can vet nothing after the rest.
        if kept == Standing::Valid && made >= wanted / 2 {
            kept = Standing::NotModelled;
        }
        let next = {
            let (program, donor) = (check(&units).ok(), donors.choose(rng).map(|donor| &donor.unit));
            mutations::apply_one(&units, program.as_ref(), donor, number, rng)
        };
        if let Some(next) = next.filter(|next| *next != units && standing(next, kept) >= kept) {
            (units, made) = (next, made + 1);
        }
        if made == wanted {
            break;
        }
    }
    if kept < Standing::Defined && rng.random_bool(WITH_ERRORS) {
        units =
            (0..rng.random_range(1..=3)).fold(units, |units, _| mutations::with_error(&units, rng).unwrap_or(units));
    }
    let [unit] = units;
    (made > 0).then_some((unit, kept == Standing::Defined))
}

/// The parent's own flags come last, so that they win.
fn flags(parent: &Parent, donor: Option<&Parent>, code: &str, is_to_run: bool, rng: &mut Rng) -> Vec<String> {
    let rare: Vec<&str> = RARELY_USED.split(' ').collect();
    let count = rng.random_range(0..=MOST_RARE_FLAGS);
    // GCC's verifiers find faults that a release build would pass over.
    let mut flags: Vec<&str> = ["-fchecking"].into_iter().chain(rare.sample(rng, count).copied()).collect();
    let mut has_exclusive = false;
    flags.retain(|flag| !excludes_others(flag) || !std::mem::replace(&mut has_exclusive, true));
    flags.retain(|flag| *flag != "-m32" || !code.contains("__int128"));
    let processors: Vec<&str> = PROCESSORS.split(' ').collect();
    flags.extend(processors.choose(rng).filter(|_| rng.random_bool(WITH_ANOTHER_PROCESSOR)));
    flags.extend((code.contains("_Float16") && rng.random_bool(0.7)).then_some("-mavx512fp16"));
    if let Some(donor) = donor.filter(|_| rng.random_bool(WITH_DONORS_FLAGS)) {
        flags.extend(
            donor.flags.iter().map(String::as_str).filter(|flag| !flag.starts_with("-std") && *flag != "-ansi"),
        );
    }
    flags.retain(|flag| !is_to_run || is_neutral(flag));
    // Test suites give these to whole folders.
    for (pragma, flag) in [("#pragma omp", "-fopenmp"), ("#pragma acc", "-fopenacc")] {
        flags.extend(code.contains(pragma).then_some(flag));
    }
    flags.extend(parent.flags.iter().map(String::as_str));
    // The macros have been expanded.
    flags.into_iter().filter(|flag| !flag.starts_with("-D") && !flag.starts_with("-U")).map(String::from).collect()
}

/// The text, which names its flags as a test does. `None` if no mutation fits.
pub fn make(parent: &Parent, donors: &[Parent], rng: &mut Rng) -> Option<String> {
    // A fault of ours on some odd file costs one mutant, and not the night's campaign.
    let (unit, is_to_run) = catch_unwind(AssertUnwindSafe(|| mutated(parent, donors, rng))).ok()??;
    let code = unit.to_string();
    let flags = flags(parent, donors.first(), &code, is_to_run, rng);
    let units = [unit];
    let may_run = flags.iter().all(|flag| is_neutral(flag))
        && check(&units).is_ok_and(|program| is_whole_program(&program, &units[0]));
    let mark = if may_run { Mutant::MayRun } else { Mutant::CompileOnly }.mark();
    Some(format!("{mark}/* {{ dg-options \"{}\" }} */\n{code}", flags.join(" ")))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::c::syntax::parse;
    use crate::random;

    const PARENT: &str =
        "void abort(void); struct pair { int low : 5; long high; } pair; double scale = 2; int table[4];
        static int sum(int *from, int count) { int total = 0; while (count-- > 0) total += from[count]; return total; }
        int main(void) { table[1] = pair.low + 3; if (sum(table, 4) * scale != 6) abort(); return 0; }";
    const DONOR: &str = "int a, b; int step(int c) { if (a > c) b ^= a << 1; return b; }";

    #[test]
    fn a_program_that_misdeclares_the_library_is_not_run() {
        let of = |declaration: &str| {
            let units = [parse(format!("{declaration}; int main(void) {{ exit(1.0L); }}")).unwrap()];
            standing(&units, Standing::Defined)
        };
        assert!(of("_Noreturn void exit(int)") == Standing::Defined);
        assert!(
            of("void exit()") < Standing::Defined && of("__attribute__((const)) void exit(int)") < Standing::Defined
        );
    }

    #[test]
    fn mutants_differ_parse_and_are_mostly_valid_and_a_seed_gives_its_own_again() {
        let (parent, donor) = (Parent::of_plain(PARENT).unwrap(), Parent::of_plain(DONOR).unwrap());
        let make = |seed| make(&parent, std::slice::from_ref(&donor), &mut random::rng(seed, 0)).unwrap();
        let texts: Vec<String> = (0..200).map(make).collect();
        assert_eq!(texts.iter().collect::<HashSet<_>>().len(), texts.len());
        assert_eq!(make(7), texts[7]);
        let standing = |text: &String| standing(&[parse(text).expect(text)], Standing::Defined);
        let count = |wanted| texts.iter().filter(|text| standing(text) == wanted).count();
        assert!(count(Standing::Invalid) < 20 && count(Standing::Defined) > 40);
    }
}
