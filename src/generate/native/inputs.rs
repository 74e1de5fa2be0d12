//! Draws numbers, and the rows of inputs that a test is called on.

use super::draw::{Draw, Weights};
use super::literals::limits;
use crate::c::Target;
use crate::c::syntax::{IntKind, Name};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Magnitude {
    Tiny,
    Small,
    Byte,
    PowerOfTwo,
    Limit,
    Mask,
    Any,
    /// Next to one that the test already has.
    Neighbour,
    /// A multiple, a factor, a complement or a logarithm of one that the test already has.
    Related,
}

/// One value that the driver gives a test on each call.
pub struct Input {
    pub kind: IntKind,
    /// If the test relies on one. Both ends are included.
    pub range: Option<(i64, i64)>,
    /// The global that it is stored in, or None for an argument.
    pub global: Option<Name>,
}

/// A value of this type. `known` has those that the test already has.
pub fn number(draw: &mut Draw, magnitude: Magnitude, kind: IntKind, known: &[i128], target: &Target) -> i128 {
    let width = target.width(kind);
    let nudge = i128::from(draw.one_of([-1, -1, 0, 0, 0, 1]));
    let sign = if draw.chance(25) { -1 } else { 1 };
    let value = match magnitude {
        Magnitude::Tiny => draw.one_of([-1, 0, 0, 1, 1, 1, 2, 2, 3]),
        Magnitude::Small => i128::from(draw.between(1, 12)) * sign,
        Magnitude::Byte => i128::from(draw.between(0, 260)) * sign,
        Magnitude::PowerOfTwo => (1i128 << draw.below(width)).wrapping_add(nudge).wrapping_mul(sign),
        Magnitude::Limit => {
            let narrower = draw.one_of([IntKind::SignedChar, IntKind::Short, IntKind::Int, kind, kind, kind]).min(kind);
            let (least, greatest) = limits(if draw.chance(30) { narrower.to_unsigned() } else { narrower }, target);
            let inwards = draw.one_of([-1, 0, 0, 0, 1, 1, 2, 5]);
            if draw.chance(60) { greatest.wrapping_sub(inwards) } else { least.wrapping_add(inwards) }
        }
        Magnitude::Mask => (u128::MAX >> (127 - draw.below(width)) << draw.below(width)) as i128 ^ sign.min(0),
        Magnitude::Any => {
            let bits = i128::from(draw.bits()) << 64 | i128::from(draw.bits());
            bits >> (128 - if draw.chance(50) { width } else { 1 + draw.below(width) })
        }
        Magnitude::Neighbour => draw.pick_recent(known).unwrap_or(&0).wrapping_add(nudge).wrapping_mul(sign),
        Magnitude::Related => {
            let other = draw.pick_recent(known).copied().unwrap_or(2);
            let (bit, quotient) =
                (1 << (other as u32 % width.min(127)), limits(kind, target).1.checked_div(other).unwrap_or(0));
            let [double, triple] = [2, 3].map(|factor| other.wrapping_mul(factor));
            draw.one_of([
                other,
                double,
                triple,
                other / 2,
                !other,
                other.trailing_zeros().into(),
                bit,
                bit - 1,
                quotient,
            ])
        }
    };
    if kind == IntKind::Bool { value & 1 } else { target.convert(value, kind) }
}

/// Where the rows of a test's inputs come from.
pub struct Rows<'t> {
    pub inputs: &'t [Input],
    pub magnitudes: &'t Weights<Magnitude>,
    pub target: &'t Target,
}

impl Rows<'_> {
    fn value(&self, draw: &mut Draw, input: &Input, magnitude: Magnitude, known: &[i128]) -> i128 {
        match input.range {
            Some((low, high)) if draw.chance(50) => {
                draw.one_of([low, high, high, high, high, (high - 1).max(low)]).into()
            }
            Some((low, high)) => draw.between(low, high).into(),
            // The table has 64 bits for each.
            None => (number(draw, magnitude, input.kind, known, self.target) as i64).into(),
        }
    }

    /// A row of the test's own magnitudes.
    pub fn usual(&self, draw: &mut Draw, constants: &[i128]) -> Vec<i128> {
        let value = |input| {
            let magnitude = draw.weighted(self.magnitudes);
            self.value(draw, input, magnitude, constants)
        };
        self.inputs.iter().map(value).collect()
    }

    /// A row that is likely to take another path than `base` took, and to be defined as that is.
    pub fn varied(&self, draw: &mut Draw, base: &[i128], constants: &[i128]) -> Vec<i128> {
        use Magnitude::*;
        if base.is_empty() || draw.chance(15) {
            return self.usual(draw, constants);
        }
        let mut row = base.to_vec();
        for _ in 0..draw.one_of([1, 1, 2, 3]) {
            let column = draw.below(row.len() as u32) as usize;
            let (input, own) = (&self.inputs[column], [row[column]]);
            row[column] = match draw.below(10) {
                0 | 1 => self.value(draw, input, Neighbour, &own),
                2 => self.value(draw, input, Neighbour, base),
                3..=5 => self.value(draw, input, Neighbour, constants),
                _ => {
                    let magnitude = draw.one_of([Tiny, Tiny, Small, Byte, PowerOfTwo, Limit, Limit, Any, Any, Related]);
                    self.value(draw, input, magnitude, constants)
                }
            };
        }
        row
    }
}
