//! Which campaigns to run, and the folder that remembers it.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use rand::RngExt;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::compilers::shell_words;
use crate::files::{read_text, replace};
use crate::store::Bug;
use crate::{pattern, random};

const PLAN: &str = "trials.json";
const LOCK: &str = "trials.lock";
const CAMPAIGNS: &str = "campaigns";
const USUAL_REPEATS: usize = 10;
const MOST_REPEATS: usize = 1000;
const MOST_SETTINGS: usize = 64;
const LONGEST: Duration = Duration::from_secs(365 * 24 * 3600);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setting {
    pub name: String,
    /// Of `firstbug run`.
    pub flags: Vec<String>,
}

impl Setting {
    /// The name of the one setting, where nothing is compared.
    pub const DEFAULT: &str = "default";
}

/// What the user has said. The rest is as it was the last time.
pub struct Request {
    pub settings: Option<Vec<Setting>>,
    pub cpu_time: Option<Duration>,
    pub repeats: Option<usize>,
    pub rng_seed: Option<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Plan {
    pub settings: Vec<Setting>,
    /// Those that an earlier command named and this one does not. Their campaigns are kept.
    #[serde(default)]
    set_aside: Vec<Setting>,
    /// For each campaign.
    #[serde(with = "humantime_serde")]
    pub cpu_time: Duration,
    pub repeats: usize,
    pub rng_seed: u64,
}

/// One campaign of a plan.
#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub setting: &'a Setting,
    /// From 1.
    pub repeat: usize,
    pub seed: u32,
}

impl Plan {
    /// Repeat by repeat, so that a change in the machine's load meets every setting alike.
    pub fn trials(&self) -> impl Iterator<Item = Trial<'_>> {
        (1..=self.repeats).flat_map(move |repeat| {
            self.settings.iter().map(move |setting| {
                // The tests take the campaigns for independent, so no two settings share their seeds.
                let stream = xxh3_64(format!("{}/{repeat}", setting.name).as_bytes());
                Trial { setting, repeat, seed: random::rng(self.rng_seed, stream).random() }
            })
        })
    }

    /// A campaign's last program may end after the time is up.
    pub fn counts(&self, bug: &Bug) -> bool {
        bug.first_spent <= self.cpu_time
    }

    fn validate(&self) -> Result<()> {
        ensure!(!self.cpu_time.is_zero() && self.cpu_time <= LONGEST, "--cpu-time must be above 0s and at most a year");
        ensure!((1..=MOST_REPEATS).contains(&self.repeats), "--repeats must be from 1 to {MOST_REPEATS}");
        ensure!((1..=MOST_SETTINGS).contains(&self.settings.len()), "give from 1 to {MOST_SETTINGS} settings");
        for (place, Setting { name, .. }) in self.settings.iter().enumerate() {
            ensure!(
                pattern!("^[A-Za-z0-9][A-Za-z0-9_.+-]{0,63}$").is_match(name),
                "`{name}` cannot name a setting: start with a letter or a digit, and go on with those and _ . + -"
            );
            let is_repeated = self.settings[..place].iter().any(|earlier| earlier.name.eq_ignore_ascii_case(name));
            ensure!(!is_repeated, "two settings are named `{name}`: give each its own name");
        }
        Ok(())
    }

    /// Settings and repeats may be added, and the time may change. What has run must keep its meaning.
    fn continued(self, request: Request) -> Result<Self> {
        ensure!(
            request.rng_seed.is_none_or(|seed| seed == self.rng_seed),
            "these trials have --rng-seed {}: keep it, or name another folder",
            self.rng_seed
        );
        let settings = request.settings.unwrap_or_else(|| self.settings.clone());
        let mut set_aside = [self.settings, self.set_aside].concat();
        for now in &settings {
            if let Some(earlier) = set_aside.iter().find(|earlier| earlier.name == now.name && *earlier != now) {
                bail!(
                    "the setting `{}` has changed.\n  was: {}\n  now: {}\nRestore it, give it a new name, or name another folder.",
                    now.name,
                    shell_words(&earlier.flags),
                    shell_words(&now.flags)
                );
            }
        }
        set_aside.retain(|earlier| !settings.contains(earlier));
        let (cpu_time, repeats) = (request.cpu_time.unwrap_or(self.cpu_time), request.repeats.unwrap_or(self.repeats));
        Ok(Self { settings, set_aside, cpu_time, repeats, rng_seed: self.rng_seed })
    }

    fn new(request: Request) -> Result<Self> {
        Ok(Self {
            settings: request
                .settings
                .unwrap_or_else(|| vec![Setting { name: Setting::DEFAULT.into(), flags: Vec::new() }]),
            set_aside: Vec::new(),
            cpu_time: request.cpu_time.context("say how long each campaign runs, such as --cpu-time 10m")?,
            repeats: request.repeats.unwrap_or(USUAL_REPEATS),
            rng_seed: request.rng_seed.unwrap_or_default(),
        })
    }
}

