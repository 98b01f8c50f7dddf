//! What every warehouse promises, run on directories and on SeaweedFS.

use std::sync::mpsc::channel;
use std::time::Duration;

use terra_grid::{Square, TileKey};
use terra_warehouse::{Action, Error, Location, MirrorState, Reject, Report, Tile, Warehouse};

use super::seaweed::SHARED;
use super::toy::*;

/// Gives the same place for the same name. In a bucket, each call stands for another machine, and `w` is made already.
type Locations<'a> = &'a (dyn Fn(&str) -> Location + Sync);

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
    undo_steps_back_and_keeps_privacy_and_settings,
    gc_frees_only_what_nothing_needs,
    gc_waits_for_a_loader_and_says_so,
    an_interrupted_change_resumes_even_after_gc,
    sync_copies_what_is_new_and_discards_nothing,
);

const WEEK: Duration = Duration::from_secs(7 * 24 * 3600);

fn open(location: &Location) -> Warehouse {
    Warehouse::open(location).unwrap()
}

fn of_several_that_make_a_warehouse_at_once_one_does(at: Locations) {
    assert!(matches!(Warehouse::open(&at("new")), Err(Error::NoWarehouse { .. })));
    let create = || Warehouse::create(&at("new"), &[]);
    let results = std::thread::scope(|scope| {
        let racer = scope.spawn(create);
        [create(), racer.join().unwrap()]
    });
    assert!(matches!(results, [Ok(_), Err(Error::AlreadyExists { .. })] | [Err(Error::AlreadyExists { .. }), Ok(_)]));
    let status = open(&at("new")).status().unwrap();
    assert!(status.writable);
    assert!(status.mirrors.iter().all(|mirror| mirror.state == MirrorState::Ok), "{status:?}");
    assert!(matches!(Warehouse::create(&at(""), &[]), Err(Error::Occupied { .. })));
}

/// A tile for every slot. They differ in size, and in which parts they have.
fn varied_tiles(square: Square) -> Vec<(TileKey, Tile)> {
    let part = |slot: u8, every: u8| {
        if slot.is_multiple_of(every) { Some(vec![slot; usize::from(slot) * 40].into()) } else { None }
    };
    let tile = |slot| Tile::from_parts([1, 2, 3, 5, 7].map(|every| part(slot, every)));
    (0..=u8::MAX).map(|slot| (square.key(slot).unwrap(), tile(slot))).collect()
}

fn a_change_shows_whole_and_only_once_committed(at: Locations) {
    load(&at("w"), 0);
    let reader = open(&at("w"));
    let before = reader.snapshot();
    stage(&begin(&at("w")), 1);
    assert!(!reader.refresh().unwrap(), "that change was dropped");

    let change = begin(&at("w"));
    stage(&change, 2);
    let full = square(500);
    let tiles = varied_tiles(full);
    change.put_segment(&layer(), full, tiles.iter().rev().cloned().collect()).unwrap();
    assert_eq!(change.segment_tiles(&layer(), full).unwrap(), tiles);
    let names = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&names, "Berkeley").unwrap();
    change.attach("places", names.path()).unwrap();
    change.commit(Report::new(Action::Load)).unwrap();

    assert!(reader.refresh().unwrap());
    let after = reader.snapshot();
    assert_eq!(scenes_of(&before), [0]);
    assert_eq!(scenes_of(&after), [0, 2]);
    assert!(tiles.iter().all(|(key, tile)| after.tile(&layer(), *key).unwrap().as_ref() == Some(tile)));
    let squares = after.squares(&layer(), full.scale(), full.zone()).unwrap();
    let tiles_by_column: Vec<_> = squares.iter().map(|(square, tiles)| (square.x(), tiles.len())).collect();
    assert_eq!(tiles_by_column, [(170, 1), (172, 1), (500, 256)]);
    assert_eq!(after.themes()[0].tiles, 260);
    assert_eq!(std::fs::read(after.attachment("places").unwrap().unwrap().path).unwrap(), b"Berkeley");
    assert_eq!(before.attachment("places").unwrap(), None);
    let scrubbed = reader.scrub(None, |_| ()).unwrap();
    assert!(scrubbed.progress.checked >= 10);
    assert!(scrubbed.beyond_repair.is_empty());
    assert_eq!(scrubbed.mirror_problems, []);
}

