use serde_json::{Value, json};

use crate::sandbox::{HELLO, Sandbox, case, fault, project, triggering};

fn check(sandbox: &Sandbox, program: &str, flags: &str) -> Value {
    let ran = sandbox.write("p.c", program).firstbug(&format!("check p.c --json {flags}"));
    let result = ran.json();
    let is_bug = !["pass", "skipped", "inconclusive"].contains(&result["verdict"].as_str().unwrap());
    ran.exits(is_bug.into());
    assert_eq!((sandbox.processes(), sandbox.path("tmp").read_dir().unwrap().count()), (0, 0));
    result
}

#[track_caller]
fn is_no_bug(result: Value, verdict: &str, reason: &str) {
    assert!(result["verdict"] == verdict && result["reason"].as_str().unwrap_or("").contains(reason), "{result}");
}

#[test]
fn each_real_fault_gets_its_verdict_and_its_compiler() {
    let clang = ["clang -O0", "clang -O1", "clang -O2", "clang -O3", "clang -Os"];
    for (name, flags, verdict, failing) in [
        ("gcc-loop-distribution-reorders-clear", "", "wrong-code", &["gcc -O3", "gcc -Os"][..]),
        ("gcc-multiply-into-unsigned-max", "", "wrong-code", &["gcc -O1", "gcc -O2", "gcc -O3", "gcc -Os"]),
        ("gcc-trip-count-endless-loop", "--set limits.run=200ms", "wrong-code", &["gcc -O2", "gcc -O3"]),
        ("gcc-narrowed-minimum", "", "wrong-code", &["gcc -O0", "gcc -O1", "gcc -O2", "gcc -O3", "gcc -Os"]),
        ("gcc-clamp-with-crossed-bounds", "", "wrong-code", &["gcc -O1"]),
        ("gcc-copy-zero-or-one-byte", "", "wrong-code", &["gcc -O2", "gcc -O3"]),
        ("gcc-ice-vectorized-pointer-sum", "", "crash", &["gcc -O2", "gcc -O3"]),
        ("clang-indvars-drops-loop-exit", "", "wrong-code", &["clang -Os"]),
        ("clang-gvn-stale-load", "", "wrong-code", &["clang -Os"]),
        ("clang-ice-canonicalize", "", "crash", &clang),
        ("clang-hang-nested-countdown", "--cc 'clang-16 -O3' --compile-limit 1s", "compile-hang", &["clang-16 -O3"]),
    ] {
        let result = check(&Sandbox::new(), &fault(name), flags);
        assert_eq!((&result["verdict"], &result["failing"]), (&json!(verdict), &json!(failing)), "{name}");
        assert_eq!(result["bugs"].as_array().unwrap().len(), 1, "{name}");
    }
}

/// The interpreter does not run this, so the compilers have to vote.
const UNSUPPORTED: &str = "__asm__(\"nop\");";

fn with_main(body: &str) -> String {
    format!("#include <stdio.h>\nint main(void) {{ {body} }}\n")
}

