//! Times one job through the Rust API, for `benchmarks/grid.py`.
//!
//! `time_job JOB FILE ROWS RECIPE` reads little-endian doubles, column after column with the target
//! last. For each line on standard input it does the job and prints the seconds that took.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;
use std::{env, fs, io};

use featsmith::augment::{AugmentSettings, Design, Segments};
use featsmith::filter::FilterSettings;
use featsmith::generate::{Model, PairsSettings, SearchSettings};
use featsmith::select::{GeneticSettings, QpSettings};
use featsmith::{Column, Context, Recipe, Supervision, Table, Target, Task};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, job, file, rows, recipe] = &Vec::from_iter(env::args())[..] else {
        return Err("usage: time_job JOB FILE ROWS RECIPE".into());
    };
    let (bytes, rows) = (fs::read(file)?, rows.parse()?);
    let cells = Vec::from_iter(bytes.as_chunks().0.iter().copied().map(f64::from_le_bytes));
    let mut columns = Vec::from_iter(cells.chunks(rows).map(|it| Column::from(it.to_vec())));
    let target = columns.pop().ok_or("the file is empty")?;
    let names = Vec::from_iter((0..columns.len()).map(|j| format!("x{j}")));
    let table = Table::new(rows, columns)?.with_names(names)?;
    let recipe = Recipe::from_json(&fs::read_to_string(recipe)?)?;
    for line in io::stdin().lines() {
        line?;
        let start = Instant::now();
        run(job, &table, &target, &recipe)?;
        println!("{}", start.elapsed().as_secs_f64());
    }
    Ok(())
}

fn run(job: &str, table: &Table, target: &Column, recipe: &Recipe) -> Result<(), Box<dyn Error>> {
    let context = &Context::default();
    let target = || Target::from_column(target, Task::Auto);
    let supervision = || target().map(Supervision::new);
    match job {
        "linear" | "tree" => {
            let model = if job == "tree" { Model::Tree } else { Model::Linear };
            let settings = SearchSettings { model, ..SearchSettings::default() };
            keep(settings.fit(table, &supervision()?, context)?);
        }
        "pairs" => keep(PairsSettings::default().fit(table, context)?.transform(table, context)?),
        "filter" => keep(FilterSettings::default().fit(table, None, context)?),
        "genetic" => keep(GeneticSettings::default().fit(table, &supervision()?, context)?),
        "qp" => keep(QpSettings::default().fit(table, &supervision()?, context)?),
        "augment" => {
            let (response, segments) = (target()?.into(), Segments::Random(10));
            let design = Design { response, segments, groups: None };
            let settings = AugmentSettings { n_components: Some(4), ..AugmentSettings::default() };
            keep(settings.fit(table, &design, context)?.resample(context)?);
        }
        "apply" => keep(recipe.transform(table, context)?),
        _ => return Err(format!("there is no job '{job}'").into()),
    }
    Ok(())
}

/// Stops the compiler from leaving out the work behind `result`.
fn keep<T>(result: T) {
    black_box(result);
}
