//! Labels a few items at a time, for many callers at once.

use crate::error::{Error, Result};
use crate::explain::{RUNNERS_UP, find_label};
use crate::model_file;
use crate::options::CutOptions;
use labelprune_core::Input;
use labelprune_core::features::Binding;
use labelprune_core::labels::{Completer, Naming};
use labelprune_core::model::{
    Explanation, Labeller, Model, Recognition, Selection, VocabularySummary, Wording,
};
use labelprune_core::parallel::Spares;
use labelprune_core::roles::TableRoles;
use labelprune_core::rules::RuleKind;
use labelprune_core::rules::cut::Cut;
use labelprune_core::sparse::Entry;
use labelprune_io::items::from_records;
use labelprune_io::{Reader, clean_name};
use std::borrow::Cow;
use std::path::Path;
use std::sync::OnceLock;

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
    /// Labels to explain for each item, whether it gets them or not.
    pub about: Vec<String>,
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
    /// With those, which of its words and queries the model knows.
    pub recognised: Option<Recognition>,
    /// The accounts of the labels that the request asks about.
    pub about: Vec<Explanation>,
}

/// A label that a search found.
pub struct FoundLabel {
    /// The label.
    pub label: String,
    /// Its name, if there is a vocabulary.
    pub name: Option<String>,
    /// The number of its examples.
    pub examples: u32,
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
    /// A few queries that many examples share.
    pub common_queries: Vec<String>,
    /// Whether an encoder reads its texts.
    pub has_encoder: bool,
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
    /// Made at the first search, since a server that only predicts never needs it.
    completer: OnceLock<Completer<'static>>,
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
            common_queries: model.common_queries().to_vec(),
            has_encoder: model.has_encoder(),
            columns: summary.columns,
            vocabulary: summary.vocabulary,
        };
        Ok(Self {
            model: Box::leak(model.into()),
            description,
            dropped,
            selection,
            labellers: Spares::default(),
            completer: OnceLock::new(),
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

    fn naming(&self, language: Option<&str>) -> Result<Naming<'static>> {
        Ok(Naming::new(self.model.labels(), language.or(self.description.language.as_deref()))?)
    }

    fn completer(&self) -> &Completer<'static> {
        self.completer.get_or_init(|| Completer::new(self.model.labels()))
    }

    /// Up to `limit` labels whose names hold what was typed, the closest first.
    pub fn complete(&self, typed: &str, limit: usize, language: Option<&str>) -> Result<Vec<FoundLabel>> {
        let naming = self.naming(language)?;
        let labels = self.model.labels();
        let describe = |label: u32| {
            let key = labels.keys.get(label as usize);
            FoundLabel {
                label: key.into(),
                name: naming.name(label, key).map(String::from),
                examples: labels.examples_of(label),
            }
        };
        Ok(self.completer().complete(typed, limit).into_iter().map(describe).collect())
    }

    /// The label that has this key or name, or else the only one whose name differs just in spelling.
    fn label_meant(&self, binding: &Binding, typed: &str) -> Result<u32> {
        find_label(self.model, binding, typed).or_else(|error| self.completer().only(typed).ok_or(error))
    }

    /// Labels the request's items on the calling thread, and returns them in its order.
    pub fn label(&self, request: &Request) -> Result<Vec<ItemAnswer>> {
        let selection = self.select(request)?;
        let naming = &self.naming(request.language.as_deref())?;
        let items = from_records(&request.records, self.model.score_files())?;
        let binding = self.model.bind(&items)?;
        let meant = request.about.iter().map(|typed| self.label_meant(&binding, typed));
        let about: Vec<u32> = meant.collect::<Result<_>>()?;
        let rows: Vec<u32> = (0..items.len() as u32).collect();
        let label_all = |labeller: &mut Labeller<'static>| {
            let labelled = labeller.label(&binding, &rows, &selection);
            let scored = |label: &Entry| ScoredLabel {
                label: binding.key(label.id).into(),
                name: naming.name(label.id, binding.key(label.id)).map(String::from),
                notation: naming.notation(label.id).map(String::from),
                score: label.value,
            };
            let wording = Wording { naming, roles: self.model.roles() };
            let mut explain = |row: u32, label: Option<u32>| {
                labeller.explain(&binding, row, &selection, label, RUNNERS_UP, wording)
            };
            let answer = |(&row, labels): (&u32, &[Entry])| ItemAnswer {
                labels: labels.iter().map(scored).collect(),
                explanations: request.explain.then(|| explain(row, None)),
                recognised: request.explain.then(|| self.model.recognise(&binding, row)),
                about: about.iter().flat_map(|&label| explain(row, Some(label))).collect(),
            };
            rows.iter().zip(labelled.labels.iter()).map(answer).collect()
        };
        Ok(self.labellers.with(|| self.model.labeller(), label_all))
    }
}
