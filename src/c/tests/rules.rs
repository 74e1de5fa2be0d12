//! Each rule, with programs that break it and near misses that do not.

use super::*;
use Rule::*;

pub const UNDEFINED: &[(Rule, &str)] = &[
    (Overflow, "int x = 2147483647; return x + 1;"),
    (Overflow, "unsigned short x = 65535; return x * x;"),
    (Overflow, "long x = -9223372036854775807L - 1; return x % -1;"),
    (Overflow, "__int128 x = (__int128)1 << 126; x += x;"),
    (Overflow, "typedef int v __attribute__((vector_size(8))); @ v a = {1, 2147483647}; a += 1;"),
    (Overflow, "_BitInt(3) x = -4; return -x;"),
    (Overflow, "_BitInt(65) x = (_BitInt(65))1 << 63; return x + x > 0;"),
    (ShiftCount, "unsigned _BitInt(3) x = 1; return x << 3;"),
    (ShiftCount, "long n = 1L << 32; return 1 << n;"),
    (ShiftOverflow, "int x = -1; return x << 1;"),
    (DivisionByZero, "return 1 % 0;"),
    (FloatToInteger, "double d = -1; return (unsigned)d;"),
    (NullPointer, "struct s { int a, b; } *p; @ return p->b;"),
    (NullPointer, "void (*f)(void) = 0; f();"),
    (Bounds, "int a[2][2] = {0}, i = 2; return a[0][i];"),
    (Bounds, "struct { int a[2], b; } s = {0}; return s.a[2];"),
    (Bounds, "int a[2], *p = a; p--;"),
    (Bounds, "int n = 3, a[n]; a[n] = 0;"),
    (Bounds, "char s[2] = \"ab\"; printf(\"%s\", s);"),
    (Lifetime, "int *f(void) { int x = 1; return &x; } @ return *f();"),
    (Lifetime, "int *p = malloc(4); free(p); free(p);"),
    (Lifetime, "int *p; { int x = 1; p = &x; goto out; } out: return *p;"),
    (Lifetime, "int *p = 0; for (int i = 0; i < 2; i++) { int x = 1; if (p) return *p; p = &x; }"),
    (Lifetime, "struct s { int a[1]; } f(void) { return (struct s){{1}}; } @ int *p = f().a; return *p;"),
    (Alignment, "char *p = malloc(8); *(int *)(p + 1) = 0;"),
    (Uninitialised, "int x; return x;"),
    (Uninitialised, "goto in; { int x = 1; in: return x; }"),
    (Uninitialised, "struct { int a : 3, b : 3; } s; s.a = 1; return s.b;"),
    (Uninitialised, "char *p = malloc(1); if (*p) return 1;"),
    (Padding, "struct { char a; int b; } s = {1, 2}; return ((char *)&s)[1];"),
    (Padding, "union { char a; int b; } u = {1}; return u.b;"),
    (InvalidBool, "_Bool b; memset(&b, 2, 1); return b;"),
    (Aliasing, "float f = 1; return *(int *)&f;"),
    (Aliasing, "long x = 1; return *(long long *)&x;"),
    (Aliasing, "void *p = malloc(4); *(float *)p = 0; return *(int *)p;"),
    (Restrict, "int f(int *restrict a, int *b) { *a = 1; return *b; } @ int x; return f(&x, &x);"),
    (Restrict, "int g; void f(int a[restrict]) { g = a[0]; } @ f(&g);"),
    (Const, "char *s = \"a\"; *s = 0;"),
    (Const, "struct { int a; const int b; } s = {0}; *(int *)&s.b = 1;"),
    (Unsequenced, "int i = 0; i = i++;"),
    (Unsequenced, "int i = 0; return i + i++;"),
    (Unsequenced, "int a[2] = {0}, i = 0; a[i] = i++;"),
    (Unsequenced, "int g; @ int *p = &g; return (*p = 1) + g;"),
    (Unsequenced, "int g; @ g += (g = 1, 2);"),
    (Unsequenced, "int i = 0; printf(\"%d %d\", i++, i);"),
    (EvaluationOrder, "int g; int f(void) { return ++g; } @ return f() - f();"),
    (EvaluationOrder, "int g; int f(void) { return ++g; } @ return g + f();"),
    (EvaluationOrder, "int g; int f(void) { return ++g; } @ int a[2] = {f(), f()}; return a[0];"),
    (EvaluationOrder, "return printf(\"a\") + printf(\"b\");"),
    (EvaluationOrder, "int i = 0; i++ + ({ goto out; 1; }); out: return i;"),
    (UnrelatedPointers, "int a, b; return &a < &b;"),
    (UnrelatedPointers, "int a, b; return &a - &b;"),
    (Address, "int a; printf(\"%p\", (void *)&a);"),
    (Address, "int a; return (long)&a >> 4;"),
    (Address, "int a, b; return &a + 1 == &b;"),
    (Address, "const char *a = \"x\", *b = \"x\"; return a == b;"),
    (NanSign, "union { double d; unsigned long n; } u = {0}; u.d /= u.d; printf(\"%lx\", u.n);"),
    (NanSign, "double z = 0; printf(\"%g\", __builtin_copysign(1, z / z));"),
    (LibraryResult, "printf(\"%d\", strcmp(\"a\", \"c\"));"),
    (Overlap, "char a[4] = {0}; memcpy(a, a + 1, 2);"),
    (Overlap, "struct s { int a[2]; }; union { struct s x; struct { int pad; struct s y; }; } u; @ u.y = u.x;"),
    (InvalidFree, "int x; free(&x);"),
    (CallType, "int f(long x) { return x; } @ return ((int (*)(int))f)(1);"),
    (CallType, "int f(x) long x; { return x; } @ return f(1);"),
    (MissingReturn, "int f(void) {} @ return f();"),
    (Unreachable, "__builtin_unreachable();"),
    (Unreachable, "_Noreturn void f(void) {} @ f();"),
    (ArrayLength, "int n = -1, a[n];"),
    (Argument, "printf(\"%ld\", 1);"),
    (Argument, "return __builtin_clz(0);"),
];

