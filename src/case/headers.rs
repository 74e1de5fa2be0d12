//! The headers that a source includes.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use anyhow::Result;

use super::TestCase;

#[derive(Clone, Debug, PartialEq)]
pub struct Header {
    pub name: String,
    pub text: Vec<u8>,
}

/// One `#include` line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Include<'text> {
    pub name: &'text str,
    /// In quotes, and not in angle brackets.
    pub is_quoted: bool,
}

pub fn includes(text: &[u8]) -> impl Iterator<Item = Include<'_>> {
    memchr::memmem::find_iter(text, b"include").filter_map(|at| {
        let before = text[..at].trim_ascii_end().strip_suffix(b"#")?;
        let starts_line = before.iter().rev().find(|byte| !b" \t".contains(byte)).is_none_or(|byte| {
            // A byte-order mark ends in the last of these.
            b"\n\r\xbf".contains(byte)
        });
        let (opening, name) = text[at + "include".len()..].trim_ascii_start().split_first()?;
        let end = name.iter().take(4096).position(|byte| b"\">\n".contains(byte))?;
        let name = str::from_utf8(&name[..end]).ok()?;
        (starts_line && b"\"<".contains(opening)).then_some(Include { name, is_quoted: *opening == b'"' })
    })
}

impl TestCase {
    pub fn include_if_used(&mut self, folder: PathBuf) {
        if includes(&self.source).any(|include| folder.join(include.name).is_file()) {
            self.include.push(folder);
        }
    }

    /// The headers that it includes and does not bring along.
    pub fn outside_headers(&self) -> BTreeSet<String> {
        let is_own = |name: &str| self.include.iter().any(|folder| folder.join(name).is_file());
        includes(&self.source).map(|include| include.name).filter(|name| !is_own(name)).map(String::from).collect()
    }
}

/// Copies the headers that `text` finds in the include folders, and theirs in turn.
pub fn copy_headers(text: &[u8], include: &[PathBuf], to: &Path) -> Result<()> {
    copy_headers_of(text, Path::new(""), include, to)
}

fn copy_headers_of(text: &[u8], within: &Path, include: &[PathBuf], to: &Path) -> Result<()> {
    for Include { name, .. } in includes(text) {
        let names = [within.join(name), name.into()];
        let mut places = names.iter().flat_map(|name| include.iter().map(move |folder| (name, folder.join(name))));
        let Some((name, from)) = places.find(|(_, from)| from.is_file()) else { continue };
        let stays_inside = name.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        if stays_inside && !to.join(name).exists() {
            let header = std::fs::read(from)?;
            std::fs::create_dir_all(to.join(name).with_file_name(""))?;
            std::fs::write(to.join(name), &header)?;
            copy_headers_of(&header, &name.with_file_name(""), include, to)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_directives_include_anything() {
        let text =
            "\u{feff}#include <a.h>\r\n \t# include\"b/c.h\"\n// #include \"no.h\"\nint include;\n#include NAME\n";
        let found: Vec<_> = includes(text.as_bytes()).map(|include| (include.name, include.is_quoted)).collect();
        assert_eq!(found, [("a.h", false), ("b/c.h", true)]);
    }
}
