//! Stages as SQL.

use super::{Arithmetic, Dialect, Expression, Function, Stages};
use crate::formula::Condition;
use crate::memory::readable_count;
use crate::{Error, Recipe, Result};

impl Recipe {
    /// A `SELECT` that computes the recipe from `table`, whose name is given in its parts, such as
    /// schema and table. Its columns have the [`Recipe::sql_names`].
    pub fn to_sql(&self, table: &[impl AsRef<str>], dialect: Dialect) -> Result<String> {
        let parts: Vec<&str> = table.iter().map(AsRef::as_ref).collect();
        if parts.is_empty() || parts.contains(&"") {
            return Err(Error::setting("table", "a name", format!("'{}'", parts.join("."))));
        }
        self.ensure_inputs_differ(dialect)?;
        let quoted = |name: &str| dialect.identifier(name);
        let mut inputs = vec![String::new(); self.inputs.names.len()];
        for &j in &self.needed {
            // Unqualified, SQLite would read the name of an absent column as a string.
            inputs[j] = format!("t.{}", quoted(&self.inputs.names[j])?);
        }
        let arithmetic = Arithmetic { traps: dialect == Dialect::PostgreSql, ..Default::default() };
        let (stages, outputs) = self.stages(arithmetic)?.to_sql(dialect, &inputs)?;
        let named =
            |(output, name): (String, String)| Ok(format!("{output} AS {}", quoted(&name)?));
        let outputs = outputs.into_iter().zip(self.sql_names(dialect)?).map(named);
        let outputs = outputs.collect::<Result<Vec<_>>>()?;

        let shadowed = parts.iter().any(|part| part.to_ascii_lowercase().starts_with("stage_"));
        let prefix = if shadowed { "step" } else { "stage" };
        let mut source =
            parts.into_iter().map(quoted).collect::<Result<Vec<_>>>()?.join(".") + " AS t";
        let mut query = String::new();
        for (position, columns) in stages.iter().enumerate() {
            let name = format!("{prefix}_{}", position + 1);
            let (opening, barrier) = (if position == 0 { "WITH" } else { "," }, dialect.barrier());
            let select = select(columns, &source, "  ", dialect)?;
            query += &format!("{opening} {name} AS (\n{select}{barrier}\n)");
            source = name;
        }
        let separator = if query.is_empty() { "" } else { "\n" };
        Ok(query + separator + &select(&outputs, &source, "", dialect)?)
    }
}

fn select(columns: &[String], source: &str, indent: &str, dialect: Dialect) -> Result<String> {
    if columns.is_empty() {
        return Err(Error::Recipe("the recipe makes no columns, and a query needs one".into()));
    }
    if columns.len() > dialect.max_columns() {
        return Err(Error::TooLarge(format!(
            "the query needs {} columns at once, and {dialect} allows {}; select fewer first",
            readable_count(columns.len()),
            readable_count(dialect.max_columns()),
        )));
    }
    let columns = columns.join(&format!(",\n{indent}  "));
    Ok(format!("{indent}SELECT\n{indent}  {columns}\n{indent}FROM {source}"))
}

impl Stages {
    /// The select list of each stage, and the outputs without names. `inputs` holds the SQL that
    /// refers to each input.
    pub fn to_sql(
        &self,
        dialect: Dialect,
        inputs: &[String],
    ) -> Result<(Vec<Vec<String>>, Vec<String>)> {
        let writer = Writer { dialect, inputs };
        let column = |(number, value): &(usize, Expression)| match value {
            Expression::Value(_) => writer.write(value),
            _ => Ok(format!("{} AS v{number}", writer.write(value)?)),
        };
        let stages = self.stages.iter().map(|stage| stage.iter().map(column).collect());
        let outputs = self.outputs.iter().map(|output| writer.write(output));
        Ok((stages.collect::<Result<_>>()?, outputs.collect::<Result<_>>()?))
    }
}

struct Writer<'a> {
    dialect: Dialect,
    inputs: &'a [String],
}

impl Writer<'_> {
    fn write(&self, expression: &Expression) -> Result<String> {
        let Self { dialect, inputs } = self;
        Ok(match expression {
            Expression::Input(j) => inputs[*j].clone(),
            Expression::Numbers(j) => dialect.as_numbers(&inputs[*j]),
            Expression::Label(j, Condition::Label(text)) => {
                format!("{} = {}", dialect.as_text(&inputs[*j]), dialect.text(text)?)
            }
            Expression::Label(j, Condition::Truth(truth)) => {
                format!("{} = {}", inputs[*j], if *truth { "TRUE" } else { "FALSE" })
            }
            Expression::Label(j, _) => format!("{} IS NULL", inputs[*j]),
            Expression::Value(number) => format!("v{number}"),
            Expression::Number(value) => dialect.number(*value),
            Expression::Null => dialect.null(),
            Expression::Call(function, operands) => self.call(*function, operands)?,
        })
    }

    fn call(&self, function: Function, operands: &[Expression]) -> Result<String> {
        let [a, rest @ ..] = operands else { return Ok(self.dialect.null()) };
        if let (Some((symbol, strength)), [b]) = (infix(function), rest) {
            return Ok(format!(
                "{} {symbol} {}",
                self.within(a, strength)?,
                self.within(b, strength + 1)?
            ));
        }
        let name = match function {
            Function::Case => return self.case(operands),
            Function::Negate => return Ok(format!("(-{})", self.within(a, u8::MAX)?)),
            Function::Present => return Ok(format!("{} IS NOT NULL", self.within(a, u8::MAX)?)),
            Function::NonZero => return Ok(format!("NULLIF({}, 0)", self.write(a)?)),
            Function::Abs => "ABS",
            Function::Sqrt => "SQRT",
            Function::Log => "LN",
            Function::Exp => "EXP",
            _ => "COALESCE",
        };
        let operands = operands.iter().map(|it| self.write(it)).collect::<Result<Vec<_>>>()?;
        Ok(format!("{name}({})", operands.join(", ")))
    }

    fn case(&self, operands: &[Expression]) -> Result<String> {
        let (arms, otherwise) = operands.as_chunks();
        let mut text = "CASE".to_owned();
        for [condition, value] in arms {
            text += &format!(" WHEN {} THEN {}", self.write(condition)?, self.write(value)?);
        }
        for value in otherwise.iter().filter(|value| **value != Expression::Null) {
            text += &format!(" ELSE {}", self.write(value)?);
        }
        Ok(text + " END")
    }

    /// The expression, in brackets if it binds less tightly than `needed`.
    fn within(&self, expression: &Expression, needed: u8) -> Result<String> {
        let text = self.write(expression)?;
        let is_weak = matches!(expression, Expression::Call(function, _)
            if infix(*function).is_some_and(|(_, strength)| strength < needed));
        Ok(if is_weak { format!("({text})") } else { text })
    }
}

/// An operator's symbol, and how tightly it binds.
fn infix(function: Function) -> Option<(&'static str, u8)> {
    Some(match function {
        Function::Or => ("OR", 0),
        Function::And => ("AND", 1),
        Function::Less => ("<", 2),
        Function::AtMost => ("<=", 2),
        Function::Equal => ("=", 2),
        Function::Plus => ("+", 3),
        Function::Minus => ("-", 3),
        Function::Times => ("*", 4),
        Function::Div => ("/", 4),
        _ => return None,
    })
}
