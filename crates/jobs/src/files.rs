//! The groups of tables that several jobs take.

use crate::error::{Error, Result};
use labelprune_core::items::Items;
use labelprune_core::model::Model;
use labelprune_core::{Input, Message, message};
use labelprune_io::Location;
use labelprune_io::items::ItemFiles;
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
    /// Each example's labels.
    pub labels: Location,
    /// Each label's parents, which are added to the known labels.
    pub parents: Option<Location>,
}

impl LabelFiles {
    pub(crate) fn locations(&self) -> impl Iterator<Item = &Location> {
        std::iter::once(&self.labels).chain(&self.parents)
    }

    pub(crate) fn item_files(&self) -> ItemFiles<'_> {
        ItemFiles { labels: Some(&self.labels), parents: self.parents.as_ref(), ..ItemFiles::default() }
    }
}

/// What is known about the items.
#[derive(Clone, Default)]
pub struct InputFiles {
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
        self.graph.iter().chain(&self.texts).chain(&self.features).chain(&self.scores)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.locations().next().is_none()
    }

    /// Checks that some input is given for `model` to label.
    pub(crate) fn require(&self, model: &Model) -> Result<()> {
        if self.is_empty() {
            let inputs = Message::inputs(model.inputs(), "or");
            return Err(Error::call(message!["there is nothing to label: give ", inputs]));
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

    pub(crate) fn item_files(&self) -> ItemFiles<'_> {
        ItemFiles {
            graph: self.graph.as_ref(),
            texts: self.texts.as_ref(),
            features: self.features.as_ref(),
            scores: &self.scores,
            ..ItemFiles::default()
        }
    }
}
