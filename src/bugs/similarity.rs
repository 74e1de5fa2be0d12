//! How alike two bugs are, by their pass, their versions and their programs.

use super::diagnosis::Traits;
use super::versions;

/// The share of their constructs that two reductions of one bug have in common, with a pass to go by and without.
const LEAST_WITH_A_PASS: f64 = 0.5;
const LEAST_WITHOUT: f64 = 0.7;

/// Jaccard's index. `None` if either side has nothing.
fn overlap<Item: PartialEq>(one: impl IntoIterator<Item = Item>, other: impl IntoIterator<Item = Item>) -> Option<f64> {
    let (one, other) = (Vec::from_iter(one), Vec::from_iter(other));
    let shared = one.iter().filter(|item| other.contains(item)).count();
    (!one.is_empty() && !other.is_empty()).then(|| shared as f64 / (one.len() + other.len() - shared) as f64)
}

fn suspects(traits: &Traits) -> &[String] {
    traits.blame.as_ref().map_or(&[], |blame| &blame.suspects)
}

/// Where a pass is only the likeliest of several, the other program may have another of them as its likeliest.
fn passes_agree(one: &Traits, other: &Traits) -> bool {
    let is_needed_by = |traits: &Traits, pass: Option<&str>| suspects(traits).iter().any(|one| Some(&**one) == pass);
    one.pass() == other.pass() || (is_needed_by(one, other.pass()) && is_needed_by(other, one.pass()))
}

fn agree(one: &Traits, other: &Traits, least_with_a_pass: f64) -> bool {
    let least = if one.pass().is_some() { least_with_a_pass } else { LEAST_WITHOUT };
    let [our_versions, their_versions] = [one, other].map(|traits| traits.versions.as_deref().unwrap_or_default());
    passes_agree(one, other)
        && !versions::conflict(our_versions, their_versions)
        && overlap(&one.constructs, &other.constructs).is_none_or(|share| share >= least)
}

/// For two failures of one kind, family and target: their passes, versions and programs agree.
pub fn are_alike(one: &Traits, other: &Traits) -> bool {
    agree(one, other, LEAST_WITH_A_PASS)
}

/// For two programs of one bucket, which stay together unless something speaks against it. Whole programs of one bug
/// need not look alike.
pub fn may_be_same(one: &Traits, other: &Traits) -> bool {
    agree(one, other, if one.reduced_bytes.and(other.reduced_bytes).is_some() { LEAST_WITH_A_PASS } else { 0.0 })
}

/// For two buckets, which stay apart unless their reduced programs are alike.
pub fn are_same(one: &Traits, other: &Traits) -> bool {
    let has_shape = |traits: &Traits| traits.reduced_bytes.is_some() && !traits.constructs.is_empty();
    has_shape(one) && has_shape(other) && are_alike(one, other)
}

/// Each next one is the least like all before it. Each bug comes with the words that it is known by.
pub fn most_dissimilar_first(bugs: &[(Vec<&str>, &Traits)]) -> Vec<usize> {
    let similarity = |one: usize, other: usize| {
        let ((words, one), (other_words, other)) = (&bugs[one], &bugs[other]);
        [
            overlap(words, other_words),
            overlap(suspects(one), suspects(other)),
            overlap(&one.constructs, &other.constructs),
        ]
        .into_iter()
        .flatten()
        .sum::<f64>()
    };
    let mut open: Vec<(usize, f64)> = (0..bugs.len()).map(|bug| (bug, 0.0)).collect();
    let mut order = Vec::new();
    while let Some(place) = (0..open.len()).min_by(|one, other| open[*one].1.total_cmp(&open[*other].1)) {
        let pick = open.remove(place).0;
        open.iter_mut().for_each(|(bug, closest)| *closest = closest.max(similarity(pick, *bug)));
        order.push(pick);
    }
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_odd_one_out_comes_before_the_twin() {
        let nothing = Traits::default();
        let bugs = ["clang crash load", "clang crash store", "gcc wrong-code"]
            .map(|title| (title.split(' ').collect(), &nothing));
        assert_eq!(most_dissimilar_first(&bugs), [0, 2, 1]);
    }
}
