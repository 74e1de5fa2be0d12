//! The cuts that we try before the outside reducer, from what we know of C and of Csmith's layout.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::source::{Edit, Item, Source};

const DECLARATION_STARTS: [&str; 17] = [
    "void", "char", "short", "int", "long", "signed", "unsigned", "float", "double", "struct", "union", "enum",
    "const", "volatile", "static", "extern", "typedef",
];

fn replace(range: Range<usize>, words: &str) -> Edit {
    Edit { range, with: words.split_whitespace().map(String::from).collect() }
}

fn delete(range: Range<usize>) -> Edit {
    replace(range, "")
}

impl Source {
    fn keep_only(&self, range: Range<usize>, kept: Range<usize>) -> Edit {
        Edit { range, with: self.tokens[kept].to_vec() }
    }

    fn declares(&self, item: &Item) -> bool {
        let start = item.range.start;
        item.depth == 0
            || DECLARATION_STARTS.contains(&self.at(start))
            || (self.is_name(start)
                && (self.is_name(start + 1) || ["*", "const", "volatile"].contains(&self.at(start + 1))))
    }

    fn body(&self, item: &Item) -> Option<usize> {
        Some(self.partner(item.range.end - 1)).filter(|opening| item.depth == 0 && self.opens_code(*opening))
    }

    /// As in `int (*table)[2]`, or Csmith's `int (safe_add)(int a)`.
    fn wraps_declarator(&self, place: usize) -> bool {
        self.at(place) == "(" && (self.at(place + 1) == "*" || (self.at(place + 2) == ")" && self.at(place + 3) == "("))
    }

    /// The names that a declaration is there for: its declarators, and a tag or constants that it defines.
    fn declared(&self, item: &Item) -> Vec<&str> {
        let (mut names, mut in_initialiser) = (Vec::new(), false);
        for place in self.outline(item.range.clone()) {
            in_initialiser = (in_initialiser || self.at(place) == "=") && self.at(place) != ",";
            let is_extension = |word: &str| word.starts_with("__attr") || word.starts_with("__asm");
            let ends_declarator =
                ["(", "[", "=", ",", ";", "{"].contains(&self.at(place + 1)) || is_extension(self.at(place + 1));
            if self.is_name(place) && ends_declarator && !in_initialiser && !is_extension(self.at(place)) {
                names.extend((!self.wraps_declarator(place + 1)).then(|| self.at(place)));
            } else if self.wraps_declarator(place) && !in_initialiser {
                names.extend(self.inside(place).find(|inner| self.is_name(*inner)).map(|inner| self.at(inner)));
            } else if self.at(place) == "{" && self.tokens[item.range.start..place].iter().any(|word| word == "enum") {
                names.extend(self.inside(place).filter(|inner| self.is_name(*inner)).map(|inner| self.at(inner)));
            }
        }
        names
    }

    /// Declarations that nothing reaches: unused helpers, globals and locals, and all that the headers brought.
    pub fn unused(&self) -> Vec<Edit> {
        self.unused_among(self.items())
    }

    /// The same at the top only, which seldom changes the code that is left.
    pub fn unused_globals(&self) -> Vec<Edit> {
        self.unused_among(self.items().into_iter().filter(|item| item.depth == 0).collect())
    }

