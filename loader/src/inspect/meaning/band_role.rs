//! Which part of the spectrum each of a file's bands holds, going by its description, wavelength and colour tag.

use std::ops::Range;

use terra_reader::BandLabel;

use super::topic::HEIGHT_WORDS;
use super::words::{Word, Words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Blue,
    Green,
    Red,
    RedEdge,
    NearInfrared,
    Alpha,
    Heights,
    /// Known, and never shown in colour.
    Other,
}

/// Coastal blue lies below these, and yellow between green and red.
const WAVELENGTHS_NM: [(Role, Range<f64>); 5] = [
    (Role::Blue, 446.0..510.0),
    (Role::Green, 510.0..590.0),
    (Role::Red, 620.0..695.0),
    (Role::RedEdge, 695.0..760.0),
    (Role::NearInfrared, 760.0..1000.0),
];
/// The words of each role. The first row that has one of a description's words gives its role.
const ROLE_WORDS: [(Role, &[&str]); 8] = [
    (
        Role::Other,
        &["coastal", "aerosol", "deep", "yellow", "pan", "panchromatic", "panchro", "swir", "lwir", "thermal"],
    ),
    (Role::RedEdge, &["rededge", "edge", "reg", "re"]),
    (Role::NearInfrared, &["nir", "infrared", "infra", "ir", "nearinfrared"]),
    (Role::Red, &["red", "rouge", "rot"]),
    (Role::Green, &["green", "gre", "vert", "grün"]),
    (Role::Blue, &["blue", "blu", "bleu", "blau"]),
    (Role::Alpha, &["alpha", "mask", "transparency"]),
    (Role::Heights, HEIGHT_WORDS),
];
/// These count only as a whole description.
const ROLE_LETTERS: [(Role, &str); 4] =
    [(Role::Red, "r"), (Role::Green, "g"), (Role::Blue, "b"), (Role::NearInfrared, "n")];

impl Role {
    /// What a person or a camera called the band. Colour tags are not asked, because programs write them by default.
    pub fn described(label: &BandLabel) -> Option<Self> {
        let words = Words::of(label.description.as_deref().unwrap_or_default());
        let by_wavelength = || label.wavelength_nm.or_else(|| wavelength_nm(&words)).map(Self::at_wavelength);
        Self::named(&words).or_else(by_wavelength)
    }

    pub fn tagged(label: &BandLabel) -> Option<Self> {
        Self::named(&Words::of(label.colour.as_deref()?))
    }

    fn named(words: &Words) -> Option<Self> {
        if let [word] = words.all()
            && let Some((role, _)) = ROLE_LETTERS.iter().find(|(_, letter)| word.text == *letter)
        {
            return Some(*role);
        }
        ROLE_WORDS.iter().find(|(_, names)| words.has_any(names)).map(|(role, _)| *role)
    }

    fn at_wavelength(nanometres: f64) -> Self {
        WAVELENGTHS_NM.iter().find(|(_, range)| range.contains(&nanometres)).map_or(Self::Other, |(role, _)| *role)
    }
}

/// As in "668 nm", or ENVI's "0.660000 Micrometers".
fn wavelength_nm(words: &Words) -> Option<f64> {
    let all = words.all();
    let unit = all.iter().position(|word| word.is_any(&["nm", "nanometers", "um", "µm", "micrometers"]))?;
    let number: f64 = match &all[..unit] {
        [.., whole, fraction] if whole.number().is_some() && fraction.number().is_some() && !whole.is_joined => {
            format!("{}.{}", whole.text, fraction.text).parse().ok()?
        }
        [.., whole] => whole.number()?.into(),
        [] => return None,
    };
    Some(if all[unit].text.starts_with('n') { number } else { number * 1000.0 })
}

/// The satellite's own number for a band, as in "B04", "B8A" or "SR_B4".
pub fn band_number(label: &BandLabel) -> Option<u32> {
    let words = Words::of(label.description.as_deref()?);
    let numbered = |[letter, number]: &[Word; 2]| number.number().filter(|_| letter.is_any(&["b", "band"]));
    words.all().array_windows().find_map(numbered)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_band_is_known_by_each_maker_s_name_for_it() {
        for (description, role) in [
            ("Red", Some(Role::Red)),
            ("Red-668", Some(Role::Red)),
            ("Red edge", Some(Role::RedEdge)),
            ("RedEdge", Some(Role::RedEdge)),
            ("REG", Some(Role::RedEdge)),
            ("GRE", Some(Role::Green)),
            ("Near Infra-Red", Some(Role::NearInfrared)),
            ("coastal_blue", Some(Role::Other)),
            ("B", Some(Role::Blue)),
            ("560nm", Some(Role::Green)),
            ("B4, central wavelength 665 nm", Some(Role::Red)),
            ("ETM+ (Band 1) (0.482500 Micrometers)", Some(Role::Blue)),
            ("B4", None),
            ("Band 1", None),
        ] {
            let label = BandLabel { description: Some(description.to_owned()), ..BandLabel::default() };
            assert_eq!(Role::described(&label), role, "{description}");
        }
    }
}
