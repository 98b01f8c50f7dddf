//! The `.prj` that ArcInfo wrote before there was well-known text, and that ArcGIS still writes beside an ASCII grid.
//!
//! Each line is a keyword and its value, until the word `Parameters`. Then each line is one of the projection's
//! parameters, in a fixed order: an angle in degrees, minutes and seconds, or a length in metres.

use terra_grid::geodesy::US_SURVEY_FOOT_M;
use terra_grid::{Crs, Hemisphere, Projection, Zone, ellipsoid_axes_m, state_plane};

use crate::{Error, HeightUnit, Result};

const SOUTHERN_FALSE_NORTHING_M: f64 = 10_000_000.0;
const UTM_FALSE_EASTING_M: f64 = 500_000.0;
const BRITISH_GRID: u32 = 27700;
/// ArcInfo's names, and EPSG's codes.
const SPHEROIDS: [(&str, u32); 12] = [
    ("CLARKE1866", 7008),
    ("CLARKE1880", 7012),
    ("GRS80", 7019),
    ("GRS1980", 7019),
    ("WGS84", 7030),
    ("WGS72", 7043),
    ("INT1909", 7022),
    ("INTERNATIONAL1909", 7022),
    ("BESSEL", 7004),
    ("AIRY", 7001),
    ("KRASOVSKY", 7024),
    ("AUSTRALIAN", 7003),
];

struct Prj {
    /// In capitals.
    keywords: Vec<(String, String)>,
    parameters: Vec<String>,
}

/// `None` if the lines are some other kind of `.prj`.
pub fn read(lines: &[&str]) -> Option<Result<Crs>> {
    let mut lines = lines.iter().map(|line| line.split("/*").next().unwrap_or_default().trim().to_uppercase());
    let keywords = lines.by_ref().take_while(|line| !line.starts_with("PARAMETER")).filter_map(|line| {
        let (keyword, value) = line.split_once(char::is_whitespace)?;
        Some((keyword.to_owned(), value.trim().to_owned()))
    });
    let prj = Prj { keywords: keywords.collect(), parameters: lines.filter(|line| !line.is_empty()).collect() };
    let projection = prj.value("PROJECTION")?;
    Some(prj.horizontal(projection).and_then(|crs| prj.with_heights(crs)))
}

impl Prj {
    fn value(&self, keyword: &str) -> Option<&str> {
        self.keywords.iter().find(|(found, _)| found == keyword).map(|(_, value)| value.as_str())
    }

    fn number(&self, keyword: &str) -> Result<Option<f64>> {
        self.value(keyword).map(number).transpose()
    }

    fn horizontal(&self, projection: &str) -> Result<Crs> {
        let parameters = match projection {
            "GEOGRAPHIC" => return self.geographic(),
            "UTM" => return self.utm(),
            "STATEPLANE" | "STATE" => return self.state_plane(),
            "GREATBRITAIN_GRID" => return Ok(Crs::epsg(BRITISH_GRID)?),
            "LOCAL" | "UNKNOWN" => return Err(terra_grid::Error::local_grid(&projection.to_lowercase()).into()),
            "ALBERS" | "LAMBERT" => {
                let method = if projection == "ALBERS" { "aea" } else { "lcc" };
                let [parallel_1, parallel_2, lon, lat, easting_m, northing_m] = self.parameters()?;
                let origin = self.false_origin([easting_m, northing_m])?;
                format!("+proj={method} +lat_1={parallel_1} +lat_2={parallel_2} +lon_0={lon} +lat_0={lat} {origin}")
            }
            "TRANSVERSE" => {
                let [scale, lon, lat, easting_m, northing_m] = self.parameters()?;
                let origin = self.false_origin([easting_m, northing_m])?;
                format!("+proj=tmerc +k={scale} +lon_0={lon} +lat_0={lat} {origin}")
            }
            "POLYCONIC" => {
                let [lon, lat, easting_m, northing_m] = self.parameters()?;
                format!("+proj=poly +lon_0={lon} +lat_0={lat} {}", self.false_origin([easting_m, northing_m])?)
            }
            _ => return Err(unusable(&format!("the projection {projection:.40}, which Terra lacks"))),
        };
        self.projected(&projection.to_lowercase(), parameters)
    }

    fn projected(&self, name: &str, parameters: String) -> Result<Crs> {
        let base = self.base()?;
        let name = format!("{} / {name}", base.name());
        Ok(Crs::projected(&name, &base, &Projection::Parameters(parameters), self.unit_m()?)?)
    }

    fn geographic(&self) -> Result<Crs> {
        match self.value("UNITS") {
            None | Some("DD" | "DEGREE" | "DEGREES") => self.base(),
            Some(unit) => Err(unusable(&format!("angles in {unit:.40}, and not in decimal degrees"))),
        }
    }