    fn unused_among(&self, items: Vec<Item>) -> Vec<Edit> {
        let is_exported = |item: &Item| {
            self.body(item).is_some() && !["static", "extern", "__extension__"].contains(&self.at(item.range.start))
        };
        let is_removable = |item: &&Item| {
            !item.is_field && self.declares(item) && !is_exported(item) && !self.declared(item).is_empty()
        };
        let removable: Vec<&Item> = items.iter().filter(is_removable).collect();
        // Each token belongs to the innermost removable declaration around it, or else is always there.
        let mut owners = vec![removable.len(); self.tokens.len()];
        let mut by_name: HashMap<&str, Vec<usize>> = HashMap::new();
        for (number, item) in removable.iter().enumerate() {
            owners[item.range.clone()].fill(number);
            self.declared(item).into_iter().for_each(|name| by_name.entry(name).or_default().push(number));
        }
        let mut mentions = vec![Vec::new(); removable.len() + 1];
        for (place, owner) in owners.iter().enumerate() {
            if self.is_name(place) {
                mentions[*owner].push(self.at(place));
            } else if self.at(place).starts_with('#') {
                mentions[*owner]
                    .extend(self.at(place).split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
            }
        }
        let mut is_live = vec![false; removable.len()];
        let mut names = mentions.pop().unwrap_or_default();
        while let Some(name) = names.pop() {
            for number in by_name.remove(name).unwrap_or_default() {
                is_live[number] = true;
                names.append(&mut mentions[number]);
            }
        }
        let mut dead: Vec<Range<usize>> =
            removable.iter().zip(is_live).filter(|(_, is_live)| !is_live).map(|(item, _)| item.range.clone()).collect();
        dead.sort_by_key(|range| range.start);
        dead.dedup_by(|inner, outer| inner.end <= outer.end);
        dead.into_iter().map(delete).collect()
    }

    /// Prints each checksummed global in place of hashing it, which frees the whole checksum machinery.
    pub fn checksums_as_prints(&self) -> Vec<Edit> {
        let calls = (0..self.tokens.len()).filter(|place| {
            self.at(*place) == "transparent_crc" && self.at(place + 1) == "(" && self.before(*place) != "void"
        });
        let print = |place: usize| {
            let comma = self.outline(self.inside(place + 1)).find(|inner| self.at(*inner) == ",")?;
            let mut edit = replace(place..self.partner(place + 1), r#"printf ( "%llx\n" , ( long long )"#);
            edit.with.extend_from_slice(&self.tokens[place + 2..comma]);
            Some(edit)
        };
        calls.filter_map(print).collect()
    }

    fn is_statement(&self, item: &Item) -> bool {
        !item.is_field && !self.declares(item) && self.at(item.range.start) != "return"
    }

    /// In Csmith's `main`: either the call that runs the program, or else the checksummed globals.
    pub fn statements_of_main(&self, the_call: bool) -> Vec<Edit> {
        let items = self.items();
        let main = items.iter().find(|item| self.body(item).is_some() && self.declared(item).contains(&"main"));
        let is_wanted = |item: &&Item| {
            let is_in_main = main.is_some_and(|main| main.range.contains(&item.range.start));
            is_in_main
                && item.depth == 1
                && self.is_statement(item)
                && (self.at(item.range.start) == "func_1") == the_call
        };
        items.iter().filter(is_wanted).map(|item| delete(item.range.clone())).collect()
    }

    /// `must_return` keeps a function from falling off its end.
    pub fn function_bodies(&self, must_return: bool) -> Vec<Edit> {
        let empty = |item: &Item| {
            let (opening, head) =
                (self.body(item)?, self.outline(item.range.clone()).map(|place| self.at(place)).collect::<Vec<_>>());
            let returns = must_return && (!head.contains(&"void") || head.contains(&"*"));
            let by_value =
                head.iter().position(|word| ["struct", "union"].contains(word)).filter(|_| !head.contains(&"*"));
            let body = match by_value {
                _ if !returns => String::new(),
                Some(at) => format!("return ( {} {} ) {{ 0 }} ;", head[at], head.get(at + 1)?),
                None => "return 0 ;".into(),
            };
            Some(replace(self.inside(opening), &body))
                .filter(|edit| !head.contains(&"main") && edit.range.len() > edit.with.len())
        };
        self.items().iter().filter_map(empty).collect()
    }

    pub fn jumps(&self) -> Vec<Edit> {
        (0..self.tokens.len())
            .filter(|place| self.at(*place) == "goto" && self.is_name(place + 1))
            .map(|place| delete(place..place + 2))
            .collect()
    }

    pub fn deepest_block(&self) -> usize {
        self.items().iter().map(|item| item.depth).max().unwrap_or(0)
    }

    pub fn statements(&self, depth: usize) -> Vec<Edit> {
        self.items()
            .iter()
            .filter(|item| item.depth == depth && self.is_statement(item))
            .map(|item| delete(item.range.clone()))
            .collect()
    }

    /// `keep_locals` leaves those whose loss would leave a variable unset.
    pub fn initialisers(&self, keep_locals: bool) -> Vec<Edit> {
        let initialiser = |item: &Item| {
            let equals = self.outline(item.range.clone()).find(|place| self.at(*place) == "=")?;
            let edit = match self.at(equals + 1) {
                _ if item.depth == 0 || !keep_locals => delete(equals..item.range.end - 1),
                "{" => replace(equals + 1..item.range.end - 1, "{ 0 }"),
                _ => replace(equals + 1..item.range.end - 1, "0"),
            };
            Some(edit).filter(|edit| edit.range.len() > edit.with.len())
        };
        let mut edits: Vec<Edit> =
            self.items().iter().filter(|item| self.declares(item)).filter_map(initialiser).collect();
        edits.sort_by_key(|edit| edit.range.start);
        edits
    }

    /// Fields that nothing names, directives, and what `statements` leaves.
    pub fn leftovers(&self) -> Vec<Edit> {
        let accessed: HashSet<&str> = (0..self.tokens.len())
            .filter(|place| [".", "->"].contains(&self.before(*place)))
            .map(|place| self.at(place))
            .collect();
        let is_leftover = |item: &Item| match self.at(item.range.start) {
            _ if item.is_field => {
                !item.range.clone().any(|place| accessed.contains(self.at(place)) || self.at(place) == "{")
            }
            first => first == "return" || first.starts_with('#'),
        };
        self.items().into_iter().filter(is_leftover).map(|item| delete(item.range)).collect()
    }

    /// Definitions and prototypes. A compile can do without them even where they are called.
    pub fn functions(&self) -> Vec<Edit> {
        let is_function =
            |item: &Item| item.depth == 0 && (self.body(item).is_some() || self.before(item.range.end - 1) == ")");
        self.items().into_iter().filter(is_function).map(|item| delete(item.range)).collect()
    }

    /// Writes out every typedef of plain words, such as the fixed-width integers, all at once.
    pub fn typedefs(&self) -> Vec<Edit> {
        let (mut meanings, mut edits) = (HashMap::<&str, Vec<String>>::new(), Vec::new());
        let mut place = 0;
        while place < self.tokens.len() {
            let is_word =
                |place: &usize| self.at(*place).starts_with(|first: char| first.is_alphabetic() || first == '_');
            let end = (place..).find(|place| !is_word(place)).filter(|end| self.at(*end) == ";" && *end > place + 2);
            if let Some(end) = end.filter(|_| self.at(place) == "typedef") {
                let spelt_out =
                    |word: &String| meanings.get(word.as_str()).cloned().unwrap_or_else(|| vec![word.clone()]);
                let meaning = self.tokens[place + 1..end - 1].iter().flat_map(spelt_out).collect();
                meanings.insert(self.before(end), meaning);
                edits.push(delete(place..end + 1));
                place = end;
            } else if let Some(meaning) = meanings.get(self.at(place)) {
                edits.push(Edit { range: place..place + 1, with: meaning.clone() });
            }
            place += 1;
        }
        edits
    }

    /// Makes a constant of each variable that is read, with its stars, subscripts and fields.
    pub fn operands(&self) -> Vec<Edit> {
        let operand = |name: usize| {
            let start = (0..name)
                .rev()
                .take_while(|place| ["*", "&"].contains(&self.at(*place)) && !self.is_name(place.wrapping_sub(1)))
                .last();
            let mut end = name + 1;
            while ["[", ".", "->"].contains(&self.at(end)) {
                end = if self.at(end) == "[" { self.partner(end) + 1 } else { self.tokens.len().min(end + 2) };
            }
            let is_changed = |token: &str| {
                ["++", "--", "("].contains(&token)
                    || (token.ends_with('=') && !["==", "!=", "<=", ">="].contains(&token))
            };
            let is_read = !is_changed(self.at(end))
                && ![".", "->", "++", "--", "goto"].contains(&self.before(name))
                && !self.at(name).ends_with("_t");
            is_read.then(|| replace(start.unwrap_or(name)..end, "0"))
        };
        let statements = self.items().into_iter().filter(|item| !item.is_field && !self.declares(item));
        let own = |item: Item| {
            self.outline(item.range)
                .filter(|place| self.at(*place) != "{")
                .flat_map(|place| place..=self.partner(place))
        };
        statements.flat_map(own).filter(|place| self.is_name(*place)).filter_map(operand).collect()
    }

    /// Runs of up to three tokens or bracketed groups, pairs of brackets, and the insides of brackets.
    pub fn few_tokens(&self) -> Vec<Edit> {
        let mut edits = Vec::new();
        for start in (0..self.tokens.len()).filter(|place| self.partner(*place) >= *place) {
            let run = self.outline(start..self.tokens.len()).take_while(|place| self.partner(*place) >= *place).take(3);
            edits.extend(run.map(|place| delete(start..self.partner(place) + 1)));
            if self.partner(start) > start + 1 {
                edits.extend([
                    delete(self.inside(start)),
                    self.keep_only(start..self.partner(start) + 1, self.inside(start)),
                ]);
            } else if self.at(start).len() > 1 && self.at(start).starts_with(|first: char| first.is_ascii_digit()) {
                edits.push(replace(start..start + 1, "1"));
            }
        }
        edits.sort_by_key(|edit| std::cmp::Reverse(edit.range.len() - edit.with.len()));
        edits
    }

    pub fn qualifiers(&self) -> Vec<Edit> {
        let words = ["const", "volatile", "static", "extern", "__restrict", "__extension__"];
        (0..self.tokens.len())
            .filter(|place| words.contains(&self.at(*place)))
            .map(|place| delete(place..place + 1))
            .collect()
    }

    /// Puts a part in place of the whole: a statement's body, a call's argument, an operand, or a constant. They
    /// overlap, and are tried one at a time.
    pub fn hoists(&self) -> Vec<Edit> {
        let mut edits = Vec::new();
        for item in self.items().iter().filter(|item| item.depth > 0 && !item.is_field) {
            let range = item.range.clone();
            for place in self.outline(range.clone()) {
                if self.opens_code(place) {
                    edits.push(self.keep_only(range.clone(), self.inside(place)));
                } else if self.at(place) == "else" {
                    edits.push(delete(place..range.end));
                } else if self.at(place) == "(" && ["if", "while", "for"].contains(&self.before(place)) {
                    edits.push(delete(place - 1..self.partner(place) + 1));
                    edits.push(Edit {
                        range: range.clone(),
                        with: [&self.tokens[self.inside(place)], &[";".to_owned()]].concat(),
                    });
                } else if (self.at(place) == ":" && place == range.start + 1)
                    || (self.at(place) == "=" && !self.declares(item))
                {
                    edits.push(delete(range.start..place + 1));
                }
            }
            let own = self
                .outline(range)
                .filter(|place| self.at(*place) == "(")
                .flat_map(|opening| opening..self.partner(opening));
            for opening in own.filter(|place| self.at(*place) == "(") {
                self.hoists_in_brackets(opening, &mut edits);
            }
        }
        edits.retain(|edit| edit.range.len() > edit.with.len());
        edits.sort_by_key(|edit| std::cmp::Reverse(edit.range.len() - edit.with.len()));
        edits
    }

    fn hoists_in_brackets(&self, opening: usize, edits: &mut Vec<Edit>) {
        let (inside, is_call) = (self.inside(opening), self.is_name(opening.wrapping_sub(1)));
        let whole = opening - usize::from(is_call)..inside.end + 1;
        if self.before(opening) == "for" {
            return;
        }
        if DECLARATION_STARTS.contains(&self.at(inside.start)) || self.at(inside.start).ends_with("_t") {
            // A cast.
            return edits.push(delete(opening..inside.end + 1));
        }
        let is_condition = ["if", "while", "switch"].contains(&self.before(opening));
        edits.extend(
            ["0", "1"].map(|constant| replace(if is_condition { inside.clone() } else { whole.clone() }, constant)),
        );
        const BINARY: [&str; 16] =
            [",", "=", "==", "!=", "<", ">", "<=", ">=", "&&", "||", "|", "^", "|=", "&=", "^=", "?"];
        let is_binary = |place: &usize| {
            BINARY.contains(&self.at(*place))
                || (self.at(*place) == "&" && *place > inside.start && self.before(*place) == ")")
        };
        let mut start = inside.start;
        for end in self.outline(inside.clone()).filter(is_binary).chain([inside.end]) {
            let operand = std::mem::replace(&mut start, end + 1)..end;
            let is_one_group = self.outline(operand.clone()).count() <= 2;
            let mut edit = self.keep_only(whole.clone(), operand);
            if is_condition || !is_one_group {
                edit.with = [&["(".to_owned()], &edit.with[..], &[")".to_owned()]].concat();
            }
            edits.push(edit);
        }
    }

    /// Gives generated names single letters, all at once.
    pub fn short_names(&self) -> Vec<Edit> {
        let taken: HashSet<&str> = self.tokens.iter().map(String::as_str).collect();
        let mut letters = ('a'..='z').map(String::from).filter(|letter| !taken.contains(letter.as_str()));
        let mut names: HashMap<&str, Option<String>> = HashMap::new();
        let is_generated = crate::pattern!("^[A-Za-z][A-Za-z0-9_]*(?:[0-9]|_[a-su-z][a-z_]*|_t[a-z]+)$");
        let rename = |place: usize| {
            Some(replace(place..place + 1, names.entry(self.at(place)).or_insert_with(|| letters.next()).as_ref()?))
        };
        (0..self.tokens.len())
            .filter(|place| self.is_name(*place) && is_generated.is_match(self.at(*place)))
            .filter_map(rename)
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn what_nothing_reaches_is_unused() {
        let text = "typedef int t; typedef long u; extern int puts(const char *) __attribute__((x)); enum { A, B };
            static t g = B, *h = &g; static int dead(void) { return dead(); }
            int main(void) { int *l = h; int m = *l; t n = 1; return n + g; }";
        let source = Source::parse(text).unwrap();
        let left =
            source.render(&source.unused().iter().collect::<Vec<_>>()).split_whitespace().collect::<Vec<_>>().join(" ");
        assert_eq!(
            left,
            "typedef int t; enum { A, B }; static t g = B, *h = &g; int main(void) { t n = 1; return n + g; }"
        );
    }

    proptest! {
        #![proptest_config(seeded(1500))]

        #[test]
        fn any_text_with_matching_brackets_can_be_cut(picks in prop::collection::vec(0..24usize, 0..40)) {
            let words = ["(", "{", ")", "}", ";", ";", "=", ",", "a", "main", "if", "else", "for", "struct", "int", "return", "goto", "*", ":", "enum", "transparent_crc", "\n#x\n", "g_1", "do"];
            let (mut text, mut closers) = (String::new(), Vec::new());
            for pick in picks {
                closers.extend(["(", "{"].iter().position(|opening| *opening == words[pick]).map(|kind| words[kind + 2]));
                text += if pick == 2 || pick == 3 { closers.pop().unwrap_or("") } else { words[pick] };
                text += " ";
            }
            let source = Source::parse(&(text + &closers.into_iter().rev().collect::<String>())).unwrap();
            let all = [source.unused(), source.checksums_as_prints(), source.statements_of_main(false), source.functions(), source.typedefs(), source.operands(), source.few_tokens(), source.function_bodies(true), source.jumps(),
                source.statements(1), source.initialisers(true), source.leftovers(), source.qualifiers(), source.hoists(), source.short_names()];
            for edit in all.concat() {
                prop_assert!(edit.range.start <= edit.range.end && edit.range.end <= source.tokens.len());
                source.render(&[&edit]);
            }
        }
    }
}
