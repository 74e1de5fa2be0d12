//! Fills in a template: a line of C whose capital letters stand for things that are drawn where it is to go.
//!
//! | Letter | Stands for |
//! |---|---|
//! | `X`, `S` | The expression or the statement that the template takes the place of |
//! | `I`, `J` | An integer |
//! | `L`, `M` | A variable of an arithmetic type that can be assigned to |
//! | `W` | A variable of any type |
//! | `P`, `Q` | A pointer |
//! | `C`, `K`, `Z` | A constant: any, one from 1 to 9, and a power of two |
//! | `T`, `U` | An arithmetic type |
//! | `N`, `F` | An integer type other than `_Bool`, and a real floating type |
//! | `V`, `Y` | A vector of `N`, and a vector of `F` |
//!
//! A letter means the same throughout its template. A name that ends in `_` becomes a fresh one, `@` starts a new
//! line, and of `‹a¦b›` one part is drawn.

use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom};
use rustc_hash::FxHashMap;

use super::survey::{Class, Survey, Variable};
use super::values;
use crate::c::edits::names;
use crate::c::syntax::walk::children_mut;
use crate::c::syntax::*;
use crate::pattern;
use crate::random::Rng;

/// Draws one line of a list, and one part of each of its alternatives.
pub fn draw(templates: &str, rng: &mut Rng) -> String {
    let line = templates.lines().map(str::trim).filter(|line| !line.is_empty()).choose(rng).unwrap_or_default();
    let part = |found: &regex::Captures<'_>| found[1].split('¦').choose(rng).unwrap_or_default().to_owned();
    pattern!("‹([^›]*)›").replace_all(line, part).replace('@', "\n")
}

fn parsed(template: &str) -> Result<Unit, SyntaxError> {
    parse(format!("typedef int T, U, N, F, V, Y; void template(void) {{ {template} }}"))
}

/// What a template takes the place of.
#[derive(Clone, Copy)]
pub enum Original<'t> {
    Expr(&'t Expr),
    Stmt(&'t Stmt),
}

struct Filler<'a, 't> {
    original: Original<'t>,
    scope: Vec<Variable<'t>>,
    rng: &'a mut Rng,
    /// The name of an external array.
    memory: Name,
    exprs: FxHashMap<Name, Option<Expr>>,
    types: FxHashMap<Name, Type>,
}

/// The template's statements. `None` if the scope lacks a variable that it needs.
pub fn fill<'t>(survey: &Survey<'t>, template: &str, original: Original<'t>, rng: &mut Rng) -> Option<Vec<Stmt>> {
    let mut units = [parsed(template).ok()?];
    let locals = names::declared(&units).into_iter().filter_map(|name| {
        let fresh = survey.fresh(name.strip_suffix('_')?);
        Some((name, fresh))
    });
    let locals = locals.collect();
    names::rename(&mut units, &locals);
    let ItemKind::Function(Function { mut body, .. }) = units[0].items.pop()?.kind else { return None };
    let scope = match original {
        Original::Expr(expr) => survey.scope(expr),
        Original::Stmt(stmt) => survey.scope(stmt),
    };
    let mut filler = Filler {
        original,
        scope,
        rng,
        memory: survey.fresh("memory"),
        exprs: FxHashMap::default(),
        types: FxHashMap::default(),
    };
    filler.block(&mut body);
    filler.exprs.values().all(Option::is_some).then_some(body)
}

/// A variable of a wanted class. Those that were declared last are the likeliest, as the code around uses them.
pub fn variable<'t>(scope: &[Variable<'t>], wanted: impl Fn(&Variable<'_>) -> bool, rng: &mut Rng) -> Option<Expr> {
    let fitting: Vec<_> = scope.iter().filter(|variable| wanted(variable)).collect();
    let from = if rng.random_bool(0.7) { fitting.len().saturating_sub(5) } else { 0 };
    fitting[from..].choose(rng).map(|variable| Expr::name(variable.name.clone()))
}

