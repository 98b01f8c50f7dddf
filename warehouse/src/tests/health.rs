//! What one process meets or repairs, the status of every other shows.

use std::time::Duration;

use super::damage::{damage_tile, damage_tile_everywhere, shared_segment};
use super::fixtures::{layer, shared_key, withdraw};
use super::machine::{MIRRORS, Machine, mirror_path};
use super::simulated_disk::DiskFailure;
use crate::{MirrorCondition, MirrorState, Status};

fn status(machine: &Machine) -> Status {
    machine.open().unwrap().status().unwrap()
}

#[test]
fn a_tile_that_a_read_finds_lost_shows_at_once_and_clears_when_nothing_needs_it() {
    let machine = Machine::with_scenes([0, 1]);
    let server = machine.open().unwrap();
    machine.open().unwrap().gc(Duration::ZERO, || ()).unwrap();
    damage_tile_everywhere(&machine, &server, 1);
    assert!(server.snapshot().tile(&layer(), shared_key(1)).is_err());
    drop(server);
    assert_eq!(status(&machine).lost_files, 1);
    assert_eq!(machine.mirror_states(), [MirrorState::Damaged; 3]);

    let warehouse = machine.open().unwrap();
    warehouse.drop_lost_tiles(&machine.scrub().beyond_repair, || ()).unwrap();
    withdraw(&warehouse, 1).unwrap();
    assert_eq!(status(&machine).mirrors[0].damaged_files, 1);
    warehouse.gc(Duration::ZERO, || ()).unwrap();
    assert!(status(&machine).is_healthy());
}

#[test]
fn a_repair_by_a_read_is_counted_and_one_that_fails_leaves_the_mirror_damaged() {
    let machine = Machine::with_scenes([0]);
    let server = machine.open().unwrap();
    damage_tile(&machine, &shared_segment(&server, 1), 0);
    machine.fail([1], DiskFailure::Full);
    server.snapshot().tile(&layer(), shared_key(0)).unwrap();
    machine.end_failures();
    assert_eq!(machine.mirror_states(), [MirrorState::Damaged, MirrorState::Ok, MirrorState::Ok]);
    assert_eq!(status(&machine).lost_files, 0);

    machine.contents().unwrap();
    let repaired = &status(&machine).mirrors[0];
    assert_eq!((repaired.state, repaired.repaired_files), (MirrorState::Ok, 1));
    assert_eq!(repaired.detail, Some(MirrorCondition::Repaired));
    machine.scrub();
    assert_eq!(status(&machine).mirrors[0].detail, None);
}

#[test]
fn a_mirror_whose_segments_were_deleted_is_damaged_before_any_read_and_the_scrub_tells_what_it_repaired() {
    for mirror in MIRRORS {
        let machine = Machine::with_scenes(0..3);
        let segments = mirror_path(mirror).join("segments");
        let count = machine.disk.files_under(&segments).len() as u64;
        machine.disk.wipe(&segments);
        assert_eq!(machine.mirror_states()[mirror - 1], MirrorState::Damaged);

        machine.scrub();
        let status = status(&machine);
        assert!(status.is_healthy());
        assert_eq!(status.last_scrub.unwrap().progress.repaired, count);
        assert_eq!(status.mirrors[mirror - 1].repaired_files, count);
    }
}

#[test]
fn with_all_three_mirrors_gone_none_is_ok_and_none_is_blamed_once_they_are_back() {
    let machine = Machine::with_scenes([0]);
    let server = machine.open().unwrap();
    machine.fail(MIRRORS, DiskFailure::Absent);
    assert!(server.snapshot().tile(&layer(), shared_key(0)).is_err());
    let gone = server.status().unwrap();
    assert!(gone.mirrors.iter().all(|mirror| mirror.state == MirrorState::Missing));
    assert!(!gone.can_serve() && !gone.writable);
    machine.end_failures();
    assert!(server.status().unwrap().is_healthy());
}

#[test]
fn a_server_that_cannot_write_still_knows_what_it_has_met() {
    let machine = Machine::with_scenes([0]);
    let server = machine.open().unwrap();
    damage_tile_everywhere(&machine, &server, 0);
    machine.disk.set_failures(vec![("/warehouse".into(), DiskFailure::ReadOnly)]);
    assert!(server.snapshot().tile(&layer(), shared_key(0)).is_err());
    assert_eq!(server.status().unwrap().lost_files, 1);
}
