//! Reads a job's tables, from files or from memory, in the one order that gives items their rows.

use super::builder::Role;
use super::dataset::Dataset;
use super::feedback::note_unknown_items;
use super::joining::{check_label_features, check_validation, require_listed_label, require_shared_label};
use super::reading::Reading;
use super::vocabulary;
use crate::error::{Result, shown};
use crate::location::Location;
use crate::one_table::{OneTable, TableFile, TableUse};
use crate::reader::Reader;
use labelprune_core::Argument::Setting;
use labelprune_core::roles::{self, ColumnRole};
use labelprune_core::{Input, Message, message};

/// The tables that describe some items. Any may be left out.
///
/// Items take their rows in the order of these fields, so the examples are the first.
#[derive(Default)]
pub struct ItemFiles<'a> {
    /// One table of items, with their known labels, their inputs or both.
    pub table: Option<TableFile<'a>>,
    /// The known labels, if no table holds them. In some formats the file holds texts or features too.
    pub labels: Option<&'a Location>,
    /// Whether the known labels are enough to go by, with no input.
    pub labels_suffice: bool,
    /// Reviewers' decisions, the latest last.
    pub feedback: &'a [Location],
    /// The labels of further items, to choose the cut on.
    pub validation: Option<&'a Location>,
    /// A list of items.
    pub list: Option<&'a Location>,
    /// The predictions of each outside classifier, as an input.
    pub scores: &'a [Location],
    /// Predictions to judge by the known labels.
    pub judged: Vec<&'a Location>,
    /// Predictions for any items.
    pub unjudged: Option<&'a Location>,
    /// Pairs of an item and a label that do not count among predictions.
    pub excluded: Option<&'a Location>,
    /// The labels of another set of items, such as a training set.
    pub train_labels: Option<&'a Location>,
    /// Each label's parents, which are added to all known labels.
    pub parents: Option<&'a Location>,
    /// The items' features.
    pub features: Option<&'a Location>,
    /// The labels' vectors, in the space of the items' dense features.
    pub label_features: Option<&'a Location>,
    /// The items' texts.
    pub texts: Option<&'a Location>,
    /// The click graph.
    pub graph: Option<&'a Location>,
    /// The vocabulary.
    pub names: Option<&'a Location>,
}

impl ItemFiles<'_> {
    /// Reads all the tables, and checks that they join.
    pub fn read(&self, reader: Reader) -> Result<Dataset> {
        let mut reading = Reading::new(reader);
        let mut table = self.table.map(|file| OneTable::read(file, reader)).transpose()?;
        if let Some((file, table)) = self.table.zip(table.as_ref()) {
            self.check_roles(file, table)?;
            reading.table_labels(file, table)?;
        }
        if let Some(location) = self.labels {
            reading.labels(location)?;
        }
        let wholly_labelled = reading.builder.names().len();
        reading.feedback(self.feedback)?;
        if let Some(location) = self.validation {
            reading.validation(location)?;
        }
        if let Some(location) = self.list {
            reading.unjoined(location, Role::List)?;
        }
        if let Some(table) = &mut table {
            reading.table_items(table)?;
        }
        for (number, location) in self.scores.iter().enumerate() {
            reading.joined(location, Role::Scores(number))?;
        }
        for (number, location) in self.judged.iter().enumerate() {
            reading.judged(location, number)?;
        }
        if let Some(location) = self.unjudged {
            reading.unjoined(location, Role::Unjudged)?;
        }
        if let Some(location) = self.excluded {
            reading.table(location, Role::Excluded, 0)?;
        }
        if let Some(location) = self.train_labels {
            reading.table(location, Role::TrainLabels, 0)?;
        }
        if let Some(location) = self.parents {
            reading.table(location, Role::Parents, 0)?;
        }
        if let Some(location) = self.features {
            reading.features(location)?;
        }
        if let Some(location) = self.texts {
            reading.texts(location)?;
        }
        if let Some(location) = self.graph {
            reading.joined(location, Role::Graph)?;
        }
        if let Some(table) = &table {
            reading.table_inputs(table)?;
        }
        if let Some(location) = self.label_features {
            reading.table(location, Role::LabelFeatures, 0)?;
        }
        if let Some(location) = self.names {
            reading.builder.add_vocabulary(vocabulary::read(location, reader)?);
        }
        let is_by_row = reading.goes_by_row();
        let mut dataset = reading.builder.finish();
        dataset.examples.roles = table.as_ref().map(|table| table.roles.clone());
        let partly_labelled = dataset.examples.len().saturating_sub(wholly_labelled);
        dataset.examples.feedback.partly_labelled = partly_labelled;
        dataset.examples.feedback.rejected.is_by_row = is_by_row;
        dataset.table = table;
        if let Some(location) = self.feedback.last() {
            note_unknown_items(location, &dataset, reader);
        }
        self.check(&dataset)?;
        Ok(dataset)
    }

    /// Checks that one table and the other inputs give something to go by, and no input twice.
    fn check_roles(&self, file: TableFile, table: &OneTable) -> Result<()> {
        if let Some(vectors) =
            table.roles.with(roles::Role::Vector).next().filter(|_| self.features.is_some())
        {
            let found = format!("its column {} holds vectors, so it takes no ", shown(&vectors.name));
            return Err(file.location.problem(message![found, Input::Features]));
        }
        let has_others =
            [self.graph, self.texts, self.features, self.scores.first()].iter().any(Option::is_some);
        let needs_inputs = !matches!(file.purpose, TableUse::Judge(_)) && table.frame.rows > 0;
        if needs_inputs && !self.labels_suffice && !has_others && table.roles.inputs().next().is_none() {
            let why =
                |column: &ColumnRole| Some(format!("{} ({})", shown(&column.name), column.reason.as_ref()?));
            let unused: Vec<String> = table.roles.0.iter().filter_map(why).collect();
            let inputs = Message::inputs(&Input::ALL, "or");
            let problem = match unused.is_empty() {
                true => message!["it has no column to go by; add one, or give ", inputs],
                false => message![
                    format!("it has no column to go by, only {}; name one with ", unused.join(", ")),
                    Setting("use")
                ],
            };
            return Err(file.location.problem(problem));
        }
        Ok(())
    }

    fn check(&self, dataset: &Dataset) -> Result<()> {
        if let Some(location) = self.labels.or(self.table.map(|table| table.location)) {
            let scores = dataset.items.scores.iter().map(|scores| &scores.ranked);
            for predictions in scores.chain(&dataset.judged).chain(&dataset.unjudged) {
                require_shared_label(location, &dataset.examples, predictions)?;
            }
        }
        if let Some(location) = self.validation {
            check_validation(location, &dataset.examples, &dataset.items)?;
        }
        if let Some(location) = self.label_features {
            check_label_features(location, &dataset.examples, &dataset.items)?;
        }
        if let Some(location) = self.names {
            require_listed_label(location, &dataset.examples)?;
        }
        Ok(())
    }
}
