//! What a program is made of, whatever its names, constants and layout.

use std::collections::BTreeSet;

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

use super::failure::Failure;
use crate::c::edits::{Node, NodeId, Nodes};
use crate::c::syntax::{
    BinaryOp, Expr, ExprKind, IntKind, Item, ItemKind, RecordKind, Stmt, StmtKind, Type, TypeKind, UnaryOp, Unit,
};
use crate::process::Runner;

#[derive(Clone, Debug, Default)]
pub struct Shape {
    /// The kinds of construct that it has, in words that fit a title.
    pub constructs: BTreeSet<String>,
    /// Hashes of each operation with the one or two around it, and with the one or two levels below it.
    pub nestings: BTreeSet<u32>,
}

/// What shows a result, or ends the program, is in every test.
fn is_harness(function: &str) -> bool {
    ["printf", "puts", "putchar", "fflush", "abort", "exit"].contains(&function)
}

/// The name of the builtin or the library function that a call is to.
fn library_call<'t>(expr: &'t Expr, defined: &BTreeSet<&str>) -> Option<&'t str> {
    let ExprKind::Call(callee, _) = &expr.kind else { return None };
    let ExprKind::Name(name) = &callee.kind else { return None };
    let is_function = name.starts_with("__builtin_") || crate::pattern!("^(?:mem|str|[mc]alloc|l*abs)").is_match(name);
    Some(name.trim_start_matches("__builtin_"))
        .filter(|short| is_function && !is_harness(short) && !defined.contains(&**name))
}

fn is_loop(stmt: &Stmt) -> bool {
    matches!(stmt.kind, StmtKind::While(..) | StmtKind::DoWhile(..) | StmtKind::For(_))
}

fn operator_construct(op: BinaryOp) -> Option<&'static str> {
    Some(match op {
        BinaryOp::Mul => "multiply",
        BinaryOp::Div | BinaryOp::Rem => "divide",
        BinaryOp::Add | BinaryOp::Sub => "add",
        BinaryOp::Shl | BinaryOp::Shr => "shift",
        BinaryOp::BitAnd | BinaryOp::BitXor | BinaryOp::BitOr => "bitwise",
        BinaryOp::And | BinaryOp::Or => "branch",
        BinaryOp::Comma => return None,
        _ => "compare",
    })
}

fn type_construct(ty: &Type) -> Option<&'static str> {
    Some(match &ty.kind {
        TypeKind::Int(IntKind::Int128 | IntKind::UnsignedInt128) => "int128",
        TypeKind::BitInt { .. } => "bit-int",
        TypeKind::Float(_) => "float",
        TypeKind::Vector(..) => "vector",
        TypeKind::Record(record) if record.kind == RecordKind::Union => "union",
        TypeKind::Record(_) => "struct",
        _ => return None,
    })
}

fn construct<'t>(nodes: &Nodes<'t>, node: Node<'t>, defined: &BTreeSet<&str>) -> Option<&'t str> {
    match node {
        Node::Expr(expr) => match &expr.kind {
            ExprKind::Binary(op, ..) | ExprKind::Assign(Some(op), ..) => operator_construct(*op),
            ExprKind::Unary(UnaryOp::Complement, _) => Some("bitwise"),
            ExprKind::Unary(UnaryOp::Negate, operand) if !matches!(operand.kind, ExprKind::Int(_)) => Some("negate"),
            ExprKind::Unary(UnaryOp::Deref, _) | ExprKind::Arrow(..) => Some("pointer"),
            ExprKind::Conditional(..) => Some("branch"),
            ExprKind::Cast(..) => Some("cast"),
            ExprKind::Index(..) => Some("array"),
            _ => library_call(expr, defined),
        },
        Node::Stmt(stmt) if is_loop(stmt) => {
            let is_nested = nodes.ancestors(stmt).any(|around| matches!(around, Node::Stmt(outer) if is_loop(outer)));
            Some(if is_nested { "loop nest" } else { "loop" })
        }
        Node::Stmt(stmt) => match stmt.kind {
            StmtKind::If(..) => Some("branch"),
            StmtKind::Switch(..) => Some("switch"),
            StmtKind::Goto(_) => Some("goto"),
            StmtKind::Asm(_) => Some("asm"),
            _ => None,
        },
        Node::Declaration(declaration) => declaration.bit_width.as_ref().map(|_| "bit-field"),
        Node::Type(ty) => type_construct(ty),
        _ => None,
    }
}

