//! What happens to every connection and request, whatever its route.

pub mod exposure;
pub mod front;
pub mod listener;
pub mod metrics;
mod socket;
