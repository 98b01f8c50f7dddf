//! Mirrors that are missing, full, read-only, corrupt or lost, and their repair.

use std::path::{Path, PathBuf};

use super::fixtures::*;
use super::simulated_disk::Fault;
use crate::storage::disk::Disk;
use crate::{Error, MirrorState, Rebuild, Warehouse};

fn states(machine: &Machine) -> Vec<MirrorState> {
    machine.open().unwrap().status().unwrap().mirrors.iter().map(|mirror| mirror.state).collect()
}

fn rebuild(machine: &Machine, mirror: usize, accept_loss: bool) -> crate::Result<crate::Rebuilt> {
    machine.open()?.rebuild(&Rebuild { mirror, at: None, accept_loss }, || ())
}

/// The shared square's segment in one mirror.
fn shared_segment(warehouse: &Warehouse, number: usize) -> PathBuf {
    let digest = warehouse.snapshot().tile_id(&layer(), keys(0)[1]).unwrap().unwrap().segment;
    mirror(number).join(crate::format::file::Role::Segment.file(digest).name())
}

/// Flips a bit in the middle of one scene's tile.
fn damage_tile(machine: &Machine, segment: &Path, scene: u8) {
    let text = format!("<{}>", keys(scene)[1]);
    machine.disk.rot(segment, |bytes| {
        let at = bytes.windows(text.len()).position(|window| window == text.as_bytes()).unwrap();
        bytes[at + 3] ^= 1;
    });
}

#[test]
fn with_one_mirror_down_loads_go_on_and_it_catches_up_when_it_is_back() {
    let cases = [
        (Fault::Absent, MirrorState::Missing),
        (Fault::Full, MirrorState::Full),
        (Fault::ReadOnly, MirrorState::ReadOnly),
        (Fault::Broken, MirrorState::Unreadable),
    ];
    for ((fault, state), number) in cases.into_iter().flat_map(|case| [(case, 1), (case, 2), (case, 3)]) {
        let machine = Machine::with_scenes([0]);
        machine.fail([number], fault);
        let degraded = load(&machine.open().unwrap(), 1).unwrap().degraded;
        assert!(matches!(&degraded[..], [line] if line.starts_with(&format!("mirror {number} "))), "{degraded:?}");
        assert_eq!(states(&machine)[number - 1], state);
        assert_eq!(machine.contents().unwrap(), [0, 1].into());

        machine.cure();
        let lagging = &machine.open().unwrap().status().unwrap().mirrors[number - 1];
        assert_eq!((lagging.state, lagging.lag), (MirrorState::Lagging, Some(1)));
        assert_eq!(load(&machine.open().unwrap(), 2).unwrap().degraded, [""; 0]);
        machine.assert_each_mirror_holds(&[0, 1, 2].into());
    }
}

#[test]
fn a_mirror_that_fills_up_during_a_load_does_not_take_its_head() {
    let machine = Machine::with_scenes([0]);
    let change = machine.open().unwrap().begin(|| ()).unwrap();
    machine.fail([2], Fault::Full);
    stage(&change, 1).unwrap();
    machine.cure();
    assert_eq!(change.commit(report("load")).unwrap().degraded.len(), 1);
    assert_eq!(states(&machine), [MirrorState::Ok, MirrorState::Lagging, MirrorState::Ok]);
}

#[test]
fn a_mirror_that_comes_back_is_given_only_what_it_lacks() {
    let machine = Machine::with_scenes(0..6);
    let before = machine.disk.files_under(&mirror(3)).len();
    machine.fail([3], Fault::Absent);
    load(&machine.open().unwrap(), 6).unwrap();
    machine.cure();
    // Two segments, a catalog file, the edits and the commit: each made, synced and renamed, and its folder synced.
    machine.disk.stop_after(5 * 4 + 2 * 3 * 4 + 4);
    drop(machine.open().unwrap().begin(|| ()).unwrap());
    assert!(!machine.disk.restart());
    assert_eq!(machine.disk.files_under(&mirror(3)).len(), before + 5);
}

#[test]
fn with_two_mirrors_gone_tiles_are_served_and_changes_refused() {
    let machine = Machine::with_scenes([0, 1]);
    machine.fail([1, 2], Fault::Absent);
    assert_eq!(machine.contents().unwrap(), [0, 1].into());
    assert!(!machine.open().unwrap().status().unwrap().writable);
    let error = load(&machine.open().unwrap(), 2).unwrap_err();
    assert!(matches!(error, Error::NoQuorum { .. }) && error.to_string().contains("terra mirror rebuild 2"), "{error}");
}

#[test]
fn a_running_reader_does_not_step_back_to_a_survivor_that_lags() {
    let machine = Machine::with_scenes([0]);
    machine.fail([3], Fault::Absent);
    load(&machine.open().unwrap(), 1).unwrap();
    let reader = machine.open().unwrap();
    machine.fail([1, 2], Fault::Absent);
    assert!(!reader.refresh().unwrap());
    assert!(matches!(reader.snapshot().tile(&layer(), keys(1)[0]), Err(Error::Unreadable { .. })));
}

