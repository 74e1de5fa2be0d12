//! Searches with the interpreter alone, where a property of the output stands in for a compiler's fault.

use super::*;
use crate::c::syntax::parse;
use crate::c::{self, Dialect, Limits, Outcome, Target};
use crate::case::Behaviour;

const PROGRAM: &str = r#"
    int printf(const char *, ...);
    typedef unsigned char byte;
    struct pair { int unused : 3; byte kept[2]; } pairs[2] = {{1, {2, 3}}, {0, {40, 5}}}, *chosen = &pairs[1];
    static long total = 0x10UL;
    static int twice(int value, int ignored) { int i = value; return i + value; }
    static void add(long amount) { if (amount > 1000) goto end; total += amount; end:; }
    int main(int argc, char **argv) {
        for (int i = 0; i < 3; i++) add(twice(i, 0) + twice(chosen->kept[0], 1));
        switch (argc) { case 2: total = 0; break; default: total++; }
        printf("total = %ld\n", total);
        return 0;
    }"#;

fn tree(text: &str, runs: bool) -> Tree {
    let mut units = vec![parse(text).unwrap()];
    names::make_locals_unique(&mut units);
    Tree::first(units, Model::new(Some((Target::X86_64, Dialect::default())), runs), &|| false).unwrap()
}

fn output(text: &str) -> Vec<u8> {
    match c::interpret(&[text], &Target::X86_64, Dialect::default(), Limits::default()) {
        Outcome::Defined { stdout, .. } => stdout,
        other => panic!("{other:?}\n{text}"),
    }
}

fn candidates(tree: &Tree) -> impl Iterator<Item = Tree> {
    by(fine_edits)(tree, &|| false).into_iter().filter_map(|edit| tree.edited(&[&edit], tree, &|| false))
}

#[test]
fn what_is_known_of_a_candidate_is_true_of_its_text() {
    for runs in [true, false] {
        let candidates: Vec<Tree> = candidates(&tree(PROGRAM, runs)).collect();
        assert!(candidates.len() > 50);
        for candidate in candidates {
            assert_eq!(tree(candidate.text(), runs).known(), candidate.known(), "{}", candidate.text());
            assert!(!candidate.has_violations() && candidate.known() != Known::Nothing, "{}", candidate.text());
        }
    }
}

#[test]
fn the_edits_take_a_program_down_to_its_answer() {
    let mut best = tree(PROGRAM, true);
    let prints_it = |tree: &Tree| output(tree.text()).ends_with(b"263\n");
    while let Some(smaller) = { candidates(&best).find(prints_it) } {
        best = smaller;
    }
    assert!(best.text().contains("263") && best.text().len() < 90, "{}", best.text());
}

#[test]
fn code_that_never_ran_goes_without_changing_the_output() {
    let whole = tree(PROGRAM, true);
    let edits = by(statements::never_run)(&whole, &|| false);
    let cut = whole.edited(&edits.iter().collect::<Vec<_>>(), &whole, &|| false).unwrap();
    assert!(
        matches!(cut.known(), Known::Does { behaviour, .. } if behaviour == Behaviour::printing(b"total = 263\n", 0))
    );
    assert!(!cut.text().contains("goto") && !cut.text().contains("total = 0;"), "{}", cut.text());
}

#[test]
fn packed_copies_are_one_valid_program() {
    let one = tree(&PROGRAM.replace("int argc, char **argv", "void").replace("argc", "1"), true);
    let packed = Tree::packed(&[&one, &one]).unwrap();
    assert_eq!(output(&packed), b"");
    let both = packed.replace("argc > 1 ?", "!packed_copies[0]() ?").replace("*argv[1]", "'B'");
    assert_eq!(output(&both), b"total = 263\ntotal = 263\n");
}
