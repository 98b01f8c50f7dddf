//! What a stored scene's values were taken to mean.
//!
//! Names are evidence, and they change when a file is moved. So do the rules, from one release to the next. Neither may
//! send a stored scene to another theme, or change its colours or heights. Only a setting or a sidecar does that.

use terra_grid::Kind;

use crate::inspect::Header;
use crate::scene::{BandMapping, LoadedScene, Rescale, Settings, UntaggedFill};

/// The reason for a finding that only the precedent gives.
pub const AS_BEFORE: &str = "as when it was loaded";

#[derive(Clone, Copy)]
pub struct Precedent<'a> {
    pub scene: &'a LoadedScene,
    pub bond: Bond,
}

/// How much of a stored scene's meaning carries over to a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bond {
    /// It is the scene's own file, which keeps its kind, bands and heights.
    SameFile,
    /// A person has asked for the scene's own file to be read afresh. It keeps its kind, and so its theme.
    Reread,
    /// The precedent settles only what the file leaves in doubt.
    LaterVersion,
    /// It is the scene's own file, whose settings are being recovered from the ways in which it differs from the recipe.
    /// Only what no setting accounts for carries over: its fill.
    Recovering,
}

impl<'a> Precedent<'a> {
    pub fn kind(self) -> Kind {
        self.scene.description.kind
    }

    /// Whether the file is still to be of the scene's kind and index, without which nothing else carries over.
    pub fn applies_with(self, settings: &Settings) -> bool {
        settings.kind.is_none_or(|kind| kind == self.kind()) && settings.index == self.scene.description.settings.index
    }

    pub fn mapping(self) -> &'a BandMapping {
        &self.scene.recipe.band_mapping
    }

    /// Whether the scene's shown bands and transparency band must stay.
    pub fn binds_bands(self, header: &Header, settings: &Settings) -> bool {
        let before = &self.scene.description.settings;
        let may_be_relabelled = self.has_new_sidecars(header) && header.file.sidecars.aux_xml.is_some();
        let is_labelled = header.metadata.labels.values().any(|label| *label != Default::default());
        self.bond == Bond::SameFile
            && settings.bands == before.bands
            && settings.alpha == before.alpha
            && !(may_be_relabelled && is_labelled)
    }

    /// The scale and offset of the scene's heights, if this is its file and no other unit is given.
    pub fn heights(self, settings: &Settings) -> Option<[f64; 2]> {
        let is_unchanged =
            self.bond == Bond::SameFile && settings.height_unit == self.scene.description.settings.height_unit;
        self.scene.recipe.rescale.metres_from_values().filter(|_| is_unchanged)
    }

    /// The scene's untagged fill, if this is its file and these are the scale and offset that it has.
    pub fn fill(self, to_metres: [f64; 2], settings: &Settings) -> Option<UntaggedFill> {
        let Rescale::Heights { scale, offset, fill } = self.scene.recipe.rescale else { return None };
        let before = &self.scene.description.settings;
        let is_bound = match self.bond {
            Bond::SameFile => settings.nodata == before.nodata && settings.collar == before.collar,
            Bond::Recovering => true,
            Bond::Reread | Bond::LaterVersion => false,
        };
        (is_bound && to_metres == [scale, offset]).then_some(fill)
    }

    /// `None` if it says nothing of the file's kind and bands.
    pub fn unless_recovering(self) -> Option<Self> {
        Some(self).filter(|precedent| precedent.bond != Bond::Recovering)
    }

    pub fn has_new_sidecars(self, header: &Header) -> bool {
        self.scene.description.version.sidecar_stamp != header.version.sidecar_stamp
    }
}
