//! Folders of kept programs, each exactly as it was compiled.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::case::{Header, Origin, TestCase, copy_headers};

pub const EXAMPLES_OF_A_BUG: usize = 20;
/// Within an example's files: the headers that lay beside the source, and those of its include folders.
const BESIDE: &str = "beside";
const INCLUDE: &str = "include";

/// `FOLDER/POSITION.c` is the source. Its log and its headers are in `FOLDER-files/POSITION`.
#[derive(Clone)]
pub struct Examples {
    folder: PathBuf,
}

impl Examples {
    pub(super) fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    pub fn of_bug(bug_folder: &Path) -> Self {
        Self::new(bug_folder.join("examples"))
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    fn source(&self, position: u64) -> PathBuf {
        self.folder.join(format!("{position}.c"))
    }

    fn files(&self, position: u64) -> PathBuf {
        let mut folder = self.folder.clone().into_os_string();
        folder.push(format!("-files/{position}"));
        folder.into()
    }

    /// In rising order.
    pub fn positions(&self) -> Vec<u64> {
        let files = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|file| file.path());
        let mut positions: Vec<u64> = files.filter_map(|file| file.file_stem()?.to_str()?.parse().ok()).collect();
        positions.sort_unstable();
        positions
    }

    pub fn has(&self, position: u64) -> bool {
        self.source(position).exists()
    }

    /// Replaces whatever a killed run left under that position.
    pub fn keep(&self, position: u64, case: &TestCase, log: Option<&str>) -> Result<()> {
        let keep = || -> Result<()> {
            self.remove(position)?;
            let files = self.files(position);
            let write = |file: PathBuf, content: &[u8]| {
                fs::create_dir_all(file.with_file_name("")).and_then(|()| fs::write(file, content))
            };
            case.headers.iter().try_for_each(|header| write(files.join(BESIDE).join(&header.name), &header.text))?;
            copy_headers(&case.source, &case.include, &files.join(INCLUDE))?;
            log.map_or(Ok(()), |log| write(files.join("failure.log"), log.as_bytes()))?;
            Ok(write(self.source(position), &case.source)?)
        };
        keep().with_context(|| format!("cannot write to {}", self.folder.display()))
    }

    pub fn read(&self, position: u64, origin: &Origin) -> Result<TestCase> {
        let (path, files) = (self.source(position), std::path::absolute(self.files(position))?);
        let source = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let mut case = TestCase::new(origin.clone(), source);
        for file in fs::read_dir(files.join(BESIDE)).into_iter().flatten().flatten() {
            case.headers.push(Header { name: file.file_name().to_string_lossy().into(), text: fs::read(file.path())? });
        }
        case.include_if_used(files.join(INCLUDE));
        Ok(case)
    }

    pub fn copy(&self, position: u64, to: &Self, its_position: u64) -> Result<()> {
        to.remove(its_position)?;
        if self.files(position).exists() {
            crate::files::copy_folder(&self.files(position), &to.files(its_position), &[])?;
        }
        fs::create_dir_all(&to.folder)?;
        Ok(fs::copy(self.source(position), to.source(its_position)).map(drop)?)
    }

    pub fn remove(&self, position: u64) -> Result<()> {
        if self.has(position) {
            fs::remove_file(self.source(position))?;
        }
        if self.files(position).exists() {
            fs::remove_dir_all(self.files(position))?;
        }
        Ok(())
    }
}
