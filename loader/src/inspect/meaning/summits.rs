//! How high the ground can be in each part of the world. Heights above that are not in metres.

use terra_grid::{Bounds, Extent};

/// A box of longitudes and latitudes, with a height a little above its highest summit, on the geoid or the ellipsoid.
struct Region {
    extent: Extent,
    highest_m: f64,
}

const fn region([west, south, east, north]: [f64; 4], highest_m: f64) -> Region {
    Region { extent: Extent { min_x: west, min_y: south, max_x: east, max_y: north }, highest_m }
}

/// Between them, these hold all ground above `HIGHEST_ELSEWHERE_M`.
const HIGH_RANGES: [Region; 6] = [
    // High Asia: Everest, 8,849 m.
    region([65.0, 25.0, 106.0, 46.0], 9_000.0),
    // The Andes: Aconcagua, 6,961 m.
    region([-82.0, -40.0, -62.0, 12.0], 7_100.0),
    // Alaska and the Yukon: Denali, 6,190 m.
    region([-156.0, 58.0, -136.0, 65.0], 6_350.0),
    // East Africa: Kilimanjaro, 5,895 m.
    region([28.0, -5.0, 40.0, 2.0], 6_050.0),
    // The Caucasus, Ararat and the Alborz: Elbrus, 5,642 m.
    region([40.0, 34.0, 54.0, 45.0], 5_800.0),
    // Mexico: Pico de Orizaba, 5,636 m.
    region([-101.0, 17.0, -95.0, 21.0], 5_800.0),
];
/// Vinson is 4,892 m, Puncak Jaya 4,884 m and Mont Blanc 4,806 m.
const HIGHEST_ELSEWHERE_M: f64 = 5_050.0;
/// North America east of the Rockies, where many models are in feet: Mount Mitchell, 2,037 m.
const EASTERN_NORTH_AMERICA: Region = region([-102.0, 30.0, -52.0, 60.0], 2_200.0);

/// No ground within `bounds` is higher than this.
pub fn highest_ground_m(bounds: &Bounds) -> f64 {
    let lowland = EASTERN_NORTH_AMERICA.extent;
    if lowland.union(&bounds.unwrapped()) == lowland {
        return EASTERN_NORTH_AMERICA.highest_m;
    }
    let ranges = HIGH_RANGES.iter().filter(|range| Bounds::wrapping(&range.extent).intersects(bounds));
    ranges.map(|range| range.highest_m).fold(HIGHEST_ELSEWHERE_M, f64::max)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_summits_of_each_part_of_the_world_are_possible_in_metres_but_not_in_feet() {
        for (name, lon, lat, height_m) in [
            ("Everest", 86.925, 27.988, 8849.0),
            ("Jengish Chokusu", 80.13, 42.035, 7439.0),
            ("Gongga", 101.88, 29.596, 7556.0),
            ("Kuh-e Shah Foladi", 67.62, 34.65, 5048.0),
            ("Aconcagua", -70.011, -32.653, 6961.0),
            ("Pico Cristóbal Colón", -73.69, 10.84, 5730.0),
            ("Denali", -151.007, 63.069, 6190.0),
            ("Logan", -140.405, 60.567, 5959.0),
            ("Kilimanjaro", 37.353, -3.076, 5895.0),
            ("Margherita", 29.872, 0.386, 5109.0),
            ("Elbrus", 42.439, 43.355, 5642.0),
            ("Damavand", 52.109, 35.956, 5610.0),
            ("Orizaba", -97.27, 19.03, 5636.0),
            ("Puncak Jaya", 137.158, -4.079, 4884.0),
            ("Whitney", -118.292, 36.579, 4421.0),
            ("Black Elk", -103.531, 43.866, 2207.0),
            ("Mitchell", -82.265, 35.765, 2037.0),
        ] {
            let highest_m = highest_ground_m(&Bounds::point(lon, lat).unwrap());
            assert!((height_m..height_m / 0.3048).contains(&highest_m), "{name}: {highest_m}");
        }
    }
}
