//! Reading a formula's text, by recursive descent.

use super::limits::{too_deep, too_long};
use super::print::{continues_name, starts_name};
use super::{Adjustment, Binary, Condition, Formula, MAX_DEPTH, MAX_NODES, Unary};
use crate::table::NameIndex;
use crate::{Error, Result};

impl Formula {
    /// Reads a formula over the columns with these names.
    pub fn parse(text: &str, columns: &[String]) -> Result<Self> {
        Self::parse_indexed(text, &NameIndex::new(columns)?)
    }

    /// As [`Formula::parse`], for many formulas over the same columns.
    pub fn parse_indexed(text: &str, columns: &NameIndex) -> Result<Self> {
        Self::parse_with(text, &mut |name| columns.position(name))
    }

    /// Reads a formula, asking `position` for each column that it names.
    pub fn parse_with(text: &str, position: &mut dyn FnMut(&str) -> Result<usize>) -> Result<Self> {
        let mut parser = Parser { text, rest: text, position, nesting: 0, nodes: 0 };
        let parsed = parser.sum()?;
        if !parser.rest.trim_start().is_empty() {
            return Err(parser.fault("expected an operator (put odd column names in backticks)"));
        }
        parsed.formula.check(usize::MAX)?;
        Ok(parsed.formula)
    }
}

/// The depth travels along, because a long sum nests deeply without any recursion here.
struct Parsed {
    formula: Formula,
    depth: usize,
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    position: &'a mut dyn FnMut(&str) -> Result<usize>,
    nesting: usize,
    nodes: usize,
}

impl<'a> Parser<'a> {
    fn sum(&mut self) -> Result<Parsed> {
        self.chain([("+", Binary::Plus), ("-", Binary::Minus)], Self::product)
    }

    fn product(&mut self) -> Result<Parsed> {
        self.chain([("*", Binary::Times), ("/", Binary::Div)], Self::signed)
    }

    fn chain(
        &mut self,
        operators: [(&str, Binary); 2],
        operand: fn(&mut Self) -> Result<Parsed>,
    ) -> Result<Parsed> {
        let mut left = operand(self)?;
        while let Some(&(_, operator)) = operators.iter().find(|(symbol, _)| self.eat(symbol)) {
            let right = operand(self)?;
            let depth = left.depth.max(right.depth);
            left = self.node(left.formula.binary(operator, right.formula), depth)?;
        }
        Ok(left)
    }

    fn signed(&mut self) -> Result<Parsed> {
        self.nesting += 1;
        // A printed sign brings a pair of brackets with it.
        if self.nesting > 2 * MAX_DEPTH {
            return Err(too_deep());
        }
        let parsed = if self.eat("-") {
            let bare = self.rest.trim_start().starts_with(starts_number);
            let operand = self.signed()?;
            match operand.formula {
                Formula::Constant(value) if bare => {
                    Ok(Parsed { formula: Formula::Constant(-value), depth: 1 })
                }
                formula => self.node(formula.unary(Unary::Negate), operand.depth),
            }
        } else {
            self.power()
        };
        self.nesting -= 1;
        parsed
    }

    fn power(&mut self) -> Result<Parsed> {
        let base = self.atom()?;
        if !(self.eat("^") || self.eat("**")) {
            return Ok(base);
        }
        let place = self.rest;
        let operator = match self.number() {
            Ok(2.0) => Unary::Square,
            Ok(3.0) => Unary::Cube,
            Ok(0.5) => Unary::Sqrt,
            _ => {
                self.rest = place;
                return Err(self.fault("expected the power 2, 3 or 0.5"));
            }
        };
        self.node(base.formula.unary(operator), base.depth)
    }

    fn atom(&mut self) -> Result<Parsed> {
        if self.eat("(") {
            let inner = self.sum()?;
            return self.expect(")").map(|()| inner);
        }
        let leaf = if self.eat("`") {
            let name = self.quoted("`")?;
            Formula::Column((self.position)(&name)?)
        } else if self.rest.starts_with(starts_number) {
            Formula::Constant(self.number()?)
        } else if self.rest.starts_with(starts_name) {
            let place = self.rest;
            let name = self.take(place.find(|it| !continues_name(it)).unwrap_or(place.len()));
            if self.eat("(") {
                return self.call(name, place);
            }
            Formula::Column((self.position)(name)?)
        } else {
            return Err(self.fault("expected a column, a number or '('"));
        };
        self.node(leaf, 0)
    }

