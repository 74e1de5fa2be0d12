//! What a judge, a reducer and a generator ask of a program.

use std::cell::Cell;

use super::*;
use crate::c::syntax::{BinaryOp, ExprKind, IntKind, Unit};

fn check(units: &[Unit]) -> Program<'_> {
    Program::check(units, &Target::X86_64, Dialect::default()).unwrap()
}

#[test]
fn the_undefined_node_can_be_repaired_in_place() {
    let mut units = [syntax::parse("int total[2];\nint f(int x) { return total[1] = 1 + x * x; }").unwrap()];
    let returned = check(&units).call("f", &[3], Limits::default()).unwrap();
    assert_eq!((returned.value, &returned.globals["total"][..]), (Some(10), &[Some(0), Some(10)][..]));

    let Err(Outcome::Undefined(Undefined { rule: Rule::Overflow, location })) =
        check(&units).call("f", &[1 << 16], Limits::default())
    else {
        panic!("the product overflows");
    };
    let id = location.expr.unwrap();
    assert_eq!((location.line, units[0].expr(id).unwrap().to_string()), (2, "x * x".into()));
    units[0].edit_expr(id, |expr| {
        if let ExprKind::Binary(op, ..) = &mut expr.kind {
            *op = BinaryOp::BitXor;
        }
    });
    assert_eq!(check(&units).call("f", &[1 << 16], Limits::default()).unwrap().value, Some(1));
}

#[test]
fn each_expression_has_its_type() {
    let units = [syntax::parse("typedef short t; const t a[3]; long f(void) { return a[1] + 1u; }").unwrap()];
    let program = check(&units);
    let types = program.expr_types();
    let described = |expr| types.of(expr).map(|found| (found.ty.unwrap().to_string(), found.is_lvalue)).unwrap();
    let exprs = units[0].items[2].exprs();
    assert_eq!(described(exprs[0]), (IntKind::UnsignedInt.spelling().into(), false));
    assert_eq!(described(exprs[1]), ("const short".into(), true));
    assert_eq!(types.of(exprs[2]).unwrap().size, Some(6));
}

#[test]
fn units_share_external_names_and_the_structures_that_they_agree_on() {
    let first = "struct s { struct s *next; int n; }; struct own { char c; }; static int k = 1; extern int shared; \
                 int get(struct s *); int main(void) { struct s x = {&x, 2}; return get(&x) + k + shared; }";
    let second = "struct s { struct s *next; int n; }; struct own { long l; }; static int k = 10; int shared = 100; \
                  int get(struct s *p) { return p->next->n + k + sizeof(struct own); }";
    assert_eq!(interpret(&[first, second], &Target::X86_64, Dialect::default(), Limits::default()), returns(121));
}

#[test]
fn abort_is_a_defined_end() {
    assert_eq!(outcome("printf(\"a\"); abort();"), Outcome::Defined { stdout: b"a".into(), exit: Exit::Abort });
}

#[test]
fn each_limit_ends_a_run() {
    let limits = Limits { steps: 1_000_000, memory: 1 << 20, output: 100, ..Limits::default() };
    assert_eq!(outcome_with("for (;;);", &[], limits), Outcome::Endless);
    assert_unsupported(outcome_with("for (;;) malloc(100);", &[], limits), "memory");
    assert_unsupported(outcome_with("char a[1L << 39]; @", &[], limits), "memory");
    assert_unsupported(outcome_with("for (;;) printf(\"a\");", &[], limits), "output");
    assert_unsupported(outcome_with("return main();", &[], limits), "depth");
}

#[test]
fn a_run_can_be_cancelled() {
    let polls = Cell::new(0);
    let is_cancelled = || polls.replace(polls.get() + 1) == 2;
    assert_unsupported(
        outcome_with("for (;;);", &[], Limits { is_cancelled: Some(&is_cancelled), ..Limits::default() }),
        "cancelled",
    );
}

#[test]
fn a_target_that_is_not_modelled_says_so() {
    assert!(Target::from_macros("#define __H8300__ 1\n#define __SIZEOF_INT__ 2\n").unwrap_err().why.contains("x86_64"));
}

#[test]
fn a_bit_int_is_not_promoted_and_ranks_by_its_width() {
    assert_eq!(outcome("unsigned _BitInt(3) x = 6; return x + x;"), returns(4));
    assert_eq!(outcome("unsigned _BitInt(3) x = 6; return x + 6;"), returns(12));
    assert_eq!(outcome("static unsigned _BitInt(3) x = 6; x += 3; return ~x;"), returns(6));
    assert_eq!(outcome("unsigned _BitInt(32) x = 1; _BitInt(33) y = -1; return (x > -1) + 2 * (y < 1U);"), returns(2));
    for text in ["_BitInt(9) x; &x;", "_BitInt(9) a[2];", "struct { _BitInt(9) m; } s;", "_BitInt(129) x;"] {
        assert_unsupported(outcome(text), "`_BitInt`");
    }
}

#[test]
fn a_session_keeps_the_state_of_calls_that_return_and_fills_open_constants() {
    let text = "int total; int add(int x) { total++; if (x < 0) return 1; return total += 12 / x; }
        long open(long x) { return x - __firstbug_open(7); }";
    let units = [syntax::parse(text).unwrap()];
    let program = check(&units);
    let choose = |number: u32, left: i128, _| left - i128::from(number);
    let mut session = Session::start(&program, Limits::default(), Some(&choose)).unwrap();
    assert_eq!(session.call("add", &[3], 100).unwrap().0, 5);
    let halt = session.call("add", &[0], 100).unwrap_err();
    assert_eq!((halt.rule, halt.expr.unwrap().to_string()), (Some(Rule::DivisionByZero), "12 / x".into()));
    assert!(session.call("add", &[1], 2).unwrap_err().is_endless);
    assert_eq!(session.call("add", &[12], 100).unwrap().0, 7);

    let before = session.coverage("open");
    session.call("add", &[-1], 100).unwrap();
    assert!(before < session.coverage("open"));
    assert_eq!(session.call("open", &[1 << 40], 100).unwrap().0, 7);
}

#[test]
fn the_type_of_a_stepped_bit_field_is_in_doubt_only_where_compilers_differ() {
    let with_fields = |body: &str| outcome(&format!("struct {{ unsigned u : 3; int i : 3; }} s; @ {body}"));
    assert_unsupported(with_fields("return s.u-- <= -4;"), "postfix");
    assert_eq!(with_fields("s.u--; return (--s.u <= -4) + (s.i-- <= -4);"), returns(0));
}
