//! Programs from a folder of C files.

mod checksums;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};
use xxhash_rust::xxh3::Xxh3;

use super::mutate::FlagGiver;
use super::{Fetched, Generator, Identity, Kind, Properties, runtime};
use crate::case::{LARGEST_SOURCE, Origin, TestCase};
use crate::compilers::Toolchain;
use crate::config::{CAMPAIGN_LOCK, Config, Shard};
use crate::display::counted;
use crate::files::content_hash;
use crate::oracle::Reason;
use crate::process::Runner;

pub use checksums::{CHECKSUMS, Checksums};

pub const KIND: Kind = Kind {
    name: "corpus",
    open: |config, _| Ok(Box::new(Corpus::open(config)?)),
    provenance: |_, _, _| "a program from a corpus".into(),
    runtime: None,
};

struct Corpus {
    folder: PathBuf,
    names: Vec<String>,
    shard: Shard,
    /// Of the programs' names and sizes.
    outline: u64,
    /// Of the programs and their headers.
    contents: u64,
    checksums: Checksums,
    /// For the mutants among its files, once the compilers are known.
    flag_giver: Option<FlagGiver>,
}

/// The `.c` files below a folder, by their paths within it, sorted. Hidden files and campaigns are passed over.
pub fn c_files(folder: &Path) -> Result<Vec<String>> {
    files_ending_in("c", folder)
}

pub(super) fn files_ending_in(wanted: &str, folder: &Path) -> Result<Vec<String>> {
    ensure!(folder.is_dir(), "{} is not a folder: give a folder of C files", folder.display());
    let is_wanted = |entry: &DirEntry| {
        let is_campaign = entry.file_type().is_dir() && entry.path().join(CAMPAIGN_LOCK).exists();
        entry.depth() == 0 || !(entry.file_name().as_encoded_bytes().starts_with(b".") || is_campaign)
    };
    let mut names = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).into_iter().filter_entry(is_wanted) {
        let path = match entry {
            Ok(entry) if entry.file_type().is_file() => entry.into_path(),
            Ok(_) => continue,
            // A link that leads nowhere is a file that cannot be read.
            Err(error) => match error.path().filter(|path| path.is_symlink() && !path.exists()) {
                Some(link) if !link.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")) => {
                    link.into()
                }
                Some(_) => continue,
                None => return Err(error).with_context(|| format!("cannot list {}", folder.display())),
            },
        };
        if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case(wanted)) {
            let name = path.strip_prefix(folder)?.to_str();
            let name = name.filter(|name| !name.contains(char::is_control) && name.trim() == *name);
            names.push(
                name.with_context(|| format!("{path:?} cannot be a test's name: rename it in plain UTF-8"))?.into(),
            );
        }
    }
    names.sort_unstable();
    Ok(names)
}

impl Corpus {
    fn open(config: &Config) -> Result<Self> {
        let folder = config.corpus.as_deref().context("no corpus is named")?;
        let names = c_files(folder)?;
        ensure!(!names.is_empty(), "{} holds no .c file: give a folder of C files", folder.display());
        let measure = |name: &String| {
            let path = folder.join(name);
            let size = path.metadata().map_or(0, |file| file.len());
            (size, Some(&path).filter(|_| size <= LARGEST_SOURCE).and_then(|path| content_hash(path).ok()))
        };
        let measured: Vec<_> = names.par_iter().chain(&files_ending_in("h", folder)?).map(measure).collect();
        let (mut outline, mut contents) = (Xxh3::new(), Xxh3::new());
        names
            .iter()
            .zip(&measured)
            .for_each(|(name, (size, _))| outline.update(format!("{name}\0{size}\0").as_bytes()));
        measured.iter().for_each(|(_, hash)| contents.update(&hash.unwrap_or_default().to_le_bytes()));
        Ok(Self {
            folder: folder.canonicalize()?,
            names,
            shard: config.shard.unwrap_or_default(),
            outline: outline.digest(),
            contents: contents.digest(),
            checksums: Checksums::read(folder)?,
            flag_giver: None,
        })
    }

    fn read(&self, origin: &Origin) -> Fetched {
        match TestCase::read(origin.clone(), &self.folder.join(&origin.name)) {
            Ok(case) => Ok(TestCase { recorded: self.checksums.recorded(&origin.name, &case.source), ..case }),
            Err(error) => Err(Reason { summary: "its file cannot be used".into(), quote: Some(format!("{error:#}")) }),
        }
    }
}

impl Generator for Corpus {
    fn size(&self) -> Option<u64> {
        Some(self.shard.share_of(self.names.len() as u64))
    }

    fn origin(&self, index: u64) -> Origin {
        Origin::named(KIND.name, &self.names[self.shard.place(index) as usize])
    }

    fn fetch(&self, runner: &mut Runner, origin: &Origin) -> Result<Fetched> {
        // Skipping every program of a folder that has gone would end the campaign for good.
        ensure!(self.folder.is_dir(), "the corpus {} has gone", self.folder.display());
        match (self.read(origin), &self.flag_giver) {
            (Ok(case), Some(giver)) if case.mutant.is_some() => giver.with_named_flags(runner, case).map(Ok),
            (fetched, _) => Ok(fetched),
        }
    }

    fn properties(&self) -> Properties {
        Properties::default()
    }

    /// From a spread of its files, to keep the start quick.
    fn headers(&self) -> BTreeSet<String> {
        let sample = self.names.iter().step_by(self.names.len().div_ceil(200));
        let cases = sample.filter_map(|name| self.read(&Origin::named(KIND.name, name)).ok());
        cases.flat_map(|case| case.outside_headers()).collect()
    }

    fn identity(&self) -> Identity {
        let files = counted(self.names.len(), "file");
        Identity::from([
            ("programs".into(), format!("a corpus of {files}, names and sizes {:08x}", self.outline as u32)),
            ("the contents of the corpus".into(), format!("hash {:016x}", self.contents)),
        ])
    }

    fn settle(&mut self, config: &mut Config, toolchain: &Toolchain, _: &mut Runner) -> Result<()> {
        self.flag_giver = Some(FlagGiver::new(config, toolchain));
        config.corpus = Some(self.folder.clone());
        Ok(())
    }

    /// A distilled program has had this first look before, and was timed with it. Any other of the user's has not.
    fn allows_fast_path(&self, case: &TestCase) -> bool {
        case.recorded.is_some() && case.include.is_empty() && runtime::is_used_by(case)
    }
}
