//! What a file calls one of its bands.

/// Any wavelength of light or heat is a smaller number than this in micrometres, and a larger one in nanometres.
const MAX_MICROMETRES: f64 = 100.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct BandLabel {
    /// Free text, as in "Red edge" or "B04".
    pub description: Option<String>,
    /// GDAL's colour interpretation in lower case, as in "nir". Grey and undefined say nothing, and are left out.
    pub colour: Option<String>,
    pub wavelength_nm: Option<f64>,
}

impl BandLabel {
    /// Takes a property by its name in lower case. Others than these are passed over.
    pub(crate) fn set(&mut self, property: &str, value: &str) {
        let text = Some(value.to_owned()).filter(|text| !text.is_empty());
        match property {
            "description" => self.description = text,
            "bandname" | "band_name" | "long_name" => self.description = self.description.take().or(text),
            "colorinterp" => {
                let says_something = |colour: &String| !["gray", "undefined"].contains(&colour.as_str());
                self.colour = text.map(|text| text.to_lowercase()).filter(says_something);
            }
            "wavelength" | "center_wavelength" | "central_wavelength" | "central_wavelength_um" => {
                self.wavelength_nm = nanometres(value).or(self.wavelength_nm);
            }
            _ => {}
        }
    }
}

/// The number at the start of some text, which may be in micrometres.
fn nanometres(text: &str) -> Option<f64> {
    let digits = text.split(|c: char| !c.is_ascii_digit() && c != '.').next()?;
    let number: f64 = digits.parse().ok().filter(|number| *number > 0.0)?;
    Some(if number < MAX_MICROMETRES { number * 1000.0 } else { number })
}
