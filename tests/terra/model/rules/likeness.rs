//! How much of a scene's picture a new version keeps, and whether Terra has enough of both to tell.

use crate::model::ground::Place;
use crate::model::inbox::Inbox;
use crate::model::record::{Fidelity, Record, Scene};

const SAMPLES_A_SIDE: u32 = 20;
/// Terra keeps both if each has a tenth of its data to itself, and it goes by a sample.
const MAY_BE_A_TENTH: f64 = 0.04;
/// With other cutlines, it keeps both only if they share less than a tenth.
const MAY_BE_NINE_TENTHS: f64 = 0.8;

/// Whether there is enough of both pictures for any comparison to get them right.
pub fn is_plain_to_see(old: &Scene, new: &Scene, record: &Record, inbox: &Inbox) -> bool {
    is_whole(old, record, inbox) && [old, new].iter().all(|scene| scene.source.is_opaque() && scene.cutline.is_none())
}

/// Whether all of a stored scene's picture is to be had, from its file or from its tiles.
pub fn is_whole(scene: &Scene, record: &Record, inbox: &Inbox) -> bool {
    let is_alone = record.scenes.iter().filter(|other| other.is_beside(scene)).count() == 1;
    !scene.has_gone(inbox) || (is_alone && scene.fidelity != Fidelity::Holed)
}

/// Whether two files of one name may be taken for the two sides of a county line.
pub fn may_both_stay(old: &Scene, new: &Scene) -> bool {
    let min_lost = if old.cutline == new.cutline { MAY_BE_A_TENTH } else { MAY_BE_NINE_TENTHS };
    share_lost(old, new) > min_lost && share_lost(new, old) > MAY_BE_A_TENTH
}

/// The share of one scene's data that lies where another has none.
pub fn share_lost(old: &Scene, new: &Scene) -> f64 {
    share_where(old, |at| new.tint_at(at).is_none())
}

/// The share of one scene's data that lies where any of some others has data.
pub fn share_covered(scene: &Scene, others: &[Scene]) -> f64 {
    share_where(scene, |at| others.iter().any(|other| other.tint_at(at).is_some()))
}

fn share_where(scene: &Scene, test: impl Fn(Place) -> bool) -> f64 {
    let centre =
        |cell: u32| scene.source.area().cell_centre(cell % SAMPLES_A_SIDE, cell / SAMPLES_A_SIDE, SAMPLES_A_SIDE);
    let with_data: Vec<_> = (0..SAMPLES_A_SIDE.pow(2)).map(centre).filter(|at| scene.tint_at(*at).is_some()).collect();
    with_data.iter().filter(|at| test(**at)).count() as f64 / with_data.len().max(1) as f64
}
