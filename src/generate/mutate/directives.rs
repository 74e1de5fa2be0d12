//! Reads what a test says of itself, above all its flags, in DejaGnu's directives or in lit's `RUN:` lines.

use super::flags::is_harmless;
use crate::pattern;

/// Their value is the next word, which would otherwise pass for a flag of its own.
const TAKING_A_WORD: [&str; 5] = ["-Xclang", "-mllvm", "-Xassembler", "-Xlinker", "-Xpreprocessor"];
/// Most of a flood of flags would cost a probe each, and the command line has a limit.
const MOST_FLAGS: usize = 64;

/// The harmless ones. Conditions on the target are ignored, as each compiler is asked which flags it accepts.
pub fn named_flags(text: &str) -> Vec<String> {
    let dejagnu = pattern!(r#"\{\s*dg-(?:additional-)?options\s+(?:\{\s*)?(?:"([^"\n]*)"|([^"{}\n]*))"#);
    let lists = dejagnu.captures_iter(text).filter_map(|found| Some(found.get(1).or(found.get(2))?.as_str()));
    let mut flags: Vec<String> = Vec::new();
    for flag in lists.chain(compile_command(text).as_deref()).flat_map(flags_among) {
        if is_harmless(&flag) && flags.len() < MOST_FLAGS {
            // The last of two opposite flags wins.
            flags.retain(|earlier| *earlier != flag);
            flags.push(flag);
        }
    }
    flags
}

pub fn expects_error(text: &str) -> bool {
    pattern!("dg-error|expected-error").is_match(text)
}

/// The first `RUN:` command that calls a compiler, up to its pipe. Later ones are other ways to compile the same file.
fn compile_command(text: &str) -> Option<String> {
    let lines = pattern!(r"(?m)RUN:(.*)$").captures_iter(text).map(|found| format!("{}\n", found[1].trim_end()));
    let script = lines.collect::<String>().replace("\\\n", " ");
    let command = script.lines().find(|line| pattern!("clang|%g?cc").is_match(line))?;
    Some(command.split(['|', '&', ';']).next()?.replace("*/", ""))
}

/// Each flag as one word.
fn flags_among(list: &str) -> Vec<String> {
    let (mut words, mut flags) = (list.split_whitespace(), Vec::new());
    while let Some(word) = words.next() {
        match word {
            "--param" => flags.extend(words.next().map(|value| format!("--param={value}"))),
            "-D" | "-U" => flags.extend(words.next().map(|value| format!("{word}{value}"))),
            "-target-feature" => flags.extend(words.next().and_then(|on| Some(format!("-m{}", on.strip_prefix('+')?)))),
            _ if TAKING_A_WORD.contains(&word) => drop(words.next()),
            _ => flags.push(word.into()),
        }
    }
    flags
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dejagnu_names_flags_in_quotes_or_in_braces() {
        let text = r#"/* { dg-options "-O2 --param max-unroll-times=4 -fdump-tree-all" { target lp64 } } */
            // { dg-additional-options { -mavx2 -D N=3 } }
            /* { dg-additional-options -fwrapv } */ /* { dg-final { scan-assembler "-ftrapv" } } */"#;
        assert_eq!(named_flags(text), ["-O2", "--param=max-unroll-times=4", "-mavx2", "-DN=3", "-fwrapv"]);
    }

    #[test]
    fn lit_names_flags_in_its_first_compile_command() {
        let text = "// RUN: rm -f %t\n// RUN: %clang_cc1 -O1 -mllvm -fwrapv \\\n// RUN:  -target-feature +avx %s -o - \
                    | FileCheck -DX=1 %s\n// RUN: %clang -O3 %s\n";
        assert_eq!(named_flags(text), ["-O1", "-mavx"]);
    }
}
