//! `POST /v1/predict`

use crate::items::{self, Item};
use crate::problem::Problem;
use crate::service::Service;
use axum::body::Body;
use axum::extract::State;
use axum::response::Response;
use labelprune_core::model::{Explanation, Labeller, Selection};
use labelprune_core::rules::cut::Cut;
use labelprune_io::clean_name;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// The highest `top`, and the most items to explain at once.
const TOP: usize = 200;
const EXPLAINED: usize = 16;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Question {
    items: Vec<Item>,
    /// The cost of a wrong label. Give at most one of gamma, precision and top; by default the server's cut applies.
    gamma: Option<f64>,
    precision: Option<f64>,
    top: Option<usize>,
    /// Labels never to emit.
    drop: Option<Vec<String>>,
    /// Whether to say why each label is emitted, and why the next three are not.
    #[serde(default)]
    explain: bool,
}

#[derive(Serialize, ToSchema)]
pub struct Prediction {
    pub label: String,
    /// Its probability, under the rule `calibrate`.
    pub score: f32,
}

#[derive(Serialize, ToSchema)]
pub struct Labelled {
    pub id: Option<serde_json::Value>,
    /// Best first.
    pub labels: Vec<Prediction>,
    /// As `labelprune explain --json` gives them.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Vec<Object>>)]
    explanations: Option<Vec<Explanation>>,
}

#[derive(Serialize, ToSchema)]
pub struct Answer {
    /// In the order of the request.
    items: Vec<Labelled>,
}

pub fn label(
    service: &Service,
    predictor: &mut Labeller,
    given: Vec<Item>,
    selection: &Selection,
    explain: bool,
) -> Result<Vec<Labelled>, Problem> {
    let items = items::load(&given, service.model.score_files())?;
    let binding = service.model.bind(&items)?;
    let rows: Vec<u32> = (0..items.len() as u32).collect();
    let all = predictor.label(&binding, &rows, selection);
    let mut answers = Vec::new();
    for ((item, labels), row) in given.into_iter().zip(all.labels.iter()).zip(rows) {
        answers.push(Labelled {
            id: item.id,
            labels: labels
                .iter()
                .map(|label| Prediction { label: binding.key(label.id).into(), score: label.value })
                .collect(),
            explanations: explain.then(|| predictor.explain(&binding, row, selection, None, 3)),
        });
    }
    Ok(answers)
}

/// Label a batch of items
#[utoipa::path(post, path = "/v1/predict", request_body = Question, responses(
    (status = 200, body = Answer),
    (status = "default", body = Problem, content_type = "application/problem+json"),
))]
pub async fn predict(State(service): State<&'static Service>, body: Body) -> Result<Response, Problem> {
    let work = move |bytes: &[u8], predictor: &mut Labeller| {
        let Question { items, gamma, precision, top, drop, explain } =
            serde_json::from_slice(bytes).map_err(Problem::bad)?;
        if top.is_some_and(|top| top > TOP) || (explain && items.len() > EXPLAINED) {
            return Err(Problem::bad(format!(
                "the limits are a top of {TOP}, and {EXPLAINED} items to explain"
            )));
        }
        let drop: Result<Vec<String>, _> =
            drop.iter().flatten().map(|label| clean_name(label).map(String::from)).collect();
        let selection = service.select(Cut::one_of(gamma, precision, top)?, &drop.map_err(Problem::bad)?)?;
        Ok(Answer { items: label(service, predictor, items, &selection, explain)? })
    };
    service.answer(body, work).await
}
