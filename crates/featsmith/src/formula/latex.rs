//! Formulas as LaTeX, for math mode with amsmath.

use super::print::Strength::{self, Atom, Power, Product, Sign, Sum};
use super::{Adjustment, Binary, Condition, Formula, Unary, number_text};

impl Formula {
    /// The formula as LaTeX: the `full` form, or what its name shows.
    pub fn latex(&self, columns: &[String], full: bool) -> String {
        Latex { columns, full }.within(self, Sum)
    }
}

struct Latex<'a> {
    columns: &'a [String],
    full: bool,
}

impl Latex<'_> {
    fn within(&self, formula: &Formula, needed: Strength) -> String {
        match self.node(formula) {
            (text, strength) if strength < needed => format!(r"\left({text}\right)"),
            (text, _) => text,
        }
    }

    fn node(&self, formula: &Formula) -> (String, Strength) {
        match formula {
            Formula::Column(j) => (text(&self.columns[*j]), Atom),
            Formula::Constant(value) => {
                let shown = number(*value);
                let strength = if shown.contains(['-', '^']) { Sign } else { Atom };
                (shown, strength)
            }
            Formula::Unary(operator, a) => self.unary(*operator, a),
            Formula::Binary(operator, a, b) => self.binary(*operator, a, b),
            Formula::Adjusted(adjustment, a) => {
                let (name, numbers) = match (*adjustment, self.full) {
                    (Adjustment::Impute(value), _) => ("impute", vec![value]),
                    (Adjustment::Scale { low, high }, true) => ("scaled", vec![low, high]),
                    (Adjustment::Scale { .. }, false) => ("scaled", vec![]),
                    (Adjustment::Fill(value), true) => ("fill", vec![value]),
                    (Adjustment::Bound { low, high }, true) => ("bound", vec![low, high]),
                    (_, false) => return self.node(a),
                };
                self.call(&format!(r"\operatorname{{{name}}}"), a, numbers.into_iter().map(number))
            }
            Formula::Is(condition, a) => {
                let question = match condition {
                    Condition::Number(value) => format!("= {}", number(*value)),
                    Condition::Label(label) => format!("= {}", text(label)),
                    Condition::Truth(truth) => format!(r"= \text{{{truth}}}"),
                    Condition::Nan | Condition::Null => r"\text{ is missing}".into(),
                };
                (format!(r"\left[{} {question}\right]", self.within(a, Sum)), Atom)
            }
        }
    }

    fn unary(&self, operator: Unary, a: &Formula) -> (String, Strength) {
        match operator {
            Unary::Negate => (format!("-{}", self.within(a, Power)), Sign),
            Unary::Square => (format!("{}^{{2}}", self.within(a, Atom)), Power),
            Unary::Cube => (format!("{}^{{3}}", self.within(a, Atom)), Power),
            Unary::Sqrt => (format!(r"\sqrt{{{}}}", self.within(a, Sum)), Power),
            Unary::Log => self.call(r"\ln", a, []),
            Unary::Exp => self.call(r"\exp", a, []),
            Unary::Abs => (format!(r"\left|{}\right|", self.within(a, Sum)), Atom),
        }
    }

    fn binary(&self, operator: Binary, a: &Formula, b: &Formula) -> (String, Strength) {
        let (symbol, strength, right) = match operator {
            Binary::Plus => ("+", Sum, Product),
            Binary::Minus => ("-", Sum, Product),
            Binary::Times => (r"\cdot", Product, Power),
            Binary::Div => {
                let (a, b) = (self.within(a, Sum), self.within(b, Sum));
                return (format!(r"\frac{{{a}}}{{{b}}}"), Power);
            }
            Binary::Min => return self.call(r"\min", a, [self.within(b, Sum)]),
            Binary::Max => return self.call(r"\max", a, [self.within(b, Sum)]),
        };
        let b = match self.within(b, right) {
            signed if signed.starts_with('-') => format!(r"\left({signed}\right)"),
            plain => plain,
        };
        (format!("{} {symbol} {b}", self.within(a, strength)), strength)
    }

    fn call(
        &self,
        function: &str,
        first: &Formula,
        rest: impl IntoIterator<Item = String>,
    ) -> (String, Strength) {
        let arguments: Vec<String> = [self.within(first, Sum)].into_iter().chain(rest).collect();
        (format!(r"{function}\left({}\right)", arguments.join(", ")), Power)
    }
}

fn number(value: f64) -> String {
    let shown = number_text(value);
    match shown.split_once('e') {
        Some((digits, exponent)) => format!(r"{digits} \times 10^{{{exponent}}}"),
        None => shown,
    }
}

/// A name or label as text, whatever TeX would make of its characters.
fn text(name: &str) -> String {
    let escaped = |letter| match letter {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!(r"\{letter}"),
        '\\' => r"\textbackslash{}".into(),
        '^' => r"\textasciicircum{}".into(),
        '~' => r"\textasciitilde{}".into(),
        '<' => r"\textless{}".into(),
        '>' => r"\textgreater{}".into(),
        '|' => r"\textbar{}".into(),
        _ if letter.is_control() => " ".into(),
        _ => letter.to_string(),
    };
    format!(r"\text{{{}}}", name.chars().map(escaped).collect::<String>())
}
