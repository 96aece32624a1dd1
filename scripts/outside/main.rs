//! The main job through the Rust library, as a program outside the workspace would do it.

use std::error::Error;
use std::path::PathBuf;

use featsmith::generate::SearchSettings;
use featsmith::{Context, Recipe, Supervision, Table, Target, Task};
use featsmith_io::{ReadOptions, Source};

fn main() -> Result<(), Box<dyn Error>> {
    let path = PathBuf::from(std::env::args_os().nth(1).ok_or("name the table")?);
    let context = Context::default();
    let whole = Source::open(&path, ReadOptions::default(), &context)?.read_table(&context)?;

    let (rows, at) = (whole.rows(), whole.positions(&["strength"])?[0]);
    let (mut names, mut columns) = (whole.names().to_vec(), whole.into_columns());
    names.remove(at);
    let supervision = Supervision::new(Target::from_column(&columns.remove(at), Task::Auto)?);
    let table = Table::new(rows, columns)?.with_names(names)?;

    let search = SearchSettings::default().fit(&table, &supervision, &context)?;
    let recipe = Recipe::from_json(&search.recipe.to_json())?;
    println!("{}", recipe.transform(&table, &context)?.names().join("\n"));
    Ok(())
}
