//! What every warehouse promises, run on directories and on SeaweedFS.

use std::sync::mpsc::channel;
use std::time::Duration;

use terra_grid::Scale;
use terra_warehouse::{Error, Location, Reject, Report, Tile, Warehouse};

use super::seaweed::SHARED;
use super::toy::*;

/// Gives the same place for the same name. In a bucket, each call stands for another machine, and `w` is made already.
type Places<'a> = &'a (dyn Fn(&str) -> Location + Sync);

macro_rules! contract {
    ($($name:ident),* $(,)?) => {
        mod directories {
            $(#[test]
            fn $name() {
                let folder = tempfile::tempdir().unwrap();
                super::$name(&|name| folder.path().join(name).as_path().into());
            })*
        }

        mod seaweedfs {
            $(#[test]
            fn $name() {
                super::$name(&|name| {
                    let prefix = format!("{}/{name}", stringify!($name));
                    if name == "w" { super::SHARED.warehouse(&prefix) } else { super::SHARED.location(&prefix) }
                });
            })*
        }
    };
}

contract!(
    of_several_that_make_a_warehouse_at_once_one_does,
    a_change_shows_whole_and_only_once_committed,
    undo_steps_back_and_spares_privacy_and_settings,
    gc_frees_only_what_nothing_needs,
    gc_waits_for_a_loader_and_says_so,
    an_interrupted_change_resumes_even_after_gc,
    sync_copies_what_is_new_and_discards_nothing,
);

const WEEK: Duration = Duration::from_secs(7 * 24 * 3600);

fn of_several_that_make_a_warehouse_at_once_one_does(at: Places) {
    assert!(matches!(Warehouse::open(&at("new")), Err(Error::NoWarehouse { .. })));
    let results = std::thread::scope(|scope| {
        [(); 2].map(|()| scope.spawn(|| Warehouse::create(&at("new"), &[]))).map(|racer| racer.join().unwrap())
    });
    assert!(matches!(results, [Ok(_), Err(Error::AlreadyExists { .. })] | [Err(Error::AlreadyExists { .. }), Ok(_)]));
    let status = Warehouse::open(&at("new")).unwrap().status().unwrap();
    assert!(status.writable && status.mirrors.iter().all(|mirror| mirror.state.to_string() == "ok"), "{status:?}");
    assert!(matches!(Warehouse::create(&at(""), &[]), Err(Error::Occupied { .. })));
}

fn a_change_shows_whole_and_only_once_committed(at: Places) {
    load(&at("w"), 0);
    let reader = Warehouse::open(&at("w")).unwrap();
    let before = reader.snapshot();
    stage(&begin(&at("w")), 1);
    assert!(!reader.refresh().unwrap());

    let (change, full) = (begin(&at("w")), square(10, 500));
    stage(&change, 2);
    let part = |slot: u8, every: u8| slot.is_multiple_of(every).then(|| vec![slot; usize::from(slot) * 40].into());
    let varied = |slot| Tile {
        mask: part(slot, 2),
        native: part(slot, 3),
        heights: part(slot, 5),
        reduced: part(slot, 7),
        ..tile(full.tile(slot))
    };
    let tiles: Vec<_> = (0..=255).map(|slot| (full.tile(slot), varied(slot))).collect();
    change.put_segment(&layer(), full, tiles.iter().rev().cloned().collect()).unwrap();
    assert_eq!(change.segment_tiles(&layer(), full).unwrap(), tiles);
    let names = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&names, "Berkeley").unwrap();
    change.attach("places", names.path()).unwrap();
    change.commit(report("load")).unwrap();

    assert!(reader.refresh().unwrap());
    let after = reader.snapshot();
    assert_eq!((scenes_of(&before), scenes_of(&after)), (vec![0], vec![0, 2]));
    assert!(tiles.iter().all(|(key, tile)| after.tile(&layer(), *key).unwrap().as_ref() == Some(tile)));
    let squares = after.squares(&layer(), Scale::new(10).unwrap(), full.zone).unwrap();
    assert_eq!(
        squares.iter().map(|(square, tiles)| (square.x, tiles.len())).collect::<Vec<_>>(),
        [(170, 1), (172, 1), (500, 256)]
    );
    assert_eq!(after.themes()[0].tiles, 260);
    assert_eq!(std::fs::read(after.attachment("places").unwrap().unwrap().path).unwrap(), b"Berkeley");
    assert_eq!(before.attachment("places").unwrap(), None);
    let scrubbed = reader.scrub(None, |_| ()).unwrap();
    assert!(scrubbed.progress.checked >= 10 && scrubbed.beyond_repair.is_empty() && scrubbed.degraded.is_empty());
}

