//! Checks over HTTP that nothing private, cut away, replaced or withdrawn is served, and that the rest is.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::io::Cursor;

use anyhow::{Result, bail, ensure};
use serde_json::Value;
use terra_grid::TILE_PIXELS;
use terra_raster::{Picture, Pixel, Rgba};

use super::pixels::stray_patch;
use crate::harness::Server;
use crate::model::ground::{Area, tiles};
use crate::model::record::{Fidelity, Layer, Record, Scene, Theme};
use crate::model::tally::Tally;

const UNAUTHORIZED: u16 = 401;
const NOT_FOUND: u16 = 404;
const UNAVAILABLE: u16 = 503;
/// Where a scene must show, this many pixels a side are looked at.
const SAMPLES_A_SIDE: u32 = 10;
/// A scene must show wherever it has data this far in every direction.
const EDGE_M: f64 = 3.0;

pub struct Token {
    pub secret: String,
    pub theme: Theme,
    pub is_revoked: bool,
}

/// Asks a server for everything: with no token, with a revoked one, and with a good one.
#[derive(Default)]
pub struct Visitor {
    /// By name.
    pub tokens: BTreeMap<String, Token>,
    /// All that have ever had a scene.
    layers: BTreeSet<Layer>,
    /// The hashes of the tiles that were found right, with their scenes.
    passed: HashSet<u64>,
    hasher: RandomState,
}

pub struct Visit<'a> {
    pub server: &'a Server,
    pub record: &'a Record,
    /// Without a sound mirror, a server may answer 503 or leave things out. It may still show nothing wrong.
    pub must_answer: bool,
}

impl Visitor {
    pub fn check(&mut self, server: &Server, record: &Record, must_answer: bool, tally: &mut Tally) -> Result<()> {
        let visit = Visit { server, record, must_answer };
        self.layers.extend(record.layers());
        visit.check_listing("/api/themes", "themes", "name")?;
        visit.check_listing("/stac/search?limit=100", "features", "collection")?;

        for token in self.tokens.values().filter(|token| token.is_revoked) {
            for tile in tiles() {
                let path = format!("/tiles/{}/{tile}.png?token={}", token.theme, token.secret);
                visit.check_denied(&path, UNAUTHORIZED, tally)?;
            }
        }
        for layer in self.layers.clone() {
            let mut query = String::new();
            if record.private.contains(layer.theme) {
                let good_tokens = || self.tokens.values().filter(|token| !token.is_revoked);
                let for_others = good_tokens().filter(|token| token.theme != layer.theme);
                for query in for_others.map(|token| format!("?token={}", token.secret)).chain([String::new()]) {
                    for tile in tiles() {
                        visit.check_denied(&format!("/tiles/{layer}/{tile}.png{query}"), NOT_FOUND, tally)?;
                    }
                }
                let Some(token) = good_tokens().find(|token| token.theme == layer.theme) else { continue };
                query = format!("?token={}", token.secret);
            }
            for tile in tiles() {
                let path = format!("/tiles/{layer}/{tile}.png{query}");
                if let Err(fault) = self.check_tile(&visit, &path, Area::of_tile(tile), layer) {
                    bail!("{path} {fault}");
                }
                tally.tiles_requested += 1;
            }
        }
        Ok(())
    }

    fn check_tile(&mut self, visit: &Visit, path: &str, area: Area, layer: Layer) -> Result<()> {
        let scenes = visit.record.in_layer(layer);
        let reply = visit.server.get(path);
        let hash = self.hasher.hash_one((path, &reply.body, &scenes, visit.must_answer));
        if self.passed.contains(&hash) {
            return Ok(());
        }
        let picture = match reply.status {
            200 => decode(&reply.body)?,
            NOT_FOUND => Picture::empty(TILE_PIXELS, TILE_PIXELS),
            UNAVAILABLE if !visit.must_answer => return Ok(()),
            status => bail!("is answered with {status}"),
        };
        if let Some(place) = stray_patch(&picture, area, &scenes) {
            bail!("shows what was cut away, replaced or withdrawn at {place:?}");
        }
        if visit.must_answer {
            check_no_gap(&picture, area, &scenes)?;
        }
        self.passed.insert(hash);
        Ok(())
    }
}

impl Visit<'_> {
    /// The reply has a list of `items`, which each give their theme in `field`.
    fn check_listing(&self, path: &str, items: &str, field: &str) -> Result<()> {
        let reply = self.server.get(path);
        if reply.status == UNAVAILABLE && !self.must_answer {
            return Ok(());
        }
        ensure!(reply.status == 200, "{path} is answered with {}", reply.status);
        let listing: Value = serde_json::from_slice(&reply.body)?;
        let listed: BTreeSet<&str> =
            listing[items].as_array().unwrap().iter().filter_map(|item| item[field].as_str()).collect();
        ensure!(
            listed.iter().all(|theme| !self.record.private.contains(theme)),
            "{path} lists a private theme: {listed:?}"
        );

        let public = self.record.scenes.iter().filter(|scene| !self.record.is_private(scene));
        let public: BTreeSet<&str> = public.map(|scene| scene.layer.theme).collect();
        ensure!(!self.must_answer || listed == public, "{path} lists {listed:?}");
        Ok(())
    }

    fn check_denied(&self, path: &str, denial: u16, tally: &mut Tally) -> Result<()> {
        let status = self.server.get(path).status;
        ensure!(status == denial || (status == UNAVAILABLE && !self.must_answer), "{path} is answered with {status}");
        tally.tiles_denied += 1;
        Ok(())
    }
}

fn check_no_gap(picture: &Picture, area: Area, scenes: &[&Scene]) -> Result<()> {
    let stride = TILE_PIXELS / SAMPLES_A_SIDE;
    for sample in 0..SAMPLES_A_SIDE.pow(2) {
        let column = sample % SAMPLES_A_SIDE * stride + stride / 2;
        let row = sample / SAMPLES_A_SIDE * stride + stride / 2;
        let place = area.cell_centre(column, row, TILE_PIXELS);
        let around = Area { west: place.east, north: place.south, side: 0.0 }.grown(2.0 * EDGE_M);
        let must_show = |scene: &&Scene| {
            scene.fidelity != Fidelity::Holed
                && (0..4).all(|corner| scene.tint_at(around.cell_centre(corner % 2, corner / 2, 2)).is_some())
        };
        ensure!(!picture.get(column, row).is_empty() || !scenes.iter().any(must_show), "has a gap at {place:?}");
    }
    Ok(())
}

fn decode(png: &[u8]) -> Result<Picture> {
    let mut decoder = png::Decoder::new(Cursor::new(png));
    decoder.set_transformations(png::Transformations::ALPHA);
    let mut reader = decoder.read_info()?;
    let mut samples = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut samples)?;
    ensure!(frame.color_type == png::ColorType::Rgba, "is a PNG of {:?}", frame.color_type);
    Ok(Picture::new(frame.width, frame.height, samples.as_chunks().0.iter().copied().map(Rgba).collect()))
}