/// The kernel drops its lock however the process ends.
pub struct Folder {
    path: PathBuf,
    _lock: File,
}

impl Folder {
    /// Makes the folder if need be, and stores the plan in it.
    pub fn claim(path: &Path, request: Request) -> Result<(Self, Plan)> {
        let is_ours = path.join(LOCK).exists();
        ensure!(
            is_ours || path.read_dir().map_or(!path.exists(), |mut entries| entries.next().is_none()),
            "{} holds other files and no trials: name a new or empty folder",
            path.display()
        );
        let plan = match path.join(PLAN) {
            file if file.exists() => {
                let damaged = || format!("{} is damaged: remove it, and give the first command again", file.display());
                let mut earlier: Plan = serde_json::from_str(&read_text(&file)?).with_context(damaged)?;
                earlier.validate().with_context(damaged)?;
                // A setting that never started, as for a mistake in it, is free to change.
                let has_started = |setting: &Setting| {
                    path.join(CAMPAIGNS)
                        .join(&setting.name)
                        .read_dir()
                        .is_ok_and(|mut repeats| repeats.next().is_some())
                };
                if request.settings.is_some() {
                    earlier.settings.retain(has_started);
                    earlier.set_aside.retain(has_started);
                }
                earlier.continued(request)?
            }
            _ => Plan::new(request)?,
        };
        plan.validate()?;
        let lock =
            fs::create_dir_all(path).and_then(|()| File::options().create(true).append(true).open(path.join(LOCK)));
        let lock = lock.with_context(|| format!("cannot write to {}", path.display()))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => {
                bail!("another firstbug is already running in {}: wait for it", path.display())
            }
            other => other.with_context(|| format!("cannot lock {}", path.display()))?,
        }
        replace(&path.join(PLAN), serde_json::to_string_pretty(&plan)?.as_bytes(), None)?;
        Ok((Self { path: path.into(), _lock: lock }, plan))
    }

    pub fn campaign(&self, trial: Trial<'_>) -> PathBuf {
        self.path.join(CAMPAIGNS).join(&trial.setting.name).join(trial.repeat.to_string())
    }

    /// It holds the CPU time that the campaign was run to, as one with a list of programs may end before that.
    fn mark(&self, trial: Trial<'_>) -> PathBuf {
        self.campaign(trial).join("finished")
    }

    pub fn is_finished(&self, trial: Trial<'_>, cpu_time: Duration) -> bool {
        let reached = fs::read_to_string(self.mark(trial)).ok();
        reached.and_then(|text| humantime::parse_duration(text.trim()).ok()).is_some_and(|reached| reached >= cpu_time)
    }

    pub fn set_finished(&self, trial: Trial<'_>, cpu_time: Duration) -> Result<()> {
        replace(&self.mark(trial), humantime::format_duration(cpu_time).to_string().as_bytes(), None)
    }
}