fn undo_steps_back_and_spares_privacy_and_settings(at: Places) {
    let first = load(&at("w"), 0).id;
    assert_eq!(load(&at("w"), 0).id, first, "a load that changes nothing is not logged");
    let warehouse = Warehouse::open(&at("w")).unwrap();
    let change = warehouse.begin(|| ()).unwrap();
    stage(&change, 1);
    change.set_theme(theme(true));
    change.commit(report("load")).unwrap();
    let change = warehouse.begin(|| ()).unwrap();
    change.attach_setting("tokens", b"none".into()).unwrap();
    change.commit(report("revoke token")).unwrap();
    let rejects = vec![Reject::new("/in/a.tif".into(), "/in/a.tif is cut short".into(), "cut short".into())];
    warehouse.begin(|| ()).unwrap().commit(Report { rejects, ..report("load") }).unwrap();

    assert_eq!(warehouse.undo(|| ()).unwrap().change.added[0].name, "1.tif");
    let snapshot = warehouse.snapshot();
    assert_eq!((scenes_of(&snapshot), snapshot.themes()[0].theme.private), (vec![0], true));
    assert_eq!(snapshot.setting("tokens").unwrap().unwrap(), "none");
    assert_eq!(warehouse.undo(|| ()).unwrap().change.number, 1);
    assert_eq!(warehouse.snapshot().themes(), []);
    assert!(matches!(warehouse.undo(|| ()), Err(Error::NothingToUndo)));
    let log: Vec<_> =
        warehouse.log(4).unwrap().iter().map(|one| (one.number, one.undoes, one.report.rejects.len())).collect();
    assert_eq!(log, [(6, Some(1), 0), (5, Some(2), 0), (4, None, 1), (3, None, 0)]);
}

fn gc_frees_only_what_nothing_needs(at: Places) {
    (0..3).for_each(|scene| _ = load(&at("w"), scene));
    stage(&begin(&at("w")), 9);
    let (reader, warehouse) = (Warehouse::open(&at("w")).unwrap().snapshot(), Warehouse::open(&at("w")).unwrap());
    warehouse.undo(|| ()).unwrap();
    let collected = warehouse.gc(WEEK, || ()).unwrap();
    let copies = warehouse.status().unwrap().mirrors.len() as u64;
    assert_eq!((collected.files, collected.undoable), (2 * copies, 2), "only the abandoned change goes");
    assert_eq!(scenes_of(&reader), [0, 1, 2]);
    drop(reader);

    assert!(warehouse.gc(Duration::ZERO, || ()).unwrap().files >= 5 * copies);
    assert!(matches!(warehouse.undo(|| ()), Err(Error::PastUndo { number: 2 })));
    assert_eq!((scenes_at(&at("w")), warehouse.log(99).unwrap().len()), (vec![0, 1], 4));
}

fn gc_waits_for_a_loader_and_says_so(at: Places) {
    let (change, (waiting, waits)) = (begin(&at("w")), channel());
    stage(&change, 0);
    std::thread::scope(|scope| {
        scope.spawn(|| Warehouse::open(&at("w")).unwrap().gc(WEEK, move || waiting.send(()).unwrap()).unwrap());
        waits.recv().unwrap();
        change.commit(report("load")).unwrap();
    });
    assert_eq!(scenes_at(&at("w")), [0]);
}

fn an_interrupted_change_resumes_even_after_gc(at: Places) {
    let change = begin(&at("w"));
    for scene in 0..2 {
        stage(&change, scene);
        change.checkpoint("job", vec![scene]).unwrap();
    }
    stage(&change, 2);
    drop(change);
    assert!(Warehouse::open(&at("w")).unwrap().gc(WEEK, || ()).unwrap().files > 0);

    let change = begin(&at("w"));
    assert_eq!((change.resume("other job").unwrap(), change.resume("job").unwrap()), (None, Some(vec![1])));
    change.set_theme(theme(false));
    (0..2).for_each(|number| change.put_scene(scene(number)));
    change.commit(report("load")).unwrap();
    assert_eq!(scenes_at(&at("w")), [0, 1]);
    Warehouse::open(&at("w")).unwrap().undo(|| ()).unwrap();
    assert_eq!(begin(&at("w")).resume("job").unwrap(), None);
}

fn sync_copies_what_is_new_and_discards_nothing(at: Places) {
    let folder = tempfile::tempdir().unwrap();
    let [office, laptop] = ["office", "laptop"].map(|name| Location::from(folder.path().join(name).as_path()));
    let sync =
        |from: &Location, to: &Location| Warehouse::open(from).unwrap().sync(to, || ()).map(|synced| synced.files);
    (0..2).for_each(|scene| _ = load(&office, scene));
    assert_eq!((sync(&office, &at("w")).unwrap(), sync(&office, &at("w")).unwrap()), (10, 0));
    load(&office, 2);
    assert_eq!((sync(&office, &at("w")).unwrap(), sync(&at("w"), &laptop).unwrap()), (5, 15));
    assert_eq!(scenes_at(&laptop), [0, 1, 2]);
    assert!(matches!(sync(&at("w"), &at("w")), Err(Error::Invalid { .. })));

    load(&laptop, 3);
    load(&at("w"), 4);
    assert!(matches!(sync(&at("w"), &laptop), Err(Error::Diverged { .. })));
    Warehouse::open(&laptop).unwrap().undo(|| ()).unwrap();
    sync(&at("w"), &laptop).unwrap();
    (0..2).for_each(|_| _ = Warehouse::open(&laptop).unwrap().undo(|| ()).unwrap());
    assert_eq!((scenes_at(&laptop), scenes_at(&at("w"))), (vec![0, 1], vec![0, 1, 2, 4]));
}
