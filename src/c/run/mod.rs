//! The interpreter. This file starts a run, bounds it, and turns the way it ended into an outcome.

mod access;
mod aliasing;
mod control;
mod evaluate;
mod library;
mod memory;
mod order;
mod restrict;
mod session;
mod start;
mod stop;
mod symbolic;
mod vectors;

use rustc_hash::FxHashMap;

use super::ir::{Function, SiteId};
use super::types::{TypeId, Types};
use super::value::{ObjectId, Value};
use super::{Outcome, Program, Returned, Rule, Undefined, Unsupported};
use memory::Memory;
use order::{Order, Stamps};
use restrict::Restricts;
pub use session::{Choose, Halt, Session};
use stop::{Reason, Run, Stop, unsupported};

/// A run that the caller's stack is too small for starts again on one of this size. Only what is used gets memory.
const LARGE_STACK: usize = 256 << 20;

const STEPS_BETWEEN_POLLS: u64 = 1 << 18;

#[derive(Clone, Copy)]
pub struct Limits<'c> {
    /// A step is about one operator, or sixteen bytes of a copy. A run that needs more is endless.
    pub steps: u64,
    /// The bytes that the interpreter may hold for the program's objects, with what it knows about each byte.
    pub memory: u64,
    pub output: usize,
    pub call_depth: u32,
    /// Asked every few milliseconds. A run that is cancelled is unsupported.
    pub is_cancelled: Option<&'c dyn Fn() -> bool>,
}

impl Limits<'_> {
    /// The clock that orders accesses has 32 bits, and ticks at most twice a step.
    pub const MAX_STEPS: u64 = 2_000_000_000;
}

impl Default for Limits<'_> {
    fn default() -> Self {
        Self { steps: 100_000_000, memory: 256 << 20, output: 16 << 20, call_depth: 10_000, is_cancelled: None }
    }
}

/// A local. One that lives in memory holds its address here, or is unset until it is first used.
#[derive(Clone, Copy)]
struct Slot {
    value: Value,
    stamps: Stamps,
}

#[derive(Clone, Copy)]
struct Frame<'p> {
    function: &'p Function,
    /// Its first slot, and its first operand.
    base: usize,
    operands: usize,
    depth: u32,
    /// The object that stands for the variable arguments.
    arguments: Option<ObjectId>,
}

struct Machine<'p> {
    program: &'p Program<'p>,
    types: &'p Types,
    limits: Limits<'p>,
    steps: u64,
    /// The number of steps at which the limits are next looked at.
    next_poll: u64,
    memory: Memory,
    order: Order,
    restricts: Restricts,
    frame: Frame<'p>,
    slots: Vec<Slot>,
    /// Evaluated operands that wait for the others.
    operands: Vec<Value>,
    /// The objects that live until their full expression ends, and those that live until their function returns.
    temporaries: Vec<ObjectId>,
    allocas: Vec<ObjectId>,
    variable_arguments: FxHashMap<ObjectId, Vec<(Value, TypeId)>>,
    stdout: Vec<u8>,
    stdout_stamps: Stamps,
    /// The `return` that was last run.
    last_return: SiteId,
    /// The last aggregate that was read: its copy, and where it lies.
    last_copy: (Value, Value),
    /// Only a [`Session`] has these two. The second says, by their sites, which statements have run.
    choose: Option<Choose<'p>>,
    reached: Vec<bool>,
}

pub fn main(program: &Program, limits: Limits) -> Outcome {
    let Err(outcome) = in_any_order(program, limits, |machine| machine.run_main());
    outcome
}

pub fn function(program: &Program, name: &str, arguments: &[i128], limits: Limits) -> Result<Returned, Outcome> {
    in_any_order(program, limits, |machine| machine.run_function(name, arguments))
}

