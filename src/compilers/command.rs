//! Command lines: the user's, made independent of the working folder, and those that build a program.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

use super::Configuration;
use crate::pattern;

/// Every program is compiled under one name, so that no path reaches its output or a log.
pub const SOURCE: &str = "program.c";
pub const BINARY: &str = "./program";
pub const MATHS_LIBRARY: &str = "-lm";
pub const OBJECT: &str = "program.o";
/// The macro that picks one translation unit out of a source that has several.
pub const UNIT: &str = "FIRSTBUG_UNIT";

const INCLUDE_FLAGS: [&str; 4] = ["-isystem", "-idirafter", "-iquote", "-I"];
const OTHER_PATH_FLAGS: [&str; 10] =
    ["-include", "-imacros", "-isysroot", "--sysroot=", "--gcc-toolchain=", "-specs=", "-fplugin=", "-B", "-L", "@"];
const DIALECT_FLAGS: [&str; 7] = ["-D", "-U", "-std=", "-ansi", "-pedantic-errors", "-include", "-imacros"];

/// Words as a shell would need them written.
pub fn shell_words<Word: AsRef<str>>(words: &[Word]) -> String {
    let quote = |word: &str| {
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_=+/.,:@%".contains(letter);
        if !word.is_empty() && word.chars().all(is_plain) {
            word.to_owned()
        } else {
            format!("'{}'", word.replace('\'', r"'\''"))
        }
    };
    words.iter().map(|word| quote(word.as_ref())).collect::<Vec<_>>().join(" ")
}

/// Words for a reader on another machine: files by their last part, and no include folders.
pub fn portable(argv: &[String]) -> String {
    let is_include = |word: &str| INCLUDE_FLAGS.iter().any(|flag| word.starts_with(flag));
    let is_kept = |(place, word): &(usize, &String)| {
        !(is_include(word) || (word.starts_with('/') && *place > 0 && is_include(&argv[place - 1])))
    };
    let shorten = |(_, word): (usize, &String)| pattern!("^(-[A-Za-z-]+=?|@)?/.*/").replace(word, "$1").into_owned();
    shell_words(&argv.iter().enumerate().filter(is_kept).map(shorten).collect::<Vec<_>>())
}

/// Splits a command as a shell would, finds its program, and makes its paths absolute from `base`.
pub fn resolve(command: &str, base: &Path) -> Result<Vec<String>> {
    let mut words = shlex::split(command).with_context(|| format!("`{command}` has an unclosed quote"))?;
    ensure!(!words.is_empty(), "a command is empty: name a program, as in 'gcc -O2'");
    let base = std::env::current_dir()?.join(base);
    let program = which::which_in(&words[0], std::env::var_os("PATH"), &base)
        .map_err(|_| anyhow!("cannot find `{}`: install it, or give the path of an executable file", words[0]))?;
    words[0] = base.join(program).to_string_lossy().into_owned();
    for index in 1..words.len() {
        let word = &words[index];
        let path_flags = || INCLUDE_FLAGS.iter().chain(&OTHER_PATH_FLAGS);
        let follows_flag = path_flags().any(|flag| flag.trim_end_matches('=') == words[index - 1]);
        let flag = path_flags().copied().find(|flag| word.starts_with(flag)).unwrap_or("");
        let path = base.join(&word[flag.len()..]);
        // A bare word is a path if it plainly names a file, as in `sh wrapper.sh`.
        let is_file = !word.starts_with('-') && word.contains(['.', '/']) && path.is_file();
        if word.len() > flag.len() && (!flag.is_empty() || follows_flag || is_file) {
            words[index] = format!("{flag}{}", path.components().collect::<PathBuf>().display());
        }
    }
    Ok(words)
}

fn of_unit(file: &str, unit: usize) -> String {
    if unit == 1 { file.into() } else { file.replace('.', &format!("-{unit}.")) }
}

