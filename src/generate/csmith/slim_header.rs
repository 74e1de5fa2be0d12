//! A `csmith.h` with only the helpers that one program calls.

use std::collections::HashSet;

use crate::compilers::Toolchain;
use crate::pattern;

pub struct SlimHeader {
    /// The text of `safe_math.h`, in pieces: each helper with its name, and what stands between them.
    pieces: Vec<(Option<String>, String)>,
}

impl SlimHeader {
    /// `None` where flags may choose other helpers, or other headers.
    pub fn new(toolchain: &Toolchain) -> Option<Self> {
        let own = toolchain.include.iter().find(|folder| folder.join("csmith.h").is_file())?;
        let has_own_headers = |flag: &String| {
            let folder = std::path::Path::new(flag.find('/').map_or("", |at| &flag[at..]));
            folder != own && ["csmith.h", "safe_math.h", "random_inc.h"].iter().any(|name| folder.join(name).exists())
        };
        if toolchain
            .configurations
            .iter()
            .any(|one| one.has_dialect_flags() || one.source_flags().iter().any(has_own_headers))
        {
            return None;
        }
        let header = std::fs::read_to_string(own.join("safe_math.h")).ok()?;
        let (mut pieces, mut done) = (Vec::new(), 0);
        for helper in pattern!(r"(?s)STATIC [a-z0-9_]+\nFUNC_NAME\(([a-z0-9_]+)\).*?\n\}\n").captures_iter(&header) {
            let whole = helper.get_match();
            pieces
                .extend([(None, header[done..whole.start()].into()), (Some(helper[1].into()), whole.as_str().into())]);
            done = whole.end();
        }
        pieces.push((None, header[done..].into()));
        Some(Self { pieces })
    }

    /// Beside the program it is found before the real one, which it includes without the helpers.
    pub fn for_program(&self, text: &[u8]) -> String {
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
}
