//! Finds the function that matters in a backtrace of C++.

use crate::pattern;

pub struct Frame<'log> {
    /// As it was printed: perhaps with a return type, template arguments and parameters.
    pub signature: &'log str,
    /// Where its code is, if that is known.
    pub place: &'log str,
}

impl Frame<'_> {
    /// With its class and namespace, and nothing else.
    fn name(&self) -> Option<String> {
        let text = self.signature.replace("(anonymous namespace)::", "").replace("decltype(auto)", "auto");
        let text = pattern!(r"operator ?(?:\(\)|[^A-Za-z0-9_( ]+)").replace_all(&text, "operator");
        let mut depth = 0_u32;
        let is_outside_templates = |letter: &char| {
            let was_outside = depth == 0;
            depth = (depth + u32::from(*letter == '<')).saturating_sub(u32::from(*letter == '>'));
            was_outside && depth == 0
        };
        let head: String = text.chars().filter(is_outside_templates).take_while(|letter| *letter != '(').collect();
        let name = head.split([' ', '*', '&']).rfind(|word| !word.is_empty())?;
        pattern!("^[A-Za-z_][A-Za-z0-9_:~]*$").is_match(name).then(|| name.to_owned())
    }
}

/// The innermost function that is not part of reporting the crash, and not an accessor or a container that every pass
/// uses. Those are known by their names, or by being written in a header.
pub fn faulting_function<'log>(
    frames: impl Iterator<Item = Frame<'log>>,
    is_plumbing: &regex::Regex,
) -> Option<String> {
    let own = frames.filter(|frame| !pattern!(r"\.(?:h|def|inc):[0-9]").is_match(frame.place));
    own.filter_map(|frame| frame.name()).find(|name| !is_plumbing.is_match(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_keeps_its_class_and_loses_its_types() {
        for (signature, name) in [
            ("unsigned int fold_sum(tree_node*)", "fold_sum"),
            (
                "llvm::Value* llvm::Walker<llvm::Pair<int, void (*)(int)> >::visit<true>(int) const",
                "llvm::Walker::visit",
            ),
            ("(anonymous namespace)::Sinker::operator()(llvm::Function&)", "Sinker::operator"),
            ("vec<edge_def*, va_gc>::operator[](unsigned int)", "vec::operator"),
            ("execute", "execute"),
        ] {
            assert_eq!(Frame { signature, place: "" }.name().as_deref(), Some(name));
        }
    }
}
