//! How Terra talks to an object store: large uploads, requests that are sent again, and refusals.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use terra_warehouse::{Action, Error, Location, Report, Warehouse};

use super::proxy::{Proxy, Treatment};
use super::seaweed::SHARED;
use super::toy::*;

/// Three parts' worth, no two of them alike.
fn large_file() -> Vec<u8> {
    let mut bytes = vec![0; 17 << 20];
    fastrand::Rng::with_seed(1).fill(&mut bytes);
    bytes
}

fn attach(location: &Location, bytes: &[u8]) -> Result<(), Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let change = begin(location);
    change.attach("places", file.path())?;
    change.commit(Report::new(Action::Load)).map(drop)
}

fn attached(prefix: &str) -> Vec<u8> {
    let snapshot = Warehouse::open(&SHARED.location(prefix)).unwrap().snapshot();
    std::fs::read(snapshot.attachment("places").unwrap().unwrap().path).unwrap()
}

fn with_variables(prefix: &str, port: u16, changes: &[(&str, &str)]) -> Location {
    let mut variables = std::collections::BTreeMap::from_iter(SHARED.environment(port));
    variables.extend(changes.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())));
    Location::bucket(&format!("s3://terra/{prefix}"), variables).unwrap()
}

#[test]
fn a_large_file_goes_up_in_parts_and_only_a_part_that_fails_is_sent_again() {
    SHARED.warehouse("parts");
    let proxy = Proxy::start();
    let parts_sent = Arc::new(Mutex::new(Vec::new()));
    let seen = parts_sent.clone();
    let mut has_completed = false;
    proxy.set(move |request| {
        if request.starts_with("post") && request.contains("uploadid=") && !std::mem::replace(&mut has_completed, true)
        {
            return Treatment::LoseReply(Box::new(|| ()));
        }
        let Some(number) = (1..=3).find(|number| request.contains(&format!("partnumber={number}"))) else {
            return Treatment::Pass;
        };
        let mut seen = seen.lock().unwrap();
        let is_first_try = !seen.contains(&number);
        seen.push(number);
        if number == 2 && is_first_try { Treatment::Refuse(400, "RequestTimeout") } else { Treatment::Pass }
    });
    attach(&proxy.location("parts"), &large_file()).unwrap();

    parts_sent.lock().unwrap().sort_unstable();
    assert_eq!(*parts_sent.lock().unwrap(), [1, 2, 2, 3]);
    assert!(attached("parts") == large_file());
    assert_eq!(SHARED.unfinished_uploads("parts"), 0);
}

#[test]
fn the_parts_of_an_upload_that_fails_are_removed_at_once_or_else_by_gc() {
    for (prefix, can_abort) in [("aborted", true), ("abandoned", false)] {
        SHARED.warehouse(prefix);
        let proxy = Proxy::start();
        proxy.set(move |request| {
            let is_abort = request.starts_with("delete") && request.contains("uploadid=");
            let is_refused = request.contains("partnumber=3") || (is_abort && !can_abort);
            if is_refused { Treatment::Refuse(403, "AccessDenied") } else { Treatment::Pass }
        });
        assert!(attach(&proxy.location(prefix), &large_file()).is_err());
        assert_eq!(SHARED.unfinished_uploads(prefix), usize::from(!can_abort));

        Warehouse::open(&SHARED.location(prefix)).unwrap().gc(Duration::from_secs(3600), || ()).unwrap();
        assert_eq!(SHARED.unfinished_uploads(prefix), 0);
    }
}

#[test]
fn an_upload_may_take_longer_than_the_read_timeout() {
    SHARED.warehouse("slow");
    let short_timeout = [("AWS_READ_TIMEOUT", "1 second")];
    // A read is the clock. It is held until it has timed out and been sent again.
    let clock = Proxy::start();
    let (resent, await_resending) = std::sync::mpsc::channel();
    let mut await_resending = Some(await_resending);
    clock.set(move |_| match await_resending.take() {
        Some(await_resending) => Treatment::Hold(Box::new(move || await_resending.recv().unwrap())),
        None => {
            let _ = resent.send(());
            Treatment::Pass
        }
    });
    let reader = with_variables("slow", clock.port, &short_timeout);
    let mut outlast_a_read = Some(move || drop(Warehouse::open(&reader).unwrap()));

    let proxy = Proxy::start();
    let uploads = Arc::new(Mutex::new(0));
    let seen = uploads.clone();
    proxy.set(move |request| {
        if !request.starts_with("put /terra/slow/attachments/") {
            return Treatment::Pass;
        }
        *seen.lock().unwrap() += 1;
        outlast_a_read.take().map_or(Treatment::Pass, |wait| Treatment::Hold(Box::new(wait)))
    });
    attach(&with_variables("slow", proxy.port, &short_timeout), b"Berkeley").unwrap();
    assert_eq!(*uploads.lock().unwrap(), 1);
}

