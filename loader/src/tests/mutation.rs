//! Damaged files are inspected and drawn. Each may be rejected, but none may cause a panic or an overflow.
//!
//! The seeds are the reader's: one for each format, codec and layout. `TERRA_FUZZ_ROUNDS` makes the run longer.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use terra_grid::{Scale, TileKey};

use crate::context::{Config, Context, Resources};
use crate::cut::{Compositor, CutScene, DirtyArea, ZoneScene};
use crate::find::{self, SceneFile};
use crate::inspect::{self, Header, RescaleChoice};
use crate::report::{Monitor, Rejection};
use crate::scene::{CollarMode, Rescale, Revision, Settings, Stretch};

const DEFAULT_ROUNDS: u64 = 25;
/// A damaged header can claim a vast picture whose blocks are all absent. Such a file is sound, and only slow to search.
const MAX_PIXELS: usize = 1 << 20;

/// Whether the scene has data in the tile at its centre.
fn inspect_and_draw(file: &SceneFile, settings: &Settings, context: &Context) -> Result<bool, Rejection> {
    let inspect::Opened::Scene(header) = Header::read(file, context)? else { return Ok(false) };
    if header.layout().rect().area() > MAX_PIXELS {
        return Ok(false);
    }
    let inspection = inspect::inspect(&header, settings, context)?;
    let rescale = match &inspection.recipe.rescale {
        RescaleChoice::Decided(rescale) => *rescale,
        RescaleChoice::NeedsStretch { quantiles, .. } => Rescale::Stretched(Stretch::fit(quantiles.clone())),
    };
    let recipe = Arc::new(inspection.recipe.clone_with_rescale(rescale));
    let revision = Revision { content_hash: None, description: Arc::new(inspection.description), recipe };

    let description = &revision.description;
    let scene = Arc::new(CutScene::added(&revision, inspection.decoded, context));
    let zone = description.footprint.zones[0];
    let Some(scene) = ZoneScene::new(&scene, zone, DirtyArea::Everything).unwrap() else { return Ok(false) };
    let Some(key) = central_tile(&scene, description.scale) else { return Ok(false) };
    let compositor = Compositor { context, base: None, kind: description.kind, key, scenes: &[Arc::new(scene)] };
    let mut composite = compositor.draw().unwrap();
    match composite.failures.pop() {
        Some((_, cause)) => Err(cause),
        None => Ok(composite.buffer.is_some()),
    }
}

fn central_tile(scene: &ZoneScene, scale: Scale) -> Option<TileKey> {
    let [easting, northing] = scene.extent.centre();
    TileKey::at(scale, scene.zone, easting, northing)
}

/// Changes a few bytes, most often in the header, or cuts the file short.
fn damage(bytes: &mut Vec<u8>, random: &mut fastrand::Rng) {
    for _ in 0..random.usize(1..4) {
        let reach = if random.bool() { bytes.len().min(600) } else { bytes.len() };
        let place = random.usize(..reach);
        match random.u8(..10) {
            0 => bytes.truncate(place + 1),
            1..4 => bytes[place] = [0, 0x7f, 0x80, 0xff][random.usize(..4)],
            4..7 => bytes[place] ^= 1 << random.u8(..8),
            _ => bytes[place] = random.u8(..),
        }
    }
}

fn copy_seeds(into: &Path) -> Vec<PathBuf> {
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../reader/seeds")).unwrap() {
        let seed = entry.unwrap().path();
        if seed.is_file() {
            fs::write(into.join(seed.file_name().unwrap()), fs::read(&seed).unwrap()).unwrap();
        }
    }
    vec![into.to_owned()]
}

#[test]
fn mutations_of_every_seed_are_rejected_or_drawn() {
    let rounds = std::env::var("TERRA_FUZZ_ROUNDS").map_or(DEFAULT_ROUNDS, |rounds| rounds.parse().unwrap());
    let folder = tempfile::tempdir().unwrap();
    let resources = Resources::new(&Config::default()).unwrap();
    let monitor = Monitor::default();
    let delivery = find::find(&copy_seeds(folder.path()), &resources.scratch).unwrap();
    let try_file = |file: &SceneFile, settings: &Settings| {
        resources.pool.install(|| inspect_and_draw(file, settings, &Context::new(&resources, &monitor)))
    };

    let mut drawn = 0;
    let mut rejected = 0;
    for file in &delivery.files {
        let path = file.source.path();
        let sound = try_file(file, &Settings::default());
        assert!(matches!(sound, Ok(true)), "{} is not drawn even undamaged: {sound:?}", path.display());

        let seed = fs::read(path).unwrap();
        for round in 0..rounds {
            let mut random = fastrand::Rng::with_seed(round ^ xxhash_rust::xxh3::xxh3_64(&seed));
            let mut bytes = seed.clone();
            damage(&mut bytes, &mut random);
            fs::write(path, bytes).unwrap();
            let collar = [CollarMode::Auto, CollarMode::Remove][random.usize(..2)];
            // Shown only if the test fails.
            println!("{}, round {round}", file.source.name());
            match try_file(file, &Settings { collar: Some(collar), ..Settings::default() }) {
                Ok(_) => drawn += 1,
                Err(_) => rejected += 1,
            }
        }
    }
    // Damage that always stopped at the header would test nothing beyond it.
    assert!(drawn > rejected / 10 && rejected > drawn / 10, "{drawn} drawn and {rejected} rejected");
}
