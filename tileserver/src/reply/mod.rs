//! The forms that replies take, whichever route sends them.

pub mod download;
mod error;
pub mod geo_json;
pub mod legend;
pub mod picture;
pub mod placed_picture;
pub mod public_text;
mod scene;
pub mod schema;
pub mod xml;

pub use error::{ApiError, Problem, RETRY_AFTER_SECONDS, Result};
pub use scene::SceneProperties;

pub const JSON: &str = "application/json";
pub const GEO_JSON: &str = "application/geo+json";
pub const OPENAPI: &str = "application/vnd.oai.openapi+json;version=3.1";
