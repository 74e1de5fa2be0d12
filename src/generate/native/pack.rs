//! Writes many tests as one program, with the comments by which a campaign cuts one test out of it.

use std::fmt::Write;

use super::driver::{COUNTERS, ROW, SUM, call_and_observe, loop_up_to};
use super::literals::literal;
use super::platforms::Platforms;
use super::subtest::Subtest;
use crate::c::Target;
use crate::c::syntax::{BinaryOp, Expr, Stmt, UnaryOp};
use crate::config::NativeSettings;

const SECTION: &str = "// firstbug-section";
/// The interpreter's result must not depend on how much stack the caller has.
const STACK: usize = 8 << 20;

/// `main` is not optimised, so that it costs little to compile, no test is inlined into it, and no input is known.
const BEFORE_CALLS: &str = r#"int printf(const char *, ...);
int fflush(void *);

#ifdef __clang__
#define UNOPTIMISED __attribute__((optnone, noinline))
#else
#define UNOPTIMISED __attribute__((optimize("O0")))
#endif

UNOPTIMISED int report(const char *name, unsigned long long sum, unsigned long long expected) {
  printf("%s: %llX\n", name, sum);
  fflush(0);
  return sum != expected;
}

UNOPTIMISED int main(void) {
"#;

pub fn generate(seed: u64, settings: &NativeSettings) -> String {
    let platforms = Platforms::new(&settings.abis);
    let make = |number| Subtest::generate(seed, number, settings.theme, &platforms);
    let (mut definitions, mut calls) = (String::new(), String::new());
    stacker::grow(STACK, || {
        for test in (1..=settings.tests).filter_map(make) {
            let _ = write_definitions(&mut definitions, &test).and_then(|()| write_calls(&mut calls, &test));
        }
    });
    let locals = format!("  unsigned long long {SUM};\n  int failed = 0, {ROW}, {};\n", COUNTERS.join(", "));
    format!("{definitions}{SECTION}\n{BEFORE_CALLS}{locals}{calls}{SECTION}\n  return failed;\n}}\n")
}

fn table_name(test: &Subtest) -> String {
    format!("{}_inputs", test.draft.name)
}

fn write_definitions(out: &mut String, test: &Subtest) -> std::fmt::Result {
    let Subtest { draft, rows, expected } = test;
    let condition = draft.features.condition();
    writeln!(out, "{SECTION} {0}\n// firstbug-expect {0}: {expected:X}", draft.name)?;
    condition.iter().try_for_each(|condition| writeln!(out, "#if {condition}"))?;
    write!(out, "{}", draft.unit)?;
    if !draft.inputs.is_empty() {
        write!(out, "long long {}[][{}] = {{", table_name(test), draft.inputs.len())?;
        for (index, row) in rows.iter().enumerate() {
            for (column, &value) in row.iter().enumerate() {
                let before = if column > 0 {
                    ", "
                } else if index > 0 {
                    ", {"
                } else {
                    "{"
                };
                write!(out, "{before}{}", literal(value, &Target::X86_64))?;
            }
            out.push('}');
        }
        out.push_str("};\n");
    }
    writeln!(out, "{}", if condition.is_some() { "#endif\n" } else { "" })
}

fn write_calls(out: &mut String, test: &Subtest) -> std::fmt::Result {
    let Subtest { draft, rows, expected } = test;
    let (condition, table) = (draft.features.condition(), Expr::name(table_name(test)));
    let row = if rows.len() > 1 { Expr::name(ROW) } else { Expr::int(0) };
    let mut calls =
        call_and_observe(draft, |column| table.clone().at_index(row.clone()).at_index(Expr::int(column as i64)));
    if rows.len() > 1 {
        // The count follows the table, so that a reducer can delete any row.
        let [all, one] = [table.clone(), table.clone().at_index(Expr::int(0))].map(|of| of.unary(UnaryOp::SizeOf));
        let count = if draft.inputs.is_empty() { Expr::int(rows.len() as i64) } else { all.binary(BinaryOp::Div, one) };
        calls = vec![loop_up_to(ROW, count, calls)];
    }
    writeln!(out, "{SECTION} {}", draft.name)?;
    condition.iter().try_for_each(|condition| writeln!(out, "#if {condition}"))?;
    writeln!(out, "  {SUM} = 0;")?;
    for text in calls.iter().map(Stmt::to_string) {
        text.lines().try_for_each(|line| writeln!(out, "  {line}"))?;
    }
    if condition.is_some() {
        writeln!(out, "#else\n  {SUM} = 0x{expected:X}ULL;\n#endif")?;
    }
    writeln!(out, "  failed |= report(\"{}\", {SUM}, 0x{expected:X}ULL);", draft.name)
}
