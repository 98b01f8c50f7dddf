use anyhow::Result;

use super::{Context, Outcome};

#[derive(clap::Subcommand)]
pub enum Command {}

pub fn run(command: Command, _context: &Context) -> Result<Outcome> {
    match command {}
}
