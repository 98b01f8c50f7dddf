//! Where a picture lies without the VRT that names it.

use terra_grid::Crs;
use terra_reader::gdal::{GdalFileType, Vrt};
use terra_reader::{Geotransform, Metadata, Scratch, Source, sidecar};

use super::SceneFile;

/// Old programs put a mosaic's pictures on its whole pixels. A VRT of one picture has that picture's own grid.
const MAX_MOSAIC_ROUNDING_PIXELS: f64 = 2.0;
const MAX_COPY_ROUNDING_PIXELS: f64 = 0.1;

pub enum OwnPlace {
    Absent,
    /// It would take GDAL to tell, or it cannot be read. It is left to load or be rejected in its own right.
    Unknown,
    At {
        geotransform: Geotransform,
        epsg: Option<u32>,
    },
}

impl OwnPlace {
    pub fn of(file: &SceneFile, scratch: &Scratch) -> Self {
        if Vrt::is_named_so(file.source.path()) {
            let lacks_position = matches!(Vrt::read(&file.source, scratch), Ok(Some(vrt)) if !vrt.has_geotransform);
            return if lacks_position { Self::Absent } else { Self::Unknown };
        }
        if GdalFileType::of(file.source.path()).is_some() {
            return Self::Unknown;
        }
        Self::read(file, scratch).unwrap_or(Self::Unknown)
    }

    fn read(file: &SceneFile, scratch: &Scratch) -> terra_reader::Result<Self> {
        let sidecars = &file.sidecars;
        let text_of = |sidecar: &Option<Source>| sidecar.as_ref().map(|it| sidecar::read_text(it, scratch)).transpose();
        let image = terra_reader::open_scene(&file.source, &file.source.open(scratch)?, scratch)?;
        let aux_xml = sidecar::aux_xml(&text_of(&sidecars.aux_xml)?.unwrap_or_default(), &mut Metadata::default())?;
        let in_world_file = text_of(&sidecars.world_file)?.and_then(|text| sidecar::world_file(&text).ok());

        let height = image.decoder.layout().height;
        let mut geotransforms =
            [aux_xml.geotransform, image.metadata.geotransform, in_world_file].into_iter().flatten();
        let Some(geotransform) = geotransforms.find(|geotransform| !geotransform.is_placeholder(height)) else {
            let is_registered = sidecars.registrar.as_ref().is_some_and(|registrar| !registrar.is_incidental());
            return Ok(if is_registered { Self::Unknown } else { Self::Absent });
        };
        let crs = aux_xml.crs.or(image.metadata.crs).and_then(Result::ok);
        Ok(Self::At { geotransform, epsg: crs.as_ref().and_then(Crs::code) })
    }

    /// `reference` is how the VRT names the picture.
    pub fn contradicts(&self, vrt: &Vrt, reference: &str) -> bool {
        let Self::At { geotransform, epsg } = self else { return false };
        let rounding = if vrt.pictures().len() == 1 { MAX_COPY_ROUNDING_PIXELS } else { MAX_MOSAIC_ROUNDING_PIXELS };
        let is_moved = vrt.displacement(reference, geotransform).is_some_and(|pixels| pixels > rounding);
        let vrt_epsg = || Crs::parse(vrt.frame.as_ref()?.crs.as_ref()?).ok()?.code();
        is_moved || epsg.is_some_and(|own| vrt_epsg().is_some_and(|code| code != own))
    }
}
