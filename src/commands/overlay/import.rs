//! `terra overlay import`.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context as _, Result};
use serde::Serialize;
use terra_overlay::import::{Colour, Error, ExtraFields, FieldReport, Import, Imported, Options};
use terra_warehouse::{MirrorProblem, OverlayName, Title, Warehouse};

use super::{AccessFlags, audience};
use crate::commands::advice::warehouse::warn_of;
use crate::commands::clearable::{OrNothing, or_nothing};
use crate::commands::load::Machine;
use crate::commands::text::{announce_wait, count, printable, printable_lines};
use crate::commands::{Context, Outcome, advice, position_flags};

/// The rest are in `--json` and in `terra log`.
const MAX_REJECTIONS_SHOWN: usize = 20;
const MAX_FIELDS_SHOWN: usize = 40;

#[derive(clap::Args)]
pub struct Arguments {
    /// A .shp, .geojson, .gpkg, .kml, .kmz, .csv or .xlsx file, or a zip or folder that holds one
    path: PathBuf,
    /// Its name in URLs
    #[arg(long)]
    name: OverlayName,
    /// The fields that search looks in, such as a parcel's number and the parts of its address. They are published
    #[arg(long, value_name = "FIELD,...", value_delimiter = ',')]
    search: Option<Vec<String>>,
    /// More fields to publish. No others leave the file
    #[arg(long, value_name = "FIELD,...", value_delimiter = ',')]
    fields: Option<Vec<String>>,
    /// Publish every field that this file has
    #[arg(long, conflicts_with = "fields")]
    all_fields: bool,
    /// The field that the map writes on each feature, which is published; "" for none [default: a published name or
    /// parcel number]
    #[arg(long, value_name = "FIELD", value_parser = or_nothing::<String>)]
    label: Option<OrNothing<String>>,
    /// Its name for people, in the map and in GIS clients
    #[arg(long, value_name = "TEXT", value_parser = or_nothing::<Title>)]
    title: Option<OrNothing<Title>>,
    /// Its colour in the map, as '#ffcc00' or yellow [default: one that no other overlay has]
    #[arg(long, alias = "color", value_parser = or_nothing::<Colour>)]
    colour: Option<OrNothing<Colour>>,
    /// Whom to credit
    #[arg(long, value_name = "TEXT", value_parser = or_nothing::<String>)]
    credit: Option<OrNothing<String>>,
    /// Which of the file's layers to import, if it has several
    #[arg(long, value_name = "NAME")]
    layer: Option<String>,
    /// Its coordinate system, in place of any that it names: a code such as EPSG:2927, or a .prj file
    #[arg(long, value_parser = or_nothing::<String>)]
    crs: Option<OrNothing<String>>,
    #[command(flatten)]
    access: AccessFlags,
    /// Say what the file holds and what would be published, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    machine: Machine,
}

#[derive(Serialize)]
struct Report<'a> {
    dry_run: bool,
    #[serde(flatten)]
    imported: &'a Imported,
    seconds: f64,
    degraded: &'a [MirrorProblem],
}

/// What a dry run says of a file from which no layer has been chosen.
#[derive(Serialize)]
struct LayerChoice<'a> {
    dry_run: bool,
    layer: Option<String>,
    layers: &'a [String],
    fields: [FieldReport; 0],
}

impl Arguments {
    fn options(&self) -> Result<Options> {
        let names = |names: &Vec<String>| names.iter().filter(|name| !name.trim().is_empty()).cloned().collect();
        let named_fields = self.fields.as_ref().map(names).map(ExtraFields::Named);
        let crs = |OrNothing(text): &OrNothing<String>| text.as_deref().map(position_flags::crs).transpose();
        Ok(Options {
            search: self.search.as_ref().map(names),
            fields: if self.all_fields { Some(ExtraFields::All) } else { named_fields },
            label: self.label.clone().map(|OrNothing(label)| label),
            title: self.title.clone().map(|OrNothing(title)| title),
            colour: self.colour.clone().map(|OrNothing(colour)| colour),
            credit: self.credit.clone().map(|OrNothing(credit)| credit),
            layer: self.layer.clone(),
            crs: self.crs.as_ref().map(crs).transpose().context("--crs")?,
            access: self.access.update(),
        })
    }
}

