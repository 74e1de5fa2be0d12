//! Packs: test cases whose subtests can be cut out, as each has its own sections of the source.

use super::TestCase;

/// Starts a line. With a name after it, it starts a section of that subtest, and alone it starts shared text.
const SECTION: &[u8] = b"// firstbug-section";

impl TestCase {
    pub fn is_pack(&self) -> bool {
        self.subtests.len() > 1 && memchr::memmem::find(&self.source, SECTION).is_some()
    }

    pub fn subtest_names(&self) -> Vec<String> {
        self.subtests.iter().map(|subtest| subtest.name.clone()).collect()
    }

    /// The shared text, and the sections of these subtests.
    pub fn with_only(&self, names: &[String]) -> Self {
        let (mut source, mut is_wanted) = (Vec::new(), true);
        for line in self.source.split_inclusive(|byte| *byte == b'\n') {
            let was_wanted = is_wanted;
            let owner = line.trim_ascii().strip_prefix(SECTION).map(<[u8]>::trim_ascii);
            is_wanted =
                owner.map_or(is_wanted, |owner| owner.is_empty() || names.iter().any(|name| name.as_bytes() == owner));
            // A mark is kept only where it starts or ends a section that is.
            if is_wanted && (was_wanted || owner.is_none_or(|owner| !owner.is_empty())) {
                source.extend(line);
            } else if was_wanted && !is_wanted && !source.ends_with(&[SECTION, b"\n"].concat()) {
                source.extend([SECTION, b"\n"].concat());
            }
        }
        self.with_source(source)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::Origin;

    #[test]
    fn a_part_of_a_pack_can_be_cut_again() {
        let section = |name: &str| format!("// firstbug-section {name}\r\n// firstbug-expect {name}: 1\nint {name};\n");
        let source =
            format!("int first;\n{}  // firstbug-section\nint last;\n", ["a", "ab", "c"].map(section).concat());
        let pack = TestCase::new(Origin::default(), source);
        let part = pack.with_only(&["a".into(), "ab".into()]);
        assert!(part.is_pack() && part.subtest_names() == ["a", "ab"]);
        for (name, from) in [("a", &part), ("ab", &part), ("c", &pack)] {
            let single = from.with_only(&[name.into()]);
            let text = String::from_utf8_lossy(&single.source);
            let code: Vec<&str> = text.lines().filter(|line| line.starts_with("int")).collect();
            assert_eq!(code, ["int first;", &format!("int {name};"), "int last;"]);
            assert!(!single.is_pack());
        }
    }
}
