//! Runs a request's blocking work in the lane that its cost calls for, and stops it when the client goes.

use terra_mosaic::{Cancellation, View, Work};

use super::context::RequestContext;
use super::layer::VisibleLayer;
use crate::reply::{ApiError, Result};
use crate::runtime::{Lane, MAX_SMALL_WORK, MAX_WORK};

/// Cancels the request if it is dropped while still armed. A connection drops its handler when the client hangs up.
struct CancelOnDrop<'a>(Option<&'a Cancellation>);

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        if let Some(cancellation) = self.0 {
            cancellation.cancel();
        }
    }
}

/// What came of a drawing's turn in the small lane.
enum FirstTurn<T, F> {
    Drawn(T),
    /// It is too dear for that lane, and is handed back with its estimate if that was quick to make.
    HandedBack {
        drawing: Drawing<F>,
        work: Option<Work>,
    },
}

struct Drawing<F> {
    layers: Vec<VisibleLayer>,
    view: View,
    draw: F,
}

impl RequestContext {
    /// Runs blocking work on the pool.
    pub async fn run<T: Send + 'static>(
        &self,
        lane: Lane,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let context = self.clone();
        let mut guard = CancelOnDrop(Some(self.cancellation()));
        let result = self.state().runtime.pool.run(lane, move || work(&context)).await;
        guard.0 = None;
        result
    }

    /// Runs `draw`, which draws `layers` in `view`, in the lane for that much work. Fails if there is none.
    ///
    /// Estimating blocks too. So an ordinary tile is estimated and drawn in one turn of the small lane, and an estimate
    /// that grows long is finished in the catalog lane, where no picture is ahead of it.
    pub async fn run_drawing<T: Send + 'static>(
        &self,
        layers: &[VisibleLayer],
        view: &View,
        draw: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let pixels = u64::from(view.width) * u64::from(view.height);
        let drawing = Drawing { layers: layers.to_vec(), view: view.clone(), draw };
        let first_turn = move |context: &Self| {
            let work = estimate(context, &drawing.layers, &drawing.view, MAX_SMALL_WORK)?;
            if work.is_some_and(|work| Lane::for_drawing(work, pixels) == Lane::Small) {
                return (drawing.draw)(context).map(FirstTurn::Drawn);
            }
            Ok(FirstTurn::HandedBack { drawing, work })
        };
        match self.run(Lane::Small, first_turn).await? {
            FirstTurn::Drawn(drawn) => Ok(drawn),
            FirstTurn::HandedBack { drawing: Drawing { layers, view, draw }, work } => {
                let work = match work {
                    Some(work) => work,
                    None => self.run(Lane::Catalog, move |context| whole_estimate(context, &layers, &view)).await?,
                };
                self.run(Lane::for_drawing(work, pixels), draw).await
            }
        }
    }

    /// Fails once the client has gone. Blocking work that may run long calls this as it goes.
    pub fn check_cancelled(&self) -> Result<()> {
        Ok(self.cancellation().check()?)
    }
}

/// `None` if the work is past `limit`.
fn estimate(context: &RequestContext, layers: &[VisibleLayer], view: &View, limit: Work) -> Result<Option<Work>> {
    let selections: Vec<_> = layers.iter().map(VisibleLayer::selection).collect();
    Ok(Work::within(limit, &context.commit().snapshot, &selections, view)?)
}

fn whole_estimate(context: &RequestContext, layers: &[VisibleLayer], view: &View) -> Result<Work> {
    estimate(context, layers, view, MAX_WORK)?.ok_or_else(|| {
        let cause = format!(
            "drawing this would be more work than reading {} stored tiles, which is the limit; \
             ask for fewer layers, one vintage or a smaller area, or {}",
            MAX_WORK.tiles,
            context.advice().export
        );
        ApiError::invalid("bbox", cause)
    })
}
