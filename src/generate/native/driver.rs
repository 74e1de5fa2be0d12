//! The code that calls a test and sums up what it did. The interpreter runs the same statements as the pack's `main`.

use super::build::{Draft, Shape};
use crate::c::syntax::{BinaryOp, Declaration, Expr, Function, IntKind, RecordKind, Stmt, UnaryOp};

/// The function through which the interpreter calls a test: it takes the sum so far and a row, and gives the new sum.
pub const STEP: &str = "step";
pub const SUM: &str = "sum";
/// The counter of rows.
pub const ROW: &str = "row";
/// The counters of elements, for each depth of arrays.
pub const COUNTERS: [&str; 3] = ["i", "j", "k"];
/// Odd, so that no single wrong value leaves the sum as it was.
const MULTIPLIER: i64 = 1021;

/// `for (counter = 0; counter < count; counter++)`
pub fn counted_loop(counter: &str, count: u32, body: Vec<Stmt>) -> Stmt {
    loop_up_to(counter, Expr::int(count.into()), body)
}

pub fn loop_up_to(counter: &str, count: Expr, mut body: Vec<Stmt>) -> Stmt {
    let counter = || Expr::name(counter);
    let body = if body.len() == 1 { body.remove(0) } else { body.into() };
    let condition = counter().binary(BinaryOp::Lt, count);
    Stmt::for_loop(counter().assign(Expr::int(0)), condition, counter().unary(UnaryOp::PostIncrement), body)
}

fn add_to_sum(value: Expr) -> Stmt {
    let scaled = Expr::name(SUM).binary(BinaryOp::Mul, Expr::int(MULTIPLIER));
    Expr::name(SUM).assign(scaled.binary(BinaryOp::Add, value)).into()
}

/// Reads values and never bytes, so that no address is taken and no layout matters.
fn observe(object: Expr, shape: &Shape, depth: usize, out: &mut Vec<Stmt>) {
    let mut each = |element: &Shape, count: u32| {
        let mut body = Vec::new();
        observe(object.clone().at_index(Expr::name(COUNTERS[depth])), element, depth + 1, &mut body);
        if !body.is_empty() {
            out.push(counted_loop(COUNTERS[depth], count, body));
        }
    };
    match shape {
        Shape::Array(element, length) => each(element, *length),
        Shape::Vector(vector) => each(&vector.lane, vector.lanes),
        Shape::Int(kind) if *kind >= IntKind::Int128 => {
            let halves = [object.clone().binary(BinaryOp::Shr, Expr::int(64)), object];
            out.extend(halves.map(|half| add_to_sum(half.cast(IntKind::UnsignedLongLong))));
        }
        Shape::Int(_) | Shape::BitField(..) => out.push(add_to_sum(object)),
        Shape::BitInt(int) => out.push(add_to_sum(int.folded(object))),
        Shape::Float(_) => out.push(add_to_sum(object.cast(IntKind::LongLong))),
        Shape::Record(record) => {
            let count = if record.kind == RecordKind::Union { 1 } else { record.members.len() };
            for (name, member) in &record.members[..count] {
                observe(object.clone().member(name.clone()), member, depth, out);
            }
        }
        Shape::Pointer(..) => {}
    }
}

/// Calls the test once. `column` gives each value of the row.
pub fn call_and_observe(draft: &Draft, column: impl Fn(usize) -> Expr) -> Vec<Stmt> {
    let (mut out, mut arguments) = (Vec::new(), Vec::new());
    for (index, input) in draft.inputs.iter().enumerate() {
        match &input.global {
            Some(global) => out.push(Expr::name(global.clone()).assign(column(index)).into()),
            None => arguments.push(column(index)),
        }
    }
    out.push(add_to_sum(Expr::call(draft.name.clone(), arguments)));
    for (name, shape) in &draft.observed {
        observe(Expr::name(name.clone()), shape, 0, &mut out);
    }
    out
}

/// The function [`STEP`].
pub fn step_function(draft: &Draft) -> Function {
    let column = |index: usize| format!("x{index}");
    let mut parameters = vec![Declaration::new(SUM, IntKind::UnsignedLongLong)];
    parameters.extend((0..draft.inputs.len()).map(|index| Declaration::new(column(index), IntKind::LongLong)));
    let mut body: Vec<Stmt> = COUNTERS.map(|counter| Declaration::new(counter, IntKind::Int).into()).into();
    body.extend(call_and_observe(draft, |index| Expr::name(column(index))));
    body.push(Stmt::returning(Expr::name(SUM)));
    Declaration::new(STEP, crate::c::syntax::Type::from(IntKind::UnsignedLongLong).function(parameters)).with_body(body)
}
