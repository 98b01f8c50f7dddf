//! Which columns of a table place its points.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    East,
    North,
}

/// The columns of the east and the north coordinate.
pub type Pair = [usize; 2];

/// The likeliest names come first.
const LONGITUDE: &[&str] = &["longitude", "lon", "lng", "long", "longitud", "längengrad", "länge"];
const LATITUDE: &[&str] = &["latitude", "lat", "latitud", "breitengrad", "breite"];
/// Each pair is of names that go together.
const GRID_AXES: [[&[&str]; 2]; 3] = [
    [&["easting", "eastings", "east", "rechtswert"], &["northing", "northings", "north", "hochwert"]],
    [&["x"], &["y"]],
    [&["e"], &["n"]],
];
/// Words that may be run together with an axis's name, as in `XCOORD` and `GPSLAT`.
const JOINED_WORDS: [&str; 9] = ["coordinate", "coord", "decimal", "dec", "dd", "gps", "point", "utm", "wgs84"];

pub fn in_degrees(headings: &[String]) -> Option<Pair> {
    pair(headings, [LONGITUDE, LATITUDE])
}

/// Those that may be in any system.
pub fn on_grid(headings: &[String]) -> Option<Pair> {
    GRID_AXES.into_iter().find_map(|names| pair(headings, names))
}

fn pair(headings: &[String], [east_names, north_names]: [&[&str]; 2]) -> Option<Pair> {
    let east = column(headings, east_names)?;
    let north = column(headings, north_names)?;
    (east != north).then_some([east, north])
}

/// The heading with the fewest other words is taken, so `Long` comes before `Long name`.
fn column(headings: &[String], names: &[&str]) -> Option<usize> {
    let rank = |column: usize| {
        let heading = headings[column].to_lowercase();
        let before_note = heading.split(['(', '[']).next()?;
        let words: Vec<&str> = before_note.split(|letter: char| !letter.is_alphanumeric()).collect();
        let likelihood = names.iter().position(|name| words.iter().any(|word| is_named(word, name)))?;
        Some((words.iter().filter(|word| !word.is_empty()).count(), likelihood, column))
    };
    (0..headings.len()).filter_map(rank).min().map(|(.., column)| column)
}

fn is_named(word: &str, name: &str) -> bool {
    let is_addition = |rest: &str| rest.is_empty() || JOINED_WORDS.contains(&rest);
    word.strip_prefix(name).is_some_and(is_addition) || word.strip_suffix(name).is_some_and(is_addition)
}
