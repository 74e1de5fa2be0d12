use std::collections::BTreeSet;

use super::draw::Draw;
use super::driver::step_function;
use super::platforms::Platforms;
use super::policy::Policy;
use super::subtest::Subtest;
use super::{build, flags_for, pack, probed_abi};
use crate::c::syntax::walk::children_mut;
use crate::c::syntax::{Stmt, StmtKind, VisitMut, parse};
use crate::c::{Dialect, Exit, Limits, Outcome, Program, Target};
use crate::config::{Abi, NativeSettings, Theme};

const SMALL_INT: Abi = Abi { int: 2, long: 4, signed_char: false, signed_bit_fields: true, little_endian: true };

fn subtests(count: u32, theme: Option<Theme>) -> Vec<Subtest> {
    let platforms = Platforms::new(&[]);
    stacker::grow(8 << 20, || {
        (1..=count).map(|number| Subtest::generate(7, number, theme, &platforms).unwrap()).collect()
    })
}

/// As a compiler without any of the optional features sees it.
fn without_features(pack: &str) -> String {
    let mut is_kept = true;
    let keeps = |line: &&str| {
        match line.split(' ').next() {
            Some("#if" | "#ifdef") => is_kept = false,
            Some("#else" | "#endif") => is_kept = true,
            _ => {}
        }
        is_kept && !line.starts_with(['#', '/'])
    };
    pack.lines().filter(keeps).collect::<Vec<_>>().join("\n").replace("UNOPTIMISED", "")
}

#[test]
fn a_printed_pack_gives_its_expected_lines_on_each_of_its_abis() {
    let settings = NativeSettings { tests: 150, theme: None, abis: vec![Abi::default(), SMALL_INT] };
    let text = pack::generate(3, &settings);
    let expected: String =
        text.lines().filter_map(|line| Some(format!("{}\n", line.strip_prefix("// firstbug-expect ")?))).collect();
    assert_eq!(expected.lines().count(), 150);
    let units = [parse(without_features(&text)).unwrap()];
    assert!(units[0].items.len() > 200, "too few of the tests are plain C");
    for target in [Target::X86_64, Target::with_integers(2, 4, false)] {
        let outcome = Program::check_strictly(&units, &target, Dialect::default()).unwrap().run(Limits::default());
        assert_eq!(outcome, Outcome::Defined { stdout: expected.clone().into(), exit: Exit::Status(0) });
    }
}

#[test]
fn nearly_every_draft_is_valid_c() {
    let (platforms, mut draw) = (Platforms::new(&[]), Draw::new(1, 0));
    let platform = &platforms.all[0];
    let refusal = |_| {
        let policy = Policy::draw(&mut draw, None, platform, &platforms);
        let units = [build::draft("t", &mut draw, &policy, platform).unit];
        Program::check_strictly(&units, &platform.target, Dialect::default()).err().map(|error| error.message)
    };
    let refusals: Vec<String> = (0..2000).filter_map(refusal).collect();
    assert!(refusals.len() <= 10, "{refusals:#?}");
}

#[test]
fn tests_are_small_and_have_many_inputs_and_distinct_results() {
    let tests = subtests(400, None);
    let mean = |measure: fn(&Subtest) -> usize| tests.iter().map(measure).sum::<usize>() / tests.len();
    assert!((10..=45).contains(&mean(|test| test.draft.unit.to_string().lines().count())));
    assert!(mean(|test| test.rows.len()) >= 12);
    assert!(tests.iter().map(|test| test.expected).collect::<BTreeSet<_>>().len() >= 380);
}

/// Turns the expression statement of this number into an empty one.
struct Deleter(usize);

impl VisitMut for Deleter {
    fn stmt(&mut self, stmt: &mut Stmt) {
        if let StmtKind::Expr(_) = stmt.kind {
            stmt.kind = if self.0 == 0 { StmtKind::Empty } else { stmt.kind.clone() };
            self.0 = self.0.wrapping_sub(1);
        }
        children_mut::stmt(self, stmt);
    }
}

#[test]
fn most_statements_matter_to_the_checksum() {
    let platforms = Platforms::new(&[]);
    let (mut deleted, mut noticed) = (0, 0);
    for (index, mut test) in subtests(300, None).into_iter().enumerate() {
        let whole = test.draft.unit.clone();
        let mut counter = Deleter(usize::MAX);
        counter.unit(&mut test.draft.unit);
        Deleter(index % (usize::MAX - counter.0).max(1)).unit(&mut test.draft.unit);
        if test.draft.unit != whole {
            test.draft.unit.items.push(step_function(&test.draft).into());
            let sums = stacker::grow(8 << 20, || test.sums_on(&platforms.all[0]).unwrap());
            deleted += 1;
            noticed += usize::from(sums.last() != Some(&test.expected));
        }
    }
    assert!(deleted > 250 && noticed * 100 > deleted * 70, "{noticed} of {deleted}");
}

#[test]
fn each_theme_has_its_constructs() {
    for (theme, marks) in [
        (Theme::Expressions, &["__int128", "_overflow(", "__builtin_clz", "_BitInt("][..]),
        (Theme::Branches, &["switch (", " ... ", "else if", "__builtin_unreachable"]),
        (Theme::Inductions, &["do {", "while (", "continue;", "break;"]),
        (Theme::Arrays, &["][", "double ", "for ("]),
        (
            Theme::Memory,
            &["->", "**", "union ", "memcpy(", "strlen(", "free(", " : 1;", "__restrict", "(unsigned char *)"],
        ),
        (Theme::Jumps, &["goto "]),
        (Theme::Vectors, &["vector_size", "__builtin_convertvector"]),
    ] {
        let text: String = subtests(200, Some(theme)).iter().map(|test| test.draft.unit.to_string()).collect();
        for mark in marks {
            assert!(text.contains(mark), "{theme:?} has no `{mark}`");
        }
    }
}

#[test]
fn a_test_does_not_depend_on_the_size_of_its_pack() {
    let pack = |tests| pack::generate(9, &NativeSettings { tests, ..NativeSettings::default() });
    let small = pack(5);
    assert!(pack(8).starts_with(&small[..small.find("// firstbug-section\n").unwrap()]));
}

#[test]
fn the_probe_gives_an_abi_that_a_report_can_name() {
    assert_eq!(probed_abi("abi 4 8 8 16 4 16 4 1 1 1"), Some(Abi::default()));
    assert_eq!(probed_abi("abi 2 2 4 4 2 5 2 0 1 1"), Some(SMALL_INT));
    assert_eq!(probed_abi("abi 8 8 8 16 4 16 4 1 1 1"), None);

    let settings = NativeSettings { tests: 3, theme: Some(Theme::Jumps), abis: vec![Abi::default(), SMALL_INT] };
    let words = shlex::split(&flags_for(&settings)).unwrap();
    assert_eq!(words[..5], ["--tests", "3", "--theme", "jumps", "--set"]);
    assert_eq!(crate::config::Config::default().set(&words[5]).unwrap().native.abis, settings.abis);
}
