//! The implementation-defined facts of a target, read from its compiler's predefined macros.

use rustc_hash::FxHashMap;

use super::Unsupported;
use super::arithmetic::{Format, IntType};
use super::syntax::{FloatKind, IntKind};

/// Macros do not tell how structures are laid out, so only architectures whose rules are known are modelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Architecture {
    X86_64,
    I386,
    Aarch64,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub(super) architecture: Architecture,
    pub(super) char_is_signed: bool,
    pub(super) int_size: u8,
    /// The size of `long` and of pointers.
    pub(super) word: u8,
    pub(super) long_double: Format,
    pub(super) long_double_size: u8,
    pub(super) wchar: IntKind,
    /// `float` and `double` may be computed more precisely than their types say.
    pub(super) has_excess_precision: bool,
    pub(super) has_fused_multiply_add: bool,
    /// `true` and `false` are keywords, and `auto` infers a type.
    pub(super) is_c23: bool,
}

impl Target {
    /// x86_64 Linux without any `-m` flag.
    pub const X86_64: Self = Self {
        architecture: Architecture::X86_64,
        char_is_signed: true,
        int_size: 4,
        word: 8,
        long_double: Format::Extended,
        long_double_size: 16,
        wchar: IntKind::Int,
        has_excess_precision: false,
        has_fused_multiply_add: false,
        is_c23: false,
    };

    /// Stands for every target with these integer types, for a program that depends on no layout and no size of a
    /// pointer. `int` has 2 or 4 bytes, and `long` 4 or 8. Floating results count only if they are exact.
    pub fn with_integers(int_size: u8, long_size: u8, char_is_signed: bool) -> Self {
        Self { int_size, word: long_size, char_is_signed, has_excess_precision: true, ..Self::X86_64 }
    }

    /// Reads the output of `cc -dM -E`. A unit from `cc -dD -E` will do too, which saves a run of the compiler.
    pub fn from_macros(text: &str) -> Result<Self, Unsupported> {
        let predefined = text.lines().take_while(|line| line.is_empty() || line.starts_with('#'));
        let macros: FxHashMap<&str, &str> =
            predefined.filter_map(|line| line.strip_prefix("#define __")?.trim_end().split_once(' ')).collect();
        let has = |name: &str| macros.contains_key(name);
        let number = |name: &str| macros.get(name).and_then(|value| value.parse::<u8>().ok());
        let refuse = |what: &str| Unsupported::new(format!("{what} is not modelled"));

        let (architecture, word) = match () {
            () if has("x86_64__") => (Architecture::X86_64, 8),
            () if has("i386__") => (Architecture::I386, 4),
            () if has("aarch64__") => (Architecture::Aarch64, 8),
            () => return Err(refuse("a target other than x86_64, i386 and aarch64")),
        };
        let sizes = ["SIZEOF_INT__", "SIZEOF_LONG__", "SIZEOF_POINTER__"].map(number);
        if !has("ELF__") || sizes != [4, word, word].map(Some) {
            return Err(refuse("this ABI"));
        }
        if macros.get("BYTE_ORDER__") != Some(&"__ORDER_LITTLE_ENDIAN__") {
            return Err(refuse("a big-endian target"));
        }
        if has("FAST_MATH__") || number("FINITE_MATH_ONLY__") == Some(1) {
            return Err(refuse("fast math"));
        }
        let (long_double, long_double_size) = match (number("LDBL_MANT_DIG__"), number("SIZEOF_LONG_DOUBLE__")) {
            (Some(64), Some(size @ (12 | 16))) => (Format::Extended, size),
            (Some(113), Some(16)) => (Format::Quad, 16),
            _ => return Err(refuse("this `long double`")),
        };
        let wchar = match macros.get("WCHAR_TYPE__").copied() {
            Some("int") => IntKind::Int,
            Some("unsigned int") => IntKind::UnsignedInt,
            Some("long int") => IntKind::Long,
            _ => return Err(refuse("this `wchar_t`")),
        };
        Ok(Self {
            architecture,
            char_is_signed: !has("CHAR_UNSIGNED__"),
            int_size: 4,
            word,
            long_double,
            long_double_size,
            wchar,
            has_excess_precision: match number("FLT_EVAL_METHOD__") {
                Some(method) => !matches!(method, 0 | 16),
                None => architecture != Architecture::Aarch64 && !has("SSE2_MATH__"),
            },
            has_fused_multiply_add: ["FP_FAST_FMA", "FMA__", "FMA4__", "ARM_FEATURE_FMA"].into_iter().any(has),
            is_c23: macros.get("STDC_VERSION__").is_some_and(|&version| version > "201710L"),
        })
    }

    /// The number of value bits, with the sign.
    pub fn width(&self, kind: IntKind) -> u32 {
        match kind.to_unsigned() {
            IntKind::Bool => 1,
            IntKind::UnsignedChar => 8,
            IntKind::UnsignedShort => 16,
            IntKind::UnsignedInt => u32::from(self.int_size) * 8,
            IntKind::UnsignedLong => self.pointer_width(),
            IntKind::UnsignedLongLong => 64,
            _ => 128,
        }
    }

    pub fn pointer_width(&self) -> u32 {
        u32::from(self.word) * 8
    }

    pub fn is_signed(&self, kind: IntKind) -> bool {
        if kind == IntKind::Char { self.char_is_signed } else { kind != kind.to_unsigned() }
    }

    /// Converts a number to the type, as a cast does. An `unsigned __int128` is given by its bits.
    pub fn convert(&self, value: i128, kind: IntKind) -> i128 {
        if kind == IntKind::Bool { (value != 0).into() } else { self.int(kind).wrap(value) }
    }

    /// The integer promotions.
    pub fn promoted(&self, kind: IntKind) -> IntKind {
        if kind == IntKind::UnsignedShort && self.int_size == 2 { IntKind::UnsignedInt } else { kind.max(IntKind::Int) }
    }

    pub fn has_int128(&self) -> bool {
        self.word == 8
    }

    pub(super) fn int(&self, kind: IntKind) -> IntType {
        IntType { width: self.width(kind) as u8, signed: self.is_signed(kind) }
    }

    pub(super) fn format(&self, kind: FloatKind) -> Format {
        match kind {
            FloatKind::Float => Format::Single,
            FloatKind::Double => Format::Double,
            FloatKind::LongDouble => self.long_double,
        }
    }

    /// The type `ptrdiff_t`, whose unsigned form is `size_t`.
    pub(super) fn ptrdiff(&self) -> IntKind {
        if self.word > self.int_size { IntKind::Long } else { IntKind::Int }
    }

    pub(super) fn scalar_alignment(&self, size: u64) -> u64 {
        if self.architecture == Architecture::I386 { size.min(4) } else { size }
    }
}
