//! Parses statements.

use super::{Parsed, Parser};
use crate::c::syntax::lexer::TokenKind;
use crate::c::syntax::*;

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Parsed<Vec<Stmt>> {
        self.expect("{")?;
        self.scoped(|parser| {
            let mut block = Vec::new();
            loop {
                parser.labels_and_pragmas(&mut block)?;
                if parser.eat("}") {
                    return Ok(block);
                }
                let is_labelled = block.last().is_some_and(Stmt::is_label);
                if parser.at_declaration() {
                    block.extend(parser.declarations()?.into_iter().map(Stmt::from));
                } else if !(is_labelled && parser.eat(";")) {
                    block.push(parser.statement()?);
                }
            }
        })
    }

    fn at_declaration(&mut self) -> bool {
        let start = self.next;
        // Looking past attributes must not parse them, or nested ones would take exponential time.
        while self.eat("__attribute__") {
            let mut open = 0;
            while self.peek().kind != TokenKind::End {
                open += i64::from(self.at("(")) - i64::from(self.at(")"));
                self.next += 1;
                if open <= 0 {
                    break;
                }
            }
        }
        let is_attribute_statement = self.next > start && self.at(";");
        self.next = start;
        self.starts_specifiers(self.peek()) && !is_attribute_statement
    }

    fn labels_and_pragmas(&mut self, block: &mut Vec<Stmt>) -> Parsed<()> {
        loop {
            let token = self.peek();
            let at = |kind| Stmt { kind, position: token.position };
            block.extend(self.take_pragmas().into_iter().map(|pragma| at(StmtKind::Pragma(pragma))));
            block.push(at(if self.eat("case") {
                StmtKind::Case(self.conditional()?, self.eat("...").then(|| self.conditional()).transpose()?)
            } else if self.eat("default") {
                StmtKind::Default
            } else if token.kind == TokenKind::Identifier && self.peek_at(1).text == ":" {
                StmtKind::Label(self.identifier()?)
            } else {
                return Ok(());
            }));
            self.expect(":")?;
        }
    }

    /// The body of a loop or a branch. With labels or pragmas before it, it becomes a block.
    fn body(&mut self) -> Parsed<Box<Stmt>> {
        let mut block = Vec::new();
        self.labels_and_pragmas(&mut block)?;
        let stmt = self.statement()?;
        if block.is_empty() {
            return Ok(stmt.into());
        }
        block.extend((stmt.kind != StmtKind::Empty).then_some(stmt));
        Ok(Box::new(block.into()))
    }

    fn statement(&mut self) -> Parsed<Stmt> {
        let position = self.peek().position;
        Ok(Stmt { kind: self.nested(Self::statement_kind)?, position })
    }

    fn statement_kind(&mut self) -> Parsed<StmtKind> {
        let kind = match self.peek().text {
            "{" => return Ok(StmtKind::Block(self.block()?)),
            "_Static_assert" => return Ok(StmtKind::StaticAssert(self.static_assert()?.into())),
            _ if self.eat("if") => {
                let (condition, then) = (self.condition()?, self.body()?);
                return Ok(StmtKind::If(condition, then, self.eat("else").then(|| self.body()).transpose()?));
            }
            _ if self.eat("while") => return Ok(StmtKind::While(self.condition()?, self.body()?)),
            _ if self.eat("switch") => return Ok(StmtKind::Switch(self.condition()?, self.body()?)),
            _ if self.eat("for") => return self.scoped(Self::for_loop),
            _ if self.eat("return") => return Ok(StmtKind::Return(self.optional_expression(";")?)),
            _ if self.eat("do") => {
                let body = self.body()?;
                self.expect("while")?;
                StmtKind::DoWhile(body, self.condition()?)
            }
            _ if self.eat("goto") => match self.eat("*") {
                true => StmtKind::ComputedGoto(self.expression()?),
                false => StmtKind::Goto(self.identifier()?),
            },
            _ if self.eat("break") => StmtKind::Break,
            _ if self.eat("continue") => StmtKind::Continue,
            _ if self.eat("asm") => StmtKind::Asm(self.asm()?.into()),
            _ if self.eat("__label__") => StmtKind::LocalLabels(self.separated(Self::identifier)?),
            "__attribute__" => {
                let mut attributes = Vec::new();
                self.attributes(&mut attributes)?;
                StmtKind::Attributes(attributes)
            }
            ";" => StmtKind::Empty,
            _ => StmtKind::Expr(self.expression()?),
        };
        self.expect(";")?;
        Ok(kind)
    }

    fn condition(&mut self) -> Parsed<Expr> {
        self.parenthesized(Self::expression)
    }

    fn for_loop(&mut self) -> Parsed<StmtKind> {
        self.expect("(")?;
        let start = if self.at_declaration() {
            self.declarations()?.into_iter().map(Stmt::from).collect()
        } else {
            self.optional_expression(";")?.into_iter().map(Stmt::from).collect()
        };
        let (condition, step) = (self.optional_expression(";")?, self.optional_expression(")")?);
        Ok(StmtKind::For(For { start, condition, step, body: *self.body()? }.into()))
    }

    fn asm(&mut self) -> Parsed<Asm> {
        let mut volatile = false;
        while matches!(self.peek().text, "volatile" | "inline" | "goto") {
            volatile |= self.advance().text == "volatile";
        }
        self.parenthesized(|parser| {
            Ok(Asm {
                volatile,
                template: parser.string()?,
                extended: parser.at(":"),
                outputs: parser.asm_section(Self::asm_operand)?,
                inputs: parser.asm_section(Self::asm_operand)?,
                clobbers: parser.asm_section(Self::string)?,
                labels: parser.asm_section(Self::identifier)?,
            })
        })
    }

    fn asm_section<T>(&mut self, element: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        if self.eat(":") && !self.at(":") && !self.at(")") { self.separated(element) } else { Ok(Vec::new()) }
    }

    fn asm_operand(&mut self) -> Parsed<AsmOperand> {
        let name = self.eat("[").then(|| self.identifier()).transpose()?;
        if name.is_some() {
            self.expect("]")?;
        }
        Ok(AsmOperand { name, constraint: self.string()?, value: self.condition()? })
    }
}
