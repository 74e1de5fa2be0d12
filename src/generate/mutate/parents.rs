//! The files that mutants are made from. Only their names stay in memory.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Result, ensure};
use rand::seq::IndexedRandom;
use rayon::prelude::*;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::directives::{expects_error, named_flags};
use super::mutations::is_own;
use super::preprocessor::Preprocessor;
use crate::c::edits::tidy::{Roots, drop_unused_items};
use crate::c::syntax::{self, ItemKind, Unit};
use crate::case::{includes, needs_preprocessing};
use crate::config::Config;
use crate::display::counted;
use crate::generate::corpus::files_ending_in;
use crate::oracle::Reason;
use crate::process::Runner;
use crate::random::Rng;

/// A larger file costs many mutants' time to compile, and a few changes are lost in it.
const LARGEST_FILE: u64 = 64 << 10;
/// The same for a tree as it prints, with its macros expanded and what it needs of its headers.
const LARGEST_PRINTED: usize = 32 << 10;
/// How often a file is drawn, by its [`Cost`].
const WEIGHTS: [f64; 3] = [1.0, 0.7, 0.15];
/// How many preprocessed parents are kept.
const RECENT: usize = 32;

const TOO_LARGE: &str = "too large";

/// What it takes to get a file's tree.
#[derive(Clone, Copy)]
enum Cost {
    Parsing,
    Preprocessing,
    /// Some take as long as ten compiles.
    Headers,
}

/// A file, by the number of its folder and its path within that.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub folder: u32,
    pub name: String,
}

pub struct Parent {
    /// It needs no header.
    pub unit: Unit,
    /// The harmless ones of those that it names.
    pub flags: Vec<String>,
}

impl Parent {
    /// From a text that needs no preprocessing.
    pub fn of_plain(text: &str) -> Result<Self, Reason> {
        Self::new(text.as_bytes(), named_flags(text))
    }

    fn new(preprocessed: &[u8], flags: Vec<String>) -> Result<Self, Reason> {
        let mut units = [syntax::parse(preprocessed).map_err(|_| "not C that firstbug can parse")?];
        units[0].inline_headers();
        let has_headers = units[0].files.len() > 2;
        if has_headers {
            drop_unused_items(&mut units, Roots::Exported);
        }
        let [unit] = units;
        if !unit.items.iter().any(|item| is_own(item) && !matches!(item.kind, ItemKind::Pragma(_))) {
            return Err("without any declaration".into());
        }
        // Only macros and headers can make a file much larger.
        if unit.files.len() > 1 && unit.to_string().len() > LARGEST_PRINTED {
            return Err(TOO_LARGE.into());
        }
        Ok(Self { unit, flags })
    }
}

#[derive(Default)]
struct Learnt {
    /// With why each cannot be used.
    skipped: BTreeMap<Place, String>,
    recent: VecDeque<(Place, Arc<Parent>)>,
    /// How many skipped files the user has been told of.
    told: Option<usize>,
}

pub struct Parents {
    folders: Vec<PathBuf>,
    /// By [`Cost`]. Whether one that has to be preprocessed can be used shows when it is first drawn.
    places: [Vec<Place>; 3],
    files: usize,
    /// Of the names and contents of the files and their headers.
    hash: u64,
    preprocessor: Preprocessor,
    learnt: Mutex<Learnt>,
}

/// In UTF-8 with Unix line ends, from whatever its byte-order mark says.
fn read(path: &Path) -> Result<String, Reason> {
    let unreadable = |_| Reason::from("unreadable");
    if path.metadata().map_err(unreadable)?.len() > LARGEST_FILE {
        return Err(TOO_LARGE.into());
    }
    let bytes = std::fs::read(path).map_err(unreadable)?;
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() })
}

impl Parents {
    pub fn open(config: &Config) -> Result<Self> {
        let (mut folders, mut places, mut hash) = (Vec::<PathBuf>::new(), Vec::new(), Xxh3::new());
        for given in &config.mutate {
            let names = files_ending_in("c", given)?;
            ensure!(!names.is_empty(), "{} holds no .c file: give --mutate a folder of C files", given.display());
            let path = given.canonicalize()?;
            if !folders.contains(&path) {
                let hash_of = |name: &String| xxh3_64(read(&path.join(name)).unwrap_or_default().as_bytes());
                let headers: Vec<u64> = files_ending_in("h", given)?.par_iter().map(hash_of).collect();
                headers.iter().for_each(|header| hash.update(&header.to_le_bytes()));
                places.extend(names.into_iter().map(|name| Place { folder: folders.len() as u32, name }));
                folders.push(path);
            }
        }
        // Gives the text's hash, and its cost if it can be used.
        let screen = |place: &Place| match read(&folders[place.folder as usize].join(&place.name)) {
            Ok(text) if includes(text.as_bytes()).next().is_some() => (xxh3_64(text.as_bytes()), Ok(Cost::Headers)),
            Ok(text) if needs_preprocessing(&text) => (xxh3_64(text.as_bytes()), Ok(Cost::Preprocessing)),
            Ok(text) => (xxh3_64(text.as_bytes()), Parent::new(text.as_bytes(), Vec::new()).map(|_| Cost::Parsing)),
            Err(why) => (0, Err(why)),
        };
        let screened: Vec<_> = places.par_iter().map(screen).collect();
        let (files, mut usable, mut learnt) = (places.len(), <[Vec<Place>; 3]>::default(), Learnt::default());
        for (place, (contents, cost)) in places.into_iter().zip(screened) {
            hash.update(format!("{}\0{contents}\0", place.name).as_bytes());
            match cost {
                Ok(cost) => usable[cost as usize].push(place),
                Err(why) => drop(learnt.skipped.insert(place, why.summary)),
            }
        }
        let (preprocessor, hash, learnt) = (Preprocessor::find(config)?, hash.digest(), Mutex::new(learnt));
        let parents = Self { folders, places: usable, files, hash, preprocessor, learnt };
        ensure!(
            parents.places.iter().any(|places| !places.is_empty()),
            "no file can be mutated: give --mutate a folder of C files.\n{}",
            parents.news().join("\n")
        );
        Ok(parents)
    }

