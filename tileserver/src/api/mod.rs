//! Terra's own routes: its JSON, monitoring, and the web map's files. Each is listed in `routes.rs`.

pub mod areas;
pub mod coverage;
pub mod cutout;
pub mod elevation;
pub mod featured;
pub mod health;
pub mod legend;
pub mod metrics;
pub mod originals;
pub mod overlays;
pub mod places;
pub mod scene_search;
pub mod scenes;
pub mod site;
pub mod static_files;
pub mod status;
pub mod terrain;
pub mod themes;
pub mod value;
pub mod vintages;
