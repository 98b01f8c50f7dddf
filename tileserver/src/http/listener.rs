//! Accepts connections up to a limit, drops slow and idle ones, and lets replies finish at shutdown.

use std::convert::Infallible;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::Semaphore;
use tokio::time;

use super::dispatch::Dispatcher;
use super::socket::Socket;
use crate::reply::RETRY_AFTER_SECONDS;

/// Above any URL and headers that a client really sends.
const MAX_HEAD_BYTES: usize = 64 * 1024;
/// How many connections past the limit are told so at once; any more are just closed.
const MAX_REFUSALS: usize = 64;
/// How long a refused client has to read that.
const REFUSAL_TIMEOUT: Duration = Duration::from_secs(1);
/// Accepting most likely fails for want of file descriptors, so trying again at once would spin.
const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(100);

/// The usual soft limit of 1,024 files is below what connections and open segments need. Where the system refuses to
/// raise it, the accept loop copes.
pub fn raise_open_file_limit() {
    let limit = getrlimit(Resource::Nofile);
    let _ = setrlimit(Resource::Nofile, Rlimit { current: limit.maximum, ..limit });
}

/// Resolves at the first SIGINT or SIGTERM after this call.
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

pub async fn serve(listener: TcpListener, dispatcher: Dispatcher, stop: impl Future<Output = ()>) {
    let dispatcher = Arc::new(dispatcher);
    let timeout = dispatcher.gate.config().timeout;
    let mut http = http1::Builder::new();
    http.max_buf_size(MAX_HEAD_BYTES);
    http.timer(TokioTimer::new());
    // The header timer also runs between requests, so it closes idle connections too.
    http.header_read_timeout(timeout);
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
                tracing::warn!(%cause, "cannot accept a connection");
                time::sleep(ACCEPT_RETRY_DELAY).await;
                continue;
            }
        };
        let Some(permit) = dispatcher.gate.runtime().connections.admit() else {
            refuse(stream, &refusals);
            continue;
        };
        let _ = stream.set_nodelay(true);
        let dispatcher = dispatcher.clone();
        let service = service_fn(move |request| {
            let dispatcher = dispatcher.clone();
            async move { Ok::<_, Infallible>(dispatcher.answer(request, peer).await) }
        });
        let socket = TokioIo::new(Socket::new(stream, timeout));
        let connection = connections.watch(http.serve_connection(socket, service));
        tokio::spawn(async move {
            // A connection's errors are the client's: it hung up, stalled or did not speak HTTP.
            let _ = connection.await;
            drop(permit);
        });
    }
    drop(listener);
    finish_replies(connections, timeout).await;
}

/// Waits for the replies under way, until the timeout or a second signal.
async fn finish_replies(connections: GracefulShutdown, timeout: Duration) {
    tracing::info!("stopping once the replies under way are sent");
    match stop_signal() {
        Ok(second_signal) => tokio::select! {
            _ = time::timeout(timeout, connections.shutdown()) => {}
            () = second_signal => {}
        },
        Err(cause) => tracing::warn!(%cause, "cannot wait for replies"),
    }
}

fn refuse(stream: TcpStream, refusals: &Arc<Semaphore>) {
    let Ok(permit) = refusals.clone().try_acquire_owned() else { return };
    tokio::spawn(async move {
        let _ = time::timeout(REFUSAL_TIMEOUT, send_refusal(stream)).await;
        drop(permit);
    });
}

async fn send_refusal(mut stream: TcpStream) -> io::Result<()> {
    let refusal = format!(
        "HTTP/1.1 503 Service Unavailable\r\nretry-after: {RETRY_AFTER_SECONDS}\r\ncache-control: no-store\r\n\
         connection: close\r\ncontent-length: 0\r\n\r\n"
    );
    stream.write_all(refusal.as_bytes()).await?;
    stream.shutdown().await?;
    // Closing with a request unread would reset the connection and lose the reply, so read until the client hangs up.
    let mut unwanted = [0; 1024];
    while stream.read(&mut unwanted).await? > 0 {}
    Ok(())
}
