//! Prints statements.

use super::{Precedence, Printer};
use crate::c::stack::with_room;
use crate::c::syntax::*;

/// Whether it may stand alone as the body of a loop or a branch, and after a label.
fn is_plain_statement(stmt: &Stmt) -> bool {
    !stmt.is_label()
        && !matches!(
            stmt.kind,
            StmtKind::Declaration(_) | StmtKind::StaticAssert(_) | StmtKind::Pragma(_) | StmtKind::LocalLabels(_)
        )
}

/// Whether an `else` after it would be taken for its own, by a compiler or by a reader.
fn ends_with_if(mut stmt: &Stmt) -> bool {
    loop {
        stmt = match &stmt.kind {
            StmtKind::If(..) => return true,
            StmtKind::While(_, body) | StmtKind::Switch(_, body) => body,
            StmtKind::For(parts) => &parts.body,
            _ => return false,
        }
    }
}

/// Whether the start of a loop can be written as one expression or one declaration.
fn fits_in_header(start: &[Stmt]) -> bool {
    let specifiers = |stmt: &Stmt| match &stmt.kind {
        StmtKind::Declaration(declaration) => Some((declaration.ty.base().clone(), declaration.storage)),
        _ => None,
    };
    match start {
        [] | [Stmt { kind: StmtKind::Expr(_) | StmtKind::Empty, .. }] => true,
        [first, rest @ ..] => {
            specifiers(first).is_some() && rest.iter().all(|other| specifiers(other) == specifiers(first))
        }
    }
}

impl Printer {
    pub(super) fn block(&mut self, block: &[Stmt]) {
        self.braced(|printer| printer.lines(block));
    }

    fn lines(&mut self, block: &[Stmt]) {
        for (index, stmt) in block.iter().enumerate() {
            self.indent -= usize::from(stmt.is_label());
            self.new_line();
            self.indent += usize::from(stmt.is_label());
            self.stmt(stmt);
            if stmt.is_label() && !block.get(index + 1).is_some_and(|next| next.is_label() || is_plain_statement(next))
            {
                self.put(";");
            }
        }
    }

    pub(super) fn stmt(&mut self, stmt: &Stmt) {
        with_room(|| match &stmt.kind {
            StmtKind::Empty => self.put(";"),
            StmtKind::Expr(expr) => self.simple("", Some(expr)),
            StmtKind::Declaration(declaration) => self.declaration_line(declaration),
            StmtKind::Block(block) => self.block(block),
            StmtKind::If(condition, then, otherwise) => self.branch(condition, then, otherwise.as_deref()),
            StmtKind::While(condition, body) | StmtKind::Switch(condition, body) => {
                self.header(if matches!(stmt.kind, StmtKind::While(..)) { "while" } else { "switch" }, condition);
                self.body(body, false);
            }
            StmtKind::DoWhile(body, condition) => {
                self.put("do");
                self.body_before_keyword(body, false);
                self.header("while", condition);
                self.put(";");
            }
            StmtKind::For(parts) if fits_in_header(&parts.start) => self.for_loop(&parts.start, parts),
            StmtKind::For(parts) => self.braced(|printer| {
                printer.lines(&parts.start);
                printer.new_line();
                printer.for_loop(&[], parts);
            }),
            StmtKind::Case(first, last) => {
                self.put("case ");
                self.range(first, last.as_ref());
                self.put(":");
            }
            StmtKind::Default => self.put("default:"),
            StmtKind::Label(name) => self.put(&format!("{name}:")),
            StmtKind::Goto(label) => self.put(&format!("goto {label};")),
            StmtKind::ComputedGoto(target) => self.simple("goto *", Some(target)),
            StmtKind::Break => self.put("break;"),
            StmtKind::Continue => self.put("continue;"),
            StmtKind::Return(value) => self.simple(if value.is_some() { "return " } else { "return" }, value.as_ref()),
            StmtKind::Asm(asm) => self.asm(asm),
            StmtKind::LocalLabels(names) => self.put(&format!("__label__ {};", names.join(", "))),
            StmtKind::Attributes(attributes) => {
                self.attributes(attributes);
                self.put(";");
            }
            StmtKind::StaticAssert(assertion) => self.static_assert(assertion),
            StmtKind::Pragma(text) => self.put(&format!("#pragma {text}")),
        });
    }

