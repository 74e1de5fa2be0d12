//! Keeps recursion over a program from overflowing the stack of the calling thread.

/// How deeply expressions, statements and types may nest. Derived `Clone`, `PartialEq` and `Drop` recurse without
/// [`with_room`], so this is low enough for them on a thread's default 2 MB.
pub const MAX_NESTING: usize = 512;

const RED_ZONE: usize = 256 << 10;
const SEGMENT: usize = 8 << 20;

/// Runs `work`, on a new segment of stack if little of the present one is left.
pub fn with_room<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(RED_ZONE, SEGMENT, work)
}