#[test]
fn every_request_of_a_load_outlives_trouble_that_passes() {
    SHARED.warehouse("passing");
    let troubles = [(400, "RequestTimeout"), (409, "OperationAborted"), (400, "Throttling")];
    for (number, (status, code)) in (0..).zip(troubles) {
        let proxy = Proxy::start();
        let mut refused = std::collections::HashSet::new();
        proxy.set(move |request| {
            let is_first_try = refused.insert(request.lines().next().unwrap().to_owned());
            if is_first_try { Treatment::Refuse(status, code) } else { Treatment::Pass }
        });
        load(&proxy.location("passing"), number);
    }
    assert_eq!(scenes_at(&SHARED.warehouse("passing")), [0, 1, 2]);
}

/// What goes wrong with a load and then a gc.
fn refusal(location: &Location) -> String {
    let load_and_gc = || {
        let warehouse = Warehouse::open_or_create(location)?;
        let change = warehouse.begin(|| ())?;
        stage(&change, 0);
        change.commit(Report::new(Action::Load))?;
        warehouse.gc(Duration::ZERO, || ())
    };
    load_and_gc().unwrap_err().to_string()
}

#[test]
fn keys_that_are_wrong_or_lack_a_right_are_told_apart() {
    SHARED.warehouse("keys");
    for (prefix, key, secret, words) in [
        ("keys", "test", "wrong", "AWS_SECRET_ACCESS_KEY is not the secret"),
        ("keys", "nobody", "test-secret", "does not know the key in AWS_ACCESS_KEY_ID"),
        ("keys", "reader", "test-secret", "allow s3:PutObject"),
        ("keys", "no-list", "test-secret", "allow s3:ListBucket"),
        ("no-warehouse-yet", "no-list", "test-secret", "allow s3:ListBucket"),
        ("keys", "no-read", "test-secret", "allow s3:GetObject"),
    ] {
        let keys = [("AWS_ACCESS_KEY_ID", key), ("AWS_SECRET_ACCESS_KEY", secret)];
        let refusal = refusal(&with_variables(prefix, SHARED.s3_port, &keys));
        assert!(refusal.contains(words), "{key}: {refusal}");
    }
    for (key, is_read_only) in [("reader", true), ("test", false)] {
        let keys = [("AWS_ACCESS_KEY_ID", key), ("AWS_SECRET_ACCESS_KEY", "test-secret")];
        let warehouse = Warehouse::open(&with_variables("keys", SHARED.s3_port, &keys)).unwrap();
        assert_eq!(warehouse.is_read_only(), is_read_only, "{key}");
    }
}

/// SeaweedFS gives none of these, so the proxy answers as AWS does.
#[test]
fn other_refusals_name_their_cause() {
    for (start, status, code, words) in [
        ("", 403, "RequestTimeTooSkewed", "this machine's clock"),
        ("", 400, "ExpiredToken", "AWS_SESSION_TOKEN has expired"),
        ("delete", 403, "AccessDenied", "allow s3:DeleteObject"),
        // Without the right to list, an absent head is denied like the listing.
        ("get", 403, "AccessDenied", "allow s3:ListBucket"),
        ("put", 403, "AccountProblem", "AccountProblem"),
    ] {
        let prefix = format!("refused-{start}-{code}");
        SHARED.warehouse(&prefix);
        stage(&begin(&SHARED.location(&prefix)), 9);
        let proxy = Proxy::start();
        proxy.set(move |request| {
            let is_refused = request.starts_with(start) && !request.contains("/leases/");
            if is_refused { Treatment::Refuse(status, code) } else { Treatment::Pass }
        });
        let refusal = refusal(&proxy.location(&prefix));
        assert!(refusal.contains(words), "{code}: {refusal}");
    }
}
