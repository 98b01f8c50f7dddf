//! The faults of a warehouse's three mirrors, and what `docs/operations.md` promises under them.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::rules::Refusal;
use super::step::MirrorStep;
use crate::harness::Terra;

pub const MIRRORS: [usize; 3] = [1, 2, 3];

#[derive(Default)]
pub struct Mirrors {
    pub away: BTreeSet<usize>,
    /// Since the last scrub. A server may have repaired them.
    pub damaged: BTreeSet<usize>,
    /// Those that have missed a change, and have seen none since. A server may have caught them up.
    behind: BTreeSet<usize>,
    pub have_old_copies: bool,
    /// The number of the last commit that any has held.
    latest_commit: u64,
}

impl Mirrors {
    pub fn here(&self) -> Vec<usize> {
        MIRRORS.into_iter().filter(|mirror| !self.away.contains(mirror)).collect()
    }

    /// Those that are sound whatever the server has had time to do. Steps are chosen by these, so a seed repeats.
    pub fn unharmed(&self) -> Vec<usize> {
        MIRRORS.into_iter().filter(|mirror| !self.damaged.contains(mirror) && !self.behind.contains(mirror)).collect()
    }

    /// Those that are whole and up to date, here or away. A history never harms the last of them.
    pub fn sound(&self, terra: &Terra) -> Vec<usize> {
        let is_sound = |mirror: &usize| {
            !self.damaged.contains(mirror) && self.commit_of(*mirror, terra) == Some(self.latest_commit)
        };
        MIRRORS.into_iter().filter(is_sound).collect()
    }

    /// If so, every tile must be readable.
    pub fn has_sound_one_here(&self, terra: &Terra) -> bool {
        self.sound(terra).iter().any(|mirror| !self.away.contains(mirror))
    }

    pub fn are_all_well(&self) -> bool {
        self.away.is_empty() && self.unharmed().len() == MIRRORS.len()
    }

    pub fn note_scrub(&mut self) {
        self.damaged.retain(|mirror| self.away.contains(mirror));
        self.behind.retain(|mirror| self.away.contains(mirror));
    }

    /// A change needs two mirrors, and one that has the latest change.
    pub fn refusal_of_changes(&self, terra: &Terra) -> Refusal {
        let commits: Vec<_> = self.here().into_iter().map(|mirror| self.commit_of(mirror, terra)).collect();
        let are_stale = commits.iter().all(|commit| commit.is_some_and(|number| number < self.latest_commit));
        if commits.len() < 2 || are_stale {
            Refusal::Required
        } else if self.has_sound_one_here(terra) && commits.iter().flatten().count() >= 2 {
            Refusal::Never
        } else {
            Refusal::Allowed
        }
    }

    pub fn note_latest_commit(&mut self, terra: &Terra) {
        let commits = MIRRORS.into_iter().filter_map(|mirror| self.commit_of(mirror, terra));
        let latest_commit = commits.fold(self.latest_commit, u64::max);
        if latest_commit > self.latest_commit {
            let lacks_it = |mirror: &usize| self.commit_of(*mirror, terra) != Some(latest_commit);
            self.behind = MIRRORS.into_iter().filter(lacks_it).collect();
            self.latest_commit = latest_commit;
        }
    }

    /// From its head, as `docs/format.md` describes that. `None` if the head is ruined.
    fn commit_of(&self, mirror: usize, terra: &Terra) -> Option<u64> {
        let parent = if self.away.contains(&mirror) { "away" } else { "warehouse" };
        let head = fs::read_to_string(folder(terra, parent, mirror).join("head")).ok()?;
        let (_, commit) = head.split_once(r#""commit":""#)?;
        commit.split_once('-')?.0.parse().ok()
    }

    pub fn apply(&mut self, step: &MirrorStep, terra: &Terra) {
        let in_place = |mirror: usize| folder(terra, "warehouse", mirror);
        // A disk is not swapped while the server is repairing it.
        let _locks: Vec<File> = self.here().into_iter().map(|mirror| lock(&in_place(mirror))).collect();
        match step {
            MirrorStep::TakeAway(mirror) => self.take_away(*mirror, terra),
            MirrorStep::BringBack(mirror) => self.bring_back(*mirror, terra),
            MirrorStep::Swap(mirror) => {
                for other in self.here() {
                    self.take_away(other, terra);
                }
                self.bring_back(*mirror, terra);
            }
            MirrorStep::BackUp => {
                for mirror in MIRRORS {
                    copy_folder(&in_place(mirror), &folder(terra, "old", mirror));
                }
                self.have_old_copies = true;
            }
            MirrorStep::Restore(mirrors) => {
                for &mirror in mirrors {
                    let restored = folder(terra, "restoring", mirror);
                    let discarded = folder(terra, "discarded", mirror);
                    copy_folder(&folder(terra, "old", mirror), &restored);
                    fs::rename(in_place(mirror), &discarded).unwrap();
                    fs::rename(restored, in_place(mirror)).unwrap();
                    fs::remove_dir_all(discarded).unwrap();
                    self.damaged.remove(&mirror);
                    self.behind.insert(mirror);
                }
            }
            MirrorStep::Damage { mirror, folder, pick } => {
                let files = files_under(&in_place(*mirror).join(folder));
                if let Some(place) = pick.checked_rem(files.len()) {
                    flip_bits(&files[place]);
                }
                self.damaged.insert(*mirror);
            }
            MirrorStep::RuinHead(mirror) => {
                fs::write(in_place(*mirror).join("head"), "\n").unwrap();
                self.damaged.insert(*mirror);
            }
        }
    }

    fn take_away(&mut self, mirror: usize, terra: &Terra) {
        fs::rename(folder(terra, "warehouse", mirror), folder(terra, "away", mirror)).unwrap();
        self.away.insert(mirror);
    }

    fn bring_back(&mut self, mirror: usize, terra: &Terra) {
        fs::rename(folder(terra, "away", mirror), folder(terra, "warehouse", mirror)).unwrap();
        self.away.remove(&mirror);
    }
}

fn folder(terra: &Terra, parent: &str, mirror: usize) -> PathBuf {
    terra.path(&format!("{parent}/mirror-{mirror}"))
}

fn lock(mirror: &Path) -> File {
    let file = File::options().append(true).create(true).open(mirror.join("lock")).unwrap();
    file.lock().unwrap();
    file
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect()
}

/// A temporary file of the server's may be gone before it is copied.
fn copy_folder(from: &Path, to: &Path) {
    _ = fs::remove_dir_all(to);
    for entry in walkdir::WalkDir::new(from).into_iter().flatten() {
        let copy = to.join(entry.path().strip_prefix(from).unwrap());
        if entry.file_type().is_dir() {
            fs::create_dir_all(copy).unwrap();
        } else if let Ok(bytes) = fs::read(entry.path()) {
            fs::write(copy, bytes).unwrap();
        }
    }
}

/// In place, so that a server which has the file open sees it.
fn flip_bits(path: &Path) {
    let Ok(mut bytes) = fs::read(path) else { return };
    for byte in bytes.iter_mut().skip(50).step_by(500) {
        *byte = byte.wrapping_add(0x10);
    }
    std::io::Write::write_all(&mut File::options().write(true).open(path).unwrap(), &bytes).unwrap();
}
