//! A warehouse's folder, and the file in it that says where the mirrors are.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::format::file::Role;
use crate::format::head::Head;
use crate::format::{FORMAT, check_format};
use crate::mirrors::COPIES;
use crate::mirrors::calls::{Calls, LAST_RESORT};
use crate::mirrors::mirror::{HUNG_AFTER, Mirror};
use crate::storage::directory::{Directory, TEMPORARY_PREFIX, create_folders, write_whole};
use crate::storage::disk::{Disk, Lock};
use crate::storage::{Files, HeadSlot, Space, Store, if_found};
use crate::{Digest, Error, Result};

const FILE: &str = "warehouse.json";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    format: u64,
    pub id: Digest,
    /// Relative to the warehouse's folder if inside it, so that the folder can be moved.
    mirrors: [PathBuf; COPIES],
}

#[derive(Clone)]
pub struct Folder {
    pub disk: Arc<dyn Disk>,
    /// Absolute.
    pub root: PathBuf,
}

fn inner_mirrors() -> [PathBuf; COPIES] {
    std::array::from_fn(|index| format!("mirror-{}", index + 1).into())
}

/// What file systems and desktops leave in a folder that is otherwise empty.
fn is_litter(name: &str) -> bool {
    name.starts_with(TEMPORARY_PREFIX) || ["lost+found", ".DS_Store"].contains(&name)
}

/// A fresh id. The standard library seeds its hashers from the operating system.
pub fn random_id() -> Digest {
    let random = || u128::from(RandomState::new().hash_one(jiff::Timestamp::now()));
    Digest((random() << 64) | random())
}

impl Folder {
    fn directory(&self, path: &Path) -> Directory {
        Directory { disk: self.disk.clone(), root: self.root.join(path), is_spare: false }
    }

    pub fn mirrors(&self, layout: &Layout) -> Vec<Arc<Mirror>> {
        let mirror = |(path, number): (&PathBuf, _)| {
            let directory = Directory { is_spare: number > 1, ..self.directory(path) };
            Mirror::new(number, directory.root.display().to_string(), Arc::new(directory))
        };
        layout.mirrors.iter().zip(1..).map(mirror).collect()
    }

    /// The layout as its file gives it, unless that is missing or damaged.
    pub fn stored_layout(&self) -> Result<Option<Layout>> {
        let path = self.root.join(FILE);
        let read = match self.disk.open(&path).and_then(|file| file.read_all()) {
            Err(error) if error.kind() == std::io::ErrorKind::NotADirectory => return Ok(None),
            read => if_found(read).map_err(Error::io(&path))?,
        };
        let Some(json) = read else { return Ok(None) };
        check_format(self.root.display(), &json)?;
        Ok(serde_json::from_slice(&json).ok())
    }

    /// Without its file, a warehouse is still known by the mirrors inside it.
    pub fn layout(&self) -> Result<Option<Layout>> {
        if let Some(layout) = self.stored_layout()? {
            return Ok(Some(layout));
        }
        let mirrors = inner_mirrors();
        Ok(self.used_id(&mirrors)?.map(|id| Layout { format: FORMAT, id, mirrors }))
    }

    fn head_at(&self, path: &Path) -> Result<Option<Head>> {
        let record = self.directory(path).read_head().ok().flatten();
        record.map_or(Ok(None), |record| Head::decode(&path.display().to_string(), &record.bytes))
    }

    /// The id of the warehouse that these mirrors belong to, if they have ever taken a commit.
    fn used_id(&self, mirrors: &[PathBuf]) -> Result<Option<Digest>> {
        let heads = mirrors.iter().map(|path| self.head_at(path)).collect::<Result<Vec<_>>>()?;
        let has_commits =
            |path: &PathBuf| self.directory(path).list(Role::Commit.folder()).is_ok_and(|names| !names.is_empty());
        let named = heads.into_iter().flatten().find(|head| head.commit.number > 0).map(|head| head.warehouse);
        // With every head ruined, any id will do.
        Ok(named.or(mirrors.iter().any(has_commits).then(Digest::default)))
    }

    pub fn store_layout(&self, layout: &Layout) -> Result<()> {
        let path = self.root.join(FILE);
        let json =
            serde_json::to_string_pretty(layout).map_err(|cause| Error::malformed(path.display(), cause))? + "\n";
        write_whole(&*self.disk, &path, json.as_bytes()).map_err(Error::io(&path))?;
        // Guards against a power cut that sends the next writer to a mirror's old place.
        self.disk.sync_folder(&self.root).map_err(Error::io(&self.root))
    }

    /// Fails if `path` holds anything but litter and what `allowed` admits.
    fn require_vacant(&self, path: &Path, option: &'static str, allowed: impl Fn(&Path) -> bool) -> Result<()> {
        let mut names = if_found(self.disk.list(path)).map_err(Error::io(path))?.unwrap_or_default();
        names.sort();
        match names.iter().find(|name| !is_litter(&name.to_string_lossy()) && !allowed(name.as_ref())) {
            Some(name) => Err(Error::Occupied { path: path.to_owned(), example: name.display().to_string(), option }),
            None => Ok(()),
        }
    }

