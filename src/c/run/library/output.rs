//! `printf` and the other functions that write to a stream or a buffer.

use super::Argument;
use super::format::Conversion;
use crate::c::Rule;
use crate::c::arithmetic::{Format, IntType, Repr};
use crate::c::builtins::{Print, Sink};
use crate::c::run::Machine;
use crate::c::run::stop::{Run, require, unsupported};
use crate::c::run::symbolic::{determinate, observable};
use crate::c::value::Value;

/// A `FILE *` is one of two numbers that no access can go through.
#[derive(Clone, Copy, PartialEq)]
pub enum Stream {
    Stdout = 0x1_0000,
    /// What is written here is no part of the result.
    Stderr = 0x2_0000,
}

impl Stream {
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "stdout" => Some(Self::Stdout),
            "stderr" => Some(Self::Stderr),
            _ => None,
        }
    }

    pub fn pointer(self) -> Value {
        Value::plain(self as i128)
    }

    fn of(pointer: Value) -> Run<Self> {
        let stream = [Self::Stdout, Self::Stderr].into_iter().find(|stream| stream.pointer() == pointer);
        stream.map_or_else(|| unsupported("a stream other than `stdout` and `stderr`"), Ok)
    }
}

/// Gives the bits of a value that is formatted. Only on `stdout` is one that depends on the build sure to matter.
type Bits = fn(Value) -> Run<i128>;

