//! Finds accesses whose order C leaves open.
//!
//! A clock ticks between the operands of an operator whose operands are unordered, and each byte has the times of
//! its last read and write. An access conflicts with an earlier one whose time falls in a finished operand of an
//! operator that is still being evaluated.

use std::ops::Range;

use super::Machine;
use super::stop::{Run, Stop};
use crate::c::Rule;
use crate::c::ir::{Effects, Node, SiteId};
use crate::c::value::ObjectId;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Stamps {
    read: u32,
    written: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Read,
    Write,
}

/// An operator whose operands are being evaluated.
#[derive(Clone)]
struct Group {
    /// The times of the operands that are finished.
    finished: Range<u32>,
    site: SiteId,
    /// The depth of its frame.
    depth: u32,
    /// The number of calls made when it began, and whether a finished operand made one.
    calls: u64,
    has_called: bool,
    /// Its operands are evaluated one after another in some order, and never interleaved.
    is_sequenced: bool,
    /// More than one operand has a side effect, so it matters which have been evaluated if one does not return.
    has_two_effects: bool,
}

/// A write that no sequence point has completed yet.
#[derive(Clone, PartialEq)]
pub enum Pending {
    Register(usize),
    Bits(ObjectId, Range<u64>),
}

#[derive(Clone)]
pub struct Order {
    pub is_reversed: bool,
    groups: Vec<Group>,
    clock: u32,
    pub calls: u64,
    pub pending: Vec<Pending>,
    /// The first operator whose operands conflicted in a way that is unspecified and not undefined.
    pub conflict: Option<SiteId>,
}

impl Order {
    pub fn new(is_reversed: bool) -> Self {
        Self { is_reversed, groups: Vec::new(), clock: 0, calls: 0, pending: Vec::new(), conflict: None }
    }

    pub fn open_groups(&self) -> usize {
        self.groups.len()
    }

    /// For a jump out of an operand, or an exit in one.
    pub fn abandon_groups(&mut self, kept: usize) {
        if let Some(group) = self.groups.iter().skip(kept).find(|group| group.has_two_effects) {
            self.conflict.get_or_insert(group.site);
        }
        self.groups.truncate(kept);
    }

    fn begin(&mut self, site: SiteId, depth: u32, is_sequenced: bool, operands: impl IntoIterator<Item = Effects>) {
        let has_two_effects = operands.into_iter().filter(|effects| effects.intersects(Effects::WRITES)).count() > 1;
        self.clock += 1;
        let finished = self.clock..self.clock;
        self.groups.push(Group {
            finished,
            site,
            depth,
            calls: self.calls,
            has_called: false,
            is_sequenced,
            has_two_effects,
        });
    }

    pub fn next_operand(&mut self) {
        self.clock += 1;
        if let Some(group) = self.groups.last_mut() {
            (group.finished.end, group.has_called) = (self.clock, group.calls != self.calls);
        }
    }

    /// Starts an operand that is unordered only with the one before it, unless that made a call. Returns whether it did
    /// start one.
    pub fn next_operand_after_first(&mut self) -> bool {
        let Some(group) = self.groups.last_mut().filter(|group| group.calls == self.calls && !self.is_reversed) else {
            return false;
        };
        group.finished.start = group.finished.end;
        self.next_operand();
        true
    }

    pub fn end(&mut self) {
        self.groups.pop();
    }

    #[inline]
    fn group_at(&self, time: u32) -> Option<usize> {
        if time < self.groups.first()?.finished.start || time >= self.groups.last()?.finished.end {
            return None;
        }
        let index = self.groups.partition_point(|group| group.finished.start <= time).checked_sub(1)?;
        (time < self.groups[index].finished.end).then_some(index)
    }

