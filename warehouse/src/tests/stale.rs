//! Mirrors that are behind the witness: what they serve, what they refuse, and going on from them.

use std::path::{Path, PathBuf};

use terra_grid::{Kind, Layer};

use super::fixtures::{contents, layer, load, own_key, scene, set_tile, set_token, stage, tile, token, withdraw};
use super::machine::{MIRRORS, Machine, mirror_path, witness_path};
use super::simulated_disk::DiskFailure;
use crate::storage::disk::Disk;
use crate::{
    Action, Error, MirrorState, Privacy, Rebuild, RebuildRefusal, Rebuilt, Report, Result, Scene, SceneQuery, Theme,
    Tile, Warehouse,
};

fn topo() -> Layer {
    Layer { theme: "topo".parse().unwrap(), ..layer() }
}

/// Scenes 0 and 1 in `photo`, one scene in `topo`, and token 1.
fn two_themes() -> Machine {
    let machine = Machine::with_scenes([0, 1]);
    let warehouse = machine.open().unwrap();
    let change = warehouse.begin(|| ()).unwrap();
    change.set_theme(Theme { name: topo().theme, kind: Kind::Topo, private: false });
    change.put_scene(Scene { layer: topo(), ..scene(7) });
    change.put_segment(&topo(), own_key(7).square(), vec![(own_key(7), tile(own_key(7)))]).unwrap();
    change.commit(Report::new(Action::Load)).unwrap();
    set_token(&warehouse, 1).unwrap();
    machine
}

/// Makes changes while mirror 3 is away, and then leaves that mirror alone.
fn left_behind_by(changes: impl FnOnce(&Warehouse)) -> Machine {
    let machine = two_themes();
    machine.fail([3], DiskFailure::Absent);
    changes(&machine.open().unwrap());
    machine.fail([1, 2], DiskFailure::Absent);
    machine
}

fn hide_topo_withdraw_a_photo_and_replace_the_token(warehouse: &Warehouse) {
    warehouse.set_privacy(&topo().theme, Privacy::Private, || ()).unwrap();
    withdraw(warehouse, 1).unwrap();
    set_token(warehouse, 2).unwrap();
}

fn withheld(warehouse: &Warehouse) -> Vec<String> {
    warehouse.snapshot().staleness().unwrap().withheld.iter().map(ToString::to_string).collect()
}

fn accept_loss(machine: &Machine, mirror: usize) -> Result<Rebuilt> {
    machine.open()?.rebuild(&Rebuild { mirror, at: None, accept_loss: true }, || ())
}

#[test]
fn a_lone_mirror_takes_tokens_and_privacy_from_the_witness_and_withholds_only_what_lost_pixels() {
    let warehouse = left_behind_by(hide_topo_withdraw_a_photo_and_replace_the_token).open().unwrap();
    let snapshot = warehouse.snapshot();
    assert_eq!(token(&snapshot).unwrap(), Some(2));
    assert!(snapshot.theme(&topo().theme).unwrap().theme.private);
    assert!(snapshot.tile(&topo(), own_key(7)).unwrap().is_some());

    assert!(matches!(snapshot.tile(&layer(), own_key(1)), Err(Error::Withheld { .. })));
    assert!(matches!(snapshot.tile_id(&layer(), own_key(1)), Err(Error::Withheld { .. })));
    assert!(matches!(snapshot.tile_if_ready(&layer(), own_key(1)), Some(Err(Error::Withheld { .. }))));
    assert!(matches!(snapshot.scenes(&SceneQuery::in_layer(&layer(), None)), Err(Error::Withheld { .. })));
    assert_eq!(snapshot.scenes(&SceneQuery::default()).unwrap().len(), 1);

    let status = warehouse.status().unwrap();
    assert_eq!((status.mirrors[2].state, status.mirrors[2].lag), (MirrorState::Lagging, Some(3)));
    assert!(status.stale.is_some() && status.can_serve() && !status.is_healthy() && !status.writable);
}

