//! The test's own function, the helpers that it calls, and their results.

use super::places::Access;
use super::variables::VariableId;
use super::{Builder, Exits, Frame, Shape};
use crate::c::syntax::BinaryOp::*;
use crate::c::syntax::{
    Attribute, Declaration, Expr, Function, IntKind, Name, Qualifiers, Stmt, StmtKind, Storage, Type,
};
use crate::generate::native::driver::counted_loop;
use crate::generate::native::policy::Object;

const MOST_HELPERS: usize = 3;

#[derive(Clone)]
pub struct Helper {
    name: Name,
    parameters: Vec<Shape>,
    is_pure: bool,
}

impl Frame {
    fn new(number: u32, is_pure: bool, trips: u32) -> Self {
        Self { number, is_pure, trips, exits: Exits { can_jump: true, ..Exits::default() }, ..Self::default() }
    }
}

impl Builder<'_> {
    pub(super) fn test_function(&mut self) {
        self.frame = Frame::new(0, false, 1);
        for _ in 0..self.policy.parameter_count {
            let kind = self.int_kind();
            self.new_input(kind, None, false);
        }
        let mut body = if self.draw.chance(if self.policy.is_regular { 10 } else { 35 }) {
            self.statements(1)
        } else {
            Vec::new()
        };
        self.statement(self.policy.lead, &mut body);
        // What follows a regular loop would mostly be more loops, and those are slow to compile.
        while self.statements_left > if self.policy.is_regular { 1 } else { 0 } {
            self.any_statement(&mut body);
        }
        let mut function = self.finish_function(self.name.into(), body);
        // GCC optimises such a function for size, as it does `main`, where most reported bugs show.
        function.declaration.attributes.extend(self.draw.chance(4).then(|| Attribute::new("cold")));
        self.functions.push(function.into());
    }

    /// Ends the body with a `return` of what its locals hold, so that their values matter.
    fn finish_function(&mut self, name: Name, mut body: Vec<Stmt>) -> Function {
        body.extend(self.frame.labels_ahead.drain(..).map(|label| StmtKind::Label(label).into()));
        self.start_statement();
        let number = self.frame.number;
        let written = self.usable(Access::Read, |variable| variable.owner == Some(number) && variable.is_written);
        let (mut result, mut widest) = (None::<Expr>, self.int_kind());
        for id in written {
            if (self.variables[id].is_unread || self.draw.chance(40))
                && let Some((value, kind)) = self.summary(id, &mut body)
            {
                let joint = self.draw.one_of([BitXor, BitXor, Add, Sub]);
                result = Some(result.map_or(value.clone(), |result| result.binary(joint, value)));
                widest = widest.max(kind);
            }
        }
        let result = match result {
            Some(result) if number == 0 || self.draw.chance(60) => result,
            Some(result) => result.binary(self.operator(), self.operand()),
            None if number > 0 => self.value(self.policy.expression_depth.max(1)),
            None if self.draw.chance(if self.policy.is_regular { 90 } else { 30 }) && self.has_result() => Expr::int(0),
            None => self.expression(),
        };
        body.push(Stmt::returning(result));
        let frame = std::mem::take(&mut self.frame);
        let kind = frame.result.unwrap_or(widest);
        let kind = if number == 0 { kind.min(IntKind::UnsignedLongLong) } else { kind };
        Declaration::new(name, Type::from(kind).function(frame.parameters))
            .with_body([frame.declarations, frame.prologue, body].concat())
    }

    fn has_result(&self) -> bool {
        self.variables.iter().any(|variable| variable.is_global() && variable.is_written)
    }

    /// An integer that depends on a local. An array may get a loop, which goes into `body`.
    fn summary(&mut self, id: VariableId, body: &mut Vec<Stmt>) -> Option<(Expr, IntKind)> {
        let variable = self.variables[id].expr();
        let (count, element) = match self.variables[id].shape.clone() {
            Shape::Array(element, length @ ..=4) if element.is_integer() => {
                let elements = (0..length).map(|index| variable.clone().at_index(Expr::int(index.into())));
                return elements.reduce(|sum, element| sum.binary(BitXor, element)).zip(element.int_kind());
            }
            Shape::Pointer(..) => return None,
            Shape::Int(kind) if kind >= IntKind::Int128 => {
                return Some((variable.clone().binary(BitXor, variable.binary(Shr, Expr::int(64))), kind));
            }
            Shape::BitInt(int) => return Some((int.folded(variable), IntKind::UnsignedLongLong)),
            Shape::Float(_) => return Some((variable.cast(IntKind::Int), IntKind::Int)),
            Shape::Array(element, length)
                if matches!(*element, Shape::Int(_) | Shape::Float(_)) && self.draw.chance(60) =>
            {
                (length, (*element).clone())
            }
            Shape::Vector(vector) => (vector.lanes, vector.lane.clone()),
            _ => {
                let place = self.place_in(id, Access::Read, &Shape::is_integer);
                return place.shape.int_kind().map(|kind| (place.expr, kind));
            }
        };
        let kind =
            if let Shape::Int(kind) = element { kind.max(IntKind::Int).to_unsigned() } else { IntKind::UnsignedInt };
        let [sum, counter] =
            [kind, IntKind::Int].map(|kind| self.new_local(Shape::Int(kind), Some(Expr::int(0).into())));
        let (sum, counter) = (self.variables[sum].expr(), self.variables[counter].name.clone());
        let value = variable.at_index(Expr::name(counter.clone()));
        let value = if element.is_integer() { value } else { value.cast(IntKind::Int) };
        let step = sum.clone().assign(sum.clone().binary(Mul, Expr::int(3)).binary(Add, value));
        body.push(counted_loop(&counter, count, vec![step.into()]));
        Some((sum, kind))
    }

    /// One that exists, or a new one. None if helpers nest too deeply for another.
    fn helper(&mut self, is_pure: bool) -> Option<Helper> {
        let fitting: Vec<&Helper> = self.helpers.iter().filter(|helper| helper.is_pure == is_pure).collect();
        let known = self.draw.pick(&fitting).copied().cloned();
        let may_add =
            self.helpers.len() < MOST_HELPERS && self.nesting < 2 && (self.frame.number == 0 || self.draw.chance(15));
        if !may_add || known.is_some() && self.draw.chance(65) {
            return known;
        }
        let name = self.global_name("f");
        let frame = Frame::new(self.names, is_pure, (self.frame.trips * 4).min(60));
        let caller = std::mem::replace(&mut self.frame, frame);
        let outer = (
            std::mem::replace(&mut self.statements_left, self.draw.between(1, 4) as u32),
            std::mem::take(&mut self.nesting),
        );
        let parameters: Vec<Shape> = (0..self.draw.between(1, 3)).map(|_| self.helper_parameter()).collect();
        self.frame.result = self.draw.chance(70).then(|| self.int_kind());
        let body = self.helper_body(&name, &parameters);
        let mut function = self.finish_function(name.clone(), body);
        (self.frame, self.statements_left, self.nesting) = (caller, outer.0, outer.1);

        let declaration = &mut function.declaration;
        declaration.storage = if self.draw.chance(75) { Storage::Static } else { Storage::Default };
        declaration.attributes.extend(self.draw.chance(20).then(|| Attribute::new("noinline")));
        self.functions.push(function.into());
        self.helpers.push(Helper { name, parameters, is_pure });
        self.helpers.last().cloned()
    }

    fn helper_parameter(&mut self) -> Shape {
        let shape = match self.draw.weighted(&self.policy.objects) {
            _ if self.frame.is_pure && self.draw.chance(70) => Shape::Int(self.int_kind()),
            Object::Array | Object::Matrix => self.known_element().pointer(self.policy.array_length),
            Object::Records => Shape::Record(self.record()).pointer(1),
            object => Some(self.shape_for(object))
                .filter(|shape| !matches!(shape, Shape::Array(..)))
                .unwrap_or(Shape::Int(IntKind::Int)),
        };
        self.new_parameter(shape.clone());
        if let (Shape::Pointer(..), true, Some(parameter)) =
            (&shape, self.draw.chance(15), self.frame.parameters.last_mut())
        {
            parameter.ty = parameter.ty.clone().qualified(Qualifiers::RESTRICT);
        }
        shape
    }

    fn helper_body(&mut self, name: &Name, parameters: &[Shape]) -> Vec<Stmt> {
        let mut body = Vec::new();
        if self.frame.is_pure {
            for _ in 0..self.draw.one_of([0, 1, 1, 2]) {
                body.push(Stmt::if_then(self.branch_condition(), Stmt::returning(self.inner_or_constant(2))));
            }
            if self.draw.chance(55) {
                return body;
            }
        }
        body.extend(self.statements(4));
        if self.draw.chance(12) {
            body.extend(self.recursion(name, parameters));
        }
        body
    }

    /// The helper calls itself, with its first parameter one less, until that is small.
    fn recursion(&mut self, name: &Name, parameters: &[Shape]) -> Option<Stmt> {
        let first = Expr::name(self.frame.parameters.first().filter(|_| parameters[0].is_integer())?.name.clone()?);
        let mut arguments = vec![first.clone().binary(Sub, Expr::int(1))];
        arguments.extend(self.arguments(&parameters[1..], 2));
        let call = Expr::call(name.clone(), arguments);
        let result = match self.draw.below(4) {
            0 => call,
            1 => call.unary(self.unary_operator()),
            _ => self.repeatable_or_constant(1).binary(self.draw.one_of([Add, Sub, Mul]), call),
        };
        let goes_on =
            first.clone().binary(Gt, Expr::int(0)).binary(And, first.binary(Lt, Expr::int(self.draw.between(3, 12))));
        Some(Stmt::if_then(goes_on, Stmt::returning(result)))
    }

    fn arguments(&mut self, parameters: &[Shape], depth: u32) -> Vec<Expr> {
        let argument = |shape: &Shape| match shape {
            Shape::Pointer(pointee, extent) => self.address(pointee, *extent),
            Shape::Record(_) => self.place_of(shape, Access::Read),
            _ => self.inner_or_constant(depth),
        };
        parameters.iter().map(argument).collect()
    }

    pub(super) fn pure_call(&mut self, depth: u32) -> Option<Expr> {
        let helper = self.helper(true)?;
        Some(Expr::call(helper.name, self.arguments(&helper.parameters, depth)))
    }

    pub(super) fn call_on_constants(&mut self) -> Option<Expr> {
        let helper = self.helper(true).filter(|helper| helper.parameters.iter().all(Shape::is_integer))?;
        Some(Expr::call(helper.name, helper.parameters.iter().map(|_| self.constant()).collect::<Vec<_>>()))
    }

    pub(super) fn call_statement(&mut self) -> Option<Stmt> {
        let helper = self.helper(false)?;
        let call = Expr::call(helper.name, self.arguments(&helper.parameters, 2));
        Some(if self.draw.chance(40) { call } else { self.scalar(Access::Write).0.assign(call) }.into())
    }
}
