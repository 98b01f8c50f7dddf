//! Answers from heights and values. The three that measure a shape take it in the query, or as GeoJSON by POST.

mod answer;
pub mod contours;
pub mod profile;
mod shape;
pub mod statistics;
pub mod volume;