#[test]
fn a_theme_is_withheld_after_a_change_that_takes_pixels_from_it_and_no_other() {
    fn update(warehouse: &Warehouse, updated: Scene, new_tile: Option<Tile>) {
        let change = warehouse.begin(|| ()).unwrap();
        change.put_scene(updated);
        if new_tile.is_some() {
            set_tile(&change, own_key(0), new_tile).unwrap();
        }
        change.commit(Report::new(Action::Load)).unwrap();
    }
    type Changes = fn(&Warehouse);
    let cases: [(&str, Changes, &[&str]); 5] = [
        ("load", |warehouse| drop(load(warehouse, 2)), &[]),
        ("relink", |warehouse| update(warehouse, Scene { path: "/moved.tif".into(), ..scene(0) }, None), &[]),
        ("replace", |warehouse| update(warehouse, Scene { size: 9, ..scene(0) }, Some(tile(own_key(3)))), &["photo"]),
        ("move", |warehouse| update(warehouse, Scene { layer: topo(), ..scene(0) }, None), &["photo"]),
        ("undo", |warehouse| drop(warehouse.undo(|| ())), &["topo"]),
    ];
    for (name, changes, expected) in cases {
        assert_eq!(withheld(&left_behind_by(changes).open().unwrap()), expected, "{name}");
    }
}

#[test]
fn a_theme_made_public_later_stays_private_on_a_mirror_that_missed_that() {
    let machine = two_themes();
    machine.open().unwrap().set_privacy(&topo().theme, Privacy::Private, || ()).unwrap();
    machine.fail([3], DiskFailure::Absent);
    machine.open().unwrap().set_privacy(&topo().theme, Privacy::Public, || ()).unwrap();
    machine.fail([1, 2], DiskFailure::Absent);
    assert!(machine.open().unwrap().snapshot().theme(&topo().theme).unwrap().theme.private);
}

#[test]
fn a_running_reader_that_never_saw_the_change_obeys_the_witness_until_the_mirrors_are_back() {
    let machine = two_themes();
    let reader = machine.open().unwrap();
    machine.fail([3], DiskFailure::Absent);
    hide_topo_withdraw_a_photo_and_replace_the_token(&machine.open().unwrap());
    machine.fail([1, 2], DiskFailure::Absent);
    assert!(reader.refresh().unwrap());
    assert_eq!(withheld(&reader), ["photo"]);

    machine.disk.wipe(&witness_path());
    assert!(!reader.refresh().unwrap());
    assert_eq!(token(&reader.snapshot()).unwrap(), Some(2));

    machine.end_failures();
    assert!(reader.refresh().unwrap());
    assert_eq!(reader.snapshot().staleness(), None);
    assert_eq!(reader.snapshot().tile(&layer(), own_key(1)).unwrap(), None);
}

#[test]
fn a_running_reader_does_not_step_back_to_mirrors_that_are_restored_under_it() {
    let machine = two_themes();
    let old = machine.fork();
    let reader = machine.open().unwrap();
    hide_topo_withdraw_a_photo_and_replace_the_token(&reader);
    for number in MIRRORS {
        machine.restore(&mirror_path(number), &old);
    }
    reader.refresh().unwrap();
    assert!(reader.snapshot().is_private(&topo().theme));
    assert_eq!(reader.snapshot().tile(&layer(), own_key(1)).unwrap(), None);
    let status = reader.status().unwrap();
    assert!(status.stale.is_some() && !status.is_healthy() && !status.writable);
}

#[test]
fn without_a_witness_a_lone_mirror_serves_nothing_until_somebody_accepts_the_loss() {
    let spoilers: [fn(&Machine); 2] = [
        |machine| machine.disk.wipe(&witness_path()),
        |machine| machine.disk.corrupt(&witness_path(), |bytes| bytes.fill(7)),
    ];
    for spoil in spoilers {
        let machine = left_behind_by(hide_topo_withdraw_a_photo_and_replace_the_token);
        spoil(&machine);
        let warehouse = machine.open().unwrap();
        assert_eq!(withheld(&warehouse), ["photo", "topo"]);
        assert!(warehouse.snapshot().themes().iter().all(|summary| summary.theme.private));
        assert!(matches!(token(&warehouse.snapshot()), Err(Error::Withheld { .. })));
        assert!(!warehouse.status().unwrap().can_serve());

        accept_loss(&machine, 3).unwrap();
        assert_eq!(machine.open().unwrap().snapshot().staleness(), None);
    }
}

