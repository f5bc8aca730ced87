//! `POST /v1/predict`

use crate::items::Item;
use crate::lists;
use crate::problem::Problem;
use crate::service::Service;
use axum::body::Body;
use axum::extract::State;
use axum::response::Response;
use labelprune_core::model::{Explanation, Recognition};
use labelprune_core::rules::cut::Cut;
use labelprune_jobs::online::{Request, ScoredLabel};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;

/// The highest `top`.
const TOP: usize = 200;
/// The most items to explain at once.
const EXPLAINED: usize = 16;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Question {
    #[serde(deserialize_with = "lists::items")]
    items: Vec<Item>,
    /// The cost of a wrong label. Give at most one of gamma, precision and top; by default the server's cut applies.
    gamma: Option<f64>,
    precision: Option<f64>,
    top: Option<usize>,
    /// Labels never to emit, each by its key or its name.
    #[serde(default, deserialize_with = "lists::dropped")]
    #[schema(nullable)]
    drop: Vec<String>,
    /// The language of names, in place of the server's.
    language: Option<String>,
    /// Whether to say why each label is emitted, and why the next three are not, and which words and queries are known.
    #[serde(default)]
    explain: bool,
    /// Up to 8 labels to explain for each item, whether it gets them or not, each by its key or its name.
    #[serde(default, deserialize_with = "lists::about")]
    #[schema(nullable)]
    about: Vec<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Prediction {
    label: String,
    /// Its probability, under the rule `calibrate`.
    score: f32,
    /// Its name, if the model has a vocabulary.
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Labelled {
    #[schema(value_type = Option<Value>)]
    id: Option<Box<RawValue>>,
    /// Best first.
    labels: Vec<Prediction>,
    /// As `labelprune explain --json` gives them.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Vec<Object>>)]
    explanations: Option<Vec<Explanation>>,
    /// With `explain`: in `text`, how many `words` were read and are `known`, the first `unknown` ones, and whether
    /// it was `shortened`; in `queries`, whether each `query` is `known` or `has_known_words`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Object>)]
    recognised: Option<Recognition>,
    /// An explanation of each label in the request's `about`, in its order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(value_type = Vec<Object>, required = false)]
    about: Vec<Explanation>,
}

#[derive(Serialize, ToSchema)]
pub struct Answer {
    /// In the order of the request.
    items: Vec<Labelled>,
}

fn answer(service: &Service, question: Question) -> Result<Answer, Problem> {
    let explains = question.explain || !question.about.is_empty();
    if question.top.is_some_and(|top| top > TOP) || (explains && question.items.len() > EXPLAINED) {
        return Err(Problem::bad(format!("the limits are a top of {TOP}, and {EXPLAINED} items to explain")));
    }
    let ids: Vec<_> = question.items.iter().map(|item| item.id.clone()).collect();
    let columns = service.model.description().columns.as_ref();
    let record = |(index, item): (usize, Item)| {
        item.record(columns).map_err(|problem| Problem::bad(format!("item {index}: {problem}")))
    };
    let request = Request {
        records: question.items.into_iter().enumerate().map(record).collect::<Result<_, _>>()?,
        cut: Cut::one_of(question.gamma, question.precision, question.top)?,
        drop: question.drop,
        language: question.language,
        explain: question.explain,
        about: question.about,
    };
    let mut items = Vec::new();
    for (id, item) in ids.into_iter().zip(service.model.label(&request)?) {
        let labels = item.labels.into_iter().map(|ScoredLabel { label, score, name, .. }| Prediction {
            label,
            score,
            name,
        });
        items.push(Labelled {
            id,
            labels: labels.collect(),
            explanations: item.explanations,
            recognised: item.recognised,
            about: item.about,
        });
    }
    Ok(Answer { items })
}

/// Label a batch of items
#[utoipa::path(post, path = "/v1/predict", request_body = Question, responses(
    (status = 200, body = Answer),
    (status = "default", body = Problem, content_type = "application/problem+json"),
))]
pub async fn predict(State(service): State<&'static Service>, body: Body) -> Result<Response, Problem> {
    let work = move |bytes: &[u8]| answer(service, serde_json::from_slice(bytes).map_err(Problem::bad)?);
    service.answer(body, work).await
}
