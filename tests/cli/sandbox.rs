//! A folder to run firstbug in, and the fixtures that several tests use.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

pub const HELLO: &str = "#include <stdio.h>\nint main(void) { printf(\"checksum = 1\\n\"); return 0; }\n";
/// Makes Csmith's programs small and quick.
pub const SMALL: &str = "--csmith-args '--max-funcs 2 --max-block-depth 2'";

pub fn project(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

pub fn fault(name: &str) -> String {
    fs::read_to_string(project(&format!("tests/faults/{name}.c"))).unwrap()
}

pub fn case(name: &str) -> String {
    fs::read_to_string(project(&format!("tests/cases/{name}.c"))).unwrap()
}

/// A small program that `./faulty` fails on.
pub fn triggering() -> String {
    format!("/* TRIGGER */\n{HELLO}")
}

pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(120), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

pub struct Sandbox(tempfile::TempDir);

#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Exit status 2, with all of these words in the message.
    #[track_caller]
    pub fn refuses(self, words: &[&str]) {
        let ran = self.exits(2);
        assert!(words.iter().all(|word| ran.stderr.contains(word)), "{words:?} are not all in: {}", ran.stderr);
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no JSON in {self:?}"))
    }

    pub fn lines(&self) -> Vec<&str> {
        self.stdout.lines().collect()
    }
}

impl Sandbox {
    pub fn new() -> Self {
        // The space shows any path that is not quoted.
        let sandbox = Self(tempfile::Builder::new().prefix("firstbug test").tempdir().unwrap());
        fs::create_dir(sandbox.path("tmp")).unwrap();
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: impl AsRef<Path>) -> String {
        fs::read_to_string(self.0.path().join(&name)).unwrap_or_else(|error| panic!("{:?}: {error}", name.as_ref()))
    }

    pub fn script(&self, name: &str, body: &str) -> &Self {
        self.write(name, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
        self
    }

    /// `./faulty`: the real GCC, which first runs `fault` when it compiles a program that says TRIGGER.
    pub fn faulty_compiler(&self, fault: &str) -> &Self {
        let when = r#"case "$*" in *program.c*) grep -q TRIGGER program.c ;; *) false ;; esac"#;
        self.script("faulty", &format!("here=$(dirname \"$0\")\nif {when}; then\n{fault}\nfi\nexec gcc \"$@\""))
    }

    /// The flag that makes every generated program one that `./faulty` fails on.
    pub fn triggering_csmith(&self) -> &'static str {
        self.script("generator", "csmith \"$@\" && echo '/* TRIGGER */'");
        "--generator csmith --set csmith.path=./generator"
    }

    /// Writes Csmith's programs for these seeds into `folder`.
    pub fn csmith(&self, folder: &str, seeds: &[u32]) {
        self.write("platform.info", "integer size = 4\npointer size = 8\n");
        for seed in seeds {
            let program = self.shell(&format!("ulimit -t 60; ulimit -v 4000000; csmith --seed {seed}")).exits(0).stdout;
            self.write(&format!("{folder}/{seed}.c"), program);
        }
    }

    fn inside(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env("TMPDIR", self.path("tmp")).stdin(Stdio::null());
        command
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.inside(env!("CARGO_BIN_EXE_firstbug"));
        command.args(shlex::split(arguments).unwrap());
        command
    }

    pub fn firstbug(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    pub fn shell(&self, script: &str) -> Ran {
        Ran::of(self.inside("sh").env("FIRSTBUG", env!("CARGO_BIN_EXE_firstbug")).args(["-c", script]))
    }

    pub fn status(&self, campaign: &str) -> Value {
        self.firstbug(&format!("status {campaign} --json")).exits(0).json()
    }

    /// The reasons of its inconclusive programs, but for the odd one of Csmith's that really is undefined.
    pub fn doubts(&self, campaign: &str) -> Vec<String> {
        let status = self.status(campaign);
        let reasons = status["reasons"]["inconclusive"].as_object().into_iter().flat_map(|reasons| reasons.keys());
        let is_the_programs =
            |reason: &str| reason.split_once(" behaviour: ").is_some_and(|(kind, _)| !kind.contains(' '));
        reasons.filter(|reason| !is_the_programs(reason)).cloned().collect()
    }

    /// Processes whose working folder is in here.
    pub fn processes(&self) -> usize {
        let folders =
            fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| fs::read_link(entry.path().join("cwd")).ok());
        folders.filter(|folder| folder.starts_with(self.0.path())).count()
    }

    /// The first column of a CSV file, without its header.
    pub fn first_column(&self, name: &str) -> Vec<String> {
        self.read(name).lines().skip(1).map(|line| line.split(',').next().unwrap().to_owned()).collect()
    }
}
