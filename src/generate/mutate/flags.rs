//! Which flags a mutant may have, and which of those leave it a program that can be run.
//!
//! These are lists of what is allowed. A flag that loads a plug-in, reads or writes a file, runs a program or changes
//! what the compiler prints is on none of them.

use crate::pattern;
use crate::pattern::capture;

/// The `-f` flags, without `no-` or a value, that change neither the meaning of a defined program nor how it links.
/// A `*` stands for any ending.
const NEUTRAL: &str = "tree-* ipa-* loop-* graphite* gcse* inline* early-inlining indirect-inlining partial-inlining \
    unroll-* peel-loops unswitch-loops split-loops split-paths split-wide-types* split-ivs-in-unroller \
    variable-expansion-in-unroller version-loops-for-strides move-loop-* predictive-commoning prefetch-loop-arrays \
    ivopts vect-cost-model simd-cost-model vectorize slp-vectorize schedule-* sched-pressure sched-spec* sched2-* \
    sched-stalled-* sched-interblock sel-sched-* selective-scheduling* modulo-sched* live-range-shrinkage ira-algorithm \
    ira-region ira-hoist-pressure ira-loop-pressure ira-share-* lra-remat rename-registers web tracer dce dse \
    cse-follow-jumps rerun-cse-after-loop forward-propagate thread-jumps if-conversion* crossjumping code-hoisting \
    expensive-optimizations guess-branch-probability optimize-sibling-calls optimize-strlen omit-frame-pointer \
    reorder-* toplevel-reorder ssa-* store-merging peephole* ree caller-saves combine-stack-adjustments compare-elim \
    cprop-registers shrink-wrap* branch-count-reg auto-inc-dec defer-pop hoist-adjacent-loads isolate-erroneous-paths-* \
    delete-null-pointer-checks delete-dead-exceptions aggressive-loop-optimizations jump-tables bit-tests \
    strict-aliasing strict-overflow wrapv conserve-stack stack-reuse var-tracking* keep-inline-functions \
    keep-static-* function-cse align-functions align-loops align-jumps align-labels harden-compares \
    harden-conditional-branches builtin* printf-return-value checking trivial-auto-var-init stack-protector* \
    stack-clash-protection zero-call-used-regs asynchronous-unwind-tables unwind-tables data-sections function-sections";

/// The `-f` flags that are harmless to compile with, and with which a mutant is not run.
const COMPILE_ONLY: &str = "tree-parallelize-loops loop-parallelize-all fast-math unsafe-math-optimizations \
    associative-math reciprocal-math finite-math-only signed-zeros trapping-math rounding-math signaling-nans math-errno \
    cx-limited-range cx-fortran-rules float-store excess-precision fp-contract fp-int-builtin-inexact \
    single-precision-constant trapv exceptions non-call-exceptions finite-loops allow-store-data-races openmp \
    openmp-simd openacc gnu-tm gnu89-inline common pic PIC pie PIE plt semantic-interposition visibility tls-model \
    whole-program short-enums short-wchar signed-char unsigned-char signed-bitfields unsigned-bitfields pack-struct \
    strict-volatile-bitfields sso-struct ms-extensions plan9-extensions lax-vector-conversions freestanding hosted \
    merge-all-constants section-anchors pcc-struct-return reg-struct-return instrument-functions split-stack \
    stack-check cf-protection patchable-function-entry live-patching sanitize sanitize-recover sanitize-coverage \
    sanitize-undefined-trap-on-error sanitize-address-use-after-scope analyzer blocks enable-matrix fixed-point";

/// Flags that send a compile through code which few tests reach. A mutant gets a few of them by chance.
pub const RARELY_USED: &str = "-g -g3 -fPIC -fnon-call-exceptions -fnon-call-exceptions -fexceptions -ftrapv -fwrapv \
    -ffast-math -frounding-math -fsignaling-nans -ffloat-store -fsanitize=undefined -fsanitize=address \
    -fsanitize=thread -fsanitize=memory -fsanitize=float-cast-overflow -fsanitize-coverage=trace-cmp -fanalyzer \
    -fanalyzer -fharden-compares -fharden-conditional-branches -ftrivial-auto-var-init=pattern \
    -ftrivial-auto-var-init=zero -fzero-call-used-regs=all -fstack-protector-all -fstack-clash-protection \
    -fstack-check=generic -finstrument-functions -fpack-struct -fshort-enums -fipa-pta \
    -floop-nest-optimize -fgraphite-identity -floop-parallelize-all -ftree-parallelize-loops=2 -fopenmp \
    -fselective-scheduling2 -fmodulo-sched -ftracer -funroll-all-loops -fno-vect-cost-model -ftree-vectorize \
    -fno-tree-dce -fno-tree-ccp -fno-tree-fre -fno-tree-forwprop -fno-tree-copy-prop -fno-tree-dominator-opts \
    -fno-tree-ter -fno-tree-sra -fno-early-inlining -fwhole-program -fsso-struct=big-endian -mx32 -m32 \
    -mfpmath=387 -mno-sse2 -mabi=ms -mcmodel=large -mstackrealign -fkeep-inline-functions -fschedule-insns -Ofast";