#[test]
fn any_reader_writes_a_missing_witness_from_the_log() {
    let machine = left_behind_by(hide_topo_withdraw_a_photo_and_replace_the_token);
    machine.disk.wipe(&witness_path());
    machine.fail([3], DiskFailure::Absent);
    machine.open().unwrap();
    machine.fail([1, 2], DiskFailure::Absent);
    let warehouse = machine.open().unwrap();
    assert_eq!(withheld(&warehouse), ["photo"]);
    assert_eq!(token(&warehouse.snapshot()).unwrap(), Some(2));
}

fn with_mirrors_outside_office() -> Machine {
    let machine = Machine::with_scenes([]);
    machine.folder("/office").create(&["/disks/a", "/disks/b", "/disks/c"].map(PathBuf::from)).unwrap();
    machine
}

#[test]
fn a_folder_on_a_full_disk_still_witnesses_changes() {
    let machine = with_mirrors_outside_office();
    machine.disk.leave_no_room_in(Path::new("/office"));
    for scene in 0..3 {
        load(&Warehouse::open_folder(machine.folder("/office")).unwrap(), scene).unwrap();
    }
}

#[test]
fn a_folder_that_cannot_witness_a_change_refuses_it_and_still_serves_and_collects() {
    let machine = with_mirrors_outside_office();
    let open = || Warehouse::open_folder(machine.folder("/office")).unwrap();
    load(&open(), 0).unwrap();
    machine.disk.set_failures(vec![("/office".into(), DiskFailure::ReadOnly)]);

    assert!(matches!(load(&open(), 1), Err(Error::WitnessUnwritable { .. })));
    assert_eq!(contents(&open().snapshot()).unwrap(), [0].into());
    let status = open().status().unwrap();
    assert!(status.folder_problem.is_some() && !status.writable);
    assert!(open().gc(Default::default(), || ()).unwrap().files > 0);
}

#[test]
fn accepting_the_loss_keeps_the_latest_tokens_and_privacy_and_hides_what_was_withdrawn() {
    let machine = left_behind_by(hide_topo_withdraw_a_photo_and_replace_the_token);
    assert_eq!(accept_loss(&machine, 3).unwrap().hidden, [layer().theme]);
    let warehouse = machine.open().unwrap();
    let snapshot = warehouse.snapshot();
    assert_eq!(snapshot.staleness(), None);
    assert_eq!(token(&snapshot).unwrap(), Some(2));
    assert!(snapshot.themes().iter().all(|summary| summary.theme.private));
    assert_eq!(warehouse.log(1).unwrap()[0].report.action, Action::AcceptLoss);
}

#[test]
fn an_interrupted_acceptance_never_shows_what_the_witness_hid() {
    let start = left_behind_by(hide_topo_withdraw_a_photo_and_replace_the_token);
    for step in 0.. {
        let machine = start.fork();
        machine.disk.stop_after(step);
        let _ = accept_loss(&machine, 3);
        let stopped = machine.disk.restart();
        machine.disk.cut_power(&mut fastrand::Rng::with_seed(step as u64));
        let snapshot = machine.open().unwrap().snapshot();
        assert_eq!(token(&snapshot).unwrap(), Some(2), "step {step}");
        assert!(snapshot.is_private(&topo().theme), "step {step}");
        assert!(snapshot.is_private(&layer().theme) || snapshot.tile(&layer(), own_key(1)).is_err(), "step {step}");
        if !stopped {
            return;
        }
    }
}

