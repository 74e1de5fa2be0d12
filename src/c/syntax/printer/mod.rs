//! Prints a tree as conventional C: two spaces of indentation, one statement a line, and few parentheses.

mod declarations;
mod expressions;
mod statements;

use std::fmt;

use super::expressions::Precedence;
use super::*;

#[derive(Default)]
struct Printer {
    out: String,
    indent: usize,
    /// The `#pragma pack` in force.
    pack: Option<u32>,
}

impl Printer {
    fn put(&mut self, text: &str) {
        self.out.push_str(text);
    }

    fn new_line(&mut self) {
        self.out.push('\n');
        self.out.extend(std::iter::repeat_n("  ", self.indent));
    }

    /// Adds a space unless one is there, or the text so far ends where none belongs.
    fn space(&mut self) {
        if !self.out.is_empty() && !self.out.ends_with([' ', '\n', '(', '[', '*']) {
            self.out.push(' ');
        }
    }

    fn word(&mut self, word: &str) {
        self.space();
        self.put(word);
    }

    fn separated<T>(&mut self, list: impl IntoIterator<Item = T>, mut print: impl FnMut(&mut Self, T)) {
        for (index, element) in list.into_iter().enumerate() {
            self.put(if index > 0 { ", " } else { "" });
            print(self, element);
        }
    }

    fn parenthesized(&mut self, inside: impl FnOnce(&mut Self)) {
        self.put("(");
        inside(self);
        self.put(")");
    }

    /// Prints braces around lines, each of which `inside` begins with [`Self::new_line`].
    fn braced(&mut self, inside: impl FnOnce(&mut Self)) {
        self.word("{");
        let empty = self.out.len();
        self.indent += 1;
        inside(self);
        self.indent -= 1;
        if self.out.len() > empty {
            self.new_line();
        }
        self.put("}");
    }

    fn unit(&mut self, unit: &Unit) {
        let mut included: Vec<&Name> = Vec::new();
        let mut follows_gap = true;
        for item in &unit.items {
            match &item.header {
                Some(header) if included.contains(&header) => continue,
                Some(header) => {
                    included.push(header);
                    self.put(&format!("#include <{header}>"));
                    follows_gap = false;
                }
                None => {
                    let is_function = matches!(item.kind, ItemKind::Function(_));
                    self.put(if !follows_gap && (is_function || self.out.ends_with(">\n")) { "\n" } else { "" });
                    self.item(item);
                    self.put(if is_function { "\n" } else { "" });
                    follows_gap = is_function;
                }
            }
            self.put("\n");
        }
        if self.out.ends_with("\n\n") {
            self.out.pop();
        }
    }

    fn item(&mut self, item: &Item) {
        match &item.kind {
            ItemKind::Declaration(declaration) => self.declaration_line(declaration),
            ItemKind::Function(function) => self.function(function),
            ItemKind::StaticAssert(assertion) => self.static_assert(assertion),
            ItemKind::Pragma(text) => self.put(&format!("#pragma {text}")),
            ItemKind::Asm(text) => self.put(&format!("__asm__({});", text.quoted('"'))),
        }
    }
}

macro_rules! display {
    ($($node:ty: $print:expr,)*) => {$(
        impl fmt::Display for $node {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                let mut printer = Printer::default();
                $print(&mut printer, self);
                f.pad(&printer.out)
            }
        }
    )*};
}

display! {
    Unit: Printer::unit,
    Item: Printer::item,
    Function: Printer::function,
    Declaration: Printer::declaration,
    Type: Printer::type_name,
    Stmt: Printer::stmt,
    Expr: |printer: &mut Printer, expr| printer.expr(expr, Precedence::Comma),
}
