//! Follows a catalog down to its items, a level at a time, and a search from page to page.
//!
//! A document or an item that cannot be read is rejected, and the rest go ahead. A catalog that passes a limit is
//! rejected whole.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rayon::prelude::*;
use serde_json::{Map, Value};
use terra_network::Extras;
use terra_reader::Scratch;

use super::document::{Document, DocumentKind, StacLink, as_text};
use super::place::{Fetched, Place};
use super::{CatalogFile, Contents, assets, item};
use crate::report::{CatalogFault, Rejected, Rejection};

const MAX_DEPTH: usize = 32;
/// Items and the documents above them, together. All of NAIP's flights of one year are a fifth of this.
const MAX_ENTRIES: usize = 1_000_000;
/// A search that filters its pages may leave some empty. One that gives nothing new for so many has ended.
const MAX_IDLE_PAGES: usize = 3;

type Credit = Option<Arc<str>>;
/// The first item that needs it has it fetched.
type CollectionCredit = OnceLock<Result<Credit, Rejection>>;

/// The documents that a walk may fetch.
#[derive(Clone, Copy)]
pub enum Reach<'a> {
    Anywhere,
    /// Each of these files is read by itself, so no link to a child is followed.
    Only(&'a HashSet<&'a Path>),
}

pub struct Walk<'a> {
    reach: Reach<'a>,
    scratch: &'a Scratch,
    entries: AtomicUsize,
    /// By the place of a collection.
    credits: Mutex<HashMap<Place, Arc<CollectionCredit>>>,
}

/// A document to fetch.
struct Visit {
    place: Place,
    /// That of the nearest collection above it.
    credit: Credit,
}

/// What one document gives.
#[derive(Default)]
struct Yield {
    contents: Contents,
    visits: Vec<Visit>,
}

impl<'a> Walk<'a> {
    pub fn from_root(root: Fetched, reach: Reach<'a>, scratch: &'a Scratch) -> Result<Contents, Rejection> {
        let walk = Self { reach, scratch, entries: AtomicUsize::new(0), credits: Mutex::default() };
        let mut visited = HashSet::from([root.place.clone()]);
        let mut level = vec![walk.read(root, None)?];
        let mut contents = Contents::default();
        for _ in 0..=MAX_DEPTH {
            let mut visits = Vec::new();
            for found in level {
                contents.files.extend(found.contents.files);
                contents.rejects.extend(found.contents.rejects);
                visits.extend(found.visits.into_iter().filter(|visit| visited.insert(visit.place.clone())));
            }
            walk.count(visits.len())?;
            if visits.is_empty() || matches!(reach, Reach::Only(_)) {
                return Ok(contents);
            }
            level = visits.into_par_iter().with_max_len(1).map(|visit| walk.visit(visit)).collect();
        }
        Err(CatalogFault::TooDeep(MAX_DEPTH).into())
    }

    fn count(&self, more: usize) -> Result<(), CatalogFault> {
        let entries = self.entries.fetch_add(more, Ordering::Relaxed) + more;
        if entries > MAX_ENTRIES { Err(CatalogFault::TooLarge(MAX_ENTRIES)) } else { Ok(()) }
    }

    fn fetch(&self, place: &Place, extras: &Extras) -> Result<Fetched, Rejection> {
        self.count(0)?;
        if let Reach::Only(files) = self.reach
            && !matches!(place, Place::Local(path) if files.contains(path.as_path()))
        {
            return Err(terra_reader::Error::PartOutOfReach { name: "another document".to_owned() }.into());
        }
        Ok(place.fetch(extras, self.scratch)?.ok_or(CatalogFault::NotStac)?)
    }

    fn visit(&self, Visit { place, credit }: Visit) -> Yield {
        let found = self.fetch(&place, &Extras::default()).and_then(|fetched| self.read(fetched, credit));
        found.unwrap_or_else(|cause| {
            let rejects = vec![Rejected::new(&place.path(), cause)];
            Yield { contents: Contents { files: Vec::new(), rejects }, visits: Vec::new() }
        })
    }

    fn read(&self, fetched: Fetched, credit: Credit) -> Result<Yield, Rejection> {
        let document = fetched.parse()?;
        let place = fetched.into_place();
        let mut found = Yield::default();
        match document.kind() {
            DocumentKind::Item => self.add_item(&document, &place, &credit, &mut found.contents),
            DocumentKind::Page => self.add_pages(document, place, &credit, &mut found.contents)?,
            DocumentKind::Catalog => add_children(&document, &place, &credit, &mut found),
        }
        Ok(found)
    }

    /// A page that cannot be fetched is rejected, and those before it are kept.
    fn add_pages(&self, first: Document, place: Place, credit: &Credit, into: &mut Contents) -> Result<(), Rejection> {
        let mut page = first;
        let mut request = PageRequest { place, headers: Map::new(), body: None };
        let mut seen = HashSet::new();
        let mut idle_pages = 0;
        loop {
            self.count(1 + page.features.len())?;
            let seen_before = seen.len();
            for feature in &page.features {
                match serde_json::from_str::<Document>(feature.get()) {
                    Ok(item) if seen.insert(item_key(&item)) => self.add_item(&item, &request.place, credit, into),
                    Ok(_) => {}
                    Err(cause) => {
                        into.rejects.push(Rejected::new(&request.place.path(), CatalogFault::malformed(&cause)))
                    }
                }
            }
            idle_pages = if seen.len() == seen_before { idle_pages + 1 } else { 0 };
            let Some(next) = page.links("next").next().filter(|_| idle_pages < MAX_IDLE_PAGES) else { return Ok(()) };

            match self.turn_page(&mut request, next) {
                Ok(next_page) => page = next_page,
                Err(cause) => {
                    let fault = CatalogFault::LaterPage { items: seen.len(), cause: cause.to_string() };
                    into.rejects.push(Rejected::new(&request.place.path(), fault));
                    return Ok(());
                }
            }
        }
    }

