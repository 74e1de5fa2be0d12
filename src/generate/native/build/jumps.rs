//! `goto`: forwards out of and into blocks, and graphs of labelled blocks whose loops may have several entries.

use super::places::Access;
use super::{Builder, Shape};
use crate::c::syntax::{BinaryOp, Expr, IntKind, Name, Stmt, StmtKind};
use crate::generate::native::open_constants::{Aim, ExitForm};

pub fn goto(label: &Name) -> Stmt {
    StmtKind::Goto(label.clone()).into()
}

impl Builder<'_> {
    pub(super) fn forward_goto(&mut self) -> Option<Stmt> {
        if !self.frame.exits.can_jump {
            return None;
        }
        if self.frame.labels_ahead.is_empty() || self.draw.chance(60) {
            let label = self.local_name("label");
            self.frame.labels_ahead.push(label);
        }
        let jump = goto(self.draw.pick(&self.frame.labels_ahead)?);
        Some(Stmt::if_then(self.rare_condition(), jump))
    }

    pub(super) fn perhaps_place_label(&mut self, out: &mut Vec<Stmt>) {
        let follows_its_goto = matches!(&out[..], [.., Stmt { kind: StmtKind::If(_, then, None), .. }] if matches!(then.kind, StmtKind::Goto(_)));
        if !self.frame.labels_ahead.is_empty() && !follows_its_goto && self.draw.chance(35) {
            out.push(StmtKind::Label(self.frame.labels_ahead.remove(0)).into());
        }
    }

    /// One that other statements change makes odder loops, of which more need repair.
    fn stepped_variable(&mut self) -> Expr {
        if self.draw.chance(45) {
            return self.scalar(Access::Update).0;
        }
        let (shape, first) = (Shape::Int(self.arithmetic_kind()), self.constant());
        let id = self.new_local(shape, Some(first.into()));
        self.variables[id].is_writable = false;
        self.variables[id].expr()
    }

    /// Each edge that leads back tests a variable that its own block steps, and is taken a few times.
    pub(super) fn graph(&mut self) -> Vec<Stmt> {
        let count = self.draw.between(2, 5) as usize;
        let labels: Vec<Name> = (0..=count).map(|_| self.local_name("label")).collect();
        let (mut blocks, mut is_named) = (Vec::new(), vec![false; count + 1]);
        let trips = self.trips(4);
        self.in_loop(trips, |builder| {
            for index in 0..count {
                let mut block = builder.block(2);
                let is_back = index + 1 == count || builder.draw.chance(35);
                let to = match is_back {
                    true => builder.draw.between(0, index as i64),
                    false => builder.draw.between(index as i64 + 2, count as i64),
                } as usize;
                let condition = if is_back {
                    let (variable, stride) = (builder.stepped_variable(), builder.stride());
                    block.push(builder.step_by(variable.clone(), stride).into());
                    let (tested, times) = (builder.view_of(variable), 1 + builder.draw.below(trips));
                    // The edge may be reached again after the variable has passed its bound.
                    let form = builder.draw.one_of([
                        ExitForm::Unequal,
                        ExitForm::Strict,
                        ExitForm::Strict,
                        ExitForm::Inclusive,
                        ExitForm::Inclusive,
                        ExitForm::Overshot,
                    ]);
                    let fallback = builder.number(IntKind::Int);
                    builder.open.beside(
                        tested,
                        BinaryOp::Ne,
                        Aim::Continues { times, form, knows_bound: false },
                        fallback,
                    )
                } else {
                    builder.rare_condition()
                };
                block.push(Stmt::if_then(condition, goto(&labels[to])));
                is_named[to] = true;
                blocks.push(block);
            }
        });
        let mut out = Vec::new();
        if self.draw.chance(50) {
            let entry = self.draw.between(1, count as i64 - 1) as usize;
            is_named[entry] = true;
            out.push(Stmt::if_then(self.rare_condition(), goto(&labels[entry])));
        }
        blocks.push(Vec::new());
        for ((label, is_named), block) in labels.into_iter().zip(is_named).zip(blocks) {
            out.extend(is_named.then(|| StmtKind::Label(label).into()));
            out.extend(block);
        }
        out
    }
}
