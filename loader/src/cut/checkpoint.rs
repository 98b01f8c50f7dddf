//! A cut in progress, as bytes. The job's name holds Terra's version, so no other version reads them.

use std::collections::HashMap;
use std::sync::Arc;

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use terra_grid::TileKey;
use terra_raster::{heights, lossless};
use terra_warehouse::Tile;

use super::Findings;
use super::node::Node;
use super::plate::Plate;
use super::tiles::Done;
use crate::Error;

#[derive(Serialize, Deserialize)]
struct Saved {
    node: Node,
    half: Option<(Vec<u8>, Option<Vec<u8>>)>,
    depth: u8,
    is_touched: bool,
    tiles: Vec<(TileKey, Option<SavedTile>)>,
}

type SavedTile = (Bytes, [Option<Bytes>; 4]);

pub fn encode(findings: Findings, done: &HashMap<Node, Arc<Done>>) -> Result<Vec<u8>, Error> {
    let half = |half: &Plate| {
        Ok::<_, Error>((lossless::encode(&half.picture)?, half.heights.as_ref().map(heights::encode).transpose()?))
    };
    let tile = |Tile { jpeg, mask, native, heights, reduced }| (jpeg, [mask, native, heights, reduced]);
    let mut saved = Vec::new();
    for (&node, done) in done {
        let tiles = done.tiles.iter().map(|(key, stored)| (*key, stored.clone().map(tile))).collect();
        saved.push(Saved {
            node,
            half: done.half.as_ref().map(half).transpose()?,
            depth: done.depth,
            is_touched: done.is_touched,
            tiles,
        });
    }
    // It can be tens of megabytes, so it must not be copied as it grows, or when the warehouse adds its heading.
    let state = (findings, saved);
    let bytes = postcard::experimental::serialized_size(&state)
        .and_then(|size| postcard::to_io(&state, Vec::with_capacity(size + 1024)));
    Ok(bytes.expect("these types all have a known length"))
}

/// `None` if the bytes cannot be read, which only means starting again.
pub fn decode(bytes: &[u8]) -> Option<(Findings, HashMap<Node, Arc<Done>>)> {
    let (findings, saved): (Findings, Vec<Saved>) = postcard::from_bytes(bytes).ok()?;
    let tile = |(jpeg, [mask, native, heights, reduced]): SavedTile| Tile { jpeg, mask, native, heights, reduced };
    let mut done = HashMap::new();
    for Saved { node, half, depth, is_touched, tiles } in saved {
        let half = half.map(|(picture, stored)| {
            Ok::<_, Error>(Plate {
                picture: lossless::decode(&picture)?,
                heights: stored.as_deref().map(heights::decode).transpose()?,
            })
        });
        let tiles = tiles.into_iter().map(|(key, saved)| (key, saved.map(tile))).collect();
        done.insert(node, Arc::new(Done { half: half.transpose().ok()?, depth, is_touched, tiles }));
    }
    Some((Findings { resumed: true, ..findings }, done))
}