    fn turn_page(&self, request: &mut PageRequest, next: &StacLink) -> Result<Document, Rejection> {
        request.follow(next)?;
        Ok(self.fetch(&request.place, &request.extras())?.parse()?)
    }

    fn add_item(&self, item: &Document, place: &Place, inherited: &Credit, into: &mut Contents) {
        match self.files_of(item, place, inherited) {
            Ok(files) => into.files.extend(files),
            Err(cause) => {
                let fault = CatalogFault::InItem { id: item.id(), cause: cause.to_string() };
                into.rejects.push(Rejected::new(&place.path(), fault));
            }
        }
    }

    fn files_of(&self, item: &Document, place: &Place, inherited: &Credit) -> Result<Vec<CatalogFile>, Rejection> {
        let chosen = assets::choose(&item.assets)?;
        let credit = match item::own_credit(item).or_else(|| inherited.clone()) {
            Some(credit) => Some(credit),
            None => self.credit_of_collection(item, place)?,
        };
        let mut files = Vec::new();
        for asset in chosen {
            let supplied = Arc::new(item::supplied(item, asset, credit.as_deref()));
            files.push(CatalogFile {
                place: place.join(&asset.href)?,
                supplied,
                sidecars: assets::sidecar_search(asset),
            });
        }
        Ok(files)
    }

    /// Items are often copied without their collection, so one that is not there only leaves them without credit.
    fn credit_of_collection(&self, item: &Document, place: &Place) -> Result<Credit, Rejection> {
        let Some(link) = item.links("collection").next() else { return Ok(None) };
        let Ok(collection) = follow(place, link) else { return Ok(None) };
        let read = || match self.fetch(&collection, &Extras::default()) {
            Ok(fetched) => Ok(fetched.parse().ok().and_then(|collection| item::credit(&collection.providers))),
            Err(Rejection::Read(cause)) if cause.may_pass() && matches!(place, Place::Remote(_)) => Err(cause.into()),
            Err(_) => Ok(None),
        };
        let known = Arc::clone(self.credits.lock().entry(collection.clone()).or_default());
        known.get_or_init(read).clone()
    }
}

/// An id is meant to be unique within its collection, and a merged list may break that.
fn item_key(item: &Document) -> (Option<String>, String, Option<String>) {
    let href = item.assets.values().next().map(|asset| terra_reader::without_secrets(asset.href.as_ref()));
    (item.collection.clone(), item.id(), href.map(|href| href.display().to_string()))
}

/// An API leaves its key out of the links to its own pages.
fn follow(from: &Place, link: &StacLink) -> terra_reader::Result<Place> {
    Ok(match (from.join(&link.href)?, from) {
        (Place::Remote(to), Place::Remote(from)) => Place::Remote(to.with_secrets_of(from)),
        (to, _) => to,
    })
}

fn add_children(catalog: &Document, place: &Place, inherited: &Credit, into: &mut Yield) {
    let credit = item::credit(&catalog.providers).or_else(|| inherited.clone());
    let has = |rel: &str| catalog.links(rel).next().is_some();
    // An API may list its items and collections in two ways.
    let items = if has("items") { "items" } else { "item" };
    let children = if has("child") || has(items) { "child" } else { "data" };
    for link in catalog.links(items).chain(catalog.links(children)).chain(catalog.links("next")) {
        match follow(place, link) {
            Ok(place) => into.visits.push(Visit { place, credit: credit.clone() }),
            Err(cause) => into.contents.rejects.push(Rejected::new(&place.path(), cause)),
        }
    }
    for collection in &catalog.collections {
        add_children(collection, place, &credit, into);
    }
}

/// The request for one page of a search.
struct PageRequest {
    place: Place,
    headers: Map<String, Value>,
    body: Option<Map<String, Value>>,
}

impl PageRequest {
    fn follow(&mut self, next: &StacLink) -> terra_reader::Result<()> {
        self.place = follow(&self.place, next)?;
        if next.merge != Some(true) {
            self.headers.clear();
            self.body = None;
        }
        self.headers.extend(next.headers.clone().unwrap_or_default());
        if next.method.as_ref().is_some_and(|method| method.eq_ignore_ascii_case("POST")) {
            self.body.get_or_insert_default().extend(next.body.clone().unwrap_or_default());
        } else {
            self.body = None;
        }
        Ok(())
    }

    fn extras(&self) -> Extras {
        let headers = self.headers.iter().filter_map(|(name, value)| Some((name.clone(), as_text(value)?)));
        Extras { headers: headers.collect(), body: self.body.clone().map(|body| Value::Object(body).to_string()) }
    }
}
