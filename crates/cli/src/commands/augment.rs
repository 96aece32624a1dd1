//! `featsmith augment`.

/// The arguments of `featsmith augment`.
#[derive(Debug, clap::Args)]
pub struct Args {}

/// Runs the command.
pub fn run(_args: Args) -> anyhow::Result<()> {
    anyhow::bail!("augment is not built yet")
}
