//! The mutations. Each picks its own place in a tree, and gives an edit, or nothing if the tree has no such place.

mod declarations;
mod errors;
mod expressions;
mod splices;
mod statements;
mod survey;
mod template;
mod values;

use rand::seq::IndexedRandom;

use crate::c::Program;
use crate::c::edits::Edit;
use crate::c::syntax::Unit;
use crate::random::Rng;
use survey::Survey;

pub use survey::is_own;

type Mutation = fn(&Survey<'_>, &mut Rng) -> Option<Edit>;

/// With how often each is drawn: where the checker can vet the result, and where it cannot. There, those that often
/// make a program invalid are rare.
const MUTATIONS: [(Mutation, [u32; 2]); 22] = [
    (expressions::change_operator, [4, 6]),
    (expressions::change_constant, [6, 8]),
    (expressions::replace_by_another, [6, 6]),
    (expressions::wrap, [6, 24]),
    (expressions::change_arguments, [2, 2]),
    (statements::remove, [2, 2]),
    (statements::copy, [3, 4]),
    (statements::wrap, [5, 20]),
    (statements::insert, [5, 24]),
    (statements::insert_vector_code, [2, 14]),
    (statements::jump, [2, 3]),
    (statements::call, [4, 4]),
    (statements::change_constraint, [0, 3]),
    (declarations::change_type, [10, 4]),
    (declarations::change_type_everywhere, [6, 2]),
    (declarations::change_shape, [6, 2]),
    (declarations::qualify, [3, 3]),
    (declarations::add_attribute, [3, 14]),
    (declarations::change_record, [3, 4]),
    (declarations::drop_prototype, [1, 1]),
    (splices::statement, [5, 1]),
    (splices::whole_file, [8, 2]),
];

/// `program` is the checked tree, if the checker accepts it. No two mutations of one mutant have the same `number`.
pub fn apply_one(
    units: &[Unit; 1],
    program: Option<&Program<'_>>,
    donor: Option<&Unit>,
    number: usize,
    rng: &mut Rng,
) -> Option<[Unit; 1]> {
    let survey = Survey::new(units, program.map(Program::expr_types), donor, number);
    let (mutation, _) = MUTATIONS.choose_weighted(rng, |(_, weights)| weights[usize::from(program.is_none())]).ok()?;
    survey.nodes.apply(&mutation(&survey, rng)?).try_into().ok()
}

/// The same tree with an error in it.
pub fn with_error(units: &[Unit; 1], rng: &mut Rng) -> Option<[Unit; 1]> {
    let survey = Survey::new(units, None, None, 0);
    survey.nodes.apply(&errors::introduce(&survey, rng)?).try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::c::syntax::parse;
    use crate::random;

    #[test]
    fn every_mutation_changes_a_program_into_one_that_parses() {
        let text = "struct s { int a : 3; float b[2]; } s; int g(int, int); typedef int v __attribute__((vector_size(8)));
            int f(int x, int *p) { int y = 2; __asm__(\"\" : \"+r\"(x)); for (; x < 9; x++) *p += g(x, y) * s.a; return y; }";
        let (units, donor) = ([parse(text).unwrap()], parse("int a; void h(int b) { a = b + 1; }").unwrap());
        let survey = Survey::new(&units, None, Some(&donor), 0);
        for (number, (mutation, _)) in MUTATIONS.iter().enumerate() {
            let edits = (0..100).filter_map(|seed| mutation(&survey, &mut random::rng(seed, 0)));
            let mut texts: Vec<String> = edits.map(|edit| survey.nodes.apply(&edit)[0].to_string()).collect();
            texts.retain(|text| *text != units[0].to_string());
            assert!(texts.len() > 20, "mutation {number}");
            texts.iter().for_each(|text| drop(parse(text).expect(text)));
        }
    }
}
