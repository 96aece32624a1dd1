//! `featsmith apply`.

use std::path::PathBuf;

use crate::files::{self, Claims};
use crate::{job, watch};

/// The arguments of `featsmith apply`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// A recipe saved with --recipe
    recipe: PathBuf,
    /// The table
    data: PathBuf,
    /// Where to write the transformed table
    #[arg(long, short, value_name = "FILE", default_value = "-")]
    output: PathBuf,
}

/// Runs the command.
pub fn run(args: Args) -> anyhow::Result<()> {
    let mut claims = Claims::default();
    claims.read(&args.recipe, "the recipe");
    claims.read(&args.data, "the input table");
    claims.write(&args.output, "-o")?;
    let recipe = files::load_recipe(&args.recipe)?;
    let source = featsmith_io::Source::open(&args.data)?;
    job::write_transformed(&source, &recipe, &args.output, &watch::context(None)?)
}
