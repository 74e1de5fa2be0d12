//! Parses expressions, by precedence climbing.

use super::{Parsed, Parser};
use crate::c::syntax::expressions::Precedence;
use crate::c::syntax::lexer::TokenKind;
use crate::c::syntax::literals::{read_int, read_text};
use crate::c::syntax::*;

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        self.above(None)
    }

    pub(super) fn assignment(&mut self) -> Parsed<Expr> {
        self.above(Some(Precedence::Comma))
    }

    pub(super) fn conditional(&mut self) -> Parsed<Expr> {
        self.above(Some(Precedence::Assignment))
    }

    /// An expression that may be missing, and the token that ends it.
    pub(super) fn optional_expression(&mut self, end: &str) -> Parsed<Option<Expr>> {
        let expr = (!self.at(end)).then(|| self.expression()).transpose()?;
        self.expect(end)?;
        Ok(expr)
    }

    /// The rest of a list of arguments, after its `(`.
    pub(super) fn arguments(&mut self) -> Parsed<Vec<Expr>> {
        let arguments = if self.at(")") { Vec::new() } else { self.separated(Self::assignment)? };
        self.expect(")")?;
        Ok(arguments)
    }

    pub(super) fn string(&mut self) -> Parsed<Text> {
        let mut spellings = Vec::new();
        while self.peek().kind == TokenKind::String {
            spellings.push(self.advance().text);
        }
        if spellings.is_empty() { self.expected("a string") } else { self.text(&spellings) }
    }

    fn text(&self, spellings: &[&str]) -> Parsed<Text> {
        read_text(spellings).map_or_else(|| self.error("a bad escape sequence"), Ok)
    }

    /// An expression whose operators all bind more tightly than `floor`.
    fn above(&mut self, floor: Option<Precedence>) -> Parsed<Expr> {
        self.nested(|parser| parser.chain(|parser| parser.operators(floor)))
    }

    fn operators(&mut self, floor: Option<Precedence>) -> Parsed<Expr> {
        let mut left = self.prefixed()?;
        loop {
            let token = self.peek();
            let binary = BinaryOp::from_spelling(token.text);
            let assigned = token.text.strip_suffix('=').map(BinaryOp::from_spelling);
            let precedence = match (binary, assigned) {
                (Some(op), _) => op.precedence(),
                (_, Some(_)) => Precedence::Assignment,
                _ if token.text == "?" => Precedence::Conditional,
                _ => return Ok(left),
            };
            if Some(precedence) <= floor {
                return Ok(left);
            }
            self.next += 1;
            self.extend_chain()?;
            let kind = match (binary, assigned) {
                (Some(op), _) => ExprKind::Binary(op, left.into(), self.above(Some(precedence))?.into()),
                (_, Some(op)) => ExprKind::Assign(op, left.into(), self.assignment()?.into()),
                _ => {
                    let then = self.optional_expression(":")?.map(Box::new);
                    ExprKind::Conditional(left.into(), then, self.conditional()?.into())
                }
            };
            left = Expr { kind, position: token.position };
        }
    }

    fn at_parenthesized_type(&self) -> bool {
        self.at("(") && self.starts_specifiers(self.peek_at(1))
    }

    fn operand(&mut self) -> Parsed<Box<Expr>> {
        self.nested(|parser| parser.chain(Self::prefixed)).map(Box::new)
    }

    fn prefixed(&mut self) -> Parsed<Expr> {
        let token = self.peek();
        let at = |kind| Ok(Expr { kind, position: token.position });
        let op = match token.text {
            "+" => UnaryOp::Plus,
            "-" => UnaryOp::Negate,
            "~" => UnaryOp::Complement,
            "!" => UnaryOp::Not,
            "*" => UnaryOp::Deref,
            "&" => UnaryOp::AddressOf,
            "++" => UnaryOp::PreIncrement,
            "--" => UnaryOp::PreDecrement,
            "sizeof" => UnaryOp::SizeOf,
            "_Alignof" => UnaryOp::AlignOf,
            "__real__" => UnaryOp::Real,
            "__imag__" => UnaryOp::Imaginary,
            "&&" => {
                self.next += 1;
                return at(ExprKind::LabelAddress(self.identifier()?));
            }
            _ if self.at_parenthesized_type() => {
                let ty = self.parenthesized(Self::type_name)?;
                return if self.at("{") {
                    self.compound_literal(ty)
                } else {
                    at(ExprKind::Cast(ty.into(), self.operand()?))
                };
            }
            _ => {
                let primary = at(self.primary()?)?;
                return self.postfixed(primary);
            }
        };
        self.next += 1;
        if !matches!(op, UnaryOp::SizeOf | UnaryOp::AlignOf) || !self.at_parenthesized_type() {
            return at(ExprKind::Unary(op, self.operand()?));
        }
        let ty = self.parenthesized(Self::type_name)?;
        at(match op {
            _ if self.at("{") => ExprKind::Unary(op, self.compound_literal(ty)?.into()),
            UnaryOp::SizeOf => ExprKind::SizeOfType(ty.into()),
            _ => ExprKind::AlignOfType(ty.into()),
        })
    }

    fn compound_literal(&mut self, ty: Type) -> Parsed<Expr> {
        let position = self.peek().position;
        let kind = ExprKind::CompoundLiteral(ty.into(), self.elements()?);
        self.postfixed(Expr { kind, position })
    }

    fn postfixed(&mut self, mut expr: Expr) -> Parsed<Expr> {
        while matches!(self.peek().text, "[" | "(" | "." | "->" | "++" | "--") {
            self.extend_chain()?;
            let (token, operand) = (self.advance(), Box::new(expr));
            let kind = match token.text {
                "[" => {
                    let index = self.expression()?;
                    self.expect("]")?;
                    ExprKind::Index(operand, index.into())
                }
                "(" => ExprKind::Call(operand, self.arguments()?),
                "." => ExprKind::Member(operand, self.identifier()?),
                "->" => ExprKind::Arrow(operand, self.identifier()?),
                "++" => ExprKind::Unary(UnaryOp::PostIncrement, operand),
                _ => ExprKind::Unary(UnaryOp::PostDecrement, operand),
            };
            expr = Expr { kind, position: token.position };
        }
        Ok(expr)
    }

    fn primary(&mut self) -> Parsed<ExprKind> {
        let token = self.peek();
        Ok(match (token.kind, token.text) {
            (TokenKind::String, _) => ExprKind::String(self.string()?),
            (TokenKind::Char, spelling) => {
                self.next += 1;
                ExprKind::Char(self.text(&[spelling])?)
            }
            (TokenKind::Number, spelling) => {
                self.next += 1;
                read_int(spelling).map_or_else(|| ExprKind::Float(spelling.into()), ExprKind::Int)
            }
            (_, "(") if self.peek_at(1).text == "{" => ExprKind::Statements(self.parenthesized(Self::block)?),
            (_, "(") => self.parenthesized(Self::expression)?.kind,
            (
                _,
                name @ ("_Generic"
                | "__builtin_va_arg"
                | "__builtin_convertvector"
                | "__builtin_offsetof"
                | "__builtin_types_compatible_p"),
            ) => {
                self.next += 1;
                self.parenthesized(|parser| parser.arguments_with_types(name))?
            }
            (TokenKind::Identifier, _) if !self.names_type(token) => ExprKind::Name(self.identifier()?),
            _ => return self.expected("an expression"),
        })
    }

    /// The inside of something that looks like a call, but takes types.
    fn arguments_with_types(&mut self, name: &str) -> Parsed<ExprKind> {
        if matches!(name, "__builtin_offsetof" | "__builtin_types_compatible_p") {
            let ty = self.type_name()?.into();
            self.expect(",")?;
            if name != "__builtin_offsetof" {
                return Ok(ExprKind::TypesCompatible(ty, self.type_name()?.into()));
            }
            let mut path = vec![Designator::Member(self.identifier()?)];
            self.designators(&mut path)?;
            return Ok(ExprKind::OffsetOf(ty, path));
        }
        let operand = self.assignment()?.into();
        self.expect(",")?;
        Ok(match name {
            "__builtin_va_arg" => ExprKind::VaArg(operand, self.type_name()?.into()),
            "__builtin_convertvector" => ExprKind::ConvertVector(operand, self.type_name()?.into()),
            _ => ExprKind::Generic(operand, self.separated(Self::association)?),
        })
    }

    fn association(&mut self) -> Parsed<(Option<Type>, Expr)> {
        let ty = (!self.eat("default")).then(|| self.type_name()).transpose()?;
        self.expect(":")?;
        Ok((ty, self.assignment()?))
    }
}
