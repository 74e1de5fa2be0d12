//! Checks the constraints of C, gives each expression its type, links the units, and lowers them for the interpreter.
//! It is one pass over the tree. This file has its state, and the loop over items.

mod attributes;
mod body;
mod calls;
mod conversions;
mod declarations;
mod expressions;
mod generic_builtins;
mod initializers;
mod literals;
mod operators;
mod places;
mod records;
mod resolve;
mod scopes;
mod statements;

use rustc_hash::FxHashMap;

use super::arithmetic::Arithmetic;
use super::ir::{Effects, Node, Op, SiteId, Symbol, SymbolId};
use super::program::Site;
use super::stack::{MAX_NESTING, with_room};
use super::syntax::{Expr, Item, ItemKind, Position, StaticAssert, Unit};
use super::types::{TypeId, Types};
use super::value::Value;
use super::{CheckError, Dialect, Program, Target};
use body::Body;
use scopes::{Binding, Scopes, Tag};

/// Ranges in initialisers and nested lengths of arrays can make far more nodes than the text has.
const MAX_SITES: usize = 1 << 22;

/// Pragmas that cannot change what a program means.
const HARMLESS_PRAGMAS: [&str; 10] = [
    "GCC diagnostic",
    "GCC visibility",
    "GCC unroll",
    "GCC novector",
    "GCC push_options",
    "GCC pop_options",
    "clang diagnostic",
    "message",
    "unroll",
    "nounroll",
];

struct Refusal {
    site: SiteId,
    is_invalid: bool,
    message: String,
}

type Checked<T> = Result<T, Box<Refusal>>;

struct Checker<'t> {
    dialect: Dialect,
    arithmetic: Arithmetic,
    types: Types,
    symbols: Vec<Symbol<'t>>,
    globals: FxHashMap<&'t str, SymbolId>,
    startup: Vec<Node>,
    sites: Vec<Site<'t>>,
    violations: Vec<(SiteId, &'static str)>,

    names: Scopes<'t, Binding>,
    tags: Scopes<'t, Tag>,
    /// The symbols with external linkage, and those with any linkage that the present unit has declared.
    external: FxHashMap<&'t str, SymbolId>,
    linked: FxHashMap<&'t str, SymbolId>,
    /// The records at file scope, by their tag or else their first member. Units that agree on one share it.
    shared_records: FxHashMap<(bool, &'t str), TypeId>,
    /// Numbers each enumeration by its first constant, so that units agree on it.
    enumerations: FxHashMap<&'t str, u32>,
    va_list: TypeId,

    /// At file scope, an empty one.
    body: Body<'t>,
    site: SiteId,
    depth: usize,
    string_units: usize,
    in_header: bool,
    /// The compiler has to compute what is being lowered.
    needs_constant: bool,
}

pub fn check<'t>(units: &'t [Unit], target: &Target, dialect: Dialect) -> Result<Program<'t>, CheckError> {
    let mut types = Types::new(Target {
        char_is_signed: dialect.char_is_signed.unwrap_or(target.char_is_signed),
        ..target.clone()
    });
    let mut checker = Checker {
        dialect,
        arithmetic: Arithmetic {
            wrapv: dialect.wrapv,
            excess_precision: target.has_excess_precision,
            fuses_anywhere: dialect.fp_contract && target.has_fused_multiply_add,
        },
        va_list: records::va_list(&mut types),
        types,
        symbols: Vec::new(),
        globals: FxHashMap::default(),
        startup: Vec::new(),
        sites: vec![Site::default()],
        violations: Vec::new(),
        names: Scopes::default(),
        tags: Scopes::default(),
        external: FxHashMap::default(),
        linked: FxHashMap::default(),
        shared_records: FxHashMap::default(),
        enumerations: FxHashMap::default(),
        body: Body::new(),
        site: 0,
        depth: 0,
        string_units: 0,
        in_header: false,
        needs_constant: false,
    };
    let checked =
        (0..).zip(units).try_for_each(|(index, unit)| checker.unit(index, unit)).and_then(|()| checker.link());
    let Checker { arithmetic, types, symbols, globals, startup, sites, violations, .. } = checker;
    let program = Program { units, dialect, arithmetic, types, symbols, globals, startup, sites, violations };
    match checked {
        Ok(()) => Ok(program),
        Err(refusal) => Err(program.error(refusal.site, refusal.is_invalid, refusal.message)),
    }
}

