//! Counts of what the server has done, in Prometheus's text format. No label comes from a request or names a theme.

use std::fmt::{Display, Write};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use axum::http::StatusCode;

const SERVICES: [&str; 8] = ["tiles", "xyz", "wmts", "wms", "ogc", "stac", "api", "other"];
/// Any other status is counted with the first of its hundred.
const STATUSES: [u16; 10] = [200, 204, 300, 304, 400, 401, 403, 404, 500, 503];
const BUCKETS_MICROS: [u64; 9] = [100, 1_000, 5_000, 25_000, 100_000, 250_000, 1_000_000, 5_000_000, u64::MAX];

#[derive(Default)]
pub struct Counter(AtomicU64);

impl Counter {
    pub fn add(&self) {
        self.0.fetch_add(1, Relaxed);
    }

    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }
}

#[derive(Default)]
struct Requests {
    by_status: [Counter; STATUSES.len()],
    by_duration: [Counter; BUCKETS_MICROS.len()],
    nanos: AtomicU64,
}

#[derive(Default)]
pub struct Metrics {
    requests: [Requests; SERVICES.len()],
    pub refused_connections: Counter,
}

/// The part of the server that a request is counted under.
#[derive(Clone, Copy)]
pub struct Service(usize);

impl Service {
    pub fn of(path: &str) -> Self {
        let first = path.split('/').nth(1);
        Self(SERVICES.iter().position(|name| Some(*name) == first).unwrap_or(SERVICES.len() - 1))
    }
}

impl Metrics {
    pub fn record(&self, service: Service, status: StatusCode, took: Duration) {
        let requests = &self.requests[service.0];
        let column = |status| STATUSES.iter().position(|known| *known == status);
        let status = status.as_u16();
        requests.by_status[column(status).or_else(|| column(status / 100 * 100)).unwrap_or(0)].add();
        let nanos = took.as_nanos() as u64;
        requests.by_duration[BUCKETS_MICROS.partition_point(|limit| *limit < nanos / 1000)].add();
        requests.nanos.fetch_add(nanos, Relaxed);
    }

    pub fn write(&self, page: &mut Page) {
        page.family("terra_requests_total", "counter", "Requests answered.");
        for (service, requests) in SERVICES.iter().zip(&self.requests) {
            for (status, count) in STATUSES.iter().zip(&requests.by_status) {
                page.sample(format_args!("{{service=\"{service}\",status=\"{status}\"}}"), count.get());
            }
        }
        page.family("terra_request_seconds", "histogram", "Time until a reply was ready.");
        for (service, requests) in SERVICES.iter().zip(&self.requests) {
            let mut total = 0;
            for (&limit, count) in BUCKETS_MICROS.iter().zip(&requests.by_duration) {
                total += count.get();
                let limit = if limit == u64::MAX { "+Inf".to_owned() } else { (limit as f64 / 1e6).to_string() };
                page.sample(format_args!("_bucket{{service=\"{service}\",le=\"{limit}\"}}"), total);
            }
            page.sample(format_args!("_sum{{service=\"{service}\"}}"), requests.nanos.load(Relaxed) as f64 / 1e9);
            page.sample(format_args!("_count{{service=\"{service}\"}}"), total);
        }
        page.family("terra_refused_connections_total", "counter", "Connections past the limit.");
        page.sample("", self.refused_connections.get());
    }
}

/// A Prometheus text page.
#[derive(Default)]
pub struct Page {
    pub text: String,
    family: &'static str,
}

impl Page {
    pub fn family(&mut self, name: &'static str, kind: &str, help: &str) -> &mut Self {
        self.family = name;
        let _ = writeln!(self.text, "# HELP {name} {help}\n# TYPE {name} {kind}");
        self
    }

    /// A sample of the last family. `suffix` is whatever follows its name, such as labels.
    pub fn sample(&mut self, suffix: impl Display, value: impl Display) {
        let _ = writeln!(self.text, "{}{suffix} {value}", self.family);
    }
}
