//! Coordinates as people paste them: decimal degrees, degrees-minutes-seconds, UTM, MGRS and a site's home system.

mod degrees;
mod digit_groups;
mod grid_reference;
mod home_system;
mod lexer;
mod mgrs;
mod number_pair;
mod utm;

pub use degrees::parse_angle;
pub use home_system::HomeSystem;
pub use lexer::Axis;

/// The `[lon, lat]` points that the text can mean, likeliest first. Empty if it is not coordinates.
pub fn parse(text: &str) -> Vec<[f64; 2]> {
    if !text.contains(|letter: char| letter.is_ascii_digit()) {
        return Vec::new();
    }
    let points = grid_reference::parse(text);
    if points.is_empty() { degrees::parse_pair(text) } else { points }
}

/// As in `40.68920° N, 74.04450° W`.
pub fn written([lon, lat]: [f64; 2]) -> String {
    let north_or_south = if lat < 0.0 { 'S' } else { 'N' };
    let east_or_west = if lon < 0.0 { 'W' } else { 'E' };
    format!("{:.5}° {north_or_south}, {:.5}° {east_or_west}", lat.abs(), lon.abs())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_statue_of_liberty_is_found_however_it_is_written() {
        for text in [
            "40.6892, -74.0445",
            "40.6892,-74.0445",
            "(40.6892 −74.0445)",
            "40,6892; -74,0445",
            "40,6892 -74,0445",
            "40,6892, -74,0445",
            "geo:40.6892,-74.0445",
            "lat: 40.6892, lon: -74.0445",
            "lng=-74.0445 lat=40.6892",
            "POINT(-74.0445 40.6892)",
            "40.6892° N, 74.0445° W",
            "74.0445W 40.6892N",
            "N 40.6892 W 74.0445",
            "40°41′21.1″N 74°02′40.2″W",
            "40°41'21.1\"N, 74°2'40.2\"W",
            "40º 41’ 21,1” n 74º 2’ 40,2” w",
            "40°41'21.1'' -74°02'40.2''",
            "40 41 21.1 N 74 02 40.2 W",
            "40 41 21.1, -74 02 40.2",
            "40:41:21.1N 74:02:40.2W",
            "40d41m21.1sN 74d02m40.2sW",
            "N40° 41.352' W074° 02.670'",
            "404121N 0740240W",
            "40-41-21.1N 74-02-40.2W",
            "N40-41.352 W074-02.670",
            "40-41-21,1 N; 74-02-40,2 W",
            "40-41-21.1, -74-02-40.2",
            "40.6892-74.0445",
            "18T 580736 4504695",
            "18 580736 4504695",
            "zone 18: 580,736 E, 4,504,695 N",
            "580736E 4504695N, zone 18",
            "18T 580,736 4,504,695",
            "18T 580,736.2, 4,504,695.4",
            "18T 580.736,2 4.504.695,4",
            "18T 580736,2; 4504695,4",
            "18T 580 736 4 504 695",
            "18T 580\u{202f}736 4\u{202f}504\u{202f}695",
            "18T 580’736 4’504’695",
            "18N 580736 4504695",
            "UTM zone 18 T 580736mE 4504695mN",
            "18T E 580736.2, N 4504695.4",
            "580736 4504695 18N",
            "18TWL8073604695",
            "18t wl 8073 0469",
        ] {
            let points = parse(text);
            let [lon, lat] = *points.first().unwrap_or_else(|| panic!("{text}"));
            assert!((lon + 74.0445).abs() < 1e-4 && (lat - 40.6892).abs() < 1e-4, "{text}: {lon}, {lat}");
        }
    }

    #[test]
    fn an_ambiguous_pair_gives_both_points_with_latitude_first() {
        assert_eq!(parse("10, 20"), [[20.0, 10.0], [10.0, 20.0]]);
        assert_eq!(parse("-93,43"), [[-93.0, 43.0]]);
        assert_eq!(parse("-0 30 0, 100 0 0"), [[100.0, -0.5]]);
    }

    #[test]
    fn the_letter_s_is_a_band_where_it_can_be_and_otherwise_the_south() {
        let latitudes = |text| parse(text).iter().map(|point| point[1].round()).collect::<Vec<_>>();
        assert_eq!(latitudes("12S 400000 3700000"), [33.0, -57.0]);
        assert_eq!(latitudes("56S 334900 6252300"), [-34.0]);
        assert_eq!(latitudes("56 334900 6252300"), [56.0, -34.0]);
        assert_eq!(latitudes("56H 334900 6252300"), [-34.0]);
        assert_eq!(latitudes("56HLH3490052300"), [-34.0]);
    }

    #[test]
    fn names_and_impossible_points_are_not_coordinates() {
        for text in [
            "29 Palms",
            "100 Mile House",
            "T3 R4 WELS",
            "42",
            "91, 181",
            "95N 10E",
            "40N 50N",
            "40 61 0 N 74 0 0 W",
            "-40N 74W",
            "61T 580736 4504695",
            "18TWI8073604695",
            "18TWL807360469",
            "18C 580736 9504695",
            "1e5 2",
            "1 2 3",
            "12-34",
            "16-05-10-001.000",
            "12-34-56-12-34-56",
            "12 345678 001",
        ] {
            assert!(parse(text).is_empty(), "{text}");
        }
    }
}
