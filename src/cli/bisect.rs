use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use serde_json::json;

use super::flags::SettingFlags;
use super::{print, print_json, tell};
use crate::bugs::bisect::{Question, Repository, add_to_report, search_commits, search_ready_builds};
use crate::bugs::{Triage, buckets};
use crate::campaign::present_compilers;
use crate::display::printable;
use crate::process::RunnerPool;
use crate::store::Store;

#[derive(clap::Args)]
pub struct Arguments {
    /// The campaign's folder
    dir: PathBuf,
    /// The bug's id, or the start of it
    bug: String,
    /// The compiler's git repository, which is only read
    #[arg(long, value_name = "FOLDER", alias = "repo")]
    repository: Option<PathBuf>,
    /// A shell command that builds the commit in its working folder, and installs it in $PREFIX
    #[arg(long, value_name = "COMMAND")]
    build: Option<String>,
    /// A folder of ready builds, whose names give their order
    #[arg(long, value_name = "FOLDER", conflicts_with_all = ["repository", "build"])]
    builds: Option<PathBuf>,
    /// The compiler's path within a build [default: bin/ and the failing compiler's name]
    #[arg(long, value_name = "PATH")]
    compiler: Option<PathBuf>,
    /// The commit or build to start from [default: the first]
    #[arg(long, value_name = "NAME", alias = "good")]
    old: Option<String>,
    /// The commit or build to end at [default: HEAD, or the last build]
    #[arg(long, value_name = "NAME", alias = "bad")]
    new: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: SettingFlags,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let config = arguments.settings.load_with_default_file(|config| {
        let settings = &mut config.bisect;
        if arguments.repository.is_some() || arguments.builds.is_some() {
            (settings.repository, settings.builds) = (arguments.repository, arguments.builds);
        }
        settings.build = arguments.build.or(settings.build.take());
        settings.compiler = arguments.compiler.or(settings.compiler.take());
    })?;
    let (folder, store) = Store::claim(&arguments.dir, config.scratch.as_deref())?;
    let setup = store.setup()?;
    let id = store.find_bug(&arguments.bug)?;
    let bucket = &buckets::bucket(&store, &id)?;
    ensure!(!bucket.members.is_empty(), "{} has lost its examples: restore them", bucket.folder.display());
    let (stored, runners) = (store.build()?, &mut RunnerPool::start(folder.workspace(), config.jobs().min(8))?);
    // Only the flags of the failing compiler are needed, so it may have gone.
    let build = &present_compilers(&setup, &stored, &config.compiler, runners).unwrap_or(stored);
    let triage = &Triage { setup: &setup, build, settings: &config.triage, scratch: &folder.scratch(), overrun: None };
    let is_intermittent = store.bugs()?.iter().any(|bug| bug.id == id && bug.is_intermittent());
    let (settings, ends) = (&config.bisect, [arguments.old.as_deref(), arguments.new.as_deref()]);
    let question =
        &mut Question { triage, runners, bucket, is_intermittent, compiler: settings.compiler.as_deref(), tell: &tell };
    let bisection = match (&settings.builds, &settings.repository, &settings.build) {
        (Some(builds), ..) => search_ready_builds(question, builds, ends)?,
        (None, Some(path), Some(build)) => {
            let (workspace, keep_bytes) = (arguments.dir.join("bisect"), settings.keep_mb.saturating_mul(1 << 20));
            search_commits(question, &Repository { path, build, workspace, keep_bytes }, ends)?
        }
        _ => bail!("give --repository and --build, or a folder of ready builds with --builds"),
    };

    let mut diagnosis = bucket.diagnosis.clone();
    diagnosis.bisections.retain(|earlier| earlier.change != bisection.change);
    diagnosis.bisections.push(bisection.clone());
    store.set_diagnosis(&id, &diagnosis)?;
    add_to_report(&bucket.folder, &diagnosis.bisections)?;
    if arguments.json {
        print_json(&json!({"id": id, "change": bisection.change, "suspects": bisection.suspects}))
    } else {
        print(bisection.describe(printable))
    }
}
