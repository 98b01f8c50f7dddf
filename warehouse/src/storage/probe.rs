//! Finding out whether a store honours conditional writes. Some take the conditions and ignore them.
//!
//! A few writers race to create one object, and then to replace it. Each race must have exactly one winner.

use std::io;

use object_store::PutMode;

use super::s3::{S3Client, if_still};
use crate::Digest;

pub const PROBE_PREFIX: &str = "probe-";
const RACERS: usize = 4;
/// A winner whose reply is lost looks like a loser, so races with an error or no winner are run this many times.
const MAX_TRIES: usize = 3;

pub fn honours_conditions(client: &S3Client) -> io::Result<bool> {
    let mut verdict = Ok(false);
    for _ in 0..MAX_TRIES {
        let name = format!("{PROBE_PREFIX}{}", Digest::random());
        let winners = count_winners(client, &name);
        client.delete(&name)?;
        match winners {
            Ok(0) => verdict = Ok(false),
            Ok(count) => return Ok(count == 1),
            Err(error) => verdict = Err(error),
        }
    }
    verdict
}

/// How many won the race to create the object or, if that was one, the race to replace it.
fn count_winners(client: &S3Client, name: &str) -> io::Result<usize> {
    let creators = race(client, name, PutMode::Create)?;
    match &creators[..] {
        [etag] => Ok(race(client, name, if_still(etag))?.len()),
        _ => Ok(creators.len()),
    }
}

/// The entity tags of the writers that won.
fn race(client: &S3Client, name: &str, condition: PutMode) -> io::Result<Vec<String>> {
    let put = || client.put_if(name, Digest::random().to_string().into(), condition.clone());
    std::thread::scope(|scope| {
        let racers: Vec<_> = (0..RACERS).map(|_| scope.spawn(put)).collect();
        let mut etags = Vec::new();
        for racer in racers {
            etags.extend(racer.join().expect("a put does not panic")?);
        }
        Ok(etags)
    })
}
