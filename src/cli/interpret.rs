use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;

use super::{print, print_json, tell};
use crate::c::{self, Dialect, Limits, Outcome, Target};
use crate::compilers::{Prober, discover};
use crate::config::{Compiler, Config};
use crate::generate::runtime;
use crate::process::{Job, Runner, interrupt, scratch};

#[derive(clap::Args)]
pub struct Arguments {
    /// The C files of one program
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// The compiler that preprocesses, and whose target and flags count, such as 'gcc -m32' [default: gcc, else clang]
    #[arg(long, value_name = "COMMAND")]
    cc: Option<String>,
    /// A flag of the compiler, such as -fwrapv or -fno-strict-aliasing
    #[arg(short = 'f', value_name = "FLAG")]
    flags: Vec<String>,
    /// A folder to search for headers
    #[arg(short = 'I', value_name = "FOLDER")]
    include: Vec<String>,
    /// A macro to define
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    define: Vec<String>,
    /// A program that has not ended after this many steps is endless
    #[arg(long, value_name = "N", default_value_t = Limits::default().steps)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=Limits::MAX_STEPS))]
    steps: u64,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let outcome = interpret(&arguments)?;
    ensure!(interrupt::exit_status().is_none(), "interrupted");
    let (name, reason, location) = match &outcome {
        Outcome::Defined { .. } => ("defined", None, None),
        Outcome::Undefined(undefined) => {
            ("undefined", Some(undefined.rule.description().into()), Some(&undefined.location))
        }
        Outcome::Endless => ("endless", Some(format!("it has not ended after {} steps", arguments.steps)), None),
        Outcome::Unsupported(unsupported) => {
            ("unsupported", Some(unsupported.why.clone()), unsupported.location.as_ref())
        }
    };
    let location = location.filter(|location| location.line > 0);
    let ended = if let Outcome::Defined { stdout, exit } = &outcome { Some((stdout, exit.status())) } else { None };
    if arguments.json {
        let rule = if let Outcome::Undefined(undefined) = &outcome { Some(undefined.rule.name()) } else { None };
        return print_json(&json!({
            "outcome": name, "exit": ended.map(|ended| ended.1), "reason": reason, "rule": rule,
            "stdout": ended.map(|ended| String::from_utf8_lossy(ended.0)),
            "file": location.map(|at| &*at.file), "line": location.map(|at| at.line),
        }));
    }
    let Some((stdout, status)) = ended else {
        bail!("{}{name}: {}", location.map_or(String::new(), |at| format!("{at}: ")), reason.unwrap_or_default());
    };
    print(stdout)?;
    if status != 0 {
        tell(&format!("The program's exit status is {status}."));
    }
    Ok(())
}

fn interpret(arguments: &Arguments) -> Result<Outcome> {
    let config = Config::default();
    let named = arguments.cc.clone().or_else(|| discover::default_compilers().into_iter().next());
    let compiler = Compiler::new(&named.context("cannot find gcc or clang: give --cc")?);
    let mut runner = Runner::start(&scratch::temporary_folder())?;
    let prober = Prober { prelude: Default::default(), linker: None, memory: config.limits.memory() };
    let compiler = prober.identify(&mut runner, &compiler)?;
    let mut command = compiler.with(compiler.rules().preprocessing_flags(compiler.major_version())).argv;
    for (option, values) in [("-f", &arguments.flags), ("-I", &arguments.include), ("-D", &arguments.define)] {
        command.extend(values.iter().map(|value| format!("{option}{value}")));
    }
    let dialect = Dialect::from_flags(&command[1..]);
    for folder in runtime::prelude(&config, &Default::default())?.include {
        command.extend(["-isystem".into(), folder.to_string_lossy().into_owned()]);
    }

    let (output, folder) = (runner.scratch().join("unit.i"), std::env::current_dir()?);
    let mut sources = Vec::new();
    for file in &arguments.files {
        ensure!(file.is_file(), "cannot read {}: it is not a file", file.display());
        // A name that starts with a dash would be a flag.
        let file =
            if file.to_string_lossy().starts_with(['-', '@']) { PathBuf::from(".").join(file) } else { file.clone() };
        let rest =
            ["-w", "-E", "-dD", "-xc", &file.to_string_lossy(), "-o", &output.to_string_lossy()].map(String::from);
        let job = Job::new([&command[..], &rest].concat(), config.limits.compile, config.limits.memory());
        let ran = runner.run(&Job { folder: Some(folder.clone()), ..job })?;
        ensure!(ran.succeeded(), "{} cannot preprocess {}: {}", command[0], file.display(), ran.summary());
        sources.push(std::fs::read(&output)?);
    }
    drop(runner);

    let limits = Limits {
        steps: arguments.steps,
        is_cancelled: Some(&|| interrupt::exit_status().is_some()),
        ..Limits::default()
    };
    Ok(match dialect.and_then(|dialect| Ok((dialect, Target::from_macros(&String::from_utf8_lossy(&sources[0]))?))) {
        Ok((dialect, target)) => c::interpret(&sources, &target, dialect, limits),
        Err(unsupported) => Outcome::Unsupported(unsupported),
    })
}
