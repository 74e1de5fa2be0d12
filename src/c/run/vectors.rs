//! GNU vectors, lane by lane.

use super::Machine;
use super::library::Argument;
use super::stop::Run;
use super::symbolic::determinate;
use crate::c::arithmetic::Repr;
use crate::c::builtins::Vector;
use crate::c::ir::{Access, Operation, Operator};
use crate::c::types::TypeId;
use crate::c::value::Value;

impl Machine<'_> {
    /// The access to a lane, and the number of lanes.
    fn lane_access(&self, vector: TypeId) -> (Access, u64) {
        let (lane, count) = self.types.lanes(vector).unwrap_or((vector, 1));
        (Access::new(self.types, lane, None), count.into())
    }

    fn lane(&mut self, (vector, ty): Argument, index: u64) -> Run<Value> {
        let (access, _) = self.lane_access(ty);
        self.object_around(vector, (index + 1) * access.size)?;
        self.read(vector.plus(index * access.size), &access)
    }

    /// A vector whose lanes `make` gives. A lane without a value stays uninitialised.
    fn build_vector(&mut self, ty: TypeId, mut make: impl FnMut(&mut Self, u64) -> Run<Option<Value>>) -> Run<Value> {
        let ((access, count), vector) = (self.lane_access(ty), self.temporary(ty)?);
        self.spend(4 * count)?;
        for index in 0..count {
            if let Some(lane) = make(self, index)? {
                self.write(vector.plus(index * access.size), &access, lane)?;
            }
        }
        Ok(vector)
    }

    pub(super) fn operate_on_lanes(&mut self, operator: Operator, ty: TypeId, left: Value, right: Value) -> Run<Value> {
        let (Operator::Int(op, _) | Operator::Float(op, ..)) = operator;
        self.build_vector(ty, |machine, index| {
            let (left, right) = (machine.lane((left, ty), index)?, machine.lane((right, ty), index)?);
            let lane = machine.operate(&Operation::Scalar(operator), left, right)?;
            Ok(Some(if op.is_comparison() { Value::plain(-determinate(lane)?) } else { lane }))
        })
    }

    pub(super) fn vector_builtin(&mut self, function: Vector, arguments: &[Argument], result: TypeId) -> Run<Value> {
        let (first, last) = (arguments[0], arguments[arguments.len() - 1]);
        let (from, count) = self.lane_access(first.1);
        match function {
            Vector::Splat => self.build_vector(result, |_, _| Ok(Some(first.0))),
            Vector::Reinterpret => {
                let (bytes, to) = (self.temporary(first.1)?, Access::new(self.types, result, None));
                self.write(bytes, &Access::new(self.types, first.1, None), first.0)?;
                if to.repr == Repr::Aggregate { Ok(bytes) } else { self.read(bytes, &to) }
            }
            Vector::Convert => self.build_vector(result, |machine, index| {
                let lane = machine.lane(first, index)?;
                machine.convert(lane, from.repr, machine.lane_access(result).0.repr).map(Some)
            }),
            Vector::Shuffle => self.build_vector(result, |machine, index| {
                let chosen = determinate(machine.lane(last, index)?)? as u64 % (count * (arguments.len() as u64 - 1));
                machine.lane(arguments[(chosen / count) as usize], chosen % count).map(Some)
            }),
            Vector::Select => {
                self.build_vector(result, |machine, index| match u64::try_from(arguments[2 + index as usize].0.bits) {
                    Ok(chosen) if chosen < count => machine.lane(first, chosen).map(Some),
                    Ok(chosen) => machine.lane(arguments[1], chosen - count).map(Some),
                    Err(_) => Ok(None),
                })
            }
        }
    }
}