    /// A southern zone has a minus, or a shift of ten million metres. With no zone, the parameters are a point in it.
    fn utm(&self) -> Result<Crs> {
        let no_zone = || unusable("no UTM zone");
        let zone = match self.number("ZONE")? {
            Some(number) if number != 0.0 => {
                let hemisphere = if number < 0.0 { Hemisphere::South } else { Hemisphere::North };
                Zone::new(number.abs() as u8, hemisphere).ok_or_else(no_zone)?
            }
            _ => {
                let [lon, lat] = self.parameters().map_err(|_| no_zone())?;
                Zone::at(lon, lat).ok_or_else(no_zone)?
            }
        };
        let shift_m = self.shift_m()?;
        if shift_m == [0.0, 0.0] {
            return Ok(Crs::utm(&self.base()?, zone, self.unit_m()?)?);
        }
        if shift_m == [0.0, SOUTHERN_FALSE_NORTHING_M] {
            let southern = Zone::new(zone.number(), Hemisphere::South).ok_or_else(no_zone)?;
            return Ok(Crs::utm(&self.base()?, southern, self.unit_m()?)?);
        }
        let northing_m = if zone.hemisphere() == Hemisphere::South { SOUTHERN_FALSE_NORTHING_M } else { 0.0 };
        let origin = self.false_origin([UTM_FALSE_EASTING_M, northing_m])?;
        let parameters = format!("+proj=tmerc +k=0.9996 +lon_0={} {origin}", zone.central_meridian());
        self.projected(&format!("shifted UTM zone {zone}"), parameters)
    }

    fn state_plane(&self) -> Result<Crs> {
        let by_fips = self.number("FIPSZONE")?.map(|fips| fips as u32);
        // ArcInfo has numbers of its own, but people also write a FIPS code here.
        let by_zone = self.number("ZONE")?.map(|zone| zone as u32);
        let by_zone = by_zone.map(|zone| state_plane::fips_of_arcinfo_zone(zone).unwrap_or(zone));
        let fips = by_fips.or(by_zone).ok_or_else(|| unusable("no State Plane zone"))?;
        if self.shift_m()? != [0.0, 0.0] {
            return Err(unusable("a State Plane zone with a shift"));
        }
        let base = match self.datum() {
            Some(base) => Some(base),
            None => self.spheroid().and_then(|[major, _]| state_plane::base_on_ellipsoid(major)),
        };
        let base = base.ok_or_else(|| unusable("a State Plane zone, but no datum"))?;
        Ok(state_plane::zone(fips, &base, self.unit_m()?)?)
    }

    fn datum(&self) -> Option<Crs> {
        let value = self.value("DATUM")?;
        // The datum may be followed by the way to shift it, as in "NAD27 NADCON".
        Crs::on_datum_named(value).or_else(|| Crs::on_datum_named(value.strip_suffix(" NADCON")?))
    }

    /// The semi-major and semi-minor axes.
    fn spheroid(&self) -> Option<[f64; 2]> {
        let name = self.value("SPHEROID")?.replace([' ', '_'], "");
        ellipsoid_axes_m(SPHEROIDS.iter().find(|(known, _)| *known == name)?.1)
    }

    fn base(&self) -> Result<Crs> {
        if let Some(base) = self.datum() {
            return Ok(base);
        }
        let [major, minor] = self.spheroid().ok_or_else(|| unusable("no datum or spheroid that Terra knows"))?;
        Ok(Crs::parse(&format!("+proj=longlat +a={major} +b={minor}"))?)
    }

    fn unit_m(&self) -> Result<f64> {
        self.value("UNITS").map_or(Ok(1.0), length_unit_m)
    }

    fn with_heights(&self, crs: Crs) -> Result<Crs> {
        match self.value("ZUNITS") {
            None | Some("NO") => Ok(crs),
            Some(unit) => Ok(crs.with_heights_in(length_unit_m(unit)?)?),
        }
    }

    /// What has been added to every coordinate.
    fn shift_m(&self) -> Result<[f64; 2]> {
        let unit_m = self.unit_m()?;
        Ok([self.number("XSHIFT")?, self.number("YSHIFT")?].map(|shift| shift.unwrap_or(0.0) * unit_m))
    }

    fn false_origin(&self, [easting_m, northing_m]: [f64; 2]) -> Result<String> {
        let [x_shift_m, y_shift_m] = self.shift_m()?;
        Ok(format!("+x_0={} +y_0={}", easting_m + x_shift_m, northing_m + y_shift_m))
    }

    fn parameters<const COUNT: usize>(&self) -> Result<[f64; COUNT]> {
        let lines = self.parameters.iter().filter(|line| *line != "END");
        let values: Vec<f64> = lines.map(|line| parameter(line)).collect::<Result<_>>()?;
        let found = values.len();
        values.try_into().map_err(|_| unusable(&format!("{found} parameters, where its projection has {COUNT}")))
    }
}