/// Flags that give x86 more instructions, each with its own code in a back end. No other target accepts them.
pub const PROCESSORS: &str = "-msse4.2 -mavx -mavx2 -mxop -mavx512f -mavx512f -mavx512vl -mavx512bw -mavx512dq \
    -mavx512vbmi2 -mavx512fp16 -march=sapphirerapids -march=skylake-avx512 -march=knl -march=znver2 -march=k8";

/// Whether it is one of the rarely used flags of which compilers refuse most pairs.
pub fn excludes_others(flag: &str) -> bool {
    pattern!("^-(?:fsanitize=(?:address|thread|memory)|mabi=|mcmodel=|mx?32)").is_match(flag)
}

fn is_listed(list: &str, flag: &str) -> bool {
    let name = capture(pattern!("^-f(?:no-)?([A-Za-z0-9-]+)(?:=[a-z0-9,:-]+)?$"), flag).unwrap_or_default();
    list.split(' ').any(|entry| entry.strip_suffix('*').map_or(entry == name, |start| name.starts_with(start)))
}

pub fn is_harmless(flag: &str) -> bool {
    let is_plain = pattern!(
        "^(?:-O(?:[0-3sgz]|fast)?|-ansi|-std=(?:c|gnu|iso9899:)[0-9x]+|-g(?:[0-3]|dwarf(?:-[2-5])?|ctf|btf)?\
         |--param=[a-z0-9-]+=[0-9]{1,9}|-[DU][A-Za-z_][A-Za-z0-9_]*(?:=[A-Za-z0-9_.+-]*)?)$"
    );
    // Nearly all that starts so describes the processor. These few do something else.
    let is_of_target = pattern!("^-m[a-z0-9][a-z0-9.-]*(?:=[a-z0-9_.,:+^-]+)?$").is_match(flag)
        && !pattern!("^-m(?:llvm|mlir|odule|link|ain-|eabi|thread-model|ulti|igrate|dump|debug|print)|file|help|=list")
            .is_match(flag);
    is_plain.is_match(flag) || is_of_target || is_listed(NEUTRAL, flag) || is_listed(COMPILE_ONLY, flag)
}

/// Whether a defined program does with this flag what the interpreter says, on any processor of the target.
pub fn is_neutral(flag: &str) -> bool {
    pattern!("^(?:-O[0-3sgz]?|-std=(?:c|gnu)(?:99|11|17)|-g[0-3]?|-[DU].*)$").is_match(flag)
        || (is_listed(NEUTRAL, flag) && !is_listed(COMPILE_ONLY, flag))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_flag_touches_a_file_or_a_program_or_the_output() {
        let harmful = "-fplugin=x.so -fplugin-arg-a-b -fpass-plugin=x -fdump-tree-all -fprofile-use -fprofile-arcs \
            -save-temps -o -S -E -c -MD -B. -specs=x -wrapper @file -I. -include -Wl,-x -Wa,-x -Werror -mllvm -flto \
            -fsanitize-blacklist=x -fsanitize-coverage-allowlist=x -fopt-info -fstack-usage -gsplit-dwarf --help \
            -fsched-verbose=9 -fdiagnostics-format=json -fsyntax-only -fcompare-debug -fmodules -mcpu=help -ftime-trace \
            -module-dependency-dir -march=../x -DX=$(x) -fuse-ld=x -ftree-pre=/x -fdisable-tree-ccp1 -f x.c";
        assert_eq!(harmful.split(' ').filter(|flag| is_harmless(flag)).collect::<Vec<_>>(), [""; 0]);
        assert!(RARELY_USED.split(' ').chain(PROCESSORS.split(' ')).all(is_harmless));
    }

    #[test]
    fn a_flag_that_changes_the_meaning_or_the_processor_is_not_neutral() {
        let others = "-Ofast -ffast-math -mavx512f -m32 -std=gnu89 -fshort-enums -ftree-parallelize-loops=2 -ftrapv";
        assert!(others.split(' ').all(|flag| is_harmless(flag) && !is_neutral(flag)));
        assert!(["-O2", "-fno-tree-pre", "-fvect-cost-model=cheap", "-std=gnu11"].into_iter().all(is_neutral));
    }
}
