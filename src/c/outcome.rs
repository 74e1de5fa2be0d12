//! What the checker and the interpreter can answer.

use std::fmt;

use super::syntax::{ExprId, Name, SyntaxError};

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    /// Every correct compiler gives this result.
    Defined { stdout: Vec<u8>, exit: Exit },
    /// The program has no one right output. This covers unspecified behaviour too.
    Undefined(Undefined),
    /// It had not ended at the limit on steps. It may still end later.
    Endless,
    /// The interpreter cannot tell.
    Unsupported(Unsupported),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Status(u8),
    /// `abort` was called. A real binary then loses the output that it has not flushed.
    Abort,
}

impl Exit {
    /// The status that a shell would show.
    pub fn status(self) -> u8 {
        match self {
            Self::Status(status) => status,
            Self::Abort => 134,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Undefined {
    pub rule: Rule,
    pub location: Location,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Unsupported {
    pub why: String,
    pub location: Option<Location>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Location {
    pub file: Name,
    pub line: u32,
    /// An index into the program's units.
    pub unit: usize,
    /// None at a declaration or a statement.
    pub expr: Option<ExprId>,
}

/// Why the checker refuses a program.
#[derive(Clone, Debug, PartialEq)]
pub struct CheckError {
    /// False if the program may be valid, but uses something that is not modelled.
    pub is_invalid: bool,
    pub message: String,
    pub location: Location,
}

macro_rules! rules {
    ($($rule:ident $name:literal $description:literal,)*) => {
        /// A way for a program to have no one right output.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Rule {
            $(#[doc = $description] $rule),*
        }

        impl Rule {
            pub const ALL: &[Self] = &[$(Self::$rule),*];

            /// A short name that scripts may rely on.
            pub fn name(self) -> &'static str {
                match self { $(Self::$rule => $name),* }
            }

            pub fn description(self) -> &'static str {
                match self { $(Self::$rule => $description),* }
            }
        }
    };
}

rules! {
    Overflow "overflow" "signed integer overflow",
    ShiftCount "shift-count" "a shift by a negative count, or by the width of the type or more",
    ShiftOverflow "shift-overflow" "a left shift of a negative value, or one that overflows",
    DivisionByZero "division-by-zero" "division by zero",
    FloatToInteger "float-to-integer" "a floating value is out of the range of the integer type it is converted to",
    NullPointer "null-pointer" "a null pointer is dereferenced or offset",
    Bounds "bounds" "an access or a pointer is out of bounds",
    Lifetime "lifetime" "a dangling pointer is used after its object's lifetime has ended",
    Alignment "alignment" "an access through a misaligned pointer",
    Uninitialised "uninitialised" "an uninitialised value is read",
    Padding "padding" "padding is read, whose value is unspecified",
    InvalidBool "invalid-bool" "a `_Bool` holds neither 0 nor 1",
    Aliasing "aliasing" "an object is accessed through a pointer to another type, against the aliasing rules",
    Restrict "restrict" "a modified object is accessed both through a restrict pointer and without it",
    Const "const" "a const object or a string literal is written",
    Unsequenced "unsequenced" "a write is unsequenced with another access to the same object",
    EvaluationOrder "evaluation-order" "the result depends on an unspecified order of evaluation",
    UnrelatedPointers "unrelated-pointers" "pointers to different objects are ordered or subtracted",
    Address "address" "the output depends on an address",
    NanSign "nan-sign" "the output depends on the unspecified sign or payload of a NaN",
    LibraryResult "library-result" "the output depends on more than is specified of a result, such as that of `strcmp`",
    Overlap "overlap" "the source and the destination of a copy overlap",
    InvalidFree "invalid-free" "a pointer is freed that `malloc` did not return",
    CallType "call-type" "a call does not match the type of the function",
    MissingReturn "missing-return" "the value of a function that returned none is used",
    Unreachable "unreachable" "`__builtin_unreachable` is reached, or a `noreturn` function returns",
    ArrayLength "array-length" "the length of a variable-length array is negative",
    Argument "argument" "an invalid argument to a library function or a builtin",
}

impl Unsupported {
    pub fn new(why: impl Into<String>) -> Self {
        Self { why: why.into(), location: None }
    }
}

impl From<SyntaxError> for Unsupported {
    fn from(SyntaxError { message, file, line }: SyntaxError) -> Self {
        Self { why: format!("cannot parse: {message}"), location: Some(Location { file, line, ..Location::default() }) }
    }
}

impl From<CheckError> for Unsupported {
    fn from(CheckError { is_invalid, message, location }: CheckError) -> Self {
        Self { why: if is_invalid { format!("invalid C: {message}") } else { message }, location: Some(location) }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

impl fmt::Display for Undefined {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.location, self.rule.description())
    }
}

impl fmt::Display for Unsupported {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.location {
            Some(location) => write!(f, "{location}: {}", self.why),
            None => f.write_str(&self.why),
        }
    }
}

impl fmt::Display for CheckError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.location, self.message)
    }
}

impl std::error::Error for Unsupported {}
impl std::error::Error for CheckError {}
