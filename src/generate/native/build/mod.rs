//! Drafts a test as a syntax tree. A draft is valid C, and is likely but not certain to be defined.
//!
//! Each file adds one family of constructs to [`Builder`]. A new construct is a variant and its weights in `policy`, and
//! the method that it dispatches to.

mod bit_precise;
mod branches;
mod builtins;
mod conditions;
mod constants;
mod expressions;
mod floats;
mod functions;
mod idioms;
mod inductions;
mod jumps;
mod library;
mod loops;
mod places;
mod pointers;
mod records;
mod recurrences;
mod shapes;
mod statements;
mod variables;
mod vectors;

use std::rc::Rc;

use super::draw::Draw;
use super::features::Features;
use super::inputs::Input;
use super::open_constants::OpenConstants;
use super::platforms::Platform;
use super::policy::Policy;
use crate::c::Target;
use crate::c::syntax::walk::children_mut;
use crate::c::syntax::{Declaration, Expr, IntKind, Item, Name, Stmt, Unit, VisitMut};
use functions::Helper;
use shapes::{BitInt, RecordShape, VectorShape};
use variables::{Variable, VariableId};

pub use shapes::Shape;

pub struct Draft {
    /// Of the function to call. Every other name at file scope starts with it.
    pub name: Name,
    pub unit: Unit,
    pub inputs: Vec<Input>,
    /// The globals that it may write.
    pub observed: Vec<(Name, Shape)>,
    pub features: Features,
    pub open: OpenConstants,
    pub constants: Vec<i128>,
}

/// A value that is known to lie in a range, both ends included, so that it can index an array.
#[derive(Clone)]
struct Counter {
    expr: Expr,
    low: i64,
    high: i64,
}

/// Which jumps may leave the statement that is being written.
#[derive(Clone, Copy, Default)]
struct Exits {
    can_break: bool,
    can_continue: bool,
    /// By `return` or `goto`.
    can_jump: bool,
}

/// The function that is being written.
#[derive(Default)]
struct Frame {
    /// 0 for the test's own function.
    number: u32,
    /// It writes nothing but its own variables, so it can be called anywhere in an expression.
    is_pure: bool,
    result: Option<IntKind>,
    parameters: Vec<Declaration>,
    /// Its declarations, and then the statements that give late constants their values.
    declarations: Vec<Stmt>,
    prologue: Vec<Stmt>,
    recent: Vec<Expr>,
    recent_conditions: Vec<Expr>,
    /// Expressions whose value no input changes.
    invariants: Vec<Expr>,
    counters: Vec<Counter>,
    /// The trips of the loops around the present statement, multiplied.
    trips: u32,
    loop_depth: u32,
    block_depth: u32,
    exits: Exits,
    /// Locals that the present statement writes through a pointer, and so must not otherwise use.
    being_written: Vec<VariableId>,
    /// Labels that a `goto` has named, and that have yet to be placed.
    labels_ahead: Vec<Name>,
}

struct Builder<'b> {
    name: &'b str,
    draw: &'b mut Draw,
    policy: &'b Policy,
    target: &'b Target,
    /// Types and globals come before all functions.
    declarations: Vec<Item>,
    functions: Vec<Item>,
    variables: Vec<Variable>,
    records: Vec<Rc<RecordShape>>,
    vectors: Vec<Rc<VectorShape>>,
    bit_ints: Vec<BitInt>,
    helpers: Vec<Helper>,
    inputs: Vec<Input>,
    features: Features,
    open: OpenConstants,
    constants: Vec<i128>,
    /// The global in which probes count.
    hits: Option<VariableId>,
    frame: Frame,
    statements_left: u32,
    /// How many subscripts, addresses and helpers are being written inside each other.
    nesting: u32,
    names: u32,
}

pub fn draft(name: &str, draw: &mut Draw, policy: &Policy, platform: &Platform) -> Draft {
    let mut builder = Builder {
        name,
        draw,
        policy,
        target: &platform.target,
        declarations: Vec::new(),
        functions: Vec::new(),
        variables: Vec::new(),
        records: Vec::new(),
        vectors: Vec::new(),
        bit_ints: Vec::new(),
        helpers: Vec::new(),
        inputs: Vec::new(),
        features: Features::empty(),
        open: OpenConstants::new(&platform.target),
        constants: Vec::new(),
        hits: None,
        frame: Frame::default(),
        statements_left: policy.statement_count,
        nesting: 0,
        names: 0,
    };
    builder.test_function();
    let Builder { mut declarations, functions, variables, inputs, features, open, constants, .. } = builder;
    declarations.extend(functions);
    let mut unit = Unit::from(declarations);
    Numberer(0).unit(&mut unit);
    let observed = variables.into_iter().filter(|variable| variable.is_global() && variable.is_written);
    let observed = observed.map(|variable| (variable.name, variable.shape)).collect();
    Draft { name: name.into(), unit, inputs, observed, features, open, constants }
}

impl Builder<'_> {
    fn local_name(&mut self, stem: &str) -> Name {
        self.names += 1;
        format!("{stem}{}", self.names).into()
    }

    fn global_name(&mut self, stem: &str) -> Name {
        self.names += 1;
        format!("{}_{stem}{}", self.name, self.names).into()
    }

    /// Whether the test may have these features. If so, it is taken to have them.
    fn uses(&mut self, features: Features) -> Option<()> {
        self.policy.features.contains(features).then(|| self.features |= features)
    }

    fn nested<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        self.nesting += 1;
        let made = inside(self);
        self.nesting -= 1;
        made
    }
}

/// Visits expressions from the outside in, and goes into one only if the function says so.
pub struct EachExpr<F>(pub F);

impl<F: FnMut(&mut Expr) -> bool> VisitMut for EachExpr<F> {
    fn expr(&mut self, expr: &mut Expr) {
        if (self.0)(expr) {
            children_mut::expr(self, expr);
        }
    }
}

/// Gives each statement a line of its own, by which a run says where it was.
struct Numberer(u32);

impl VisitMut for Numberer {
    fn stmt(&mut self, stmt: &mut Stmt) {
        self.0 += 1;
        stmt.position.line = self.0;
        children_mut::stmt(self, stmt);
    }

    fn expr(&mut self, _: &mut Expr) {}
}

/// One statement, in braces only if it needs them.
fn as_one(mut block: Vec<Stmt>) -> Stmt {
    if block.len() == 1 && !block[0].is_label() { block.remove(0) } else { block.into() }
}
