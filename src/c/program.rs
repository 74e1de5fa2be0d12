//! A checked program, and what the rest of the crate can ask of it.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::arithmetic::Arithmetic;
use super::ir::{Definition, Node, SiteId, Symbol, SymbolId};
use super::syntax::{Expr, ExprId, Position, Type, Unit};
use super::types::{TypeId, Types};
use super::{CheckError, Dialect, Limits, Location, Outcome, Target, check, run};

/// One or more units that are checked, linked and lowered. It can be run any number of times.
pub struct Program<'t> {
    pub(super) units: &'t [Unit],
    pub(super) dialect: Dialect,
    pub(super) arithmetic: Arithmetic,
    pub(super) types: Types,
    pub(super) symbols: Vec<Symbol<'t>>,
    /// The symbols that have a name at file scope. Of two with one name, the later.
    pub(super) globals: FxHashMap<&'t str, SymbolId>,
    /// The initialisers of static objects.
    pub(super) startup: Vec<Node>,
    pub(super) sites: Vec<Site<'t>>,
    pub(super) violations: Vec<(SiteId, &'static str)>,
}

/// An expression, a statement or a declaration that was lowered.
#[derive(Clone, Copy, Default)]
pub(super) struct Site<'t> {
    pub expr: Option<&'t Expr>,
    pub position: Position,
    pub unit: u32,
    pub item: u32,
    pub ty: TypeId,
    pub is_lvalue: bool,
    pub bit_width: Option<u8>,
}

/// The type of an expression, before an array decays or an lvalue is read.
#[derive(Clone, Debug, PartialEq)]
pub struct ExprType {
    /// Without `typedef` names, and with an enumeration as its integer type. None if it cannot be written so: it has
    /// a structure without a tag, or a variable length.
    pub ty: Option<Type>,
    pub size: Option<u64>,
    pub is_lvalue: bool,
    pub bit_width: Option<u8>,
}

/// Looks up the types of a program's expressions.
pub struct ExprTypes<'p> {
    types: &'p Types,
    sites: FxHashMap<*const Expr, &'p Site<'p>>,
}

/// The state after a function has returned.
#[derive(Clone, Debug)]
pub struct Returned {
    /// An integer is extended by its sign, and a floating value is its encoding. None for any other type.
    pub value: Option<i128>,
    pub stdout: Vec<u8>,
    /// The scalars of each variable at file scope, in the order of its elements and members and without those in
    /// unions. None is a pointer to an object, or some other value that not every build would share.
    pub globals: BTreeMap<String, Vec<Option<i128>>>,
    pub steps: u64,
}

/// How long it took is no part of the state.
impl PartialEq for Returned {
    fn eq(&self, other: &Self) -> bool {
        (self.value, &self.stdout, &self.globals) == (other.value, &other.stdout, &other.globals)
    }
}

impl<'t> Program<'t> {
    /// Accepts what GCC 12 accepts with a warning, such as an implicit declaration: see [`Self::violations`].
    pub fn check(units: &'t [Unit], target: &Target, dialect: Dialect) -> Result<Self, CheckError> {
        check::check(units, target, dialect)
    }

    /// Accepts only modern C that links.
    pub fn check_strictly(units: &'t [Unit], target: &Target, dialect: Dialect) -> Result<Self, CheckError> {
        let program = Self::check(units, target, dialect)?;
        let error = program.violations().next().or_else(|| program.missing_definition());
        error.map_or(Ok(program), Err)
    }

    /// Each thing that modern C forbids and older compilers let pass: implicit `int`, an implicit declaration,
    /// a pointer of the wrong type, a `return` that does not match, and their like.
    pub fn violations(&self) -> impl ExactSizeIterator<Item = CheckError> {
        self.violations.iter().map(|&(site, message)| self.error(site, true, message.into()))
    }

    /// The first function or variable that is used, and that neither the program nor a system header provides.
    pub fn missing_definition(&self) -> Option<CheckError> {
        let is_missing = |symbol: &&Symbol| {
            let Site { unit, item, .. } = self.sites[symbol.site as usize];
            let is_own = self.units[unit as usize].items[item as usize].header.is_none();
            symbol.is_used && is_own && matches!(symbol.definition, Definition::Missing)
        };
        let symbol = self.symbols.iter().find(is_missing)?;
        Some(self.error(symbol.site, true, format!("`{}` is not defined", symbol.name)))
    }

    /// Runs `main` with no arguments.
    pub fn run(&self, limits: Limits) -> Outcome {
        run::main(self, limits)
    }

    /// Calls one function, with every static object at its initial value. Each argument is an integer, which is
    /// converted to the type of its parameter. The error is [`Outcome::Defined`] if the function calls `exit`.
    pub fn call(&self, function: &str, arguments: &[i128], limits: Limits) -> Result<Returned, Outcome> {
        run::function(self, function, arguments, limits)
    }

    pub fn expr_types(&self) -> ExprTypes<'_> {
        let sites = self.sites.iter().filter_map(|site| Some((std::ptr::from_ref(site.expr?), site))).collect();
        ExprTypes { types: &self.types, sites }
    }

    pub(super) fn error(&self, site: SiteId, is_invalid: bool, message: String) -> CheckError {
        CheckError { is_invalid, message, location: self.location(site) }
    }

    pub(super) fn location(&self, site: SiteId) -> Location {
        let site = self.sites[site as usize];
        let Some(unit) = self.units.get(site.unit as usize) else { return Location::default() };
        let item = site.item as usize;
        let index =
            site.expr.and_then(|expr| unit.items[item].exprs().iter().position(|&each| std::ptr::eq(each, expr)));
        Location {
            file: unit.files.get(site.position.file as usize).cloned().unwrap_or_default(),
            line: site.position.line,
            unit: site.unit as usize,
            expr: index.map(|index| ExprId { item, index }),
        }
    }
}

impl ExprTypes<'_> {
    /// `expr` has to be a node of the checked units, and not a clone. None if it is not evaluated as an expression,
    /// as the name of a builtin or an unused item of a header is not.
    pub fn of(&self, expr: &Expr) -> Option<ExprType> {
        let &&Site { ty, is_lvalue, bit_width, .. } = self.sites.get(&std::ptr::from_ref(expr))?;
        Some(ExprType { ty: self.types.to_syntax(ty), size: self.types.size(ty), is_lvalue, bit_width })
    }
}
