//! Finds the stored scenes that a new file may be another version of, by their ground and in any theme.

use terra_grid::Vintage;
use terra_warehouse::{SceneQuery, Snapshot};

use super::flights::DateMatch;
use super::{scans, scope};
use crate::inspect::Header;
use crate::inspect::product::is_surface_model;
use crate::report::Error;
use crate::scene::{Description, LoadedScene, Settings};

#[derive(Default)]
pub struct OtherVersions {
    /// They have its name and its corners, from another folder. It may be a correction of theirs.
    pub namesakes: Vec<LoadedScene>,
    /// They lie on its ground and have replaced earlier files, of which it may be one.
    pub corrections: Vec<LoadedScene>,
}

/// `as_new` is the file as it would be loaded if it had no other version.
pub fn find(
    header: &Header,
    as_new: &Description,
    given: &Settings,
    base: &Snapshot,
    today: Vintage,
) -> Result<OtherVersions, Error> {
    let mut found = OtherVersions::default();
    for scene in base.scenes(&SceneQuery { bounds: Some(as_new.footprint.bounds), ..SceneQuery::default() })? {
        let has_name = are_one_name(&scene.name, &as_new.name) && scene.path != as_new.path();
        if !has_name && !LoadedScene::has_superseded_any(&scene) {
            continue;
        }
        let scene = LoadedScene::read(base, scene)?;
        let georeference = &scene.recipe.georeference;
        let is_in_scope = scope::includes(given, &scene);
        let would_publish = base.is_private(&scene.description.layer.theme) && !base.is_private(&as_new.layer.theme);
        if (is_in_scope || would_publish) && georeference.holds_centre_of(header.layout().rect(), header.file_position)
        {
            found.corrections.push(scene.clone());
        }
        if has_name
            && is_in_scope
            && georeference.has_corners_of(header.layout().rect(), header.file_position)
            && (!georeference.is_of_scan() || scans::may_be_namesakes(&scene.description, as_new))
            && is_same_product(&scene.description, as_new)
            // Every year's delivery has the same tile names.
            && DateMatch::of(as_new.layer.vintage, &scene.description, today) != DateMatch::Other
        {
            found.namesakes.push(scene);
        }
    }
    Ok(found)
}

/// `a.tif` may come back as `a.TIF` or `a.tiff`, but `a.jpg` is another file.
fn are_one_name(one: &str, other: &str) -> bool {
    let (stem, extension) = one.rsplit_once('.').unwrap_or((one, ""));
    let (other_stem, other_extension) = other.rsplit_once('.').unwrap_or((other, ""));
    let format_of = |extension: &str| extension.to_ascii_lowercase().replace("tiff", "tif").replace("jpeg", "jpg");
    stem == other_stem && format_of(extension) == format_of(other_extension)
}

/// A private original and its public, redacted twin often share a name. A new file may be a version of either.
pub fn private_beside_public<'a>(namesakes: &'a [LoadedScene], base: &Snapshot) -> Option<&'a LoadedScene> {
    let (private, public): (Vec<_>, Vec<_>) =
        namesakes.iter().partition(|scene| base.is_private(&scene.description.layer.theme));
    private.into_iter().find(|original| public.iter().any(|twin| twin.content_hash != original.content_hash))
}

/// A load that names no theme is about the default theme's file of that name, if there is one. The others may be its
/// infrared twin, say.
pub fn meant_by_load(namesakes: Vec<LoadedScene>) -> Vec<LoadedScene> {
    preferring(namesakes, scope::is_in_default_theme)
}

/// If any are preferred, those and the other scenes of their files.
pub fn preferring(mut namesakes: Vec<LoadedScene>, is_preferred: impl Fn(&Description) -> bool) -> Vec<LoadedScene> {
    let preferred = namesakes.iter().filter(|scene| is_preferred(&scene.description));
    let contents: Vec<_> = preferred.map(|scene| scene.content_hash.clone()).collect();
    namesakes.retain(|scene| contents.is_empty() || contents.contains(&scene.content_hash));
    namesakes
}

/// A photo, a terrain model and a surface model of one tile often share its name.
pub fn is_same_product(stored: &Description, new: &Description) -> bool {
    let is_kind_given = stored.settings.kind.is_some() || stored.settings.index.is_some();
    let [old_quantity, new_quantity] = [stored, new].map(|scene| scene.measure.as_ref()?.quantity.as_deref());
    (stored.kind == new.kind || is_kind_given)
        && old_quantity.zip(new_quantity).is_none_or(|(old, new)| old == new)
        && is_surface_model(stored.path()) == is_surface_model(new.path())
}
