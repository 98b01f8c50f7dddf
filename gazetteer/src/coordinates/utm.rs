//! UTM and MGRS references on WGS 84, outside the polar caps.

use terra_grid::{Crs, Hemisphere, Transform, Zone};

/// Eight degrees each, from 80° S. The last is twelve.
const BANDS: &str = "CDEFGHJKLMNPQRSTUVWX";
/// The 100 km squares use these in turn: eight columns to a zone, and twenty rows before they repeat.
const SQUARE_LETTERS: &str = "ABCDEFGHJKLMNPQRSTUVWXYZ";
const SQUARE_M: f64 = 100_000.0;

/// `None` if the text is neither.
pub fn parse(text: &str) -> Option<Vec<[f64; 2]>> {
    let text = text.to_ascii_uppercase();
    let is_numeric = |byte: &u8| byte.is_ascii_digit() || *byte == b'.';
    let runs = text
        .as_bytes()
        .chunk_by(|a, b| is_numeric(a) && is_numeric(b) || a.is_ascii_alphabetic() && b.is_ascii_alphabetic());
    let runs: Vec<&str> = runs
        .filter(|run| !b" \t,;:".contains(&run[0]))
        .map(str::from_utf8)
        .filter(|run| !matches!(run, Ok("UTM" | "ZONE" | "MGRS" | "USNG")))
        .collect::<Result<_, _>>()
        .ok()?;
    let points = match runs[..] {
        [zone, letter, ref metres @ ..] if zone.len() <= 2 => {
            utm(zone, letter, metres).or_else(|| mgrs(zone, &runs[1..]))
        }
        [ref metres @ .., zone, letter] => utm(zone, letter, metres),
        _ => None,
    };
    points.filter(|points| !points.is_empty())
}

fn utm(zone: &str, letter: &str, metres: &[&str]) -> Option<Vec<[f64; 2]>> {
    let numbers =
        metres.iter().filter(|run| !matches!(**run, "M" | "E" | "N" | "ME" | "MN")).map(|run| run.parse().ok());
    let [easting, northing]: [f64; 2] = numbers.collect::<Option<Vec<_>>>()?.try_into().ok()?;
    if !(100_000.0..900_000.0).contains(&easting) || northing > 10_000_000.0 {
        return None;
    }
    // N and S are also bands. Band N is in the north anyway, but band S is too, from 32° to 40°.
    let by_band = in_band(zone, letter, [easting, northing]).filter(|_| letter != "N");
    let by_hemisphere = match letter {
        "N" | "NORTH" => lon_lat(zone, Hemisphere::North, [easting, northing]),
        "S" | "SOUTH" => lon_lat(zone, Hemisphere::South, [easting, northing]),
        _ => None,
    };
    Some(by_band.into_iter().chain(by_hemisphere).collect())
}

/// The middle of the square that the reference names.
fn mgrs(zone: &str, runs: &[&str]) -> Option<Vec<[f64; 2]>> {
    let reference = runs.concat();
    let (letters, digits) = reference.split_at_checked(3)?;
    let [_, column, row] = letters.as_bytes().try_into().ok()?;
    if digits.is_empty()
        || digits.len() % 2 == 1
        || digits.len() > 10
        || !digits.bytes().all(|byte| byte.is_ascii_digit())
    {
        return None;
    }
    let number = usize::from(zone.parse::<u8>().ok()?);
    let column =
        SQUARE_LETTERS.find(char::from(column))?.checked_sub((number + 2) % 3 * 8).filter(|&column| column < 8)?;
    let row = SQUARE_LETTERS[..20].find(char::from(row))?;
    let row = if number % 2 == 0 { (row + 15) % 20 } else { row };

    let (east, north) = digits.split_at(digits.len() / 2);
    let within = |digits: &str| Some((digits.parse::<f64>().ok()? + 0.5) * SQUARE_M / 10_f64.powi(digits.len() as i32));
    let (easting, north) = ((column + 1) as f64 * SQUARE_M + within(east)?, within(north)?);
    let mut northings = (0..5).map(|cycle| (cycle * 20 + row) as f64 * SQUARE_M + north);
    Some(northings.find_map(|northing| in_band(zone, &letters[..1], [easting, northing])).into_iter().collect())
}

fn in_band(zone: &str, band: &str, metres: [f64; 2]) -> Option<[f64; 2]> {
    let south = BANDS.find(band).filter(|_| band.len() == 1)? as f64 * 8.0 - 80.0;
    let north = south + if band == "X" { 12.0 } else { 8.0 };
    let point = lon_lat(zone, if south < 0.0 { Hemisphere::South } else { Hemisphere::North }, metres)?;
    // A rounded reference can fall just outside its band.
    (south - 0.1..north + 0.1).contains(&point[1]).then_some(point)
}

fn lon_lat(zone: &str, hemisphere: Hemisphere, metres: [f64; 2]) -> Option<[f64; 2]> {
    let zone = Zone::new(zone.parse().ok()?, hemisphere)?;
    Transform::between(&Crs::from(zone), &Crs::wgs84()).ok()?.point(metres)
}