    pub fn folders(&self) -> &[PathBuf] {
        &self.folders
    }

    pub fn describe(&self) -> String {
        format!("{} with the hash {:016x}", counted(self.files, "file"), self.hash)
    }

    fn learnt(&self) -> MutexGuard<'_, Learnt> {
        self.learnt.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn path(&self, place: &Place) -> PathBuf {
        self.folders.get(place.folder as usize).cloned().unwrap_or_default().join(&place.name)
    }

    /// `shared` picks among the files that have to be preprocessed.
    pub fn choose(&self, own: &mut Rng, shared: &mut Rng) -> Option<&Place> {
        let weight = |cost: &Cost| self.places[*cost as usize].len() as f64 * WEIGHTS[*cost as usize];
        match *[Cost::Parsing, Cost::Preprocessing, Cost::Headers].choose_weighted(own, weight).ok()? {
            Cost::Parsing => self.places[Cost::Parsing as usize].choose(own),
            cost => self.places[cost as usize].choose(shared),
        }
    }

    /// A file to take code and flags from. It never costs a process, and is not one that is meant to be refused.
    pub fn donor(&self, rng: &mut Rng) -> Option<Parent> {
        let text = read(&self.path(self.places[Cost::Parsing as usize].choose(rng)?)).ok()?;
        Parent::of_plain(&text).ok().filter(|_| !expects_error(&text))
    }

    pub fn load(&self, runner: &mut Runner, place: &Place) -> Result<Result<Arc<Parent>, Reason>> {
        let unusable = |why: &str| Reason { summary: format!("its parent is {why}"), quote: Some(place.name.clone()) };
        {
            let learnt = self.learnt();
            if let Some((_, parent)) = learnt.recent.iter().find(|(recent, _)| recent == place) {
                return Ok(Ok(Arc::clone(parent)));
            }
            if let Some(why) = learnt.skipped.get(place) {
                return Ok(Err(unusable(why)));
            }
        }
        // Skipping every file of a folder that has gone would leave a campaign that tests nothing.
        for folder in &self.folders {
            ensure!(folder.is_dir(), "{}, whose files are being mutated, has gone", folder.display());
        }
        let path = self.path(place);
        let parent = match read(&path) {
            Ok(text) if needs_preprocessing(&text) => {
                let flags = named_flags(&text);
                let preprocessed = self.preprocessor.run(runner, &text, &path.with_file_name(""), &flags)?;
                let parent = preprocessed.ok_or("refused by the preprocessor".into());
                let parent = parent.and_then(|text| Parent::new(&text, flags)).map(Arc::new);
                let recent = &mut self.learnt().recent;
                recent.truncate(RECENT - 1);
                parent.inspect(|parent| recent.push_front((place.clone(), Arc::clone(parent))))
            }
            text => text.and_then(|text| Parent::of_plain(&text)).map(Arc::new),
        };
        Ok(parent.map_err(|why| unusable(self.learnt().skipped.entry(place.clone()).or_insert(why.summary))))
    }

    /// How many files are skipped, and why, unless the user knows that already.
    pub fn news(&self) -> Vec<String> {
        let mut learnt = self.learnt();
        let count = learnt.skipped.len();
        if learnt.told.replace(count) == Some(count) {
            return Vec::new();
        }
        let reasons: BTreeSet<&String> = learnt.skipped.values().collect();
        let line = |reason: &String| {
            let mut places = learnt.skipped.iter().filter(|(_, why)| *why == reason).map(|(place, _)| &place.name);
            let example = places.next().cloned().unwrap_or_default();
            format!("{:8} {reason}, such as {example}", places.count() + 1)
        };
        let skipped = if count == 0 { ".".into() } else { format!(", and {count} skipped:") };
        let head = format!("{} to mutate{skipped}", counted(self.files - count, "file"));
        std::iter::once(head).chain(reasons.into_iter().map(line)).collect()
    }
}
