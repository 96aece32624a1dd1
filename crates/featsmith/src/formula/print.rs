//! Formulas as text: the short name, and the full form that parses back exactly.

use super::{Adjustment, Binary, Formula, Unary};

/// How tightly a node binds; a weaker node inside a stronger one needs brackets.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Strength {
    Sum,
    Product,
    Sign,
    Power,
    Atom,
}

impl Formula {
    /// The formula as it reads in a column name, without fills, bounds and the numbers of scaling.
    pub fn name(&self, columns: &[String]) -> String {
        Printer::print(self, columns, false)
    }

    /// Everything that is computed. [`Formula::parse`] reads it back exactly.
    pub fn full_form(&self, columns: &[String]) -> String {
        Printer::print(self, columns, true)
    }
}

/// The shortest text that reads back as `value`.
pub fn number_text(value: f64) -> String {
    if value == 0.0 || (1e-5..1e15).contains(&value.abs()) {
        value.to_string()
    } else {
        format!("{value:e}")
    }
}

pub(super) fn starts_name(letter: char) -> bool {
    letter.is_alphabetic() || letter == '_'
}

pub(super) fn continues_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || letter == '.'
}

struct Printer<'a> {
    columns: &'a [String],
    full: bool,
    text: String,
}

impl Printer<'_> {
    fn print(formula: &Formula, columns: &[String], full: bool) -> String {
        let mut printer = Printer { columns, full, text: String::with_capacity(24) };
        printer.node(formula, Strength::Sum);
        printer.text
    }

    fn node(&mut self, formula: &Formula, needed: Strength) {
        use Strength::{Atom, Power, Product, Sign, Sum};
        let strength = match formula {
            Formula::Binary(Binary::Plus | Binary::Minus, ..) => Sum,
            Formula::Binary(Binary::Times | Binary::Div, ..) => Product,
            Formula::Unary(Unary::Negate, _) => Sign,
            Formula::Constant(value) if value.is_sign_negative() => Sign,
            Formula::Unary(Unary::Square | Unary::Cube, _) => Power,
            _ => Atom,
        };
        if strength < needed {
            return self.call("", &[formula], &[]);
        }
        match formula {
            Formula::Column(j) => self.column(*j),
            Formula::Constant(value) => self.text += &number_text(*value),
            Formula::Unary(operator, a) => match operator {
                // Without brackets, the sign would read back as part of the number.
                Unary::Negate if matches!(**a, Formula::Constant(_)) => self.call("-", &[a], &[]),
                Unary::Negate => {
                    self.text.push('-');
                    self.node(a, Power);
                }
                Unary::Square | Unary::Cube => {
                    self.node(a, Atom);
                    self.text += if *operator == Unary::Square { "^2" } else { "^3" };
                }
                Unary::Sqrt => self.call("sqrt", &[a], &[]),
                Unary::Log => self.call("log", &[a], &[]),
                Unary::Exp => self.call("exp", &[a], &[]),
                Unary::Abs => self.call("abs", &[a], &[]),
            },
            Formula::Binary(operator, a, b) => {
                let (symbol, right) = match operator {
                    Binary::Plus => (" + ", Product),
                    Binary::Minus => (" - ", Product),
                    Binary::Times => (" * ", Sign),
                    Binary::Div => (" / ", Sign),
                    Binary::Min => return self.call("min", &[a, b], &[]),
                    Binary::Max => return self.call("max", &[a, b], &[]),
                };
                self.node(a, strength);
                self.text += symbol;
                self.node(b, right);
            }
            Formula::Adjusted(adjustment, a) => match (*adjustment, self.full) {
                (Adjustment::Scale { low, high }, true) => self.call("scaled", &[a], &[low, high]),
                (Adjustment::Impute(value), _) => self.call("impute", &[a], &[value]),
                (Adjustment::Fill(value), true) => self.call("fill", &[a], &[value]),
                (Adjustment::Bound { low, high }, true) => self.call("bound", &[a], &[low, high]),
                (Adjustment::Scale { .. }, false) => self.call("scaled", &[a], &[]),
                (_, false) => self.node(a, needed),
            },
            Formula::Is(condition, a) => {
                self.text += "is(";
                self.node(a, Sum);
                self.text += &format!("; {condition})");
            }
        }
    }

    fn call(&mut self, function: &str, operands: &[&Formula], numbers: &[f64]) {
        self.text += function;
        for (position, operand) in operands.iter().enumerate() {
            self.text += if position == 0 { "(" } else { "; " };
            self.node(operand, Strength::Sum);
        }
        for &number in numbers {
            self.text += "; ";
            self.text += &number_text(number);
        }
        self.text.push(')');
    }

    fn column(&mut self, j: usize) {
        let name = &self.columns[j];
        if name.starts_with(starts_name) && name.chars().all(continues_name) {
            self.text += name;
        } else {
            self.text += &format!("`{}`", name.replace('`', "``"));
        }
    }
}
