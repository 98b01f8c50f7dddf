//! `terra places`: importing names and searching them.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use serde_json::json;
use terra_gazetteer::{Filter, Gazetteer, HOW_TO_IMPORT, Imagery, Import, Imported, Place, Search};
use terra_grid::Bounds;
use terra_warehouse::Warehouse;

use super::text::{announce_wait, count, printable_lines, warn_of};
use super::{Context, Outcome};

/// The rest are in `--json` and in `terra log`.
const REJECTS_SHOWN: usize = 20;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Import place names, or search them
    #[command(subcommand)]
    Places(Action),
}

#[derive(clap::Subcommand)]
pub enum Action {
    /// Add names from GeoNames, GNIS, GeoJSON or CSV files; importing a file again updates it
    Import {
        /// Files, folders and .zip archives, as downloaded
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// Whom to credit for your own CSV and GeoJSON files [default: the file's name]
        #[arg(long, value_name = "TEXT")]
        credit: Option<String>,
    },
    /// Find a place by name or coordinates
    Search(SearchArgs),
}

#[derive(clap::Args)]
pub struct SearchArgs {
    /// A name such as "Springfield, IL", or coordinates
    #[arg(allow_hyphen_values = true)]
    text: String,
    /// The rest of a text typed without quotes
    #[arg(hide = true, allow_negative_numbers = true)]
    more: Vec<String>,
    /// How many results to show
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..=500))]
    limit: u16,
    /// Prefer places near this point
    #[arg(long, value_name = "LON,LAT", value_parser = point, allow_hyphen_values = true)]
    near: Option<[f64; 2]>,
    /// Only places in this box
    #[arg(long, value_name = "W,S,E,N", allow_hyphen_values = true)]
    bbox: Option<Bounds>,
    /// Only these kinds, such as town or summit
    #[arg(long, value_delimiter = ',')]
    kind: Vec<String>,
    /// Only places that have imagery
    #[arg(long)]
    imagery: bool,
}

fn point(text: &str) -> Result<[f64; 2]> {
    let (lon, lat) = text.split_once(',').context("expected LON,LAT")?;
    let (lon, lat) = (lon.trim().parse()?, lat.trim().parse()?);
    ensure!(Bounds::WORLD.contains(lon, lat), "expected a longitude and then a latitude, in degrees");
    Ok([lon, lat])
}

pub fn run(Command::Places(action): Command, context: &Context) -> Result<Outcome> {
    match action {
        Action::Import { paths, credit } => import(&Import { paths: &paths, credit: credit.as_deref() }, context),
        Action::Search(args) => search(args, context),
    }
}

fn import(import: &Import, context: &Context) -> Result<Outcome> {
    for path in import.paths {
        path.metadata().with_context(|| path.display().to_string())?;
    }
    let warehouse = Warehouse::open_or_create(&context.warehouse)?;
    let imported = import.commit(warehouse.begin(announce_wait)?)?;
    context.report(&imported, || import_text(&imported))?;
    let mirrors = warn_of(&imported.degraded);
    Ok(if imported.rejected == 0 { mirrors } else { Outcome::DoneWithFaults })
}

fn import_text(imported: &Imported) -> String {
    let files = imported.files.iter().map(ToString::to_string);
    let ignored = match imported.ignored.as_slice() {
        [] => None,
        [path] => Some(format!("{path}: holds no names, ignored")),
        [path, others @ ..] => Some(format!("{path} and {} more files: hold no names, ignored", others.len())),
    };
    let rejects =
        imported.rejects.iter().take(REJECTS_SHOWN).map(|reject| format!("rejected {}: {}", reject.path, reject.cause));
    let more = (imported.rejects.len() > REJECTS_SHOWN).then(|| "`terra log` lists more rejects".to_owned());
    let Imported { imported: rows, rejected, seconds, places, merged, .. } = imported;
    let total = format!(
        "Imported {} in {seconds:.1} s, and rejected {rejected}. The gazetteer holds {}, after merging {}.",
        count(*rows, "row"),
        count(*places, "place"),
        count(*merged, "duplicate")
    );
    printable_lines(files.chain(ignored).chain(rejects).chain(more).chain([total]))
}

fn search(args: SearchArgs, context: &Context) -> Result<Outcome> {
    let snapshot = Warehouse::open(&context.warehouse)?.snapshot();
    let gazetteer = Gazetteer::of(&snapshot)?;
    let text = [vec![args.text], args.more].concat().join(" ");
    let search = Search { text: &text, near: args.near, limit: args.limit.into() };
    let filter = Filter { bounds: args.bbox, kinds: args.kind, only_with_imagery: args.imagery };
    let places = gazetteer.search(&search, &filter, &Imagery::all(&snapshot))?;
    let notice = gazetteer.is_empty().then_some(HOW_TO_IMPORT);
    context.report(&json!({"places": places, "notice": notice}), || {
        let last = notice.or(places.is_empty().then_some("No place matches."));
        printable_lines(places.iter().map(line).chain(last.map(str::to_owned)))
    })?;
    Ok(Outcome::Done)
}

fn line(place: &Place) -> String {
    let mut line = format!("{:9.5} {:10.5}  {} [{}]", place.lat, place.lon, place.label, place.kind);
    for (theme, lead) in place.themes.iter().zip([" imagery: "].into_iter().chain(std::iter::repeat(", "))) {
        let _ = write!(line, "{lead}{theme}");
    }
    line
}
