//! `featsmith show`.

use std::path::PathBuf;

use anyhow::Result;
use featsmith::Recipe;
use featsmith::recipe::export::Dialect;
use featsmith::recipe::{Entry, PairOperation, Step};
use serde::Serialize;

use crate::{files, print};

/// Longer lists of columns are cut short; `--json` has them whole.
const MOST_LISTED: usize = 40;
const MEANINGS: [(&str, &str); 5] = [
    ("fill(", "fill(x; v) is v where x is undefined or overflows. Missing stays missing."),
    ("bound(", "bound(x; low; high) holds x between low and high."),
    ("scaled(", "scaled(x; low; high) is (x - low) / (high - low)."),
    ("impute(", "impute(x; v) is v where x is missing."),
    ("is(", "is(x; v) is 1 where x is v, and 0 elsewhere."),
];

/// The arguments of `featsmith show`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// A recipe saved with --recipe
    recipe: PathBuf,
    /// Print the explanation as JSON
    #[arg(long)]
    json: bool,
    /// Print a SELECT for duckdb, postgresql, sqlite or spark
    #[arg(long, value_name = "DIALECT", conflicts_with_all = ["json", "latex"])]
    sql: Option<Dialect>,
    /// The table that the SELECT reads, such as lab.mixes
    #[arg(long, value_name = "NAME", default_value = "data", requires = "sql")]
    table: String,
    /// A column for the SELECT to pass through as well, such as a key (repeatable)
    #[arg(long, value_name = "COL", requires = "sql")]
    with_columns: Vec<String>,
    /// An input of the recipe, and its name in the table (repeatable)
    #[arg(long, num_args = 2, value_names = ["INPUT", "COL"], requires = "sql")]
    rename_input: Vec<String>,
    /// Print each output's formula as LaTeX
    #[arg(long, conflicts_with = "json")]
    latex: bool,
}

#[derive(Default, Serialize)]
struct Explanation<'r> {
    needs: Vec<&'r str>,
    drops: Vec<&'r str>,
    keeps: Vec<&'r str>,
    formulas: Vec<Named>,
    pairs: Vec<Block<'r>>,
    outputs: usize,
    steps: &'r [Step],
}

#[derive(Serialize)]
struct Named {
    name: String,
    formula: String,
}

#[derive(Serialize)]
struct Block<'r> {
    columns: usize,
    operands: Vec<String>,
    operations: &'r [PairOperation],
    fill: f64,
}

/// Runs the command.
pub fn run(args: Args) -> Result<()> {
    let recipe = files::load_recipe(&args.recipe)?;
    if let Some(dialect) = args.sql {
        let renames = args.rename_input.as_chunks().0.iter().cloned().map(|[old, new]| (old, new));
        let recipe = recipe.with_inputs_renamed(&renames.collect::<Vec<_>>())?;
        let table: Vec<&str> = args.table.split('.').collect();
        return print::line(recipe.also_keeping(&args.with_columns)?.to_sql(&table, dialect)?);
    }
    if args.latex {
        recipe.ensure_expandable()?;
        let inputs = &recipe.inputs().names;
        return recipe.formulas().try_for_each(|formula| print::line(formula.latex(inputs, true)));
    }
    let explanation = Explanation::of(&recipe)?;
    if args.json { print::json(&explanation) } else { print::line(explanation.text()) }
}

impl<'r> Explanation<'r> {
    fn of(recipe: &'r Recipe) -> Result<Self> {
        let inputs = &recipe.inputs().names;
        let mut all = Self { outputs: recipe.width(), steps: recipe.steps(), ..Self::default() };
        for (j, name) in inputs.iter().enumerate() {
            let needed = recipe.needed().binary_search(&j).is_ok();
            if needed { &mut all.needs } else { &mut all.drops }.push(name);
        }
        // A block's names may run to millions, and are not shown.
        let singles = recipe.entries().iter().filter(|it| matches!(it, Entry::Single { .. }));
        let singles = Recipe::new(recipe.inputs().clone(), singles.cloned().collect(), Vec::new())?;
        for (formula, name) in singles.formulas().zip(singles.names()?) {
            match formula {
                featsmith::Formula::Column(j) if name == inputs[j] => all.keeps.push(&inputs[j]),
                _ => all.formulas.push(Named { name, formula: formula.full_form(inputs) }),
            }
        }
        for entry in recipe.entries() {
            if let Entry::Pairs(pairs) = entry {
                all.pairs.push(Block {
                    columns: pairs.width(),
                    operands: pairs.operands.iter().map(|it| it.full_form(inputs)).collect(),
                    operations: &pairs.operations,
                    fill: pairs.fill,
                });
            }
        }
        Ok(all)
    }

    fn text(&self) -> String {
        let (outputs, needs) = (self.outputs, self.needs.len());
        let (outputs, needs) = (print::count(outputs, "column"), print::count(needs, "input"));
        let mut lines = vec![format!("The recipe makes {outputs} from {needs}.\n")];
        for (title, names) in
            [("Needs", &self.needs), ("Keeps", &self.keeps), ("Drops", &self.drops)]
        {
            if !names.is_empty() {
                lines.push(format!("{title}: {}", print::list(names, MOST_LISTED)));
            }
        }
        for (position, step) in self.steps.iter().enumerate() {
            let saw = if step.saw_target { "saw" } else { "did not see" };
            let kind = print::visible(&step.kind);
            lines.push(format!("Step {}: {kind}, which {saw} the target", position + 1));
        }
        let mut computed = String::new();
        if !self.formulas.is_empty() {
            let rows = self.formulas.iter().map(|it| vec![it.name.clone(), it.formula.clone()]);
            computed += &format!("\n{}\n", print::aligned(&["Name", "Full form"], rows));
        }
        computed.extend(self.pairs.iter().map(Block::text));
        let meanings = MEANINGS.iter().filter(|(call, _)| computed.contains(call));
        let meanings: Vec<String> = meanings.map(|&(_, meaning)| meaning.into()).collect();
        lines.push(computed);
        lines.extend(meanings);
        lines.join("\n").trim_end().into()
    }
}

impl Block<'_> {
    fn text(&self) -> String {
        let forms = self.operations.iter().map(|operation| match operation {
            PairOperation::Plus => "a + b",
            PairOperation::Times => "a * b",
            PairOperation::Minus => "a - b",
            PairOperation::Div => "a / b",
            PairOperation::ReverseDiv => "b / a",
            PairOperation::Min => "min(a; b)",
            PairOperation::Max => "max(a; b)",
        });
        let forms: Vec<String> = forms.map(|form| format!("fill({form}; {})", self.fill)).collect();
        format!(
            "\n{}: {}\nfor each pair a, b of {}\n",
            print::count(self.columns, "column"),
            forms.join(", "),
            print::list(&self.operands, MOST_LISTED),
        )
    }
}