#[test]
fn a_single_survivor_needs_consent_and_a_mirror_with_unknown_commits_is_never_overwritten() {
    let machine = Machine::with_scenes([0]);
    machine.fail([3], Fault::Absent);
    load(&machine.open().unwrap(), 1).unwrap();
    machine.cure();
    machine.disk.wipe(&mirror(1));
    machine.fail([2], Fault::Absent);

    let refusal = rebuild(&machine, 1, false).unwrap_err().to_string();
    assert!(
        refusal.contains("only mirror 3") && refusal.contains("number 1 (load") && refusal.contains("--accept-loss")
    );
    assert_eq!(machine.disk.files_under(&mirror(1)).len(), 0);
    rebuild(&machine, 1, true).unwrap();
    load(&machine.open().unwrap(), 2).unwrap();

    machine.cure();
    let files = |machine: &Machine| {
        let read = |path: PathBuf| (machine.disk.open(&path).unwrap().read_all().unwrap(), path);
        machine.disk.files_under(&mirror(2)).into_iter().map(read).collect::<Vec<_>>()
    };
    let untouched = files(&machine);
    assert_eq!(states(&machine), [MirrorState::Ok, MirrorState::Diverged, MirrorState::Ok]);
    assert_eq!(load(&machine.open().unwrap(), 3).unwrap().degraded.len(), 1);
    machine.open().unwrap().scrub(None, |_| ()).unwrap();
    machine.open().unwrap().gc(Default::default(), || ()).unwrap();
    assert!(matches!(rebuild(&machine, 2, true), Err(Error::CannotRebuild { .. })));
    assert_eq!((files(&machine), machine.contents().unwrap()), (untouched, [0, 2, 3].into()));
}

#[test]
fn a_mirror_moves_under_a_running_reader() {
    let machine = Machine::with_scenes([0, 1]);
    let reader = machine.open().unwrap();
    let order = Rebuild { mirror: 2, at: Some("/elsewhere/terra".into()), accept_loss: false };
    assert_eq!(machine.open().unwrap().rebuild(&order, || ()).unwrap().former_path.unwrap(), "/warehouse/mirror-2");
    machine.disk.wipe(&mirror(2));
    load(&machine.open().unwrap(), 2).unwrap();
    machine.fail([1, 3], Fault::Absent);
    assert!(reader.refresh().unwrap());
    assert_eq!(contents(&reader.snapshot()).unwrap(), [0, 1, 2].into());
}

#[test]
fn a_mirror_of_another_warehouse_is_left_alone() {
    let machine = Machine::with_scenes([0]);
    machine.disk.wipe(&mirror(1));
    machine.folder("/other").create(&[mirror(1)]).unwrap();
    assert_eq!(states(&machine)[0], MirrorState::Foreign);
    assert_eq!(load(&machine.open().unwrap(), 1).unwrap().degraded.len(), 1);
    assert!(matches!(rebuild(&machine, 1, false), Err(Error::CannotRebuild { .. })));
    assert_eq!(machine.disk.files_under(&mirror(1).join("segments")).len(), 0);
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
    for copies in [2, 3] {
        let machine = Machine::with_scenes(0..6);
        let warehouse = machine.open().unwrap();
        for number in 1..=3 {
            match number <= copies {
                true => damage_tile(&machine, &shared_segment(&warehouse, number), number as u8),
                false => machine.disk.wipe(&shared_segment(&warehouse, number)),
            }
        }
        assert_eq!(machine.fork().contents().unwrap(), (0..6).collect());
        let scrubbed = warehouse.scrub(None, |_| ()).unwrap();
        assert_eq!((scrubbed.progress.repaired, scrubbed.beyond_repair.len()), (3, 0));
        machine.assert_each_mirror_holds(&(0..6).collect());
    }
}

#[test]
fn a_tile_lost_everywhere_is_an_error_that_scrub_places_and_a_backup_mends() {
    let machine = Machine::with_scenes(0..4);
    machine.folder("/backup").create(&[]).unwrap();
    let (warehouse, backup) = (machine.open().unwrap(), Warehouse::open_folder(machine.folder("/backup")).unwrap());
    warehouse.sync_to(&backup, "backup", || ()).unwrap();
    (1..=3).for_each(|number| damage_tile(&machine, &shared_segment(&warehouse, number), 2));

    assert!(matches!(warehouse.snapshot().tile(&layer(), keys(2)[1]), Err(Error::Unreadable { .. })));
    assert!(warehouse.snapshot().tile(&layer(), keys(3)[1]).unwrap().is_some());
    let lost = warehouse.scrub(None, |_| ()).unwrap().beyond_repair.pop().unwrap();
    assert_eq!(lost.tiles, [keys(2)[1]]);
    // The tile's south-west corner is (564000, 4192000) in zone 10N.
    let bounds = lost.bounds.unwrap();
    assert!((bounds.west + 122.2723).abs() < 1e-3 && (bounds.south - 37.8733).abs() < 1e-3, "{bounds}");
    assert_eq!(states(&machine), [MirrorState::Damaged; 3]);

    assert_eq!(warehouse.scrub(Some(&backup), |_| ()).unwrap().beyond_repair.len(), 0);
    assert_eq!(states(&machine), [MirrorState::Ok; 3]);
    machine.assert_each_mirror_holds(&(0..4).collect());
}

