//! Whether this machine's processor has the instructions that a configuration lets the compiler use.

/// Extensions that compilers use unasked. A compiler announces each by a macro, and Linux by a word in `/proc/cpuinfo`.
/// Those that only an intrinsic reaches are left out, so that `-march=skylake` works on any processor with AVX2.
const EXTENSIONS: [(&str, &str); 35] = [
    ("__SSE3__", "pni"),
    ("__SSSE3__", "ssse3"),
    ("__SSE4_1__", "sse4_1"),
    ("__SSE4_2__", "sse4_2"),
    ("__SSE4A__", "sse4a"),
    ("__POPCNT__", "popcnt"),
    ("__LZCNT__", "abm"),
    ("__MOVBE__", "movbe"),
    ("__BMI__", "bmi1"),
    ("__BMI2__", "bmi2"),
    ("__TBM__", "tbm"),
    ("__F16C__", "f16c"),
    ("__FMA__", "fma"),
    ("__FMA4__", "fma4"),
    ("__XOP__", "xop"),
    ("__GFNI__", "gfni"),
    ("__AVX__", "avx"),
    ("__AVX2__", "avx2"),
    ("__AVXVNNI__", "avx_vnni"),
    ("__AVX512F__", "avx512f"),
    ("__AVX512CD__", "avx512cd"),
    ("__AVX512BW__", "avx512bw"),
    ("__AVX512DQ__", "avx512dq"),
    ("__AVX512VL__", "avx512vl"),
    ("__AVX512ER__", "avx512er"),
    ("__AVX512VBMI__", "avx512vbmi"),
    ("__AVX512VBMI2__", "avx512_vbmi2"),
    ("__AVX512VNNI__", "avx512_vnni"),
    ("__AVX512BITALG__", "avx512_bitalg"),
    ("__AVX512VPOPCNTDQ__", "avx512_vpopcntdq"),
    ("__AVX512FP16__", "avx512_fp16"),
    ("__ARM_FEATURE_ATOMICS", "atomics"),
    ("__ARM_FEATURE_DOTPROD", "asimddp"),
    ("__ARM_FEATURE_SVE", "sve"),
    ("__ARM_FEATURE_SVE2", "sve2"),
];

fn symbol(extension: &str) -> String {
    format!("needs_{extension}_instructions")
}

/// C that defines a symbol for each extension that is turned on. Its object tells them, where running it might not.
pub fn declarations() -> String {
    EXTENSIONS
        .iter()
        .map(|(name, extension)| format!("#ifdef {name}\nint {} = 1;\n#endif\n", symbol(extension)))
        .collect()
}

/// The extensions that an object made from [`declarations`] needs, and that the processor lacks.
pub fn lacking(object: &[u8]) -> Vec<&'static str> {
    let processor = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let Some(present) = processor.lines().find(|line| line.starts_with("flags") || line.starts_with("Features")) else {
        return Vec::new();
    };
    let is_lacking = |extension: &&str| {
        memchr::memmem::find(object, symbol(extension).as_bytes()).is_some()
            && !present.split_whitespace().any(|word| word == *extension)
    };
    EXTENSIONS.iter().map(|(_, extension)| *extension).filter(is_lacking).collect()
}