/// Each returns 7.
pub const DEFINED: &[&str] = &[
    "unsigned x = -1; signed char c = 127; c++; return x + 8 + (c + 128);",
    "return 0 ? 1 / 0 : 7;",
    "int a[2][2] = {{0}, {7}}; int *end = &a[1][2]; return end[-2];",
    "struct s { int n, a[1]; }; @ struct s *p = malloc(16); p->a[2] = 7; return p->a[2];",
    "int x; (void)x; struct { int a, b; } s, t; s.a = 7; t = s; return t.a;",
    "struct s { char a; int *b; } x, y; int n = 7; x.b = &n; \
     for (unsigned i = 0; i < sizeof x; i++) ((char *)&y)[i] = ((char *)&x)[i]; return *y.b;",
    "union { char a; int b; } u; @ return u.b + 7;",
    "union { float f; unsigned n; } u = {1}, *p = &u; return p->n >> 27;",
    "float f = 0; int n; memcpy(&n, &f, 4); return *(unsigned *)&n + 7;",
    "typedef int __attribute__((may_alias)) any; @ float f = 0; return *(any *)&f + 7;",
    "void *p = malloc(4); *(float *)p = 1; *(int *)p = 7; return *(int *)p;",
    "struct a { struct b { int x; } b; } s = {{7}}; return ((struct b *)&s)->x;",
    "int f(int *restrict a, int *restrict b) { return *a + *b; } @ int x = 3; return f(&x, &x) + 1;",
    "void g(int *restrict p) { ++*p; } \
     void f(int *restrict a, int *restrict b) { int *c = a; *c = 5; g(a); ++*a; *b = 0; } \
     @ int x[2]; f(x, x + 1); return x[0];",
    "int i = 5; i = (i++, i + 1); return i;",
    "int g; int f(int x) { g = 1; return x; } @ g = f(g++); g += f(6); return g;",
    "struct { int a : 3, b : 3; } s; @ return (s.a = 3) + (s.b = 3) + 1;",
    "int g = 3; int f(void) { int a[1] = {g}; return a[0]++; } @ return f() + f() + 1;",
    "int i = 0; return (i++ || i++) * 7;",
    "long a[2]; unsigned long n = (unsigned long)a; *(long *)(n + 8) = 7; return a[1] + n % 8;",
    "int a, b; return (&a != &b) + 6;",
    "double z = 0, n = z / z; return (n != n) + 6;",
    "return (strcmp(\"a\", \"c\") < 0) + 6;",
    "int f(void) {} @ f(); return 7;",
    "int f(void) { return 1 + ({ return 7; 2; }); } @ for (;;) ({ break; }); return f();",
    "int n = 0; again: { int a[++n]; a[n - 1] = n; if (n < 7) goto again; return a[6]; }",
    "struct s { int a[2]; }; union { struct s x; struct { int pad; struct s y; }; } u = {{{7}}}; \
     struct s f(void) { return u.x; } @ u.y = f(); return u.y.a[0];",
    "exit(263);",
];

#[test]
fn each_undefined_program_breaks_its_rule() {
    for (rule, text) in UNDEFINED {
        let outcome = outcome(text);
        assert!(matches!(&outcome, Outcome::Undefined(found) if found.rule == *rule), "{text}: {outcome:?}");
    }
    for rule in Rule::ALL {
        assert!(UNDEFINED.iter().any(|case| case.0 == *rule), "{rule:?} has no test");
    }
}

#[test]
fn near_misses_are_defined() {
    for text in DEFINED {
        assert_eq!(outcome(text), returns(7), "{text}");
    }
}

#[test]
fn what_is_in_doubt_is_unsupported() {
    for (text, words) in [
        ("int g; int f(void) { return ++g; } @ return f() + f();", "order"),
        ("int a, b; if ((long)&a < (long)&b) return 0;", "address"),
        ("struct a { int x; } a; struct b { int x; }; @ return ((struct b *)&a)->x;", "structure"),
        ("struct __attribute__((packed)) { int x; } s; @ int *p = &s.x; return *p;", "by chance"),
        ("double a = 0.1; return a * a - 0.01 > 0;", "fuse"),
        ("struct { unsigned long x : 40; } s; @ return s.x - 1 > 0;", "bit-field"),
        ("int rand(void); @ return rand();", "`rand`"),
        ("int x = 0; return __builtin_constant_p(x);", "constant_p"),
        ("int abs(); @ return abs(1.0L);", "another type"),
        ("__attribute__((const)) int putchar(int); @ putchar(1);", "promise"),
        ("asm(\"nop\");", "assembly"),
        ("__attribute__((constructor)) void f(void) {} @", "constructor"),
    ] {
        assert_unsupported(outcome(text), words);
    }
}

#[test]
fn flags_change_what_is_defined() {
    for (flag, text) in [
        ("-fwrapv", "int x = 2147483647; return (x + 1 < 0) + (-1 << 1) + 8;"),
        ("-fno-strict-aliasing", "int x = 7; return *(short *)&x;"),
        ("-funsigned-char", "char c = -1; return c / 36;"),
        ("-ffp-contract=off", "double a = 0.1; return a * a + 7;"),
    ] {
        assert_eq!(outcome_with(text, &[flag], Limits::default()), returns(7), "{flag}");
        assert_ne!(outcome(text), returns(7), "{flag}");
    }
}
