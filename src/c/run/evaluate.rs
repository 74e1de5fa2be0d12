//! Evaluates the nodes of expressions.

use super::Machine;
use super::access::{Located, bit_range};
use super::order::{Mode, Pending};
use super::stop::{Run, require, unsupported};
use super::symbolic::{determinate, float_bits};
use crate::c::Rule;
use crate::c::arithmetic::{IntType, Repr};
use crate::c::ir::{Assign, LocalId, Node, Op, Operation, Operator, Place, Root, Update};
use crate::c::value::Value;

impl Machine<'_> {
    /// Leaves are most of all nodes, so they are evaluated without a call.
    #[inline(always)]
    pub(super) fn evaluate(&mut self, node: &Node) -> Run<Value> {
        match &node.op {
            Op::Constant(value) => Ok(*value),
            Op::Register(local) => self.register(*local),
            Op::Binary(operation, operands) => self.binary(node, operation, operands),
            Op::Convert(from, to, operand) => self.conversion(operand, *from, *to),
            Op::Load(place) => self.load_place(node, place),
            _ => self.evaluate_other(node),
        }
        .map_err(|stop| stop.at(node.site))
    }

    #[inline(never)]
    fn evaluate_other(&mut self, node: &Node) -> Run<Value> {
        match &node.op {
            Op::Assign(assign) => self.assign(node, assign),
            Op::Call(call) => self.call(node, call),
            Op::And(operands) => Ok((self.test(&operands[0])? && self.test_last(&operands[1])?).into()),
            Op::Or(operands) => Ok((self.test(&operands[0])? || self.test_last(&operands[1])?).into()),
            Op::Conditional(operands) => {
                let arm = if self.test(&operands[0])? { &operands[1] } else { &operands[2] };
                self.evaluate_apart(arm)
            }
            Op::Comma(operands) => {
                let pending = self.order.pending.len();
                self.evaluate_apart(&operands[0])?;
                self.order.pending.truncate(pending);
                self.evaluate_apart(&operands[1])
            }
            Op::Address(place) => {
                let address = self.locate(place, node.site)?.address;
                self.object_around(address, 0).map(|_| address)
            }
            Op::Initialize(initialize) => self.initialize(initialize, node),
            Op::Statements(range) => {
                self.order.calls += 1;
                self.execute(range.clone())
            }
            &Op::Open(op, kind, number, ref left) => {
                let Some(choose) = self.choose else { return unsupported("a constant is left open") };
                let left = determinate(self.evaluate_apart(left)?)?;
                let operation = Operation::Scalar(Operator::Int(op, self.types.target.int(kind)));
                let right = self.types.target.convert(choose(number, left, kind), kind);
                self.operate(&operation, Value::plain(left), Value::plain(right))
            }
            Op::Unsupported(what) => unsupported(format!("{what} is not modelled")),
            Op::Constant(_) | Op::Register(_) | Op::Binary(..) | Op::Convert(..) | Op::Load(_) => {
                self.evaluate_apart(node)
            }
        }
    }

    /// One shared copy of [`Self::evaluate`], which keeps the stack frames of its callers small.
    #[inline(never)]
    pub(super) fn evaluate_apart(&mut self, node: &Node) -> Run<Value> {
        self.evaluate(node)
    }

    /// Evaluates a condition, which a sequence point follows.
    #[inline]
    pub(super) fn test(&mut self, node: &Node) -> Run<bool> {
        let pending = self.order.pending.len();
        let truth = self.test_last(node);
        self.order.pending.truncate(pending);
        truth
    }

    #[inline(never)]
    fn test_last(&mut self, node: &Node) -> Run<bool> {
        let value = self.evaluate(node)?;
        self.truth(value).map_err(|stop| stop.at(node.site))
    }

    #[inline(always)]
    fn register(&mut self, local: LocalId) -> Run<Value> {
        let slot = self.frame.base + local as usize;
        self.note_register(slot, Mode::Read)?;
        let value = self.slots[slot].value;
        require(value.origin != Value::UNSET.origin, Rule::Uninitialised).map(|()| value)
    }

    #[inline(never)]
    fn load_place(&mut self, node: &Node, place: &Place) -> Run<Value> {
        let located = self.locate(place, node.site)?;
        self.load(place, located)
    }

    #[inline(never)]
    fn conversion(&mut self, operand: &Node, from: Repr, to: Repr) -> Run<Value> {
        let value = self.evaluate(operand)?;
        self.convert(value, from, to)
    }

    #[inline(always)]
    pub(super) fn convert(&self, value: Value, from: Repr, to: Repr) -> Run<Value> {
        match (value.as_plain(), from, to) {
            (Some(bits), Repr::Int(_), Repr::Int(to)) => Ok(Value::plain(to.wrap(bits))),
            _ if from == to => Ok(value),
            (Some(bits), ..) => Ok(Value::plain(self.program.arithmetic.convert(bits, from, to)?)),
            (None, ..) => self.convert_symbolic(value, from, to),
        }
    }

    #[inline(never)]
    fn binary(&mut self, node: &Node, operation: &Operation, [left, right]: &[Node; 2]) -> Run<Value> {
        let (left, right) = if node.is_tracked {
            let values = self.tracked_pair(
                node.site,
                [left.effects, right.effects],
                |machine| machine.evaluate_apart(left),
                |machine| machine.evaluate_apart(right),
            )?;
            self.order.end();
            values
        } else {
            (self.evaluate(left)?, self.evaluate(right)?)
        };
        self.operate(operation, left, right)
    }

    #[inline(always)]
    pub(super) fn operate(&mut self, operation: &Operation, left: Value, right: Value) -> Run<Value> {
        match *operation {
            Operation::Scalar(Operator::Int(op, ty)) if left.origin.is_plain() && right.origin.is_plain() => {
                Ok(Value::plain(ty.binary(op, left.bits, right.bits, self.program.arithmetic.wrapv)?))
            }
            _ => self.operate_other(operation, left, right),
        }
    }

    #[inline(never)]
    fn operate_other(&mut self, operation: &Operation, left: Value, right: Value) -> Run<Value> {
        match *operation {
            Operation::Scalar(Operator::Int(op, ty)) => self.operate_symbolic(op, ty, left, right),
            Operation::Scalar(Operator::Float(op, format, may_fuse)) => {
                let (left, right) = (float_bits(left, format)?, float_bits(right, format)?);
                self.steps += 4;
                Ok(self.program.arithmetic.float(op, format, may_fuse, left, right)?)
            }
            Operation::Lanes(operator, ty) => self.operate_on_lanes(operator, ty, left, right),
            Operation::Offset(stride) => self.offset_pointer(left, right, stride),
            Operation::Difference(stride) => self.subtract_pointers(left, right, stride),
            Operation::ComparePointers(op) => self.compare_pointers(op, left, right),
        }
    }

    #[inline(never)]
    fn assign(&mut self, node: &Node, Assign { place, value, update }: &Assign) -> Run<Value> {
        let pending = self.order.pending.len();
        let locate = |machine: &mut Self| match place.root {
            Root::Register(_) => Ok(Located::default()),
            _ => machine.locate(place, node.site),
        };
        let (located, value) = match node.is_tracked {
            true => self.tracked_pair(node.site, [place.effects(), value.effects], locate, |machine| {
                machine.evaluate_apart(value)
            })?,
            false => (locate(self)?, self.evaluate(value)?),
        };
        // The read of a compound assignment is unsequenced with the right operand, but comes after any call there.
        let is_read_tracked = node.is_tracked && update.is_some() && self.order.next_operand_after_first();
        if node.is_tracked && !is_read_tracked {
            self.order.end();
        }
        let (mut new, mut result) = (value, None);
        if let Some(Update { operation, repr, yields_old }) = update {
            let old =
                if let Root::Register(local) = place.root { self.register(local) } else { self.load(place, located) }?;
            if is_read_tracked {
                self.order.end();
            }
            let widened = self.convert(old, place.access.repr, *repr)?;
            let computed = self.operate(operation, widened, value)?;
            (new, result) = (self.convert(computed, *repr, place.access.repr)?, yields_old.then_some(old));
        }
        if let (Some(bits), Repr::Int(ty)) = (place.access.bits, place.access.repr) {
            new = Value::plain(IntType { width: bits.width, ..ty }.wrap(determinate(new)?));
        }
        if let Root::Register(local) = place.root {
            let slot = self.frame.base + local as usize;
            self.note_register(slot, Mode::Write)?;
            self.order.write(pending, Pending::Register(slot))?;
            self.slots[slot].value = new;
        } else {
            self.store(place, located, new)?;
            let Located { address, .. } = located;
            self.order.write(
                pending,
                Pending::Bits(address.origin.object(), bit_range(address.bits as u64, &place.access)),
            )?;
        }
        Ok(result.unwrap_or(new))
    }
}