#[test]
fn a_faulty_program_is_never_a_bug_with_the_interpreter_or_without() {
    let flags = "--cc 'gcc -O0' --cc 'gcc -O2' --cc 'clang -O0' --set limits.run=200ms";
    let overflows = "volatile int big = 2147483647; int x = big; printf(\"%d\", x + 1 > x);";
    for (body, interpreted, voted) in [
        (overflows, "signed integer overflow", "undefined behaviour: signed integer overflow"),
        ("int a[4] = {1, 2, 3, 4}; volatile int i = 5; a[i] = 1; printf(\"%d\", a[i] ^ a[i + 1]);", "bounds", ""),
        ("int i = 1; i = i++ + ++i; printf(\"%d %d\", i++, i++);", "unsequenced", ""),
        ("printf(\"%d %d\", putchar('a'), putchar('b'));", "order of evaluation", "unspecified"),
        ("int local; printf(\"%p\", (void *)&local);", "address", "varies"),
        ("*(volatile int *)0 = 1;", "null pointer", "crashes"),
    ] {
        is_no_bug(check(&Sandbox::new(), &with_main(body), flags), "inconclusive", interpreted);
        let by_vote = check(&Sandbox::new(), &with_main(&format!("{UNSUPPORTED} {body}")), flags);
        assert_eq!(by_vote["verified"], false);
        // Binaries may agree on what they read out of bounds.
        if !(interpreted == "bounds" && by_vote["verdict"] == "pass") {
            is_no_bug(by_vote, "inconclusive", voted);
        }
    }
    for (body, verdict, reason) in [
        ("int unset[8]; volatile int i = 3; printf(\"%d\", unset[i]);", "inconclusive", "uninitialised"),
        ("unsigned n = 1; while (n) n += 2;", "skipped", "does not end"),
        ("for (;;) puts(\"flood flood flood flood flood flood flood flood\");", "skipped", "does not end"),
        ("this is not C", "skipped", "no compiler accepts it: program.c:2:"),
        ("\n#error internal compiler error: in fold, at x.c:1\n", "skipped", "no compiler accepts it"),
        ("puts(__DATE__ __FILE__ + 11); return 3;", "pass", ""),
        ("void abort(void); abort();", "pass", ""),
    ] {
        is_no_bug(check(&Sandbox::new(), &with_main(body), flags), verdict, reason);
    }
}

#[test]
fn each_undefined_program_is_inconclusive_with_the_interpreters_reason_and_line() {
    let sandbox = Sandbox::new();
    for file in std::fs::read_dir(project("tests/undefined")).unwrap() {
        let result = check(&sandbox, &std::fs::read_to_string(file.unwrap().path()).unwrap(), "--cc 'gcc -O2'");
        let stop = sandbox.firstbug("interpret p.c --json").json();
        is_no_bug(
            result,
            "inconclusive",
            &format!("{}: program.c:{}: ", stop["reason"].as_str().unwrap(), stop["line"]),
        );
    }
    let run = "run out --seeds 1311854514 --csmith-args '--bitfields --packed-struct' --cc 'gcc -O1'";
    assert!(sandbox.firstbug(run).exits(0).stdout.contains("aliasing"));
}

#[test]
fn an_undefined_program_can_still_crash_a_compiler() {
    let program = fault("clang-ice-canonicalize").replace("  printf(", "  *(volatile int *)0 = 1;\n  printf(");
    let result = check(&Sandbox::new(), &program, "--cc clang");
    assert_eq!((&result["verdict"], &result["verified"]), (&json!("crash"), &json!(false)));
}

#[test]
fn one_family_is_enough_if_some_level_gives_the_interpreters_answer() {
    let sandbox = Sandbox::new();
    let alone = "--cc 'gcc -O2' --set 'references=[\"gcc\"]'";
    is_no_bug(
        check(&sandbox, &fault("gcc-narrowed-minimum"), alone),
        "inconclusive",
        "no build gives the interpreter's",
    );
    let ran = sandbox.write("in/a.c", fault("gcc-narrowed-minimum")).firstbug(&format!("run out --corpus in {alone}"));
    assert!(ran.exits(0).stderr.contains("warning: at position 1") && sandbox.path("out/inconclusive/1.c").exists());

    // Only -Os is right, and nobody asked for it.
    sandbox.faulty_compiler("case \"$*\" in *-Os* | *' -E '*) ;; *) sed -i 's/= 1/= 2/' program.c ;; esac");
    let result = check(&sandbox, &triggering(), "--cc './faulty -O0' --set 'references=[\"./faulty\"]'");
    assert_eq!((&result["verdict"], &result["failing"]), (&json!("wrong-code"), &json!(["./faulty -O0"])));
}

