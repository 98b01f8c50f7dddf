//! Turns the libraries' typed errors into advice about flags and commands, which only the command line knows.
//!
//! Each module covers one crate's errors. Its `advice` gives the words that follow the error's own message.

pub mod loader;
mod mosaic;
mod overlay;
mod position;
pub mod question;
mod reader;
pub mod tileserver;
pub mod warehouse;

/// An error with its causes, and then what to do about it.
pub fn explain(error: &anyhow::Error) -> String {
    match advice(error) {
        Some(advice) => format!("{error:#}; {advice}"),
        None => format!("{error:#}"),
    }
}

fn advice(error: &anyhow::Error) -> Option<String> {
    let advisers = [warehouse::advice, loader::advice, mosaic::advice, overlay::advice, tileserver::advice];
    advisers.iter().find_map(|advise| advise(error))
}
