//! `featsmith filter`.

/// The arguments of `featsmith filter`.
#[derive(Debug, clap::Args)]
pub struct Args {}

/// Runs the command.
pub fn run(_args: Args) -> anyhow::Result<()> {
    anyhow::bail!("filter is not built yet")
}
