//! How likely each construct is. Every test draws a policy of its own, in which a third of the constructs never appear
//! and a few are common: a bug needs several things at once, and an even mix rarely brings them together.

use super::draw::{Draw, Weights};
use super::features::Features;
use super::inputs::Magnitude;
use super::platforms::{Platform, Platforms};
use crate::c::syntax::{BinaryOp, IntKind};
use crate::config::Theme;

/// Declares an enumeration, and the usual weight of each variant under each [`Theme`], in the order of their declaration.
macro_rules! constructs {
    ($(#[$about:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident $weights:tt)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum $name {
            $($(#[$doc])* $variant),*
        }

        impl $name {
            fn usual(theme: Theme) -> impl Iterator<Item = (Self, u32)> + Clone {
                const TABLE: &[($name, [u32; 8])] = &[$(($name::$variant, $weights)),*];
                TABLE.iter().map(move |(construct, weights)| (*construct, weights[theme as usize]))
            }
        }
    };
}

constructs! {
    Statement {
        Assignment [12, 16, 16, 24, 20, 20, 6, 20]
        /// An assignment whose value goes straight into the checksum.
        Output [60, 4, 1, 0, 2, 1, 1, 2]
        Update [5, 8, 10, 10, 8, 10, 2, 10]
        If [3, 24, 8, 6, 8, 6, 2, 12]
        /// `if (a < b) a = b;` and its like.
        ConditionalUpdate [5, 12, 3, 4, 2, 2, 0, 4]
        /// An operation that is defined only under the condition around it.
        Guarded [1, 4, 4, 3, 1, 3, 0, 3]
        Switch [0, 8, 1, 1, 1, 2, 0, 2]
        /// A conditional `break`, `continue` or `return`.
        Exit [0, 8, 6, 3, 3, 3, 0, 5]
        Goto [0, 3, 2, 0, 1, 10, 0, 2]
        /// Labelled blocks that jump to each other.
        Graph [0, 0, 1, 0, 0, 4, 0, 1]
        CountedLoop [0, 3, 8, 9, 8, 3, 2, 10]
        OddLoop [0, 1, 14, 1, 1, 4, 0, 5]
        PointerLoop [0, 0, 2, 3, 2, 0, 0, 1]
        /// A loop on a condition that its body may or may not change.
        WhileLoop [0, 1, 3, 0, 2, 2, 0, 2]
        Recurrence [0, 1, 14, 12, 2, 6, 1, 6]
        /// Nearly the same statement for several neighbouring elements.
        Group [0, 0, 0, 6, 2, 0, 2, 1]
        Call [0, 2, 2, 1, 8, 1, 0, 4]
        RecordCopy [0, 0, 0, 2, 7, 0, 0, 2]
        /// An assignment to each member of a structure, which compilers merge.
        MemberStores [1, 1, 0, 2, 5, 0, 0, 2]
        PointerAssignment [0, 0, 0, 0, 8, 0, 0, 2]
        /// `memcpy` and its relatives.
        Library [0, 0, 0, 1, 6, 0, 0, 1]
        ByteStore [0, 0, 0, 0, 3, 0, 1, 1]
        /// A block with an array or an allocation of its own.
        Scope [0, 0, 0, 1, 4, 0, 0, 1]
        Swap [0, 1, 1, 1, 1, 1, 0, 1]
        /// An empty `asm`, or a promise made with `__builtin_unreachable`.
        Hint [1, 2, 1, 0, 1, 1, 0, 1]
        Float [1, 0, 1, 3, 0, 0, 3, 1]
        /// An assignment to a `_BitInt`.
        BitPrecise [25, 15, 20, 0, 0, 15, 0, 0]
        /// An element is given a constant or another element, as by `memset` or `memcpy`.
        Fill [0, 0, 2, 7, 5, 0, 0, 2]
        Vector [0, 0, 0, 0, 0, 0, 30, 1]
    }
}

constructs! {
    /// The outermost form of an integer expression.
    Form {
        Arithmetic [30, 24, 36, 40, 30, 40, 30, 30]
        Unary [6, 4, 4, 4, 4, 4, 4, 5]
        Cast [10, 6, 7, 7, 4, 2, 6, 7]
        Truth [8, 10, 5, 4, 6, 3, 4, 8]
        Choice [6, 6, 4, 5, 4, 1, 4, 5]
        /// A recent expression with one small change.
        Variation [5, 5, 2, 2, 1, 2, 2, 3]
        /// Two operations that share an operand, as folding rules want.
        Shared [8, 4, 2, 2, 0, 1, 1, 3]
        /// An operation with a constant, on parts that have such operations themselves.
        Distributed [7, 3, 2, 2, 0, 1, 1, 2]
        BitPrecise [150, 60, 40, 0, 0, 40, 0, 0]
        MinMax [4, 4, 2, 4, 1, 0, 2, 3]
        Absolute [2, 1, 1, 2, 0, 0, 1, 1]
        /// Masks from truth values, rotates, fields and tests of bits.
        Bits [6, 3, 2, 3, 1, 0, 2, 3]
        /// Averages, high halves of products, saturation and rounding.
        Widening [3, 1, 1, 3, 0, 0, 2, 1]
        Guarded [2, 2, 2, 2, 1, 1, 0, 2]
        Affine [3, 2, 6, 2, 1, 30, 0, 3]
        Builtin [3, 2, 1, 2, 0, 0, 1, 2]
        Overflow [2, 2, 1, 1, 0, 0, 0, 1]
        Call [1, 3, 3, 1, 3, 1, 0, 4]
        SideEffect [0, 1, 1, 0, 2, 0, 0, 2]
        /// Something of a pointer or of an object's bytes.
        Memory [0, 0, 0, 0, 5, 0, 1, 1]
        Float [1, 0, 0, 1, 0, 0, 2, 1]
    }
}

constructs! {
    Condition {
        /// With a constant next to the value seen.
        Close [10, 14, 10, 10, 8, 14, 8, 10]
        Comparison [10, 8, 8, 8, 6, 6, 8, 8]
        Value [4, 5, 6, 4, 10, 4, 4, 8]
        Logical [5, 8, 3, 2, 3, 1, 2, 4]
        /// Several comparisons of one value.
        Range [3, 6, 2, 1, 1, 1, 1, 2]
        BitTest [3, 4, 2, 2, 1, 0, 1, 2]
        /// Several members of one structure, which compilers test together.
        Members [2, 2, 0, 0, 3, 0, 0, 1]
        /// One that was tested before, perhaps changed a little.
        Repeated [3, 6, 3, 2, 3, 3, 1, 3]
    }
}

constructs! {
    /// What a new variable is.
    Object {
        Scalar [30, 30, 30, 16, 12, 30, 16, 24]
        Array [0, 1, 3, 16, 8, 2, 10, 6]
        Matrix [0, 0, 1, 3, 2, 0, 1, 2]
        Record [2, 2, 1, 1, 6, 0, 1, 3]
        Records [0, 0, 0, 2, 4, 0, 1, 1]
        Union [0, 0, 0, 0, 2, 0, 1, 1]
        Pointer [0, 1, 1, 2, 10, 0, 1, 4]
        PointerToPointer [0, 0, 0, 0, 4, 0, 0, 1]
    }
}

const THEMES: [(Theme, u32); 8] = [
    (Theme::Expressions, 14),
    (Theme::Branches, 10),
    (Theme::Inductions, 20),
    (Theme::Arrays, 22),
    (Theme::Memory, 10),
    (Theme::Jumps, 13),
    (Theme::Vectors, 4),
    (Theme::Everything, 10),
];

const TYPES: [(IntKind, u32); 14] = [
    (IntKind::Bool, 2),
    (IntKind::Char, 2),
    (IntKind::SignedChar, 5),
    (IntKind::UnsignedChar, 5),
    (IntKind::Short, 6),
    (IntKind::UnsignedShort, 5),
    (IntKind::Int, 20),
    (IntKind::UnsignedInt, 10),
    (IntKind::Long, 4),
    (IntKind::UnsignedLong, 3),
    (IntKind::LongLong, 3),
    (IntKind::UnsignedLongLong, 3),
    (IntKind::Int128, 6),
    (IntKind::UnsignedInt128, 6),
];

const OPERATORS: [(BinaryOp, u32); 10] = [
    (BinaryOp::Add, 10),
    (BinaryOp::Sub, 9),
    (BinaryOp::Mul, 7),
    (BinaryOp::Div, 4),
    (BinaryOp::Rem, 3),
    (BinaryOp::Shl, 3),
    (BinaryOp::Shr, 4),
    (BinaryOp::BitAnd, 6),
    (BinaryOp::BitOr, 5),
    (BinaryOp::BitXor, 5),
];

const MAGNITUDES: [(Magnitude, u32); 9] = [
    (Magnitude::Tiny, 12),
    (Magnitude::Small, 12),
    (Magnitude::Byte, 4),
    (Magnitude::PowerOfTwo, 4),
    (Magnitude::Limit, 5),
    (Magnitude::Mask, 2),
    (Magnitude::Any, 3),
    (Magnitude::Neighbour, 4),
    (Magnitude::Related, 4),
];

/// A field of type `u32` that is no count is a percentage.
pub struct Policy {
    /// The statement that the test has for certain.
    pub lead: Statement,
    pub statements: Weights<Statement>,
    pub forms: Weights<Form>,
    pub conditions: Weights<Condition>,
    pub objects: Weights<Object>,
    pub types: Weights<IntKind>,
    pub operators: Weights<BinaryOp>,
    pub constants: Weights<Magnitude>,
    pub inputs: Weights<Magnitude>,
    /// Those that it may use.
    pub features: Features,
    pub has_signed_bit_fields: bool,

    /// Its loops are of the kind that compilers vectorise: long, with plain subscripts, and without calls or exits.
    pub is_regular: bool,

    pub statement_count: u32,
    pub expression_depth: u32,
    pub parameter_count: u32,
    /// Beyond this many, a variable is made only if none will do.
    pub variable_count: u32,
    /// The usual length of arrays, and so of the loops over them.
    pub array_length: u32,
    /// The most rows of inputs, and how many of the first it is repaired for.
    pub rows: usize,
    pub repaired_rows: usize,

    /// Operands that are a recent expression.
    pub reuse: u32,
    /// Right operands that are constant.
    pub constant_operands: u32,
    /// Constants that the compiler learns late or never.
    pub late_constants: u32,
    /// Variables that are made to be read, and whose first value the compiler can see.
    pub known_values: u32,
    /// Statements that a probe follows.
    pub probes: u32,
    /// How much of its code has to run.
    pub least_coverage: u32,
    pub globals: u32,
    pub static_globals: u32,
    pub volatiles: u32,
    /// Places inside a counted loop that are elements of an array.
    pub elements: u32,
}

impl Policy {
    pub fn draw(draw: &mut Draw, theme: Option<Theme>, platform: &Platform, platforms: &Platforms) -> Self {
        let theme = theme.unwrap_or_else(|| draw.weighted(&Weights::new(THEMES)));
        let mut features = platform.features;
        features.set(Features::INT128, features.contains(Features::INT128) && draw.chance(8));
        features.set(Features::BIT_INT, draw.chance(if theme == Theme::Expressions { 22 } else { 5 }));
        let has_bit_int = features.contains(Features::BIT_INT);
        let is_available =
            |kind: IntKind| platforms.agree_on(kind) && (kind < IntKind::Int128 || features.contains(Features::INT128));
        let mut types = TYPES.map(|(kind, weight)| (kind, weight * u32::from(is_available(kind))));
        if draw.chance(if theme == Theme::Jumps { 60 } else { 15 }) {
            types.iter_mut().for_each(|(kind, weight)| *weight = u32::from(*kind == IntKind::Int));
        }
        let is_regular = match theme {
            Theme::Arrays => draw.chance(70),
            Theme::Inductions => draw.chance(20),
            _ => false,
        };
        let (lead, most_statements, depths) = outline(draw, theme, is_regular);
        let (array_length, elements) = match theme {
            Theme::Arrays if is_regular => {
                (draw.one_of([4, 6, 8, 12, 16, 18, 20, 24, 32, 35, 40, 66]), draw.one_of([70, 85, 95]))
            }
            Theme::Arrays => (draw.one_of([3, 4, 5, 6, 8, 9, 10, 12, 17, 20]), draw.one_of([50, 70, 85])),
            _ if is_regular => (draw.one_of([8, 16, 19, 24, 33]), draw.one_of([0, 0, 30])),
            _ => (draw.one_of([2, 3, 4, 5, 6, 8, 10, 18]), draw.one_of([0, 0, 15, 40])),
        };
        let statements = Statement::usual(theme).filter(move |(statement, _)| !is_regular || statement.is_regular());
        let forms = Form::usual(theme).filter(move |(form, _)| !is_regular || form.is_regular());
        let statements = statements.filter(move |(statement, _)| has_bit_int || *statement != Statement::BitPrecise);
        let forms = forms.filter(move |(form, _)| has_bit_int || *form != Form::BitPrecise);
        let unless_regular = |share: u32| if is_regular { 0 } else { share };
        // With every value known, an expression is only folded, while loops and memory still take many passes to work out.
        let is_closed = !matches!(theme, Theme::Expressions | Theme::Vectors | Theme::Branches) && draw.chance(10);
        let policy = Self {
            lead,
            statements: draw.skewed(statements),
            forms: draw.skewed(forms),
            conditions: draw.skewed(Condition::usual(theme)),
            objects: draw.skewed(Object::usual(theme)),
            types: draw.skewed(types),
            operators: draw.skewed(OPERATORS),
            constants: draw.skewed(MAGNITUDES),
            inputs: draw.skewed(MAGNITUDES),
            features,
            has_signed_bit_fields: platforms.have_signed_bit_fields(),
            is_regular,
            statement_count: draw.between(most_statements / 2, most_statements) as u32
                * if draw.chance(unless_regular(12)) { 2 } else { 1 },
            expression_depth: draw.one_of(depths),
            parameter_count: if is_closed { 0 } else { draw.one_of([1, 2, 2, 2, 3, 3]) },
            variable_count: draw.between(3, 8) as u32,
            array_length,
            rows: 32,
            repaired_rows: draw.one_of([1, 2, 2, 3]),
            reuse: draw.one_of([5, 12, 20, 35]),
            constant_operands: draw.one_of([20, 35, 50, 70]),
            late_constants: unless_regular(draw.one_of([0, 0, 0, 5, 12, 30])),
            known_values: if is_closed { 85 } else { draw.one_of([0, 5, 15, 40]) },
            probes: unless_regular(draw.one_of([0, 0, 0, 20, 45])),
            least_coverage: draw.one_of([30, 60, 70, 80, 80]),
            globals: draw.one_of([10, 30, 60, 90]),
            static_globals: draw.one_of([0, 20, 50, 90]),
            volatiles: unless_regular(draw.one_of([0, 0, 0, 0, 5, 15])),
            elements,
        };
        let may_be_plain = matches!(theme, Theme::Inductions | Theme::Memory | Theme::Everything) && !is_regular;
        if may_be_plain && draw.chance(30) { policy.plain(draw) } else { policy }
    }

    /// Many short statements on globals that hold small numbers, as in most reduced reports. Their bugs lie in how the
    /// passes meet, and drawing each of these choices apart would seldom give them all.
    fn plain(self, draw: &mut Draw) -> Self {
        let magnitudes =
            Weights::new([(Magnitude::Tiny, 12), (Magnitude::Small, 6), (Magnitude::Limit, 1), (Magnitude::Any, 1)]);
        Self {
            conditions: Weights::new([
                (Condition::Value, 6),
                (Condition::Close, 2),
                (Condition::Comparison, 2),
                (Condition::Logical, 1),
                (Condition::Repeated, 1),
            ]),
            constants: magnitudes.clone(),
            inputs: magnitudes,
            statement_count: self.statement_count + 4,
            expression_depth: draw.one_of([0, 1, 1]),
            array_length: draw.one_of([2, 3, 4, 6, 9]),
            least_coverage: 45,
            globals: 90,
            volatiles: draw.one_of([0, 0, 10]),
            ..self
        }
    }
}

/// A theme's leading statement, its most statements, and the depths that its expressions may have.
fn outline(draw: &mut Draw, theme: Theme, is_regular: bool) -> (Statement, i64, [u32; 4]) {
    use Statement::*;
    match theme {
        Theme::Expressions => (Output, 9, [2, 2, 2, 3]),
        Theme::Branches => (If, 10, [1, 1, 2, 2]),
        Theme::Arrays if draw.chance(12) => (Group, 4, [1, 2, 2, 3]),
        _ if is_regular => (CountedLoop, 7, [1, 2, 2, 3]),
        Theme::Inductions => (draw.one_of([OddLoop, OddLoop, CountedLoop]), 10, [1, 1, 1, 2]),
        Theme::Arrays => (CountedLoop, 9, [0, 1, 1, 2]),
        Theme::Memory => (draw.one_of([Assignment, CountedLoop, Call]), 12, [0, 0, 1, 1]),
        Theme::Jumps => (Graph, 10, [1, 1, 1, 2]),
        Theme::Vectors => (Vector, 5, [1, 2, 2, 3]),
        Theme::Everything => (CountedLoop, 12, [1, 1, 2, 2]),
    }
}

impl Statement {
    fn is_regular(self) -> bool {
        use Statement::*;
        matches!(
            self,
            Assignment
                | Update
                | If
                | ConditionalUpdate
                | CountedLoop
                | Recurrence
                | Group
                | Swap
                | Float
                | Fill
                | Exit
                | MemberStores
        )
    }
}

impl Form {
    fn is_regular(self) -> bool {
        !matches!(
            self,
            Self::Guarded | Self::Overflow | Self::Call | Self::SideEffect | Self::Memory | Self::BitPrecise
        )
    }
}
