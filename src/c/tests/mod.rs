//! Tests of the checker and the interpreter together, on programs that need no preprocessor.

mod checker;
mod interface;
mod robustness;
mod rules;

use super::*;

const DECLARATIONS: &str = "int printf(const char *, ...); void *malloc(unsigned long); void free(void *); \
    void *memcpy(void *, const void *, unsigned long); void *memset(void *, int, unsigned long); \
    int strcmp(const char *, const char *); void abort(void); void exit(int);";

/// Makes a program of "items @ the body of main", or of only the body.
fn program(text: &str) -> String {
    let (items, body) = text.split_once('@').unwrap_or(("", text));
    format!("{DECLARATIONS}\n{items}\nint main(void) {{ {body} }}")
}

fn outcome_with(text: &str, flags: &[&str], limits: Limits) -> Outcome {
    interpret(&[program(text)], &Target::X86_64, Dialect::from_flags(flags).unwrap(), limits)
}

fn outcome(text: &str) -> Outcome {
    outcome_with(text, &[], Limits::default())
}

fn returns(status: u8) -> Outcome {
    Outcome::Defined { stdout: Vec::new(), exit: Exit::Status(status) }
}

#[track_caller]
fn assert_unsupported(outcome: Outcome, words: &str) {
    assert!(
        matches!(&outcome, Outcome::Unsupported(Unsupported { why, .. }) if why.contains(words)),
        "{words}: {outcome:?}"
    );
}
