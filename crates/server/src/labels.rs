//! `GET /v1/labels`

use crate::problem::Problem;
use crate::service::Service;
use axum::body::Body;
use axum::extract::{RawQuery, State};
use axum::response::Response;
use labelprune_jobs::online::FoundLabel;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

const USUAL_LIMIT: usize = 10;
const HIGHEST_LIMIT: usize = 100;
/// The most characters to search for.
const LONGEST_SEARCH: usize = 1000;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct Search {
    /// A part of a label's key or of any of its names. Case, accents, punctuation and spacing do not matter.
    /// Without it, the commonest labels are listed.
    q: Option<String>,
    /// The most labels to list: 10 unless given, and at most 100.
    limit: Option<usize>,
    /// The language of names, in place of the server's.
    language: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Match {
    label: String,
    /// Its name, if the model has a vocabulary.
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    /// The number of its examples.
    examples: u32,
}

#[derive(Serialize, ToSchema)]
pub struct Matches {
    /// The closest first, and then the commonest.
    labels: Vec<Match>,
}

fn answer(service: &Service, search: Search) -> Result<Matches, Problem> {
    let typed = search.q.unwrap_or_default();
    let limit = search.limit.unwrap_or(USUAL_LIMIT);
    if limit > HIGHEST_LIMIT || typed.chars().count() > LONGEST_SEARCH {
        return Err(Problem::bad(format!(
            "the limits are {HIGHEST_LIMIT} labels, and {LONGEST_SEARCH} characters in \"q\""
        )));
    }
    let found = service.model.complete(&typed, limit, search.language.as_deref())?;
    let labels =
        found.into_iter().map(|FoundLabel { label, name, examples }| Match { label, name, examples });
    Ok(Matches { labels: labels.collect() })
}

/// Find labels by a part of their names
#[utoipa::path(get, path = "/v1/labels", params(Search), responses(
    (status = 200, body = Matches),
    (status = "default", body = Problem, content_type = "application/problem+json"),
))]
pub async fn labels(
    State(service): State<&'static Service>,
    RawQuery(query): RawQuery,
) -> Result<Response, Problem> {
    let search = serde_urlencoded::from_str(&query.unwrap_or_default()).map_err(Problem::bad)?;
    service.answer(Body::empty(), move |_| answer(service, search)).await
}
