//! Nodata values that a file gives band by band.

use std::collections::BTreeMap;

use crate::{Error, Layout, Result};

#[derive(Clone, Debug, Default)]
pub struct BandNodata {
    /// GDAL's `NODATA_VALUES`: one colour that is transparent, as a value for each band.
    colour: Option<String>,
    /// Each band's own value, by its number from zero.
    own: BTreeMap<usize, f64>,
}

impl BandNodata {
    pub(crate) fn set_colour(&mut self, values: &str) {
        self.colour = Some(values.to_owned());
    }

    pub(crate) fn set_own(&mut self, band: usize, value: &str) {
        match value.parse().ok().filter(|value: &f64| value.is_finite()) {
            Some(value) => self.own.insert(band, value),
            None => self.own.remove(&band),
        };
    }

    /// The value that each band has in a missing pixel, or `None` for a band that may have any. As in GDAL, a transparent
    /// colour comes before the bands' own values. A band with no value of its own takes the first band's.
    pub fn values(&self, layout: &Layout) -> Result<Vec<Option<f64>>> {
        let mut values = self.colour_values()?;
        // Programs copy the tag to a file with other bands. It still holds if they only added alpha.
        if layout.alpha == Some(values.len()) && !values.is_empty() {
            values.push(None);
        }
        if values.len() == layout.bands {
            return Ok(values);
        }
        let own_value = |band: usize| self.own.get(&band).or(self.own.get(&0)).copied();
        Ok((0..layout.bands).map(own_value).collect())
    }

    fn colour_values(&self) -> Result<Vec<Option<f64>>> {
        let words = self.colour.iter().flat_map(|text| text.split([' ', ',', '\t', '\n']));
        let parse = |word: &str| match word.parse::<f64>() {
            Ok(value) => Ok(value.is_finite().then_some(value)),
            Err(_) => Err(Error::corrupt("its NODATA_VALUES are not numbers")),
        };
        words.filter(|word| !word.is_empty()).map(parse).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Sample;

    fn layout(bands: u64, alpha: Option<usize>) -> Layout {
        Layout { alpha, ..Layout::new(1, 1, bands, Sample::U8, 8).unwrap() }
    }

    #[test]
    fn a_transparent_colour_counts_only_if_it_has_a_value_for_each_band() {
        let mut nodata = BandNodata::default();
        nodata.set_own(0, "7");
        nodata.set_own(1, "8");
        nodata.set_colour("255 0 255");
        for (layout, expected) in [
            (layout(3, None), vec![Some(255.0), Some(0.0), Some(255.0)]),
            (layout(4, Some(3)), vec![Some(255.0), Some(0.0), Some(255.0), None]),
            (layout(4, None), vec![Some(7.0), Some(8.0), Some(7.0), Some(7.0)]),
            (layout(1, None), vec![Some(7.0)]),
        ] {
            assert_eq!(nodata.values(&layout), Ok(expected));
        }
    }

    #[test]
    fn a_transparent_colour_that_cannot_be_read_is_an_error() {
        let mut nodata = BandNodata::default();
        nodata.set_colour("white");
        assert!(matches!(nodata.values(&layout(3, None)), Err(Error::Corrupt(_))));
    }
}
