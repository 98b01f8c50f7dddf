//! Completes a band mapping with what a file says band by band: its nodata values, and the bands of its mask.

use terra_reader::Image;

use super::header::Header;
use crate::context::Context;
use crate::report::Rejection;
use crate::scene::{BandMapping, Basis, Findings, Settings, Subject};

/// In the flags that GDAL writes for each band that has a mask: all bands share the first one.
const PER_DATASET_FLAG: u32 = 2;

pub fn complete(
    header: &Header,
    settings: &Settings,
    context: &Context,
    mapping: &mut BandMapping,
    findings: &mut Findings,
) -> Result<(), Rejection> {
    if settings.nodata.is_none() {
        take_band_nodata(header, mapping, findings)?;
    }
    let Some(location) = &mapping.mask else { return Ok(()) };
    mapping.mask_bands = match location.sidecar(&header.file.source) {
        Some(sidecar) => {
            let opened = context.open(&sidecar).and_then(terra_reader::open_image);
            let mask = opened.map_err(|cause| Rejection::Sidecar { name: sidecar.name(), cause })?;
            bands_of_sidecar(&mask, mapping)
        }
        None if header.inner_mask_bands > 1 => mapping.bands.clone(),
        None => Vec::new(),
    };
    Ok(())
}

fn take_band_nodata(header: &Header, mapping: &mut BandMapping, findings: &mut Findings) -> Result<(), Rejection> {
    let mut values = header.metadata.band_nodata.values(header.layout())?;
    let Some(first) = values[mapping.bands[0]] else { return Ok(()) };
    if mapping.bands.iter().any(|band| values[*band].is_none()) {
        return Ok(());
    }
    let is_uniform = (0..values.len()).all(|band| values[band] == Some(first) || Some(band) == mapping.alpha);
    if is_uniform && header.metadata.nodata == Some(first) {
        return Ok(());
    }

    let numbers: Vec<String> = values.iter().flatten().map(f64::to_string).collect();
    findings.explain(Subject::Nodata, Basis::Read, numbers.join(","), "from the file, band by band");
    mapping.nodata = is_uniform.then_some(first);
    if !is_uniform {
        if let Some(alpha) = mapping.alpha {
            values[alpha] = None;
        }
        mapping.band_nodata = values;
    }
    Ok(())
}

/// In a `.msk` with a band for each of the scene's, GDAL leaves those blank that it has not flagged.
fn bands_of_sidecar(mask: &Image, mapping: &BandMapping) -> Vec<usize> {
    let count = mask.decoder.layout().bands;
    let flags_of = |band: usize| {
        let text = mask.metadata.tags.get(&format!("INTERNAL_MASK_FLAGS_{}", band + 1))?;
        text.parse::<u32>().ok()
    };
    let mask_band_of = |band: usize| Some(if flags_of(band)? & PER_DATASET_FLAG == 0 { band } else { 0 });
    let mut bands: Vec<usize> = mapping.bands.iter().filter_map(|band| mask_band_of(*band)).collect();
    bands.sort_unstable();
    bands.dedup();
    if count == 1 { Vec::new() } else { bands }
}