#[test]
fn a_backup_never_takes_a_damaged_file_for_a_good_one() {
    let machine = Machine::with_scenes(0..4);
    machine.folder("/backup").create(&[]).unwrap();
    let (warehouse, backup) = (machine.open().unwrap(), Warehouse::open_folder(machine.folder("/backup")).unwrap());
    // Flipping the same bit again mends it.
    for warnings in [1, 0] {
        (1..=3).for_each(|number| machine.disk.rot(&shared_segment(&warehouse, number), |bytes| bytes[12_000] ^= 1));
        assert_eq!(warehouse.sync_to(&backup, "backup", || ()).unwrap().degraded.len(), warnings);
    }
    assert_eq!(contents(&backup.snapshot()).unwrap(), (0..4).collect());
}

#[test]
fn scrub_names_the_scenes_under_a_lost_tile() {
    let machine = Machine::with_scenes([0, 6]);
    let warehouse = machine.open().unwrap();
    (1..=3).for_each(|number| damage_tile(&machine, &shared_segment(&warehouse, number), 0));
    let lost = warehouse.scrub(None, |_| ()).unwrap().beyond_repair.pop().unwrap();
    // Scene 0's tile in the shared square lies within the bounds of scene 6 alone.
    assert_eq!(lost.scenes.iter().map(|scene| &scene.name).collect::<Vec<_>>(), ["6.tif"]);
}

#[test]
fn any_file_may_be_ruined_on_any_two_mirrors() {
    let start = Machine::with_scenes([0, 1]);
    for file in start.disk.files_under(&mirror(1)) {
        for sound in 1..=3 {
            let (machine, name) = (start.fork(), file.strip_prefix(mirror(1)).unwrap());
            let [first, second] = [sound % 3 + 1, (sound + 1) % 3 + 1].map(|number| mirror(number).join(name));
            machine.disk.wipe(&first);
            machine.disk.rot(&second, |bytes| bytes.fill(0x55));
            assert_eq!(machine.fork().contents().unwrap(), [0, 1].into(), "{name:?}");
            let degraded = load(&machine.fork().open().unwrap(), 2).unwrap().degraded;
            assert!(degraded.iter().all(|line| line.contains("were repaired")), "{name:?}: {degraded:?}");
            assert_eq!(machine.open().unwrap().scrub(None, |_| ()).unwrap().degraded, [""; 0], "{name:?}");
            machine.assert_each_mirror_holds(&[0, 1].into());
        }
    }
}

#[test]
fn a_load_leaves_a_mirror_that_is_corrupt_throughout_to_the_scrub() {
    let machine = Machine::with_scenes([0]);
    machine.disk.files_under(&mirror(1)).iter().for_each(|file| machine.disk.rot(file, |bytes| bytes.fill(7)));
    assert!(load(&machine.open().unwrap(), 1).unwrap().degraded[0].contains("run `terra scrub`"));
    assert_eq!(states(&machine), [MirrorState::Damaged, MirrorState::Ok, MirrorState::Ok]);
    machine.open().unwrap().scrub(None, |_| ()).unwrap();
    machine.assert_each_mirror_holds(&[0, 1].into());
}

#[test]
fn heads_and_catalogs_lost_on_every_mirror_come_back_from_the_commits() {
    for lost in [&["head"][..], &["catalog"], &["head", "catalog", "../warehouse.json"]] {
        let machine = Machine::with_scenes([0, 1, 2]);
        machine.open().unwrap().undo(|| ()).unwrap();
        load(&machine.open().unwrap(), 3).unwrap();
        for (number, name) in (1..=3).flat_map(|number| lost.iter().map(move |name| (number, name))) {
            machine.disk.wipe(
                &name.strip_prefix("../").map_or(mirror(number).join(name), |name| Path::new("/warehouse").join(name)),
            );
        }
        assert_eq!(machine.contents().unwrap(), [0, 1, 3].into(), "{lost:?}");
        assert_eq!(machine.open().unwrap().scrub(None, |_| ()).unwrap().beyond_repair.len(), 0);
        assert_eq!(states(&machine), [MirrorState::Ok; 3]);
        machine.assert_each_mirror_holds(&[0, 1, 3].into());
    }
}

#[test]
fn a_lagging_head_does_not_win_because_the_two_later_ones_are_ruined() {
    let machine = Machine::with_scenes([0]);
    machine.fail([3], Fault::Absent);
    load(&machine.open().unwrap(), 1).unwrap();
    machine.cure();
    [1, 2].into_iter().for_each(|number| machine.disk.rot(&mirror(number).join("head"), Vec::clear));
    load(&machine.open().unwrap(), 2).unwrap();
    machine.assert_each_mirror_holds(&[0, 1, 2].into());
}
