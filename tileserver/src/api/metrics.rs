//! The page that Prometheus scrapes.

use std::fmt;

use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use prometheus_client::encoding::{EncodeMetric, MetricEncoder, text};
use prometheus_client::metrics::MetricType;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::registry::Registry;
use terra_warehouse::{MirrorState, MirrorStatus};

use crate::access::{Operator, RequestContext};
use crate::reply::{ApiError, Problem, Result};
use crate::runtime::{Lane, Runtime};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
/// The page is valid in Prometheus's older format too, which a browser shows instead of saving.
const PLAIN_TEXT: &str = "text/plain; version=0.0.4; charset=utf-8";

/// Prometheus metrics, for the operator
#[utoipa::path(get, path = "/metrics", tag = "Operations",
    responses((status = 200, body = String), (status = 401, description = "No operator's token", body = Problem)))]
pub async fn metrics(context: RequestContext, headers: HeaderMap) -> Result<Response> {
    let operator = Operator::of(&context)?;
    let health = context.health().await;
    let status = operator.findings(&health).ok();

    // The registry adds the prefix, a counter's `_total` and each help text's full stop.
    let mut registry = Registry::with_prefix("terra");
    register_runtime(&mut registry, operator.runtime());
    register_cache(&mut registry, &operator);
    registry.register(
        "warehouse_up",
        "Whether the mirrors could be checked",
        ConstGauge::new(u64::from(status.is_some())),
    );
    register_mirrors(&mut registry, status.map_or(&[], |status| &status.mirrors));

    let mut page = String::new();
    text::encode(&mut page, &registry).map_err(ApiError::internal)?;
    Ok(([(header::CONTENT_TYPE, content_type(&headers))], page).into_response())
}

fn content_type(request: &HeaderMap) -> &'static str {
    let accepted = request.get(header::ACCEPT).and_then(|types| types.to_str().ok()).unwrap_or_default();
    if accepted.contains("application/openmetrics-text") { OPEN_METRICS } else { PLAIN_TEXT }
}

fn register_runtime(registry: &mut Registry, runtime: &Runtime) {
    registry.register_collector(Box::new(runtime.requests.clone()));
    registry.register("refused_connections", "Connections past the limit", runtime.connections.refused.clone());
    registry.register("connections", "Connections that are open", ConstGauge::new(runtime.connections.open() as u64));

    let mut queues = LabelledGauges::by("lane");
    let mut running = LabelledGauges::by("lane");
    for lane in Lane::ALL {
        running.add(lane.name(), runtime.pool.running(lane) as u64);
        queues.add(lane.name(), runtime.pool.waiting(lane) as u64);
    }
    registry.register("render_queue", "Tasks that are waiting for a thread", queues);
    registry.register("render_running", "Tasks that have a thread", running);
    let body_bytes = ConstGauge::new(runtime.body_budget.charged_bytes() as u64);
    registry.register("request_body_bytes", "The memory that requests' bodies hold", body_bytes);
}

fn register_cache(registry: &mut Registry, operator: &Operator) {
    let cache = operator.cache_counts();
    registry.register("cache_hits", "Pictures sent from the cache", cache.hits);
    registry.register("cache_misses", "Pictures added to the cache", cache.misses);
    registry.register("cache_bytes", "The size of the cached pictures", ConstGauge::new(cache.bytes));
}

fn register_mirrors(registry: &mut Registry, mirrors: &[MirrorStatus]) {
    let mut is_ok = LabelledGauges::by("mirror");
    let mut free_bytes = LabelledGauges::by("mirror");
    for mirror in mirrors {
        is_ok.add(mirror.number, u64::from(mirror.state == MirrorState::Ok));
        if let Some(bytes) = mirror.free_bytes {
            free_bytes.add(mirror.number, bytes);
        }
    }
    registry.register("mirror_ok", "Whether a mirror is healthy", is_ok);
    registry.register("mirror_free_bytes", "Room on a mirror's disk", free_bytes);
}

/// A reading for each value of one label. Unlike the library's `Family`, it keeps them in order.
#[derive(Debug)]
struct LabelledGauges {
    label: &'static str,
    readings: Vec<(String, u64)>,
}

impl LabelledGauges {
    fn by(label: &'static str) -> Self {
        Self { label, readings: Vec::new() }
    }

    fn add(&mut self, label_value: impl ToString, reading: u64) {
        self.readings.push((label_value.to_string(), reading));
    }
}

impl EncodeMetric for LabelledGauges {
    fn encode(&self, mut encoder: MetricEncoder) -> fmt::Result {
        for (label_value, reading) in &self.readings {
            encoder.encode_family(&[(self.label, label_value)])?.encode_gauge(reading)?;
        }
        Ok(())
    }

    fn metric_type(&self) -> MetricType {
        MetricType::Gauge
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_client_that_asks_for_open_metrics_gets_that_type() {
        for (accept, expected) in [
            ("application/openmetrics-text;version=1.0.0;q=0.5,text/plain;version=0.0.4;q=0.3", OPEN_METRICS),
            ("text/plain;version=0.0.4", PLAIN_TEXT),
            ("*/*", PLAIN_TEXT),
        ] {
            let request = HeaderMap::from_iter([(header::ACCEPT, accept.parse().unwrap())]);
            assert_eq!(content_type(&request), expected, "{accept}");
        }
    }
}
