//! Reads a request's body before its handler runs, within the limits on size, time and all bodies' memory.

use std::future::poll_fn;
use std::pin::Pin;
use std::time::Duration;

use bytes::Bytes;
use hyper::body::{Body as _, Incoming};

use crate::reply::{ApiError, Result};
use crate::runtime::BodyBudget;

/// Room for a county's outline in a STAC search.
const MAX_BODY_BYTES: usize = 2 << 20;

/// `timeout` is for the whole body, so a sender gains nothing by trickling.
pub async fn read(body: Incoming, budget: &BodyBudget, timeout: Duration) -> Result<Bytes> {
    if body.is_end_stream() {
        return Ok(Bytes::new());
    }
    let too_slow = |_| ApiError::invalid("body", format_args!("not all of it came within {} s", timeout.as_secs()));
    tokio::time::timeout(timeout, read_to_end(body, budget)).await.map_err(too_slow)?
}

async fn read_to_end(mut body: Incoming, budget: &BodyBudget) -> Result<Bytes> {
    let mut arriving = budget.begin();
    let mut length = 0;
    loop {
        let next_frame = poll_fn(|context| Pin::new(&mut body).poll_frame(context));
        let frame = tokio::select! {
            frame = next_frame => frame,
            () = arriving.evicted() => return Err(ApiError::Overloaded),
        };
        let Some(frame) = frame else { return arriving.finish() };
        let frame = frame.map_err(|cause| ApiError::invalid("body", cause))?;
        // Any other frame holds trailers.
        let Some(chunk) = frame.data_ref() else { continue };
        length += chunk.len();
        if length > MAX_BODY_BYTES {
            return Err(ApiError::invalid("body", "expected at most 2 MB"));
        }
        arriving.append(chunk)?;
    }
}
