//! Short ways to build a tree in code.

use super::*;

const OPEN_CONSTANT: &str = "__firstbug_open";

impl From<ExprKind> for Expr {
    fn from(kind: ExprKind) -> Self {
        Self { kind, position: Position::default() }
    }
}

impl From<IntLiteral> for Expr {
    fn from(literal: IntLiteral) -> Self {
        ExprKind::Int(literal).into()
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self { encoding: Encoding::Bytes, units: text.bytes().map(u32::from).collect() }
    }
}

impl Expr {
    /// A decimal constant without a suffix, negated if need be.
    pub fn int(value: i64) -> Self {
        if value == i64::MIN {
            // Its magnitude fits no signed type.
            return Self::int(value + 1).binary(BinaryOp::Sub, Self::int(1));
        }
        let magnitude = Self::from(IntLiteral { value: value.unsigned_abs(), ..IntLiteral::default() });
        if value < 0 { magnitude.unary(UnaryOp::Negate) } else { magnitude }
    }

    pub fn name(name: impl Into<Name>) -> Self {
        ExprKind::Name(name.into()).into()
    }

    pub fn string(text: &str) -> Self {
        ExprKind::String(text.into()).into()
    }

    pub fn call(function: impl Into<Name>, arguments: impl IntoIterator<Item = Expr>) -> Self {
        ExprKind::Call(Self::name(function).into(), arguments.into_iter().collect()).into()
    }

    /// Stands for a constant that is chosen when a [`crate::c::Session`] reaches it. It must be the right operand of
    /// an arithmetic operator or a comparison, whose left operand is an integer.
    pub fn open(number: u32) -> Self {
        Self::call(OPEN_CONSTANT, [Self::int(number.into())])
    }

    /// The number that [`Self::open`] was given.
    pub fn open_constant(&self) -> Option<u32> {
        let ExprKind::Call(function, arguments) = &self.kind else { return None };
        match (&function.kind, &arguments[..]) {
            (ExprKind::Name(name), [Self { kind: ExprKind::Int(number), .. }]) if &**name == OPEN_CONSTANT => {
                number.value.try_into().ok()
            }
            _ => None,
        }
    }

    pub fn unary(self, op: UnaryOp) -> Self {
        ExprKind::Unary(op, self.into()).into()
    }

    pub fn binary(self, op: BinaryOp, right: Self) -> Self {
        ExprKind::Binary(op, self.into(), right.into()).into()
    }

    pub fn assign(self, value: Self) -> Self {
        ExprKind::Assign(None, self.into(), value.into()).into()
    }

    pub fn assign_with(self, op: BinaryOp, value: Self) -> Self {
        ExprKind::Assign(Some(op), self.into(), value.into()).into()
    }

    /// `self ? then : otherwise`
    pub fn select(self, then: Self, otherwise: Self) -> Self {
        ExprKind::Conditional(self.into(), Some(then.into()), otherwise.into()).into()
    }

    pub fn cast(self, ty: impl Into<Type>) -> Self {
        ExprKind::Cast(Box::new(ty.into()), self.into()).into()
    }

    pub fn at_index(self, index: Self) -> Self {
        ExprKind::Index(self.into(), index.into()).into()
    }

    pub fn member(self, name: impl Into<Name>) -> Self {
        ExprKind::Member(self.into(), name.into()).into()
    }

    pub fn arrow(self, name: impl Into<Name>) -> Self {
        ExprKind::Arrow(self.into(), name.into()).into()
    }

    /// Replaces the expression by one made from it, as in `expr.replace_with(|old| old.cast(IntKind::Long))`.
    pub fn replace_with(&mut self, make: impl FnOnce(Self) -> Self) {
        *self = make(std::mem::replace(self, Self::int(0)));
    }
}

impl From<TypeKind> for Type {
    fn from(kind: TypeKind) -> Self {
        Self { kind, qualifiers: Qualifiers::default() }
    }
}

impl From<IntKind> for Type {
    fn from(kind: IntKind) -> Self {
        TypeKind::Int(kind).into()
    }
}

impl From<FloatKind> for Type {
    fn from(kind: FloatKind) -> Self {
        TypeKind::Float(kind).into()
    }
}

impl From<Record> for Type {
    fn from(record: Record) -> Self {
        TypeKind::Record(record.into()).into()
    }
}

impl Type {
    pub fn void() -> Self {
        TypeKind::Void.into()
    }

    pub fn named(name: impl Into<Name>) -> Self {
        TypeKind::Named(name.into()).into()
    }

    pub fn pointer(self) -> Self {
        TypeKind::Pointer(self.into()).into()
    }

    pub fn array(self, length: u32) -> Self {
        TypeKind::Array(self.into(), Some(Expr::int(length.into()).into())).into()
    }

