//! Prints expressions, with the parentheses that C needs and those that `-Wparentheses` asks for.

use super::{Precedence, Printer};
use crate::c::stack::with_room;
use crate::c::syntax::*;

fn precedence(expr: &Expr) -> Precedence {
    match &expr.kind {
        ExprKind::Binary(op, ..) => op.precedence(),
        ExprKind::Assign(..) => Precedence::Assignment,
        ExprKind::Conditional(..) => Precedence::Conditional,
        ExprKind::Cast(..) => Precedence::Cast,
        ExprKind::Unary(op, _) if !op.is_postfix() => Precedence::Prefix,
        ExprKind::SizeOfType(_) | ExprKind::AlignOfType(_) | ExprKind::LabelAddress(_) => Precedence::Prefix,
        _ => Precedence::Postfix,
    }
}

/// Whether readers are known to misjudge how `inner` binds as an operand of `outer`.
fn is_easily_misread(outer: Precedence, inner: Precedence) -> bool {
    use Precedence::*;
    match outer {
        Or => inner == And,
        BitOr | BitXor | BitAnd => inner != outer && inner < Product,
        Equality | Relation => matches!(inner, Equality | Relation),
        Shift => inner == Sum,
        _ => false,
    }
}

impl Printer {
    /// Prints an expression where one that binds at least as tightly as `least` may stand bare.
    pub(super) fn expr(&mut self, expr: &Expr, least: Precedence) {
        self.operand(expr, precedence(expr) < least);
    }

    pub(super) fn arguments<'e>(&mut self, arguments: impl IntoIterator<Item = &'e Expr>) {
        self.parenthesized(|printer| {
            printer.separated(arguments, |printer, argument| printer.expr(argument, Precedence::Assignment));
        });
    }

    fn operand(&mut self, expr: &Expr, in_parentheses: bool) {
        with_room(|| if in_parentheses { self.parenthesized(|printer| printer.bare(expr)) } else { self.bare(expr) });
    }

    fn bare(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Int(literal) => self.put(&literal.to_string()),
            ExprKind::Float(text) | ExprKind::Name(text) => self.put(text),
            ExprKind::Char(text) => self.put(&text.quoted('\'')),
            ExprKind::String(text) => self.put(&text.quoted('"')),
            ExprKind::LabelAddress(label) => {
                self.prefix("&&");
                self.put(label);
            }
            ExprKind::Unary(op, operand) => self.unary(*op, operand),
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right),
            ExprKind::Assign(op, place, value) => {
                self.expr(place, Precedence::Prefix);
                self.put(&format!(" {}= ", op.map_or("", BinaryOp::spelling)));
                self.expr(value, Precedence::Assignment);
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                self.expr(condition, Precedence::Or);
                self.put(" ?");
                if let Some(then) = then {
                    self.put(" ");
                    self.expr(then, Precedence::Or);
                    self.put(" ");
                }
                self.put(": ");
                self.expr(otherwise, Precedence::Conditional);
            }
            ExprKind::Cast(ty, operand) => {
                self.with_type("", ty);
                self.expr(operand, Precedence::Cast);
            }
            ExprKind::Call(function, arguments) => {
                self.expr(function, Precedence::Postfix);
                self.arguments(arguments);
            }
            ExprKind::Index(array, index) => {
                self.expr(array, Precedence::Postfix);
                self.put("[");
                self.expr(index, Precedence::Assignment);
                self.put("]");
            }
            ExprKind::Member(record, name) | ExprKind::Arrow(record, name) => {
                self.expr(record, Precedence::Postfix);
                self.put(if matches!(expr.kind, ExprKind::Member(..)) { "." } else { "->" });
                self.put(name);
            }
            ExprKind::SizeOfType(ty) => self.with_type("sizeof", ty),
            ExprKind::AlignOfType(ty) => self.with_type("_Alignof", ty),
            ExprKind::CompoundLiteral(ty, elements) => {
                self.with_type("", ty);
                self.elements(elements);
            }
            ExprKind::Statements(block) => self.parenthesized(|printer| printer.block(block)),
            ExprKind::Generic(selector, associations) => self.generic(selector, associations),
            ExprKind::VaArg(operand, ty) | ExprKind::ConvertVector(operand, ty) => {
                let is_va_arg = matches!(expr.kind, ExprKind::VaArg(..));
                self.put(if is_va_arg { "__builtin_va_arg(" } else { "__builtin_convertvector(" });
                self.expr(operand, Precedence::Assignment);
                self.put(", ");
                self.type_name(ty);
                self.put(")");
            }
            ExprKind::OffsetOf(ty, path) => {
                self.put("__builtin_offsetof(");
                self.type_name(ty);
                self.put(", ");
                for (index, designator) in path.iter().enumerate() {
                    match designator {
                        Designator::Member(name) if index == 0 => self.put(name),
                        _ => self.designator(designator),
                    }
                }
                self.put(")");
            }
            ExprKind::TypesCompatible(left, right) => {
                self.put("__builtin_types_compatible_p");
                self.parenthesized(|printer| printer.separated([left, right], |printer, ty| printer.type_name(ty)));
            }
        }
    }

    fn with_type(&mut self, keyword: &str, ty: &Type) {
        self.put(keyword);
        self.parenthesized(|printer| printer.type_name(ty));
    }

    /// Keeps `- -x` from becoming `--x`.
    fn prefix(&mut self, spelling: &str) {
        if spelling.starts_with(['+', '-', '&']) && self.out.ends_with(&spelling[..1]) {
            self.put(" ");
        }
        self.put(spelling);
    }

    fn unary(&mut self, op: UnaryOp, operand: &Expr) {
        if op.is_postfix() {
            self.expr(operand, Precedence::Postfix);
            return self.put(op.spelling());
        }
        self.prefix(op.spelling());
        match op {
            UnaryOp::SizeOf | UnaryOp::AlignOf | UnaryOp::Real | UnaryOp::Imaginary => self.operand(operand, true),
            UnaryOp::PreIncrement | UnaryOp::PreDecrement => self.expr(operand, Precedence::Prefix),
            _ => self.expr(operand, Precedence::Cast),
        }
    }

    fn binary(&mut self, op: BinaryOp, left: &Expr, right: &Expr) {
        let (outer, of_left, of_right) = (op.precedence(), precedence(left), precedence(right));
        self.operand(left, of_left < outer || is_easily_misread(outer, of_left));
        self.put(if op == BinaryOp::Comma { "" } else { " " });
        self.put(op.spelling());
        self.put(" ");
        self.operand(right, of_right <= outer || is_easily_misread(outer, of_right));
    }

    fn generic(&mut self, selector: &Expr, associations: &[(Option<Type>, Expr)]) {
        self.put("_Generic(");
        self.expr(selector, Precedence::Assignment);
        for (ty, value) in associations {
            self.put(", ");
            match ty {
                Some(ty) => self.type_name(ty),
                None => self.put("default"),
            }
            self.put(": ");
            self.expr(value, Precedence::Assignment);
        }
        self.put(")");
    }
}
