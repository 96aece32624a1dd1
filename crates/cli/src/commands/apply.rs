//! `featsmith apply`.

use std::path::PathBuf;

use featsmith::memory::readable_count;
use featsmith::recipe::Counts;
use featsmith_io::Destination;

use crate::files::{self, Claims};
use crate::reading::ReadArgs;
use crate::{print, watch};

/// The arguments of `featsmith apply`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// A recipe saved with --recipe
    recipe: PathBuf,
    /// The table: CSV or TSV (also gzipped), Parquet or Excel; - for standard input
    data: PathBuf,
    /// Where to write the result (.csv, .tsv, either with .gz, or .parquet; - for standard output)
    #[arg(long, short, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// The number of threads [default: all cores]
    #[arg(long, short, value_name = "N", allow_negative_numbers = true)]
    jobs: Option<i64>,
    #[command(flatten)]
    reading: ReadArgs,
}

/// Runs the command.
pub fn run(args: Args) -> anyhow::Result<()> {
    let context = watch::context(args.jobs)?;
    let mut claims = Claims::default();
    claims.read(&args.recipe, "the recipe");
    claims.read(&args.data, "the input table");
    claims.write(&args.output, "-o")?;
    let destination = Destination::new(&args.output)?;
    let recipe = files::load_recipe(&args.recipe)?;
    let mut source = args.reading.open(&args.data, &context)?;
    let written = source.transform(&recipe, &destination, &context)?;
    let Counts { filled, bounded, missing } = written.counts;
    let [filled, bounded, missing] =
        [filled, bounded, missing].map(|it| readable_count(it as usize));
    print::note(source.summary(written.rows));
    print::note(format!(
        "Wrote {}; computed cells: {filled} filled, {bounded} bounded, {missing} missing",
        print::count(written.columns, "column"),
    ));
    Ok(())
}