fn undo_steps_back_and_keeps_privacy_and_settings(at: Locations) {
    let first = load(&at("w"), 0).id;
    assert_eq!(load(&at("w"), 0).id, first, "a load that changes nothing is not logged");
    let warehouse = open(&at("w"));
    let change = warehouse.begin(|| ()).unwrap();
    stage(&change, 1);
    change.set_theme(theme(true));
    change.commit(Report::new(Action::Load)).unwrap();
    let change = warehouse.begin(|| ()).unwrap();
    change.attach_setting("tokens", b"none".into()).unwrap();
    change.commit(Report::new(Action::RevokeToken)).unwrap();
    let rejects = vec![Reject::new("/in/a.tif".into(), "/in/a.tif is cut short".into(), "cut short".into())];
    warehouse.begin(|| ()).unwrap().commit(Report { rejects, ..Report::new(Action::Load) }).unwrap();

    assert_eq!(warehouse.undo(|| ()).unwrap().change.report.rejects.len(), 1);
    assert_eq!(warehouse.undo(|| ()).unwrap().change.added[0].name, "1.tif");
    let snapshot = warehouse.snapshot();
    assert_eq!(scenes_of(&snapshot), [0]);
    assert!(snapshot.themes()[0].theme.private);
    assert_eq!(snapshot.setting("tokens").unwrap().unwrap(), "none");
    assert_eq!(warehouse.undo(|| ()).unwrap().change.number, 1);
    assert_eq!(warehouse.snapshot().themes(), []);
    assert!(matches!(warehouse.undo(|| ()), Err(Error::NothingToUndo)));
    let log = warehouse.log(4).unwrap();
    assert_eq!(log.iter().map(|entry| entry.number).collect::<Vec<_>>(), [7, 6, 5, 4]);
    assert_eq!(log.iter().map(|entry| entry.undoes).collect::<Vec<_>>(), [Some(1), Some(2), Some(4), None]);
    assert_eq!(log.iter().map(|entry| entry.report.rejects.len()).collect::<Vec<_>>(), [0, 0, 0, 1]);
}

fn gc_frees_only_what_nothing_needs(at: Locations) {
    for scene in 0..3 {
        load(&at("w"), scene);
    }
    stage(&begin(&at("w")), 9);
    let reader = open(&at("w")).snapshot();
    let warehouse = open(&at("w"));
    warehouse.undo(|| ()).unwrap();
    let collected = warehouse.gc(WEEK, || ()).unwrap();
    let copies = warehouse.status().unwrap().mirrors.len() as u64;
    assert_eq!(collected.files, 2 * copies, "only the segments of the abandoned change go");
    assert_eq!(collected.undoable, 2);
    assert_eq!(scenes_of(&reader), [0, 1, 2]);
    drop(reader);

    assert!(warehouse.gc(Duration::ZERO, || ()).unwrap().files >= 5 * copies);
    assert!(matches!(warehouse.undo(|| ()), Err(Error::PastUndo { number: 2 })));
    assert_eq!(scenes_at(&at("w")), [0, 1]);
    assert_eq!(warehouse.log(usize::MAX).unwrap().len(), 4);
}

fn gc_waits_for_a_loader_and_says_so(at: Locations) {
    let change = begin(&at("w"));
    stage(&change, 0);
    let (announce_wait, announcements) = channel();
    std::thread::scope(|scope| {
        scope.spawn(|| open(&at("w")).gc(WEEK, move || announce_wait.send(()).unwrap()).unwrap());
        announcements.recv().unwrap();
        change.commit(Report::new(Action::Load)).unwrap();
    });
    assert_eq!(scenes_at(&at("w")), [0]);
}

fn an_interrupted_change_resumes_even_after_gc(at: Locations) {
    let change = begin(&at("w"));
    for number in 0..2 {
        stage(&change, number);
        change.checkpoint("job", vec![number]).unwrap();
    }
    stage(&change, 2);
    drop(change);
    assert!(open(&at("w")).gc(WEEK, || ()).unwrap().files > 0);

    let change = begin(&at("w"));
    assert_eq!(change.resume("other job").unwrap(), None);
    assert_eq!(change.resume("job").unwrap(), Some(vec![1]));
    change.set_theme(theme(false));
    change.put_scene(scene(0));
    change.put_scene(scene(1));
    change.commit(Report::new(Action::Load)).unwrap();
    assert_eq!(scenes_at(&at("w")), [0, 1]);
    open(&at("w")).undo(|| ()).unwrap();
    assert_eq!(begin(&at("w")).resume("job").unwrap(), None);
}

fn sync_copies_what_is_new_and_discards_nothing(at: Locations) {
    // Two segments, a catalog file, the edits and the commit.
    const FILES_PER_LOAD: u64 = 5;
    let folder = tempfile::tempdir().unwrap();
    let office = Location::from(folder.path().join("office").as_path());
    let laptop = Location::from(folder.path().join("laptop").as_path());
    let sync = |from: &Location, to: &Location| open(from).sync(to, || ());
    load(&office, 0);
    load(&office, 1);
    assert_eq!(sync(&office, &at("w")).unwrap().files, 2 * FILES_PER_LOAD);
    assert_eq!(sync(&office, &at("w")).unwrap().files, 0);
    load(&office, 2);
    assert_eq!(sync(&office, &at("w")).unwrap().files, FILES_PER_LOAD);
    assert_eq!(sync(&at("w"), &laptop).unwrap().files, 3 * FILES_PER_LOAD);
    assert_eq!(scenes_at(&laptop), [0, 1, 2]);
    assert!(matches!(sync(&at("w"), &at("w")), Err(Error::Invalid { .. })));

    load(&laptop, 3);
    load(&at("w"), 4);
    assert!(matches!(sync(&at("w"), &laptop), Err(Error::Diverged { .. })));
    open(&laptop).undo(|| ()).unwrap();
    sync(&at("w"), &laptop).unwrap();
    open(&laptop).undo(|| ()).unwrap();
    open(&laptop).undo(|| ()).unwrap();
    assert_eq!(scenes_at(&laptop), [0, 1]);
    assert_eq!(scenes_at(&at("w")), [0, 1, 2, 4]);
}
