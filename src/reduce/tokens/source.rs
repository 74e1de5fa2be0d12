//! C as tokens with matched brackets: enough structure to cut along, from any text.

use std::ops::Range;

use crate::lexer::{Lexeme, lexemes};

pub struct Source {
    pub tokens: Vec<String>,
    is_name: Vec<bool>,
    /// For a bracket, its partner. For any other token, itself.
    partners: Vec<usize>,
}

/// Puts `with` in place of some tokens.
#[derive(Clone, Debug)]
pub struct Edit {
    pub range: Range<usize>,
    pub with: Vec<String>,
}

/// A declaration or a statement.
#[derive(Clone, Debug)]
pub struct Item {
    pub range: Range<usize>,
    /// The braces around it: 0 at the top.
    pub depth: usize,
}

impl Source {
    /// `None` if its brackets do not match.
    pub fn parse(text: &str) -> Option<Self> {
        let mut source = Self { tokens: Vec::new(), is_name: Vec::new(), partners: Vec::new() };
        let (mut open, mut taken_to) = (Vec::new(), 0);
        for (lexeme, mut place) in lexemes(text.as_bytes()) {
            if place.start < taken_to {
                continue;
            }
            if lexeme == Lexeme::Directive {
                // The whole line, and those that continue it.
                let ends = text[place.start..].match_indices('\n').map(|(at, _)| place.start + at);
                place.end = ends
                    .into_iter()
                    .find(|end| !text[..*end].trim_end_matches('\r').ends_with('\\'))
                    .unwrap_or(text.len());
            }
            let (token, here) = (text.get(place.clone())?.trim_end(), source.tokens.len());
            let is_prefixed =
                place.start == std::mem::replace(&mut taken_to, place.end) && token.starts_with(['"', '\'']);
            if is_prefixed && source.is_name.last() == Some(&true) {
                source.tokens[here - 1] += token;
                source.is_name[here - 1] = false;
                continue;
            }
            source.tokens.push(token.into());
            source.is_name.push(lexeme == Lexeme::Name);
            source.partners.push(here);
            match token {
                "(" | "[" | "{" => open.push(here),
                ")" | "]" | "}" => {
                    let opening = open
                        .pop()
                        .filter(|at| ["()", "[]", "{}"].contains(&format!("{}{token}", source.tokens[*at]).as_str()))?;
                    source.partners.swap(opening, here);
                }
                _ => {}
            }
        }
        open.is_empty().then_some(source)
    }

    /// Empty past either end.
    pub fn at(&self, place: usize) -> &str {
        self.tokens.get(place).map_or("", String::as_str)
    }

    fn before(&self, place: usize) -> &str {
        self.at(place.wrapping_sub(1))
    }

    pub fn partner(&self, place: usize) -> usize {
        self.partners[place]
    }

    /// The places in a range that are inside none of its brackets. An opening bracket stands for its whole group.
    pub fn outline(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let places = std::iter::successors(Some(range.start), |place| Some(self.partners.get(*place)?.max(place) + 1));
        places.take_while(move |place| *place < range.end)
    }

    pub fn inside(&self, opening: usize) -> Range<usize> {
        opening + 1..self.partner(opening)
    }

    fn opens_code(&self, place: usize) -> bool {
        self.at(place) == "{" && [")", "else", "do", ";", "{", "}", ":"].contains(&self.before(place))
    }

    fn opens_fields(&self, place: usize) -> bool {
        self.at(place) == "{"
            && [self.before(place), self.before(place.wrapping_sub(1))]
                .iter()
                .any(|word| ["struct", "union"].contains(word))
    }

    /// All of them, at any depth, each after the one that holds it.
    pub fn items(&self) -> Vec<Item> {
        let mut items = Vec::new();
        let mut blocks = vec![Item { range: 0..self.tokens.len(), depth: 0 }];
        while let Some(block) = blocks.pop() {
            let mut start = block.range.start;
            for place in self.outline(block.range.clone()) {
                let end = self.partner(place) + 1;
                if self.opens_code(place) || self.opens_fields(place) {
                    blocks.push(Item { range: self.inside(place), depth: block.depth + 1 });
                }
                let goes_on = self.at(end) == "else" || (self.at(start) == "do" && self.at(end) == "while");
                if (self.at(place) == ";" || self.opens_code(place) || self.at(place).starts_with('#')) && !goes_on {
                    items.push(Item { range: start..end, ..block });
                    start = end;
                }
            }
        }
        items
    }

