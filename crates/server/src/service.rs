//! The model being served, and the bounded work that requests may give it.

use crate::admission::Admission;
use crate::problem::Problem;
use axum::body::Body;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use labelprune_jobs::online::OnlineModel;
use serde::Serialize;

/// A model, with how it is served.
pub struct Service {
    pub(crate) model: OnlineModel,
    /// Its name in Annif's API.
    pub(crate) project: String,
    pub(crate) admission: Admission,
}

impl Service {
    /// Serves `model`, which Annif's API calls `project`, on this many threads and one more for short requests.
    pub fn new(model: OnlineModel, project: String, threads: usize) -> Self {
        Self { model, project, admission: Admission::new(threads) }
    }

    /// Reads a body, and answers with what `work` makes of it on another thread.
    pub(crate) async fn answer<T: Serialize>(
        &'static self,
        body: Body,
        work: impl FnOnce(&[u8]) -> Result<T, Problem> + Send + 'static,
    ) -> Result<Response, Problem> {
        let request = self.admission.admit(body).await?;
        let json = tokio::task::spawn_blocking(move || {
            let answer = work(request.body())?;
            serde_json::to_vec(&answer).map_err(Problem::bad)
        });
        let json = json.await.map_err(|error| Problem::new(StatusCode::INTERNAL_SERVER_ERROR, error))??;
        Ok(([(header::CONTENT_TYPE, "application/json")], json).into_response())
    }
}
