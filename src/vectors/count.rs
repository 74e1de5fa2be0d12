//! Counts tokens 64 bytes at a time. Bit masks find where keywords and operators may start, and anything that changes
//! how later bytes read (comments, strings, directives, dots) goes to the lexer.

use fearless_simd::{Level, dispatch, prelude::*, u8x64};

use super::Counts;
use crate::lexer::tokens::{TABLES, Tables, token};
use crate::lexer::{self, Lexeme};

const BLOCK: usize = 64;
/// A keyword that starts at the end of a block is loaded whole.
const WINDOW: usize = BLOCK + 16;

pub fn count(level: Level, text: &[u8]) -> Counts {
    dispatch!(level, simd => count_with(simd, text))
}

#[inline(always)]
fn count_with<S: Simd>(simd: S, text: &[u8]) -> Counts {
    let tables = &*TABLES;
    let mut counts = [0; 256];
    let mut rest = text;
    while !rest.is_empty() {
        let (done, needs_lexer) = match rest.first_chunk::<WINDOW>() {
            Some(window) => count_block(simd, tables, window, &mut counts),
            None => (0, true),
        };
        rest = &rest[done..];
        if needs_lexer {
            let (lexeme, length) = lexer::first(rest);
            if let Lexeme::Counted(number) = lexeme {
                counts[usize::from(number)] += 1;
            }
            rest = &rest[length..];
        }
    }
    Counts(counts)
}

/// Counts up to a boundary between tokens. Returns where that is, and whether the lexer must take the next token.
#[inline(always)]
fn count_block<S: Simd>(simd: S, tables: &Tables, window: &[u8; WINDOW], counts: &mut [u32; 256]) -> (usize, bool) {
    let bytes = u8x64::from_slice(simd, &window[..BLOCK]);
    macro_rules! any_of {
        ($($byte:literal),+) => { $(bytes.simd_eq($byte))|+ };
    }
    macro_rules! between {
        ($bytes:expr, $low:literal, $high:literal) => {
            ($bytes - $low).simd_le($high - $low)
        };
    }
    let letter = between!(bytes | 0x20, b'a', b'z');
    let digit = between!(bytes, b'0', b'9');
    let word = (letter | digit | any_of!(b'_', b'$') | bytes.simd_ge(0x80)).to_bitmask();
    let (letter, digit) = (letter.to_bitmask(), digit.to_bitmask());
    let (sign, star, slash) =
        (any_of!(b'+', b'-').to_bitmask(), any_of!(b'*').to_bitmask(), any_of!(b'/').to_bitmask());
    let other_operator = between!(bytes, b'<', b'?') | any_of!(b'!', b'%', b'&', b'^', b'|', b'~');
    let dot = any_of!(b'.').to_bitmask();
    let operator = other_operator.to_bitmask() | sign | star | slash | dot;

    let word_start = word & !(word << 1);
    // The carry of this sum runs through each number and lands just after it.
    let after_number = word.wrapping_add(word_start & digit) & !word;
    let hard = any_of!(b'"', b'\'', b'#').to_bitmask()
        | slash & (star | slash) >> 1
        | dot & (after_number | (digit | dot) >> 1)
        | sign & after_number & letter << 1;
    // A token starts here whatever came before, as the byte before is in no word and no operator.
    let boundary = !((word | operator) << 1);
    let reach = (hard | 1 << (BLOCK - 1)).trailing_zeros();
    let end = (boundary & u64::MAX >> (63 - reach)).ilog2() as usize;
    let counted = (1 << end) - 1;

    counts[const { token(",") } as usize] += (any_of!(b',').to_bitmask() & counted).count_ones();
    counts[const { token("[") } as usize] += (any_of!(b'[').to_bitmask() & counted).count_ones();
    let mut starts = operator & counted;
    let mut taken_to = 0;
    while starts != 0 {
        let at = starts.trailing_zeros() as usize % BLOCK;
        starts &= starts - 1;
        let (number, length) = tables.operator([window[at], window[at + 1], window[at + 2]]);
        let is_free = at >= taken_to;
        counts[usize::from(number)] += u32::from(is_free);
        taken_to = std::hint::select_unpredictable(is_free, at + length, taken_to);
    }
    // Every keyword has a letter second, which Csmith's g_1 and l_2 have not.
    let mut starts = word_start & !digit & letter >> 1 & counted;
    while starts != 0 {
        let at = starts.trailing_zeros() as usize % BLOCK;
        starts &= starts - 1;
        let length = (!(word >> at)).trailing_zeros() as usize;
        let loaded = u128::from_le_bytes(*window[at..].first_chunk().unwrap_or(&[0; 16]));
        counts[usize::from(tables.keyword(loaded & LOW_BYTES[length.min(16)]))] += 1;
    }
    (end, hard != 0 || end == 0)
}

const LOW_BYTES: [u128; 17] = {
    let mut masks = [u128::MAX; 17];
    let mut length = 0;
    while length < 16 {
        masks[length] = (1 << (8 * length)) - 1;
        length += 1;
    }
    masks
};

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::lexer::tokens::TOKENS;
    use crate::testing::{seeded, simd_levels};

    const TRICKY: [&str; 26] = [
        " ",
        " ",
        " ",
        " ",
        "\n",
        "(",
        ";",
        "g_1",
        "1",
        "1e",
        "0x1P",
        ".",
        "...",
        "/*",
        "*/",
        "//",
        "\"",
        "'",
        "\\",
        "#",
        "#include ",
        "# if",
        "é",
        "x",
        "_",
        "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa",
    ];

    proptest! {
        #![proptest_config(seeded(2000))]

        #[test]
        fn blocks_count_what_the_lexer_counts(picks in prop::collection::vec((0..3, 0..1000usize), 0..300)) {
            let piece = |(kind, pick): &(i32, usize)| match kind {
                0 => TOKENS[pick % TOKENS.len()].0,
                1 => TRICKY[pick % TRICKY.len()],
                _ => TRICKY[pick % 13],
            };
            let text: String = picks.iter().map(piece).collect();
            let mut expected = [0; TOKENS.len()];
            for (lexeme, _) in lexer::lexemes(text.as_bytes()) {
                if let Lexeme::Counted(number) = lexeme {
                    expected[usize::from(number)] += 1;
                }
            }
            for level in simd_levels() {
                prop_assert_eq!(&count(level, text.as_bytes()).0[..TOKENS.len()], &expected[..], "{:?}", text);
            }
        }
    }
}
