//! Decides whether a file with other content may take the place of the scene whose path or name it has.
//!
//! A corrected delivery may. Another day's flight may not, nor a file that was only half written.

use rayon::prelude::*;
use terra_warehouse::Snapshot;

use super::addition::{Candidate, Claim, Dating};
use super::outcome::Outcome;
use super::resemblance::{self, Ground, Resemblance, Subject};
use crate::context::Context;
use crate::plan::Guards;
use crate::report::{Error, Rejected, Rejection};
use crate::scene::{LoadedScene, MaskLocation};

enum Verdict {
    Proceed,
    /// It is a scene of its own, in the layer of the one that it might have replaced.
    Beside,
    /// It has nothing to do with that scene, or with its settings.
    Unrelated,
    /// That scene is an earlier flight, and the file is loaded elsewhere.
    PassOver,
    Reject(Rejection),
}

/// Gives the outcomes that go ahead.
pub fn judge_all(
    outcomes: Vec<Outcome>,
    guards: Guards,
    base: &Snapshot,
    context: &Context,
    rejects: &mut Vec<Rejected>,
) -> Result<Vec<Outcome>, Error> {
    let verdict_on = |outcome: &Outcome| match outcome {
        Outcome::Cut(candidate) => judge(candidate, guards, base, context),
        _ => Ok(Verdict::Proceed),
    };
    let verdicts: Vec<Verdict> = context.in_pool(|| outcomes.par_iter().map(verdict_on).collect::<Result<_, _>>())?;

    let mut kept = Vec::with_capacity(outcomes.len());
    for (mut outcome, verdict) in outcomes.into_iter().zip(verdicts) {
        if let Outcome::Cut(candidate) = &mut outcome {
            match verdict {
                Verdict::Proceed => {}
                Verdict::Beside => candidate.give_up_claim(),
                Verdict::Unrelated => candidate.forget_namesake(),
                Verdict::PassOver => continue,
                Verdict::Reject(cause) => {
                    rejects.push(Rejected::new(candidate.inspection.description.path(), cause));
                    continue;
                }
            }
        }
        kept.push(outcome);
    }
    Ok(kept)
}

fn judge(candidate: &Candidate, guards: Guards, base: &Snapshot, context: &Context) -> Result<Verdict, Error> {
    let Some(old) = &candidate.replaces else { return Ok(Verdict::Proceed) };
    if guards == Guards::Refuse && has_left_mask_behind(candidate, old) {
        return Ok(Verdict::Reject(Rejection::MaskLeftBehind { other: old.path().to_owned() }));
    }
    let dating = match &candidate.claim {
        Claim::Content => return Ok(Verdict::Proceed),
        Claim::FormerPath => {
            let subject = resemblance::to_stored(old, &candidate.inspection, base, context)?.subject;
            let is_correction = matches!(subject, Subject::Same | Subject::Similar);
            return Ok(if is_correction { Verdict::Proceed } else { Verdict::PassOver });
        }
        Claim::Path(_) if guards == Guards::Force => return Ok(Verdict::Proceed),
        Claim::Path(Dating::Known) if !resemblance::has_blank_parts(&candidate.inspection, context)? => {
            return Ok(Verdict::Proceed);
        }
        Claim::Path(dating) | Claim::Name { dating, .. } => *dating,
    };
    let Resemblance { subject, ground } = resemblance::to_stored(old, &candidate.inspection, base, context)?;
    let has_same_clip = candidate.inspection.recipe.clip == old.recipe.clip;

    if let Claim::Name { in_default_theme, .. } = &candidate.claim {
        if in_default_theme.is_some() && subject != Subject::Same {
            return Ok(across_themes(old, subject, ground, base));
        }
        if ground.is_complementary() && (has_same_clip || ground.barely_overlaps()) {
            return Ok(Verdict::Beside);
        }
        if ground.is_complementary() && guards == Guards::Refuse {
            return Ok(Verdict::Reject(Rejection::NamesakeCutOtherwise { other: old.path().to_owned() }));
        }
    }
    if guards == Guards::Force {
        return Ok(Verdict::Proceed);
    }
    // A person who gives a new cutline means to lose ground.
    if ground.loses_most() && has_same_clip {
        return Ok(Verdict::Reject(Rejection::LosesMostOfPicture { other: old.path().to_owned() }));
    }
    Ok(match (dating, subject) {
        (Dating::Assumed, Subject::Other) | (Dating::Contradicted, Subject::Other | Subject::Featureless) => {
            Verdict::Reject(Rejection::AnotherPicture { layer: old.description.layer.clone() })
        }
        _ => Verdict::Proceed,
    })
}

/// Deleting the mask beside a scene's file is a decision. Moving the file without it is an oversight.
fn has_left_mask_behind(candidate: &Candidate, old: &LoadedScene) -> bool {
    let had_mask_beside = old.recipe.band_mapping.mask.as_ref().is_some_and(|mask| *mask != MaskLocation::Inside);
    let new = &candidate.inspection;
    let has_mask =
        new.recipe.band_mapping.mask.is_some() || new.recipe.band_mapping.alpha != old.recipe.band_mapping.alpha;
    had_mask_beside && !has_mask && new.description.path() != old.path()
}

/// For a file that is not plainly a correction of its namesake, in a theme that the load does not name. If it is one all
/// the same, the default theme would publish it.
fn across_themes(namesake: &LoadedScene, subject: Subject, ground: Ground, base: &Snapshot) -> Verdict {
    let theme = &namesake.description.layer.theme;
    let hides_ground = namesake.description.settings.cutline.is_some() || namesake.recipe.band_mapping.mask.is_some();
    let may_be_correction = match subject {
        Subject::Same | Subject::Similar => true,
        Subject::Featureless => hides_ground,
        Subject::Other => false,
    };
    if may_be_correction || ground.loses_most() || base.is_private(theme) {
        Verdict::Reject(Rejection::NamesakeInOtherTheme { theme: theme.clone(), kind: namesake.description.kind })
    } else {
        Verdict::Unrelated
    }
}
