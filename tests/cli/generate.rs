use crate::sandbox::{Ran, Sandbox};

const CAPPED: &str = "timeout 120 prlimit --cpu=60";

fn generated(sandbox: &Sandbox, arguments: &str) -> String {
    sandbox.firstbug(&format!("generate {arguments}")).exits(0).stdout
}

fn expected_output(pack: &str) -> String {
    pack.lines().filter_map(|line| Some(format!("{}\n", line.strip_prefix("// firstbug-expect ")?))).collect()
}

fn built_and_run(sandbox: &Sandbox, pack: &str, compiler: &str, emulator: &str) -> Ran {
    sandbox.write("pack.c", pack);
    sandbox.shell(&format!("{CAPPED} {compiler} -w pack.c -o pack && {CAPPED} {emulator} ./pack"))
}

#[track_caller]
fn assert_passes(sandbox: &Sandbox, pack: &str, compiler: &str, emulator: &str) {
    let ran = built_and_run(sandbox, pack, compiler, emulator).exits(0);
    assert_eq!((ran.stdout, &ran.stderr[..]), (expected_output(pack), ""), "{compiler}");
}

fn with_only(pack: &str, names: &[&str]) -> String {
    let mut is_kept = true;
    let keeps = |line: &&str| {
        if let Some(name) = line.strip_prefix("// firstbug-section") {
            is_kept = name.trim().is_empty() || names.contains(&name.trim());
        }
        is_kept
    };
    pack.split_inclusive('\n').filter(keeps).collect()
}

#[test]
fn a_pack_is_clean_under_the_sanitizers_and_in_the_interpreter() {
    let sandbox = Sandbox::new();
    let pack = generated(&sandbox, "--seed 1 --tests 200");
    assert_eq!(expected_output(&pack).lines().count(), 200);
    for compiler in ["gcc", "clang"] {
        assert_passes(
            &sandbox,
            &pack,
            &format!("{compiler} -fsanitize=undefined,address -fno-sanitize-recover=all"),
            "",
        );
    }
    assert_eq!(sandbox.firstbug("interpret --cc clang pack.c").exits(0).stdout, expected_output(&pack));
}

#[test]
fn a_pack_builds_with_compilers_that_lack_features() {
    let sandbox = Sandbox::new();
    let pack = generated(&sandbox, "--seed 2");
    assert_passes(&sandbox, &pack, "clang-19 -std=gnu23", "");
    assert_passes(&sandbox, &pack, "gcc-11 -std=gnu89", "");
    // Both of these miscompile or crash on some tests, so they only have to accept them.
    sandbox
        .shell(&format!("{CAPPED} tcc -w pack.c -o pack && {CAPPED} h8300-hms-gcc -w -fsyntax-only pack.c"))
        .exits(0);
}

#[test]
fn expected_results_hold_on_each_abi_that_is_named() {
    let sandbox = Sandbox::new();
    let pack = generated(&sandbox, "--seed 3 --set 'native.abis=[{}, {signed-char = false}, {long = 4}]'");
    assert_passes(&sandbox, &pack, "gcc", "");
    assert_passes(&sandbox, &pack, "aarch64-linux-gnu-gcc -static", "qemu-aarch64");
    assert_eq!(sandbox.firstbug("interpret --cc 'gcc -m32' pack.c").exits(0).stdout, expected_output(&pack));
}

#[test]
fn any_tests_can_be_cut_out_and_a_wrong_result_fails_after_all_have_run() {
    let sandbox = Sandbox::new();
    let pack = generated(&sandbox, "--seed 4 --tests 12");
    for names in [&[][..], &["t12"], &["t2", "t3", "t7"]] {
        let part = with_only(&pack, names);
        assert_eq!(expected_output(&part).lines().count(), names.len());
        assert_passes(&sandbox, &part, "gcc", "");
    }
    let ran = built_and_run(&sandbox, &pack.replacen("  sum = 0;", "  sum = 1;", 1), "gcc", "").exits(1);
    let expected = expected_output(&pack);
    assert_ne!(ran.lines()[0], expected.lines().next().unwrap());
    assert_eq!(ran.lines()[1..], expected.lines().skip(1).collect::<Vec<_>>());
}

#[test]
fn a_seed_gives_the_same_text_each_time_from_any_generator() {
    let sandbox = Sandbox::new();
    let pack = generated(&sandbox, "--seed 5 --theme memory");
    assert_eq!(pack, generated(&sandbox, "--seed 5 --generator native --set native.theme=memory"));
    assert_ne!(pack, generated(&sandbox, "--seed 6 --theme memory"));
    assert!(generated(&sandbox, "--seed 5 --generator csmith").contains("Seed:      5\n"));
    assert_eq!(generated(&sandbox, "--seed 5 --generator 'echo int x{seed}'"), "int x5\n");
}

#[test]
fn bad_settings_are_refused_with_their_cure() {
    let sandbox = Sandbox::new();
    sandbox.firstbug("generate --seed 1 --tests 0").refuses(&["native.tests", "from 1"]);
    sandbox.firstbug("generate --seed 1 --set 'native.abis=[{int = 3}]'").refuses(&["native.abis", "2 or 4"]);
    sandbox.firstbug("generate --seed 1 --generator csmith --tests 3").refuses(&["only to the native generator"]);
    sandbox.firstbug("generate --seed 1 --generator natiev").refuses(&["natiev", "{seed}"]);
}

#[test]
fn a_campaign_fits_its_packs_to_the_abis_of_its_compilers() {
    let sandbox = Sandbox::new();
    let compilers = "--cc 'gcc -O0' --cc 'gcc -O0 -funsigned-char'";
    sandbox.firstbug(&format!("run out --generator native --seeds 1-2 --set native.tests=80 {compilers}")).exits(0);
    assert_eq!(sandbox.status("out")["verdicts"]["pass"], 2);
}
