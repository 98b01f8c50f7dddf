//! Undo and redo: what they take, what gc keeps for them, and what they must never show.

use std::time::Duration;

use super::fixtures::{contents, layer, load, withdraw};
use super::machine::{Machine, mirror_path};
use crate::{Action, Error, Privacy, Reject, Report, Warehouse};

const WEEK: Duration = Duration::from_secs(7 * 24 * 3600);

fn scenes(warehouse: &Warehouse) -> Vec<u8> {
    Vec::from_iter(contents(&warehouse.snapshot()).unwrap())
}

fn set_privacy(warehouse: &Warehouse, privacy: Privacy) {
    warehouse.set_privacy(&layer().theme, privacy, || ()).unwrap();
}

#[test]
fn undo_after_a_load_of_rejects_takes_that_load_and_not_the_good_one() {
    let warehouse = Machine::with_scenes([0]).open().unwrap();
    let rejects = vec![Reject::new("/in/a.tif".into(), "cut short".into(), "cut short".into())];
    warehouse.begin(|| ()).unwrap().commit(Report { rejects, ..Report::new(Action::Load) }).unwrap();
    assert_eq!(warehouse.undo(|| ()).unwrap().change.number, 2);
    assert_eq!(scenes(&warehouse), [0]);
}

#[test]
fn redo_puts_back_each_undo_in_turn_even_after_gc_and_can_be_undone() {
    let warehouse = Machine::with_scenes([0, 1]).open().unwrap();
    assert!(matches!(warehouse.redo(|| ()), Err(Error::NothingToRedo)));
    for _ in 0..2 {
        warehouse.undo(|| ()).unwrap();
    }
    assert_eq!(warehouse.gc(WEEK, || ()).unwrap().files, 0);
    assert_eq!(warehouse.redo(|| ()).unwrap().change.number, 1);
    assert_eq!(warehouse.redo(|| ()).unwrap().change.number, 2);
    assert_eq!(scenes(&warehouse), [0, 1]);
    assert_eq!(warehouse.log(1).unwrap()[0].added[0].name, "1.tif");
    assert!(matches!(warehouse.redo(|| ()), Err(Error::NothingToRedo)));
    assert_eq!(warehouse.undo(|| ()).unwrap().change.report.action, Action::Redo);
    assert_eq!(scenes(&warehouse), [0]);
}

#[test]
fn a_later_load_ends_redo_but_the_undone_work_is_kept_for_its_period() {
    let machine = Machine::with_scenes([0, 1]);
    let warehouse = machine.open().unwrap();
    warehouse.undo(|| ()).unwrap();
    load(&warehouse, 2).unwrap();
    assert!(matches!(warehouse.redo(|| ()), Err(Error::NothingToRedo)));
    assert_eq!(warehouse.gc(WEEK, || ()).unwrap().files, 0);
    warehouse.gc(Duration::ZERO, || ()).unwrap();
    assert_eq!(machine.disk.files_under(&mirror_path(1).join("segments")).len(), 3);
}

#[test]
fn neither_undo_nor_redo_brings_a_private_scene_into_a_theme_that_is_now_public() {
    type Step = fn(&Warehouse) -> crate::Result<crate::Reverted>;
    let undo: Step = |warehouse| warehouse.undo(|| ());
    let redo: Step = |warehouse| warehouse.redo(|| ());
    let withdrawal: fn(&Warehouse) = |warehouse| drop(withdraw(warehouse, 1));
    let undoing: fn(&Warehouse) = |warehouse| drop(warehouse.undo(|| ()));
    for (take_away, bring_back) in [(withdrawal, undo), (undoing, redo)] {
        let warehouse = Machine::with_scenes([0]).open().unwrap();
        set_privacy(&warehouse, Privacy::Private);
        load(&warehouse, 1).unwrap();
        take_away(&warehouse);
        set_privacy(&warehouse, Privacy::Public);
        assert!(matches!(bring_back(&warehouse), Err(Error::WouldPublish { .. })));
        assert_eq!(scenes(&warehouse), [0]);

        set_privacy(&warehouse, Privacy::Private);
        bring_back(&warehouse).unwrap();
        assert_eq!(scenes(&warehouse), [0, 1]);
        assert!(warehouse.snapshot().is_private(&layer().theme));
    }
}

#[test]
fn privacy_is_set_only_for_a_theme_that_has_existed_and_logged_only_if_it_changes() {
    let warehouse = Machine::with_scenes([]).open().unwrap();
    let hide = || warehouse.set_privacy(&layer().theme, Privacy::Private, || ());
    assert!(matches!(hide(), Err(Error::UnknownTheme { .. })));
    load(&warehouse, 0).unwrap();
    warehouse.undo(|| ()).unwrap();
    assert_eq!(hide().unwrap().commit.unwrap().number, 3);
    assert_eq!(hide().unwrap().commit, None);
}
