//! Tries a configuration on a small program, so that a bad flag or a missing header is never taken for a bug.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};

use super::{Configuration, MATHS_LIBRARY, Runnable, SOURCE, family, processor, resolve};
use crate::config::Compiler;
use crate::config::Sizes;
use crate::pattern;
use crate::pattern::capture;
use crate::process::{Job, Outcome, Runner};

/// Prints everything about the ABI that a valid program's output may depend on. C89, for any `-std`.
pub const PROBE_PROGRAM: &str = r#"int printf(const char *, ...);
enum small { ONE = 1 };
struct aligned { char first; double second; };
struct bits { char first; int plain : 3; short next : 5; } bits = { 0, -1, 0 };
union { int whole; char first; } order = { 1 };
int main(void) {
  printf("abi %d %d %d %d %d %d %d %d %d %d\n", (int)sizeof(int), (int)sizeof(void *), (int)sizeof(long),
         (int)sizeof(long double), (int)sizeof(enum small), (int)sizeof(struct aligned), (int)sizeof bits,
         (char)-1 < 0, bits.plain < 0, order.first);
  return 0;
}
"#;
/// For a target that cannot run the probe: the predefined sizes, in a name that stands in the compiler's output.
const NAMES_ITS_SIZES: &str = "#define JOINED(int_max, pointer) sizes_##int_max##_and_##pointer\n\
    #define NAMED(int_max, pointer) JOINED(int_max, pointer)\nint NAMED(__INT_MAX__, __SIZEOF_POINTER__) = 1;\n";
/// Generous, so that a tight compile limit for the programs does not fail the probe.
const PROBE_CPU: Duration = Duration::from_secs(10);

/// What the programs to come will need of each compiler, beyond plain C.
#[derive(Clone, Default)]
pub struct Prelude {
    pub include: Vec<PathBuf>,
    /// C that uses the headers as the programs will.
    pub text: String,
}

pub struct Prober {
    pub prelude: Prelude,
    /// The host's driver, to link with where that works.
    pub linker: Option<Vec<String>>,
    pub memory: u64,
}

impl Prober {
    fn run(&self, runner: &mut Runner, argv: Vec<String>) -> Result<Outcome> {
        runner.run(&Job::new(argv, PROBE_CPU, self.memory))
    }

    /// `compiler` must be a single configuration: its levels are not looked at.
    pub fn probe(&self, runner: &mut Runner, compiler: &Compiler) -> Result<Configuration> {
        let mut configuration = self.identify(runner, compiler)?;
        self.try_out(runner, compiler, &mut configuration)
            .with_context(|| format!("cannot use `{}`", compiler.command))?;
        Ok(configuration)
    }

    /// Its family, version and target, without trying it out.
    pub fn identify(&self, runner: &mut Runner, compiler: &Compiler) -> Result<Configuration> {
        let argv = resolve(&compiler.command, &compiler.base)?;
        let mut ask = |flag: &str| -> Result<String> {
            let outcome = self.run(runner, [&argv[..], &[flag.to_owned()]].concat())?;
            Ok(if outcome.succeeded() { outcome.log() } else { String::new() })
        };
        let banner = ask("--version")?;
        let target = match banner.lines().find_map(|line| line.strip_prefix("Target: ")) {
            Some(target) => target.to_owned(),
            None => ask("-dumpmachine")?,
        };
        let target = Some(target.trim()).filter(|word| !word.is_empty() && !word.contains(char::is_whitespace));
        let program = argv[0].rsplit('/').next().unwrap_or_default();
        Ok(Configuration {
            label: compiler.command.clone(),
            family: family::recognise(&banner).map_or(program, |family| family.name()).to_owned(),
            version: crate::display::printable(banner.lines().next().unwrap_or("unknown version")),
            target: target.unwrap_or(std::env::consts::ARCH).to_owned(),
            sizes: Sizes::X86_64,
            runs: None,
            under_test: true,
            has_drawn_flags: false,
            argv,
        })
    }

