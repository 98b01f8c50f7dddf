//! `terra status`, which `terra init` also ends with.

use anyhow::Result;
use terra_grid::Bounds;
use terra_warehouse::{MirrorState, MirrorStatus, Status, ThemeSummary, Warehouse};

use crate::commands::text::{count, moment, size};
use crate::commands::{Context, Outcome};

pub fn report(warehouse: &Warehouse, context: &Context) -> Result<Outcome> {
    let status = warehouse.status()?;
    context.report(&status, || describe(&status, context))?;
    let healthy = status.mirrors.iter().all(|mirror| mirror.state == MirrorState::Ok);
    Ok(if healthy { Outcome::Done } else { Outcome::DoneWithFaults })
}

fn describe(status: &Status, context: &Context) -> String {
    let mut lines = vec![format!("Warehouse {}, after {}", context.warehouse, count(status.commit.number, "change"))];
    lines.push("\nMirrors".into());
    let width = status.mirrors.iter().map(|mirror| mirror.path.chars().count()).max().unwrap_or(0);
    lines.extend(status.mirrors.iter().map(|mirror| mirror_line(mirror, width)));
    let sharing: Vec<_> = status.mirrors.iter().filter(|mirror| !mirror.shares_disk_with.is_empty()).collect();
    if let [others @ .., last] = &sharing[..] {
        let others: Vec<_> = others.iter().map(|mirror| mirror.number.to_string()).collect();
        lines.push(format!(
            "  Mirrors {} and {} share a disk and would fail together. Move one with `terra mirror rebuild {1} --at DIR`.",
            others.join(", "),
            last.number
        ));
    }
    if !status.writable {
        lines.push("  Too few mirrors can be written: tiles are still served, but changes are refused.".into());
    }
    lines.push("\nThemes".into());
    lines.extend(status.themes.iter().map(theme_lines));
    if status.themes.is_empty() {
        lines.push("  None yet. Add imagery with `terra load PATH`.".into());
    }
    lines.join("\n")
}

fn mirror_line(mirror: &MirrorStatus, width: usize) -> String {
    let mut facts = vec![mirror.state.to_string()];
    facts.extend(mirror.lag.filter(|&lag| lag > 0).map(|lag| format!("{} behind", count(lag, "change"))));
    facts.extend(mirror.free_bytes.map(|free| format!("{} free", size(free))));
    if mirror.lag.is_some() {
        facts.push(mirror.last_scrub.map_or("not scrubbed yet".into(), |time| format!("scrubbed {}", moment(time))));
    }
    let detail = mirror.detail.as_ref().map(|detail| format!("\n     {detail}")).unwrap_or_default();
    format!("  {}  {:width$}  {}{detail}", mirror.number, mirror.path, facts.join(", "))
}

fn theme_lines(summary: &ThemeSummary) -> String {
    let theme = &summary.theme;
    let mut facts = Vec::from_iter((theme.name.as_str() != theme.kind.as_str()).then(|| theme.kind.to_string()));
    facts.extend(theme.private.then(|| "private".into()));
    facts.extend([count(summary.tiles, "tile"), size(summary.bytes), area(&summary.bounds)]);
    let mut text = format!("  {}: {}", theme.name, facts.join(", "));
    for vintage in &summary.vintages {
        let zones: Vec<_> = vintage.zones.iter().map(|zone| zone.zone.to_string()).collect();
        let zones = if zones.len() > 4 { count(zones.len(), "zone") } else { zones.join(" ") };
        text += &format!(
            "\n    {:10}  {}, {} in {zones}",
            vintage.vintage,
            count(vintage.scenes, "scene"),
            count(vintage.tiles, "tile")
        );
    }
    text
}

/// In the form that `--bbox` takes.
pub fn area(bounds: &Bounds) -> String {
    format!("bounds {:.5},{:.5},{:.5},{:.5}", bounds.west, bounds.south, bounds.east, bounds.north)
}
