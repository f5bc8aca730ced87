//! Labels a few items at a time, for many callers at once.

use crate::error::{Error, Result};
use crate::explain::RUNNERS_UP;
use crate::model_file;
use crate::options::CutOptions;
use labelprune_core::Input;
use labelprune_core::labels::Naming;
use labelprune_core::model::{Explanation, Labeller, Model, Selection, VocabularySummary};
use labelprune_core::parallel::Spares;
use labelprune_core::roles::TableRoles;
use labelprune_core::rules::RuleKind;
use labelprune_core::rules::cut::Cut;
use labelprune_core::sparse::Entry;
use labelprune_io::items::from_records;
use labelprune_io::{Reader, clean_name};
use std::borrow::Cow;
use std::path::Path;

pub use labelprune_io::document_text;
pub use labelprune_io::items::{Edge, Features, OutsideScore, Record, RowCells};

/// Some items to label, and how.
#[derive(Default)]
pub struct Request {
    /// The items.
    pub records: Vec<Record>,
    /// The cut, in place of the server's.
    pub cut: Option<Cut>,
    /// Labels never to emit, beside the server's.
    pub drop: Vec<String>,
    /// The language to show names in, in place of the server's.
    pub language: Option<String>,
    /// Whether to say why.
    pub explain: bool,
}

/// A label that an item gets.
pub struct ScoredLabel {
    /// The label.
    pub label: String,
    /// Its name, if there is a vocabulary.
    pub name: Option<String>,
    /// Its notation, if it has one.
    pub notation: Option<String>,
    /// Its score, which is a probability under the rule `calibrate`.
    pub score: f32,
}

/// What one item gets.
pub struct ItemAnswer {
    /// Its labels, best first.
    pub labels: Vec<ScoredLabel>,
    /// If asked for, why each is emitted, and why the next few are not.
    pub explanations: Option<Vec<Explanation>>,
}

/// What a caller may want to know of the model.
pub struct Description {
    /// The model's rule.
    pub rule: RuleKind,
    /// The cut of requests that have none.
    pub cut: Cut,
    /// The model's own gamma, if it has one.
    pub gamma: Option<f64>,
    /// The number of labels.
    pub labels: usize,
    /// The number of examples learned from.
    pub examples: usize,
    /// The inputs learned from.
    pub inputs: Vec<Input>,
    /// If it learned from one table, the roles of that table's columns.
    pub columns: Option<TableRoles>,
    /// The language of names in answers to requests that have none, unless no name has one.
    pub language: Option<String>,
    /// What the vocabulary adds, if there is one.
    pub vocabulary: Option<VocabularySummary>,
}

/// A model that is ready to answer.
pub struct OnlineModel {
    model: &'static Model,
    description: Description,
    dropped: Vec<String>,
    selection: Selection,
    labellers: Spares<Labeller<'static>>,
}

impl OnlineModel {
    /// Reads a model, which stays in memory for the rest of the process.
    pub fn open(path: &Path, options: &CutOptions, language: Option<&str>, reader: Reader) -> Result<Self> {
        let cut = options.check()?;
        let model = model_file::copy(path)?;
        model.prepare()?;
        let dropped = options.dropped_for(&model, reader)?;
        let selection = model.select(cut, &dropped)?;
        let summary = model.summary();
        let description = Description {
            rule: summary.rule,
            cut: cut.unwrap_or(summary.cut),
            gamma: summary.gamma,
            labels: summary.labels,
            examples: summary.examples,
            inputs: model.inputs().to_vec(),
            language: Naming::new(model.labels(), language)?.language().map(String::from),
            columns: summary.columns,
            vocabulary: summary.vocabulary,
        };
        Ok(Self {
            model: Box::leak(model.into()),
            description,
            dropped,
            selection,
            labellers: Spares::default(),
        })
    }

    /// What it takes and how it answers.
    pub fn description(&self) -> &Description {
        &self.description
    }

    fn select(&self, request: &Request) -> Result<Cow<'_, Selection>> {
        if request.cut.is_none() && request.drop.is_empty() {
            return Ok(Cow::Borrowed(&self.selection));
        }
        let mut dropped = self.dropped.clone();
        for label in &request.drop {
            dropped.push(clean_name(label).map_err(Error::call)?.into());
        }
        let cut = request.cut.unwrap_or(self.description.cut);
        Ok(Cow::Owned(self.model.select(Some(cut), &dropped)?))
    }

    /// Labels the request's items on the calling thread, and returns them in its order.
    pub fn label(&self, request: &Request) -> Result<Vec<ItemAnswer>> {
        let selection = self.select(request)?;
        let language = request.language.as_deref().or(self.description.language.as_deref());
        let naming = &Naming::new(self.model.labels(), language)?;
        let items = from_records(&request.records, self.model.score_files())?;
        let binding = self.model.bind(&items)?;
        let rows: Vec<u32> = (0..items.len() as u32).collect();
        let label_all = |labeller: &mut Labeller<'static>| {
            let labelled = labeller.label(&binding, &rows, &selection);
            let scored = |label: &Entry| ScoredLabel {
                label: binding.key(label.id).into(),
                name: naming.name(label.id, binding.key(label.id)).map(String::from),
                notation: naming.notation(label.id).map(String::from),
                score: label.value,
            };
            let mut explain = |row: u32| {
                let mut explanations = labeller.explain(&binding, row, &selection, None, RUNNERS_UP);
                for explanation in &mut explanations {
                    explanation.add_names(naming);
                    explanation.add_roles(self.model.roles());
                }
                explanations
            };
            let answer = |(&row, labels): (&u32, &[Entry])| ItemAnswer {
                labels: labels.iter().map(scored).collect(),
                explanations: request.explain.then(|| explain(row)),
            };
            rows.iter().zip(labelled.labels.iter()).map(answer).collect()
        };
        Ok(self.labellers.with(|| self.model.labeller(), label_all))
    }
}