#[test]
fn flags_that_define_more_are_honoured_for_those_who_have_them() {
    let sandbox = Sandbox::new();
    let wraps = with_main("volatile int big = 2147483647; printf(\"= 1 %d\", big + 1); /* TRIGGER */");
    assert_eq!(check(&sandbox, &wraps, "--cc 'gcc -O2 -fwrapv'")["verdict"], "pass");
    is_no_bug(check(&sandbox, &wraps, "--cc 'gcc -O2 -fwrapv' --cc 'gcc -O2'"), "inconclusive", "overflow");
    sandbox.faulty_compiler("sed -i 's/= 1/= 2/' program.c");
    assert_eq!(
        check(&sandbox, &wraps, "--cc './faulty -fwrapv' --cc ./faulty")["failing"],
        json!(["./faulty -fwrapv"])
    );
}

#[test]
fn a_program_that_asks_which_compiler_it_has_is_no_bug() {
    for (condition, cc) in
        [("defined __clang__", "clang"), ("defined __OPTIMIZE__", "gcc -O2"), ("__GNUC__ == 11", "gcc-11")]
    {
        let program = with_main(&format!("\n#if {condition}\nputs(\"other\");\n#endif\n"));
        is_no_bug(check(&Sandbox::new(), &program, &format!("--cc '{cc}'")), "inconclusive", "macros");
    }
}

#[test]
fn the_reference_is_built_only_where_the_interpreter_has_no_answer() {
    let sandbox = Sandbox::new();
    let shown = |program: &str| sandbox.write("p.c", program).firstbug("check p.c --cc 'clang -O1'").exits(0).stdout;
    let (verified, voted) = (shown(HELLO), shown(&with_main(UNSUPPORTED)));
    assert!(verified.contains("interpreter   defined") && !verified.contains("gcc -O0"), "{verified}");
    assert!(voted.contains("not verified") && voted.contains("gcc -O0"), "{voted}");
}

#[test]
fn what_the_flags_may_change_is_no_bug() {
    let program =
        "#include <stdio.h>\n#ifndef N\n#define N 1\n#endif\nint main(void) { printf(\"%d %d\", (char)200, N); }";
    is_no_bug(
        check(&Sandbox::new(), program, "--cc 'gcc -O2' --cc 'gcc -O2 -funsigned-char' --cc 'clang -O2 -DN=2'"),
        "pass",
        "",
    );
    let program =
        "#include <stdio.h>\nvolatile double v = 1e20;\nint main(void) { double b = v; printf(\"%g\", (b + 1) - b); }";
    is_no_bug(check(&Sandbox::new(), program, "--cc 'gcc -O2 -ffast-math'"), "inconclusive", "floating-point");
    let program = "int main(void) { long *p; int x; p = &x; return 0; }";
    is_no_bug(check(&Sandbox::new(), program, "--cc 'clang-19 -Werror'"), "pass", "");
    let program = "struct wide { int bits : 30; } w; int main(void) { return w.bits; }";
    is_no_bug(check(&Sandbox::new(), program, "--cc h8300-hms-gcc --compile-only"), "skipped", "too wide");
}

#[test]
fn cross_compilers_run_under_their_emulator() {
    let flags = format!("--config {}", project("configs/cross-qemu.toml"));
    let result = check(&Sandbox::new(), &fault("gcc-multiply-into-unsigned-max"), &flags);
    assert_eq!(result["failing"], json!(["aarch64-linux-gnu-gcc -O2"]), "{result}");
    Sandbox::new()
        .write("p.c", HELLO)
        .firstbug("check p.c --cc aarch64-linux-gnu-gcc")
        .refuses(&["emulator", "--compile-only"]);
}

#[test]
fn a_compiler_that_is_wrong_unoptimised_is_blamed_by_the_others() {
    let sandbox = Sandbox::new();
    sandbox.faulty_compiler("sed -i 's/= 1/= 2/' program.c");
    assert_eq!(
        check(&sandbox, &triggering(), "--cc './faulty -O0' --cc 'clang -O0'")["failing"],
        json!(["./faulty -O0"])
    );
}

