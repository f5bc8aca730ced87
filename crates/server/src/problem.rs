//! Errors, as `application/problem+json`.

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use labelprune_core::{Argument, Input};
use serde::Serialize;
use utoipa::ToSchema;

/// What went wrong, after RFC 9457.
#[derive(Clone, Serialize, ToSchema)]
pub struct Problem {
    r#type: &'static str,
    title: &'static str,
    pub status: u16,
    pub detail: String,
}

impl Problem {
    pub fn new(status: StatusCode, detail: impl ToString) -> Self {
        // A parser's message may quote a whole request.
        let detail = detail.to_string().chars().take(400).collect();
        Self {
            r#type: "about:blank",
            title: status.canonical_reason().unwrap_or(""),
            status: status.as_u16(),
            detail,
        }
    }

    pub fn bad(detail: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, detail)
    }
}

/// An argument as a request gives it.
fn as_field(argument: &Argument) -> String {
    let name = match argument {
        Argument::Input(Input::Graph) => "queries",
        Argument::Input(Input::Texts) => "text",
        other => other.name(),
    };
    format!("\"{name}\"")
}

impl From<labelprune_jobs::Error> for Problem {
    fn from(error: labelprune_jobs::Error) -> Self {
        Self::bad(error.worded(as_field))
    }
}

impl From<labelprune_core::Error> for Problem {
    fn from(error: labelprune_core::Error) -> Self {
        Self::bad(error.worded(as_field))
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        (
            status,
            [(header::CONTENT_TYPE, "application/problem+json")],
            axum::Extension(self.clone()),
            axum::Json(self),
        )
            .into_response()
    }
}
