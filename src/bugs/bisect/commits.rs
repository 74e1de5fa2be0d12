//! Bisects a git history. `git bisect` does the search, in a clone of our own.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::cache::Cache;
use super::{Answer, Bisection, Change, Question, Suspect};
use crate::display::printable;
use crate::process::{Ending, Job, Outcome, Runner};

const GIT_LIMIT: Duration = Duration::from_secs(3600);
/// A whole LLVM takes some hours of CPU time, and a few gigabytes for each job.
const BUILD_LIMIT: Duration = Duration::from_secs(48 * 3600);
const BUILD_MEMORY: u64 = 256 << 30;

pub struct Repository<'a> {
    pub path: &'a Path,
    /// A shell command that installs the compiler in `$PREFIX`.
    pub build: &'a str,
    /// For the clone, the builds, their logs and the answers so far.
    pub workspace: PathBuf,
    pub keep_bytes: u64,
}

fn git(runner: &mut Runner, folder: &Path, words: &[&str]) -> Result<Outcome> {
    let argv = ["git"].iter().chain(words).map(|word| (*word).to_owned()).collect();
    let job = Job { folder: Some(folder.into()), ..Job::new(argv, GIT_LIMIT, BUILD_MEMORY) };
    runner.run(&job.keeping_all_output()).context("cannot run git: install it (apt install git)")
}

fn git_output(runner: &mut Runner, folder: &Path, words: &[&str]) -> Result<String> {
    let outcome = git(runner, folder, words)?;
    ensure!(outcome.succeeded(), "`git {}` failed in {}: {}", words.join(" "), folder.display(), outcome.summary());
    Ok(outcome.stdout.trim().into())
}

struct Search<'a, 'b> {
    question: &'a mut Question<'b>,
    repository: &'a Repository<'a>,
    clone: PathBuf,
    cache: Cache,
    /// Stands for the build command in the names of builds.
    recipe: String,
    /// By commit. They are on disk until the search ends, so that it goes on after a kill.
    answers: BTreeMap<String, Answer>,
    answers_file: PathBuf,
}

/// With no `old` end, the search starts at the first commit. The ends may come in either order.
pub fn search_commits(
    question: &mut Question<'_>,
    repository: &Repository<'_>,
    [old, new]: [Option<&str>; 2],
) -> Result<Bisection> {
    let (runner, source) = (question.runners.first(), &std::path::absolute(repository.path)?);
    ensure!(source.is_dir(), "{} is not a folder: give --repository a git repository", source.display());
    let mut commit = |name: &str| {
        let found =
            git_output(runner, source, &["rev-parse", "--verify", "--end-of-options", &format!("{name}^{{commit}}")]);
        found.with_context(|| format!("`{name}` is no commit of {}", source.display()))
    };
    let (old, mut new) = (old.map(&mut commit).transpose()?, commit(new.unwrap_or("HEAD"))?);
    let mut old = match old {
        Some(old) => old,
        None => git_output(runner, source, &["rev-list", "--first-parent", "--max-parents=0", &new])?,
    };
    if git(runner, source, &["merge-base", "--is-ancestor", &new, &old])?.succeeded() {
        std::mem::swap(&mut old, &mut new);
    }
    let workspace = std::path::absolute(&repository.workspace)?;
    let clone = workspace.join("clone");
    let _ = fs::remove_dir_all(&clone);
    ["builds", "logs"].iter().try_for_each(|name| fs::create_dir_all(workspace.join(name)))?;
    let places = [source, &clone].map(|path| path.to_string_lossy());
    git_output(runner, &workspace, &["clone", "--quiet", "--shared", "--no-checkout", "--", &places[0], &places[1]])?;

    let recipe = format!("{:08x}", xxhash_rust::xxh3::xxh3_64(repository.build.as_bytes()) as u32);
    let answers_file = workspace.join(format!("{}-{recipe}.json", question.bucket.id));
    let answers = fs::read(&answers_file).ok().and_then(|text| serde_json::from_slice(&text).ok()).unwrap_or_default();
    let cache = Cache { folder: workspace.join("builds"), most_bytes: repository.keep_bytes };
    let mut search = Search { question, repository, clone, cache, recipe, answers, answers_file };
    let change = Change::between((&old[..12], search.ask_end(&old)?), (&new[..12], search.ask_end(&new)?))?;
    let suspects = search.narrow(&old, &new, change)?;
    let _ = (fs::remove_file(&search.answers_file), fs::remove_dir_all(&search.clone));
    Ok(Bisection { change, suspects })
}

