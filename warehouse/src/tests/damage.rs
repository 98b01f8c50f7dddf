//! Files that are damaged or lost on some mirrors or on all, and their repair.

use std::path::{Path, PathBuf};

use super::fixtures::{contents, layer, set_tile, shared_key};
use super::machine::{MIRRORS, Machine, mirror_path, next_mirror};
use crate::format::file::FileRole;
use crate::format::segment::MAX_PARTS;
use crate::{Action, Error, MirrorCondition, MirrorProblem, MirrorState, Report, Tile, Warehouse};

/// One mirror's copy of the segment of the square that all scenes share.
pub fn shared_segment(warehouse: &Warehouse, mirror: usize) -> PathBuf {
    let digest = warehouse.snapshot().tile_id(&layer(), shared_key(0)).unwrap().unwrap().segment;
    mirror_path(mirror).join(FileRole::Segment.file(digest).name())
}

/// Flips a bit in one scene's tile.
pub fn damage_tile(machine: &Machine, segment: &Path, scene: u8) {
    let text = format!("<{}>", shared_key(scene));
    machine.disk.corrupt(segment, |bytes| {
        let at = bytes.windows(text.len()).position(|window| window == text.as_bytes()).unwrap();
        bytes[at + 3] ^= 1;
    });
}

pub fn damage_tile_everywhere(machine: &Machine, warehouse: &Warehouse, scene: u8) {
    for mirror in MIRRORS {
        damage_tile(machine, &shared_segment(warehouse, mirror), scene);
    }
}

fn is_in(problem: &MirrorProblem, expected: &MirrorCondition) -> bool {
    matches!(problem, MirrorProblem::Mirror { condition, .. } if condition == expected)
}

#[test]
fn a_bad_read_repairs_itself() {
    let machine = Machine::with_scenes([0, 1]);
    let warehouse = machine.open().unwrap();
    damage_tile(&machine, &shared_segment(&warehouse, 1), 0);
    machine.disk.wipe(&shared_segment(&warehouse, 2));
    assert_eq!(contents(&warehouse.snapshot()).unwrap(), [0, 1].into());
    machine.assert_each_mirror_holds(&[0, 1].into());
}

#[test]
fn copies_damaged_in_different_tiles_give_every_tile_back() {
    for copies_left in [2, 3] {
        let machine = Machine::with_scenes(0..6);
        let warehouse = machine.open().unwrap();
        for mirror in MIRRORS {
            let segment = shared_segment(&warehouse, mirror);
            if mirror <= copies_left {
                damage_tile(&machine, &segment, mirror as u8);
            } else {
                machine.disk.wipe(&segment);
            }
        }
        assert_eq!(machine.fork().contents().unwrap(), (0..6).collect());
        let scrubbed = warehouse.scrub(None, |_| ()).unwrap();
        assert_eq!(scrubbed.progress.repaired, 3);
        assert!(scrubbed.beyond_repair.is_empty());
        machine.assert_each_mirror_holds(&(0..6).collect());
    }
}

/// Its only part is number `last`, which is the text that [`damage_tile`] looks for.
fn tile_ending_at_part(last: usize, scene: u8) -> Tile {
    let text = format!("<{}>", shared_key(scene));
    Tile::from_parts(std::iter::repeat_n(None, last).chain([Some(text.into())]))
}

#[test]
fn tiles_with_a_sixth_and_a_seventh_part_are_stored_checked_and_pieced_together() {
    let tiles = [tile_ending_at_part(5, 0), tile_ending_at_part(6, 1)];
    let machine = Machine::with_scenes([0, 1]);
    let warehouse = machine.open().unwrap();
    let change = warehouse.begin(|| ()).unwrap();
    let too_long = tile_ending_at_part(MAX_PARTS, 0);
    assert!(matches!(set_tile(&change, shared_key(0), Some(too_long)), Err(Error::Invalid { .. })));
    for (scene, tile) in (0..).zip(&tiles) {
        set_tile(&change, shared_key(scene), Some(tile.clone())).unwrap();
    }
    change.commit(Report::new(Action::Load)).unwrap();

    // No copy is whole, and two cannot outvote each other.
    damage_tile(&machine, &shared_segment(&warehouse, 1), 0);
    damage_tile(&machine, &shared_segment(&warehouse, 2), 1);
    machine.disk.wipe(&shared_segment(&warehouse, 3));
    for (scene, tile) in (0..).zip(tiles) {
        let reader = machine.fork().open().unwrap();
        assert_eq!(reader.snapshot().tile(&layer(), shared_key(scene)).unwrap(), Some(tile));
    }
    assert_eq!(machine.scrub().progress.repaired, 3);
    let again = machine.scrub();
    assert_eq!(again.progress.repaired, 0);
    assert!(again.beyond_repair.is_empty());
}

