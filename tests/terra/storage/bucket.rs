//! What is particular to a bucket: racing loaders, the cache, and a store that misbehaves.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use terra_grid::TileKey;
use terra_warehouse::{Action, Attempt, Change, Error, Location, Report, Warehouse};

use super::files::flip_bits;
use super::proxy::{Proxy, Treatment};
use super::seaweed::{SHARED, THREE_COPIES, environment};
use super::toy::*;

/// Commits a staged scene, merging the shared square as often as others get there first.
fn commit_racing(mut change: Change, number: u8) {
    while let Attempt::Overtaken(overlap) = change.try_commit(&Report::new(Action::Load)).unwrap() {
        let key = shared_key(number);
        assert_eq!(overlap.squares, [(layer(), key.square())]);
        assert!(!overlap.scenes.is_empty());
        assert!(overlap.former_base.number() < change.base().number());
        assert!(matches!(change.try_commit(&Report::new(Action::Load)), Err(Error::Conflict)), "not yet merged");
        let mut tiles = change.base().segment_tiles(&layer(), key.square()).unwrap();
        tiles.push((key, tile(key)));
        change.put_segment(&layer(), key.square(), tiles).unwrap();
    }
}

#[test]
fn loaders_that_race_redo_only_the_square_that_they_share() {
    let changes = [0, 1, 2].map(|number| (begin(&SHARED.warehouse("race")), number));
    let first = begin(&SHARED.warehouse("race"));
    let second = begin(&SHARED.warehouse("race"));
    std::thread::scope(|scope| {
        for (change, number) in changes {
            stage(&change, number);
            scope.spawn(move || commit_racing(change, number));
        }
    });
    assert_eq!(scenes_at(&SHARED.warehouse("race")), [0, 1, 2]);

    // A change that touches none of those squares goes through by itself, but two lists of tokens are never merged.
    first.attach_setting("tokens", b"first".into()).unwrap();
    second.attach_setting("tokens", b"second".into()).unwrap();
    assert_eq!(first.commit(Report::new(Action::CreateToken)).unwrap().id.number, 4);
    assert!(matches!(second.commit(Report::new(Action::CreateToken)), Err(Error::Conflict)));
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

/// Loses the reply to the next swap of the head at `prefix`, and runs `meanwhile` before the loader learns of that.
fn lose_reply_to_next_swap(proxy: &Proxy, prefix: &str, meanwhile: impl FnOnce() + Send + 'static) {
    let swap = format!("put /terra/{prefix}/head");
    let mut meanwhile = Some(meanwhile);
    proxy.set(move |request| match meanwhile.take_if(|_| request.starts_with(&swap)) {
        Some(meanwhile) => Treatment::LoseReply(Box::new(meanwhile)),
        None => Treatment::Pass,
    });
}

#[test]
fn throttling_errors_and_lost_replies_neither_lose_nor_double_a_load() {
    load(&SHARED.warehouse("rough"), 0);
    let proxy = Proxy::start();
    let mut requests = 0;
    proxy.set(move |_| {
        requests += 1;
        match requests % 10 {
            3 => Treatment::Answer(503),
            6 => Treatment::Answer(500),
            9 => Treatment::Answer(429),
            _ => Treatment::Pass,
        }
    });
    load(&proxy.location("rough"), 1);

    lose_reply_to_next_swap(&proxy, "rough", || ());
    assert_eq!(load(&proxy.location("rough"), 2).id.number, 3);
    // This time another loader builds on the commit before its own loader has heard of it.
    lose_reply_to_next_swap(&proxy, "rough", || drop(load(&SHARED.warehouse("rough"), 4)));
    assert_eq!(load(&proxy.location("rough"), 3).id.number, 4);

    let warehouse = Warehouse::open(&SHARED.warehouse("rough")).unwrap();
    assert_eq!(scenes_of(&warehouse.snapshot()), [0, 1, 2, 3, 4]);
    assert_eq!(warehouse.log(usize::MAX).unwrap().len(), 5);
}

fn cached_files(cache: &Path) -> Vec<PathBuf> {
    fs::read_dir(cache.join("terra-s3")).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[track_caller]
fn assert_reads(warehouse: &Warehouse, key: TileKey) {
    assert_eq!(warehouse.snapshot().tile(&layer(), key).unwrap(), Some(tile(key)));
}

#[test]
fn the_cache_is_shared_checked_bounded_and_outlasts_the_store() {
    load_together(&SHARED.warehouse("cache"), 0..SCENE_COUNT);
    let proxy = Proxy::start();
    let cache = tempfile::tempdir().unwrap();
    let open_with_cache_of = |size: &str| {
        let mut variables = SHARED.environment(proxy.port);
        variables.push(("TERRA_S3_CACHE".into(), cache.path().display().to_string()));
        variables.push(("TERRA_S3_CACHE_SIZE".into(), size.into()));
        Warehouse::open(&Location::bucket("s3://terra/cache", variables).unwrap()).unwrap()
    };
    let downloads = || proxy.granted("get /terra/cache/segments");

    let warehouse = &open_with_cache_of("1GB");
    std::thread::scope(|scope| {
        for scene in 0..SCENE_COUNT {
            scope.spawn(move || assert_reads(warehouse, shared_key(scene)));
        }
    });
    assert_eq!(downloads(), 1);

    for path in cached_files(cache.path()) {
        flip_bits(&path, 100);
    }
    assert_eq!(scenes_of(&open_with_cache_of("1GB").snapshot()).len(), 16);
    assert_eq!(downloads(), 2 + 16, "the shared segment again, and each scene's own");

    for path in cached_files(cache.path()) {
        fs::remove_file(path).unwrap();
    }
    let warehouse = open_with_cache_of("100kB");
    for scene in 0..15 {
        assert_reads(&warehouse, own_key(scene));
    }
    let used: u64 = cached_files(cache.path()).iter().map(|path| path.metadata().unwrap().len()).sum();
    assert!((50_000..=100_000).contains(&used), "{used}");

    let restarted = open_with_cache_of("100kB");
    proxy.set(|_| Treatment::Answer(403));
    assert!(restarted.refresh().is_err());
    assert_reads(&restarted, own_key(14));
    assert!(matches!(restarted.snapshot().tile(&layer(), own_key(15)), Err(Error::Unreadable { .. })));
    proxy.set(|_| Treatment::Pass);
    assert!(!restarted.refresh().unwrap());
    assert_reads(&restarted, own_key(15));
}

#[test]
fn killing_one_of_three_volume_servers_during_reads_loses_no_tile() {
    let store = &THREE_COPIES;
    load_together(&store.warehouse("copies"), 0..SCENE_COUNT);
    let read_all_with_empty_cache = || assert_eq!(scenes_at(&store.warehouse("copies")).len(), 16);
    read_all_with_empty_cache();
    std::thread::scope(|scope| {
        scope.spawn(|| store.kill_a_volume_server());
        read_all_with_empty_cache();
        read_all_with_empty_cache();
    });
    read_all_with_empty_cache();
}

#[test]
fn wrong_settings_name_their_remedy() {
    for (url, name, value, remedy) in [
        ("s3://terra/w", "AWS_SECRET_ACCESS_KEY", "wrong", "access denied"),
        ("s3://terra/w", "AWS_SECRET_ACCESS_KEY", "", "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"),
        ("s3://terra/w", "AWS_ALLOW_HTTP", "", "set AWS_ALLOW_HTTP=true"),
        ("s3://terra/w", "TERRA_S3_CACHE_SIZE", "lots", "as in 50GB"),
        ("s3://no-such-bucket/w", "", "", "no such bucket"),
        ("s3:///w", "", "", "s3://BUCKET/PREFIX"),
        ("gs://terra/w", "", "", "s3://BUCKET/PREFIX"),
    ] {
        let mut variables = BTreeMap::from_iter(environment());
        variables.insert(name.into(), value.into());
        let opened = Location::bucket(url, variables).and_then(|location| Warehouse::open_or_create(&location));
        let refusal = opened.err().unwrap().to_string();
        assert!(refusal.contains(remedy), "{refusal}");
    }
}
