//! What a test may need that some compiler or target lacks. The preprocessor leaves the test out there.

use crate::config::Abi;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Features: u16 {
        const INT_OF_32_BITS = 1;
        const INT128 = 1 << 1;
        /// GNU builtins, `asm` and case ranges.
        const GNU = 1 << 2;
        /// An overflow check on a product that older Clangs leave to a function which libgcc lacks.
        const WIDE_MULTIPLY = 1 << 3;
        const VECTORS = 1 << 4;
        const CONVERT_VECTOR = 1 << 5;
        const FLOATS = 1 << 6;
        /// It looks at the bytes of an integer.
        const LITTLE_ENDIAN = 1 << 7;
        const BIT_INT = 1 << 8;
    }
}

const CONDITIONS: [(Features, &str); 9] = [
    (Features::INT_OF_32_BITS, "__INT_MAX__ != 32767"),
    (Features::INT128, "__SIZEOF_INT128__ && __SIZEOF_LONG__ == 8"),
    (Features::GNU.union(Features::VECTORS), "(__GNUC__ >= 5 || __clang_major__ >= 4)"),
    (Features::WIDE_MULTIPLY, "(!__clang__ || __clang_major__ >= 14)"),
    // AltiVec gives comparisons of vectors another meaning, and MMX registers spoil those of the x87.
    (Features::VECTORS, "!__ALTIVEC__ && (!__i386__ || __SSE2__)"),
    (Features::CONVERT_VECTOR, "(__GNUC__ >= 9 || __clang__)"),
    (Features::FLOATS, "__DBL_MANT_DIG__ != 24 && !__FAST_MATH__"),
    (Features::LITTLE_ENDIAN, "__BYTE_ORDER__ != 4321"),
    (Features::BIT_INT, "__BITINT_MAXWIDTH__ >= 128"),
];

impl Features {
    /// All that a compiler for this ABI may have.
    pub fn of(abi: Abi) -> Self {
        let mut features = Self::all();
        features.set(Self::INT_OF_32_BITS | Self::GNU | Self::VECTORS, abi.int == 4);
        features.set(Self::INT128, abi.long == 8);
        features.set(Self::LITTLE_ENDIAN, abi.little_endian);
        features
    }

    /// For `#if`. None if every compiler has them.
    pub fn condition(mut self) -> Option<String> {
        // The builtins' types are modelled only for such an `int`.
        if self.intersects(Self::GNU | Self::VECTORS) {
            self |= Self::INT_OF_32_BITS;
        }
        let needed = CONDITIONS.iter().filter(|(features, _)| self.intersects(*features));
        (!self.is_empty()).then(|| needed.map(|(_, condition)| *condition).collect::<Vec<_>>().join(" && "))
    }
}
