//! How the OpenAPI document describes the types that replies borrow from other crates.
//!
//! Name one of these in a field's `#[schema(value_type = ...)]`. They are never built.

use terra_grid::Kind;
use terra_warehouse::Placed;
use utoipa::openapi::schema::{ArrayBuilder, ObjectBuilder, Type};
use utoipa::openapi::{RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

/// For `Bounds`, and other boxes of four edges.
pub enum Bbox {}

impl ToSchema for Bbox {}

impl PartialSchema for Bbox {
    fn schema() -> RefOr<Schema> {
        numbers(4).description(Some("West, south, east and north")).into()
    }
}

/// For a point.
pub enum LonLat {}

impl ToSchema for LonLat {}

impl PartialSchema for LonLat {
    fn schema() -> RefOr<Schema> {
        numbers(2).description(Some("Longitude and latitude, in degrees")).into()
    }
}

/// For `Kind`.
pub enum ThemeKind {}

impl ToSchema for ThemeKind {}

impl PartialSchema for ThemeKind {
    fn schema() -> RefOr<Schema> {
        let kinds = Kind::ALL.map(Kind::as_str);
        ObjectBuilder::new().schema_type(Type::String).enum_values(Some(kinds)).into()
    }
}

/// What a theme's values measure.
#[derive(ToSchema)]
#[schema(as = Measure)]
#[expect(dead_code, reason = "it only describes the warehouse's `Measure`")]
pub struct ThemeMeasure {
    /// One word in lower case, such as `ndvi` or `temperature`.
    #[schema(required)]
    quantity: Option<String>,
    /// As people write it, such as `°C`. An index has none.
    #[schema(required)]
    unit: Option<String>,
    /// The low and the high end of the usual values.
    #[schema(min_items = 2, max_items = 2)]
    range: Vec<f64>,
}

/// For `Placed`.
pub enum ScenePlaced {}

impl ToSchema for ScenePlaced {}

impl PartialSchema for ScenePlaced {
    fn schema() -> RefOr<Schema> {
        let description = "What put the scene where it is. A rough one may be far out, and turned any way.";
        let ways = Placed::ALL.map(Placed::as_str);
        ObjectBuilder::new().schema_type(Type::String).enum_values(Some(ways)).description(Some(description)).into()
    }
}

/// An array of exactly `count` numbers.
fn numbers(count: usize) -> ArrayBuilder {
    ArrayBuilder::new().items(f64::schema()).min_items(Some(count)).max_items(Some(count))
}
