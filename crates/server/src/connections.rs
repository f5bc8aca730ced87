//! Accepts connections, drops slow ones, and finishes the open ones on a signal.

use crate::problem::Problem;
use crate::routes::router;
use crate::service::{PATIENCE, Service};
use axum::extract::Request;
use axum::http::uri::Authority;
use axum::http::{StatusCode, header};
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Response};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use std::io;
use std::net::IpAddr;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;
use tokio_io_timeout::TimeoutStream;

/// Below the usual limit of 1024 open files.
const CONNECTIONS: usize = 1000;

struct Guard {
    /// The names that requests may be addressed to, besides plain addresses; none means any.
    hosts: Option<Vec<String>>,
    log: fn(&str),
    failures: AtomicU64,
}

impl Guard {
    /// A web page can point a name of its own at the loopback address, and then read the answers.
    fn allows(&self, request: &Request) -> bool {
        let Some((hosts, host)) = self.hosts.as_ref().zip(request.headers().get(header::HOST)) else {
            return true;
        };
        let is_known = |name: &str| {
            name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
                || hosts.iter().any(|known| known.eq_ignore_ascii_case(name))
        };
        Authority::try_from(host.as_bytes()).is_ok_and(|authority| is_known(authority.host()))
    }

    async fn pass(&self, request: Request, next: Next) -> Response {
        let refusal = || {
            Problem::new(
                StatusCode::FORBIDDEN,
                "the server does not go by this name; start it with --allow-host NAME",
            )
        };
        let response =
            if self.allows(&request) { next.run(request).await } else { refusal().into_response() };
        // Annif takes a failure for an empty result, so it must show here. A flood must not fill the log.
        if let Some(Problem { status, detail, .. }) = response.extensions().get() {
            let count = self.failures.fetch_add(1, Ordering::Relaxed) + 1;
            if count <= 32 || count.is_power_of_two() {
                (self.log)(&format!("Failed request {count}: {status} {detail:?}\n"));
            }
        }
        response
    }
}

/// Starts listening for SIGTERM and Ctrl-C, and ends at the first.
#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}

/// Answers on `listener` with `threads` to predict on, until a signal comes and the open requests
/// are finished. On loopback it goes by `localhost` and the `names` given. `log` gets its messages.
pub fn serve(
    service: Service,
    listener: std::net::TcpListener,
    names: &[String],
    threads: usize,
    log: fn(&str),
) -> io::Result<()> {
    let (address, hosts) = (listener.local_addr()?, [names, &["localhost".into()]].concat());
    let guard: &Guard = Box::leak(
        Guard { hosts: address.ip().is_loopback().then_some(hosts), log, failures: 0.into() }.into(),
    );
    let app = TowerToHyperService::new(
        router(Box::leak(service.into())).layer(from_fn(|request, next| guard.pass(request, next))),
    );
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(PATIENCE).max_buf_size(1 << 16);
    listener.set_nonblocking(true)?;

    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .max_blocking_threads(threads)
        .build()?
        .block_on(async {
            let (listener, open) = (tokio::net::TcpListener::from_std(listener)?, GracefulShutdown::new());
            let mut stop = std::pin::pin!(stop_signal()?);
            log(&format!("Listening on http://{address}\n"));
            loop {
                match tokio::select! { accepted = listener.accept() => accepted, () = &mut stop => break } {
                    Ok((stream, _)) if open.count() < CONNECTIONS => {
                        _ = stream.set_nodelay(true);
                        let mut stream = TimeoutStream::new(stream);
                        stream.set_write_timeout(Some(PATIENCE));
                        tokio::spawn(
                            open.watch(http.serve_connection(TokioIo::new(Box::pin(stream)), app.clone())),
                        );
                    }
                    Ok(_) => {}
                    // Files have run out, until some connection closes.
                    Err(_) => tokio::time::sleep(Duration::from_millis(20)).await,
                }
            }
            drop(listener);
            open.shutdown().await;
            Ok(())
        })
}
