//! The one random generator: portable, so a seed gives the same draws on every machine.

pub type Rng = rand::rngs::ChaCha8Rng;

/// Independent draws for each `stream` of one seed.
pub fn rng(seed: u64, stream: u64) -> Rng {
    let mut rng = <Rng as rand::SeedableRng>::seed_from_u64(seed);
    rng.set_stream(stream);
    rng
}