    /// Records an access from a frame at `depth`. A call cannot reach its caller's registers.
    #[inline]
    pub fn access(&mut self, stamps: &mut [Stamps], mode: Mode, depth: u32, is_register: bool) -> Run<()> {
        let mut last = None;
        for stamp in stamps {
            match last {
                Some((before, after)) if before == *stamp => *stamp = after,
                _ => {
                    let before = *stamp;
                    self.access_one(stamp, mode, depth, is_register)?;
                    last = Some((before, *stamp));
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn access_one(&mut self, stamp: &mut Stamps, mode: Mode, depth: u32, is_register: bool) -> Run<()> {
        let (reader, writer) = (self.group_at(stamp.read), self.group_at(stamp.written));
        match mode {
            // An earlier read that can still conflict stays, since it outlasts this one.
            Mode::Read if reader.is_some() => {}
            Mode::Read => stamp.read = self.clock,
            Mode::Write => stamp.written = self.clock,
        }
        let Some(index) = writer.or(reader.filter(|_| mode == Mode::Write)) else { return Ok(()) };
        let group = &self.groups[index];
        if !group.is_sequenced && (is_register || group.depth == depth && !group.has_called) {
            return Err(Box::<Stop>::from(Rule::Unsequenced).at(group.site));
        }
        self.conflict.get_or_insert(group.site);
        Ok(())
    }

    /// The store of an assignment is unsequenced with the writes in its operands that are pending since `mark`.
    #[inline]
    pub fn write(&mut self, mark: usize, write: Pending) -> Run<()> {
        let overlaps = |earlier: &Pending| match (earlier, &write) {
            (Pending::Bits(a, x), Pending::Bits(b, y)) => a == b && x.start < y.end && y.start < x.end,
            (a, b) => a == b,
        };
        if self.pending.iter().skip(mark).any(overlaps) {
            return Err(Rule::Unsequenced.into());
        }
        self.pending.push(write);
        Ok(())
    }
}

impl Machine<'_> {
    #[inline]
    pub(super) fn note_register(&mut self, slot: usize, mode: Mode) -> Run<()> {
        if self.order.groups.last().is_none_or(|group| group.depth != self.frame.depth) {
            return Ok(());
        }
        self.order.access_one(&mut self.slots[slot].stamps, mode, self.frame.depth, true)
    }

    #[inline]
    pub(super) fn note_bits(&mut self, object: ObjectId, bits: Range<u64>, mode: Mode) -> Run<()> {
        if self.order.groups.is_empty() {
            return Ok(());
        }
        self.order.access(self.memory.stamps(object, bits)?, mode, self.frame.depth, false)
    }

    pub(super) fn note_output(&mut self) -> Run<()> {
        self.order.access_one(&mut self.stdout_stamps, Mode::Write, u32::MAX, false)
    }

    /// Evaluates operands onto `self.operands`, and returns where they start.
    #[inline]
    pub(super) fn push_operands(&mut self, nodes: &[Node], tracked: Option<(SiteId, bool)>) -> Run<usize> {
        let start = self.operands.len();
        let Some((site, is_sequenced)) = tracked else {
            for node in nodes {
                let value = self.evaluate(node)?;
                self.operands.push(value);
            }
            return Ok(start);
        };
        self.order.begin(site, self.frame.depth, is_sequenced, nodes.iter().map(|node| node.effects));
        for index in 0..nodes.len() {
            let value = self.evaluate(&nodes[if self.order.is_reversed { nodes.len() - 1 - index } else { index }])?;
            self.operands.push(value);
            self.order.next_operand();
        }
        self.order.end();
        if self.order.is_reversed {
            self.operands[start..].reverse();
        }
        Ok(start)
    }

    /// Begins a group, and evaluates its two operands. The caller ends it.
    #[inline]
    pub(super) fn tracked_pair<A, B>(
        &mut self,
        site: SiteId,
        effects: [Effects; 2],
        left: impl FnOnce(&mut Self) -> Run<A>,
        right: impl FnOnce(&mut Self) -> Run<B>,
    ) -> Run<(A, B)> {
        self.order.begin(site, self.frame.depth, false, effects);
        if self.order.is_reversed {
            let right = right(self)?;
            self.order.next_operand();
            return Ok((left(self)?, right));
        }
        let left = left(self)?;
        self.order.next_operand();
        Ok((left, right(self)?))
    }
}
