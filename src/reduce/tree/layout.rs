//! The last touches: short names, `#include` lines, and variables of one type on one line.

use super::candidate::{Tree, print};
use super::pack::own_names;
use super::survey::Survey;
use crate::c::edits::{Change, Edit, names};
use crate::c::syntax::{Item, ItemKind, Name};
use crate::case::TestCase;
use crate::pattern;

const LINE_WIDTH: usize = 80;

/// Gives everything a letter, in the order of declaration, and after `z` a letter and a number.
pub fn short_names(survey: &Survey) -> Vec<Edit> {
    let taken = names::declared(&survey.tree.units);
    let numbers = std::iter::once(String::new()).chain((1..).map(|number: u32| number.to_string()));
    let short = numbers.flat_map(|number| ('a'..='z').map(move |letter| Name::from(format!("{letter}{number}"))));
    let long = own_names(survey.tree).into_iter().filter(|name| name.len() > 1 && &**name != "main");
    long.zip(short.filter(|name| !taken.contains(name))).map(|(old, new)| vec![Change::Rename(old, new)]).collect()
}

/// Ways to write the program, the best first.
pub fn texts(tree: &Tree) -> Vec<String> {
    // Anything else that came from a header may have been edited.
    let is_as_in_header = |item: &Item| match &item.kind {
        ItemKind::Declaration(declaration) => declaration.is_reference(),
        _ => false,
    };
    let mut from_headers = tree.units.iter().flat_map(|unit| &unit.items).filter(|item| item.header.is_some());
    // A compiler's own failure is best shown without headers, which a cross compiler may lack.
    let may_include = tree.model.runs && from_headers.all(is_as_in_header);
    let included = may_include.then(|| TestCase::join_units(tree.units.iter().map(ToString::to_string).collect()).ok());
    included
        .flatten()
        .into_iter()
        .chain(print(&tree.units))
        .map(|text| join_declarations(&one_pack_line(text)))
        .collect()
}

/// The only record of a program needs nothing restored after it.
fn one_pack_line(text: String) -> String {
    if pattern!(r"(?m)^.*\b(?:struct|union)\b.* \{$").find_iter(&text).count() > 1 {
        return text;
    }
    text.replace("#pragma pack(push, ", "#pragma pack(").replace("\n#pragma pack(pop)", "")
}

/// Joins neighbouring lines that declare variables with the same specifiers.
fn join_declarations(text: &str) -> String {
    let declaration =
        pattern!(r"^( *(?:(?:static|const|volatile|signed|unsigned|char|short|int|long|float|double) )+)([^(]*);$");
    let (mut lines, mut last_specifiers): (Vec<String>, _) = (Vec::new(), None);
    for line in text.lines() {
        let parts = declaration.captures(line).map(|parts| parts.extract::<2>().1);
        match (lines.last_mut(), parts) {
            (Some(last), Some([specifiers, rest]))
                if last_specifiers == Some(specifiers) && last.len() + rest.len() + 2 <= LINE_WIDTH =>
            {
                last.pop();
                *last += &format!(", {rest};");
            }
            _ => lines.push(line.into()),
        }
        last_specifiers = parts.map(|[specifiers, _]| specifiers);
    }
    lines.join("\n") + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_variables_with_the_same_specifiers_share_a_line() {
        let text = "int a;\nint *b = &a;\nint f(void);\nlong c;\nlong long d;\nlong long e[2] = {1, 2};\n";
        assert_eq!(join_declarations(text), "int a, *b = &a;\nint f(void);\nlong c;\nlong long d, e[2] = {1, 2};\n");
    }
}
