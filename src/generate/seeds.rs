//! The seeds of a campaign, or of one shard of it.

use rand::RngExt;

use crate::config::{Config, Seed, SeedRange, Shard};
use crate::random;

/// The stream of the campaign's seed that picks the first seed. Batches use those from 0.
const SEED_STREAM: u64 = u64::MAX;
/// Open-ended seeds stay below this, as many generators read only 32 bits.
const OPEN_SEEDS: Seed = 1 << 32;

pub struct Seeds {
    range: Option<SeedRange>,
    /// Where an open-ended campaign starts.
    start: u64,
    shard: Shard,
}

impl Seeds {
    pub fn of(config: &Config) -> Self {
        let start = random::rng(config.rng_seed.unwrap_or_default(), SEED_STREAM).random::<u32>().into();
        Self { range: config.seeds, start, shard: config.shard.unwrap_or_default() }
    }

    pub fn size(&self) -> Option<u64> {
        self.range.map(|range| self.shard.share_of((range.last - range.first).saturating_add(1)))
    }

    /// Open-ended shards keep to their own remainder, so they are disjoint wherever each of them starts.
    pub fn at(&self, index: u64) -> Seed {
        match self.range {
            Some(range) => range.first + self.shard.place(index),
            None => self.shard.place((self.start + index) % (OPEN_SEEDS / self.shard.parts)),
        }
    }

    pub fn describe(&self) -> String {
        self.range.map_or("open-ended".into(), |range| format!("seeds {range}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shard(part: u64, range: Option<&str>, start: u64) -> Seeds {
        Seeds { range: range.map(|range| range.parse().unwrap()), start, shard: Shard { part, parts: 7 } }
    }

    #[test]
    fn the_shards_of_a_range_make_up_the_range() {
        for range in ["3-5", "1-100", "4294967290-4294967295"] {
            let all = |seeds: Seeds| (0..seeds.size().unwrap()).map(move |index| seeds.at(index));
            let mut seeds: Vec<Seed> = (0..7).flat_map(|part| all(shard(part, Some(range), 0))).collect();
            seeds.sort_unstable();
            let range: SeedRange = range.parse().unwrap();
            assert_eq!(seeds, Vec::from_iter(range.first..=range.last));
        }
    }

    #[test]
    fn open_ended_shards_never_meet_even_where_the_seeds_wrap() {
        for (part, start) in [(0, 5), (3, u64::from(u32::MAX)), (6, (1 << 32) / 7 - 2)] {
            assert!((0..50).all(|index| shard(part, None, start).at(index) % 7 == part));
        }
    }
}
