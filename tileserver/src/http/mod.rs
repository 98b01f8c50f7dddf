//! What happens to every connection and request, whatever its route.

mod body;
mod dispatch;
mod listener;
mod socket;

pub use dispatch::Dispatcher;
pub use listener::{raise_open_file_limit, serve, stop_signal};
