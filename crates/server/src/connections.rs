//! Accepts connections, drops slow ones, and finishes the open ones at shutdown.

use crate::admission::PATIENCE;
use crate::problem::Problem;
use crate::routes::router;
use crate::service::Service;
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
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;
use tokio::sync::Notify;
use tokio_io_timeout::TimeoutStream;

/// Below the usual limit of 1024 open files.
const CONNECTIONS: usize = 1000;
/// The most bytes in a request's head.
const HEAD: usize = 1 << 16;
/// How long to wait for some connection to close when files have run out.
const OUT_OF_FILES: Duration = Duration::from_millis(20);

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

/// Tells a server, from any thread, to finish its open requests and return.
#[derive(Clone, Default)]
pub struct Shutdown(Arc<Notify>);

impl Shutdown {
    /// Begins the shutdown, or has it begin as soon as the server runs.
    pub fn begin(&self) {
        self.0.notify_one();
    }
}

/// Where and how to answer.
pub struct Server {
    /// The socket.
    pub listener: std::net::TcpListener,
    /// The names that it goes by on loopback, beside `localhost`.
    pub host_names: Vec<String>,
    /// Gets its messages.
    pub log: fn(&str),
    /// Ends it.
    pub shutdown: Shutdown,
}

impl Server {
    /// Answers until the shutdown has begun and the open requests are finished.
    pub fn run(self, service: Service) -> io::Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .max_blocking_threads(service.admission.threads)
            .build()?;
        runtime.block_on(self.accept(Box::leak(service.into())))
    }

    async fn accept(mut self, service: &'static Service) -> io::Result<()> {
        let address = self.listener.local_addr()?;
        self.host_names.push("localhost".into());
        let hosts = address.ip().is_loopback().then_some(self.host_names);
        let guard: &Guard = Box::leak(Guard { hosts, log: self.log, failures: 0.into() }.into());
        let app = TowerToHyperService::new(
            router(service).layer(from_fn(|request, next| guard.pass(request, next))),
        );
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(PATIENCE).max_buf_size(HEAD);

        self.listener.set_nonblocking(true)?;
        let listener = tokio::net::TcpListener::from_std(self.listener)?;
        let open = GracefulShutdown::new();
        let mut shutdown = std::pin::pin!(self.shutdown.0.notified());
        (self.log)(&format!("Listening on http://{address}\n"));
        loop {
            let accepted = tokio::select! {
                accepted = listener.accept() => accepted,
                () = &mut shutdown => break,
            };
            match accepted {
                Ok((stream, _)) if open.count() < CONNECTIONS => {
                    _ = stream.set_nodelay(true);
                    let mut stream = TimeoutStream::new(stream);
                    stream.set_write_timeout(Some(PATIENCE));
                    tokio::spawn(
                        open.watch(http.serve_connection(TokioIo::new(Box::pin(stream)), app.clone())),
                    );
                }
                Ok(_) => {}
                Err(_) => tokio::time::sleep(OUT_OF_FILES).await,
            }
        }
        drop(listener);
        open.shutdown().await;
        Ok(())
    }
}
