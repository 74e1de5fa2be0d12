use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable, hash_table::Entry};

/// Distinct names, numbered in the order they came. One buffer holds them all, as a suite may have millions.
#[derive(Clone, Debug, Default)]
pub struct Names {
    text: String,
    ends: Vec<usize>,
    /// Each name's number beside its hash, so that growing never reads the names again.
    numbers: HashTable<(u32, u32)>,
    hasher: DefaultHashBuilder,
}

fn name_at<'a>(text: &'a str, ends: &[usize], number: usize) -> &'a str {
    &text[number.checked_sub(1).map_or(0, |before| ends[before])..ends[number]]
}

/// The table looks at both the top and the bottom bits.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Names {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    pub fn get(&self, number: usize) -> &str {
        name_at(&self.text, &self.ends, number)
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|number| self.get(number))
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        let hash = self.hasher.hash_one(name) as u32;
        let found = self.numbers.find(widen(hash), |entry| entry.1 == hash && self.get(entry.0 as usize) == name);
        found.map(|entry| entry.0 as usize)
    }

    /// From names that stand one after another in `text`. `None` if one repeats. Filling the table in one tight loop
    /// lets its cache misses overlap, which for a million names is several times quicker than inserting each.
    pub fn from_distinct(text: String, ends: Vec<usize>) -> Option<Self> {
        let mut names = Self { numbers: HashTable::with_capacity(ends.len()), text, ends, ..Self::default() };
        let hashes: Vec<u32> = names.iter().map(|name| names.hasher.hash_one(name) as u32).collect();
        let name = |number: u32| name_at(&names.text, &names.ends, number as usize);
        for (hash, number) in hashes.into_iter().zip(0..) {
            let is_same = |entry: &(u32, u32)| entry.1 == hash && name(entry.0) == name(number);
            let Entry::Vacant(entry) = names.numbers.entry(widen(hash), is_same, |entry| widen(entry.1)) else {
                return None;
            };
            entry.insert((number, hash));
        }
        Some(names)
    }

    /// The name's number, and whether the name is new.
    pub fn insert(&mut self, name: &str) -> (usize, bool) {
        let Self { text, ends, numbers, hasher } = self;
        let hash = hasher.hash_one(name) as u32;
        let is_same = |entry: &(u32, u32)| entry.1 == hash && name_at(text, ends, entry.0 as usize) == name;
        match numbers.entry(widen(hash), is_same, |entry| widen(entry.1)) {
            Entry::Occupied(entry) => (entry.get().0 as usize, false),
            Entry::Vacant(entry) => {
                entry.insert((ends.len() as u32, hash));
                text.push_str(name);
                ends.push(text.len());
                (ends.len() - 1, true)
            }
        }
    }
}

impl<Name: AsRef<str>> FromIterator<Name> for Names {
    fn from_iter<All: IntoIterator<Item = Name>>(all: All) -> Self {
        let mut names = Self::default();
        for name in all {
            names.insert(name.as_ref());
        }
        names
    }
}
