//! `featsmith search`.

/// The arguments of `featsmith search`.
#[derive(Debug, clap::Args)]
pub struct Args {}

/// Runs the command.
pub fn run(_args: Args) -> anyhow::Result<()> {
    anyhow::bail!("search is not built yet")
}
