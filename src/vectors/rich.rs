//! The features that the paper leaves as future work (section IV-B): nesting, token pairs and Csmith's type names.

use crate::config::Features;
use crate::lexer::tokens::{CLASSES, Class, TOKENS};
use crate::lexer::{Lexeme, lexemes};

const TYPE_NAMES: [&str; 8] =
    ["int8_t", "uint8_t", "int16_t", "uint16_t", "int32_t", "uint32_t", "int64_t", "uint64_t"];
const NESTING: [&str; 9] = [
    "loops-in-loops",
    "loop-depth",
    "structs-in-structs",
    "block-depth",
    "double-pointers",
    "pointer-depth",
    "array-depth",
    "deep-expressions",
    "expression-depth",
];
/// Brackets that are open at once in an expression that counts as deep.
const DEEP: u32 = 5;

pub fn columns() -> impl Iterator<Item = String> {
    let nesting = NESTING.iter().map(|name| format!("nesting:{name}"));
    let pairs = CLASSES.iter().flat_map(|first| CLASSES.iter().map(move |second| format!("pair:{first:?}-{second:?}")));
    nesting.chain(pairs.map(|name| name.to_lowercase())).chain(TYPE_NAMES.iter().map(|name| format!("type:{name}")))
}

pub fn measure(text: &[u8], features: Features) -> Vec<u32> {
    let mut nesting = Nesting::default();
    let mut pairs = vec![0; CLASSES.len() * CLASSES.len()];
    let mut types = vec![0; TYPE_NAMES.len()];
    let mut previous = None;
    for (lexeme, place) in lexemes(text) {
        let word = &text[place];
        let class = if let Lexeme::Counted(number) = lexeme { Some(TOKENS[usize::from(number)].1) } else { None };
        if let Some(class) = class
            && let Some(previous) = previous.replace(class)
        {
            pairs[previous as usize * CLASSES.len() + class as usize] += 1;
        }
        if word.ends_with(b"_t")
            && let Some(number) = TYPE_NAMES.iter().position(|name| name.as_bytes() == word)
        {
            types[number] += 1;
        }
        nesting.read(word, class);
    }
    let parts = [(Features::Nesting, nesting.values()), (Features::Pairs, pairs), (Features::Types, types)];
    parts
        .into_iter()
        .filter(|(part, _)| features == *part || features == Features::Rich)
        .flat_map(|(_, values)| values)
        .collect()
}

/// Follows brackets and keywords only, so it needs no valid C.
#[derive(Default)]
struct Nesting {
    /// For each open brace: the loops around its inside, and whether it is a struct's or a union's.
    blocks: Vec<(u32, bool)>,
    /// Loops whose body has not begun.
    loop_heads: u32,
    /// Counts down over `struct` and its tag.
    after_aggregate: u8,
    brackets: u32,
    stars: u32,
    subscripts: u32,
    last_byte: u8,
    /// The depth of each `do` that waits for its `while`, which starts no loop.
    do_blocks: Vec<usize>,
    loops_in_loops: u32,
    loop_depth: u32,
    structs_in_structs: u32,
    block_depth: u32,
    double_pointers: u32,
    pointer_depth: u32,
    array_depth: u32,
    deep_expressions: u32,
    expression_depth: u32,
}

impl Nesting {
    fn read(&mut self, word: &[u8], class: Option<Class>) {
        let (loops, in_aggregate) = self.blocks.last().copied().unwrap_or_default();
        let after_aggregate = self.after_aggregate > 0;
        self.after_aggregate = self.after_aggregate.saturating_sub(1);
        if !matches!(class, Some(Class::Star | Class::Qualifier)) {
            self.stars = 0;
        }
        match word {
            b"while" if matches!(self.last_byte, b'}' | b';') && self.do_blocks.last() == Some(&self.blocks.len()) => {
                self.do_blocks.pop();
            }
            _ if class == Some(Class::Loop) => {
                if word == b"do" {
                    self.do_blocks.push(self.blocks.len());
                }
                self.loop_heads += 1;
                self.loops_in_loops += u32::from(loops + self.loop_heads > 1);
                self.loop_depth = self.loop_depth.max(loops + self.loop_heads);
            }
            b"struct" | b"union" => {
                self.structs_in_structs += u32::from(in_aggregate);
                self.after_aggregate = 2;
            }
            b"{" => {
                self.blocks.push((loops + std::mem::take(&mut self.loop_heads), after_aggregate));
                self.block_depth = self.block_depth.max(self.blocks.len() as u32);
            }
            b"}" => drop(self.blocks.pop()),
            b";" if self.brackets == 0 => self.loop_heads = 0,
            b"(" => {
                self.brackets += 1;
                self.deep_expressions += u32::from(self.brackets == DEEP);
                self.expression_depth = self.expression_depth.max(self.brackets);
            }
            b")" => self.brackets = self.brackets.saturating_sub(1),
            b"*" => {
                self.stars += 1;
                self.double_pointers += u32::from(self.stars == 2);
                self.pointer_depth = self.pointer_depth.max(self.stars);
            }
            b"[" => {
                self.subscripts = if self.last_byte == b']' { self.subscripts + 1 } else { 1 };
                self.array_depth = self.array_depth.max(self.subscripts);
            }
            _ => {}
        }
        self.last_byte = word[0];
    }

    fn values(&self) -> Vec<u32> {
        vec![
            self.loops_in_loops,
            self.loop_depth,
            self.structs_in_structs,
            self.block_depth,
            self.double_pointers,
            self.pointer_depth,
            self.array_depth,
            self.deep_expressions,
            self.expression_depth,
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nesting_pairs_and_types_are_measured() {
        let text = b"struct A { int8_t a; struct B b; }; uint64_t * const * *p, m[2][3];
            void f(void) { for (;;) for (;;) { do { x = (((((1))))); } while (0); } while (1) y++; }";
        let measured: Vec<_> = columns().zip(measure(text, Features::Rich)).collect();
        let value = |name: &str| measured.iter().find(|(column, _)| column == name).unwrap().1;
        let nesting = NESTING.map(|name| value(&format!("nesting:{name}")));
        assert_eq!(nesting, [2, 3, 1, 3, 1, 3, 2, 1, 5]);
        assert_eq!((value("type:int8_t"), value("type:uint64_t"), value("type:int32_t")), (1, 1, 0));
        assert_eq!((value("pair:loop-loop"), value("pair:star-qualifier"), value("pair:jump-loop")), (3, 1, 0));
    }
}
