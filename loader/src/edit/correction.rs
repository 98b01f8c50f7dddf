//! What a person wants changed about a stored scene.

use std::collections::{BTreeMap, BTreeSet};

use crate::report::SettingName;
use crate::scene::{Settings, Shift, change_fields};

/// Dropping the first two could show what was hidden, and the last leave a scan with no place. Only naming them does that.
const KEPT_BY_RESET: [SettingName; 3] = [SettingName::Theme, SettingName::Cutline, SettingName::Rough];

/// Whatever it does not name stays as it is. It first drops, then sets, and last shifts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Correction {
    /// Drops the fields, and every setting but the theme, the cutline and a rough centre.
    pub resets: bool,
    pub unset: BTreeSet<SettingName>,
    pub settings: Settings,
    /// An empty value drops a field.
    pub fields: BTreeMap<String, String>,
    /// From where the scene is now. A shift in `settings` is from where its file puts it.
    pub added_shift: Option<Shift>,
    /// Puts the scene over the others of its layer.
    pub goes_on_top: bool,
}

impl Correction {
    pub(super) fn drops(&self, setting: SettingName) -> bool {
        self.unset.contains(&setting) || self.resets && !KEPT_BY_RESET.contains(&setting)
    }

    pub(crate) fn settings_after(&self, before: &Settings) -> Settings {
        let mut kept = before.clone();
        for setting in SettingName::ALL.into_iter().filter(|setting| self.drops(*setting)) {
            kept.unset(setting);
        }
        kept.drop_position_replaced_by(&self.settings);
        kept.drop_reading_replaced_by(&self.settings);
        let mut settings = self.settings.over(&kept);
        if self.added_shift.is_some() || self.settings.shift.is_some() {
            let total = settings.shift.unwrap_or_default() + self.added_shift.unwrap_or_default();
            settings.shift = Some(total).filter(|total| !total.is_zero());
        }
        settings
    }

    pub(super) fn fields_after(&self, before: &BTreeMap<String, String>) -> BTreeMap<String, String> {
        let mut fields = if self.resets { BTreeMap::new() } else { before.clone() };
        change_fields(&mut fields, &self.fields);
        fields
    }
}
