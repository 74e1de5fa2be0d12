//! Mutations of expressions.

use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom};

use super::survey::{Class, Survey};
use super::template::{self, Original};
use super::values;
use crate::c::edits::Edit;
use crate::c::syntax::*;
use crate::random::Rng;

/// Templates for a value of any arithmetic type.
pub const OF_NUMBERS: &str = "
    (T) X
    (T) (U) X
    X ‹+¦-¦*¦/› ‹I¦C¦X¦(T) I›
    ‹I¦C¦(T) C› ‹-¦/¦*› X
    ‹-¦!¦- -›X
    X ‹==¦!=› ‹I¦C¦X›
    X ? ‹I¦C¦X› : ‹J¦C¦(T) J›
    X ?: I
    (L ‹=¦+=¦*=¦/=› X)
    (T) { X }
    ((T [2]) { X, I })[J & 1]
    ((union { T a; U b; }) { X }).b
    ‹__real__¦__imag__› (X * (_Complex ‹float¦double¦int¦char›) I)
    ((V) { X } ‹+¦*¦/¦%¦>>¦<<¦<¦==¦&› ‹(V) { I, }¦(N) K¦(N) I›)[‹0¦I›]
    ((Y) { X } ‹+¦*¦/¦<¦!=› ‹(Y) { I, }¦(F) K›)[‹0¦I›]
    __builtin_‹fabs¦sqrt¦floor¦rint¦lround¦llrint¦lceil¦exp¦sin¦logb¦cabs¦cexpi¦signbit›‹¦f¦l›(X)
    __builtin_‹copysign¦fmax¦fmin¦pow¦fmod¦ldexp¦powi›‹¦f¦l›(X, ‹I¦C›)
    __builtin_fma‹¦f¦l›(X, I, J)
    __builtin_‹isnan¦isinf¦isfinite¦isnormal¦isinf_sign¦signbit›((F) X)
    __builtin_‹isunordered¦islessgreater¦isgreaterequal›((F) X, (F) I)
    ({ ‹volatile¦_Atomic¦register¦static› T t_; t_ = X; t_‹¦++¦ *= I›; })
    ({ T t_ = X; __asm__(\"\" : \"+‹r¦m¦g¦x¦rm¦X›\"(t_)); t_; })
    ({ struct { ‹int¦unsigned long¦__int128› a : K; T b; } s_ = { X, I }; s_.a + s_.b; })";

pub const OF_INTEGERS: &str = "
    X ‹&¦|¦^¦%¦<<¦>>¦<¦>=¦&&¦||› ‹I¦C¦K¦X›
    ‹I¦C¦(N) C› ‹<<¦>>¦%¦&› X
    ~X
    (N) X << ‹K¦I› | (N) X >> (‹8¦32¦64¦128› - ‹K¦I›)
    X ‹<¦>› ‹I¦C› ? X : ‹I¦C›
    X < 0 ? -X : X
    __builtin_‹clz¦ctz¦popcount¦parity¦ffs¦clrsb›‹¦ll›(X)
    __builtin_‹bswap16¦bswap32¦bswap64¦abs¦llabs›(X)
    __builtin_expect(X, ‹0¦1¦C›)
    __builtin_constant_p(X) ? I : X
    ({ N r_; __builtin_‹add¦sub¦mul›_overflow((N) X, ‹I¦C›, &r_) ‹+¦? I :› r_; })
    ({ N a_ = I; __atomic_‹fetch_add¦fetch_or¦and_fetch¦fetch_nand¦exchange_n¦xor_fetch›(&a_, X, ‹0¦5›) ‹¦& Z¦== 0›; })
    __atomic_‹fetch_or¦fetch_xor¦fetch_and¦sub_fetch›((N *) P, ‹X¦Z¦1 << X›, 0) ‹& Z¦< 0¦& 1 << X›
    sizeof(T [X])
    ((N *) P)[X]
    (long) ((char *) P + X)
    __builtin_‹memcmp¦strncmp›(‹P¦\"ab\"›, ‹Q¦\"\"›, X)
    __builtin_strlen(‹(char *) P¦\"abc\"› + X)
    __builtin_‹object_size¦dynamic_object_size›((char *) P + X, ‹0¦1¦2¦3›)";

pub const OF_VECTORS: &str = "
    X ‹+¦-¦*¦/› ‹X¦1¦X[I]›
    -X
    (__typeof__(X)) (X ‹<¦==¦>=¦!=› ‹X¦0¦-X›)
    __builtin_shufflevector(X, X, 0, ‹0¦-1¦1›)[0] + X
    __builtin_shuffle(X, X ‹!=¦<› X + 1)
    __builtin_convertvector(X ‹>¦==› 0, __typeof__(X))
    ({ __auto_type v_ = X; v_[‹I¦0¦C›] ‹=¦+=› J; v_; })
    ({ __auto_type v_ = X; __asm__(\"\" : \"+‹x¦m¦v¦g›\"(v_)); v_; })";

/// Templates for a pointer, a structure or any other value.
pub const OF_ANY: &str = "
    ‹I¦C› ? X : X
    (‹L++¦L = I¦W›, X)
    ({ X; })
    ({ __auto_type t_ = X; ‹L++¦if (I) __builtin_unreachable()¦__asm__(\"\" : \"+m\"(t_))›; t_; })
    *(‹volatile¦› __typeof__((0, X)) *) ‹P¦0¦((char *) P + C)›
    ({ __typeof__((0, X)) a_[‹I¦K›]; a_[J] = X; a_[‹0¦I¦C›]; })";

pub fn change_operator(survey: &Survey<'_>, rng: &mut Rng) -> Option<Edit> {
    use BinaryOp::*;
    let has_operator =
        |expr: &&Expr| matches!(expr.kind, ExprKind::Binary(..) | ExprKind::Assign(..)) && survey.is_computed(expr);
    let expr = survey.own::<Expr>().filter(has_operator).choose(rng)?;
    let (ExprKind::Binary(_, left, right) | ExprKind::Assign(_, left, right)) = &expr.kind else { return None };
    let operators: &[BinaryOp] = match (survey.class(left), survey.class(right)) {
        (Class::Integer, Class::Integer) => BinaryOp::ALL,
        (Class::Vector, _) if survey.is_checked() => &[Add, Sub, Mul, Div, Rem, Shl, Shr, BitAnd, BitXor],
        (Class::Vector, _) => &[Add, Sub, Mul, Div],
        (left, right) if left.is_arithmetic() && right.is_arithmetic() => &[Add, Sub, Mul, Div, Eq, Ne],
        (Class::Pointer, Class::Pointer) => &[Lt, Ge, Eq, Ne],
        _ => return None,
    };
    let op = *operators.choose(rng)?;
    let kind = match expr.kind {
        ExprKind::Assign(..) => ExprKind::Assign(op.has_assignment().then_some(op), left.clone(), right.clone()),
        _ if rng.random_bool(0.2) => ExprKind::Binary(op, right.clone(), left.clone()),
        _ => ExprKind::Binary(op, left.clone(), right.clone()),
    };
    Some(vec![survey.nodes.replace(expr, kind)])
}

pub fn change_constant(survey: &Survey<'_>, rng: &mut Rng) -> Option<Edit> {
    // Sizes and widths have a mutation of their own, and attributes take few values.
    let is_constant = |expr: &&Expr| {
        matches!(expr.kind, ExprKind::Int(_) | ExprKind::Float(_))
            && survey.nodes.around::<Type>(*expr).is_none()
            && survey.nodes.parent::<Declaration>(*expr).is_none()
    };
    let expr = survey.own::<Expr>().filter(is_constant).choose(rng)?;
    let new = match &expr.kind {
        ExprKind::Int(literal) if rng.random_bool(0.3) => {
            let near = [literal.value.wrapping_add(1), literal.value.saturating_sub(1), literal.value.wrapping_mul(2)];
            IntLiteral { value: *near.choose(rng)?, ..*literal }.into()
        }
        ExprKind::Int(_) => values::constant(rng),
        _ => values::floating_constant(rng),
    };
    Some(vec![survey.nodes.replace(expr, new)])
}

/// By a variable, a constant or a copy of another expression, of the same class.
pub fn replace_by_another(survey: &Survey<'_>, rng: &mut Rng) -> Option<Edit> {
    let expr = survey.value(|class| !matches!(class, Class::Unknown | Class::Void), rng)?;
    let (class, scope) = (survey.class(expr), survey.scope(expr));
    let fits = |other: Class| other == class || (class == Class::Floating && other == Class::Integer);
    let new = match rng.random_range(0..5) {
        0 if class.is_arithmetic() => values::constant(rng),
        0 if class == Class::Pointer => values::constant(rng).cast(Type::void().pointer()),
        0..3 => template::variable(&scope, |variable| fits(variable.class), rng)?,
        _ => {
            let other = survey.value(fits, rng)?;
            let is_in_scope = |part: &Expr| match &part.kind {
                ExprKind::Name(name) => name.starts_with("__builtin") || scope.iter().any(|it| it.name == name),
                _ => true,
            };
            survey.nodes.within(other).all(is_in_scope).then(|| other.clone())?
        }
    };
    Some(vec![survey.nodes.replace(expr, new)])
}

pub fn wrap(survey: &Survey<'_>, rng: &mut Rng) -> Option<Edit> {
    let expr = survey.value(|class| !matches!(class, Class::Unknown | Class::Void | Class::Function), rng)?;
    let class = survey.class(expr);
    let templates = match (class, rng.random_range(0..8)) {
        (Class::Integer, 1..5) => OF_INTEGERS,
        (Class::Integer | Class::Floating, 1..) => OF_NUMBERS,
        (Class::Vector, 1..) => OF_VECTORS,
        _ => OF_ANY,
    };
    let template = template::draw(templates, rng) + ";";
    let StmtKind::Expr(mut new) = template::fill(survey, &template, Original::Expr(expr), rng)?.pop()?.kind else {
        return None;
    };
    // An index, or an operand of `%`, has to stay an integer.
    if class == Class::Integer && templates == OF_NUMBERS {
        new = new.cast(values::integer_type(rng));
    }
    Some(vec![survey.nodes.replace(expr, new)])
}

/// Builtins and functions without a prototype take what they are given, and compilers assume too much of it.
pub fn change_arguments(survey: &Survey<'_>, rng: &mut Rng) -> Option<Edit> {
    let call = survey.own::<Expr>().filter(|expr| matches!(expr.kind, ExprKind::Call(..))).choose(rng)?;
    let ExprKind::Call(callee, arguments) = &call.kind else { return None };
    let (mut callee, mut arguments, scope) = ((**callee).clone(), arguments.clone(), survey.scope(call));
    let place = rng.random_range(0..arguments.len().max(1));
    let any = template::variable(&scope, |_| true, rng).filter(|_| rng.random_bool(0.6));
    let any = any.unwrap_or_else(|| values::constant(rng));
    let count = arguments.len();
    match rng.random_range(0..6) {
        0 if !arguments.is_empty() => drop(arguments.remove(place)),
        1 if arguments.len() > 1 => arguments.swap(0, place.max(1)),
        2..5 if !arguments.is_empty() => arguments[place] = any,
        _ => arguments.insert(place, any),
    }
    if !callee.to_string().starts_with("__") && arguments.len() != count {
        let signature =
            Signature { result: IntKind::Int.into(), parameters: Vec::new(), variadic: false, prototype: false };
        callee = callee.cast(Type::from(TypeKind::Function(signature.into())).pointer());
    }
    Some(vec![survey.nodes.replace(call, ExprKind::Call(callee.into(), arguments))])
}