impl Search<'_, '_> {
    fn git(&mut self, words: &[&str]) -> Result<String> {
        git_output(self.question.runners.first(), &self.clone, words)
    }

    fn log_of(&self, commit: &str) -> PathBuf {
        self.clone.with_file_name("logs").join(format!("{commit}.log"))
    }

    fn build(&mut self, commit: &str) -> Result<Option<PathBuf>> {
        let (log, runner, tell) = (self.log_of(commit), self.question.runners.first(), self.question.tell);
        self.cache.get(&format!("{commit}-{}", self.recipe), |prefix| {
            tell(&format!("Building {commit:.12}"));
            git_output(runner, &self.clone, &["checkout", "--quiet", "--force", "--detach", commit])?;
            git_output(runner, &self.clone, &["clean", "--quiet", "-ffdx"])?;
            let argv = ["sh", "-c", r#"exec sh -c "$0" >"$1" 2>&1"#, self.repository.build, &log.to_string_lossy()];
            let mut job = Job::new(argv.map(String::from).into(), BUILD_LIMIT, BUILD_MEMORY);
            job.folder = Some(self.clone.clone());
            job.env.push(("PREFIX".into(), prefix.to_string_lossy().into()));
            let ending = runner.run(&job)?.ending;
            // Skipping a commit for the machine's trouble would blur the answer.
            let is_full =
                fs::read(&log).is_ok_and(|said| memchr::memmem::find(&said, b"No space left on device").is_some());
            ensure!(
                matches!(ending, Ending::Exit(_)) && !is_full,
                "the build was stopped ({ending}): see {}",
                log.display()
            );
            Ok(ending == Ending::Exit(0))
        })
    }

    /// `None` if it does not build.
    fn ask(&mut self, commit: &str) -> Result<Option<Answer>> {
        if let Some(answer) = self.answers.get(commit) {
            return Ok(Some(*answer));
        }
        let Some(build) = self.build(commit)? else { return Ok(None) };
        let Some(compiler) = self.question.compiler_in(&build) else { return Ok(None) };
        let answer = self.question.ask(&commit[..12], &compiler)?;
        self.cache.trim()?;
        Ok(Some(answer))
    }

    fn remember(&mut self, commit: &str, answer: Answer) -> Result<Answer> {
        self.answers.insert(commit.into(), answer);
        crate::files::replace(&self.answers_file, &serde_json::to_vec(&self.answers)?, None).map(|()| answer)
    }

    fn ask_end(&mut self, commit: &str) -> Result<Answer> {
        match self.ask(commit)? {
            Some(Answer::Unknown) => Ok(Answer::Unknown),
            Some(answer) => self.remember(commit, answer),
            None => bail!(
                "{commit:.12} gives no compiler. The build command must install one in $PREFIX, at the path that --compiler \
                 gives; or name another end. Its log is {}",
                self.log_of(commit).display()
            ),
        }
    }

    fn narrow(&mut self, old: &str, new: &str, change: Change) -> Result<Vec<Suspect>> {
        // In git's words a commit is bad once it has the change, whichever way that goes.
        let mut said = self.git(&["bisect", "start", "--no-checkout", new, old])?;
        while said.starts_with("Bisecting:") {
            let commit = self.git(&["rev-parse", "BISECT_HEAD"])?;
            let answer = self.ask(&commit)?.unwrap_or_else(|| {
                (self.question.tell)(&format!("{commit:.12} does not build, and is skipped"));
                Answer::Unknown
            });
            let word = match self.remember(&commit, answer)? {
                Answer::Unknown => "skip",
                answer if answer == change.answer_after() => "bad",
                _ => "good",
            };
            let outcome = git(self.question.runners.first(), &self.clone, &["bisect", word, &commit])?;
            // It exits with 2 when only skipped commits are left.
            ensure!(
                matches!(outcome.ending, Ending::Exit(0 | 2)),
                "git cannot bisect this range: {}",
                outcome.summary()
            );
            said = outcome.stdout.lines().next().unwrap_or_default().into();
        }
        let left =
            self.git(&["log", "--reverse", "--format=%H %s", "refs/bisect/bad", "--not", "--glob=refs/bisect/good-*"])?;
        let suspect = |line: &str| {
            let (name, subject) = line.split_once(' ').unwrap_or((line, ""));
            Suspect { name: name.into(), subject: Some(printable(subject)) }
        };
        Ok(left.lines().map(suspect).collect())
    }
}
