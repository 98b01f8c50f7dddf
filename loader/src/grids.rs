//! Datum grids for PROJ.
//!
//! PROJ publishes its grids as GeoTIFF, but the PROJ inside Terra has no TIFF reader, so that the binary needs no
//! library. It recognises a grid by its content, so each is given to it as NTv2 under the same name.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use crate::format::{self, Decoder, Metadata};
use crate::input::SourceFile;
use crate::{Error, Fault};

const MOST_NODES: usize = 1 << 26;

/// The grids stay usable for as long as this lives.
pub struct Grids(#[expect(dead_code, reason = "it is removed when dropped")] tempfile::TempDir);

impl Grids {
    /// Call this once, before any coordinate system is read.
    pub fn install(folder: &Path) -> Result<Self, Error> {
        let failed = |path: &Path, fault| Error::File { path: path.to_owned(), fault };
        let list = || Ok((tempfile::tempdir()?, folder.canonicalize()?.read_dir()?.collect::<Result<Vec<_>, _>>()?));
        let (copies, entries) = list().map_err(|fault| failed(folder, fault))?;
        terra_grid::use_grids(copies.path());
        entries.par_iter().try_for_each(|entry| {
            offer(&entry.path(), &copies.path().join(entry.file_name())).map_err(|fault| failed(&entry.path(), fault))
        })?;
        Ok(Self(copies))
    }
}

fn offer(grid: &Path, copy: &Path) -> Result<(), Fault> {
    match grid.extension().and_then(|extension| extension.to_str()) {
        Some("tif") => {}
        Some("db" | "ini") => return Ok(()),
        _ => return Ok(std::os::unix::fs::symlink(grid, copy)?),
    }
    let parts = format::tiff_pictures(&Arc::new(SourceFile::open(grid)?))?;
    let tag = |name: &str| parts.first().and_then(|(_, metadata)| metadata.tags.get(name)).map(String::as_str);
    // Geoids and velocity grids play no part in placing a picture, and NTv2 cannot hold NADCON5's.
    if tag("TYPE") != Some("HORIZONTAL_OFFSET")
        || tag("interpolation_method").is_some_and(|method| method != "bilinear")
    {
        return Ok(());
    }
    let mut bytes = Vec::new();
    records(
        &mut bytes,
        [("NUM_OREC", 11u64), ("NUM_SREC", 11), ("NUM_FILE", parts.len() as u64)]
            .map(|(name, count)| (name, count.to_le_bytes())),
    );
    records(
        &mut bytes,
        [("GS_TYPE", "SECONDS"), ("VERSION", ""), ("SYSTEM_F", ""), ("SYSTEM_T", "")]
            .map(|(name, value)| (name, word(value))),
    );
    records(&mut bytes, ["MAJOR_F", "MINOR_F", "MAJOR_T", "MINOR_T"].map(|name| (name, [0; 8])));
    parts.iter().try_for_each(|(decoder, metadata)| subgrid(&mut bytes, &**decoder, metadata))?;
    std::fs::write(copy, bytes).map_err(Fault::scratch)
}

/// NTv2 counts in seconds of arc, with longitude positive westward, from the south-east corner.
fn subgrid(bytes: &mut Vec<u8>, decoder: &dyn Decoder, metadata: &Metadata) -> Result<(), Fault> {
    let layout = decoder.layout();
    let (affine, count) = (metadata.affine.ok_or(Fault::MissingPosition)?, layout.rect().area());
    if layout.bands < 2 || count > MOST_NODES {
        return Err(Fault::corrupt("it is not a grid of latitude and longitude offsets"));
    }
    let ([west, north], [east, south]) =
        (affine.apply([0.5, 0.5]), affine.apply([layout.width, layout.height].map(|side| f64::from(side) - 0.5)));
    let name = |tag: &str| word(metadata.tags.get(tag).map_or(tag, String::as_str));
    records(
        bytes,
        [
            ("SUB_NAME", name("grid_name")),
            ("PARENT", name("parent_grid_name")),
            ("CREATED", word("")),
            ("UPDATED", word("")),
        ],
    );
    let limits = [
        ("S_LAT", south),
        ("N_LAT", north),
        ("E_LONG", -east),
        ("W_LONG", -west),
        ("LAT_INC", -affine.0[5]),
        ("LONG_INC", affine.0[1]),
    ];
    records(bytes, limits.map(|(name, degrees)| (name, (degrees * 3600.0).to_le_bytes())));
    records(bytes, [("GS_COUNT", (count as u64).to_le_bytes())]);

    let mut nodes = vec![[0f32; 4]; count];
    for (column, row) in layout.rect().cells(layout.block.0, layout.block.1) {
        decoder.read(layout.block_at(column as u32 * layout.block.0, row as u32 * layout.block.1), &mut |slab| {
            for (x, y) in slab.rect.cells(1, 1) {
                let row = &slab.bytes[(y - slab.rect.y) as usize * slab.stride..];
                let [north, east] = [0, 1]
                    .map(|band| layout.sample.value(row, (x - slab.rect.x) as usize * layout.bands + band) as f32);
                nodes[count - 1 - (y * i64::from(layout.width) + x) as usize] = [north, -east, 0.0, 0.0];
            }
            Ok(())
        })?;
    }
    bytes.extend_from_slice(bytemuck::cast_slice(&nodes));
    Ok(())
}

fn records<const COUNT: usize>(bytes: &mut Vec<u8>, fields: [(&str, [u8; 8]); COUNT]) {
    bytes.extend(fields.into_iter().flat_map(|(name, value)| [word(name), value]).flatten());
}

fn word(text: &str) -> [u8; 8] {
    std::array::from_fn(|index| text.as_bytes().get(index).copied().unwrap_or(b' '))
}
