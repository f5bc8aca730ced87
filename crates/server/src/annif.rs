//! The part of Annif's REST API that its clients and its `http` backend use.

use crate::lists;
use crate::problem::Problem;
use crate::service::Service;
use axum::Json;
use axum::body::Body;
use axum::extract::rejection::PathRejection;
use axum::extract::{Path, RawQuery, State};
use axum::http::StatusCode;
use axum::response::Response;
use labelprune_core::rules::RuleKind;
use labelprune_core::rules::cut::Cut;
use labelprune_jobs::online::{Record, Request, ScoredLabel, document_text};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use utoipa::{IntoParams, ToSchema};

/// The most results unless a request says, as in Annif.
const LIMIT: usize = 10;
/// A threshold may be 0 or 1, but a gamma must keep off both.
const GAMMA_MARGIN: f64 = 1e-9;
/// The most fields in a form. An empty one takes far more memory than bytes.
const FIELDS: usize = 1000;

type Id = Result<Path<String>, PathRejection>;

#[derive(Deserialize, IntoParams, ToSchema)]
#[into_params(parameter_in = Query)]
pub struct Options {
    /// The most results; 10 unless given.
    limit: Option<usize>,
    /// The lowest score to return, in place of the server's cut.
    threshold: Option<f64>,
    /// The cost of a wrong label, in place of the server's cut.
    gamma: Option<f64>,
    /// The language of the results' labels, in place of the server's.
    language: Option<String>,
}

#[derive(Deserialize, ToSchema)]
pub struct Document {
    text: String,
    document_id: Option<String>,
    /// It is read if the text is empty. In a form, these are the fields `metadata_NAME`.
    metadata: Option<BTreeMap<String, String>>,
}

/// The form of `suggest`. Its options are spelled out, since `flatten` would read numbers as text.
#[derive(Deserialize)]
struct Form {
    text: String,
    limit: Option<usize>,
    threshold: Option<f64>,
    gamma: Option<f64>,
    language: Option<String>,
}

#[derive(Deserialize, ToSchema)]
pub struct Documents {
    #[serde(deserialize_with = "lists::items")]
    documents: Vec<Document>,
}

#[derive(Serialize, ToSchema)]
pub struct Hit {
    /// The label.
    uri: String,
    /// Its name.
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
    if bytes.split(|&byte| byte == b'&').nth(FIELDS).is_some() {
        return Err(Problem::bad(format!("the form is past the limit of {FIELDS} fields")));
    }
    serde_urlencoded::from_bytes(bytes).map_err(|error| {
        Problem::bad(format!(
            "{error}; expected the URL-encoded fields text, limit, threshold, gamma or language"
        ))
    })
}

fn suggestions(
    service: &Service,
    documents: Vec<Document>,
    options: Options,
) -> Result<Vec<Suggestions>, Problem> {
    let least = options.threshold.unwrap_or(0.0);
    if !(0.0..=1.0).contains(&least) {
        return Err(Problem::bad("threshold must lie from 0 to 1"));
    }
    // A probability's threshold is a gamma. Other scores are only filtered by it.
    let is_gamma = options.threshold.is_some() && service.model.description().rule == RuleKind::Calibrate;
    let gamma = options.gamma.or(is_gamma.then(|| least.clamp(GAMMA_MARGIN, 1.0 - GAMMA_MARGIN)));

    // Annif's clients send their project's language, whether or not its names are marked with one.
    let has_languages = service.model.description().language.is_some();
    let language = options.language.filter(|language| has_languages && !language.is_empty());

    let mut request = Request { cut: gamma.map(Cut::Gamma), language, ..Request::default() };
    let mut ids = Vec::new();
    for document in documents {
        ids.push(document.document_id);
        let text = document_text(document.text, document.metadata.unwrap_or_default());
        request.records.push(Record { text: Some(text), ..Record::default() });
    }
    let passes = |label: &ScoredLabel| label.score >= least as f32 && label.score > 0.0;
    let hit = |ScoredLabel { label, name, notation, score }| Hit {
        label: name.unwrap_or_else(|| label.clone()),
        uri: label,
        notation,
        score: score.min(1.0),
    };
    let mut all = Vec::new();
    for (id, item) in ids.into_iter().zip(service.model.label(&request)?) {
        let results = item.labels.into_iter().filter(passes).take(options.limit.unwrap_or(LIMIT)).map(hit);
        all.push(Suggestions { results: results.collect(), document_id: Some(id.into()) });
    }
    Ok(all)
}

fn describe(service: &Service) -> Value {
    let model = service.model.description();
    let vocabulary = model.vocabulary.as_ref().map(|vocabulary| {
        let size = vocabulary.labels + vocabulary.deprecated;
        json!({ "vocab_id": service.project, "languages": vocabulary.languages, "size": size, "loaded": true })
    });
    let language = model.language.as_deref().unwrap_or("und");
    json!({
        "project_id": service.project, "name": service.project, "language": language, "backend": { "backend_id": "labelprune" },
        "vocab": vocabulary, "vocab_language": model.language, "is_trained": true, "modification_time": null,
    })
}

/// Name the API and its version, as Annif does
#[utoipa::path(get, path = "/v1/", responses((status = 200, body = Object)))]
pub async fn info() -> Json<Value> {
    Json(json!({ "title": "labelprune", "version": env!("CARGO_PKG_VERSION") }))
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
    let work = move |bytes: &[u8]| {
        let fields: Form = form(bytes)?;
        let in_url: Options = form(query.unwrap_or_default().as_bytes())?;
        let options = Options {
            limit: fields.limit.or(in_url.limit),
            threshold: fields.threshold.or(in_url.threshold),
            gamma: fields.gamma.or(in_url.gamma),
            language: fields.language.or(in_url.language),
        };
        let of_metadata =
            |(name, value): (String, String)| Some((name.strip_prefix("metadata_")?.into(), value));
        let metadata = form::<Vec<(String, String)>>(bytes)?.into_iter().filter_map(of_metadata).collect();
        let document = Document { text: fields.text, document_id: None, metadata: Some(metadata) };
        let only = suggestions(service, vec![document], options)?.pop();
        Ok(only.map(|only| Suggestions { document_id: None, ..only }))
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
    let work = move |bytes: &[u8]| {
        let Documents { documents } = serde_json::from_slice(bytes).map_err(Problem::bad)?;
        suggestions(service, documents, form(query.unwrap_or_default().as_bytes())?)
    };
    service.answer(body, work).await
}