impl Configuration {
    /// The flags that start with one of `prefixes`, each joined with its value.
    fn flags_like(&self, prefixes: &[&'static str]) -> Vec<(&'static str, String)> {
        let mut words = self.argv.iter().skip(1);
        let mut found = Vec::new();
        while let Some(word) = words.next() {
            if let Some(prefix) = prefixes.iter().find(|prefix| word.starts_with(**prefix)) {
                let takes_next = word == prefix && !["-ansi", "-pedantic-errors"].contains(prefix);
                let value = if takes_next { words.next().map_or("", String::as_str) } else { &word[prefix.len()..] };
                found.push((*prefix, value.to_owned()));
            }
        }
        found
    }

    /// The flags that decide what the source means. Any compiler that it is compared with needs them too.
    pub fn source_flags(&self) -> Vec<String> {
        let flags = self.flags_like(&[&DIALECT_FLAGS[..], &INCLUDE_FLAGS].concat());
        flags.into_iter().map(|(flag, value)| format!("{flag}{value}")).collect()
    }

    /// Whether its flags may change which parts of a header count.
    pub fn has_dialect_flags(&self) -> bool {
        !self.flags_like(&DIALECT_FLAGS).is_empty()
    }

    /// The source flags, with this target's headers behind the other compiler's own.
    pub fn source_flags_for_another_target(&self) -> Vec<String> {
        let dialect = self.flags_like(&DIALECT_FLAGS).into_iter().map(|(flag, value)| format!("{flag}{value}"));
        dialect
            .chain(self.flags_like(&INCLUDE_FLAGS).into_iter().map(|(_, path)| format!("-idirafter{path}")))
            .collect()
    }

    /// Without those that pick this compiler's own parts, such as `-B`, which would run the same `cc1` again.
    pub fn flags_for_another_compiler(&self) -> Vec<String> {
        const OWN: [&str; 4] = ["-B", "-specs=", "--gcc-toolchain=", "-resource-dir"];
        let is_own = |pair: &&[String]| OWN.iter().any(|flag| pair[1].starts_with(flag) || pair[0] == *flag);
        self.argv.windows(2).filter(|pair| !is_own(pair)).map(|pair| pair[1].clone()).collect()
    }

    /// The compiler with the user's flags, ours, and the include folders.
    pub fn command(&self, include: &[PathBuf], rest: &[&str]) -> Vec<String> {
        let ours = self.rules().quiet_flags(self.major_version()).into_iter().map(String::from);
        let include = include.iter().map(|folder| format!("-I{}", folder.display()));
        self.argv.iter().cloned().chain(ours).chain(include).chain(rest.iter().map(|word| (*word).to_owned())).collect()
    }

    /// The flag that ends the compile, and the file that it leaves.
    pub fn product(&self) -> (&'static str, &'static str) {
        if self.runs.is_none() && self.rules().writes_assembly() { ("-S", "program.s") } else { ("-c", OBJECT) }
    }

    pub fn compile_command(&self, include: &[PathBuf]) -> Vec<String> {
        self.compile_commands(include, SOURCE, 1).concat()
    }

    /// [`Configuration::command`] for one of a source's translation units, which count from 1.
    pub fn unit_command(&self, include: &[PathBuf], unit: usize, units: usize, rest: &[&str]) -> Vec<String> {
        if units == 1 {
            return self.command(include, rest);
        }
        self.command(include, &[&[format!("-D{UNIT}={unit}").as_str()], rest].concat())
    }

    /// One for each translation unit of the program in `source`.
    pub fn compile_commands(&self, include: &[PathBuf], source: &str, units: usize) -> Vec<Vec<String>> {
        let (stop, product) = self.product();
        let command = |unit| self.unit_command(include, unit, units, &[stop, source, "-o", &of_unit(product, unit)]);
        (1..=units).map(command).collect()
    }

    /// With `linker`, or else its own driver.
    pub fn link_command(&self, linker: Option<&[String]>, units: usize) -> Vec<String> {
        let own = [&self.argv[..], &[MATHS_LIBRARY.to_owned()]].concat();
        let words = linker.unwrap_or(&own);
        // Libraries must follow the object.
        let (driver, libraries) =
            words.split_at(words.iter().position(|word| word.starts_with("-l")).unwrap_or(words.len()));
        let objects: Vec<String> = (1..=units).map(|unit| of_unit(OBJECT, unit)).collect();
        [driver, &objects, &["-o", BINARY].map(String::from), libraries].concat()
    }

    pub fn run_command(&self) -> Vec<String> {
        self.runs.iter().flat_map(|runs| runs.emulator.clone()).chain([BINARY.to_owned()]).collect()
    }

    pub fn is_sanitized(&self) -> bool {
        self.argv.iter().any(|word| word.starts_with("-fsanitize"))
    }

    /// Whether its flags act at link time, so that the host's linker would build something else.
    pub fn needs_own_linker(&self) -> bool {
        const FLAGS: [&str; 13] = [
            "-flto",
            "-fsanitize",
            "-fprofile",
            "--coverage",
            "-static",
            "-Wl,",
            "-l",
            "-L",
            "-fopenmp",
            "-fuse-ld",
            "-pthread",
            "-Ofast",
            "-ffast-math",
        ];
        self.argv.iter().skip(1).any(|word| FLAGS.iter().any(|flag| word.starts_with(flag)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_become_absolute_and_other_words_stay() {
        let words =
            resolve("sh -Iinc -isystem 'my dir' --sysroot=root -O2 -mllvm -x -DA=b.c", Path::new("/base")).unwrap();
        assert_eq!(
            words[1..],
            ["-I/base/inc", "-isystem", "/base/my dir", "--sysroot=/base/root", "-O2", "-mllvm", "-x", "-DA=b.c"]
        );
    }

    #[test]
    fn a_portable_command_has_no_folders() {
        let argv =
            ["/my dir/bin/cc", "-O2", "-isystem", "/my dir/inc", "-I/x", "--sysroot=/my dir/root"].map(String::from);
        assert_eq!(portable(&argv), "cc -O2 --sysroot=root");
    }

    #[test]
    fn quoted_words_split_back() {
        let words = ["a b", "it's", "$(x)", "", "--target=m68k", "line\nbreak"];
        assert_eq!(shlex::split(&shell_words(&words)).unwrap(), words);
    }
}
