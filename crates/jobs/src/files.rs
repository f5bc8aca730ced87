//! The groups of tables that several jobs take.

use crate::error::{Error, Result};
use labelprune_core::items::Items;
use labelprune_core::model::Model;
use labelprune_core::{Input, Message, message};
use labelprune_io::Location;
use labelprune_io::items::ItemFiles;
use labelprune_io::one_table::{RoleChoices, TableFile, TableUse};
use std::path::Path;

/// The paths of a job's inputs, which no output may replace.
pub(crate) fn input_paths<'a>(locations: impl IntoIterator<Item = &'a Location>) -> Result<Vec<&'a Path>> {
    let locations: Vec<_> = locations.into_iter().collect();
    if locations.iter().filter(|location| location.is_standard()).count() > 1 {
        return Err(Error::call("only one input can be standard input"));
    }
    Ok(locations.into_iter().map(|location| location.path.as_path()).collect())
}

/// The known labels.
#[derive(Clone)]
pub struct LabelFiles {
    /// Each example's labels: a long table, or else one table.
    pub labels: Location,
    /// If that is one table, with a row for each item, the user's word on its columns.
    pub one_table: Option<RoleChoices>,
    /// Each label's parents, which are added to the known labels.
    pub parents: Option<Location>,
}

impl LabelFiles {
    pub(crate) fn locations(&self) -> impl Iterator<Item = &Location> {
        std::iter::once(&self.labels).chain(&self.parents)
    }

    /// The files that give the known labels alone.
    pub(crate) fn item_files(&self) -> ItemFiles<'_> {
        self.join(ItemFiles::default(), TableUse::Judge)
    }

    /// The files that give the known labels and the inputs, those in one table included.
    pub(crate) fn item_files_with<'a>(&'a self, inputs: &'a InputFiles) -> ItemFiles<'a> {
        self.join(inputs.item_files(), TableUse::Learn)
    }

    fn join<'a>(
        &'a self,
        others: ItemFiles<'a>,
        purpose: fn(&'a RoleChoices) -> TableUse<'a>,
    ) -> ItemFiles<'a> {
        let table = self
            .one_table
            .as_ref()
            .map(|choices| TableFile { location: &self.labels, purpose: purpose(choices) });
        ItemFiles {
            table,
            labels: table.is_none().then_some(&self.labels),
            parents: self.parents.as_ref(),
            ..others
        }
    }
}

/// What is known about the items.
#[derive(Clone, Default)]
pub struct InputFiles {
    /// One table of items, for a fitted model to label.
    pub table: Option<Location>,
    /// The click graph.
    pub graph: Option<Location>,
    /// The items' texts.
    pub texts: Option<Location>,
    /// The items' features.
    pub features: Option<Location>,
    /// The predictions of each outside classifier.
    pub scores: Vec<Location>,
}

impl InputFiles {
    pub(crate) fn locations(&self) -> impl Iterator<Item = &Location> {
        self.table.iter().chain(&self.graph).chain(&self.texts).chain(&self.features).chain(&self.scores)
    }

    /// Whether none is given.
    pub fn is_empty(&self) -> bool {
        self.locations().next().is_none()
    }

    /// Checks that some input is given for `model` to label.
    pub(crate) fn require(&self, model: &Model) -> Result<()> {
        if self.is_empty() {
            let inputs = Message::inputs(model.inputs(), "or");
            return Err(Error::call(message!["there is nothing to label: give ", inputs, ", or one table"]));
        }
        Ok(())
    }

    /// Checks that the files of scores, read into `items`, are not clearly out of the order of training.
    pub(crate) fn check_score_order(&self, model: &Model, items: &Items) -> Result<()> {
        let Some(order) = model.right_score_order(items) else { return Ok(()) };
        let named = |&file: &usize| format!("{} (now number {})", self.scores[file], file + 1);
        let files: Vec<_> = order.iter().map(named).collect();
        let remedy = format!(" are not in the order of training; give them as {}", files.join(", "));
        Err(labelprune_core::Error::Data(message!["the files of ", Input::Scores, remedy]).into())
    }

    /// The files as `model` reads them.
    pub(crate) fn item_files_for<'a>(&'a self, model: &'a Model) -> ItemFiles<'a> {
        let purpose = TableUse::Label(model.roles());
        ItemFiles {
            table: self.table.as_ref().map(|location| TableFile { location, purpose }),
            ..self.item_files()
        }
    }

    fn item_files(&self) -> ItemFiles<'_> {
        ItemFiles {
            graph: self.graph.as_ref(),
            texts: self.texts.as_ref(),
            features: self.features.as_ref(),
            scores: &self.scores,
            ..ItemFiles::default()
        }
    }
}
