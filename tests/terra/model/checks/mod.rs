//! What must hold after every step.

mod fresh;
mod pixels;
mod served;
mod stored;

pub use served::{Token, Visitor};
pub use stored::StoredTiles;
