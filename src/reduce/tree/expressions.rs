//! Edits of expressions.

use super::survey::Survey;
use crate::c::edits::{Edit, Node};
use crate::c::syntax::*;

/// An expression may be replaced by those below it, to this depth.
const DEEPEST_HOIST: usize = 3;

fn depth(survey: &Survey, expr: &Expr) -> usize {
    survey.nodes.ancestors(expr).take_while(|node| matches!(node, Node::Expr(_))).count()
}

/// Whether a constant could stand in its place, and would be shorter.
fn is_replaceable(survey: &Survey, expr: &Expr) -> bool {
    let is_whole_statement =
        survey.nodes.parent::<Stmt>(expr).is_some_and(|stmt| matches!(stmt.kind, StmtKind::Expr(_)));
    !matches!(expr.kind, ExprKind::Int(_)) && !is_whole_statement && survey.nodes.is_read(expr)
}

fn value(survey: &Survey, expr: &Expr) -> Option<Expr> {
    survey.trace()?.value(&survey.nodes, expr)
}

/// Gives each integer expression the value that it had. In a program that is not run, that is 1, which keeps more code
/// alive than 0 does.
pub fn constants_at_depth(survey: &Survey, wanted: usize) -> Vec<Edit> {
    let is_wanted = |expr: &&Expr| {
        depth(survey, expr) == wanted
            && survey.nodes.size(*expr) > 2
            && is_replaceable(survey, expr)
            && survey.is_code(expr)
            && survey.int_kind(expr).is_some()
    };
    let replace = |expr| vec![survey.nodes.replace(expr, value(survey, expr).unwrap_or(Expr::int(1)))];
    survey.nodes.all::<Expr>().filter(is_wanted).map(replace).collect()
}

/// Puts a constant or a part in place of the whole.
pub fn cuts(survey: &Survey) -> Vec<Edit> {
    let (nodes, mut edits) = (&survey.nodes, Vec::new());
    for expr in nodes.all::<Expr>() {
        let mut smaller = Vec::new();
        if is_replaceable(survey, expr) && nodes.parent::<Type>(expr).is_none() {
            smaller.extend(value(survey, expr).into_iter().chain([0, 1].map(Expr::int)));
        }
        let deepest = depth(survey, expr) + DEEPEST_HOIST;
        let is_part = |part: &&Expr| depth(survey, part) <= deepest && !matches!(part.kind, ExprKind::Int(_));
        let mut parts: Vec<&Expr> = nodes.within(expr).skip(1).filter(is_part).collect();
        parts.retain(|part| nodes.is_read(part) || !is_function(survey, part));
        parts.sort_by_key(|part| depth(survey, part));
        smaller.extend(parts.into_iter().cloned().chain(simpler_forms(expr)));
        if survey.tree.has_violations() {
            smaller.extend([Type::void().pointer(), IntKind::Long.into()].map(|ty| expr.clone().cast(ty)));
        }
        edits.extend(smaller.into_iter().map(|new| vec![nodes.replace(expr, new)]));
        if let ExprKind::Call(_, arguments) = &expr.kind {
            edits.extend(arguments.last().map(|last| vec![nodes.remove(last)]));
        }
    }
    edits
}

fn is_function(survey: &Survey, expr: &Expr) -> bool {
    survey.nodes.parent::<Expr>(expr).is_some_and(|parent| matches!(parent.kind, ExprKind::Call(..)))
}

/// The same operands with a shorter operator.
fn simpler_forms(expr: &Expr) -> Vec<Expr> {
    let with = |op, left: &Expr, right: &Expr| left.clone().binary(op, right.clone());
    match &expr.kind {
        ExprKind::Assign(Some(op), target, value) => {
            let step = if *op == BinaryOp::Sub { UnaryOp::PostDecrement } else { UnaryOp::PostIncrement };
            vec![target.clone().unary(step), target.clone().assign((**value).clone())]
        }
        ExprKind::Assign(None, target, value) => match &value.kind {
            ExprKind::Binary(op, left, right) if op.has_assignment() && left == target => {
                vec![target.clone().assign_with(*op, (**right).clone())]
            }
            _ => Vec::new(),
        },
        ExprKind::Binary(BinaryOp::Le, left, right) => vec![with(BinaryOp::Lt, left, right)],
        ExprKind::Binary(BinaryOp::Ge, left, right) => vec![with(BinaryOp::Gt, left, right)],
        ExprKind::Binary(BinaryOp::Eq, left, right) => {
            [left, right].map(|side| side.clone().unary(UnaryOp::Not)).into()
        }
        ExprKind::Index(array, _) => vec![array.clone().unary(UnaryOp::Deref)],
        _ => Vec::new(),
    }
}

/// Shortens numbers and strings.
pub fn literals(survey: &Survey) -> Vec<Edit> {
    let (nodes, mut edits) = (&survey.nodes, Vec::new());
    for expr in nodes.all::<Expr>() {
        let shorter: Vec<Expr> = match &expr.kind {
            &ExprKind::Int(literal @ IntLiteral { value, .. }) => {
                // No array or bit-field may be left empty.
                let is_size =
                    !matches!(nodes.ancestors(expr).next(), Some(Node::Expr(_) | Node::Stmt(_) | Node::Initializer(_)));
                let values = [0, 1, 2, 9, value / 256, value / 10, value];
                let values = values.into_iter().filter(|new| *new <= value && (*new > 0 || !is_size));
                let plain = values.map(|value| IntLiteral { value, ..IntLiteral::default() });
                let decimal = IntLiteral { radix: Radix::Decimal, ..literal };
                let respelt = [IntLiteral { longs: 0, ..decimal }, IntLiteral { longs: 1, ..decimal }, decimal];
                // A decimal constant that fits no signed type needs its suffix.
                let fits = |new: &IntLiteral| new.unsigned || i64::try_from(new.value).is_ok();
                plain.chain(respelt).filter(fits).map(Expr::from).collect()
            }
            ExprKind::String(text) if text.encoding == Encoding::Bytes => {
                let text = text.to_string_lossy();
                let from_conversion = &text[text.find('%').unwrap_or(text.len())..];
                vec![Expr::string(from_conversion), Expr::string(&text.chars().take(1).collect::<String>())]
            }
            _ => Vec::new(),
        };
        let keeps_conversions =
            |new: &Expr| new.to_string().matches('%').count() == expr.to_string().matches('%').count();
        edits.extend(shorter.into_iter().filter(keeps_conversions).map(|new| vec![nodes.replace(expr, new)]));
    }
    edits
}