/// Finer than its construct: the operator itself, or the type of a cast.
fn operation<'t>(nodes: &Nodes<'t>, node: Node<'t>, defined: &BTreeSet<&str>) -> Option<String> {
    match node {
        Node::Expr(Expr { kind: ExprKind::Binary(op, ..), .. }) => Some(op.spelling().into()),
        Node::Expr(Expr { kind: ExprKind::Assign(op, ..), .. }) => {
            Some(format!("{}=", op.map_or("", BinaryOp::spelling)))
        }
        Node::Expr(Expr { kind: ExprKind::Unary(op, _), .. }) => Some(format!("unary {}", op.spelling())),
        Node::Expr(Expr { kind: ExprKind::Conditional(..), .. }) => Some("?:".into()),
        Node::Expr(Expr { kind: ExprKind::Cast(ty, _), .. }) if matches!(ty.kind, TypeKind::Int(_)) => {
            Some(ty.to_string())
        }
        Node::Expr(Expr { kind: ExprKind::Member(..), .. }) => Some(".".into()),
        Node::Stmt(Stmt { kind: StmtKind::Return(_), .. }) => Some("return".into()),
        Node::Expr(_) | Node::Stmt(_) | Node::Declaration(_) => construct(nodes, node, defined).map(String::from),
        _ => None,
    }
}

/// A node with what is below it, down to a depth. Names and constants are blanked, and braces are left out.
fn outline(nodes: &Nodes<'_>, id: NodeId, depth: usize, defined: &BTreeSet<&str>) -> String {
    let below =
        |depth: usize| nodes.children(id).map(|child| outline(nodes, child, depth, defined)).collect::<String>();
    match (operation(nodes, nodes.at(id), defined), nodes.at(id)) {
        (Some(operation), _) if depth == 0 => format!("({operation})"),
        (Some(operation), _) => format!("({operation} {})", below(depth - 1)),
        (None, Node::Stmt(_)) => below(depth),
        (None, Node::Type(ty)) => type_construct(ty).unwrap_or_default().into(),
        (None, Node::Expr(Expr { kind: ExprKind::Int(_) | ExprKind::Char(_), .. })) => "0".into(),
        (None, _) => "x".into(),
    }
}

impl Shape {
    /// Empty if the program does not parse.
    pub fn of_failure(runner: &mut Runner, failure: &Failure) -> Result<Self> {
        // The failing compiler may fail even to preprocess it.
        for compiler in [failure.failing(), &failure.toolchain.reference_for(failure.failing_id())] {
            if let Ok(parsed) = failure.subject().parse(runner, compiler)? {
                return Ok(Self::of(parsed.units));
            }
        }
        Ok(Self::default())
    }

    fn of(mut units: Vec<Unit>) -> Self {
        units.iter_mut().for_each(|unit| unit.items.retain(|item| item.header.is_none()));
        let (nodes, mut shape) = (Nodes::of(&units), Self::default());
        let is_definition = |item: &&Item| matches!(item.kind, ItemKind::Function(_));
        let defined: BTreeSet<&str> =
            nodes.all::<Item>().filter(is_definition).filter_map(|item| item.declaration()?.name.as_deref()).collect();
        // Each entry is an operation that is open at this node, with the end of its span.
        let mut around: Vec<(usize, String)> = Vec::new();
        for id in nodes.all::<Item>().flat_map(|item| nodes.span(nodes.id(item))) {
            shape.constructs.extend(construct(&nodes, nodes.at(id), &defined).map(String::from));
            let Some(operation) = operation(&nodes, nodes.at(id), &defined) else { continue };
            around.retain(|(end, _)| *end > id);
            around.push((nodes.span(id).end, operation));
            let names: Vec<&str> = around.iter().rev().take(3).map(|(_, name)| name.as_str()).collect();
            let upwards = (2..=names.len()).map(|length| names[..length].join("\n"));
            let downwards = [1, 2].map(|depth| outline(&nodes, id, depth, &defined));
            shape.nestings.extend(upwards.chain(downwards).map(|text| xxh3_64(text.as_bytes()) as u32));
        }
        if shape.constructs.is_empty() {
            shape.constructs.insert("no operation".into());
        }
        shape
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shape(source: &str) -> Shape {
        Shape::of(vec![crate::c::syntax::parse(source).unwrap()])
    }

    #[test]
    fn names_constants_and_other_code_leave_a_shape_whole() {
        let plain = shape("int a, b; int main() { while (a) b = (short)a < b ? a * 2 : b; printf(\"%d\", b); }");
        assert_eq!(Vec::from_iter(&plain.constructs), ["branch", "cast", "compare", "loop", "multiply"]);
        let dressed = shape("int x, y; void f() { x = y >> 1; while (x) { y = ((short)x < y) ? x * 77 : y; } }");
        assert!(plain.nestings.len() > 5 && plain.nestings.is_subset(&dressed.nestings));
        let other = shape("int a, b; int main() { while (a) b = (short)(a < b ? a : b) * 2; }");
        assert!(other.constructs == plain.constructs && !plain.nestings.is_subset(&other.nestings));
    }
}