#[test]
fn a_tile_lost_everywhere_is_an_error_that_scrub_locates_and_a_backup_repairs() {
    let machine = Machine::with_scenes(0..4);
    let warehouse = machine.open().unwrap();
    let backup = machine.empty_backup();
    warehouse.sync_to(&backup, "backup", || ()).unwrap();
    warehouse.gc(Default::default(), || ()).unwrap();
    damage_tile_everywhere(&machine, &warehouse, 2);

    assert!(matches!(warehouse.snapshot().tile(&layer(), shared_key(2)), Err(Error::Unreadable { .. })));
    assert!(warehouse.snapshot().tile(&layer(), shared_key(3)).unwrap().is_some());
    let lost = warehouse.scrub(None, |_| ()).unwrap().beyond_repair.pop().unwrap();
    assert_eq!(lost.tiles, [shared_key(2)]);
    // The tile's south-west corner is (564000, 4192000) in zone 10N.
    let bounds = lost.bounds.unwrap();
    assert!((bounds.west() + 122.2723).abs() < 1e-3, "{bounds}");
    assert!((bounds.south() - 37.8733).abs() < 1e-3, "{bounds}");
    assert_eq!(machine.mirror_states(), [MirrorState::Damaged; 3]);

    assert!(warehouse.scrub(Some(&backup), |_| ()).unwrap().beyond_repair.is_empty());
    assert_eq!(machine.mirror_states(), [MirrorState::Ok; 3]);
    machine.assert_each_mirror_holds(&(0..4).collect());
}

#[test]
fn a_backup_never_takes_a_damaged_file_for_a_good_one() {
    let machine = Machine::with_scenes(0..4);
    let warehouse = machine.open().unwrap();
    let backup = machine.empty_backup();
    let flip_a_bit_everywhere = || {
        for mirror in MIRRORS {
            machine.disk.corrupt(&shared_segment(&warehouse, mirror), |bytes| bytes[12_000] ^= 1);
        }
    };
    warehouse.gc(Default::default(), || ()).unwrap();
    flip_a_bit_everywhere();
    let problems = warehouse.sync_to(&backup, "backup", || ()).unwrap().mirror_problems;
    assert!(matches!(problems[..], [MirrorProblem::DamagedAtSource { .. }]), "{problems:?}");

    flip_a_bit_everywhere();
    assert_eq!(warehouse.sync_to(&backup, "backup", || ()).unwrap().mirror_problems, []);
    assert_eq!(contents(&backup.snapshot()).unwrap(), (0..4).collect());
}

#[test]
fn scrub_names_the_scenes_under_a_lost_tile() {
    let machine = Machine::with_scenes([0, 6]);
    machine.open().unwrap().gc(Default::default(), || ()).unwrap();
    damage_tile_everywhere(&machine, &machine.open().unwrap(), 0);
    let lost = machine.scrub().beyond_repair.pop().unwrap();
    // Scene 0's tile in the shared square lies within the bounds of scene 6 alone.
    assert_eq!(lost.scenes.iter().map(|scene| &scene.name).collect::<Vec<_>>(), ["6.tif"]);
}

#[test]
fn any_file_may_be_ruined_on_any_two_mirrors() {
    let start = Machine::with_scenes([0, 1]);
    for file in start.disk.files_under(&mirror_path(1)) {
        let name = file.strip_prefix(mirror_path(1)).unwrap();
        for first in MIRRORS {
            let machine = start.fork();
            machine.disk.wipe(&mirror_path(first).join(name));
            machine.disk.corrupt(&mirror_path(next_mirror(first)).join(name), |bytes| bytes.fill(0x55));
            assert_eq!(machine.fork().contents().unwrap(), [0, 1].into(), "{name:?}");
            let problems = machine.fork().load(2).unwrap().mirror_problems;
            assert!(
                problems.iter().all(|problem| is_in(problem, &MirrorCondition::Repaired)),
                "{name:?}: {problems:?}"
            );
            assert_eq!(machine.scrub().mirror_problems, [], "{name:?}");
            machine.assert_each_mirror_holds(&[0, 1].into());
        }
    }
}

#[test]
fn a_load_leaves_a_mirror_that_is_corrupt_throughout_to_the_scrub() {
    let machine = Machine::with_scenes([0]);
    for file in machine.disk.files_under(&mirror_path(1)) {
        machine.disk.corrupt(&file, |bytes| bytes.fill(7));
    }
    assert!(is_in(&machine.load(1).unwrap().mirror_problems[0], &MirrorCondition::HeadLost));
    assert_eq!(machine.mirror_states(), [MirrorState::Damaged, MirrorState::Ok, MirrorState::Ok]);
    machine.scrub();
    machine.assert_each_mirror_holds(&[0, 1].into());
}

#[test]
fn heads_and_catalogs_lost_on_every_mirror_come_back_from_the_commits() {
    let heads = MIRRORS.map(|mirror| mirror_path(mirror).join("head")).to_vec();
    let catalogs = MIRRORS.map(|mirror| mirror_path(mirror).join("catalog")).to_vec();
    let both_and_the_manifest = [&heads[..], &catalogs, &["/warehouse/warehouse.json".into()]].concat();
    for lost in [heads, catalogs, both_and_the_manifest] {
        let machine = Machine::with_scenes([0, 1, 2]);
        machine.open().unwrap().undo(|| ()).unwrap();
        machine.load(3).unwrap();
        for path in &lost {
            machine.disk.wipe(path);
        }
        assert_eq!(machine.contents().unwrap(), [0, 1, 3].into(), "{lost:?}");
        assert!(machine.scrub().beyond_repair.is_empty());
        assert_eq!(machine.mirror_states(), [MirrorState::Ok; 3]);
        machine.assert_each_mirror_holds(&[0, 1, 3].into());
    }
}
