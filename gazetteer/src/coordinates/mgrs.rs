//! MGRS references outside the polar caps, such as 18T WL 80736 04695.
//!
//! After the zone and the latitude band, two letters give the column and row of a 100 km square. The digits are an
//! easting and a northing within that square. Row letters repeat every 2,000 km, and the band says which is meant.

use super::utm;

const SQUARE_M: f64 = 100_000.0;
/// Columns use all of these, and rows the first twenty.
const SQUARE_LETTERS: &str = "ABCDEFGHJKLMNPQRSTUVWXYZ";
const COLUMNS_PER_ZONE: usize = 8;
/// Zones 1, 2 and 3 use up the column letters, and zone 4 starts again.
const ZONES_PER_COLUMN_CYCLE: usize = 3;
const ROWS_PER_CYCLE: usize = 20;
const ROW_CYCLES_PER_HEMISPHERE: usize = 5;
/// In an even zone, the row at the equator is F and not A.
const EVEN_ZONE_ROW_OFFSET: usize = 5;
/// Five for the easting and five for the northing, which is to the metre.
const MAX_DIGITS: usize = 10;

/// The middle of the square that a reference names. `reference` is what follows the zone, with no spaces.
pub fn parse(zone: &str, reference: &str) -> Option<[f64; 2]> {
    let (band, rest) = reference.split_at_checked(1)?;
    let (column_letter, rest) = rest.split_at_checked(1)?;
    let (row_letter, digits) = rest.split_at_checked(1)?;
    let has_two_halves = (2..=MAX_DIGITS).contains(&digits.len()) && digits.len().is_multiple_of(2);
    if !has_two_halves || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let zone_number = usize::from(zone.parse::<u8>().ok()?);
    let column = column(zone_number, column_letter)?;
    let row = row(zone_number, row_letter)?;

    let (east_digits, north_digits) = digits.split_at(digits.len() / 2);
    let easting = column as f64 * SQUARE_M + metres_into_square(east_digits)?;
    let north_in_square = metres_into_square(north_digits)?;
    (0..ROW_CYCLES_PER_HEMISPHERE).find_map(|cycle| {
        let northing = (cycle * ROWS_PER_CYCLE + row) as f64 * SQUARE_M + north_in_square;
        utm::point_in_band(zone, band, [easting, northing])
    })
}

/// The easting of the square's western edge, in squares. A zone's first column starts at 100 km.
fn column(zone_number: usize, letter: &str) -> Option<usize> {
    let zones_into_cycle = (zone_number + ZONES_PER_COLUMN_CYCLE - 1) % ZONES_PER_COLUMN_CYCLE;
    let zone_letters = &SQUARE_LETTERS[zones_into_cycle * COLUMNS_PER_ZONE..][..COLUMNS_PER_ZONE];
    Some(zone_letters.find(letter)? + 1)
}

/// The northing of the square's southern edge, in squares from the start of its cycle.
fn row(zone_number: usize, letter: &str) -> Option<usize> {
    let index = SQUARE_LETTERS[..ROWS_PER_CYCLE].find(letter)?;
    let offset = if zone_number.is_multiple_of(2) { EVEN_ZONE_ROW_OFFSET } else { 0 };
    Some((index + ROWS_PER_CYCLE - offset) % ROWS_PER_CYCLE)
}

/// To the middle of the interval that the digits name: "8" is 85 km, and "80736" is 80,736.5 m.
fn metres_into_square(digits: &str) -> Option<f64> {
    let steps: f64 = digits.parse().ok()?;
    Some((steps + 0.5) * SQUARE_M / 10_f64.powi(digits.len() as i32))
}