    fn call(&mut self, function: &str, place: &'a str) -> Result<Parsed> {
        let Parsed { formula: a, mut depth } = self.sum()?;
        let formula = match function {
            "sqrt" => a.unary(Unary::Sqrt),
            "log" => a.unary(Unary::Log),
            "exp" => a.unary(Unary::Exp),
            "abs" => a.unary(Unary::Abs),
            "min" | "max" => {
                self.separator()?;
                let b = self.sum()?;
                depth = depth.max(b.depth);
                a.binary(if function == "min" { Binary::Min } else { Binary::Max }, b.formula)
            }
            "fill" => a.adjusted(Adjustment::Fill(self.argument()?)),
            "impute" => a.adjusted(Adjustment::Impute(self.argument()?)),
            "is" => a.is(self.condition()?),
            "bound" => {
                a.adjusted(Adjustment::Bound { low: self.argument()?, high: self.argument()? })
            }
            "scaled" => {
                a.adjusted(Adjustment::Scale { low: self.argument()?, high: self.argument()? })
            }
            _ => {
                self.rest = place;
                return Err(self.fault(
                    "expected one of sqrt, log, exp, abs, min, max, fill, bound, scaled, impute and is",
                ));
            }
        };
        self.expect(")")?;
        self.node(formula, depth)
    }

    fn separator(&mut self) -> Result<()> {
        if self.eat(",") { Ok(()) } else { self.expect(";") }
    }

    fn argument(&mut self) -> Result<f64> {
        self.separator()?;
        self.signed_number()
    }

    fn condition(&mut self) -> Result<Condition> {
        self.separator()?;
        if self.eat("'") {
            return Ok(Condition::Label(self.quoted("'")?.into()));
        }
        let words =
            [Condition::Nan, Condition::Null, Condition::Truth(true), Condition::Truth(false)];
        match words.into_iter().find(|word| self.eat(&word.to_string())) {
            Some(word) => Ok(word),
            None => self.signed_number().map(Condition::Number),
        }
    }

    fn signed_number(&mut self) -> Result<f64> {
        let sign = if self.eat("-") { -1.0 } else { 1.0 };
        Ok(sign * self.number()?)
    }

    fn number(&mut self) -> Result<f64> {
        self.rest = self.rest.trim_start();
        let bytes = self.rest.as_bytes();
        let belongs = |at: &usize| match bytes[*at] {
            b'0'..=b'9' | b'.' | b'e' | b'E' => true,
            b'+' | b'-' => *at > 0 && bytes[at - 1].eq_ignore_ascii_case(&b'e'),
            _ => false,
        };
        let length = (0..bytes.len()).take_while(belongs).count();
        let value = self.rest[..length].parse::<f64>().ok().filter(|value| value.is_finite());
        let value = value.ok_or_else(|| self.fault("expected a finite number"))?;
        self.take(length);
        Ok(value)
    }

    /// The text up to the closing `mark`; two marks stand for one.
    fn quoted(&mut self, mark: &str) -> Result<String> {
        let mut name = String::new();
        loop {
            let unclosed = || self.fault(&format!("expected a closing {mark}"));
            let end = self.rest.find(mark).ok_or_else(unclosed)?;
            name += &self.take(end + 1)[..end];
            if !self.rest.starts_with(mark) {
                return Ok(name);
            }
            name += self.take(1);
        }
    }

    fn node(&mut self, formula: Formula, operand_depth: usize) -> Result<Parsed> {
        self.nodes += 1;
        if self.nodes > MAX_NODES {
            return Err(too_long());
        }
        if operand_depth >= MAX_DEPTH {
            return Err(too_deep());
        }
        Ok(Parsed { formula, depth: operand_depth + 1 })
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn eat(&mut self, symbol: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, symbol: &str) -> Result<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.fault(&format!("expected '{symbol}'"))) }
    }

    fn fault(&self, cause: &str) -> Error {
        const SHOWN: usize = 200;
        let read = &self.text[..self.text.len() - self.rest.trim_start().len()];
        let mut text: String = self.text.chars().take(SHOWN).collect();
        if text.len() < self.text.len() {
            text.push('…');
        }
        Error::Syntax { text, position: read.chars().count(), cause: cause.into() }
    }
}

fn starts_number(letter: char) -> bool {
    letter.is_ascii_digit() || letter == '.'
}
