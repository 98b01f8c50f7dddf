//! WMTS gives a cell's size only as a scale, from which a client gets it back by its own idea of the system's unit.
//!
//! Two common clients have the wrong idea of a foot. GDAL takes it for a metre and cannot open the layer. Older QGIS
//! takes the US survey foot for the international one, which moves a State Plane set by a metre or more. Each is given
//! the scale from which it gets the true cell. Sets in metres are the same for everyone.

use axum::http::{HeaderMap, header};
use terra_grid::Crs;

const FOOT_M: f64 = 0.3048;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Units {
    /// As the system defines them.
    True,
    AllMetres,
    AllFeetInternational,
}

impl Units {
    /// Later versions than the ones known to be wrong get the standard's scales.
    pub fn of_client(headers: &HeaderMap) -> Self {
        let agent = headers.get(header::USER_AGENT).and_then(|agent| agent.to_str().ok()).unwrap_or_default();
        let version = |product: &str| -> Option<Vec<u32>> {
            let (_, rest) = agent.split_once(product)?;
            rest.split([' ', '/']).next()?.split('.').take(2).map(|number| number.parse().ok()).collect()
        };
        match (version("GDAL/"), version("QGIS/")) {
            (Some(gdal), _) if gdal.as_slice() <= [3, 13].as_slice() => Self::AllMetres,
            (None, Some(qgis)) if qgis.as_slice() < [34_000].as_slice() => Self::AllFeetInternational,
            _ => Self::True,
        }
    }

    /// What the client takes one of the system's units to be.
    pub fn metres(self, crs: &Crs) -> f64 {
        match (self, crs.metres_per_unit()) {
            (Self::AllMetres, _) => 1.0,
            (Self::AllFeetInternational, metres) if (metres - FOOT_M).abs() < 1e-5 => FOOT_M,
            (_, metres) => metres,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_versions_known_to_be_wrong_are_humoured() {
        let (survey_feet, metres) = (Crs::epsg(2227).unwrap(), Crs::epsg(32610).unwrap());
        for (agent, foot_m) in [
            ("GDAL/3.13.2", 1.0),
            ("GDAL/3.14.0", 1200.0 / 3937.0),
            ("Mozilla/5.0 QGIS/32216", 0.3048),
            ("Mozilla/5.0 QGIS/34004/Windows 11", 1200.0 / 3937.0),
            ("ArcGIS Pro", 1200.0 / 3937.0),
        ] {
            let units = Units::of_client(&HeaderMap::from_iter([(header::USER_AGENT, agent.parse().unwrap())]));
            assert!((units.metres(&survey_feet) - foot_m).abs() < 1e-12, "{agent}");
            assert_eq!(units.metres(&metres), 1.0, "{agent}");
        }
    }
}