impl Machine<'_> {
    fn output(&mut self, stream: Stream, bytes: &[u8]) -> Run<()> {
        if stream == Stream::Stderr {
            return Ok(());
        }
        if self.stdout.len() + bytes.len() > self.limits.output {
            return unsupported("the limit on output is reached");
        }
        self.stdout.extend(bytes);
        self.note_output()
    }

    pub(super) fn print(&mut self, function: Print, arguments: &[Argument], is_result_used: bool) -> Run<Value> {
        let (first, last) = (arguments[0].0, arguments[arguments.len() - 1].0);
        let stream =
            || if matches!(function, Print::Puts | Print::Putchar) { Ok(Stream::Stdout) } else { Stream::of(last) };
        match function {
            Print::Formatted(sink, has_list) => self.print_formatted(sink, has_list, arguments),
            Print::Puts | Print::Fputs if is_result_used => {
                unsupported("the result of `puts` is only specified not to be negative")
            }
            Print::Puts | Print::Fputs => {
                let mut text = self.string(first, u64::MAX)?;
                text.extend((function == Print::Puts).then_some(b'\n'));
                self.output(stream()?, &text).map(|()| Value::ZERO)
            }
            Print::Putchar | Print::Fputc => {
                let byte = if stream()? == Stream::Stdout { observable(first) } else { determinate(first) }? as u8;
                self.output(stream()?, &[byte]).map(|()| Value::plain(byte.into()))
            }
            Print::Fwrite => {
                let (size, count) = (self.size(arguments[1])?, self.size(arguments[2])?);
                let bytes =
                    (0..size.saturating_mul(count)).map(|index| Ok(determinate(self.byte(first, index)?)? as u8));
                let bytes = bytes.collect::<Run<Vec<u8>>>()?;
                self.output(stream()?, &bytes).map(|()| Value::plain(if size == 0 { 0 } else { count.into() }))
            }
            Print::Fflush if first == Value::ZERO => Ok(first),
            Print::Fflush => stream().map(|_| Value::ZERO),
        }
    }

    fn print_formatted(&mut self, sink: Sink, has_list: bool, arguments: &[Argument]) -> Run<Value> {
        let (before, stream) = match sink {
            Sink::Stdout => (0, Some(Stream::Stdout)),
            Sink::Stream => (1, Some(Stream::of(arguments[0].0)?)),
            Sink::Buffer => (1, None),
            Sink::SizedBuffer => (2, None),
        };
        let format = self.string(arguments[before].0, u64::MAX)?;
        let mut values = arguments[before + 1..].to_vec();
        if has_list {
            let cursor = self.cursor(values[0].0)?;
            self.set_cursor(values[0].0, None)?;
            values = self.arguments_from(cursor)?.to_vec();
        }
        let mut text =
            self.format(&format, &values, if stream == Some(Stream::Stdout) { observable } else { determinate })?;
        let length = Value::plain(text.len() as i128);
        let room = if sink == Sink::SizedBuffer { self.size(arguments[1])? } else { u64::MAX };
        if let Some(stream) = stream {
            self.output(stream, &text)?;
        } else if room > 0 {
            let buffer = arguments[0].0;
            if values
                .iter()
                .any(|(value, _)| value.origin.is_address() && value.origin.object() == buffer.origin.object())
            {
                return unsupported("an argument of `sprintf` points into the object that it writes");
            }
            text.truncate((room - 1).try_into().unwrap_or(usize::MAX));
            text.push(0);
            self.put_bytes(buffer, &text)?;
        }
        Ok(length)
    }

    fn format(&mut self, mut format: &[u8], arguments: &[Argument], bits: Bits) -> Run<Vec<u8>> {
        let (mut text, mut arguments) = (Vec::new(), arguments.iter().copied());
        while let Some(percent) = memchr::memchr(b'%', format) {
            text.extend(&format[..percent]);
            format = &format[percent + 1..];
            let mut star = || {
                let (value, ty) = arguments.next().ok_or(Rule::Argument)?;
                require(matches!(self.types.repr(ty), Repr::Int(IntType { width: 32, .. })), Rule::Argument)?;
                Ok(determinate(value)? as i32)
            };
            let conversion = Conversion::parse(&mut format, &mut star)?;
            let piece = match conversion.letter {
                b'%' => vec![b'%'],
                _ => self.formatted(&conversion, arguments.next().ok_or(Rule::Argument)?, bits)?,
            };
            self.spend(16 + piece.len() as u64)?;
            text.extend(piece);
            if text.len() > self.limits.output {
                return unsupported("the limit on output is reached");
            }
        }
        text.extend(format);
        Ok(text)
    }

    fn formatted(&mut self, conversion: &Conversion, (value, ty): Argument, bits: Bits) -> Run<Vec<u8>> {
        let (repr, is_pointer, target) = (self.types.repr(ty), self.types.pointee(ty).is_some(), &self.types.target);
        let width = match conversion.length {
            "" => 32,
            "hh" => 8,
            "h" => 16,
            "l" | "z" | "t" => target.word * 8,
            _ => 64,
        };
        match (conversion.letter, conversion.length) {
            (b'd' | b'i' | b'u' | b'o' | b'x' | b'X', _) | (b'c', "") => {
                // `long` for `long long`, or a signed type for an unsigned one, works in every library.
                require(matches!(repr, Repr::Int(passed) if passed.width == width.max(32)), Rule::Argument)?;
                let number = IntType { width, signed: matches!(conversion.letter, b'd' | b'i') }.wrap(bits(value)?);
                Ok(if conversion.letter == b'c' {
                    conversion.text(vec![number as u8])
                } else {
                    conversion.integer(number)
                })
            }
            (b's', "") => {
                require(is_pointer, Rule::Argument)?;
                Ok(conversion.text(self.string(value, conversion.precision.map_or(u64::MAX, |most| most as u64))?))
            }
            (b'p', "") => bits(value).and_then(|_| unsupported("`%p` is not modelled")),
            (b'f' | b'F' | b'e' | b'E' | b'g' | b'G', "" | "l" | "L") => {
                let format = if conversion.length == "L" { target.long_double } else { Format::Double };
                require(repr == Repr::Float(format), Rule::Argument)?;
                self.spend(200)?;
                let number = format.to_f64(bits(value)?);
                number.map_or_else(
                    || unsupported("printing a `long double` that is no `double`"),
                    |number| Ok(conversion.float(number)),
                )
            }
            (letter, length) => unsupported(format!("`%{length}{}` is not modelled", letter.escape_ascii())),
        }
    }
}
