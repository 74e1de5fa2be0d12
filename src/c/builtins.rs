//! The functions that the interpreter provides: their names and types. `run::library` has what they do.

use rustc_apfloat::Round;

use super::syntax::{BinaryOp, FloatKind, IntKind, Qualifiers};
use super::types::{FunctionType, TypeId, Types};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Builtin {
    Process(Process),
    Heap(Heap),
    Bytes(Bytes),
    Print(Print),
    Integer(Integer),
    Math(Math),
    Variadic(Variadic),
    Vector(Vector),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Process {
    Abort,
    Exit,
    Unreachable,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Heap {
    Malloc,
    Calloc,
    Realloc,
    Free,
    Alloca,
    Strdup,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bytes {
    Memcpy,
    Mempcpy,
    Memmove,
    Memset,
    Bzero,
    Memcmp,
    Memchr,
    Strlen,
    Strnlen,
    Strcpy,
    Stpcpy,
    Strncpy,
    Strcat,
    Strncat,
    Strcmp,
    Strncmp,
    Strchr,
    Strrchr,
    Strstr,
    Strspn,
    Strcspn,
    Strpbrk,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Print {
    /// `printf` and its family. The flag says that the arguments come as a `va_list`.
    Formatted(Sink, bool),
    Puts,
    Fputs,
    Putchar,
    Fputc,
    Fwrite,
    Fflush,
}

/// What the arguments before a format are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sink {
    Stdout,
    Stream,
    Buffer,
    SizedBuffer,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Integer {
    Abs,
    Clz,
    Ctz,
    Clrsb,
    Ffs,
    Popcount,
    Parity,
    Bswap,
    /// `__builtin_add_overflow` and its like. If the third argument is no pointer, only its type counts.
    Overflow(BinaryOp),
    /// Gives its first argument.
    First,
    /// Gives the length of a variable-length array, if it is valid.
    ArrayLength,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Math {
    Negate,
    Fabs,
    Copysign,
    Sqrt,
    Fmod,
    Fma,
    Fmin,
    Fmax,
    Ldexp,
    Integral(Round),
    IsNan,
    IsInf,
    IsFinite,
    IsNormal,
    Signbit,
    IsUnordered,
    IsLessGreater,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Variadic {
    Start,
    Next,
    Copy,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Vector {
    /// A vector with its argument in every lane.
    Splat,
    /// The same bytes as another type.
    Reinterpret,
    Convert,
    /// One or two vectors, and a vector of indices.
    Shuffle,
    /// Two vectors, and an index for each lane.
    Select,
}

/// A function and its type. The type has a letter for the result and one for each parameter: see [`type_of_letter`].
type Entry = (Builtin, &'static str);

/// A function of the C library, which may also be called with `__builtin_` before its name.
fn library_function(name: &str) -> Option<Entry> {
    use Builtin as B;
    let formatted = |sink, has_list| B::Print(Print::Formatted(sink, has_list));
    Some(match name {
        "abort" => (B::Process(Process::Abort), "v"),
        "__assert_fail" => (B::Process(Process::Abort), "vSSuS"),
        "exit" => (B::Process(Process::Exit), "vi"),
        "malloc" => (B::Heap(Heap::Malloc), "pz"),
        "calloc" => (B::Heap(Heap::Calloc), "pzz"),
        "realloc" => (B::Heap(Heap::Realloc), "ppz"),
        "free" => (B::Heap(Heap::Free), "vp"),
        "alloca" => (B::Heap(Heap::Alloca), "pz"),
        "strdup" => (B::Heap(Heap::Strdup), "sS"),
        "memcpy" => (B::Bytes(Bytes::Memcpy), "ppPz"),
        "mempcpy" => (B::Bytes(Bytes::Mempcpy), "ppPz"),
        "memmove" => (B::Bytes(Bytes::Memmove), "ppPz"),
        "memset" => (B::Bytes(Bytes::Memset), "ppiz"),
        "bzero" => (B::Bytes(Bytes::Bzero), "vpz"),
        "memcmp" | "bcmp" => (B::Bytes(Bytes::Memcmp), "iPPz"),
        "memchr" => (B::Bytes(Bytes::Memchr), "pPiz"),
        "strlen" => (B::Bytes(Bytes::Strlen), "zS"),
        "strnlen" => (B::Bytes(Bytes::Strnlen), "zSz"),
        "strcpy" => (B::Bytes(Bytes::Strcpy), "ssS"),
        "stpcpy" => (B::Bytes(Bytes::Stpcpy), "ssS"),
        "strncpy" => (B::Bytes(Bytes::Strncpy), "ssSz"),
        "strcat" => (B::Bytes(Bytes::Strcat), "ssS"),
        "strncat" => (B::Bytes(Bytes::Strncat), "ssSz"),
        "strcmp" => (B::Bytes(Bytes::Strcmp), "iSS"),
        "strncmp" => (B::Bytes(Bytes::Strncmp), "iSSz"),
        "strchr" => (B::Bytes(Bytes::Strchr), "sSi"),
        "strrchr" => (B::Bytes(Bytes::Strrchr), "sSi"),
        "strstr" => (B::Bytes(Bytes::Strstr), "sSS"),
        "strspn" => (B::Bytes(Bytes::Strspn), "zSS"),
        "strcspn" => (B::Bytes(Bytes::Strcspn), "zSS"),
        "strpbrk" => (B::Bytes(Bytes::Strpbrk), "sSS"),
        "printf" => (formatted(Sink::Stdout, false), "iS."),
        "fprintf" => (formatted(Sink::Stream, false), "ipS."),
        "sprintf" => (formatted(Sink::Buffer, false), "isS."),
        "snprintf" => (formatted(Sink::SizedBuffer, false), "iszS."),
        "vprintf" => (formatted(Sink::Stdout, true), "iSa"),
        "vfprintf" => (formatted(Sink::Stream, true), "ipSa"),
        "vsprintf" => (formatted(Sink::Buffer, true), "isSa"),
        "vsnprintf" => (formatted(Sink::SizedBuffer, true), "iszSa"),
        "puts" => (B::Print(Print::Puts), "iS"),
        "fputs" => (B::Print(Print::Fputs), "iSp"),
        "putchar" => (B::Print(Print::Putchar), "ii"),
        "fputc" | "putc" => (B::Print(Print::Fputc), "iip"),
        "fwrite" => (B::Print(Print::Fwrite), "zPzzp"),
        "fflush" => (B::Print(Print::Fflush), "ip"),
        "abs" => (B::Integer(Integer::Abs), "ii"),
        "labs" => (B::Integer(Integer::Abs), "ll"),
        "llabs" => (B::Integer(Integer::Abs), "qq"),
        "ffs" => (B::Integer(Integer::Ffs), "ii"),
        _ => return None,
    })
}

/// A function that exists only with `__builtin_` before its name.
fn compiler_function(name: &str) -> Option<Entry> {
    let (function, letters) = match name {
        "unreachable" => return Some((Builtin::Process(Process::Unreachable), "v")),
        "expect" => (Integer::First, "lll"),
        "expect_with_probability" => (Integer::First, "llld"),
        "prefetch" => (Integer::First, "vP."),
        "bswap16" => (Integer::Bswap, "hh"),
        "bswap32" => (Integer::Bswap, "uu"),
        "bswap64" => (Integer::Bswap, "WW"),
        _ => return None,
    };
    Some((Builtin::Integer(function), letters))
}

/// A builtin with a form for each of `int`, `long` and `long long`.
fn integer_family(name: &str) -> Option<(Builtin, String)> {
    let (stem, is_overflow) = name.strip_suffix("_overflow").map_or((name, false), |stem| (stem, true));
    [("", 'i', 'u'), ("l", 'l', 'L'), ("ll", 'q', 'Q')].into_iter().find_map(|(suffix, signed, unsigned)| {
        let stem = stem.strip_suffix(suffix)?;
        if is_overflow {
            let (letter, op) =
                stem.strip_prefix('s').map(|op| (signed, op)).or(Some(unsigned).zip(stem.strip_prefix('u')))?;
            return Some((
                Builtin::Integer(Integer::Overflow(overflow_operator(op)?)),
                format!("b{letter}{letter}*{letter}"),
            ));
        }
        let (function, letter) = match stem {
            "clz" => (Integer::Clz, unsigned),
            "ctz" => (Integer::Ctz, unsigned),
            "popcount" => (Integer::Popcount, unsigned),
            "parity" => (Integer::Parity, unsigned),
            "clrsb" => (Integer::Clrsb, signed),
            "ffs" => (Integer::Ffs, signed),
            _ => return None,
        };
        Some((Builtin::Integer(function), format!("i{letter}")))
    })
}

pub fn overflow_operator(name: &str) -> Option<BinaryOp> {
    [("add", BinaryOp::Add), ("sub", BinaryOp::Sub), ("mul", BinaryOp::Mul)]
        .iter()
        .find(|op| op.0 == name)
        .map(|op| op.1)
}

/// Each way to read `name` as a stem and the suffix of a floating type.
pub fn float_forms(name: &str) -> impl Iterator<Item = (&str, FloatKind)> {
    let forms = [("", FloatKind::Double), ("f", FloatKind::Float), ("l", FloatKind::LongDouble)];
    forms.into_iter().filter_map(move |(suffix, kind)| Some((name.strip_suffix(suffix)?, kind)))
}

/// A function of `math.h` whose result IEEE 754 fixes. `x` in its type is the floating type.
fn math_family(name: &str) -> Option<(Builtin, String)> {
    float_forms(name).find_map(|(stem, kind)| {
        let (function, letters) = match stem {
            "fabs" => (Math::Fabs, "xx"),
            "copysign" => (Math::Copysign, "xxx"),
            "sqrt" => (Math::Sqrt, "xx"),
            "fmod" => (Math::Fmod, "xxx"),
            "fma" => (Math::Fma, "xxxx"),
            "fmin" => (Math::Fmin, "xxx"),
            "fmax" => (Math::Fmax, "xxx"),
            "ldexp" | "scalbn" => (Math::Ldexp, "xxi"),
            "floor" => (Math::Integral(Round::TowardNegative), "xx"),
            "ceil" => (Math::Integral(Round::TowardPositive), "xx"),
            "trunc" => (Math::Integral(Round::TowardZero), "xx"),
            "round" => (Math::Integral(Round::NearestTiesToAway), "xx"),
            "rint" | "nearbyint" => (Math::Integral(Round::NearestTiesToEven), "xx"),
            _ => return None,
        };
        Some((Builtin::Math(function), letters.replace('x', ["f", "d", "D"][kind as usize])))
    })
}

fn type_of_letter(letter: u8, types: &mut Types, va_list: TypeId) -> TypeId {
    let mut pointer = |to, qualifiers| {
        let pointee = types.qualified(to, qualifiers);
        types.pointer(pointee)
    };
    match letter {
        b'p' => pointer(TypeId::VOID, Qualifiers::default()),
        b'P' => pointer(TypeId::VOID, Qualifiers::CONST),
        b's' => pointer(TypeId::CHAR, Qualifiers::default()),
        b'S' => pointer(TypeId::CHAR, Qualifiers::CONST),
        b'a' => va_list,
        b'z' => types.size_type(),
        b'b' => TypeId::int(IntKind::Bool),
        b'h' => TypeId::int(IntKind::UnsignedShort),
        b'i' => TypeId::INT,
        b'u' => TypeId::int(IntKind::UnsignedInt),
        b'l' => TypeId::int(IntKind::Long),
        b'L' => TypeId::int(IntKind::UnsignedLong),
        b'W' if types.target.word == 8 => TypeId::int(IntKind::UnsignedLong),
        b'q' => TypeId::int(IntKind::LongLong),
        b'Q' | b'W' => TypeId::int(IntKind::UnsignedLongLong),
        b'f' => TypeId::float(FloatKind::Float),
        b'd' => TypeId::float(FloatKind::Double),
        b'D' => TypeId::float(FloatKind::LongDouble),
        _ => TypeId::VOID,
    }
}

/// The function of this name that has a fixed type. `va_list` is the type of such a parameter.
pub fn find(name: &str, types: &mut Types, va_list: TypeId) -> Option<(Builtin, TypeId)> {
    let bare = name.strip_prefix("__builtin_");
    let fixed = library_function(bare.unwrap_or(name)).or_else(|| compiler_function(bare?));
    let (builtin, letters) = fixed
        .map(|(builtin, letters)| (builtin, letters.to_owned()))
        .or_else(|| math_family(bare.unwrap_or(name)))
        .or_else(|| integer_family(bare?))?;
    let (mut parameters, mut is_pointer) = (Vec::new(), false);
    for letter in letters.trim_end_matches('.').bytes() {
        if letter != b'*' {
            let ty = type_of_letter(letter, types, va_list);
            parameters.push(if is_pointer { types.pointer(ty) } else { ty });
        }
        is_pointer = letter == b'*';
    }
    let result = parameters.remove(0);
    Some((
        builtin,
        types.function(FunctionType { result, parameters, variadic: letters.ends_with('.'), prototype: true }),
    ))
}
