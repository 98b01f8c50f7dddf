//! What is trimmed from a scene's picture, and the footprint that is left.

use geo::BooleanOps;
use terra_grid::{Crs, DatumGrids, Kind};
use terra_raster::{Height, Picture, Rect};

use super::collar::{self, CollarSearch, Proof};
use super::neatline::{self, MapSheet};
use super::stated_neatline;
use crate::pixels::{Conversion, SceneReader};
use crate::report::Rejection;
use crate::scene::collar::{CollarPixel, MAX_SPECKLE};
use crate::scene::{
    Basis, Clip, Collar, CollarMode, Cutline, Findings, Footprint, Georeference, Settings, Subject, footprint,
};

pub struct SceneToTrim<'a> {
    pub reader: &'a SceneReader,
    /// How `reader` converts the file's values.
    pub conversion: Conversion,
    pub georeference: &'a Georeference,
    pub crs: &'a Crs,
    pub resolution_m: f64,
    pub kind: Kind,
    pub nodata: Option<f64>,
    pub is_lossy: bool,
    /// One that the file itself gives, in pixels.
    pub neatline: Option<&'a [[f64; 2]]>,
}

pub struct Edges {
    pub collar: Collar,
    pub clip: Option<Clip>,
    /// The part of its cutline for the scene to remember.
    pub cutline: Option<Cutline>,
    pub footprint: Footprint,
}

pub fn find(
    scene: &SceneToTrim,
    settings: &Settings,
    grids: &DatumGrids,
    findings: &mut Findings,
) -> Result<Edges, Rejection> {
    let mode = settings.collar.unwrap_or_default();
    let proof = if mode == CollarMode::Remove { Proof::Slight } else { Proof::BeyondDoubt };

    let mut clip = None;
    if let Some(ring) = scene.neatline.filter(|_| mode != CollarMode::Keep && settings.cutline.is_none()) {
        clip = stated_neatline::clip(ring, scene, grids, findings)?;
    }
    if clip.is_none() && scene.kind == Kind::Topo && mode != CollarMode::Keep && settings.cutline.is_none() {
        let read = |window| scene.reader.read(window);
        let sheet = MapSheet { read: &read, georeference: scene.georeference, crs: scene.crs, grids };
        clip = neatline::find(&sheet, proof, findings)?;
    }
    let looks_for_collar = match mode {
        CollarMode::Auto => scene.kind == Kind::Photo || scene.kind == Kind::Relief && scene.nodata.is_none(),
        CollarMode::Keep => false,
        CollarMode::Remove => clip.is_none(),
    };
    let collar = if looks_for_collar { find_collar(scene, proof, findings)? } else { Collar::default() };

    let transform = scene.georeference.transform(grids)?;
    let mut outline = footprint::outline(&collar.inside(scene.reader.rect()), &transform, scene.resolution_m);
    let mut cutline = None;
    if let Some(whole) = &settings.cutline {
        let part = whole.near(&footprint::bounds(&outline).ok_or(Rejection::Polar)?)?;
        findings.set(Subject::Margin, Basis::Given, "clipped to a cutline");
        clip = Some(part.clip().clone());
        cutline = Some(part);
    }
    if let Some(clip) = &clip {
        outline = outline.intersection(&clip.polygons());
    }
    match Footprint::of(outline) {
        Some(footprint) if !footprint.zones.is_empty() => Ok(Edges { collar, clip, cutline, footprint }),
        None if clip.is_some() => Err(Rejection::OutsideCutline),
        _ => Err(Rejection::Polar),
    }
}

fn find_collar(scene: &SceneToTrim, proof: Proof, findings: &mut Findings) -> Result<Collar, Rejection> {
    let read = |window: Rect| -> Result<Picture, Rejection> {
        if scene.kind == Kind::Relief {
            Ok(scene.reader.read(window)?.map(Height::collar_colour))
        } else {
            scene.reader.read(window)
        }
    };
    let search = CollarSearch {
        picture: scene.reader.rect(),
        read: &read,
        is_lossy: scene.is_lossy && scene.kind != Kind::Relief,
        nodata: scene.nodata,
        proof,
    };
    let mut collar = collar::find(&search, findings)?;
    if matches!(scene.conversion, Conversion::FillOnly) {
        // The stretch that it will be cut with leaves even exact fill a little short of black or white.
        for wedge in &mut collar.0 {
            wedge.speckle = MAX_SPECKLE;
        }
    }
    Ok(collar)
}