/// Evaluates operands from left to right. If a call among them conflicts with another operand, the order may or may
/// not matter, as it does not in `next() + next()`. A second run from right to left can show that it does.
fn in_any_order<T: PartialEq>(
    program: &Program,
    limits: Limits,
    entry: impl Fn(&mut Machine) -> Run<T>,
) -> Result<T, Outcome> {
    let (forward, conflict) = on_enough_stack(program, limits, false, &entry);
    let is_open = |result: &Result<T, Outcome>| matches!(result, Err(Outcome::Endless | Outcome::Unsupported(_)));
    let Some(site) = conflict.filter(|_| !matches!(forward, Err(Outcome::Undefined(_) | Outcome::Unsupported(_))))
    else {
        return forward;
    };
    let (backward, _) = on_enough_stack(program, limits, true, &entry);
    let location = program.location(site);
    Err(if forward == backward || is_open(&forward) || is_open(&backward) {
        let why = "the order of these operands may change the result, though reversing it does not".into();
        Outcome::Unsupported(Unsupported { why, location: Some(location) })
    } else {
        Outcome::Undefined(Undefined { rule: Rule::EvaluationOrder, location })
    })
}

/// Also returns the first operator whose operands conflicted through a call.
fn on_enough_stack<T>(
    program: &Program,
    limits: Limits,
    is_reversed: bool,
    entry: &impl Fn(&mut Machine) -> Run<T>,
) -> (Result<T, Outcome>, Option<SiteId>) {
    let attempt = || {
        let outside = Function::default();
        let mut machine = Machine::new(program, limits, &outside, is_reversed);
        let result = machine.start().and_then(|()| entry(&mut machine));
        (result, machine.stdout, machine.order.conflict)
    };
    let (result, stdout, conflict) = match attempt() {
        (Err(stop), ..) if matches!(stop.reason, Reason::NeedsStack) => stacker::grow(LARGE_STACK, attempt),
        ended => ended,
    };
    (result.map_err(|stop| outcome(program, *stop, stdout)), conflict)
}

fn outcome(program: &Program, Stop { reason, site }: Stop, stdout: Vec<u8>) -> Outcome {
    let location = || site.map(|site| program.location(site));
    let why = match reason {
        Reason::Exit(exit) => return Outcome::Defined { stdout, exit },
        Reason::Undefined(rule) => {
            return Outcome::Undefined(Undefined { rule, location: location().unwrap_or_default() });
        }
        Reason::Endless => return Outcome::Endless,
        Reason::Unsupported(why) => why,
        Reason::NeedsStack => "calls and expressions nest too deeply".into(),
        Reason::Jump(_) | Reason::Return(_) => "a jump leaves a function".into(),
    };
    Outcome::Unsupported(Unsupported { why, location: location() })
}

impl<'p> Machine<'p> {
    fn new(program: &'p Program<'p>, limits: Limits<'p>, outside: &'p Function, is_reversed: bool) -> Self {
        Self {
            program,
            types: &program.types,
            limits: Limits { steps: limits.steps.min(Limits::MAX_STEPS), ..limits },
            steps: 0,
            next_poll: 0,
            memory: Memory::new(limits.memory, program.symbols.len()),
            order: Order::new(is_reversed),
            restricts: Restricts::default(),
            frame: Frame { function: outside, base: 0, operands: 0, depth: 0, arguments: None },
            slots: Vec::new(),
            operands: Vec::new(),
            temporaries: Vec::new(),
            allocas: Vec::new(),
            variable_arguments: FxHashMap::default(),
            stdout: Vec::new(),
            stdout_stamps: Stamps::default(),
            last_return: 0,
            last_copy: Default::default(),
            choose: None,
            reached: Vec::new(),
        }
    }

    #[inline]
    fn spend(&mut self, steps: u64) -> Run<()> {
        self.steps += steps;
        if self.steps >= self.next_poll { self.poll() } else { Ok(()) }
    }

    #[cold]
    fn poll(&mut self) -> Run<()> {
        if self.steps > self.limits.steps {
            return Err(Reason::Endless.into());
        }
        if self.limits.is_cancelled.is_some_and(|is_cancelled| is_cancelled()) {
            return unsupported("the run was cancelled");
        }
        self.next_poll = (self.steps + STEPS_BETWEEN_POLLS).min(self.limits.steps + 1);
        Ok(())
    }
}
