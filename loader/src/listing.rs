//! Lists stored scenes. It reads only the catalog, so it needs none of their files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use terra_grid::{DatumGrids, Kind, Layer, Vintage};
use terra_mosaic::Selection;
use terra_warehouse::{Field, Placed, Scene, SceneId, SceneQuery, Snapshot};

use crate::report::Error;
use crate::scene::{Findings, LoadedScene, Settings};
use crate::selector::Selector;

/// The default lists every scene.
#[derive(Clone, Debug, Default)]
pub struct SceneFilter {
    /// If there are any, one of them must name the scene.
    pub selectors: Vec<PathBuf>,
    /// A longitude and latitude where the scene must have data.
    pub at: Option<[f64; 2]>,
    /// The scene must have all of these, among its fields or its [`ListedScene::facts`].
    pub wanted: Vec<Field>,
}

/// The names of the [`ListedScene::facts`], which the catalog has no index of.
const FACTS: [&str; 9] = ["id", "name", "theme", "vintage", "date", "kind", "crs", "credit", "placed"];

pub struct ListedScene<'a> {
    scene: LoadedScene,
    grids: &'a DatumGrids,
}

impl ListedScene<'_> {
    pub(crate) fn stored(&self) -> &LoadedScene {
        &self.scene
    }

    pub fn id(&self) -> SceneId {
        self.scene.id
    }

    pub fn name(&self) -> &str {
        &self.scene.description.name
    }

    /// The path or URL at which its file was last seen.
    pub fn source(&self) -> &Path {
        self.scene.path()
    }

    pub fn layer(&self) -> &Layer {
        &self.scene.description.layer
    }

    pub fn kind(&self) -> Kind {
        self.scene.description.kind
    }

    pub fn captured(&self) -> Option<Vintage> {
        self.scene.description.captured
    }

    /// The name or EPSG code of its coordinate system.
    pub fn crs(&self) -> &str {
        &self.scene.description.crs
    }

    pub fn resolution_m(&self) -> f64 {
        self.scene.description.resolution_m
    }

    pub fn is_balanced(&self) -> bool {
        self.scene.recipe.balance.is_some()
    }

    /// Width and height, in pixels.
    pub fn size(&self) -> [u32; 2] {
        let georeference = &self.scene.recipe.georeference;
        [georeference.width, georeference.height]
    }

    pub fn fields(&self) -> &BTreeMap<String, String> {
        &self.scene.description.fields
    }

    pub fn settings(&self) -> &Settings {
        &self.scene.description.settings
    }

    pub fn findings(&self) -> &Findings {
        &self.scene.description.findings
    }

    pub fn placed(&self) -> Placed {
        self.scene.description.placed
    }

    /// Its control points, as a `.points` file for QGIS. `None` if none place it.
    pub fn points_file(&self) -> Result<Option<String>, Error> {
        crate::points_file::of(&self.scene, self.grids)
    }

    /// The longitude and latitude of the whole picture's corners, clockwise from the first pixel's.
    pub fn corners(&self) -> Result<[[f64; 2]; 4], Error> {
        let [width, height] = self.size().map(f64::from);
        let mut corners = [[0.0, 0.0], [width, 0.0], [width, height], [0.0, height]];
        self.scene.recipe.georeference.transform(self.grids)?.to_lon_lat(&mut corners);
        Ok(corners)
    }

    /// What every scene has, in the form of fields.
    fn facts(&self) -> [Field; FACTS.len()] {
        let Layer { theme, vintage } = self.layer();
        let values = [
            self.id().to_string(),
            self.name().to_owned(),
            theme.to_string(),
            vintage.to_string(),
            self.captured().unwrap_or(*vintage).to_string(),
            self.kind().to_string(),
            self.crs().to_owned(),
            self.settings().attribution.clone().unwrap_or_default(),
            self.placed().as_str().to_owned(),
        ];
        std::array::from_fn(|index| Field::new(FACTS[index], &values[index]))
    }

    fn has(&self, wanted: &Field) -> bool {
        wanted.is_among(self.fields()) || self.facts().contains(wanted)
    }
}

/// What `describe` makes of each scene, in order of theme, vintage and name. Call this within the loader's pool.
pub fn list<T: Send>(
    base: &Snapshot,
    filter: &SceneFilter,
    grids: &DatumGrids,
    describe: impl Fn(&ListedScene) -> Result<T, Error> + Sync,
) -> Result<Vec<T>, Error> {
    let named = filter.selectors.iter().map(|text| Selector::parse(text, base));
    let mut selectors: Vec<Selector> = named.collect::<Result<_, _>>()?;
    if selectors.is_empty() {
        selectors.extend(base.themes().iter().map(Selector::whole_theme));
    }
    let list_one = |id: SceneId| {
        let is_selected = |scene: &Scene| selectors.iter().any(|selector| selector.names(scene));
        let Some(scene) = base.scene(id)?.filter(is_selected) else { return Ok(None) };
        let listed = ListedScene { scene: LoadedScene::read(base, scene)?, grids };
        if !filter.wanted.iter().all(|wanted| listed.has(wanted)) {
            return Ok(None);
        }
        let order = (listed.layer().clone(), listed.name().to_owned(), id);
        Ok(Some((order, describe(&listed)?)))
    };
    let candidates = Vec::from_iter(candidates(base, filter, &selectors)?);
    let listed = candidates.into_par_iter().map(list_one).filter_map(Result::transpose);
    let mut listed: Vec<_> = listed.collect::<Result<_, Error>>()?;
    listed.par_sort_unstable_by(|(first, _), (second, _)| first.cmp(second));
    Ok(listed.into_iter().map(|(_, described)| described).collect())
}

/// From whichever index is likely to give the fewest. With a point, every one has data there.
fn candidates(base: &Snapshot, filter: &SceneFilter, selectors: &[Selector]) -> Result<BTreeSet<SceneId>, Error> {
    let mut ids = BTreeSet::new();
    let fields: Vec<Field> = filter.wanted.iter().filter(|field| !FACTS.contains(&field.name())).cloned().collect();
    if let Some([lon, lat]) = filter.at {
        for summary in base.themes() {
            let theme = Selection::from(summary.theme.name.clone());
            let scenes = terra_mosaic::scenes_at(base, &theme, lon, lat)?;
            ids.extend(scenes.iter().map(|scene| scene.id));
        }
    } else if !fields.is_empty() {
        ids.extend(base.candidates(&SceneQuery { fields, ..SceneQuery::default() })?);
    } else {
        for selector in selectors {
            ids.extend(selector.candidates(base)?);
        }
    }
    Ok(ids)
}
