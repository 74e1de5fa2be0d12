//! Programs from a folder of C files.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::{DirEntry, WalkDir};

use super::{Checksums, Fetched, Generator};
use crate::config::CAMPAIGN_LOCK;
use crate::model::{Origin, Program, Shard, counted};
use crate::process::Runner;

const LARGEST_PROGRAM: u64 = 256 << 20;

pub struct Corpus {
    folder: PathBuf,
    names: Vec<String>,
    shard: Shard,
    /// Of the names and sizes.
    fingerprint: u64,
    checksums: Checksums,
}

/// The `.c` files below a folder, by their paths within it, sorted. Hidden files and campaigns are passed over.
pub fn c_files(folder: &Path) -> Result<Vec<String>> {
    ensure!(folder.is_dir(), "{} is not a folder: give a folder of C files", folder.display());
    let is_wanted = |entry: &DirEntry| {
        let is_campaign = entry.file_type().is_dir() && entry.path().join(CAMPAIGN_LOCK).exists();
        entry.depth() == 0 || !(entry.file_name().as_encoded_bytes().starts_with(b".") || is_campaign)
    };
    let mut names = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).into_iter().filter_entry(is_wanted) {
        let entry = entry.with_context(|| format!("cannot list {}", folder.display()))?;
        if entry.file_type().is_file()
            && entry.path().extension().is_some_and(|ending| ending.eq_ignore_ascii_case("c"))
        {
            let name = entry.path().strip_prefix(folder)?.to_str();
            let name = name.filter(|name| !name.contains(char::is_control) && name.trim() == *name);
            names.push(
                name.with_context(|| format!("{:?} cannot be a test's name: rename it in plain UTF-8", entry.path()))?
                    .into(),
            );
        }
    }
    names.sort_unstable();
    Ok(names)
}

pub fn read_program(path: &Path) -> Result<Program> {
    let size = path.metadata().with_context(|| format!("cannot read {}", path.display()))?.len();
    ensure!(size <= LARGEST_PROGRAM, "{} is larger than the limit of {} MB", path.display(), LARGEST_PROGRAM >> 20);
    let text = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let folder = std::path::absolute(path)?.with_file_name("");
    let has_own_header = Program::included(&text).any(|name| folder.join(name).is_file());
    Ok(Program { include: if has_own_header { vec![folder] } else { Vec::new() }, text, ..Program::default() })
}

/// Whether the program needs a `csmith.h` that it does not bring along.
pub fn includes_csmith_header(program: &Program) -> bool {
    Program::included(&program.text).any(|name| name == "csmith.h")
        && !program.include.iter().any(|folder| folder.join("csmith.h").is_file())
}

/// Copies the headers that `text`, which is in `within`, finds in the include folders, and theirs in turn.
pub fn copy_headers(text: &[u8], within: &Path, include: &[PathBuf], to: &Path) -> Result<()> {
    for name in Program::included(text) {
        let names = [within.join(name), name.into()];
        let mut places = names.iter().flat_map(|name| include.iter().map(move |folder| (name, folder.join(name))));
        let Some((name, from)) = places.find(|(_, from)| from.is_file()) else { continue };
        let stays_inside = name.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        if stays_inside && !to.join(name).exists() {
            let header = std::fs::read(from)?;
            std::fs::create_dir_all(to.join(name).with_file_name(""))?;
            std::fs::write(to.join(name), &header)?;
            copy_headers(&header, &name.with_file_name(""), include, to)?;
        }
    }
    Ok(())
}

impl Corpus {
    pub fn open(folder: &Path, shard: Shard) -> Result<Self> {
        let names = c_files(folder)?;
        ensure!(!names.is_empty(), "{} holds no .c file: give a folder of C files", folder.display());
        let mut hasher = xxhash_rust::xxh3::Xxh3::new();
        for name in &names {
            hasher.update(format!("{name}\0{}\0", folder.join(name).metadata()?.len()).as_bytes());
        }
        Ok(Self {
            folder: folder.canonicalize()?,
            names,
            shard,
            fingerprint: hasher.digest(),
            checksums: Checksums::read(folder)?,
        })
    }
}

impl Generator for Corpus {
    fn size(&self) -> Option<u64> {
        Some(self.shard.share_of(self.names.len() as u64))
    }

    fn origin(&self, index: u64) -> Origin {
        Origin::File(self.names[self.shard.place(index) as usize].clone())
    }

    fn fetch(&self, _: &mut Runner, origin: &Origin) -> Result<Fetched> {
        let program = read_program(&self.folder.join(origin.name()))?;
        Ok(Ok(Program { known: self.checksums.known(&origin.name(), &program.text), ..program }))
    }

    fn is_costly(&self) -> bool {
        false
    }

    /// Judged by a spread of its files, to keep the start quick.
    fn includes_csmith_header(&self) -> bool {
        let mut sample = self.names.iter().step_by(self.names.len().div_ceil(200));
        sample.any(|name| read_program(&self.folder.join(name)).is_ok_and(|program| includes_csmith_header(&program)))
    }

    fn identity(&self) -> BTreeMap<String, String> {
        let files = counted(self.names.len(), "file");
        BTreeMap::from([(
            "programs".into(),
            format!("a corpus of {files}, names and sizes {:08x}", self.fingerprint as u32),
        )])
    }
}
