//! Accepts connections up to a limit, drops slow and idle ones, and lets replies finish at shutdown.

use std::convert::Infallible;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};

use super::front::Front;
use super::socket::Socket;

/// Above any URL and headers that a client really sends.
const MAX_HEAD_BYTES: usize = 64 * 1024;
/// How many connections past the limit are told so at once; any more are just closed.
const MAX_REFUSALS: usize = 64;
const REFUSAL: &[u8] = b"HTTP/1.1 503 Service Unavailable\r\nretry-after: 2\r\ncache-control: no-store\r\n\
    connection: close\r\ncontent-length: 0\r\n\r\n";

/// Resolves at the first SIGINT or SIGTERM after this call.
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

pub async fn serve(listener: TcpListener, front: Arc<Front>, stop: impl Future<Output = ()>) {
    let patience = front.app.config.timeout;
    let mut http = http1::Builder::new();
    // The header timer also runs between requests, so it closes idle connections too.
    http.timer(TokioTimer::new()).header_read_timeout(patience).max_buf_size(MAX_HEAD_BYTES);
    let refusals = Arc::new(Semaphore::new(MAX_REFUSALS));
    let connections = GracefulShutdown::new();
    let mut stop = std::pin::pin!(stop);
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            () = &mut stop => break,
        };
        let (stream, peer) = match accepted {
            Ok(accepted) => accepted,
            Err(cause) => {
                // Out of file descriptors, most likely: trying again at once would spin.
                tracing::warn!(%cause, "cannot accept a connection");
                sleep(Duration::from_millis(100)).await;
                continue;
            }
        };
        let Ok(place) = front.app.connections.clone().try_acquire_owned() else {
            front.app.metrics.refused_connections.add();
            if let Ok(place) = refusals.clone().try_acquire_owned() {
                tokio::spawn(async move { (timeout(Duration::from_secs(1), refuse(stream)).await, place) });
            }
            continue;
        };
        let _ = stream.set_nodelay(true);
        let front = front.clone();
        let service = service_fn(move |request| {
            let front = front.clone();
            async move { Ok::<_, Infallible>(front.answer(request, peer).await) }
        });
        let connection = connections.watch(http.serve_connection(TokioIo::new(Socket::new(stream, patience)), service));
        tokio::spawn(async move {
            // A connection's errors are the client's: it hung up, stalled or did not speak HTTP.
            let _ = connection.await;
            drop(place);
        });
    }
    drop(listener);
    tracing::info!("stopping once the replies under way are sent");
    match stop_signal() {
        Ok(again) => tokio::select! {
            _ = timeout(patience, connections.shutdown()) => {}
            () = again => {}
        },
        Err(cause) => tracing::warn!(%cause, "cannot wait for replies"),
    }
}

/// Reads until the client hangs up, because closing with a request unread would reset the connection and lose the reply.
async fn refuse(mut stream: TcpStream) -> io::Result<()> {
    stream.write_all(REFUSAL).await?;
    stream.shutdown().await?;
    while stream.read(&mut [0; 1024]).await? > 0 {}
    Ok(())
}
