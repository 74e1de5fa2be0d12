//! Reads one conversion of a `printf` format, and writes a number or a string as it says.

use crate::c::run::stop::{Run, unsupported};

/// Widths and precisions beyond this are refused before anything is allocated for them.
const MAX_FIELD: usize = 10_000;

#[derive(Default)]
pub struct Conversion {
    left: bool,
    zeros: bool,
    alternate: bool,
    /// What comes before a number that is not negative.
    sign: &'static str,
    width: usize,
    pub precision: Option<usize>,
    pub length: &'static str,
    pub letter: u8,
}

impl Conversion {
    /// Takes what follows a `%`. `star` gives the argument for a `*`.
    pub fn parse(format: &mut &[u8], star: &mut impl FnMut() -> Run<i32>) -> Run<Self> {
        let mut conversion = Self::default();
        while let [flag @ (b'-' | b'0' | b'#' | b'+' | b' '), rest @ ..] = *format {
            match flag {
                b'-' => conversion.left = true,
                b'0' => conversion.zeros = true,
                b'#' => conversion.alternate = true,
                b' ' if conversion.sign != "+" => conversion.sign = " ",
                _ => conversion.sign = "+",
            }
            *format = rest;
        }
        let mut number = |format: &mut &[u8]| -> Run<i32> {
            if eat(format, "*") {
                return star();
            }
            let (digits, rest) = format.split_at(format.iter().take_while(|byte| byte.is_ascii_digit()).count());
            *format = rest;
            Ok(digits.iter().fold(0i32, |sum, digit| sum.saturating_mul(10).saturating_add((digit - b'0').into())))
        };
        let width = number(format)?;
        (conversion.left, conversion.width) = (conversion.left || width < 0, width.unsigned_abs() as usize);
        if eat(format, ".") {
            conversion.precision = number(format)?.try_into().ok();
        }
        if conversion.width.max(conversion.precision.unwrap_or(0)) > MAX_FIELD {
            return unsupported("so wide a field of a format");
        }
        conversion.length =
            ["hh", "h", "ll", "l", "j", "z", "t", "L"].into_iter().find(|length| eat(format, length)).unwrap_or("");
        conversion.letter = format.split_off_first().copied().unwrap_or(0);
        Ok(conversion)
    }

    fn padded(&self, prefix: &str, body: &[u8], takes_zeros: bool) -> Vec<u8> {
        let fill = |byte| vec![byte; self.width.saturating_sub(prefix.len() + body.len())];
        match (self.left, self.zeros && takes_zeros) {
            (true, _) => [prefix.as_bytes(), body, &fill(b' ')].concat(),
            (false, true) => [prefix.as_bytes(), &fill(b'0'), body].concat(),
            (false, false) => [&fill(b' '), prefix.as_bytes(), body].concat(),
        }
    }

    pub fn text(&self, text: Vec<u8>) -> Vec<u8> {
        self.padded("", &text, false)
    }

    pub fn integer(&self, number: i128) -> Vec<u8> {
        let (magnitude, least) = (number.unsigned_abs(), self.precision.unwrap_or(1));
        let mut digits = match self.letter {
            _ if magnitude == 0 && least == 0 => String::new(),
            b'o' => format!("{magnitude:0least$o}"),
            b'x' => format!("{magnitude:0least$x}"),
            b'X' => format!("{magnitude:0least$X}"),
            _ => format!("{magnitude:0least$}"),
        };
        if self.letter == b'o' && self.alternate && !digits.starts_with('0') {
            digits.insert(0, '0');
        }
        let prefix = match self.letter {
            b'd' | b'i' if number < 0 => "-",
            b'd' | b'i' => self.sign,
            b'x' if self.alternate && number != 0 => "0x",
            b'X' if self.alternate && number != 0 => "0X",
            _ => "",
        };
        self.padded(prefix, digits.as_bytes(), self.precision.is_none())
    }

    pub fn float(&self, number: f64) -> Vec<u8> {
        let (magnitude, precision) = (number.abs(), self.precision.unwrap_or(6));
        let fixed = |decimals: usize| (format!("{magnitude:.decimals$}"), None);
        let scientific = |decimals: usize| {
            let text = format!("{magnitude:.decimals$e}");
            let (digits, exponent) = text.split_once('e').unwrap_or_default();
            (digits.to_owned(), exponent.parse::<i64>().ok())
        };
        let (mut digits, exponent) = match self.letter.to_ascii_lowercase() {
            _ if number.is_nan() => ("nan".into(), None),
            _ if number.is_infinite() => ("inf".into(), None),
            b'f' => fixed(precision),
            b'e' => scientific(precision),
            _ => match scientific(precision.max(1) - 1) {
                (_, Some(exponent)) if (-4..precision.max(1) as i64).contains(&exponent) => {
                    fixed((precision.max(1) as i64 - 1 - exponent) as usize)
                }
                other => other,
            },
        };
        match (self.alternate, digits.contains('.')) {
            (true, false) if number.is_finite() => digits.push('.'),
            (false, true) if self.letter.eq_ignore_ascii_case(&b'g') => {
                digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len())
            }
            _ => {}
        }
        digits.extend(exponent.map(|exponent| format!("e{exponent:+03}")));
        if self.letter.is_ascii_uppercase() {
            digits.make_ascii_uppercase();
        }
        self.padded(if number.is_sign_negative() { "-" } else { self.sign }, digits.as_bytes(), number.is_finite())
    }
}

fn eat(format: &mut &[u8], start: &str) -> bool {
    format.strip_prefix(start.as_bytes()).map(|rest| *format = rest).is_some()
}
