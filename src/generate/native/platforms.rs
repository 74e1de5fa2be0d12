//! The targets that a pack's expected results must hold on.

use super::features::Features;
use crate::c::Target;
use crate::c::syntax::IntKind;
use crate::config::Abi;

#[derive(Clone)]
pub struct Platform {
    pub target: Target,
    pub features: Features,
}

pub struct Platforms {
    /// Never empty.
    pub all: Vec<Platform>,
    abis: Vec<Abi>,
}

impl Platforms {
    pub fn new(abis: &[Abi]) -> Self {
        let abis = if abis.is_empty() { vec![Abi::default()] } else { abis.to_vec() };
        let platform = |abi: &Abi| Platform {
            target: Target::with_integers(abi.int, abi.long, abi.signed_char),
            features: Features::of(*abi),
        };
        Self { all: abis.iter().map(platform).collect(), abis }
    }

    /// False for a type that differs between them and has a stand-in, as most tests that used it would be lost.
    pub fn agree_on(&self, kind: IntKind) -> bool {
        let first = self.abis[0];
        self.abis.iter().all(|abi| match kind {
            IntKind::Char => abi.signed_char == first.signed_char,
            IntKind::Long | IntKind::UnsignedLong => abi.long == first.long,
            _ => true,
        })
    }

    pub fn have_signed_bit_fields(&self) -> bool {
        self.abis.iter().all(|abi| abi.signed_bit_fields)
    }
}
