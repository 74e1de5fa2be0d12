//! Calls functions of one program in turn, for a generator that tries what it has written.

use std::sync::LazyLock;

use super::stop::{Reason, Stop, unsupported};
use super::{Limits, Machine};
use crate::c::ir::{Definition, Function};
use crate::c::syntax::{Expr, IntKind, Position};
use crate::c::{Program, Rule};

/// Gives an open constant its value, each time that it is reached. It gets the constant's number, and the value and
/// the promoted type of the other operand. See [`Expr::open`].
pub type Choose<'c> = &'c dyn Fn(u32, i128, IntKind) -> i128;

/// Static objects keep their values from one call to the next. A call that halts leaves them as they were.
pub struct Session<'p> {
    machine: Machine<'p>,
}

/// Why and where a call did not return one right result.
#[derive(Clone, Copy, Debug)]
pub struct Halt<'p> {
    /// None if it is endless, exits, or does what the interpreter cannot judge.
    pub rule: Option<Rule>,
    pub is_endless: bool,
    /// An index into the unit's items.
    pub item: usize,
    /// None at a statement or a declaration.
    pub expr: Option<&'p Expr>,
    pub position: Position,
}

impl<'p> Halt<'p> {
    fn of(program: &Program<'p>, stop: &Stop) -> Self {
        let site = program.sites[stop.site.unwrap_or_default() as usize];
        Self {
            rule: if let Reason::Undefined(rule) = stop.reason { Some(rule) } else { None },
            is_endless: matches!(stop.reason, Reason::Endless),
            item: site.item as usize,
            expr: site.expr,
            position: site.position,
        }
    }
}

fn new_machine<'p>(program: &'p Program<'p>, limits: Limits<'p>, choose: Option<Choose<'p>>) -> Machine<'p> {
    static OUTSIDE: LazyLock<Function> = LazyLock::new(Function::default);
    Machine { choose, ..Machine::new(program, limits, &OUTSIDE, false) }
}

impl<'p> Session<'p> {
    /// Initialises the static objects. The calling thread needs 2 MB of stack to spare.
    pub fn start(program: &'p Program<'p>, limits: Limits<'p>, choose: Option<Choose<'p>>) -> Result<Self, Halt<'p>> {
        let mut machine = Machine { reached: vec![false; program.sites.len()], ..new_machine(program, limits, choose) };
        machine.start().map_err(|stop| Halt::of(program, &stop))?;
        Ok(Self { machine })
    }

    /// How much of the functions' code has run in calls that returned, in percent of its operators.
    pub fn coverage(&self, except: &str) -> u32 {
        let (mut reached, mut all) = (0, 1);
        for symbol in self.machine.program.symbols.iter().filter(|symbol| symbol.name != except) {
            let Definition::Function(function) = &symbol.definition else { continue };
            for instruction in &function.code {
                all += u64::from(instruction.cost);
                reached += if self.machine.reached[instruction.site as usize] { instruction.cost.into() } else { 0 };
            }
        }
        (100 * reached / all) as u32
    }

    /// Gives the integer that the function returns, and the steps that it took. More than `most_steps` is endless.
    pub fn call(&mut self, function: &str, arguments: &[i128], most_steps: u64) -> Result<(i128, u64), Halt<'p>> {
        let machine = &mut self.machine;
        let (memory, order, restricts) = (machine.memory.clone(), machine.order.clone(), machine.restricts.clone());
        let reached = machine.reached.clone();
        (machine.steps, machine.next_poll, machine.limits.steps) = (0, 0, most_steps.min(Limits::MAX_STEPS));
        let returned =
            machine.call_named(function, arguments).and_then(|value| match (value, machine.order.conflict) {
                (_, Some(site)) => Err(Box::<Stop>::from(Rule::EvaluationOrder).at(site)),
                (Some(value), None) => Ok((value, machine.steps)),
                (None, None) => unsupported("the function returns no number"),
            });
        returned.map_err(|stop| {
            *machine = Machine {
                memory,
                order,
                restricts,
                reached,
                ..new_machine(machine.program, machine.limits, machine.choose)
            };
            Halt::of(machine.program, &stop)
        })
    }
}
