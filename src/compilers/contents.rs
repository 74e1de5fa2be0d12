//! Tells one build of the compilers from another, by the files that they are made of.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Configuration, SOURCE, Toolchain};
use crate::files::content_hash;
use crate::pattern;
use crate::process::{Job, Runner, RunnerPool};

const LIMIT: Duration = Duration::from_secs(10);

/// Equal for the same compilers, wherever they are installed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ContentsHash(String);

/// What changes when a file is written or replaced, and costs no reading.
#[derive(PartialEq)]
struct Stamp {
    file: (u64, u64),
    size: u64,
    modified: (i64, i64),
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let file = path.metadata().ok()?;
        Some(Self { file: (file.dev(), file.ino()), size: file.len(), modified: (file.mtime(), file.mtime_nsec()) })
    }
}

/// The drivers of the compilers under test, the scripts and plug-ins that their commands name, the programs that they start, such as
/// `cc1`, and the shared libraries of all these.
pub struct Contents {
    pub hash: ContentsHash,
    files: BTreeMap<PathBuf, Option<Stamp>>,
}

impl Contents {
    pub fn of(toolchain: &Toolchain, runners: &mut RunnerPool, memory: u64) -> Result<Self> {
        let under_test = toolchain.configurations.iter().filter(|one| one.under_test);
        let commands = Vec::from_iter(under_test.map(without_options).collect::<BTreeSet<_>>());
        let programs = runners.map(&commands, |runner, command| programs_of(runner, command, memory))?;
        let programs = Vec::from_iter(programs.into_iter().flatten().collect::<BTreeSet<_>>());
        let libraries = runners.map(&programs, |runner, program| libraries_of(runner, program, memory))?;
        // Stamps come before hashes, so that a change between the two is noticed.
        let stamped =
            programs.into_iter().chain(libraries.into_iter().flatten()).map(|file| (file.clone(), Stamp::of(&file)));
        let files: BTreeMap<_, _> = stamped.collect();
        let distinct =
            Vec::from_iter(files.keys().filter_map(|file| file.canonicalize().ok()).collect::<BTreeSet<_>>());
        let hashes: BTreeSet<_> = runners.map(&distinct, |_, file| Ok(content_hash(file).ok()))?.into_iter().collect();
        let all = serde_json::json!([hashes, toolchain.versions()]).to_string();
        Ok(Self { hash: ContentsHash(format!("{:016x}", xxhash_rust::xxh3::xxh3_64(all.as_bytes()))), files })
    }

    /// Whether any of the files has been touched since. It is cheap enough to ask after each test.
    pub fn may_have_changed(&self) -> bool {
        self.files.iter().any(|(file, stamp)| Stamp::of(file) != *stamp)
    }
}

/// Most configurations of one compiler differ only in options that cannot pick other files.
fn without_options(configuration: &Configuration) -> Vec<String> {
    configuration.argv.iter().filter(|word| !pattern!("^-(?:O|f[^/]*$)").is_match(word)).cloned().collect()
}

fn programs_of(runner: &mut Runner, command: &[String], memory: u64) -> Result<Vec<PathBuf>> {
    runner.start_afresh_with(SOURCE, b"")?;
    let dry_run = command.iter().cloned().chain(["-###", "-c", SOURCE].map(String::from)).collect();
    let log = runner.run(&Job::new(dry_run, LIMIT, memory))?.stderr;
    let started =
        log.lines().filter(|line| line.starts_with(' ')).filter_map(|line| shlex::split(line)?.into_iter().next());
    // Any other file among its words may be one that it writes to.
    let is_a_part = |(place, word): &(usize, &String)| {
        (*place <= 1 && word.starts_with('/'))
            || pattern!(r"^(?:@|-specs=)|\.so$").is_match(word)
            || which::which(word).is_ok()
    };
    let named =
        command.iter().enumerate().filter(is_a_part).filter_map(|(_, word)| Some(word[word.find('/')?..].to_owned()));
    Ok(named.chain(started).map(PathBuf::from).filter(|path| path.is_absolute() && path.is_file()).collect())
}

/// Without the system's own, which differ from one machine to the next and are no part of a compiler.
fn libraries_of(runner: &mut Runner, program: &Path, memory: u64) -> Result<Vec<PathBuf>> {
    let Ok(ldd) = which::which("ldd") else { return Ok(Vec::new()) };
    let argv = [ldd.as_path(), program].map(|path| path.to_string_lossy().into_owned());
    let listing = runner.run(&Job::new(argv.into(), LIMIT, memory))?.stdout;
    let is_the_systems = pattern!(
        r"^(?:/usr)?/lib(?:64|/[^/]+-linux-[^/]+)?/lib(?:c|m|dl|rt|pthread|stdc\+\+|gcc_s|z|zstd|lzma|xml2|icu\w+|tinfo|edit|bsd|md|ffi)\.so"
    );
    let found = pattern!(r"(?m)=> (/.*) \(0x").captures_iter(&listing).map(|found| found[1].to_owned());
    Ok(found.filter(|path| !is_the_systems.is_match(path)).map(PathBuf::from).collect())
}
