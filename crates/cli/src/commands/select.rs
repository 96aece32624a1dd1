//! `featsmith select`.

/// The arguments of `featsmith select`.
#[derive(Debug, clap::Args)]
pub struct Args {}

/// Runs the command.
pub fn run(_args: Args) -> anyhow::Result<()> {
    anyhow::bail!("select is not built yet")
}