    /// Fails unless the place is blank or already a mirror.
    pub fn require_mirror_site(&self, layout: &Layout, number: usize, option: &'static str) -> Result<()> {
        let directory = self.directory(&layout.mirrors[number - 1]);
        if directory.read_head().is_ok() { Ok(()) } else { self.require_vacant(&directory.root, option, |_| false) }
    }

    /// The layout with one mirror at a place that the user has named.
    pub fn with_mirror(&self, layout: &Layout, number: usize, path: &Path) -> Result<Layout> {
        let (root, path) = (resolve(&self.root), resolve(&std::path::absolute(path).map_err(Error::io(path))?));
        let mut layout = layout.clone();
        layout.mirrors[number - 1] = path.strip_prefix(&root).unwrap_or(&path).to_owned();
        Ok(layout)
    }

    /// Fails if one mirror is, or holds, another or the warehouse's folder.
    pub fn require_apart(&self, layout: &Layout) -> Result<()> {
        let paths = layout.mirrors.each_ref().map(|path| resolve(&self.root.join(path)));
        let overlaps = |path: &&PathBuf| {
            resolve(&self.root).starts_with(path) || paths.iter().filter(|other| other.starts_with(path)).count() > 1
        };
        match paths.iter().find(overlaps) {
            Some(path) => Err(Error::Invalid {
                text: path.display().to_string(),
                expected: "a folder of its own: a mirror cannot be or hold another mirror, or the warehouse",
            }),
            None => Ok(()),
        }
    }

    /// Makes a warehouse, with inner mirrors in place of any not named. Named mirrors that are in use are attached as
    /// they are. The layout file comes last, so an interrupted attempt is simply made again.
    pub fn create(&self, named: &[PathBuf]) -> Result<()> {
        if let Some(extra) = named.get(COPIES) {
            return Err(Error::Invalid {
                text: extra.display().to_string(),
                expected: "needed: a warehouse has three mirrors",
            });
        }
        let mut layout = Layout { format: FORMAT, id: random_id(), mirrors: inner_mirrors() };
        for (path, number) in named.iter().zip(1..) {
            layout = self.with_mirror(&layout, number, path)?;
        }
        self.require_apart(&layout)?;
        let check = || {
            if self.stored_layout()?.is_some() {
                return Err(Error::AlreadyExists { location: self.root.display().to_string() });
            }
            let is_ours =
                |name: &Path| name == Path::new(FILE) || layout.mirrors.iter().any(|path| path.starts_with(name));
            self.require_vacant(&self.root, "--warehouse", is_ours)?;
            (1..=COPIES).try_for_each(|number| self.require_mirror_site(&layout, number, "--mirror"))
        };
        check()?;
        create_folders(&*self.disk, &self.root).map_err(Error::io(&self.root))?;
        let _lock = loop {
            match self.disk.try_lock(&self.root, Lock::Exclusive).map_err(Error::io(&self.root))? {
                Some(lock) => break lock,
                None => std::thread::sleep(Duration::from_millis(10)),
            }
        };
        check()?;

        if let Some(id) = self.used_id(&layout.mirrors)? {
            return self.store_layout(&Layout { id, ..layout });
        }
        if self.disk.size(&self.root.join(FILE)).is_ok() && named.is_empty() {
            let remedy = "it is damaged; name the mirrors again with `terra init --mirror DIR...`";
            return Err(Error::malformed(self.root.join(FILE).display(), remedy));
        }
        let (mirrors, head) = (self.mirrors(&layout), Head::first(layout.id).encode());
        let start = move |store: &dyn Store| {
            store.prepare()?;
            store.swap_head(store.read_head()?.as_ref(), head.clone())
        };
        for (mirror, result) in mirrors.iter().zip(Calls::on_each(&mirrors, start).gather(LAST_RESORT)) {
            result.map_err(Error::io(mirror.path.as_ref()))?;
        }
        self.store_layout(&layout)
    }

    pub fn free_bytes(&self) -> Option<u64> {
        let spaces: Vec<Space> = match self.layout().ok()? {
            Some(layout) => {
                let spaces =
                    Calls::on_each(&self.mirrors(&layout), |store| store.read_head().and_then(|_| store.space()));
                spaces.gather(HUNG_AFTER).into_iter().flatten().flatten().filter(|space| space.writable).collect()
            }
            None => vec![self.root.ancestors().find_map(|folder| self.disk.space(folder).ok())?; COPIES],
        };
        let mut sharers = BTreeMap::<u64, u64>::new();
        spaces.iter().for_each(|space| *sharers.entry(space.device).or_default() += 1);
        let mut room: Vec<_> = spaces.iter().map(|space| space.free_bytes / sharers[&space.device]).collect();
        // A change needs only the two roomiest mirrors, so one that is full does not hold it up.
        room.sort_unstable();
        room.into_iter().nth_back(1)
    }
}

/// An absolute path with its links and dots resolved, as far as it exists.
fn resolve(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut resolved, part| {
        if part == Component::ParentDir {
            resolved.pop();
            return resolved;
        }
        resolved.push(part);
        resolved.canonicalize().unwrap_or(resolved)
    })
}
