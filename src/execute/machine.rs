//! Tells the limits of this machine from a miscompile, when a binary crashes.

use std::time::Duration;

use anyhow::Result;

use super::{Goal, Subject, TrialSettings};
use crate::case::Behaviour;
use crate::compilers::{Configuration, UNIT};
use crate::oracle::read_run;
use crate::process::{Ending, Runner};

const LARGE_STACK: u64 = 256 << 20;
const NOT_A_TRAP: i32 = 91;
/// A translation unit that ends the program with [`NOT_A_TRAP`] at an illegal instruction, unless that is one of those
/// which compilers write on purpose.
const TELLS_TRAPS: &str = r"#define _GNU_SOURCE
#include <signal.h>
#include <unistd.h>
static void on_illegal(int number, siginfo_t *info, void *context) {
  const unsigned char *at = (const unsigned char *)info->si_addr;
#if defined __x86_64__ || defined __i386__
  at += at[0] == 0x67;
  _exit(at[0] == 0x0f && (at[1] == 0x0b || at[1] == 0xb9 || at[1] == 0xff) ? 90 : 91);
#else
  _exit(at[2] == 0 && at[3] == 0 ? 90 : 91);
#endif
}
static void __attribute__((constructor)) watch(void) {
  static struct sigaction action;
  action.sa_sigaction = on_illegal;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGILL, &action, 0);
}
";

impl Subject<'_> {
    /// The limit that made the binary crash, if one did.
    pub(super) fn machine_limit(
        &self,
        runner: &mut Runner,
        configuration: &Configuration,
        crash: Behaviour,
        limit: Duration,
    ) -> Result<Option<&'static str>> {
        Ok(match crash {
            Behaviour::Crashed { signal: libc::SIGSEGV } => self
                .needs_more_stack(runner, configuration, limit)?
                .then_some("a binary needs more stack than this machine gives it: see `ulimit -s`"),
            Behaviour::Crashed { signal: libc::SIGILL } => self
                .lacks_instruction(runner, configuration, limit)?
                .then_some("a binary uses an instruction that this processor lacks"),
            _ => None,
        })
    }

    /// Several times each way, as a wild access may also come and go with the addresses.
    fn needs_more_stack(&self, runner: &mut Runner, configuration: &Configuration, limit: Duration) -> Result<bool> {
        let roomy = Subject { settings: TrialSettings { stack: Some(LARGE_STACK), ..self.settings }, ..*self };
        let mut holds = roomy.observe(runner, configuration, Goal::Run(limit))?.result.ended();
        for _ in 0..3 {
            holds = holds
                && !read_run(&self.run(runner, configuration, limit)?).ended()
                && read_run(&roomy.run(runner, configuration, limit)?).ended();
        }
        Ok(holds)
    }

    /// Only where something asked for more than the baseline. Otherwise such an instruction is the compiler's fault.
    fn lacks_instruction(&self, runner: &mut Runner, configuration: &Configuration, limit: Duration) -> Result<bool> {
        let source = String::from_utf8_lossy(&self.case.source);
        let may_ask_for_more = configuration.is_emulated()
            || configuration.argv.iter().any(|word| word.starts_with("-m"))
            || crate::pattern!(r"target\w*\s*\(|asm").is_match(&source);
        if !may_ask_for_more {
            return Ok(false);
        }
        let extra = self.case.units + 1;
        let case = self.case.with_source(format!("#if {UNIT} == {extra}\n{TELLS_TRAPS}#else\n{source}\n#endif\n"));
        let seen = Subject { case: &case, ..*self }.observe(runner, configuration, Goal::Run(limit))?;
        Ok(seen.trial.run.is_some_and(|run| run.ending == Ending::Exit(NOT_A_TRAP)))
    }
}
