//! A cheaper first look at Csmith's programs: only the helpers of `csmith.h` that the program calls, and a faster
//! linker. It can only clear a program. Anything amiss is examined afresh in the ordinary way.

use std::collections::HashSet;

use anyhow::Result;

use super::examine::{Examination, conclude, examine, first_pass};
use super::{Goal, Subject};
use crate::model::{Behaviour, Program, Signature, Verdict};
use crate::oracle::{self, Reading};
use crate::pattern;
use crate::process::{Crew, Runner};
use crate::toolchain::{MATHS_LIBRARY, PROBE_PROGRAM, Toolchain};

pub struct Shortcut {
    toolchain: Toolchain,
    /// The text of `safe_math.h`, in pieces: each helper with its name, and what stands between them.
    pieces: Vec<(Option<String>, String)>,
}

impl Shortcut {
    /// `None` where it would not pay: compilers that only compile fail often, and `-D` flags choose other helpers.
    pub fn new(runner: &mut Runner, toolchain: &Toolchain) -> Result<Option<Self>> {
        let is_plain = toolchain.configurations.iter().all(|one| one.runs.is_some() && one.source_flags().is_empty());
        let header = toolchain
            .csmith_include
            .as_ref()
            .and_then(|folder| std::fs::read_to_string(folder.join("safe_math.h")).ok());
        let Some(header) = header.filter(|_| is_plain) else { return Ok(None) };
        let (mut pieces, mut done) = (Vec::new(), 0);
        for helper in pattern!(r"(?s)STATIC [a-z0-9_]+\nFUNC_NAME\(([a-z0-9_]+)\).*?\n\}\n").captures_iter(&header) {
            let whole = helper.get_match();
            pieces
                .extend([(None, header[done..whole.start()].into()), (Some(helper[1].into()), whole.as_str().into())]);
            done = whole.end();
        }
        pieces.push((None, header[done..].into()));

        let mut quick = toolchain.clone();
        // Csmith's programs seldom call it, and a link that fails is tried again with it.
        let linkers = quick.configurations.iter_mut().filter_map(|one| one.runs.as_mut()?.linker.as_mut());
        linkers.for_each(|linker| linker.retain(|word| word != MATHS_LIBRARY));
        let mut with_gold = quick.clone();
        let linkers = with_gold.configurations.iter_mut().filter_map(|one| one.runs.as_mut()?.linker.as_mut());
        linkers.for_each(|linker| linker.extend(["-fuse-ld=gold", "-Wl,--build-id=none"].map(String::from)));
        let probe = Program { text: PROBE_PROGRAM.into(), ..Program::default() };
        let subject = Subject { toolchain: &with_gold, program: &probe };
        let reference = &with_gold.configurations[with_gold.groups[0].members[0]];
        subject.observe(runner, reference, Goal::Compile)?;
        let linker = reference.runs.as_ref().and_then(|runs| runs.linker.as_deref());
        let has_gold =
            linker.is_some() && subject.build_step(runner, reference, reference.link_command(linker))?.succeeded();
        Ok(Some(Self { toolchain: if has_gold { with_gold } else { quick }, pieces }))
    }

    /// Beside the program it is found before the real one, which it includes without the helpers.
    fn header(&self, text: &[u8]) -> String {
        let name_at =
            |at: usize| text[at + "safe_".len()..].split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_').next();
        let called: HashSet<&[u8]> = memchr::memmem::find_iter(text, "safe_").filter_map(name_at).collect();
        let is_needed = |name: &Option<String>| name.as_ref().is_none_or(|name| called.contains(name.as_bytes()));
        let helpers: String =
            self.pieces.iter().filter(|(name, _)| is_needed(name)).map(|(_, piece)| piece.as_str()).collect();
        let no_maths = if helpers.contains("fabs") { "" } else { "#define _MATH_H\n" };
        format!(
            "{no_maths}#define SAFE_MATH_H\n#include <csmith.h>\n#undef SAFE_MATH_H\n#define FUNC_NAME(x) (safe_##x)\n{helpers}"
        )
    }

    /// As [`examine`], at less cost for a program on which all binaries agree or that does not end.
    pub fn examine(
        &self,
        crew: &mut Crew,
        subject: Subject<'_>,
        is_confirmed: &dyn Fn(&Signature) -> bool,
    ) -> Result<Examination> {
        let before = crew.spent();
        let program = Program { csmith_header: Some(self.header(&subject.program.text)), ..subject.program.clone() };
        let first_look = first_pass(crew, Subject { toolchain: &self.toolchain, program: &program })?;
        let is_plain = |reading: &Reading| {
            matches!(reading, Reading::Compiled | Reading::Ran(Behaviour::Ended { .. } | Behaviour::Endless))
        };
        let is_clear = first_look.first.values().all(|seen| is_plain(&seen.reading))
            && !self.toolchain.groups.iter().any(|group| oracle::disagrees(&first_look, group));
        let examination = if is_clear {
            conclude(crew, subject, first_look, is_confirmed)?
        } else {
            match examine(crew, subject, is_confirmed)? {
                // What the first look saw may show only sometimes, so it gets its repeats, in the ordinary way.
                afresh if afresh.judgement.verdict == Verdict::Pass => {
                    let repeated = conclude(crew, subject, first_look, &|_| false)?;
                    if repeated.judgement.verdict == Verdict::Skipped { afresh } else { repeated }
                }
                afresh => afresh,
            }
        };
        Ok(examination.costing(crew.spent() - before))
    }
}