    fn simple(&mut self, prefix: &str, expr: Option<&Expr>) {
        self.optional(prefix, expr);
        self.put(";");
    }

    fn optional(&mut self, prefix: &str, expr: Option<&Expr>) {
        self.put(prefix);
        expr.into_iter().for_each(|expr| self.expr(expr, Precedence::Comma));
    }

    fn header(&mut self, keyword: &str, condition: &Expr) {
        self.put(keyword);
        self.put(" ");
        // A second pair of parentheses says that an assignment is meant.
        let is_assignment = matches!(condition.kind, ExprKind::Assign(None, ..));
        let least = if is_assignment { Precedence::Conditional } else { Precedence::Comma };
        self.parenthesized(|printer| printer.expr(condition, least));
    }

    /// Returns whether the body has braces.
    fn body(&mut self, body: &Stmt, force_braces: bool) -> bool {
        match &body.kind {
            StmtKind::Block(block) => self.block(block),
            _ if force_braces || !is_plain_statement(body) => self.block(std::slice::from_ref(body)),
            _ => {
                self.indent += 1;
                self.new_line();
                self.stmt(body);
                self.indent -= 1;
                return false;
            }
        }
        true
    }

    fn body_before_keyword(&mut self, body: &Stmt, force_braces: bool) {
        if self.body(body, force_braces) { self.put(" ") } else { self.new_line() }
    }

    fn branch(&mut self, condition: &Expr, then: &Stmt, otherwise: Option<&Stmt>) {
        self.header("if", condition);
        let Some(otherwise) = otherwise else {
            self.body(then, false);
            return;
        };
        self.body_before_keyword(then, ends_with_if(then));
        self.put("else");
        if let StmtKind::If(..) = otherwise.kind {
            self.put(" ");
            self.stmt(otherwise);
        } else {
            self.body(otherwise, false);
        }
    }

    fn for_loop(&mut self, start: &[Stmt], parts: &For) {
        self.put("for (");
        self.separated(start.iter().enumerate(), |printer, (index, stmt)| match &stmt.kind {
            StmtKind::Declaration(declaration) if index == 0 => printer.declaration(declaration),
            StmtKind::Declaration(declaration) => printer.after_specifiers(declaration, true),
            StmtKind::Expr(expr) => printer.expr(expr, Precedence::Comma),
            _ => {}
        });
        for part in [&parts.condition, &parts.step] {
            self.optional(if part.is_some() { "; " } else { ";" }, part.as_ref());
        }
        self.put(")");
        self.body(&parts.body, false);
    }

    fn asm(&mut self, asm: &Asm) {
        self.put(if asm.volatile { "__asm__ volatile" } else { "__asm__" });
        self.put(if asm.labels.is_empty() { "(" } else { " goto(" });
        self.put(&asm.template.quoted('"'));
        let operands = |list: &[AsmOperand]| -> Vec<String> {
            let name =
                |operand: &AsmOperand| operand.name.as_ref().map(|name| format!("[{name}] ")).unwrap_or_default();
            list.iter()
                .map(|operand| format!("{}{}({})", name(operand), operand.constraint.quoted('"'), operand.value))
                .collect()
        };
        let sections = [
            operands(&asm.outputs),
            operands(&asm.inputs),
            asm.clobbers.iter().map(|clobber| clobber.quoted('"')).collect(),
            asm.labels.iter().map(ToString::to_string).collect(),
        ];
        let used =
            sections.iter().rposition(|section| !section.is_empty()).map_or(asm.extended.into(), |last| last + 1);
        for section in &sections[..used] {
            self.put(format!(" : {}", section.join(", ")).trim_end());
        }
        self.put(");");
    }
}
