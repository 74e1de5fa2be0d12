//! What the checker refuses.

use super::*;

fn strictly(text: &str) -> Result<(), CheckError> {
    let units = [syntax::parse(program(text)).unwrap()];
    Program::check_strictly(&units, &Target::X86_64, Dialect::default()).map(drop)
}

pub const INVALID: &[(&str, &str)] = &[
    ("return x;", "not declared"),
    ("int x; int x;", "declared twice"),
    ("int x; long x; @", "two types"),
    ("int x = 1; int x = 2; @", "defined twice"),
    ("int x; static int x; @", "`static`"),
    ("int x; int y = x; @", "not constant"),
    ("int x; static int *p = &x;", "not constant"),
    ("struct s x;", "incomplete"),
    ("struct { int a, a; } s;", "one name"),
    ("struct { int a : 33; } s;", "width"),
    ("struct { int a : 3; } s; &s.a;", "bit-field"),
    ("struct { int a; } s; return s.b;", "no member"),
    ("struct { int a; } s; return s;", "cannot convert"),
    ("struct { int a; } s; if (s) {}", "scalar"),
    ("const int x = 1; x++;", "cannot be modified"),
    ("int a[1]; a = 0;", "cannot be modified"),
    ("1 = 2;", "lvalue"),
    ("int x; *x;", "pointer"),
    ("1.0 % 2;", "operands"),
    ("int *p; p + p;", "operands"),
    ("int a[-1];", "negative"),
    ("int a[1] = {[1] = 0};", "out of bounds"),
    ("void f(int); @ f();", "number of arguments"),
    ("void f(void) {} @ return f();", "`void`"),
    ("goto nowhere;", "not defined"),
    ("int n = 1; goto in; int a[n]; in:;", "variable length"),
    ("break;", "outside"),
    ("switch (1) { case 1: case 0 ... 2:; }", "one value"),
    ("_Static_assert(sizeof(long) == 4, \"\");", "assertion"),
];

#[test]
fn a_broken_constraint_is_named() {
    for (text, words) in INVALID {
        let error = strictly(text).unwrap_err();
        assert!(error.is_invalid && error.message.contains(words), "{text}: {error}");
        assert_unsupported(outcome(text), "invalid C");
    }
}

#[test]
fn old_c_runs_and_is_not_strictly_valid() {
    for (text, words) in [
        ("static x; @", "defaults to `int`"),
        ("int f(x) int x; { return x; } @", "old-style"),
        ("return abs(0);", "without a declaration"),
        ("int *p = 1;", "integer without a cast"),
        ("int x; long *p = &x;", "incompatible"),
        ("const int x = 0; int *p = &x;", "qualifier"),
        ("int f(void) { return; } @", "`return`"),
        ("int a[1] = {1, 2};", "too many"),
        ("void absent(void); int x; @ if (x) absent();", "`absent` is not defined"),
    ] {
        assert!(strictly(text).unwrap_err().message.contains(words), "{text}");
        assert_eq!(outcome(text), returns(0), "{text}");
    }
}

#[test]
fn modern_c_is_strictly_valid() {
    for text in rules::DEFINED {
        assert_eq!(strictly(text), Ok(()), "{text}");
    }
}
