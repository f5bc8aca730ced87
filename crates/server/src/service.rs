//! The model being served, and the bounded work that requests may give it.

use crate::problem::Problem;
use axum::body::{Body, HttpBody};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use labelprune_core::model::{Labeller, Model, Selection};
use labelprune_core::parallel::Pool;
use labelprune_core::rules::cut::Cut;
use serde::Serialize;
use std::borrow::Cow;
use std::time::Duration;
use tokio::sync::Semaphore;

const MEGABYTE: u64 = 1 << 20;
/// The most bytes in a request's body.
const BODY: u64 = 16 * MEGABYTE;
/// The requests that may be open. Each counts once for every megabyte begun.
const WAITING: usize = 256;
/// How long a client may take to send a request's head or its body, or to take more of an answer.
pub(crate) const PATIENCE: Duration = Duration::from_secs(10);

/// A model, with how it is served.
pub struct Service {
    pub(crate) model: &'static Model,
    /// Its name in Annif's API.
    pub(crate) project: String,
    pub(crate) cut: Cut,
    dropped: Vec<String>,
    selection: Selection,
    predictors: Pool<Labeller<'static>>,
    places: Semaphore,
}

impl Service {
    /// Serves `model` for the rest of the process, by `cut` or else its own, and never emits the `dropped` labels.
    pub fn new(
        model: Model,
        project: String,
        cut: Option<Cut>,
        dropped: Vec<String>,
    ) -> labelprune_core::Result<Self> {
        let (selection, cut) = (model.select(cut, &dropped)?, cut.unwrap_or(model.cut()));
        Ok(Self {
            model: Box::leak(model.into()),
            project,
            cut,
            dropped,
            selection,
            predictors: Pool::default(),
            places: Semaphore::new(WAITING),
        })
    }

    /// The selection for a request that has its own cut or labels to drop, or else the server's.
    pub(crate) fn select(&self, cut: Option<Cut>, drop: &[String]) -> Result<Cow<'_, Selection>, Problem> {
        if cut.is_none() && drop.is_empty() {
            return Ok(Cow::Borrowed(&self.selection));
        }
        Ok(Cow::Owned(self.model.select(cut.or(Some(self.cut)), &[&self.dropped, drop].concat())?))
    }

    /// Reads a body, and answers with what `work` makes of it on another thread.
    pub(crate) async fn answer<T: Serialize>(
        &'static self,
        body: Body,
        work: impl FnOnce(&[u8], &mut Labeller) -> Result<T, Problem> + Send + 'static,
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
        let place = self.places.try_acquire_many(size.div_ceil(MEGABYTE).max(1) as u32);
        let place = place.map_err(|_| {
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
            // The place is held until the work is done, even if its client has gone.
            let _place = place;
            let answer =
                self.predictors.with(|| self.model.labeller(), |predictor| work(&bytes, predictor))?;
            serde_json::to_vec(&answer).map_err(Problem::bad)
        });
        let json = json.await.map_err(|error| Problem::new(StatusCode::INTERNAL_SERVER_ERROR, error))??;
        Ok(([(header::CONTENT_TYPE, "application/json")], json).into_response())
    }
}
