use super::*;

fn printed(source: &str) -> String {
    parse(source).unwrap().to_string()
}

#[test]
fn conventional_text_prints_as_it_was_written() {
    let source = r#"typedef int __attribute__((vector_size(16))) lanes;
#pragma pack(push, 1)
struct s {
  const char *name;
  unsigned : 0;
  int bits : 3;
};
#pragma pack(pop)
enum e { A, B = 4 };
static int (*const table[2])(int, ...) = {[1] = 0};
char *(*pick(void))[3];

__attribute__((noinline)) static long f(int n, lanes *__restrict v) {
  for (int i = 0, *p = &n; i < n; i++)
    if (!*p && (n & 1) == 0)
      continue;
    else if ((n = - -n)) {
      goto out;
    }
  switch (n) {
  case 1 ... 3:
  default:
    n -= (n + 1) * 2 - (n - 0xFFUL);
  }
  do
    n = n ?: (char)sizeof(struct s) << (n + 1);
  while (n--);
  __asm__ volatile("" : "+r"(n) : : "memory");
out:;
  const char *text = "a\n\"\0011";
  return (struct s){.bits = '\''}.bits, _Generic(n, int: 1.5f, default: v[0][1]);
}
"#;
    assert_eq!(printed(source), source);
}

#[test]
fn a_declaration_is_split_and_an_unnamed_type_gets_a_tag() {
    assert_eq!(printed("struct { int x; } a, *b;"), "struct unnamed_1 {\n  int x;\n} a;\nstruct unnamed_1 *b;\n");
}

#[test]
fn implicit_int_is_written_out() {
    assert_eq!(printed("a; f(x, y) char y; {}"), "int a;\n\nint f(x, y) int x; char y; {}\n");
}

#[test]
fn a_variable_hides_a_type_name_only_in_its_scope() {
    let unit = printed("typedef int t; void f(int t) { t * 2; } void g(void) { t * p; }");
    assert!(unit.contains("t * 2;") && unit.contains("t *p;"), "{unit}");
}

#[test]
fn an_else_stays_with_its_if() {
    let inner = Stmt::if_then(Expr::name("b"), Stmt::returning(Expr::int(-1)));
    let outer = Stmt::if_else(Expr::name("a"), inner, Expr::name("x").assign(Expr::int(2)));
    assert_eq!(outer.to_string(), "if (a) {\n  if (b)\n    return -1;\n} else\n  x = 2;");
}

const WITH_HEADER: &str = "# 1 \"a.c\"\n# 1 \"/usr/include/sys/x.h\" 1 3\ntypedef int t; typedef t u; int unused;\n\
                           # 7 \"a.c\" 2\nu x;\n";

#[test]
fn items_of_a_header_print_as_its_include_or_are_inlined() {
    let mut unit = parse(WITH_HEADER).unwrap();
    assert_eq!(unit.to_string(), "#include <sys/x.h>\n\nu x;\n");
    unit.inline_headers();
    assert_eq!(unit.to_string(), "typedef int t;\ntypedef t u;\nu x;\n");
}

#[test]
fn an_error_has_the_users_file_and_line() {
    let error = parse(format!("{WITH_HEADER}int y = ;")).unwrap_err();
    assert_eq!(error.to_string(), "a.c:8: expected an expression before `;`");
}

#[test]
fn an_expression_is_found_and_edited_by_its_id() {
    let mut unit = parse("int a; int b = 1 + 2 * 3;").unwrap();
    let id = ExprId { item: 1, index: 2 };
    assert_eq!(unit.expr(id).unwrap().to_string(), "2 * 3");
    unit.edit_expr(id, |expr| expr.replace_with(|old| old.cast(IntKind::Long))).unwrap();
    assert_eq!(unit.items[1].to_string(), "int b = 1 + (long)(2 * 3);");
    assert_eq!(unit.edit_expr(ExprId { item: 1, index: 9 }, |_| ()), None);
}

#[test]
fn deep_nesting_of_every_kind_is_an_error() {
    for (start, repeated) in [
        ("int x = ", "("),
        ("int x = ", "1 + "),
        ("int x = ", "- "),
        ("int x = a", "[0]"),
        ("int x = ", "{"),
        ("int ", "*"),
        ("int ", "("),
        ("int f", "(int"),
        ("", "struct {"),
        ("", "typeof("),
        ("void f() ", "{"),
        ("void f() {", "if (1) ; else "),
    ] {
        let error = parse(start.to_owned() + &repeated.repeat(20_000)).unwrap_err();
        assert!(error.message.contains("levels of nesting"), "{repeated}: {error}");
    }
}
