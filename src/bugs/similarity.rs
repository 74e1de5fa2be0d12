//! How alike two bugs are, by their pass, their versions and their programs.

use super::Answer;
use super::diagnosis::Traits;

/// Jaccard's index. `None` if either side has nothing.
fn overlap<Item: PartialEq>(one: &[Item], other: &[Item]) -> Option<f64> {
    let shared = one.iter().filter(|item| other.contains(item)).count();
    (!one.is_empty() && !other.is_empty()).then(|| shared as f64 / (one.len() + other.len() - shared) as f64)
}

fn suspects(traits: &Traits) -> &[String] {
    traits.blame.as_ref().map_or(&[], |blame| &blame.suspects)
}

fn versions_conflict(one: &Traits, other: &Traits) -> bool {
    let mut pairs =
        one.versions.iter().flatten().flat_map(|one| other.versions.iter().flatten().map(move |other| (one, other)));
    pairs.any(|(one, other)| {
        one.version == other.version
            && one.answer != other.answer
            && ![one.answer, other.answer].contains(&Answer::Unknown)
    })
}

fn blame_agrees(one: &Traits, other: &Traits) -> bool {
    overlap(suspects(one), suspects(other)).map_or(suspects(one) == suspects(other), |share| share >= 0.3)
}

/// For two programs with one signature: nothing speaks against their being one bug.
pub fn may_be_same(one: &Traits, other: &Traits) -> bool {
    // Different bugs share a pass, but whole generated programs all look alike, and those of one bug need not.
    let least = match (suspects(one).is_empty(), one.reduced_bytes.and(other.reduced_bytes)) {
        (true, _) => 0.5,
        (false, Some(_)) => 0.3,
        (false, None) => 0.0,
    };
    blame_agrees(one, other)
        && !versions_conflict(one, other)
        && overlap(&one.shape, &other.shape).is_none_or(|share| share >= least)
}

/// For two buckets: everything speaks for their being one bug.
pub fn are_same(one: &Traits, other: &Traits) -> bool {
    let has_evidence = !suspects(one).is_empty() || one.reduced_bytes.and(other.reduced_bytes).is_some();
    let least = if one.reduced_bytes.and(other.reduced_bytes).is_some() { 0.6 } else { 0.8 };
    has_evidence && may_be_same(one, other) && overlap(&one.shape, &other.shape).is_some_and(|share| share >= least)
}

/// Each next one is the least like all before it. Each bug comes with the words that it is known by.
pub fn most_dissimilar_first(bugs: &[(Vec<&str>, &Traits)]) -> Vec<usize> {
    let similarity = |one: usize, other: usize| {
        let ((words, one), (other_words, other)) = (&bugs[one], &bugs[other]);
        [overlap(words, other_words), overlap(suspects(one), suspects(other)), overlap(&one.shape, &other.shape)]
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
