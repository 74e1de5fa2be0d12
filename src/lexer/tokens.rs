//! The fixed list of tokens, and the tables that find one in a few instructions.

use std::sync::LazyLock;

/// Tokens of one kind, for counting pairs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Class {
    Loop,
    Branch,
    Jump,
    Scalar,
    Aggregate,
    Qualifier,
    Storage,
    Assign,
    Update,
    Arithmetic,
    Star,
    Bitwise,
    Shift,
    Compare,
    Logic,
    Access,
    Comma,
}

use Class::*;

pub const CLASSES: [Class; 17] = [
    Loop, Branch, Jump, Scalar, Aggregate, Qualifier, Storage, Assign, Update, Arithmetic, Star, Bitwise, Shift,
    Compare, Logic, Access, Comma,
];

/// C11's statement keywords, type keywords, modifier keywords and operators. `?` stands for `?:`, and `[` for `[]`.
#[rustfmt::skip]
pub const TOKENS: [(&str, Class); 82] = [
    ("for", Loop), ("while", Loop), ("do", Loop),
    ("if", Branch), ("else", Branch), ("switch", Branch), ("case", Branch), ("default", Branch),
    ("goto", Jump), ("break", Jump), ("continue", Jump), ("return", Jump),
    ("void", Scalar), ("char", Scalar), ("short", Scalar), ("int", Scalar), ("long", Scalar), ("float", Scalar),
    ("double", Scalar), ("signed", Scalar), ("unsigned", Scalar), ("_Bool", Scalar), ("_Complex", Scalar),
    ("_Imaginary", Scalar), ("struct", Aggregate), ("union", Aggregate), ("enum", Aggregate),
    ("const", Qualifier), ("volatile", Qualifier), ("restrict", Qualifier), ("_Atomic", Qualifier),
    ("_Alignas", Qualifier), ("static", Storage), ("extern", Storage), ("auto", Storage), ("register", Storage),
    ("typedef", Storage), ("inline", Storage), ("_Noreturn", Storage), ("_Thread_local", Storage),
    ("_Static_assert", Branch), ("_Generic", Branch), ("sizeof", Arithmetic), ("_Alignof", Arithmetic),
    ("=", Assign), ("+=", Update), ("-=", Update), ("*=", Update), ("/=", Update), ("%=", Update), ("&=", Update),
    ("|=", Update), ("^=", Update), ("<<=", Update), (">>=", Update), ("++", Update), ("--", Update),
    ("+", Arithmetic), ("-", Arithmetic), ("*", Star), ("/", Arithmetic), ("%", Arithmetic),
    ("&", Bitwise), ("|", Bitwise), ("^", Bitwise), ("~", Bitwise), ("<<", Shift), (">>", Shift),
    ("==", Compare), ("!=", Compare), ("<", Compare), (">", Compare), ("<=", Compare), (">=", Compare),
    ("!", Logic), ("&&", Logic), ("||", Logic), ("?", Logic),
    (".", Access), ("->", Access), ("[", Access), (",", Comma),
];

/// A place in [`TOKENS`].
pub type Token = u8;
pub const NO_TOKEN: Token = 255;

pub const fn token(text: &str) -> Token {
    let mut number = 0;
    while !TOKENS[number].0.eq_ignore_ascii_case(text) {
        number += 1;
    }
    number as Token
}

const OPERATOR_BYTES: &[u8; 15] = b"=+-*/%&|^<>~!?.";
const KEYWORD_SLOTS: usize = 512;

pub struct Tables {
    /// From 1 for the bytes of operators, else 0.
    digits: [u8; 256],
    /// Token and length, by the digits of three bytes.
    operators: [(Token, u8); 4096],
    /// A perfect hash of the keywords, each packed into 16 bytes.
    keywords: [(u128, Token); KEYWORD_SLOTS],
    multiplier: u64,
}

pub static TABLES: LazyLock<Tables> = LazyLock::new(Tables::new);

pub fn pack(word: &[u8]) -> u128 {
    let mut bytes = [0; 16];
    let length = word.len().min(16);
    bytes[..length].copy_from_slice(&word[..length]);
    u128::from_le_bytes(bytes)
}

fn slot(packed: u128, multiplier: u64) -> usize {
    ((packed as u64).wrapping_mul(multiplier) >> 55) as usize
}

impl Tables {
    fn new() -> Self {
        let mut tables = Self {
            digits: [0; 256],
            operators: [(NO_TOKEN, 1); 4096],
            keywords: [(0, NO_TOKEN); KEYWORD_SLOTS],
            multiplier: 1,
        };
        for (place, byte) in OPERATOR_BYTES.iter().enumerate() {
            tables.digits[usize::from(*byte)] = place as u8 + 1;
        }
        let tokens = || TOKENS.iter().enumerate().map(|(number, (text, _))| (number as Token, text.as_bytes()));
        // Longer operators overwrite shorter ones, which gives the longest match.
        for length in 1..=3 {
            for (number, text) in tokens().filter(|(_, text)| text.len() == length && OPERATOR_BYTES.contains(&text[0]))
            {
                let free = 4 * (3 - length);
                let first =
                    text.iter().fold(0, |code, byte| code << 4 | usize::from(tables.digits[usize::from(*byte)]))
                        << free;
                tables.operators[first..first + (1 << free)].fill((number, length as u8));
            }
        }
        loop {
            tables.multiplier = tables.multiplier.wrapping_mul(0x9E37_79B9_7F4A_7C15);
            tables.keywords.fill((0, NO_TOKEN));
            let mut keywords = tokens().filter(|(_, text)| text[0] == b'_' || text[0].is_ascii_alphabetic());
            let is_perfect = keywords.all(|(number, text)| {
                let entry = &mut tables.keywords[slot(pack(text), tables.multiplier)];
                std::mem::replace(entry, (pack(text), number)).1 == NO_TOKEN
            });
            if is_perfect {
                return tables;
            }
        }
    }

    /// The operator that these bytes begin with, and its length.
    #[inline(always)]
    pub fn operator(&self, bytes: [u8; 3]) -> (Token, usize) {
        let digit = |at: usize| usize::from(self.digits[usize::from(bytes[at])]);
        let (number, length) = self.operators[(digit(0) << 8 | digit(1) << 4 | digit(2)) & 4095];
        (number, usize::from(length))
    }

    #[inline(always)]
    pub fn keyword(&self, packed: u128) -> Token {
        let (keyword, number) = self.keywords[slot(packed, self.multiplier)];
        std::hint::select_unpredictable(keyword == packed, number, NO_TOKEN)
    }
}