#[test]
fn a_failure_must_show_again_and_keeps_its_rate() {
    let every = |period: u32| {
        let sandbox = Sandbox::new();
        let count = r#"n=$(cat "$here/n" 2>/dev/null || echo 0); echo $((n + 1)) >"$here/n""#;
        check(
            sandbox.faulty_compiler(&format!("{count}; [ $((n % {period})) = 0 ] && kill -SEGV $$")),
            &triggering(),
            "--cc ./faulty",
        )
    };
    is_no_bug(every(100), "inconclusive", "did not show again");
    let sometimes = every(2);
    assert_eq!((&sometimes["verdict"], &sometimes["bugs"][0]["rate"]), (&json!("crash"), &json!(0.5)));
}

#[test]
fn a_compiler_that_misbehaves_costs_one_bounded_job() {
    for (fault, verdict, reason) in [
        ("while :; do :; done", "compile-hang", ""),
        ("yes >&2", "inconclusive", "flooded"),
        ("exec tail /dev/zero", "compile-hang", ""),
        ("kill -KILL $$", "inconclusive", "SIGKILL"),
        ("echo 'gcc: fatal error: Killed signal terminated program cc1' >&2; exit 1", "inconclusive", "Killed"),
        ("sleep 1000", "inconclusive", "stalled"),
        ("setsid sleep 1000 & sleep 1000 &", "pass", ""),
    ] {
        let flags = "--cc ./faulty --compile-limit 1s --set limits.memory-mb=200";
        is_no_bug(check(Sandbox::new().faulty_compiler(fault), &triggering(), flags), verdict, reason);
    }
}

#[test]
fn a_bad_set_up_is_an_error_and_no_bug() {
    let sandbox = Sandbox::new();
    sandbox.write("p.c", HELLO);
    sandbox.firstbug("check p.c --cc 'gcc -fno-such-flag'").refuses(&["gcc -fno-such-flag", "Check its flags"]);
    sandbox.firstbug("check p.c --cc no-such-cc").refuses(&["no-such-cc", "install it"]);
    sandbox.firstbug("check p.c --cc 'gcc -o x'").refuses(&["leave out -o"]);
    sandbox.firstbug("check missing.c").refuses(&["missing.c"]);
    sandbox.write("firstbug.toml", "[limits]\ncompyle = '5s'\n").firstbug("check p.c").refuses(&[
        "firstbug.toml",
        "line 2",
        "compyle",
    ]);
}

#[test]
fn a_program_that_never_ends_is_still_compiled_everywhere() {
    let result = check(&Sandbox::new(), &case("crash-in-endless-program"), "--set limits.run=200ms");
    assert_eq!((&result["verdict"], &result["failing"]), (&json!("crash"), &json!(["gcc -O2", "gcc -O3"])));
}

#[test]
fn a_crash_after_a_verifiers_error_is_no_refusal() {
    let result = check(&Sandbox::new(), &case("loops"), "--cc 'gcc -O3 -fchecking -fdisable-tree-fixup_cfg2'");
    assert_eq!(result["verdict"], "crash");
}

#[test]
fn a_skip_quotes_the_line_that_explains_it() {
    let sandbox = Sandbox::new();
    is_no_bug(check(&sandbox, &case("missing-function"), "--cc gcc"), "skipped", "undefined reference to `absent'");
    is_no_bug(check(&sandbox, "#include <absent.h>\n", "--cc gcc"), "skipped", "absent.h: No such file");
    // One configuration that cannot be judged is enough.
    let wide = "struct wide { int bits : 30; } w; int main(void) { return w.bits; }";
    is_no_bug(check(&sandbox, wide, "--cc gcc --cc h8300-hms-gcc --compile-only"), "skipped", "exceeds its type");
}

