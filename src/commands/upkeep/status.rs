//! `terra status`, which `terra init` also ends with.

use anyhow::Result;
use terra_grid::Bounds;
use terra_warehouse::{MirrorState, MirrorStatus, Status, ThemeSummary, VintageSummary, Warehouse};

use crate::commands::text::{count, moment, size};
use crate::commands::{Context, Outcome, advice};

/// A vintage in more zones than this shows only how many.
const MAX_ZONES_NAMED: usize = 4;

pub fn report(warehouse: &Warehouse, context: &Context) -> Result<Outcome> {
    let status = warehouse.status()?;
    context.report(&status, || describe(&status, context))?;
    let healthy = status.mirrors.iter().all(|mirror| mirror.state == MirrorState::Ok);
    Ok(if healthy { Outcome::Done } else { Outcome::DoneWithFaults })
}

fn describe(status: &Status, context: &Context) -> String {
    let mut lines = vec![format!("Warehouse {}, after {}", context.warehouse, count(status.commit.number, "change"))];
    lines.push("\nMirrors".into());
    let path_width = status.mirrors.iter().map(|mirror| mirror.path.chars().count()).max().unwrap_or(0);
    lines.extend(status.mirrors.iter().map(|mirror| describe_mirror(mirror, path_width)));
    lines.extend(shared_disk_warning(&status.mirrors));
    if !status.writable {
        lines.push("  Too few mirrors can be written: tiles are still served, but changes are refused.".into());
    }
    lines.push("\nThemes".into());
    lines.extend(status.themes.iter().map(describe_theme));
    if status.themes.is_empty() {
        lines.push("  None yet. Add imagery with `terra load PATH`.".into());
    }
    lines.join("\n")
}

fn describe_mirror(mirror: &MirrorStatus, path_width: usize) -> String {
    let mut facts = vec![mirror.state.to_string()];
    if let Some(lag @ 1..) = mirror.lag {
        facts.push(format!("{} behind", count(lag, "change")));
    }
    if let Some(free_bytes) = mirror.free_bytes {
        facts.push(format!("{} free", size(free_bytes)));
    }
    let has_head = mirror.lag.is_some();
    if has_head {
        facts.push(match mirror.last_scrub {
            Some(time) => format!("scrubbed {}", moment(time)),
            None => "not scrubbed yet".into(),
        });
    }
    let mut text = format!("  {}  {:path_width$}  {}", mirror.number, mirror.path, facts.join(", "));
    if let Some(advice) = advice::warehouse::mirror(mirror) {
        text += &format!("\n     {advice}");
    }
    text
}

fn shared_disk_warning(mirrors: &[MirrorStatus]) -> Option<String> {
    let sharing = mirrors.iter().filter(|mirror| !mirror.shares_disk_with.is_empty());
    let mut numbers: Vec<_> = sharing.map(|mirror| mirror.number.to_string()).collect();
    let last = numbers.pop()?;
    Some(format!(
        "  Mirrors {} and {last} share a disk and would fail together. \
         Move one with `terra mirror rebuild {last} --at DIR`.",
        numbers.join(", ")
    ))
}

fn describe_theme(summary: &ThemeSummary) -> String {
    let theme = &summary.theme;
    let mut facts = Vec::new();
    if theme.name.as_str() != theme.kind.as_str() {
        facts.push(theme.kind.to_string());
    }
    if theme.private {
        facts.push("private".into());
    }
    facts.extend([count(summary.tiles, "tile"), size(summary.bytes), area(&summary.bounds)]);
    let mut lines = vec![format!("  {}: {}", theme.name, facts.join(", "))];
    lines.extend(summary.vintages.iter().map(describe_vintage));
    lines.join("\n")
}

fn describe_vintage(summary: &VintageSummary) -> String {
    let names: Vec<_> = summary.zones.iter().map(|zone| zone.zone.to_string()).collect();
    let zones = if names.len() > MAX_ZONES_NAMED { count(names.len(), "zone") } else { names.join(" ") };
    let scenes = count(summary.scenes, "scene");
    let tiles = count(summary.tiles, "tile");
    format!("    {:10}  {scenes}, {tiles} in {zones}", summary.vintage)
}

/// In the form that `--bbox` takes.
pub fn area(bounds: &Bounds) -> String {
    format!("bounds {:.5},{:.5},{:.5},{:.5}", bounds.west(), bounds.south(), bounds.east(), bounds.north())
}
