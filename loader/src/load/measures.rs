//! The scenes of a theme of values measure one quantity, in one unit.

use std::collections::BTreeMap;

use terra_grid::ThemeName;
use terra_warehouse::{Measure, Snapshot};

use super::addition::Candidate;
use crate::report::{Rejected, Rejection};

/// Rejects the candidates that differ from their theme. One that is new, or whose every scene is being replaced, takes
/// the quantity and the unit of most of its candidates.
pub fn reject(candidates: &mut Vec<Candidate>, base: Option<&Snapshot>, rejects: &mut Vec<Rejected>) {
    let mut by_theme: BTreeMap<&ThemeName, Vec<&Candidate>> = BTreeMap::new();
    for candidate in candidates.iter().filter(|candidate| measure_of(candidate).is_some()) {
        by_theme.entry(theme_of(candidate)).or_default().push(candidate);
    }
    let held: BTreeMap<ThemeName, Held> =
        by_theme.into_iter().map(|(theme, own)| (theme.clone(), Held::by(theme, &own, base))).collect();

    candidates.retain(|candidate| {
        let theme = theme_of(candidate);
        let cause = measure_of(candidate).and_then(|measure| held[theme].objection_to(measure, theme));
        let Some(cause) = cause else { return true };
        rejects.push(Rejected::new(candidate.inspection.description.path(), cause));
        false
    });
}

/// What a theme holds.
struct Held {
    quantity: Option<String>,
    unit: Option<String>,
}

impl Held {
    fn by(theme: &ThemeName, candidates: &[&Candidate], base: Option<&Snapshot>) -> Self {
        let replaced = candidates.iter().flat_map(|candidate| &candidate.replaces);
        let replaced_count = replaced.filter(|old| old.description.layer.theme == *theme).count() as u64;
        let stored = base.and_then(|base| base.theme(theme)).filter(|stored| stored.scene_count() > replaced_count);
        let stored = stored.and_then(|stored| stored.measure.clone());

        let measures = || candidates.iter().filter_map(|candidate| measure_of(candidate));
        let new_quantity = commonest(measures().filter_map(|measure| measure.quantity.clone()));
        match stored {
            Some(Measure { quantity, unit, .. }) => Self { quantity: quantity.or(new_quantity), unit },
            None => {
                let of_quantity = measures().filter(|measure| !are_two(&measure.quantity, &new_quantity));
                let unit = commonest(of_quantity.map(|measure| measure.unit.clone())).flatten();
                Self { quantity: new_quantity, unit }
            }
        }
    }

    /// A scene that names no quantity may be of any. One that names no unit must not borrow the theme's.
    fn objection_to(&self, measure: &Measure, theme: &ThemeName) -> Option<Rejection> {
        let theme = theme.clone();
        if are_two(&measure.quantity, &self.quantity) {
            return Some(Rejection::OtherQuantity {
                found: measure.quantity.clone()?,
                theme,
                held: self.quantity.clone()?,
            });
        }
        (measure.unit != self.unit).then(|| Rejection::OtherUnit {
            found: measure.unit.clone(),
            theme,
            held: self.unit.clone(),
        })
    }
}

fn are_two(quantity: &Option<String>, other: &Option<String>) -> bool {
    quantity.is_some() && other.is_some() && quantity != other
}

/// In a tie, the greatest.
fn commonest<T: Ord>(items: impl Iterator<Item = T>) -> Option<T> {
    let mut counts: BTreeMap<T, usize> = BTreeMap::new();
    for item in items {
        *counts.entry(item).or_default() += 1;
    }
    counts.into_iter().max_by_key(|(_, count)| *count).map(|(item, _)| item)
}

fn theme_of(candidate: &Candidate) -> &ThemeName {
    &candidate.inspection.description.layer.theme
}

fn measure_of(candidate: &Candidate) -> Option<&Measure> {
    candidate.inspection.description.measure.as_ref()
}