    /// The text after edits that do not overlap.
    pub fn render(&self, edits: &[&Edit]) -> String {
        let mut edits = edits.to_vec();
        edits.sort_by_key(|edit| edit.range.start);
        let (mut tokens, mut done) = (Vec::new(), 0);
        for edit in edits {
            tokens.extend(self.tokens[done..edit.range.start].iter().chain(&edit.with).map(String::as_str));
            done = edit.range.end;
        }
        tokens.extend(self.tokens[done..].iter().map(String::as_str));
        lay_out(&tokens)
    }
}

fn is_operand_end(token: &str) -> bool {
    const NOT_OPERANDS: [&str; 16] = [
        "return", "if", "for", "while", "switch", "else", "char", "short", "int", "long", "void", "unsigned", "float",
        "double", "const", "volatile",
    ];
    token.ends_with(|last: char| last.is_alphanumeric() || "_)]\"'".contains(last)) && !NOT_OPERANDS.contains(&token)
}

/// One statement a line, spaced as people write C.
fn lay_out(tokens: &[&str]) -> String {
    let mut text = String::new();
    // Brackets that keep everything inside them on one line.
    let (mut indent, mut inline) = (0usize, 0usize);
    for (place, &token) in tokens.iter().enumerate() {
        let back = |steps: usize| tokens.get(place.wrapping_sub(steps)).copied().unwrap_or("");
        let (previous, next) = (back(1), tokens.get(place + 1).copied().unwrap_or(""));
        let is_inline = inline > 0 || (token == "{" && (previous == "=" || next == "}")) || token == "(";
        inline = match token {
            "(" | "{" if is_inline => inline + 1,
            ")" | "}" => inline.saturating_sub(1),
            _ => inline,
        };
        indent = indent.saturating_sub(usize::from(token == "}" && !is_inline));
        let follows_prefix = ["*", "&", "-", "+", "!", "~", "++", "--"].contains(&previous) && !is_operand_end(back(2));
        let is_suffix = ["(", "++", "--"].contains(&token) && is_operand_end(previous);
        let would_fuse = previous.ends_with(['+', '-', '&', '*']) && token.starts_with(['+', '-', '&', '=', '/']);
        let is_tight = follows_prefix
            || is_suffix
            || ["(", "[", ".", "->"].contains(&previous)
            || [")", "]", "[", ",", ";", ".", "->"].contains(&token)
            || (is_inline && (previous == "{" || token == "}"));
        if token.starts_with('#') && !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        if text.is_empty() || text.ends_with('\n') {
            text += &"  ".repeat(indent.min(40));
        } else if !is_tight || would_fuse {
            text.push(' ');
        }
        text += token;
        indent += usize::from(token == "{" && !is_inline);
        let closes_block = token == "}" && ![";", "else", ",", "*"].contains(&next) && !closes_fields(tokens, place);
        if token.starts_with('#')
            || (inline == 0 && (token == ";" || token == "{" || closes_block || (next == "}" && token != "}")))
        {
            text.push('\n');
        }
    }
    text
}

/// Whether the block that ends here is a struct's or a union's, which declarators may follow.
fn closes_fields(tokens: &[&str], closing: usize) -> bool {
    let mut depth = 0;
    let is_opening = |token: &&str| {
        depth += i32::from(*token == "}") - i32::from(*token == "{");
        depth == 0
    };
    let opening = tokens[..=closing].iter().rposition(is_opening).unwrap_or(0);
    tokens[opening.saturating_sub(2)..opening].iter().any(|word| ["struct", "union", "enum"].contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn laying_out_keeps_every_token() {
        let text = "#define TWICE(x) \\\n (x + x)\nstruct s{int a:1;}v[2]={{1},{-2}};int*f(int*p){for(;;)if(*p- -1&&- --*p){p++;}else return L\"a\"[0]/ *p& &v;}";
        let source = Source::parse(text).unwrap();
        let laid_out = source.render(&[]);
        assert_eq!(Source::parse(&laid_out).unwrap().tokens, source.tokens);
        assert!(laid_out.contains("struct s {\n  int a : 1;\n} v[2] = {{1}, {-2}};\nint *f(int *p) {\n"), "{laid_out}");
        assert_eq!(source.items().iter().filter(|item| item.depth == 0).count(), 3);
        assert!(Source::parse("f(]").is_none() && Source::parse("{").is_none());
    }
}
