//! How a file says that one of its bands' numbers are to be read.

/// The quantity is the number times `scale`, plus `offset`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BandQuantity {
    pub scale: Option<f64>,
    pub offset: Option<f64>,
    /// As the file spells it.
    pub unit: Option<String>,
}

impl BandQuantity {
    /// Takes a property by its name in lower case. Others than these are passed over.
    pub(crate) fn set(&mut self, property: &str, value: &str) {
        let number = value.parse().ok().filter(|number: &f64| number.is_finite());
        let text = Some(value.to_owned()).filter(|text| !text.is_empty());
        match property {
            "scale" => self.scale = number.filter(|scale| *scale != 0.0),
            "offset" => self.offset = number,
            "unittype" => self.unit = text,
            _ => {}
        }
    }
}
