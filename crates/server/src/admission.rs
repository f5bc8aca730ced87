//! Reads bodies and shares out the threads, so that no other request can hold up a short one.
//!
//! A request is short if its body is. Long ones are charged for the bytes that have come, never for those
//! that they announce, and take turns on all threads but one.

use crate::problem::Problem;
use axum::body::{Body, Bytes, HttpBody};
use axum::http::StatusCode;
use std::pin::Pin;
use std::time::Duration;
use tokio::sync::{Notify, Semaphore, SemaphorePermit};

const MEGABYTE: usize = 1 << 20;
/// The most bytes in a request's body.
const BODY: usize = 16 * MEGABYTE;
/// The most bytes in a short request's body.
const SHORT: usize = 16 << 10;
/// The most bytes that long requests may hold together.
const LONG_BODIES: usize = 256 * MEGABYTE;
/// The requests of either length that may be waiting for an answer.
const WAITING: usize = 256;
/// The bodies that may be on their way. It leaves connections for other requests.
const UPLOADS: usize = 512;
/// How long a client may take to send a request's head or its body, or to take more of an answer.
pub(crate) const PATIENCE: Duration = Duration::from_secs(10);

fn too_large() -> Problem {
    let detail = format!("the body must be whole, and within the limit of {} MB", BODY / MEGABYTE);
    Problem::new(StatusCode::PAYLOAD_TOO_LARGE, detail)
}

fn late(detail: impl ToString) -> Problem {
    Problem::new(StatusCode::REQUEST_TIMEOUT, detail)
}

fn busy<E>(_: E) -> Problem {
    Problem::new(StatusCode::SERVICE_UNAVAILABLE, "too much work is waiting; try again in a moment")
}

async fn next_piece(body: &mut Body) -> Result<Option<Bytes>, Problem> {
    let frame = std::future::poll_fn(|context| Pin::new(&mut *body).poll_frame(context)).await;
    let frame = frame.transpose().map_err(|_| too_large())?;
    Ok(frame.map(|frame| frame.into_data().unwrap_or_default()))
}

/// A body, with all that its request holds until the work is done, even if its client has gone.
#[derive(Default)]
pub(crate) struct Admitted<'a> {
    bytes: Vec<u8>,
    room: Option<SemaphorePermit<'a>>,
    place: Option<SemaphorePermit<'a>>,
    thread: Option<SemaphorePermit<'a>>,
}

impl Admitted<'_> {
    pub fn body(&self) -> &[u8] {
        &self.bytes
    }
}

pub(crate) struct Admission {
    /// The threads to work on, that for short requests included.
    pub threads: usize,
    uploads: Semaphore,
    /// Wakes the upload that has waited longest.
    give_way: Notify,
    room: Semaphore,
    short_places: Semaphore,
    long_places: Semaphore,
    long_threads: Semaphore,
}

impl Admission {
    /// Long requests get this many threads.
    pub fn new(threads: usize) -> Self {
        Self {
            threads: threads + 1,
            uploads: Semaphore::new(UPLOADS),
            give_way: Notify::new(),
            room: Semaphore::new(LONG_BODIES),
            short_places: Semaphore::new(WAITING),
            long_places: Semaphore::new(WAITING),
            long_threads: Semaphore::new(threads),
        }
    }

    async fn read(&self, mut body: Body) -> Result<Admitted<'_>, Problem> {
        let mut request = Admitted::default();
        while let Some(piece) = next_piece(&mut body).await? {
            let length = request.bytes.len() + piece.len();
            if length > BODY {
                return Err(too_large());
            }
            if length > SHORT {
                let charged = request.room.as_ref().map_or(0, SemaphorePermit::num_permits);
                let more = self.room.try_acquire_many((length - charged) as u32).map_err(busy)?;
                match &mut request.room {
                    Some(room) => room.merge(more),
                    None => request.room = Some(more),
                }
            }
            request.bytes.extend_from_slice(&piece);
        }
        Ok(request)
    }

    /// Reads a body, unless it is too slow or newer ones crowd it out.
    async fn receive(&self, body: Body) -> Result<Admitted<'_>, Problem> {
        if self.uploads.available_permits() == 0 {
            self.give_way.notify_one();
        }
        let _upload = self.uploads.acquire().await.map_err(busy)?;
        tokio::select! {
            biased;
            read = tokio::time::timeout(PATIENCE, self.read(body)) => {
                read.map_err(|_| late(format!("the body took longer than the limit of {PATIENCE:?}")))?
            }
            () = self.give_way.notified() => Err(late(format!("the body was the slowest of {UPLOADS} on their way"))),
        }
    }

    /// Reads a body, and waits until it may be worked on.
    pub async fn admit(&self, body: Body) -> Result<Admitted<'_>, Problem> {
        if body.size_hint().lower() > BODY as u64 {
            return Err(too_large());
        }
        let mut request = self.receive(body).await?;
        if request.bytes.len() <= SHORT {
            request.place = Some(self.short_places.try_acquire().map_err(busy)?);
        } else {
            request.place = Some(self.long_places.try_acquire().map_err(busy)?);
            request.thread = Some(self.long_threads.acquire().await.map_err(busy)?);
        }
        Ok(request)
    }
}
