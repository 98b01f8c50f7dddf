//! The separate stretches of imagery in each theme, so that a map can offer to jump to them.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use axum::Json;
use geo::InteriorPoint;
use serde::Serialize;
use terra_grid::{Bounds, Extent, Layer, Scale, Vintage};
use terra_warehouse::{SceneId, SceneQuery, VintageSummary};
use utoipa::ToSchema;

use crate::error::Result;
use crate::params::Params;
use crate::pool::Lane;
use crate::visit::{Chosen, Visit};

const MAX_AREAS: usize = 500;
/// About 100 m. Scenes that are closer than this are one area.
const GAP_DEGREES: f64 = 0.001;

#[derive(Serialize, ToSchema)]
pub struct Areas {
    areas: Vec<Area>,
}

#[derive(Clone, Serialize, ToSchema)]
struct Area {
    theme: String,
    bounds: [f64; 4],
    /// A point on the imagery.
    center: [f64; 2],
    scenes: usize,
    /// The finest native scale.
    scale: u8,
    vintages: Vec<String>,
}

/// The separate stretches of imagery, those with most scenes first
#[utoipa::path(get, path = "/api/areas", tag = "Catalog", params(("theme" = Option<String>, Query)),
    responses((status = 200, body = Areas)))]
pub async fn areas(visit: Visit, params: Params) -> Result<Json<Areas>> {
    let chosen = visit.choose_or_all(&params)?;
    let list = move |visit: &Visit| {
        let mut areas = Vec::new();
        for theme in chosen {
            areas.extend_from_slice(&theme.memo("areas", || areas_of(visit, &theme))?);
        }
        areas.sort_by_key(|area| Reverse(area.scenes));
        areas.truncate(MAX_AREAS);
        Ok(Json(Areas { areas }))
    };
    visit.work(Lane::Medium, list).await
}

struct Member {
    id: SceneId,
    scale: Scale,
    vintage: Vintage,
    centre: [f64; 2],
}

fn areas_of(visit: &Visit, theme: &Chosen) -> Result<Vec<Area>> {
    let mut boxes = Vec::new();
    for &VintageSummary { vintage, .. } in theme.vintages() {
        for (id, share) in theme.snapshot().shares(&Layer { theme: theme.name().clone(), vintage })? {
            let extent = share.bounds.unwrapped();
            boxes.push((extent, Member { id, scale: share.scale, vintage, centre: extent.centre() }));
        }
    }
    let mut groups = group(boxes);
    groups.sort_by_key(|(_, members)| Reverse(members.len()));
    groups.truncate(MAX_AREAS);

    let mut areas = Vec::new();
    for (extent, members) in groups {
        let [lon, lat] = extent.centre();
        let off_centre = |member: &Member| (member.centre[0] - lon).hypot(member.centre[1] - lat);
        let best = members.iter().min_by(|a, b| a.scale.cmp(&b.scale).then(off_centre(a).total_cmp(&off_centre(b))));
        let Some(best) = best else { continue };
        let scene = visit.scenes(SceneQuery { ids: Some(vec![best.id]), ..theme.query() }).next().transpose()?;
        let vintages: BTreeSet<Vintage> = members.iter().map(|member| member.vintage).collect();
        areas.push(Area {
            theme: theme.name().to_string(),
            bounds: Bounds::wrapping(&extent).into(),
            center: scene.and_then(|scene| scene.footprint.interior_point()).map_or(best.centre, Into::into),
            scenes: members.len(),
            scale: best.scale.get(),
            vintages: vintages.iter().map(Vintage::to_string).collect(),
        });
    }
    Ok(areas)
}

/// Gathers boxes that touch, in one sweep from west to east.
fn group<T>(mut boxes: Vec<(Extent, T)>) -> Vec<(Extent, Vec<T>)> {
    boxes.sort_by(|a, b| a.0.min_x.total_cmp(&b.0.min_x));
    let (mut open, mut passed) = (Vec::<(Extent, Vec<T>)>::new(), Vec::new());
    for (mut extent, member) in boxes {
        let (reach, mut members) = (extent.grown(GAP_DEGREES), vec![member]);
        passed.extend(open.extract_if(.., |(other, _)| other.max_x < reach.min_x));
        for (other, mut more) in open.extract_if(.., |(other, _)| other.intersects(&reach)) {
            extent = extent.union(&other);
            // Moving the shorter list keeps the whole sweep near linear.
            if more.len() > members.len() {
                std::mem::swap(&mut more, &mut members);
            }
            members.append(&mut more);
        }
        open.push((extent, members));
    }
    passed.append(&mut open);
    passed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scene_that_touches_two_areas_joins_them() {
        let unit = |x: f64, y: f64| (Extent { min_x: x, min_y: y, max_x: x + 1.0, max_y: y + 1.0 }, ());
        let sizes = |boxes| group(boxes).iter().map(|(_, members)| members.len()).collect::<Vec<_>>();
        assert_eq!(sizes(vec![unit(0.0, 0.0), unit(0.0, 1.5), unit(5.0, 0.0)]), [1, 1, 1]);
        assert_eq!(sizes(vec![unit(0.0, 0.0), unit(0.0, 1.5), unit(5.0, 0.0), unit(1.0, 0.7)]), [3, 1]);
    }
}
