//! Chooses what happens to the source files.

use super::{Chooser, Kind, YEARS};
use crate::model::inbox::{SourceFile, folder_of, name_of, year_of};
use crate::model::source::{Content, FINE_SIDE, Sheet, Source};
use crate::model::step::FileStep;
use crate::model::world::World;

/// Most sheets are of one year, so that they lie on each other.
const FOLDERS: [&str; 8] = [
    "in/2019/east",
    "in/2019/east",
    "in/2019/east",
    "in/2019/west",
    "in/2019/west",
    "in/2021/east",
    "in/2021/west",
    "in/drop",
];
const MAX_SHEETS: u32 = 7;

impl Chooser {
    pub(super) fn file_step(&mut self, kind: Kind, world: &World) -> Option<FileStep> {
        let files = &world.inbox.files;
        let if_free = |path: String| (!files.contains_key(&path)).then_some(path);
        if kind == Kind::Deliver {
            let path = if_free(format!("{}/{}", self.one_of(FOLDERS)?, self.name()))?;
            let source = self.new_sheet()?;
            return Some(self.writing(path, source));
        }
        if kind == Kind::PutBack {
            return self.putting_back(world);
        }
        if kind == Kind::Overwrite {
            // The path of a scene may have been vacated, as when its file was set aside under another name.
            let scene = self.one_of(&world.record.scenes)?;
            let source = self.new_version(files.get(&scene.path).map_or(scene.source, |file| file.source));
            return Some(self.writing(scene.path.clone(), source));
        }

        let (path, file) = self.one_of(files)?;
        let from = path.clone();
        let with_sidecars = |source: Source| {
            let step = FileStep::Write { path: path.clone(), file: SourceFile { source, ..*file } };
            (source != file.source).then_some(step)
        };
        match kind {
            Kind::Move => Some(FileStep::Rename { from, to: if_free(self.in_another_folder(path))? }),
            Kind::Rename => {
                Some(FileStep::Rename { from, to: if_free(format!("{}/{}", folder_of(path), self.name()))? })
            }
            Kind::Copy => {
                let beside = format!("{}/{}", folder_of(path), self.name());
                let to = if self.chance(0.3) { beside } else { self.in_another_folder(path) };
                Some(self.writing(if_free(to)?, file.source))
            }
            Kind::Correct => {
                let to = if_free(self.in_another_folder(path))?;
                let source = self.new_version(file.source);
                Some(self.writing(to, source))
            }
            Kind::Delete => Some(FileStep::Delete { path: from }),
            Kind::ChangeWorldFile => with_sidecars(Source { shifts: self.random.u32(..3), ..file.source }),
            Kind::ChangeMask => with_sidecars(Source { masked_columns: self.one_of([0, 14, 30])?, ..file.source }),
            _ => unreachable!("{kind:?} changes no file"),
        }
    }

    /// Mostly the file of a scene that lacks it.
    fn putting_back(&mut self, world: &World) -> Option<FileStep> {
        let is_missed = |(path, file): &&(String, SourceFile)| {
            let mut scenes = world.record.scenes.iter();
            scenes.any(|scene| scene.path == *path && scene.source == file.source && scene.has_gone(&world.inbox))
        };
        let takes_any = self.chance(0.25);
        let (path, file) = self.one_of(world.inbox.trash.iter().filter(|entry| takes_any || is_missed(entry)))?;
        Some(FileStep::Write { path: path.clone(), file: *file })
    }

    fn writing(&self, path: String, source: Source) -> FileStep {
        FileStep::Write { path, file: SourceFile { source, modified: self.clock.into() } }
    }

    /// Some abut on a grid of two by two, and the rest lie anywhere.
    fn new_sheet(&mut self) -> Option<Source> {
        if self.sheets == MAX_SHEETS {
            return None;
        }
        self.sheets += 1;
        let is_coarse = self.chance(0.2);
        let is_on_grid = self.chance(0.5);
        let [west_dm, north_dm] = self.offset_dm.map(|offset_dm| match (is_coarse, is_on_grid) {
            (true, _) => self.random.u32(100..1400),
            (false, true) => 300 + offset_dm + 10 * FINE_SIDE * self.random.u32(..2),
            (false, false) => self.random.u32(100..2200),
        });
        let pixel_m = if is_coarse { 2 } else { 1 };
        let sheet = Sheet { number: self.sheets, west_dm, north_dm, pixel_m, has_window: self.chance(0.3) };
        let content = Content { sheet, flight: self.new_flight(), edition: 0, is_half_written: false };
        Some(Source { content, shifts: 0, masked_columns: if self.chance(0.15) { 14 } else { 0 } })
    }

    /// Mostly a retouched one. Otherwise another flight, or a file that was not written to its end.
    fn new_version(&mut self, old: Source) -> Source {
        let mut content = Content { edition: self.clock, is_half_written: false, ..old.content };
        match self.random.u32(..10) {
            0 => content.is_half_written = true,
            1..=3 => content.flight = self.new_flight(),
            _ => {}
        }
        Source { content, ..old }
    }

    fn new_flight(&mut self) -> u32 {
        self.flights += 1;
        self.flights
    }

    /// Letters alone, so that it holds no date.
    fn name(&mut self) -> String {
        format!(
            "{}{}{}.tif",
            self.random.lowercase(),
            self.random.lowercase(),
            self.one_of(['j', 'q', 'x', 'z']).unwrap()
        )
    }

    /// A folder of the same year, or an undated one. An undated file may go anywhere.
    fn in_another_folder(&mut self, path: &str) -> String {
        let year = year_of(path).unwrap_or(YEARS[0]);
        let folder = match self.random.u32(..4) {
            0 => "in/archive".to_owned(),
            1 => format!("in/{year}/east"),
            _ => format!("in/{year}/fixes"),
        };
        format!("{folder}/{}", name_of(path))
    }
}
