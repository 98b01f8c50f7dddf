//! `terra site`.

mod first_view;
mod report;

use std::fs::File;
use std::io::Read;

use anyhow::{Context as _, Result, bail, ensure};
use terra_grid::Crs;
use terra_warehouse::{About, Logo, MAX_LOGO_BYTES, SiteUpdate, Title, Units, Warehouse};

use self::first_view::ViewFlags;
use self::report::SiteReport;
use super::advice::warehouse::warn_of;
use super::clearable::{OrNothing, or_nothing};
use super::text::announce_wait;
use super::{Context, Outcome, position_flags};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Give the site your name, logo, first view, units and coordinate system; with no flags, show them
    #[command(after_help = "Only what is named changes. An empty value, as in --logo \"\", takes a setting away.")]
    Site(Arguments),
}

#[derive(clap::Args)]
pub struct Arguments {
    /// Its name in the map, on printed sheets and in GIS clients
    #[arg(long, value_name = "TEXT", value_parser = or_nothing::<Title>)]
    title: Option<OrNothing<Title>>,
    /// A line that says what it is
    #[arg(long, value_name = "TEXT", value_parser = or_nothing::<About>)]
    about: Option<OrNothing<About>>,
    /// A PNG, JPEG, WebP or SVG file of up to 1 MB
    #[arg(long, value_name = "FILE")]
    logo: Option<String>,
    #[command(flatten)]
    view: ViewFlags,
    /// metric or us: the map's units, until a visitor chooses
    #[arg(long, value_parser = |text: &str| OrNothing::read(text, units))]
    units: Option<OrNothing<Units>>,
    /// The home system, for readouts, search and downloads: a code such as EPSG:2927, WKT or a .prj file
    #[arg(long)]
    crs: Option<String>,
    /// Show the settings as they would be, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Arguments {
    fn names_a_setting(&self) -> bool {
        let named = [self.title.is_some(), self.about.is_some(), self.logo.is_some(), self.units.is_some()];
        named.contains(&true) || self.crs.is_some() || self.view.is_given()
    }

    /// All but the first view, which needs the warehouse.
    fn update(&self) -> Result<SiteUpdate> {
        let logo = self.logo.as_deref().map(|path| OrNothing::read(path, logo).with_context(|| path.to_owned()));
        let crs = self.crs.as_deref().map(|text| OrNothing::read(text, home_crs).context("--crs"));
        Ok(SiteUpdate {
            title: self.title.clone().map(|OrNothing(title)| title),
            about: self.about.clone().map(|OrNothing(about)| about),
            logo: logo.transpose()?.map(|OrNothing(logo)| logo),
            units: self.units.clone().map(|OrNothing(units)| units),
            crs: crs.transpose()?.map(|OrNothing(crs)| crs),
            ..SiteUpdate::default()
        })
    }
}

pub fn run(Command::Site(arguments): Command, context: &Context) -> Result<Outcome> {
    let mut update = arguments.update()?;
    if arguments.dry_run || !arguments.names_a_setting() {
        let snapshot = Warehouse::open(&context.warehouse)?.snapshot();
        arguments.view.add_to(&mut update, &snapshot)?;
        let report = SiteReport::of(&update.applied_to(snapshot.site()?), &snapshot)?;
        let ending = if arguments.dry_run { "\nNothing was changed." } else { "" };
        context.report(&report, || report.text() + ending)?;
        return Ok(Outcome::Done);
    }

    let change = context.open_or_create_warehouse()?.begin(announce_wait)?;
    let base = change.base().clone();
    arguments.view.add_to(&mut update, &base)?;
    let mut report = SiteReport::of(&update.applied_to(base.site()?), &base)?;
    let committed = change.commit_site(&update)?;
    report.commit = (committed.id != base.id()).then_some(committed.id);
    report.degraded = committed.mirror_problems;
    context.report(&report, || report.text())?;
    Ok(warn_of(&report.degraded, context))
}

fn units(text: &str) -> Result<Units> {
    match text.trim().to_lowercase().as_str() {
        "metric" | "m" | "metres" | "meters" => Ok(Units::Metric),
        "us" | "ft" | "feet" | "imperial" => Ok(Units::Us),
        _ => bail!("expected metric or us"),
    }
}

fn logo(path: &str) -> Result<Logo> {
    let mut content = Vec::new();
    // One byte more than the limit is enough to refuse it.
    File::open(path)?.take(MAX_LOGO_BYTES + 1).read_to_end(&mut content)?;
    Ok(Logo::new(content)?)
}

fn home_crs(text: &str) -> Result<Crs> {
    let crs = position_flags::crs(text)?;
    ensure!(
        !crs.is_geographic(),
        "{} is in degrees, and the map always gives those; name a projected system, such as a State Plane zone",
        crs.name()
    );
    Ok(crs)
}
