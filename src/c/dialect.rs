//! The compiler flags that change what a program means.

use super::Unsupported;

/// Flags that change the meaning of C in a way that is not modelled. Each also stands for its longer forms.
const UNMODELLED: &str = "-Ofast -ffast-math -funsafe-math-optimizations -fassociative-math -freciprocal-math \
    -ffinite-math-only -fno-signed-zeros -fno-honor- -fapprox-func -ffp-model=fast -ffp-model=aggressive \
    -ffp-eval-method -fdenormal-fp-math -mdaz-ftz -mrecip -mpc32 -mpc64 -fsingle-precision-constant -fshort-enums \
    -fshort-wchar -fpack-struct -funsigned-bitfields -fno-signed-bitfields -mms-bitfields -malign-double -fsso-struct \
    -fms-extensions -fplan9-extensions -fexec-charset -fwide-exec-charset -fmerge-all-constants \
    -finstrument-functions -std=c++ -std=gnu++ -xc++";

/// Flags of C90, where a large decimal constant has another type.
const C90: [&str; 7] =
    ["-ansi", "-std=c89", "-std=c90", "-std=gnu89", "-std=gnu90", "-std=iso9899:1990", "-std=iso9899:199409"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dialect {
    /// Signed addition, subtraction, multiplication and left shifts wrap.
    pub wrapv: bool,
    pub strict_aliasing: bool,
    /// A product and a sum may be rounded once, as one operation.
    pub fp_contract: bool,
    /// Overrides the target's sign of `char`.
    pub char_is_signed: Option<bool>,
    pub c90: bool,
}

impl Default for Dialect {
    fn default() -> Self {
        Self { wrapv: false, strict_aliasing: true, fp_contract: true, char_is_signed: None, c90: false }
    }
}

impl Dialect {
    /// The last of two opposite flags wins. Flags that leave the meaning of C alone are ignored.
    pub fn from_flags(flags: &[impl AsRef<str>]) -> Result<Self, Unsupported> {
        let mut dialect = Self::default();
        for flag in flags.iter().map(AsRef::as_ref) {
            match flag {
                "-fwrapv" | "-fno-strict-overflow" => dialect.wrapv = true,
                "-fno-wrapv" | "-fstrict-overflow" | "-ftrapv" => dialect.wrapv = false,
                "-fstrict-aliasing" => dialect.strict_aliasing = true,
                "-fno-strict-aliasing" => dialect.strict_aliasing = false,
                "-fsigned-char" | "-fno-unsigned-char" => dialect.char_is_signed = Some(true),
                "-funsigned-char" | "-fno-signed-char" => dialect.char_is_signed = Some(false),
                _ if flag.starts_with("-ffp-contract=") => dialect.fp_contract = flag != "-ffp-contract=off",
                _ if UNMODELLED.split(' ').any(|start| flag.starts_with(start)) => {
                    return Err(Unsupported::new(format!("the flag {flag} is not modelled")));
                }
                _ if flag == "-ansi" || flag.starts_with("-std=") => dialect.c90 = C90.contains(&flag),
                _ => {}
            }
        }
        Ok(dialect)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_flag_wins_and_harmless_ones_are_ignored() {
        let flags = ["-O2", "-fwrapv", "-fno-tree-pre", "-fno-strict-aliasing", "-fno-wrapv", "-fno-fast-math"];
        assert_eq!(Dialect::from_flags(&flags), Ok(Dialect { strict_aliasing: false, ..Dialect::default() }));
    }

    #[test]
    fn a_flag_that_is_not_modelled_is_named() {
        for flag in ["-ffast-math", "-fshort-enums", "-fpack-struct=2", "-Ofast"] {
            assert!(Dialect::from_flags(&[flag]).unwrap_err().why.contains(flag));
        }
    }
}
