//! A folder of scenes with a warehouse, for one test.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::path::PathBuf;
use std::time::SystemTime;

use tempfile::TempDir;
use terra_grid::{Layer, Scale, TileKey};
use terra_raster::{Coverage, Picture, Rgba, png};
use terra_warehouse::{Scene, SceneQuery, Tile, Warehouse};

use crate::{Config, Error, Guards, LoadOptions, Loader, Monitor, SceneAction, Settings, Summary, Withdrawal};

/// The side of every scene, in pixels of one metre.
pub const SIDE: u32 = 100;
const WEST_M: f64 = 420_000.0;
const NORTH_M: f64 = 4_510_000.0;

pub struct Site {
    folder: TempDir,
    pub loader: Loader,
    pub warehouse: Warehouse,
    /// Under those of every load.
    settings: Settings,
}

impl Site {
    pub fn new() -> Self {
        Self::with_config(&Config::default())
    }

    pub fn with_config(config: &Config) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let warehouse = Warehouse::open_or_create(&folder.path().join("warehouse").as_path().into()).unwrap();
        Self { folder, loader: Loader::new(config).unwrap(), warehouse, settings: Settings::default() }
    }

    /// Every load names the vintage 2021, so that any picture may lie on any other.
    pub fn stacking() -> Self {
        Self { settings: dated("2021"), ..Self::new() }
    }

    /// Its folder is made.
    pub fn path(&self, name: &str) -> PathBuf {
        let path = self.folder.path().canonicalize().unwrap().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    /// Writes a PNG with its sidecars, so many metres east of the others. The seed decides its pixels.
    pub fn photo(&self, name: &str, east_m: f64, seed: u64) {
        self.write_photo(name, east_m, seed, |_, pixel| pixel);
    }

    /// The same picture as [`Self::photo`] gives, but brighter and with a strip painted over.
    pub fn retouched_photo(&self, name: &str, east_m: f64, seed: u64) {
        let retouch =
            |x, Rgba([red, green, blue, _])| if x > 70 { Rgba::grey(40) } else { Rgba::of(red + 30, green + 9, blue) };
        self.write_photo(name, east_m, seed, retouch);
    }

    /// The same picture as [`Self::photo`] gives, with some columns in one colour, or clear.
    pub fn painted_photo(&self, name: &str, east_m: f64, seed: u64, columns: Range<u32>, paint: Rgba) {
        self.write_photo(name, east_m, seed, |x, pixel| if columns.contains(&x) { paint } else { pixel });
    }

    /// A square of one colour.
    pub fn plain_photo(&self, name: &str, east_m: f64, side: u32, colour: Rgba) {
        self.write_picture(name, east_m, &Picture::from_fn(side, side, |_, _| colour));
    }

    fn write_photo(&self, name: &str, east_m: f64, seed: u64, alter: impl Fn(u32, Rgba) -> Rgba) {
        let mut random = fastrand::Rng::with_seed(seed);
        let picture =
            Picture::from_fn(SIDE, SIDE, |x, _| alter(x, Rgba::of(random.u8(60..200), random.u8(60..200), 90)));
        self.write_picture(name, east_m, &picture);
    }

    fn write_picture(&self, name: &str, east_m: f64, picture: &Picture) {
        let path = self.path(name);
        let encode = if picture.coverage() == Coverage::Full { png::encode_opaque } else { png::encode };
        fs::write(&path, encode(picture).unwrap()).unwrap();
        fs::write(path.with_extension("prj"), "EPSG:32612").unwrap();
        self.place(name, east_m);
    }

    /// Writes a photo's world file.
    pub fn place(&self, name: &str, east_m: f64) {
        self.place_with_pixel(name, east_m, 1.0);
    }

    pub fn place_with_pixel(&self, name: &str, east_m: f64, pixel_m: f64) {
        let first_x = WEST_M + east_m + pixel_m / 2.0;
        let first_y = NORTH_M - pixel_m / 2.0;
        let world_file = format!("{pixel_m} 0 0 -{pixel_m} {first_x} {first_y}");
        fs::write(self.path(name).with_extension("pgw"), world_file).unwrap();
    }

    /// Writes a mask beside a photo, which hides so many of its columns.
    pub fn mask(&self, name: &str, hidden_columns: u32) {
        let mask = Picture::from_fn(SIDE, SIDE, |x, _| if x < hidden_columns { Rgba::BLACK } else { Rgba::WHITE });
        fs::write(self.path(name).with_added_extension("msk"), png::encode_opaque(&mask).unwrap()).unwrap();
    }

    /// Copies a photo with its sidecars.
    pub fn copy(&self, from: &str, to: &str) {
        for extension in ["png", "pgw", "prj"] {
            fs::copy(self.path(from).with_extension(extension), self.path(to).with_extension(extension)).unwrap();
        }
    }

    /// Makes a file older than any other.
    pub fn backdate(&self, name: &str) {
        fs::File::open(self.path(name)).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    }

    pub fn rename(&self, from: &str, to: &str) {
        self.copy(from, to);
        fs::remove_file(self.path(from)).unwrap();
    }

    /// Settings with a cutline that keeps the western half of the westernmost photo.
    pub fn western_half(&self) -> Settings {
        let [west, east, south, north] = [WEST_M - 50.0, WEST_M + 50.0, NORTH_M - 200.0, NORTH_M + 50.0];
        let geojson = format!(
            r#"{{"type": "Polygon", "crs": {{"properties": {{"name": "EPSG:32612"}}}}, "coordinates":
                [[[{west}, {south}], [{east}, {south}], [{east}, {north}], [{west}, {north}], [{west}, {south}]]]}}"#
        );
        fs::write(self.path("cutline.geojson"), geojson).unwrap();
        Settings {
            cutline: Some(self.loader.read_cutline(&self.path("cutline.geojson")).unwrap()),
            ..Settings::default()
        }
    }

    pub fn try_load(&self, name: &str, options: &LoadOptions, monitor: &Monitor) -> Result<Summary, Error> {
        let options = LoadOptions { settings: options.settings.over(&self.settings), ..options.clone() };
        self.loader.load(&self.warehouse, self.loader.find(&[self.path(name)])?, &options, monitor)
    }

    pub fn load_with(&self, name: &str, settings: Settings) -> Summary {
        self.try_load(name, &LoadOptions { settings, ..LoadOptions::default() }, &Monitor::default()).unwrap()
    }

    pub fn load_privately(&self, name: &str, settings: Settings) -> Result<Summary, Error> {
        self.try_load(name, &LoadOptions { settings, private: true, ..LoadOptions::default() }, &Monitor::default())
    }

    pub fn private_themes(&self) -> Vec<String> {
        let snapshot = self.warehouse.snapshot();
        let private = snapshot.themes().iter().filter(|summary| summary.theme.private);
        private.map(|summary| summary.theme.name.to_string()).collect()
    }

    pub fn load(&self, name: &str) -> Summary {
        self.load_with(name, Settings::default())
    }

    pub fn try_plain_load(&self, name: &str) -> Result<Summary, Error> {
        self.try_load(name, &LoadOptions::default(), &Monitor::default())
    }

    pub fn force_load(&self, name: &str) -> Summary {
        let options = LoadOptions { guards: Guards::Force, ..LoadOptions::default() };
        self.try_load(name, &options, &Monitor::default()).unwrap()
    }

    pub fn try_dry_run(&self, name: &str) -> Result<Summary, Error> {
        let delivery = self.loader.find(&[self.path(name)]).unwrap();
        let base = self.warehouse.snapshot();
        let options = LoadOptions { settings: self.settings.clone(), ..LoadOptions::default() };
        self.loader.preview_load(Some(&base), delivery, &options, &Monitor::default())
    }

    pub fn dry_run(&self, name: &str) -> Summary {
        self.try_dry_run(name).unwrap()
    }

    pub fn withdraw(&self, name: &str) -> Result<Summary, Error> {
        let withdrawal = Withdrawal { selectors: vec![self.path(name)], ..Withdrawal::default() };
        self.loader.withdraw(&self.warehouse, &withdrawal, &Monitor::default())
    }

    /// In order of layer and path.
    pub fn scenes(&self) -> Vec<Scene> {
        let mut scenes = self.warehouse.snapshot().scenes(&SceneQuery::default()).unwrap();
        scenes.sort_by(|a, b| (&a.layer, &a.path).cmp(&(&b.layer, &b.path)));
        scenes
    }

    pub fn layers(&self) -> Vec<String> {
        self.scenes().iter().map(|scene| scene.layer.to_string()).collect()
    }

    pub fn tiles(&self) -> BTreeMap<(Layer, TileKey), Tile> {
        let snapshot = self.warehouse.snapshot();
        let mut tiles = BTreeMap::new();
        for Scene { layer, zones, .. } in self.scenes() {
            for scale in Scale::all() {
                for (square, _) in snapshot.squares(&layer, scale, zones[0]).unwrap() {
                    let segment = snapshot.segment_tiles(&layer, square).unwrap();
                    tiles.extend(segment.into_iter().map(|(key, tile)| ((layer.clone(), key), tile)));
                }
            }
        }
        tiles
    }

    /// The first layer's tile of one-metre pixels, which starts where the westernmost photo does.
    pub fn native_picture(&self) -> Picture {
        let Scene { layer, zones, .. } = self.scenes().remove(0);
        let key = TileKey::at(Scale::native(1.0).unwrap(), zones[0], WEST_M + 1.0, NORTH_M - 1.0).unwrap();
        let tile = self.warehouse.snapshot().tile(&layer, key).unwrap().unwrap();
        terra_tile::decode(&tile).unwrap().unwrap()
    }

    /// Asserts the colour so many metres east, halfway down the photos, to within JPEG's error.
    #[track_caller]
    pub fn assert_shows(&self, east_m: u32, colour: Rgba) {
        let shown = self.native_picture().get(east_m, SIDE / 2);
        assert!(shown.0.iter().zip(colour.0).all(|(shown, wanted)| shown.abs_diff(wanted) < 12), "it shows {shown:?}");
    }

    /// Asserts that the tiles are those of one load of these files into a new warehouse.
    #[track_caller]
    pub fn assert_is_fresh_load_of(&self, name: &str, settings: Settings) {
        let fresh = Self { settings: self.settings.clone(), ..Self::new() };
        fresh.load_with(self.path(name).to_str().unwrap(), settings);
        assert!(!fresh.tiles().is_empty() && self.tiles() == fresh.tiles(), "the tiles are not a fresh load's");
    }
}

pub fn actions(summary: &Summary) -> Vec<SceneAction> {
    summary.scenes.iter().map(|scene| scene.action).collect()
}

pub fn in_theme(theme: &str) -> Settings {
    Settings { theme: theme.parse().ok(), ..Settings::default() }
}

pub fn dated(vintage: &str) -> Settings {
    Settings { vintage: vintage.parse().ok(), ..Settings::default() }
}
