//! What is particular to a bucket: racing loaders, the cache, and a store that misbehaves.

use std::path::{Path, PathBuf};

use terra_warehouse::{Attempt, Change, Error, Location, Warehouse};

use super::proxy::{Proxy, Treatment};
use super::seaweed::{SHARED, THREE_COPIES, environment};
use super::toy::*;

/// Commits a staged scene, merging the shared square as often as others get there first.
fn commit_racing(mut change: Change, number: u8) {
    while let Attempt::Overtaken(overlap) = change.try_commit(&report("load")).unwrap() {
        let key = keys(number)[1];
        assert_eq!(overlap.squares, [(layer(), key.square())]);
        assert!(!overlap.scenes.is_empty() && overlap.former_base.number() < change.base().number());
        assert!(matches!(change.try_commit(&report("load")), Err(Error::Conflict)), "not yet mended");
        let mut tiles = change.base().segment_tiles(&layer(), key.square()).unwrap();
        tiles.push((key, tile(key)));
        change.put_segment(&layer(), key.square(), tiles).unwrap();
    }
}

#[test]
fn loaders_that_race_redo_only_the_square_that_they_share() {
    let changes = [0, 1, 2].map(|number| (begin(&SHARED.warehouse("race")), number));
    let (first, second) = (begin(&SHARED.warehouse("race")), begin(&SHARED.warehouse("race")));
    std::thread::scope(|scope| {
        for (change, number) in changes {
            stage(&change, number);
            scope.spawn(move || commit_racing(change, number));
        }
    });
    assert_eq!(scenes_at(&SHARED.warehouse("race")), [0, 1, 2]);

    // One that touches none of that goes through by itself, but a list of tokens is never merged.
    [&first, &second]
        .into_iter()
        .for_each(|change| change.attach_setting("tokens", format!("{change:p}").into()).unwrap());
    assert_eq!(first.commit(report("token")).unwrap().id.number, 4);
    assert!(matches!(second.commit(report("token")), Err(Error::Conflict)));
    assert_eq!(scenes_at(&SHARED.warehouse("race")), [0, 1, 2]);
}

#[test]
fn a_store_that_ignores_conditions_is_refused() {
    for ignored in ["if-none-match", "if-match"] {
        let proxy = Proxy::start();
        proxy.set(move |request| if request.contains(ignored) { Treatment::Answer(200) } else { Treatment::Pass });
        assert!(matches!(Warehouse::create(&proxy.location("lax"), &[]), Err(Error::UnsafeStore { .. })));
        assert!(matches!(Warehouse::open(&proxy.location("lax")), Err(Error::NoWarehouse { .. })));
    }
}

#[test]
fn throttling_errors_and_lost_replies_neither_lose_nor_double_a_load() {
    let (proxy, mut count) = (Proxy::start(), 0);
    load(&SHARED.warehouse("rough"), 0);
    proxy.set(move |_| {
        count += 1;
        [(3, 503), (6, 500), (9, 429)]
            .iter()
            .find(|fault| fault.0 == count % 10)
            .map_or(Treatment::Pass, |fault| Treatment::Answer(fault.1))
    });
    load(&proxy.location("rough"), 1);

    // The second time, another loader builds on the commit before its own loader has heard of it.
    for (scene, meanwhile) in [(2, None), (3, Some(4))] {
        let mut lost = false;
        proxy.set(move |request| {
            match request.starts_with("put /terra/rough/head") && !std::mem::replace(&mut lost, true) {
                true => Treatment::LoseReply(Box::new(move || {
                    _ = meanwhile.map(|scene| load(&SHARED.warehouse("rough"), scene))
                })),
                false => Treatment::Pass,
            }
        });
        assert_eq!(load(&proxy.location("rough"), scene).id.number, u64::from(scene) + 1);
    }
    let warehouse = Warehouse::open(&SHARED.warehouse("rough")).unwrap();
    assert_eq!((scenes_of(&warehouse.snapshot()), warehouse.log(99).unwrap().len()), (vec![0, 1, 2, 3, 4], 5));
}

