//! Puts many candidates into one translation unit, as starting a compiler and a linker costs more than a small
//! program does.

use super::candidate::{Tree, print};
use super::survey::is_main;
use crate::c::edits::{Nodes, names};
use crate::c::syntax::{Declaration, Expr, Item, ItemKind, Name, Stmt};
use crate::reduce::packed_argument;

/// The names that mean nothing outside the program, so that it may have others.
pub fn own_names(tree: &Tree) -> Vec<Name> {
    let undefined = names::undefined(&Nodes::of(&tree.units));
    let is_foreign = |name: &Name| undefined.get(&**name).is_some_and(|in_header| *in_header || tree.model.runs);
    names::declared(&tree.units).into_iter().filter(|name| !is_foreign(name)).collect()
}

fn suffixed(name: &str, copy: usize) -> String {
    format!("{name}_copy{copy}")
}

/// `None` if a candidate has several units, or a `main` with parameters.
pub fn pack(candidates: &[&Tree]) -> Option<String> {
    let mut text = String::new();
    for (copy, tree) in candidates.iter().enumerate() {
        let [unit] = &tree.units[..] else { return None };
        let mut mains = unit.items.iter().filter_map(|item| item.declaration()).filter(|main| is_main(main));
        let takes_arguments = |main: &Declaration| main.signature().is_none_or(|it| !it.parameters.is_empty());
        if tree.model.runs && mains.any(takes_arguments) {
            return None;
        }
        let mut units = [unit.clone()];
        units[0].items.iter_mut().for_each(return_from_main);
        let renamed = own_names(tree).into_iter().map(|name| (name.clone(), suffixed(&name, copy).into()));
        names::rename(&mut units, &renamed.collect());
        text += &print(&units)?;
    }
    if candidates.first()?.model.runs {
        let mains: Vec<String> = (0..candidates.len()).map(|copy| suffixed("main", copy)).collect();
        // The table is volatile so that no copy is inlined.
        text += &format!(
            "int (*volatile packed_copies[])(void) = {{{}}};\n\
             int main(int argc, char **argv) {{ return argc > 1 ? packed_copies[*argv[1] - '{}']() : 0; }}\n",
            mains.join(", "),
            packed_argument(0)
        );
    }
    Some(text)
}

/// Only under its own name does `main` return 0 at its end.
fn return_from_main(item: &mut Item) {
    if let ItemKind::Function(function) = &mut item.kind
        && is_main(&function.declaration)
    {
        function.body.push(Stmt::returning(Expr::int(0)));
    }
}
