//! Cloud Optimized GeoTIFF. Its overviews are drawn from the stored pyramid, so no second pass is needed.

use std::fs::File;
use std::io::BufWriter;

use terra_grid::Kind;
use terra_raster::{Coverage, Pixel, Raster, Rect};

use super::{Encoding, Exported, Job, too_large};
use crate::geotiff::{self, Codec, Writer};
use crate::{Error, Result, View, jpeg_quality};

const MOST_BLOCKS: usize = 1 << 22;

pub fn write(job: &Job, file: File) -> Result<Exported> {
    let picture = |view: &View| job.renderer.picture(job.snapshot, &job.export.selection, view);
    let heights = |view: &View| job.renderer.heights(job.snapshot, &job.export.selection, view);
    match (job.kind, job.export.encoding) {
        (_, Encoding::WebP) => Err(Error::Invalid("a .tif takes --encoding jpeg or lossless, not webp".into())),
        (Kind::Relief, _) => write_blocks(job, file, &geotiff::HEIGHTS, heights),
        (_, Encoding::Lossless) => write_blocks(job, file, &geotiff::LOSSLESS, picture),
        (kind, _) => write_blocks(job, file, &geotiff::jpeg(jpeg_quality(kind)), picture),
    }
}

fn write_blocks<P: Pixel>(
    job: &Job,
    file: File,
    codec: &Codec<P>,
    draw: impl Fn(&View) -> Result<Raster<P>> + Sync,
) -> Result<Exported> {
    let view = &job.view;
    if geotiff::block_count(view) > MOST_BLOCKS {
        return Err(too_large());
    }
    let levels = geotiff::with_overviews(view);
    let blocks_of = |level: usize| geotiff::blocks(&levels[level]).enumerate().map(move |block| (level, block));
    let blocks: Vec<(usize, (usize, Rect))> = (0..levels.len()).rev().flat_map(blocks_of).collect();

    let make = |&(level, (_, rect)): &(usize, (usize, Rect))| {
        let part = levels[level].part(rect);
        if !job.may_show(&part)? {
            return Ok(None);
        }
        let raster = draw(&part)?;
        (raster.coverage() != Coverage::Empty).then(|| codec.encode(&raster)).transpose()
    };
    let mut writer = Writer::new(BufWriter::with_capacity(1 << 20, file), &levels, &job.credit, codec)?;
    let tiles = job.stream(&blocks, make, |&(level, (index, _)), block| writer.put(level, index, &block))?;
    writer.finish()?;
    Ok(Exported {
        crs: view.crs.to_string(),
        width: view.width.into(),
        height: view.height.into(),
        resolution: view.pixel()[0],
        levels: levels.len(),
        tiles,
        copied: 0,
    })
}
