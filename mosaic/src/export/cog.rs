//! Cloud Optimized GeoTIFF. Its overviews are drawn from the stored pyramid, so no second pass is needed.

use std::fs::File;
use std::io::BufWriter;

use terra_raster::{Coverage, Pixel, Raster, Rect};

use super::exporter::{Exported, Exporter};
use super::geotiff::{self, BlockCodec, CogWriter};
use super::options::ExportEncoding;
use crate::{RequestError, Result, View};

/// About a million million pixels. The place of every block, even an empty one, is held in memory.
const MAX_BLOCKS: usize = 1 << 22;
const WRITE_BUFFER_BYTES: usize = 1 << 20;

/// Where a block goes in the file.
struct BlockPlace {
    /// 0 is full resolution, and the rest are overviews.
    level: usize,
    /// Among the blocks of its level.
    index: usize,
    rect: Rect,
}

pub fn write(exporter: &Exporter, file: File) -> Result<Exported> {
    if exporter.export.encoding == ExportEncoding::WebP {
        return Err(RequestError::WebPInGeoTiff.into());
    }
    if let Some(codec) = geotiff::numbers(exporter.theme, &exporter.export.style) {
        return write_blocks(exporter, file, &codec, |view| exporter.values(view));
    }
    let codec = match exporter.export.encoding {
        ExportEncoding::Lossless => geotiff::LOSSLESS,
        _ => geotiff::jpeg(exporter.jpeg_quality()),
    };
    let exported = write_blocks(exporter, file, &codec, |view| exporter.picture(view))?;
    Ok(Exported { legend: exporter.legend(), ..exported })
}

fn write_blocks<P: Pixel>(
    exporter: &Exporter,
    file: File,
    codec: &BlockCodec<P>,
    draw: impl Fn(&View) -> Result<Raster<P>> + Sync,
) -> Result<Exported> {
    let view = &exporter.view;
    if geotiff::block_count(view) > MAX_BLOCKS {
        return Err(RequestError::ExportTooLarge.into());
    }
    let levels = geotiff::with_overviews(view);
    let mut places = Vec::new();
    for (level, level_view) in levels.iter().enumerate().rev() {
        places.extend(geotiff::blocks(level_view).enumerate().map(|(index, rect)| BlockPlace { level, index, rect }));
    }

    let make = |place: &BlockPlace| {
        let part = levels[place.level].part(place.rect);
        if !exporter.may_show(&part)? {
            return Ok(None);
        }
        let raster = draw(&part)?;
        if raster.coverage() == Coverage::Empty {
            return Ok(None);
        }
        codec.encode(&raster).map(Some)
    };
    let out = BufWriter::with_capacity(WRITE_BUFFER_BYTES, file);
    let mut writer = CogWriter::new(out, &levels, &exporter.credit, codec)?;
    let tiles = exporter.stream(&places, make, |place, block| writer.put(place.level, place.index, &block))?;
    writer.finish()?;

    let [resolution, _] = view.pixel();
    Ok(Exported {
        crs: view.crs.to_string(),
        width: view.width.into(),
        height: view.height.into(),
        resolution,
        levels: levels.len(),
        tiles,
        copied: 0,
        legend: None,
    })
}
