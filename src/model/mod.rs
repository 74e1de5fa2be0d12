//! Plain data that every other part shares. Nothing here starts a process or reads a file.

mod budget;
mod matrix;
mod names;
mod origin;
mod program;
mod ration;
mod step;
mod suite;
mod text;
mod verdict;

pub use budget::Budget;
pub use matrix::Matrix;
pub use names::Names;
pub use origin::{Origin, Recipe, Seed, SeedRange, Shard};
pub use program::{Program, Sizes, UNIT};
pub use ration::Ration;
pub use step::{Step, Upshot};
pub use suite::{Incidence, Suite, Vectors};
pub use text::{capture, counted, markdown_text, printable, spoken};
pub use verdict::{Behaviour, Signature, Verdict};

/// The one random generator: portable, so a seed gives the same draws on every machine.
pub type Rng = rand::rngs::ChaCha8Rng;

/// Independent draws for each `stream` of one seed.
pub fn rng(seed: u64, stream: u64) -> Rng {
    let mut rng = <Rng as rand::SeedableRng>::seed_from_u64(seed);
    rng.set_stream(stream);
    rng
}
