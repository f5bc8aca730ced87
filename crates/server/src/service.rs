//! The model being served, and the bounded work that requests may give it.

use crate::problem::Problem;
use axum::body::{Body, HttpBody};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use labelprune_jobs::online::{ItemAnswer, OnlineModel, Request};
use serde::Serialize;
use std::time::Duration;
use tokio::sync::Semaphore;

const MEGABYTE: u64 = 1 << 20;
/// The most bytes in a request's body.
const BODY: u64 = 16 * MEGABYTE;
/// The most items in a request.
const BATCH: usize = 1000;
/// The requests that may be open. Each counts once for every megabyte begun.
const WAITING: usize = 256;
/// How long a client may take to send a request's head or its body, or to take more of an answer.
pub(crate) const PATIENCE: Duration = Duration::from_secs(10);

/// A model, with how it is served.
pub struct Service {
    pub(crate) model: OnlineModel,
    /// Its name in Annif's API.
    pub(crate) project: String,
    permits: Semaphore,
}

impl Service {
    /// Serves `model`, which Annif's API calls `project`.
    pub fn new(model: OnlineModel, project: String) -> Self {
        Self { model, project, permits: Semaphore::new(WAITING) }
    }

    /// Labels the items of a request, unless they are too many.
    pub(crate) fn label(&self, request: &Request) -> Result<Vec<ItemAnswer>, Problem> {
        let items = request.records.len();
        if items > BATCH {
            return Err(Problem::bad(format!(
                "{items} items are past the limit of {BATCH}; send several requests"
            )));
        }
        Ok(self.model.label(request)?)
    }

    /// Reads a body, and answers with what `work` makes of it on another thread.
    pub(crate) async fn answer<T: Serialize>(
        &'static self,
        body: Body,
        work: impl FnOnce(&[u8]) -> Result<T, Problem> + Send + 'static,
    ) -> Result<Response, Problem> {
        let too_large = || {
            Problem::new(
                StatusCode::PAYLOAD_TOO_LARGE,
                format!("the body must be whole, and within the limit of {} MB", BODY / MEGABYTE),
            )
        };
        let size = Some(body.size_hint().exact().unwrap_or(BODY))
            .filter(|&size| size <= BODY)
            .ok_or_else(too_large)?;
        let permit = self.permits.try_acquire_many(size.div_ceil(MEGABYTE).max(1) as u32);
        let permit = permit.map_err(|_| {
            Problem::new(StatusCode::SERVICE_UNAVAILABLE, "too much work is waiting; try again in a moment")
        })?;
        let bytes = tokio::time::timeout(PATIENCE, axum::body::to_bytes(body, BODY as usize)).await;
        let late = || {
            Problem::new(
                StatusCode::REQUEST_TIMEOUT,
                format!("the body took longer than the limit of {PATIENCE:?}"),
            )
        };
        let bytes = bytes.map_err(|_| late())?.map_err(|_| too_large())?;
        let json = tokio::task::spawn_blocking(move || {
            // The permit is held until the work is done, even if its client has gone.
            let _permit = permit;
            serde_json::to_vec(&work(&bytes)?).map_err(Problem::bad)
        });
        let json = json.await.map_err(|error| Problem::new(StatusCode::INTERNAL_SERVER_ERROR, error))??;
        Ok(([(header::CONTENT_TYPE, "application/json")], json).into_response())
    }
}
