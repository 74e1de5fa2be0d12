//! Mutations of statements.

use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom};

use super::survey::{Class, Survey, Variable};
use super::template::{self, Original};
use super::values;
use crate::c::edits::Edit;
use crate::c::syntax::*;
use crate::random::Rng;

/// Templates that take a statement's place.
pub const AROUND: &str = "
    if (‹L¦!L¦L != J¦L == C¦*(T *) P›) S;
    if (L) S; else ‹L = J¦__builtin_unreachable()¦__builtin_trap()¦for (;;)›;
    N i_; for (i_ = ‹0¦I¦C›; i_ ‹<¦!=¦<=› ‹K¦Z¦J¦C›; i_ += ‹1¦1¦K¦C›) S;
    N i_; for (i_ = ‹K¦I›; i_‹¦ > 0¦ >= J›; i_--) { S; L ‹+=¦*=¦-=¦=› ‹i_¦M¦((T *) P)[i_]›; }
    for (L = 0; L != ‹K¦Z¦I›; L++) S;
    while (‹L¦L--¦L++ != C›) S;
    do S; while (‹I¦--L¦0¦(L += K) != J›);
    switch (I) { case 0: L++; case ‹1¦2 ... 40¦-1›: S; ‹break¦›; case 99: default: L = J; }
    again_: S; if (‹I¦L--›) goto again_;
    if (I) goto in_; while (J) { L++; in_: S; }
    static void *to_[] = { &&one_, &&two_ }; goto *to_[I & 1]; one_: S; two_: ‹¦if (J) goto *to_[L != 0]›;
    __asm__ goto(\"\" : ‹¦\"=r\"(L)¦\"+m\"(W)› : : : out_); S; out_: ;
    void *jump_[5]; if (‹!¦›__builtin_setjmp(jump_)) S;
    extern int twice_(void) __attribute__((returns_twice)); ‹if (twice_())¦while (twice_())¦twice_();› S;
    extern void end_(void *); T t_ __attribute__((cleanup(end_))) = I; S;
    T a_[‹I¦I + 1¦K›]; a_[J] = L; S; L = a_[‹0¦I›];
    int i_; @#pragma omp ‹simd¦parallel for¦for simd¦taskloop¦target teams distribute¦loop bind(thread)› ‹¦reduction(+:L)¦lastprivate(L)¦private(W)›@ for (i_ = 0; i_ < ‹I¦Z›; i_++) S;
    @#pragma omp ‹parallel¦task¦target¦single¦teams› ‹¦firstprivate(W)¦private(W)›@ S;
    int i_; @#pragma ‹GCC unroll K¦GCC ivdep¦clang loop vectorize(enable)¦clang loop distribute(enable)›@ for (i_ = 0; i_ < I; i_++) S;";

/// Templates that go before a statement.
pub const BEFORE: &str = "
    L ‹=¦+=¦-=¦*=¦/=› ‹I¦C¦M¦(T) M¦*(T *) P›;
    *(‹T¦volatile T¦_Atomic N› *) ‹P¦((char *) P + K)› ‹=¦+=› ‹I¦C¦L›;
    *(V *) P ‹=¦+=¦/=¦>>=¦^=› ‹*(V *) Q¦(V) { I }¦*(V *) Q > (N) I¦-*(V *) P›;
    *(Y *) P ‹=¦+=¦/=¦*=› ‹*(Y *) Q¦(Y) { I }¦-*(Y *) P›;
    (*(V *) &W)[‹I¦0¦K›] = J;
    int i_; for (i_ = 0; i_ < ‹I¦Z¦K›; i_++) ((T *) P)[i_ ‹¦* K¦+ J›] ‹=¦+=› ‹((U *) Q)[i_]¦i_¦0¦((N *) Q)[i_] > J ? I : C¦((N *) Q)[i_] / K›;
    int i_; for (i_ = 0; i_ < ‹I¦Z›; i_++) ‹¦if (((T *) Q)[i_] != 0)› L ‹+=¦*=¦=› ‹((U *) P)[i_]¦i_¦((N *) P)[i_] * ((N *) Q)[i_]›;
    __builtin_‹memcpy¦memmove¦mempcpy¦strncpy¦strncat›(P, ‹Q¦\"abc\"›, ‹I¦K¦Z¦C¦sizeof W›);
    __builtin_memset(‹P¦&W›, ‹0¦I›, ‹J¦K¦Z¦C¦sizeof W›);
    __builtin_‹strcpy¦strcat¦stpcpy›((char *) P + ‹0¦I¦C›, ‹(char *) Q¦\"\"¦\"abc\"›);
    L = __builtin_snprintf((char *) P, ‹0¦I¦C›, \"%‹*d¦.*s¦*c¦.*f¦*lu›\", ‹J¦C›, ‹L¦Q›);
    T *p_ = __builtin_‹alloca¦malloc›(‹I¦C¦0›); p_[J] = L; L = p_[‹0¦I¦C›]; ‹__builtin_free(p_)¦›;
    __builtin_‹free¦prefetch¦va_end¦stack_restore›((void *) P);
    if (L ‹==¦!=› ‹J¦C›) ‹__builtin_unreachable()¦__builtin_trap()¦L = I / 0¦*(T *) 0 = 0¦__builtin_longjmp((void **) P, 1)›;
    __asm__ ‹volatile¦›(\"\" : ‹\"+r\"(L)¦\"=m\"(W)¦\"+g\"(W)¦\"=X\"(W)¦\"=&r\"(L)¦› : ‹\"g\"(W)¦\"m\"(W)¦\"r\"(P)¦\"X\"(W)¦\"i\"(C)¦› : \"memory\");
    extern void use_(); use_(‹W¦&W¦W, M¦(V) { I }¦(T) I, (Y) { J }›);
    extern ‹T¦V¦Y› get_() __attribute__((‹const¦pure¦returns_twice¦ms_abi¦cold›)); __auto_type t_ = get_(I); __builtin_memcpy(P, &t_, sizeof t_);
    __typeof__(W) t_; __builtin_memcpy(‹&t_, P¦P, &t_¦&W, &t_›, sizeof t_); L = *(T *) &t_;
    struct { ‹T a[I]¦N a : K¦V a¦T a[0]›; U b; } ‹¦__attribute__((packed))› s_, t_; s_.b = J; t_ = s_; extern void use_(); use_(‹t_¦&t_¦t_.b›);
    __atomic_‹store_n¦fetch_add¦exchange_n›((N *) P, I, ‹0¦3¦5¦J›);
    L = __sync_‹val¦bool›_compare_and_swap((N *) P, I, J);
    L = (long) __builtin_‹return_address(0)¦frame_address(1)¦apply_args()¦assume_aligned(P, Z, I)¦stack_save()›;
    __builtin_clear_padding(&W);
    extern void *memchr(), *memmove(), *calloc(), *alloca(); L = (long) ‹memchr¦memmove¦calloc¦alloca›(‹P¦W¦I›‹¦, J¦, Q, I¦, L, M›);
    extern int strncmp(), abs(), bcmp(), vfork(), sprintf(); L = ‹strncmp¦abs¦bcmp¦vfork¦sprintf›(‹P¦W¦I›‹¦, J¦, Q, I¦, L, M›);
    T t_ = I, *p_ = &t_; __asm__ volatile(\"\" : \"‹+¦=¦+&›‹r¦x¦t¦A¦q¦y¦g›\"(t_) : \"‹r¦m¦g¦X›\"(p_)); L = t_;
    @#pragma omp atomic ‹¦update¦seq_cst›@ L ‹+=¦*=¦/=› I;";

/// Templates that go before a statement too. Their operands are external, so that nothing folds them away.
pub const ON_VECTORS: &str = "
    extern V a_, b_; a_ ‹=¦+=¦&=¦*=› ‹b_¦-b_¦~b_¦(N) I› ‹+¦*¦/¦%¦<<¦>>¦<¦==¦>=¦^› ‹a_¦(V) { K, }¦(N) C¦(N) I¦(V) {}›;
    extern V a_, b_; a_ = (a_ ‹<¦!=¦>› ‹b_¦0¦K›) ‹&¦|¦*¦-¦<› (‹b_ >> K¦a_ == b_¦a_ / K¦~b_¦a_ << b_ | a_ >> -b_›);
    extern Y a_, b_; a_ ‹=¦+=¦*=¦/=› ‹b_¦-b_¦(F) I› ‹+¦*¦/¦-› ‹a_¦(Y) { K, }¦(F) K¦a_ * b_›;
    extern Y a_, b_; a_ = (Y) ((a_ ‹<¦!=¦>=› ‹b_¦0›) ‹&¦|¦+› (b_ ‹==¦>› ‹a_¦1›));
    extern ‹V¦Y› a_, b_; a_[‹I¦0¦K›] ‹=¦+=› b_[‹J¦0›] ‹¦* L¦+ a_[0]›;
    extern ‹V¦Y› a_, b_; extern __typeof__(__builtin_shufflevector(a_, b_, 0, 0)) c_; c_ ‹=¦+=› __builtin_shufflevector(a_, ‹b_¦a_¦-a_›, ‹0¦1¦-1›, ‹0¦1¦-1›);
    extern ‹V¦Y› a_, b_; a_ = __builtin_shuffle(a_, ‹¦b_,› ‹a_ < b_¦(a_ < b_) ^ K¦(a_ == b_) + K›);
    typedef N x_ __attribute__((vector_size(sizeof(N) * Z))); typedef F y_ __attribute__((vector_size(sizeof(F) * Z))); extern x_ a_; extern y_ b_; ‹a_ = __builtin_convertvector(b_, x_)¦b_ += __builtin_convertvector(a_, y_)¦a_ &= __builtin_convertvector(b_ > 0, x_)›;
    extern union { V a; Y b; T c; } u_; u_.a ‹+=¦/=¦>>=› ‹(N) I¦u_.a¦(N) u_.c›; u_.b ‹*=¦-=› ‹u_.b¦(F) K›; L = u_.c;
    extern V a_, f_() __attribute__((‹ms_abi¦const¦returns_twice¦cold›)); extern Y b_; a_ ‹=¦+=› f_(‹a_¦I, b_¦b_, a_, (T) I¦(V) { I }, (Y) {}›);
    extern T a_[], b_[]; extern U c_[]; int i_; for (i_ = 0; i_ < ‹I¦Z¦K›; i_++) ‹¦if (c_[i_] != 0)› a_[i_ ‹¦* 2¦+ (int) c_[i_]›] ‹=¦+=¦*=› ‹b_[i_] * c_[i_]¦c_[i_] == b_[i_]¦b_[i_ * K] / K¦b_[i_] ? c_[i_] : -a_[i_]›;
    extern N a_[]; extern F b_[]; int i_; for (i_ = 0; i_ < ‹I¦Z¦K›; i_++) ‹a_[i_] = __builtin_lround(b_[i_])¦b_[i_] = __builtin_fmax(b_[i_], a_[i_])¦a_[i_] = __builtin_popcount(a_[i_])¦L += a_[i_] > b_[i_]¦a_[i_] = (a_[i_] + a_[i_ + K] + 1) >> 1¦b_[i_] = __builtin_copysign(b_[i_], a_[i_])›;
    extern T a_, b_; extern U c_; a_ ‹=¦*=¦/=› ‹b_ * c_¦-c_¦b_ == c_¦b_ ? c_ : a_¦b_ * b_ + c_›;";

/// The constraints of `asm` operands that GCC and Clang share on x86, and those of every target.
const CONSTRAINTS: [&str; 16] = ["r", "m", "g", "X", "x", "v", "q", "a", "A", "t", "f", "y", "k", "rm", "o", "p"];

pub fn remove(survey: &Survey<'_>, rng: &mut Rng) -> Option<Edit> {
    let stmt = survey.statement(rng).filter(|stmt| !has_labels(survey, stmt))?;
    Some(vec![survey.nodes.replace(stmt, StmtKind::Empty)])
}

/// Whether it has a label that something outside it may lead to.
pub fn has_labels(survey: &Survey<'_>, stmt: &Stmt) -> bool {
    let is_switch = matches!(stmt.kind, StmtKind::Switch(..));
    survey
        .nodes
        .within::<Stmt>(stmt)
        .any(|part| matches!(part.kind, StmtKind::Label(_)) || (part.is_label() && !is_switch))
}

/// Repeats a statement before itself, or before another of its block.
pub fn copy(survey: &Survey<'_>, rng: &mut Rng) -> Option<Edit> {
    let nodes = &survey.nodes;
    let stmt = survey.statement(rng).filter(|stmt| !has_labels(survey, stmt))?;
    let parent = |stmt: &Stmt| {
        (nodes.parent::<Stmt>(stmt).map(|it| nodes.id(it)), nodes.around::<Item>(stmt).map(|it| nodes.id(it)))
    };
    let is_later_sibling = |other: &&Stmt| parent(other) == parent(stmt) && nodes.id(*other) >= nodes.id(stmt);
    let place = (0..4).filter_map(|_| survey.statement(rng)).find(is_later_sibling).unwrap_or(stmt);
    Some(vec![nodes.insert_before(place, [stmt.clone()])])
}

pub fn wrap(survey: &Survey<'_>, rng: &mut Rng) -> Option<Edit> {
    let stmt = survey.statement(rng)?;
    let template = template::draw(AROUND, rng);
    let is_jump = |part: &Stmt| {
        matches!(part.kind, StmtKind::Return(_) | StmtKind::Goto(_) | StmtKind::Break | StmtKind::Continue)
            || part.is_label()
    };
    // No jump may cross the edge of an OpenMP region, or enter the scope of a variable-length array.
    if template.contains("omp") && survey.nodes.within(stmt).any(is_jump)
        || template.contains("a_[") && has_labels(survey, stmt)
    {
        return None;
    }
    Some(vec![survey.nodes.replace(stmt, template::fill(survey, &template, Original::Stmt(stmt), rng)?)])
}

pub fn insert(survey: &Survey<'_>, rng: &mut Rng) -> Option<Edit> {
    insert_from(BEFORE, survey, rng)
}

pub fn insert_vector_code(survey: &Survey<'_>, rng: &mut Rng) -> Option<Edit> {
    insert_from(ON_VECTORS, survey, rng)
}

fn insert_from(templates: &str, survey: &Survey<'_>, rng: &mut Rng) -> Option<Edit> {
    let stmt = survey.statement(rng)?;
    let new = template::fill(survey, &template::draw(templates, rng), Original::Stmt(stmt), rng)?;
    Some(vec![survey.nodes.insert_before(stmt, [new.into()])])
}

/// From one statement of a function to another, which makes loops with several entries.
pub fn jump(survey: &Survey<'_>, rng: &mut Rng) -> Option<Edit> {
    let (nodes, from) = (&survey.nodes, survey.statement(rng)?);
    let function = |stmt: &Stmt| nodes.around::<Item>(stmt).map(|item| nodes.id(item));
    let is_target =
        |to: &&Stmt| !std::ptr::eq(*to, from) && function(to) == function(from) && nodes.around::<Expr>(*to).is_none();
    let to = (0..4).filter_map(|_| survey.statement(rng)).find(is_target)?;
    let condition = template::variable(&survey.scope(from), |it| it.class == Class::Integer, rng)?;
    let label = survey.fresh("label");
    Some(vec![
        nodes.insert_before(from, [Stmt::if_then(condition, StmtKind::Goto(label.clone()))]),
        nodes.insert_before(to, [StmtKind::Label(label).into()]),
    ])
}

/// A call of `function` with variables of the scope and constants, whose result some variable takes if one fits.
pub fn call_of(survey: &Survey<'_>, function: &Declaration, scope: &[Variable<'_>], rng: &mut Rng) -> Option<Stmt> {
    let (signature, mut arguments) = (function.signature()?, Vec::new());
    for parameter in &signature.parameters {
        let class = survey.class_of(&parameter.ty);
        let is_alike = |it: &Variable<'_>| {
            if class.is_arithmetic() { it.class.is_arithmetic() } else { it.declaration.ty == parameter.ty }
        };
        arguments.push(match template::variable(scope, is_alike, rng).filter(|_| rng.random_bool(0.6)) {
            Some(variable) => variable,
            None if class.is_arithmetic() => values::constant(rng),
            None if matches!(class, Class::Pointer | Class::Array) => {
                let object = template::variable(scope, |it| it.declaration.storage != Storage::Register, rng);
                object.map_or(Expr::int(0), |object| object.unary(UnaryOp::AddressOf)).cast(Type::void().pointer())
            }
            None if class == Class::Void => continue,
            None => Expr::int(0).cast(parameter.ty.clone().pointer()).unary(UnaryOp::Deref),
        });
    }
    let call = Expr::call(function.name.clone()?, arguments);
    let takes_it = |it: &Variable<'_>| {
        it.class.is_arithmetic()
            && !it.declaration.ty.qualifiers.constant
            && survey.class_of(&signature.result).is_arithmetic()
    };
    Some(match template::variable(scope, takes_it, rng) {
        Some(variable) => variable.assign(call).into(),
        None => call.into(),
    })
}

/// A new call gives the inliner and the passes between functions new constants to work with.
pub fn call(survey: &Survey<'_>, rng: &mut Rng) -> Option<Edit> {
    let stmt = survey.statement(rng)?;
    let scope = survey.scope(stmt);
    let function = scope.iter().filter(|it| it.class == Class::Function).choose(rng)?;
    Some(vec![survey.nodes.insert_before(stmt, [call_of(survey, function.declaration, &scope, rng)?])])
}

pub fn change_constraint(survey: &Survey<'_>, rng: &mut Rng) -> Option<Edit> {
    let stmt = survey.own::<Stmt>().filter(|stmt| matches!(stmt.kind, StmtKind::Asm(_))).choose(rng)?;
    let StmtKind::Asm(mut asm) = stmt.kind.clone() else { return None };
    let operand = asm.outputs.iter_mut().chain(&mut asm.inputs).choose(rng)?;
    let old = operand.constraint.to_string_lossy();
    let modifiers: String = old.chars().take_while(|letter| "=+&".contains(*letter)).collect();
    operand.constraint = (modifiers + CONSTRAINTS.choose(rng)?).as_str().into();
    Some(vec![survey.nodes.replace(stmt, StmtKind::Asm(asm))])
}
