//! What the checker lets pass, and a reader or a compiler's default warnings would not.

use super::survey::is_main;
use crate::c::edits::Nodes;
use crate::c::syntax::*;
use crate::c::{ExprTypes, Program};
use crate::pattern;

pub fn count(units: &[Unit], program: Option<&Program<'_>>) -> usize {
    let (nodes, types) = (Nodes::of(units), program.map(Program::expr_types));
    let items = nodes.all::<Item>().filter(|item| lacks_prototype(item) || lacks_return(item));
    items.count() + nodes.all::<Expr>().filter(|expr| has_wrong_format(expr, types.as_ref())).count()
}

fn lacks_prototype(item: &Item) -> bool {
    item.declaration().and_then(Declaration::signature).is_some_and(|signature| !signature.prototype)
}

fn lacks_return(item: &Item) -> bool {
    let ItemKind::Function(Function { declaration, body }) = &item.kind else { return false };
    let has_result = declaration.signature().is_some_and(|signature| signature.result.kind != TypeKind::Void);
    has_result && !is_main(declaration) && body.last().is_none_or(can_fall_through)
}

fn can_fall_through(stmt: &Stmt) -> bool {
    match &stmt.kind {
        StmtKind::Return(_) | StmtKind::Goto(_) => false,
        StmtKind::Block(block) => block.last().is_none_or(can_fall_through),
        StmtKind::If(_, then, Some(otherwise)) => can_fall_through(then) || can_fall_through(otherwise),
        _ => true,
    }
}

/// The interpreter sees only the calls that a correct build makes.
fn has_wrong_format(call: &Expr, types: Option<&ExprTypes>) -> bool {
    let ExprKind::Call(function, arguments) = &call.kind else { return false };
    if !matches!(&function.kind, ExprKind::Name(name) if &**name == "printf") {
        return false;
    }
    let [Expr { kind: ExprKind::String(format), .. }, values @ ..] = &arguments[..] else { return true };
    let format = format.to_string_lossy().replace("%%", "");
    let conversions: Vec<_> = pattern!("%[-+ #0-9.h]*([ljzt]*)([a-zA-Z]?)").captures_iter(&format).collect();
    let fits = |(conversion, value): (&regex::Captures, &Expr)| {
        let kind = types.and_then(|types| types.of(value)?.ty).map(|ty| ty.kind);
        match (conversion.extract().1, kind) {
            ([_, ""], _) => false,
            ([length, "d" | "i" | "u" | "x" | "X" | "o" | "c"], Some(kind)) => {
                matches!(kind, TypeKind::Int(kind) if (kind >= IntKind::Long) != length.is_empty())
            }
            _ => true,
        }
    };
    conversions.len() != values.len() || !conversions.iter().zip(values).all(fits)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::c::{Dialect, Target};

    #[test]
    fn each_fault_counts_once() {
        let count = |text: &str| {
            let units = [parse(format!("int printf(const char *, ...); long n; {text}")).unwrap()];
            count(&units, Some(&Program::check(&units, &Target::X86_64, Dialect::default()).unwrap()))
        };
        assert_eq!(
            count(r#"int f(void) { if (n) return 1; else return 2; } int main(void) { printf("%%%ld", n); }"#),
            0
        );
        for wrong in [r#"printf("%")"#, r#"printf("%d")"#, r#"printf("%d", n)"#, r#"printf("%ld", 1)"#, "printf(0)"] {
            assert_eq!(count(&format!("void f(void) {{ {wrong}; }}")), 1, "{wrong}");
        }
        assert_eq!(count("int f(); int g(void) { if (n) return 1; }"), 2);
    }
}
