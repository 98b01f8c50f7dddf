//! Turns the libraries' typed errors into advice about flags and commands, which only the command line knows.
//!
//! Each module covers one crate's errors. Its `advice` gives the words that follow the error's own message.

mod mosaic;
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
    warehouse::advice(error).or_else(|| mosaic::advice(error)).or_else(|| tileserver::advice(error))
}
