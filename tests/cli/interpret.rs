use std::fmt::Write;
use std::fs;

use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox, fault, project};

fn answer(sandbox: &Sandbox, arguments: &str) -> Value {
    sandbox.firstbug(&format!("interpret --json {arguments}")).exits(0).json()
}

fn built_and_run(sandbox: &Sandbox, compiler: &str, file: &str) -> Ran {
    let capped = "timeout 60 prlimit --as=4000000000";
    sandbox.shell(&format!("{capped} {compiler} -w -I/usr/include/csmith {file} -o binary -lm && {capped} ./binary"))
}

#[track_caller]
fn assert_agrees(sandbox: &Sandbox, compiler: &str, file: &str) {
    let (ours, theirs) =
        (answer(sandbox, &format!("--cc '{compiler}' {file}")), built_and_run(sandbox, compiler, file));
    assert_eq!(ours["outcome"], "defined", "{compiler} {file}: {ours}");
    assert_eq!((&ours["stdout"], &ours["exit"]), (&json!(theirs.stdout), &json!(theirs.status)), "{compiler} {file}");
}

#[test]
fn each_undefined_program_is_stopped_at_its_rule_and_line() {
    let cases = [
        ("calls-in-either-order", "evaluation-order", 5),
        ("dead-local-address", "lifetime", 7),
        ("null-read", "null-pointer", 4),
        ("order-of-globals", "address", 4),
        ("restrict-overlaps", "restrict", 4),
        ("row-overrun", "bounds", 5),
        ("short-aliases-int", "aliasing", 4),
        ("sign-of-nan", "nan-sign", 3),
        ("union-member-pointers", "aliasing", 11),
        ("union-reads-padding", "padding", 6),
        ("writes-const", "const", 3),
    ];
    assert_eq!(fs::read_dir(project("tests/undefined")).unwrap().count(), cases.len());
    let sandbox = Sandbox::new();
    for (name, rule, line) in cases {
        sandbox.write("a.c", fs::read(project(&format!("tests/undefined/{name}.c"))).unwrap());
        let found = answer(&sandbox, "a.c");
        let found = json!([found["outcome"], found["rule"], found["file"], found["line"], found["stdout"]]);
        assert_eq!(found, json!(["undefined", rule, "a.c", line, null]), "{name}");
    }
    sandbox.firstbug("interpret a.c").refuses(&["a.c:3: undefined", "const"]);
}

#[test]
fn each_miscompiled_program_gets_its_right_answer() {
    let sandbox = Sandbox::new();
    for (name, checksum) in [
        ("clang-gvn-stale-load", "21"),
        ("clang-hang-nested-countdown", "D"),
        ("clang-ice-canonicalize", "DE7"),
        ("clang-indvars-drops-loop-exit", "E381"),
        ("gcc-clamp-with-crossed-bounds", "99"),
        ("gcc-copy-zero-or-one-byte", "7100"),
        ("gcc-ice-vectorized-pointer-sum", "A"),
        ("gcc-loop-distribution-reorders-clear", "5BB7"),
        ("gcc-multiply-into-unsigned-max", "30"),
        ("gcc-narrowed-minimum", "5"),
        ("gcc-trip-count-endless-loop", "1E"),
    ] {
        sandbox.write("a.c", fault(name));
        for compiler in ["gcc", "clang"] {
            let ran = sandbox.firstbug(&format!("interpret --cc {compiler} a.c")).exits(0);
            assert_eq!(ran.stdout, format!("checksum = {checksum}\n"), "{name}");
        }
    }
}

#[test]
fn ordinary_programs_print_what_their_binaries_do() {
    let sandbox = Sandbox::new();
    for entry in fs::read_dir(project("tests/defined")).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        sandbox.write(&name, fs::read(entry.path()).unwrap());
        assert_agrees(&sandbox, "gcc", &name);
        assert_agrees(&sandbox, "clang", &name);
    }
}

#[test]
fn csmiths_programs_get_their_checksums_unless_they_are_undefined() {
    let sandbox = Sandbox::new();
    for (options, compiler) in
        [("--seed 3", "gcc"), ("--seed 5 --max-funcs 3", "clang -O1"), ("--seed 6 --no-pointers", "gcc -O1")]
    {
        sandbox.shell(&format!("timeout 60 csmith {options} > a.c")).exits(0);
        assert_agrees(&sandbox, compiler, "a.c");
    }
    sandbox.shell("timeout 60 csmith --seed 1311854514 --bitfields --packed-struct > a.c").exits(0);
    assert_eq!(answer(&sandbox, "a.c")["rule"], "aliasing");
}