impl Filler<'_, '_> {
    fn drawn_expr(&mut self, letter: &str) -> Option<Expr> {
        let (scope, rng) = (&self.scope, &mut *self.rng);
        let is_object = |it: &Variable<'_>| it.class != Class::Function && it.declaration.storage != Storage::Register;
        match (letter, self.original) {
            ("X", Original::Expr(expr)) => Some(expr.clone()),
            ("I" | "J", _) => {
                let variable = variable(scope, |it| it.class == Class::Integer, rng).filter(|_| rng.random_bool(0.8));
                Some(variable.unwrap_or_else(|| values::constant(rng)))
            }
            ("L" | "M", _) => variable(
                scope,
                |it| is_object(it) && it.class.is_arithmetic() && !it.declaration.ty.qualifiers.constant,
                rng,
            ),
            ("W", _) => variable(scope, is_object, rng),
            ("P" | "Q", _) if rng.random_bool(0.35) => Some(values::outside_memory(&self.memory)),
            ("P" | "Q", _) => variable(scope, |it| matches!(it.class, Class::Pointer | Class::Array), rng)
                .filter(|_| rng.random_bool(0.7))
                .or_else(|| Some(variable(scope, is_object, rng)?.unary(UnaryOp::AddressOf))),
            ("C", _) => Some(values::constant(rng)),
            ("K", _) => Some(Expr::int(rng.random_range(1..=9))),
            ("Z", _) => Some(values::power_of_two(rng)),
            _ => None,
        }
    }

    fn expr_for(&mut self, letter: &Name) -> Option<Expr> {
        if !self.exprs.contains_key(letter) {
            let drawn = self.drawn_expr(letter);
            self.exprs.insert(letter.clone(), drawn);
        }
        self.exprs[letter].clone()
    }

    fn type_for(&mut self, letter: &str) -> Type {
        if let Some(ty) = self.types.get(letter) {
            return ty.clone();
        }
        let drawn = match letter {
            "N" => values::element_type(Class::Integer, self.rng),
            "F" => values::element_type(Class::Floating, self.rng),
            "V" => values::vector_of(self.type_for("N"), self.rng),
            "Y" => values::vector_of(self.type_for("F"), self.rng),
            _ => values::arithmetic_type(self.rng),
        };
        self.types.entry(letter.into()).or_insert(drawn).clone()
    }
}

fn is_letter(name: &str) -> bool {
    matches!(name.as_bytes(), [b'A'..=b'Z'])
}

impl VisitMut for Filler<'_, '_> {
    fn ty(&mut self, ty: &mut Type) {
        match &ty.kind {
            TypeKind::Named(name) if is_letter(name) => *ty = self.type_for(name).qualified(ty.qualifiers),
            _ => children_mut::ty(self, ty),
        }
    }

    fn stmt(&mut self, stmt: &mut Stmt) {
        match (&mut stmt.kind, self.original) {
            (StmtKind::Expr(expr), Original::Stmt(original)) if *expr == Expr::name("S") => *stmt = original.clone(),
            (StmtKind::Pragma(text), _) => {
                let filled = |found: &regex::Captures<'_>| {
                    self.expr_for(&found[0].into()).map(|expr| expr.to_string()).unwrap_or_default()
                };
                *text = pattern!(r"(?-u:\b)[A-Z](?-u:\b)").replace_all(text, filled).as_ref().into();
            }
            _ => children_mut::stmt(self, stmt),
        }
    }

    fn expr(&mut self, expr: &mut Expr) {
        match &expr.kind {
            ExprKind::Name(name) if is_letter(name) => *expr = self.expr_for(name).unwrap_or(Expr::int(0)),
            _ => children_mut::expr(self, expr),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::{expressions, statements};
    use super::*;

    #[test]
    fn every_template_parses() {
        let expressions =
            [expressions::OF_NUMBERS, expressions::OF_INTEGERS, expressions::OF_VECTORS, expressions::OF_ANY];
        let expressions = expressions.iter().flat_map(|list| list.lines()).map(|line| format!("{line};"));
        let statements = [statements::AROUND, statements::BEFORE, statements::ON_VECTORS]
            .into_iter()
            .flat_map(str::lines)
            .map(String::from);
        for line in expressions.chain(statements) {
            for seed in 0..20 {
                let template = draw(&line, &mut crate::random::rng(seed, 0));
                parsed(&template).expect(&template);
            }
        }
    }
}