/// A foot is the survey foot, and a number is the count of units in a metre.
fn length_unit_m(unit: &str) -> Result<f64> {
    /// As a fraction. ArcInfo rounds the count of feet in a metre.
    const ROUNDING: f64 = 5e-7;
    match unit {
        "METERS" | "METER" | "METRES" | "METRE" => Ok(1.0),
        "FEET" | "FOOT" => Ok(US_SURVEY_FOOT_M),
        _ => {
            let per_metre = number(unit).ok().filter(|count| *count > 0.0);
            let unit_m = per_metre.ok_or_else(|| unusable(&format!("the unit {unit:.40}")))?.recip();
            let mut known = HeightUnit::all().map(HeightUnit::metres);
            Ok(known.find(|known_m| (known_m / unit_m - 1.0).abs() < ROUNDING).unwrap_or(unit_m))
        }
    }
}

/// One number, or degrees, minutes and seconds.
fn parameter(line: &str) -> Result<f64> {
    let parts: Vec<f64> = line.split_whitespace().map(number).collect::<Result<_>>()?;
    match parts[..] {
        [value] => Ok(value),
        [degrees, minutes, seconds] => {
            let size = degrees.abs() + minutes.abs() / 60.0 + seconds.abs() / 3600.0;
            Ok(if line.contains('-') { -size } else { size })
        }
        _ => Err(unusable(&format!("the parameter \"{line:.40}\""))),
    }
}

fn number(text: &str) -> Result<f64> {
    let value = text.replace(',', ".").parse().ok().filter(|value: &f64| value.is_finite());
    value.ok_or_else(|| unusable(&format!("\"{text:.40}\" for a number")))
}

fn unusable(what: &str) -> Error {
    Error::unusable_crs(format!("it gives {what}"))
}

#[cfg(test)]
mod tests {
    use crate::sidecar::prj;

    use super::*;

    fn read(lines: &str) -> Result<Crs> {
        prj(&lines.replace(';', "\r\n"))
    }

    #[test]
    fn a_registered_system_gets_its_code() {
        for (lines, code) in [
            ("Projection UTM;Zone 10;Datum WGS84;Units METERS;Zunits NO;Parameters", 32610),
            ("Projection UTM;Zone 15;Datum NAS_C;Spheroid CLARKE1866;Units METERS", 26715),
            ("Projection UTM;Zone 55;Datum WGS84;Units METERS;Yshift 10000000.0", 32755),
            ("Projection UTM;Zone -55;Datum WGS84", 32755),
            ("Projection UTM;Datum NAD83;Parameters;-111 0 0.0 /* longitude;40 0 0.0 /* latitude", 26912),
            ("Projection STATEPLANE;Fipszone 403;Datum NAD83;Units FEET", 2227),
            ("Projection STATEPLANE;Zone 3326;Datum NAD27;Units FEET", 26743),
            ("Projection STATEPLANE;Zone 3326;Spheroid GRS1980;Units METERS", 26943),
            ("Projection STATEPLANE;Fipszone 3601;Datum HPGN;Units 3.28083989501312", 2913),
            ("Projection GEOGRAPHIC;Datum NAD83;Units DD", 4269),
        ] {
            assert_eq!(read(lines).unwrap().code(), Some(code), "{lines}");
        }
    }

    #[test]
    fn parameters_give_the_projection_of_the_registered_system() {
        for (lines, code) in [
            ("Projection ALBERS;Datum NAD83;Parameters;29 30 0;45 30 0;-96 0 0;23 0 0;0.0;0.0", 5070),
            ("Projection LAMBERT;Datum NAD83;Units FEET;Parameters;38 26 0;37 4 0;-120 30 0;36 30 0;2e6;5e5", 2227),
            ("Projection TRANSVERSE;Datum NAD83;Parameters;0.9996 /* scale;-90 0 0;0 0 0;520000;-4480000", 3070),
        ] {
            assert_eq!(Crs::epsg(code).unwrap().projects_like(&read(lines).unwrap()), Some(true), "{lines}");
        }
    }

    #[test]
    fn the_unit_of_heights_is_kept() {
        for (unit, metres) in [("NO", None), ("METERS", Some(1.0)), ("FEET", Some(1200.0 / 3937.0)), ("10", Some(0.1))]
        {
            let crs = read(&format!("Projection UTM;Zone 10;Datum NAD83;Zunits {unit}")).unwrap();
            assert_eq!(crs.code(), Some(26910));
            assert_eq!(crs.vertical_unit_m().map(|found| found as f32), metres.map(|wanted: f64| wanted as f32));
        }
    }

    #[test]
    fn what_is_left_unsaid_is_not_guessed() {
        for (lines, cause) in [
            ("Projection UTM;Datum NAD83", "no UTM zone"),
            ("Projection UTM;Zone 10", "no datum"),
            ("Projection STATEPLANE;Fipszone 403;Units FEET", "no datum"),
            ("Projection GEOGRAPHIC;Datum NAD27;Units DS", "decimal degrees"),
            ("Projection ALBERS;Datum NAD83;Parameters;29 30 0", "1 parameters"),
            ("Projection BONNE;Datum NAD83", "BONNE"),
        ] {
            assert!(read(lines).unwrap_err().to_string().contains(cause), "{lines}");
        }
    }
}