/// Random structures, and a `main` that prints their layouts as static assertions.
fn layouts() -> (String, String) {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let (mut records, mut prints) = (String::new(), String::new());
    for record in 0..150 {
        let mut members = String::new();
        let kind = if rng.random_ratio(1, 6) { "union" } else { "struct" };
        for member in 0..rng.random_range(1..7) {
            let &(ty, width) =
                [("char", 8), ("short", 16), ("int", 32), ("long", 32), ("long long", 64)].choose(&mut rng).unwrap();
            let _ = match rng.random_range(0..10) {
                0..4 => write!(members, "{ty} m{member} : {};", rng.random_range(1..=width)),
                4 => write!(members, "{ty} : {};", rng.random_range(0..=width) * rng.random_range(0..2)),
                5 => write!(members, "{} m{member};", ["double", "long double", "void *"].choose(&mut rng).unwrap()),
                6 => write!(
                    members,
                    "{ty} m{member} __attribute__(({}));",
                    ["packed", "aligned(8)"].choose(&mut rng).unwrap()
                ),
                7 if record > 0 => write!(members, "r{} m{member}[2];", rng.random_range(0..record)),
                _ => write!(members, "{ty} m{member};"),
            };
        }
        let pack = ["", "", "", "1", "2", "4"].choose(&mut rng).unwrap();
        let packed = if rng.random_ratio(1, 5) { "__attribute__((packed))" } else { "" };
        let _ =
            writeln!(records, "#pragma pack({pack})\ntypedef {kind} {packed} {{ {members} char last; }} r{record};");
        for fact in [
            format!("sizeof(r{record})"),
            format!("_Alignof(r{record})"),
            format!("__builtin_offsetof(r{record}, last)"),
        ] {
            let _ = writeln!(prints, r#"printf("_Static_assert({fact} == %d, \"\");\n", (int){fact});"#);
        }
    }
    (records, format!("int printf(const char *, ...);\nint main(void) {{\n{prints}}}\n"))
}

#[test]
fn structures_are_laid_out_as_each_target_does() {
    let (sandbox, (records, main)) = (Sandbox::new(), layouts());
    sandbox.write("a.c", format!("{records}{main}"));
    for compiler in ["gcc", "gcc -m32", "clang", "clang --target=i386-linux-gnu", "clang --target=aarch64-linux-gnu"] {
        let assertions = sandbox.firstbug(&format!("interpret --cc '{compiler}' a.c")).exits(0).stdout;
        sandbox.write("check.c", format!("{records}{assertions}"));
        sandbox.shell(&format!("timeout 60 {compiler} -w -fsyntax-only check.c")).exits(0);
    }
}

#[test]
fn the_target_and_the_flags_are_the_compilers() {
    let sandbox = Sandbox::new();
    sandbox.write("headers/n.h", "int n = BIG;\n").write("other.c", "int sign(void) { return (char)-1 < 0; }\n");
    sandbox.write(
        "a.c",
        "#include \"n.h\"\nint sign(void);\nint main(void) { return (n + 1 < 0) + 2 * sign() + 10 * sizeof(long); }\n",
    );
    let with = |flags: &str| answer(&sandbox, &format!("a.c other.c -Iheaders -DBIG=2147483647 {flags}"));
    assert_eq!(with("")["rule"], "overflow");
    assert_eq!(with("-fwrapv")["exit"], 83);
    assert_eq!(with("--cc 'gcc -m32 -fwrapv'")["exit"], 43);
    assert_eq!(with("--cc 'clang --target=aarch64-linux-gnu' -fwrapv")["exit"], 81);
    assert_eq!(with("-fshort-enums")["outcome"], "unsupported");
    assert_eq!(with("--cc 'clang --target=powerpc64-linux-gnu'")["outcome"], "unsupported");
}

#[test]
fn the_standard_headers_of_both_families_are_read() {
    let sandbox = Sandbox::new();
    let headers = "assert ctype errno float inttypes limits math setjmp signal stdarg \
        stdbool stddef stdio stdlib string time unistd";
    let includes: String = headers.split(' ').map(|header| format!("#include <{header}.h>\n")).collect();
    let main = "int main(void) { assert(!isnan(DBL_MAX)); fprintf(stdout, \"%\" PRId64, INT64_MIN); \
        putchar('!'); assert(false); }";
    sandbox.write("a.c", includes + main);
    for compiler in ["gcc", "gcc -O2 -D_GNU_SOURCE", "clang", "clang -O2 -std=c11"] {
        let found = answer(&sandbox, &format!("--cc '{compiler}' a.c"));
        assert_eq!(
            json!([found["stdout"], found["exit"]]),
            json!(["-9223372036854775808!", 134]),
            "{compiler}: {found}"
        );
    }
}

#[test]
fn what_cannot_be_run_is_said() {
    let sandbox = Sandbox::new();
    sandbox.write("endless.c", "int main(void) { for (;;); }").write("broken.c", "\nint main(void) { return }");
    sandbox.write("lonely.c", "#include \"absent.h\"\n");
    assert_eq!(answer(&sandbox, "endless.c --steps 1000")["outcome"], "endless");
    let broken = answer(&sandbox, "broken.c");
    assert_eq!(json!([broken["outcome"], broken["line"]]), json!(["unsupported", 2]));
    sandbox.firstbug("interpret --json lonely.c").refuses(&["absent.h"]);
    sandbox.firstbug("interpret --json absent.c").refuses(&["absent.c"]);
}
