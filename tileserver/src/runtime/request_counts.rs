//! Counts requests by service, status and duration, for Prometheus. No label comes from a request or names a theme.
//!
//! Every request passes here, so the counters are a fixed table of atomics. The library's `Family` and `Histogram`
//! would each take a lock.

use std::fmt;
use std::time::Duration;

use axum::http::StatusCode;
use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, EncodeMetric, MetricEncoder, NoLabelSet};
use prometheus_client::metrics::MetricType;
use prometheus_client::metrics::counter::Counter;

/// The first parts of paths. The last takes every other path.
const SERVICES: [&str; 9] = ["tiles", "xyz", "overlays", "wmts", "wms", "ogc", "stac", "api", "other"];
/// Any other status is counted with the first of its hundred.
const STATUSES: [u16; 10] = [200, 204, 300, 304, 400, 401, 403, 404, 500, 503];
/// The histogram's upper bounds, from a cached tile to the largest map.
const BUCKET_SECONDS: [f64; 9] = [0.0001, 0.001, 0.005, 0.025, 0.1, 0.25, 1.0, 5.0, f64::INFINITY];

/// The part of the server that a request is counted under.
#[derive(Clone, Copy)]
pub struct Service {
    index: usize,
}

impl Service {
    pub fn of(path: &str) -> Self {
        let first_part = path.split('/').nth(1);
        let index = SERVICES.iter().position(|name| Some(*name) == first_part);
        Self { index: index.unwrap_or(SERVICES.len() - 1) }
    }
}

#[derive(Debug, Default)]
pub struct RequestCounts {
    services: [ServiceCounts; SERVICES.len()],
}

#[derive(Debug, Default)]
struct ServiceCounts {
    by_status: [Counter; STATUSES.len()],
    by_duration: [Counter; BUCKET_SECONDS.len()],
    total_nanoseconds: Counter,
}

impl RequestCounts {
    pub fn record(&self, service: Service, status: StatusCode, duration: Duration) {
        let counts = &self.services[service.index];
        counts.by_status[status_index(status.as_u16())].inc();
        let seconds = duration.as_secs_f64();
        counts.by_duration[BUCKET_SECONDS.partition_point(|bound| *bound < seconds)].inc();
        counts.total_nanoseconds.inc_by(duration.as_nanos() as u64);
    }
}

fn status_index(status: u16) -> usize {
    let index_of = |wanted| STATUSES.iter().position(|known| *known == wanted);
    index_of(status).or_else(|| index_of(status / 100 * 100)).unwrap_or(0)
}

impl Collector for RequestCounts {
    fn encode(&self, mut encoder: DescriptorEncoder) -> fmt::Result {
        let mut totals = encoder.encode_descriptor("requests", "Requests answered.", None, MetricType::Counter)?;
        for (service, counts) in SERVICES.into_iter().zip(&self.services) {
            for (status, counter) in STATUSES.into_iter().zip(&counts.by_status) {
                let labels = ([("service", service)], [("status", status)]);
                counter.encode(totals.encode_family(&labels)?)?;
            }
        }

        let help = "Time until a reply was ready.";
        let mut durations = encoder.encode_descriptor("request_seconds", help, None, MetricType::Histogram)?;
        for (service, counts) in SERVICES.into_iter().zip(&self.services) {
            counts.encode_durations(durations.encode_family(&[("service", service)])?)?;
        }
        Ok(())
    }
}

impl ServiceCounts {
    fn encode_durations(&self, mut encoder: MetricEncoder) -> fmt::Result {
        let buckets: Vec<_> = BUCKET_SECONDS.into_iter().zip(self.by_duration.iter().map(Counter::get)).collect();
        let requests = buckets.iter().map(|(_, count)| count).sum();
        let seconds = Duration::from_nanos(self.total_nanoseconds.get()).as_secs_f64();
        encoder.encode_histogram::<NoLabelSet>(seconds, requests, &buckets, None)
    }
}

#[cfg(test)]
mod tests {
    use prometheus_client::registry::Registry;

    use super::*;

    #[test]
    fn a_request_is_counted_under_its_service_status_and_duration() {
        let counts = RequestCounts::default();
        counts.record(Service::of("/wms"), StatusCode::NOT_IMPLEMENTED, Duration::from_millis(20));
        counts.record(Service::of("/secret-theme"), StatusCode::NOT_FOUND, Duration::from_secs(60));
        let mut registry = Registry::with_prefix("terra");
        registry.register_collector(Box::new(counts));
        let mut page = String::new();
        prometheus_client::encoding::text::encode(&mut page, &registry).unwrap();

        for sample in [
            r#"terra_requests_total{service="wms",status="500"} 1"#,
            r#"terra_requests_total{service="other",status="404"} 1"#,
            r#"terra_request_seconds_bucket{le="0.005",service="wms"} 0"#,
            r#"terra_request_seconds_bucket{le="0.025",service="wms"} 1"#,
            r#"terra_request_seconds_bucket{le="+Inf",service="other"} 1"#,
            r#"terra_request_seconds_sum{service="wms"} 0.02"#,
        ] {
            assert!(page.lines().any(|line| line == sample), "{sample} is not in {page}");
        }
    }
}