#[test]
fn an_extension_is_a_bug_to_refuse_only_for_a_compiler_that_has_it() {
    let sandbox = Sandbox::new();
    is_no_bug(check(&sandbox, &case("gcc-only-extension"), "--cc 'clang -O2'"), "skipped", "nested functions");
    let builtin = "int main(void) {\n  __extension__ _Decimal32 tenth = 1;\n  return 0;\n}\n";
    is_no_bug(check(&sandbox, builtin, "--cc 'clang -O2'"), "skipped", "not standard C");
    sandbox.faulty_compiler("echo 'program.c:3:1: error: no' >&2; exit 1");
    let nested = format!("/* TRIGGER */\n{}", case("gcc-only-extension"));
    assert_eq!(check(&sandbox, &nested, "--cc ./faulty")["verdict"], "rejects");
}

#[test]
fn the_first_difference_is_shown() {
    let sandbox = Sandbox::new();
    let program = "#include <stdio.h>\nint main(void) { puts(\"same\\nsum = 1\\nend\"); } /* TRIGGER */";
    sandbox.faulty_compiler("sed -i 's/= 1/= 2/' program.c").write("p.c", program);
    let shown = sandbox.firstbug("check p.c --cc ./faulty").exits(1).stdout;
    assert!(["line 2", "sum = 1", "sum = 2"].iter().all(|words| shown.contains(words)), "{shown}");
}

#[test]
fn subtests_are_named_and_a_stated_result_that_nobody_gives_is_no_pass() {
    let sandbox = Sandbox::new();
    let program = "// firstbug-expect one: 1\n// firstbug-expect two: 2\n#include <stdio.h>\n\
                   int main(void) { printf(\"one: %d\\ntwo: %d\\n\", 1, 1 + 1); } /* TRIGGER */";
    sandbox.faulty_compiler("sed -i 's/1 + 1/3/' program.c");
    assert_eq!(check(&sandbox, program, "--cc ./faulty")["bugs"][0]["subtests"], json!(["two"]));
    is_no_bug(check(&sandbox, &program.replace("two: 2", "two: 5"), "--cc 'gcc -O1'"), "inconclusive", "expected");
}

#[test]
fn the_limits_of_this_machine_are_no_compilers_fault() {
    let sandbox = Sandbox::new();
    // No processor has both XOP and AVX-512ER.
    sandbox.write("p.c", HELLO).firstbug("check p.c --cc 'gcc -O3 -mxop -mavx512er'").refuses(&[
        "this processor lacks",
        "compile-only",
        "emulator",
    ]);
    let when_optimised =
        |code: &str| format!("int main(void) {{\n#if defined __OPTIMIZE__ && !defined __clang__\n{code}\n#endif\n}}\n");
    let rare = r#"asm volatile("vprotd $1, %xmm0, %xmm0; vexp2ps %zmm0, %zmm0");"#;
    is_no_bug(check(&sandbox, &when_optimised(rare), "--cc 'gcc -O1'"), "inconclusive", "processor lacks");
    let deep = "volatile char frame[100 << 20]; frame[0] = 1;";
    is_no_bug(check(&sandbox, &when_optimised(deep), "--cc 'gcc -O1'"), "inconclusive", "more stack");
    // A trap is an instruction that every processor has.
    sandbox.faulty_compiler("sed -i 's/printf(/__builtin_trap(); &/' program.c");
    assert_eq!(check(&sandbox, &triggering(), "--cc './faulty -msse3'")["verdict"], "wrong-code");
}

#[test]
fn a_sanitizer_that_does_not_work_is_named() {
    let sandbox = Sandbox::new();
    sandbox.script("bare", "case \"$*\" in *-fsanitize*) exit 1 ;; esac\nexec clang \"$@\"");
    sandbox.write("p.c", triggering()).faulty_compiler("sed -i 's/= 1/= 2/' program.c");
    let ran = sandbox.firstbug("check p.c --cc ./faulty --set 'references=[\"./bare\"]'");
    assert!(ran.stderr.contains("./bare -fsanitize=memory") && ran.stderr.contains("libclang-rt"), "{ran:?}");
}