    fn try_out(&self, runner: &mut Runner, compiler: &Compiler, configuration: &mut Configuration) -> Result<()> {
        let stray =
            configuration.argv.iter().find(|word| ["-o", "-c", "-S", "-E", "-fsyntax-only"].contains(&word.as_str()));
        if let Some(flag) = stray {
            return Err(anyhow!("leave out {flag}: firstbug names the files and stages itself (see --compile-only)"));
        }
        if !compiler.compile_only {
            let emulator = compiler.emulator.as_deref().map(|command| resolve(command, &compiler.base)).transpose()?;
            configuration.runs =
                Some(Runnable { abi: String::new(), linker: None, emulator: emulator.unwrap_or_default() });
        }
        let source = format!("{}{NAMES_ITS_SIZES}{}{PROBE_PROGRAM}", self.prelude.text, processor::declarations());
        runner.start_afresh_with(SOURCE, source.as_bytes())?;
        let compiled = self.run(runner, configuration.compile_command(&self.prelude.include))?;
        if !compiled.succeeded() {
            runner.ensure_disk_has_room()?;
        }
        ensure!(
            compiled.succeeded() && runner.scratch().join(configuration.product().1).exists(),
            "it does not compile a small valid program. Check its flags and headers: {}",
            compiled.summary()
        );
        let product = std::fs::read(runner.scratch().join(configuration.product().1))?;
        if compiler.compile_only {
            configuration.sizes = declared_sizes(&product, configuration);
            return Ok(());
        }
        let lacking = processor::lacking(&product);
        ensure!(
            lacking.is_empty() || configuration.is_emulated(),
            "its binaries may use instructions that this processor lacks ({}). Use --compile-only, or in the config \
             give it `compile-only = true` or an `emulator`",
            lacking.join(", ")
        );
        let (linker, abi) = self.link_and_run(runner, compiler, configuration)?;
        let mut numbers = abi.split(' ').filter_map(|number| number.parse().ok());
        configuration.sizes = Sizes { int: numbers.next().unwrap_or(4), pointer: numbers.next().unwrap_or(8) };
        configuration.runs = configuration.runs.take().map(|runs| Runnable { abi, linker, ..runs });
        Ok(())
    }

    fn link_and_run(
        &self,
        runner: &mut Runner,
        compiler: &Compiler,
        configuration: &Configuration,
    ) -> Result<(Option<Vec<String>>, String)> {
        let may_share = !compiler.own_linker && compiler.emulator.is_none() && !configuration.needs_own_linker();
        // Older compilers do not write position-independent code.
        let shared = self.linker.iter().flat_map(|host| {
            [&[MATHS_LIBRARY][..], &["-no-pie", MATHS_LIBRARY]]
                .map(|flags| host.iter().map(String::as_str).chain(flags.iter().copied()).map(String::from).collect())
        });
        for linker in shared.filter(|_| may_share).map(Some).chain([None]) {
            let linked = self.run(runner, configuration.link_command(linker.as_deref(), 1))?;
            if !linked.succeeded() && linker.is_some() {
                continue;
            }
            ensure!(
                linked.succeeded(),
                "it does not link a small program. Install its libraries, or use --compile-only: {}",
                linked.summary()
            );
            let cure = "If it builds for another machine, give it an `emulator` in the config or use --compile-only; \
                        if the scratch folder is mounted noexec, set `scratch` to another";
            let job = Job::new(configuration.run_command(), PROBE_CPU, self.memory);
            let ran = runner
                .run(&Job { fixed_addresses: configuration.is_sanitized(), ..job })
                .with_context(|| format!("its binaries do not start. {cure}"))?;
            let abi = ran.stdout.lines().find_map(|line| line.strip_prefix("abi ")).filter(|_| ran.succeeded());
            let abi = abi.with_context(|| format!("its binaries do not run. {cure}: {}", ran.summary()))?;
            return Ok((linker, abi.to_owned()));
        }
        unreachable!("the last linker is the compiler's own, which returns either way")
    }
}

fn declared_sizes(output: &[u8], configuration: &Configuration) -> Sizes {
    let output = String::from_utf8_lossy(output);
    let int = if pattern!("sizes_(?:32767|0x7fff)_and_").is_match(&output) { 2 } else { 4 };
    let pointer = capture(pattern!("sizes_[0-9A-Za-z_]+_and_([0-9])"), &output).and_then(|size| size.parse().ok());
    // GCC before 4.3 does not tell; there pointers were as wide as `int` on all but 64-bit targets.
    let is_wide = configuration.architecture().contains("64") || configuration.target.starts_with("x86_64");
    Sizes { int, pointer: pointer.unwrap_or(if is_wide { 8 } else { int }) }
}