impl<'t> Checker<'t> {
    fn unit(&mut self, index: u32, unit: &'t Unit) -> Checked<()> {
        (self.names, self.tags, self.linked) = Default::default();
        if let Some(position) = unit.implicit_int {
            self.enter(Site { unit: index, position, ..Site::default() })?;
            if self.types.target.is_c23 {
                return self.unsupported("a declaration without a type");
            }
            self.violation("a type defaults to `int`");
        }
        for ((number, item), is_needed) in (0..).zip(&unit.items).zip(unit.needed_items()) {
            if is_needed {
                let position = item.declaration().map(|declaration| declaration.position).unwrap_or_default();
                self.enter(Site { unit: index, item: number, position, ..Site::default() })?;
                self.in_header = item.header.is_some();
                self.item(item)?;
            }
        }
        Ok(())
    }

    fn item(&mut self, item: &'t Item) -> Checked<()> {
        match &item.kind {
            ItemKind::Declaration(declaration) => self.declaration(declaration),
            ItemKind::Function(function) => self.function(function),
            ItemKind::StaticAssert(assertion) => self.static_assert(assertion),
            ItemKind::Pragma(text) => self.pragma(text),
            ItemKind::Asm(_) => self.unsupported("assembly"),
        }
    }

    fn static_assert(&mut self, assertion: &'t StaticAssert) -> Checked<()> {
        let holds = self.integer_constant(&assertion.condition)? != 0;
        self.require(holds, "a static assertion fails")
    }

    fn pragma(&self, text: &str) -> Checked<()> {
        let is_hint = text.starts_with("clang loop") && !text.contains("assume_safety") && !text.contains("vectorize");
        if is_hint || HARMLESS_PRAGMAS.iter().any(|start| text.starts_with(start)) {
            return Ok(());
        }
        self.unsupported(format!("`#pragma {text:.40}`"))
    }

    fn enter(&mut self, site: Site<'t>) -> Checked<()> {
        if self.sites.len() >= MAX_SITES {
            return self.unsupported(format!("a program of more than {MAX_SITES} nodes"));
        }
        self.site = self.sites.len() as SiteId;
        self.sites.push(site);
        Ok(())
    }

    /// Lowers a child node, which is where its nodes and its errors are said to be.
    fn at<T>(
        &mut self,
        position: Position,
        expr: Option<&'t Expr>,
        inside: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        let outer = self.site;
        let Site { unit, item, .. } = self.sites[outer as usize];
        self.enter(Site { expr, position, unit, item, ..Site::default() })?;
        let checked = self.nested(inside);
        self.site = outer;
        checked
    }

    /// Every recursion over the tree passes through here. A tree that was built in code may be of any depth.
    fn nested<T>(&mut self, inside: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        if self.depth >= 2 * MAX_NESTING {
            return self.unsupported("such deep nesting");
        }
        self.depth += 1;
        let checked = with_room(|| inside(self));
        self.depth -= 1;
        checked
    }

    /// Opens a scope of names and tags.
    fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        self.names.open();
        self.tags.open();
        let checked = inside(self);
        self.names.close();
        self.tags.close();
        checked
    }

    fn node(&mut self, op: Op, effects: Effects) -> Node {
        self.body.cost = self.body.cost.saturating_add(1);
        Node { op, site: self.site, effects, is_tracked: false }
    }

    fn constant(&mut self, bits: i128) -> Node {
        self.node(Op::Constant(Value::plain(bits)), Effects::empty())
    }

    /// A node that stops the interpreter if it is reached.
    fn unsupported_node(&mut self, what: &str) -> Node {
        self.node(Op::Unsupported(what.into()), Effects::empty())
    }

    fn violation(&mut self, message: &'static str) {
        if !self.in_header {
            self.violations.push((self.site, message));
        }
    }

    fn require(&self, holds: bool, message: &str) -> Checked<()> {
        if holds { Ok(()) } else { self.invalid(message) }
    }

    fn invalid<T>(&self, message: impl Into<String>) -> Checked<T> {
        Err(Refusal { site: self.site, is_invalid: true, message: message.into() }.into())
    }

    fn unsupported<T>(&self, what: impl std::fmt::Display) -> Checked<T> {
        Err(Refusal { site: self.site, is_invalid: false, message: format!("{what} is not modelled") }.into())
    }
}