/// Scenes 0 and 1, of which mirrors 1 and 2 have been set back to lack the second. Mirror 3 is away.
fn two_restored(also_restored: &[&Path]) -> Machine {
    let machine = Machine::with_scenes([0]);
    let old = machine.fork();
    machine.load(1).unwrap();
    for path in [&*mirror_path(1), &mirror_path(2)].iter().chain(also_restored) {
        machine.restore(path, &old);
    }
    machine.fail([3], DiskFailure::Absent);
    machine
}

#[test]
fn restored_mirrors_take_no_change_until_the_third_is_back() {
    let machine = two_restored(&[]);
    let warehouse = machine.open().unwrap();
    assert!(matches!(machine.load(2), Err(Error::Behind { found: 1, witnessed: 2, survivor: 1 })));
    assert!(matches!(warehouse.gc(Default::default(), || ()), Err(Error::Behind { .. })));
    assert!(matches!(
        warehouse.rebuild(&Rebuild { mirror: 1, ..Rebuild::default() }, || ()),
        Err(Error::Behind { .. })
    ));
    assert!(matches!(warehouse.sync_to(&machine.empty_backup(), "backup", || ()), Err(Error::Behind { .. })));
    machine.end_failures();
    machine.load(2).unwrap();
    machine.assert_each_mirror_holds(&[0, 1, 2].into());
}

#[test]
fn restored_mirrors_can_be_brought_up_to_date_from_a_backup() {
    let machine = two_restored(&[]);
    let backup = machine.empty_backup();
    machine.end_failures();
    machine.open().unwrap().sync_to(&backup, "backup", || ()).unwrap();
    machine.fail([3], DiskFailure::Absent);
    backup.sync_to(&machine.open().unwrap(), "warehouse", || ()).unwrap();
    machine.load(2).unwrap();
    assert_eq!(machine.contents().unwrap(), [0, 1, 2].into());
}

#[test]
fn a_mirror_whose_commits_the_restored_ones_went_on_without_is_diverged_and_left_alone() {
    let forkings: [fn() -> Machine; 2] = [
        || two_restored(&[&witness_path()]),
        || {
            let machine = two_restored(&[]);
            accept_loss(&machine, 1).unwrap();
            machine
        },
    ];
    for fork in forkings {
        for has_lost_its_head in [false, true] {
            let machine = fork();
            machine.load(2).unwrap();
            machine.end_failures();
            if has_lost_its_head {
                machine.disk.wipe(&mirror_path(3).join("head"));
            }
            let untouched = machine.files_of_mirror(3);
            assert_eq!(machine.mirror_states(), [MirrorState::Ok, MirrorState::Ok, MirrorState::Diverged]);
            machine.scrub();
            machine.load(3).unwrap();
            machine.open().unwrap().gc(Default::default(), || ()).unwrap();
            let refusal = accept_loss(&machine, 3);
            assert!(matches!(refusal, Err(Error::CannotRebuild { cause: RebuildRefusal::UnknownCommits, .. })));
            assert_eq!(machine.files_of_mirror(3), untouched);
            assert_eq!(machine.contents().unwrap(), [0, 2, 3].into());
        }
    }
}

#[test]
fn restored_mirrors_that_only_outrank_the_third_catch_up_with_it() {
    let machine = two_restored(&[&witness_path()]);
    machine.open().unwrap().gc(Default::default(), || ()).unwrap();
    machine.end_failures();
    machine.scrub();
    machine.assert_each_mirror_holds(&[0, 1].into());
}

#[test]
fn a_change_is_witnessed_durably_before_it_is_acknowledged() {
    for seed in 0..10 {
        let machine = Machine::with_scenes([0]);
        let change = machine.open().unwrap().begin(|| ()).unwrap();
        stage(&change, 1).unwrap();
        let id = change.commit(Report::new(Action::Load)).unwrap().id;
        machine.disk.cut_power(&mut fastrand::Rng::with_seed(seed));
        let text = machine.disk.open(&witness_path()).unwrap().read_all().unwrap();
        assert!(String::from_utf8_lossy(&text).contains(&format!(r#""commit":"{id}""#)), "seed {seed}");
    }
}