    pub fn vector(self, bytes: u32) -> Self {
        TypeKind::Vector(self.into(), Expr::int(bytes.into()).into()).into()
    }

    /// A function, with a prototype, that returns this type.
    pub fn function(self, parameters: Vec<Declaration>) -> Self {
        TypeKind::Function(Signature { result: self, parameters, variadic: false, prototype: true }.into()).into()
    }

    pub fn qualified(self, qualifiers: Qualifiers) -> Self {
        Self { qualifiers: self.qualifiers.union(qualifiers), ..self }
    }
}

impl Record {
    /// `struct tag` or `union tag`, without a definition.
    pub fn tagged(kind: RecordKind, tag: impl Into<Name>) -> Self {
        Self { kind, tag: Some(tag.into()), members: None, attributes: Vec::new(), pack: None }
    }

    pub fn with_members(self, members: Vec<Declaration>) -> Self {
        Self { members: Some(members), ..self }
    }
}

impl Attribute {
    pub fn new(name: impl Into<Name>) -> Self {
        Self { name: name.into(), arguments: Vec::new() }
    }
}

impl Declaration {
    pub fn new(name: impl Into<Name>, ty: impl Into<Type>) -> Self {
        Self { name: Some(name.into()), ..Self::unnamed(ty) }
    }

    pub fn unnamed(ty: impl Into<Type>) -> Self {
        Self {
            name: None,
            ty: ty.into(),
            storage: Storage::Default,
            inline: false,
            thread_local: false,
            attributes: Vec::new(),
            asm_label: None,
            bit_width: None,
            initializer: None,
            position: Position::default(),
        }
    }

    pub fn with_storage(self, storage: Storage) -> Self {
        Self { storage, ..self }
    }

    pub fn with_initializer(self, initializer: impl Into<Initializer>) -> Self {
        Self { initializer: Some(initializer.into()), ..self }
    }

    pub fn with_bit_width(self, width: u32) -> Self {
        Self { bit_width: Some(Expr::int(width.into()).into()), ..self }
    }

    pub fn with_attribute(mut self, attribute: Attribute) -> Self {
        self.attributes.push(attribute);
        self
    }

    /// Defines the function that this declares.
    pub fn with_body(self, body: Vec<Stmt>) -> Function {
        Function { declaration: self, body }
    }
}

impl From<Expr> for Initializer {
    fn from(expr: Expr) -> Self {
        Self::Expr(expr)
    }
}

/// A list in braces, without designators.
impl<T: Into<Initializer>> FromIterator<T> for Initializer {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        Self::List(values.into_iter().map(|value| Element { designators: Vec::new(), value: value.into() }).collect())
    }
}

impl From<StmtKind> for Stmt {
    fn from(kind: StmtKind) -> Self {
        Self { kind, position: Position::default() }
    }
}

impl From<Expr> for Stmt {
    fn from(expr: Expr) -> Self {
        Self { position: expr.position, kind: StmtKind::Expr(expr) }
    }
}

impl From<Declaration> for Stmt {
    fn from(declaration: Declaration) -> Self {
        Self { position: declaration.position, kind: StmtKind::Declaration(declaration.into()) }
    }
}

impl From<Vec<Stmt>> for Stmt {
    fn from(block: Vec<Stmt>) -> Self {
        StmtKind::Block(block).into()
    }
}

impl Stmt {
    pub fn if_then(condition: Expr, then: impl Into<Self>) -> Self {
        StmtKind::If(condition, Box::new(then.into()), None).into()
    }

    pub fn if_else(condition: Expr, then: impl Into<Self>, otherwise: impl Into<Self>) -> Self {
        StmtKind::If(condition, Box::new(then.into()), Some(Box::new(otherwise.into()))).into()
    }

    pub fn while_loop(condition: Expr, body: impl Into<Self>) -> Self {
        StmtKind::While(condition, Box::new(body.into())).into()
    }

    pub fn for_loop(start: impl Into<Self>, condition: Expr, step: Expr, body: impl Into<Self>) -> Self {
        let (condition, step) = (Some(condition), Some(step));
        StmtKind::For(For { start: vec![start.into()], condition, step, body: body.into() }.into()).into()
    }

    pub fn returning(value: Expr) -> Self {
        StmtKind::Return(Some(value)).into()
    }
}

impl From<ItemKind> for Item {
    fn from(kind: ItemKind) -> Self {
        Self { kind, header: None }
    }
}

impl From<Declaration> for Item {
    fn from(declaration: Declaration) -> Self {
        ItemKind::Declaration(declaration).into()
    }
}

impl From<Function> for Item {
    fn from(function: Function) -> Self {
        ItemKind::Function(function).into()
    }
}

impl From<Vec<Item>> for Unit {
    fn from(items: Vec<Item>) -> Self {
        Self { items, ..Self::default() }
    }
}