pub fn run(arguments: &Arguments, context: &Context) -> Result<Outcome> {
    let started = Instant::now();
    let options = arguments.options()?;
    let loader = arguments.machine.loader()?;
    // An import that fails must not create a warehouse.
    let base = match Warehouse::open(&context.warehouse) {
        Err(terra_warehouse::Error::NoWarehouse { .. }) => None,
        opened => Some(opened?.snapshot()),
    };
    let import =
        Import { path: &arguments.path, name: &arguments.name, options: &options, grids: loader.datum_grids() };
    let prepared = match import.prepare(base.as_deref()) {
        Err(Error::SeveralLayers { layers }) if arguments.dry_run => return offer_layers(&layers, context),
        Err(error @ (Error::Warehouse(_) | Error::OutsideProject { .. })) => return Err(error.into()),
        // The message may quote a name from the file.
        Err(error) => {
            anyhow::bail!(printable(&format!("{}: {}", arguments.path.display(), advice::explain(&error.into()))))
        }
        Ok(prepared) => prepared,
    };
    drop(base);

    let (imported, degraded) = if arguments.dry_run {
        (prepared.report, Vec::new())
    } else {
        let begin = || anyhow::Ok(context.open_or_create_warehouse()?.begin(announce_wait)?);
        let (imported, committed) = prepared.commit(begin)?;
        (imported, committed.mirror_problems)
    };
    let seconds = started.elapsed().as_secs_f64();
    let report = Report { dry_run: arguments.dry_run, imported: &imported, seconds, degraded: &degraded };
    context.report(&report, || report.text())?;
    let outcome_of_mirrors = warn_of(&degraded, context);
    Ok(if imported.rejected_rows > 0 { Outcome::DoneWithFaults } else { outcome_of_mirrors })
}

fn offer_layers(layers: &[String], context: &Context) -> Result<Outcome> {
    let choice = LayerChoice { dry_run: true, layer: None, layers, fields: [] };
    context.report(&choice, || printable(&format!("Choose one of its layers with --layer: {}", layers.join(", "))))?;
    Ok(Outcome::Done)
}

impl Report<'_> {
    fn text(&self) -> String {
        let imported = self.imported;
        let mut lines = Vec::new();
        for rejected in imported.rejections.iter().take(MAX_REJECTIONS_SHOWN) {
            lines.push(format!("rejected {} {}: {}", imported.row_noun, rejected.row, rejected.cause));
        }
        if imported.rejections.len() > MAX_REJECTIONS_SHOWN {
            lines.push(format!("{} lists more rejects", if self.dry_run { "--json" } else { "`terra log`" }));
        }
        lines.push(self.summary());
        lines.push(format!("  Read as: {}", imported.crs));
        lines.extend(self.fields("Published", |field| field.published));
        lines.extend(self.fields("Searched", |field| field.searched));
        lines.extend(imported.label.as_ref().map(|label| format!("  Labelled by: {label}")));
        lines.extend(self.fields("Not published", |field| !field.published));
        if !imported.fields.is_empty() && imported.fields.iter().all(|field| !field.published) {
            lines.push("  To show fields, name them with --search, --label or --fields.".to_owned());
        }
        printable_lines(lines)
    }

    fn summary(&self) -> String {
        let Imported { name, replaced, rejected_rows, .. } = self.imported;
        let features = count(self.imported.features, "feature");
        let deed = match (self.dry_run, replaced) {
            (true, true) => format!("Would replace the overlay {name} with {features}"),
            (true, false) => format!("Would import {features} as the overlay {name}"),
            (false, true) => format!("Replaced the overlay {name} with {features} in {:.1} s", self.seconds),
            (false, false) => format!("Imported {features} as the overlay {name} in {:.1} s", self.seconds),
        };
        let rejects = if *rejected_rows > 0 { format!(", leaving out {rejected_rows}") } else { String::new() };
        let audience = audience(self.imported.private, &self.imported.project);
        format!("{deed}{rejects}. It is {audience}.")
    }

    /// `None` if no field passes the test.
    fn fields(&self, heading: &str, test: fn(&FieldReport) -> bool) -> Option<String> {
        let passing = self.imported.fields.iter().filter(|field| test(field));
        let mut names: Vec<&str> = passing.map(|field| field.name.as_str()).collect();
        if names.len() > MAX_FIELDS_SHOWN {
            names.truncate(MAX_FIELDS_SHOWN);
            names.push("...");
        }
        (!names.is_empty()).then(|| format!("  {heading}: {}", names.join(", ")))
    }
}
