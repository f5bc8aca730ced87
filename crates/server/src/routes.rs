//! Which handler gets which request.

use crate::problem::Problem;
use crate::service::Service;
use crate::{annif, labels, page, predict};
use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Value, json};
use utoipa::OpenApi;

#[derive(OpenApi)]
#[openapi(
    info(title = "labelprune"),
    paths(
        predict::predict,
        labels::labels,
        annif::info,
        annif::projects,
        annif::project,
        annif::suggest,
        annif::suggest_batch,
        health
    )
)]
struct Api;

/// Say that the server is up, and what its model takes
#[utoipa::path(get, path = "/health", responses((status = 200, body = Object)))]
async fn health(State(service): State<&'static Service>) -> Json<Value> {
    let model = service.model.description();
    Json(json!({
        "status": "ok",
        "project": service.project,
        "rule": model.rule,
        "cut": model.cut,
        "gamma": model.gamma,
        "labels": model.labels,
        "examples": model.examples,
        "inputs": model.inputs,
        "common_queries": model.common_queries,
        "encoder": model.has_encoder,
        "columns": model.columns,
        "language": model.language,
        "languages": model.vocabulary.as_ref().map(|vocabulary| &vocabulary.languages),
    }))
}

pub fn router(service: &'static Service) -> Router {
    page::routes()
        .route("/health", get(health))
        .route("/openapi.json", get(async || Json(Api::openapi())))
        .route("/v1/predict", post(predict::predict))
        .route("/v1/labels", get(labels::labels))
        .route("/v1/", get(annif::info))
        .route("/v1/projects", get(annif::projects))
        .route("/v1/projects/{id}", get(annif::project))
        .route("/v1/projects/{id}/suggest", post(annif::suggest))
        .route("/v1/projects/{id}/suggest-batch", post(annif::suggest_batch))
        .fallback(async || Problem::new(StatusCode::NOT_FOUND, "there is no such path; see /openapi.json"))
        .method_not_allowed_fallback(async || {
            Problem::new(StatusCode::METHOD_NOT_ALLOWED, "this path takes another method; see /openapi.json")
        })
        .with_state(service)
}
