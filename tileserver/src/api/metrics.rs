//! The page that Prometheus scrapes. No label names a theme or a file.

use std::fmt;

use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use prometheus_client::encoding::{EncodeMetric, MetricEncoder, text};
use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::{MetricType, TypedMetric};
use prometheus_client::registry::Registry;
use terra_warehouse::{MirrorState, MirrorStatus, Status};

use crate::access::{Health, Operator, RequestContext};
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

    // The registry adds the prefix, a counter's `_total` and each help text's full stop.
    let mut registry = Registry::with_prefix("terra");
    register_runtime(&mut registry, operator.runtime());
    register_cache(&mut registry, &operator);
    register_verdicts(&mut registry, &health);
    if let Ok(status) = operator.findings(&health) {
        register_losses(&mut registry, status);
        register_mirrors(&mut registry, &status.mirrors);
    }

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

    let mut queues = Labelled::by("lane");
    let mut running = Labelled::by("lane");
    for lane in Lane::ALL {
        running.add(lane.name(), ConstGauge::new(runtime.pool.running(lane) as u64));
        queues.add(lane.name(), ConstGauge::new(runtime.pool.waiting(lane) as u64));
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

fn register_verdicts(registry: &mut Registry, health: &Health) {
    registry.register("warehouse_up", "Whether imagery can be read", ConstGauge::new(u64::from(health.can_serve())));
    registry.register("warehouse_ok", "Whether nothing needs attention", ConstGauge::new(u64::from(health.is_well())));
}

fn register_losses(registry: &mut Registry, status: &Status) {
    let withheld = status.stale.as_ref().map_or(0, |stale| stale.withheld.len());
    registry.register("lost_files", "Files with no good copy in any mirror", ConstGauge::new(status.lost_files as u64));
    registry.register("withheld_themes", "Themes that may be out of date", ConstGauge::new(withheld as u64));
}

fn register_mirrors(registry: &mut Registry, mirrors: &[MirrorStatus]) {
    let mut is_ok = Labelled::by("mirror");
    let mut free_bytes = Labelled::by("mirror");
    let mut damaged = Labelled::by("mirror");
    let mut repaired = Labelled::by("mirror");
    for mirror in mirrors {
        is_ok.add(mirror.number, ConstGauge::new(u64::from(mirror.state == MirrorState::Ok)));
        damaged.add(mirror.number, ConstGauge::new(mirror.damaged_files as u64));
        repaired.add(mirror.number, ConstCounter::new(mirror.repaired_files));
        if let Some(bytes) = mirror.free_bytes {
            free_bytes.add(mirror.number, ConstGauge::new(bytes));
        }
    }
    registry.register("mirror_ok", "Whether a mirror is healthy", is_ok);
    registry.register("mirror_free_bytes", "Room on a mirror's disk", free_bytes);
    registry.register("mirror_damaged_files", "Files that are known to be damaged or missing", damaged);
    registry.register("mirror_repaired_files", "Files that any server or command has rewritten", repaired);
}

/// A reading for each value of one label. Unlike the library's `Family`, it keeps them in order.
#[derive(Debug)]
struct Labelled<M> {
    label: &'static str,
    readings: Vec<(String, M)>,
}

impl<M> Labelled<M> {
    fn by(label: &'static str) -> Self {
        Self { label, readings: Vec::new() }
    }

    fn add(&mut self, label_value: impl ToString, reading: M) {
        self.readings.push((label_value.to_string(), reading));
    }
}

impl<M: EncodeMetric + TypedMetric> EncodeMetric for Labelled<M> {
    fn encode(&self, mut encoder: MetricEncoder) -> fmt::Result {
        for (label_value, reading) in &self.readings {
            reading.encode(encoder.encode_family(&[(self.label, label_value)])?)?;
        }
        Ok(())
    }

    fn metric_type(&self) -> MetricType {
        M::TYPE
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