fn cached(cache: &Path) -> Vec<PathBuf> {
    std::fs::read_dir(cache.join("terra-s3")).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn the_cache_is_shared_checked_bounded_and_outlasts_the_store() {
    let change = begin(&SHARED.warehouse("cache"));
    (0..16).for_each(|scene| stage(&change, scene));
    change.commit(report("load")).unwrap();
    let (proxy, cache) = (Proxy::start(), tempfile::tempdir().unwrap());
    let open = |size: &str| {
        let own = [("TERRA_S3_CACHE", cache.path().to_str().unwrap()), ("TERRA_S3_CACHE_SIZE", size)];
        let variables =
            SHARED.environment(proxy.port).into_iter().chain(own.map(|(name, value)| (name.into(), value.into())));
        Warehouse::open(&Location::bucket("s3://terra/cache", variables).unwrap()).unwrap()
    };
    let read = |warehouse: &Warehouse, key| {
        warehouse.snapshot().tile(&layer(), key).map(|found| assert_eq!(found, Some(tile(key))))
    };
    let downloads = || proxy.granted("get /terra/cache/segments");

    let warehouse = open("1GB");
    std::thread::scope(|scope| {
        (0..16).for_each(|scene| {
            _ = scope.spawn({
                let warehouse = &warehouse;
                move || read(warehouse, keys(scene)[1]).unwrap()
            })
        })
    });
    assert_eq!(downloads(), 1);

    for path in cached(cache.path()) {
        let mut bytes = std::fs::read(&path).unwrap();
        bytes.iter_mut().skip(100).step_by(1000).for_each(|byte| *byte ^= 1);
        std::fs::write(path, bytes).unwrap();
    }
    assert_eq!(scenes_of(&open("1GB").snapshot()).len(), 16);
    assert_eq!(downloads(), 2 + 16);

    cached(cache.path()).iter().for_each(|path| std::fs::remove_file(path).unwrap());
    let warehouse = open("100kB");
    (0..15).for_each(|scene| read(&warehouse, keys(scene)[0]).unwrap());
    let used: u64 = cached(cache.path()).iter().map(|path| path.metadata().unwrap().len()).sum();
    assert!((50_000..=100_000).contains(&used), "{used}");

    let restarted = open("100kB");
    proxy.set(|_| Treatment::Answer(403));
    assert!(restarted.refresh().is_err());
    read(&restarted, keys(14)[0]).unwrap();
    assert!(matches!(read(&restarted, keys(15)[0]), Err(Error::Unreadable { .. })));
    proxy.set(|_| Treatment::Pass);
    assert!(!restarted.refresh().unwrap());
    read(&restarted, keys(15)[0]).unwrap();
}

#[test]
fn killing_one_of_three_volume_servers_during_reads_loses_no_tile() {
    let store = &THREE_COPIES;
    let change = begin(&store.warehouse("copies"));
    (0..16).for_each(|scene| stage(&change, scene));
    change.commit(report("load")).unwrap();
    let machines = [(); 3].map(|()| store.warehouse("copies"));
    let last = store.warehouse("copies");
    std::thread::scope(|scope| {
        let (begun, has_begun) = std::sync::mpsc::channel();
        scope.spawn(move || {
            for machine in machines {
                assert_eq!(scenes_at(&machine).len(), 16);
                begun.send(()).ok();
            }
        });
        has_begun.recv().unwrap();
        store.kill_a_volume_server();
    });
    assert_eq!(scenes_at(&last).len(), 16);
}

#[test]
fn wrong_settings_name_their_remedy() {
    let refusal = |url: &str, name: &str, value: &str| {
        let variables = environment()
            .into_iter()
            .chain([(name.into(), value.into())])
            .collect::<std::collections::BTreeMap<_, _>>();
        Location::bucket(url, variables)
            .and_then(|location| Warehouse::open_or_create(&location))
            .err()
            .unwrap()
            .to_string()
    };
    for (url, name, value, remedy) in [
        ("s3://terra/w", "AWS_SECRET_ACCESS_KEY", "wrong", "access denied"),
        ("s3://terra/w", "AWS_SECRET_ACCESS_KEY", "", "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"),
        ("s3://terra/w", "AWS_ALLOW_HTTP", "", "set AWS_ALLOW_HTTP=true"),
        ("s3://terra/w", "TERRA_S3_CACHE_SIZE", "lots", "as in 50GB"),
        ("s3://no-such-bucket/w", "", "", "no such bucket"),
        ("s3:///w", "", "", "s3://BUCKET/PREFIX"),
        ("gs://terra/w", "", "", "s3://BUCKET/PREFIX"),
    ] {
        let refusal = refusal(url, name, value);
        assert!(refusal.contains(remedy), "{refusal}");
    }
}
