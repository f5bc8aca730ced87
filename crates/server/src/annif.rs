//! The part of Annif's REST API that its clients and its `http` backend use.

use crate::items::Item;
use crate::predict::{Labelled, Prediction, label};
use crate::problem::Problem;
use crate::service::Service;
use axum::Json;
use axum::body::Body;
use axum::extract::rejection::PathRejection;
use axum::extract::{Path, RawQuery, State};
use axum::http::StatusCode;
use axum::response::Response;
use labelprune_core::model::Labeller;
use labelprune_core::rules::RuleKind;
use labelprune_core::rules::cut::Cut;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::{IntoParams, ToSchema};

type Id = Result<Path<String>, PathRejection>;

#[derive(Clone, Copy, Deserialize, IntoParams, ToSchema)]
#[into_params(parameter_in = Query)]
pub struct Options {
    /// The most results; 10 unless given.
    limit: Option<usize>,
    /// The lowest score to return, in place of the server's cut.
    threshold: Option<f64>,
    /// The cost of a wrong label, in place of the server's cut.
    gamma: Option<f64>,
}

#[derive(Deserialize, ToSchema)]
pub struct Document {
    text: String,
    document_id: Option<String>,
}

#[derive(Deserialize, ToSchema)]
pub struct Documents {
    documents: Vec<Document>,
}

#[derive(Serialize, ToSchema)]
pub struct Hit {
    /// The label.
    uri: String,
    label: String,
    notation: Option<String>,
    score: f32,
}

#[derive(Serialize, ToSchema)]
pub struct Suggestions {
    results: Vec<Hit>,
    /// Only in a batch.
    #[serde(skip_serializing_if = "Option::is_none")]
    document_id: Option<Value>,
}

fn check(service: &Service, id: Id) -> Result<(), Problem> {
    let unknown =
        || Problem::new(StatusCode::NOT_FOUND, format!("the only project is {:?}", service.project));
    id.is_ok_and(|id| id.0 == service.project).then_some(()).ok_or_else(unknown)
}

fn form<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Problem> {
    serde_urlencoded::from_bytes(bytes).map_err(|error| {
        Problem::bad(format!("{error}; expected the URL-encoded fields text, limit, threshold or gamma"))
    })
}

fn suggestions(
    service: &Service,
    predictor: &mut Labeller,
    documents: Vec<Document>,
    options: Options,
) -> Result<Vec<Suggestions>, Problem> {
    let least = Some(options.threshold.unwrap_or(0.0))
        .filter(|least| (0.0..=1.0).contains(least))
        .ok_or_else(|| Problem::bad("threshold must lie from 0 to 1"))?;
    // A probability's threshold is a gamma. Other scores are only filtered by it.
    let as_gamma = options
        .threshold
        .filter(|_| service.model.rule() == RuleKind::Calibrate)
        .map(|least| least.clamp(1e-9, 1.0 - 1e-9));
    let selection = service.select(options.gamma.or(as_gamma).map(Cut::Gamma), &[])?;
    let items = documents.into_iter().map(|document| Item {
        id: Some(document.document_id.into()),
        text: Some(document.text),
        ..Item::default()
    });
    let hits = |item: Labelled| {
        let kept = item
            .labels
            .into_iter()
            .filter(|label| label.score >= least as f32 && label.score > 0.0)
            .take(options.limit.unwrap_or(10));
        let hit = |Prediction { label, score }| Hit {
            uri: label.clone(),
            label,
            notation: None,
            score: score.min(1.0),
        };
        Suggestions { results: kept.map(hit).collect(), document_id: item.id }
    };
    Ok(label(service, predictor, items.collect(), &selection, false)?.into_iter().map(hits).collect())
}

fn describe(service: &Service) -> Value {
    json!({
        "project_id": service.project, "name": service.project, "language": "und", "backend": { "backend_id": "labelprune" },
        "vocab": null, "vocab_language": null, "is_trained": true, "modification_time": null,
    })
}

/// List the one project, as Annif does
#[utoipa::path(get, path = "/v1/projects", responses((status = 200, body = Object)))]
pub async fn projects(State(service): State<&'static Service>) -> Json<Value> {
    Json(json!({ "projects": [describe(service)] }))
}

/// Describe the project, as Annif does
#[utoipa::path(get, path = "/v1/projects/{id}", params(("id" = String, Path, description = "The model file's stem")), responses(
    (status = 200, body = Object),
    (status = "default", body = Problem, content_type = "application/problem+json"),
))]
pub async fn project(State(service): State<&'static Service>, id: Id) -> Result<Json<Value>, Problem> {
    check(service, id).map(|()| Json(describe(service)))
}

/// Label one text, as Annif does. The options may also be fields of the form
#[utoipa::path(post, path = "/v1/projects/{id}/suggest", params(("id" = String, Path), Options),
    request_body(content = Document, content_type = "application/x-www-form-urlencoded"), responses(
    (status = 200, body = Suggestions),
    (status = "default", body = Problem, content_type = "application/problem+json"),
))]
pub async fn suggest(
    State(service): State<&'static Service>,
    id: Id,
    RawQuery(query): RawQuery,
    body: Body,
) -> Result<Response, Problem> {
    check(service, id)?;
    let work = move |bytes: &[u8], predictor: &mut Labeller| {
        let (own, other): (Options, Options) = (form(bytes)?, form(query.unwrap_or_default().as_bytes())?);
        let options = Options {
            limit: own.limit.or(other.limit),
            threshold: own.threshold.or(other.threshold),
            gamma: own.gamma.or(other.gamma),
        };
        Ok(suggestions(service, predictor, vec![form(bytes)?], options)?
            .pop()
            .map(|one| Suggestions { document_id: None, ..one }))
    };
    service.answer(body, work).await
}

/// Label several texts, as Annif does
#[utoipa::path(post, path = "/v1/projects/{id}/suggest-batch", params(("id" = String, Path), Options), request_body = Documents, responses(
    (status = 200, body = Vec<Suggestions>),
    (status = "default", body = Problem, content_type = "application/problem+json"),
))]
pub async fn suggest_batch(
    State(service): State<&'static Service>,
    id: Id,
    RawQuery(query): RawQuery,
    body: Body,
) -> Result<Response, Problem> {
    check(service, id)?;
    let work = move |bytes: &[u8], predictor: &mut Labeller| {
        let Documents { documents } = serde_json::from_slice(bytes).map_err(Problem::bad)?;
        suggestions(service, predictor, documents, form(query.unwrap_or_default().as_bytes())?)
    };
    service.answer(body, work).await
}
