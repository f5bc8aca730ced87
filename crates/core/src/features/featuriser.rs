//! What a model knows of its inputs.

use super::vectoriser::Vectoriser;
use crate::items::Items;
use crate::store::Names;
use crate::{Error, Input, Message, Result, Watch, message};
use serde::{Deserialize, Serialize};

/// The ids and weights of words, queries and features. It is fitted without the examples' labels,
/// so all folds share it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Featuriser {
    /// The inputs that were learned from.
    pub inputs: Vec<Input>,
    /// The queries of the training graph.
    pub queries: Names,
    /// What makes vectors, if a source reads them.
    pub vectoriser: Option<Vectoriser>,
    /// The number of files of outside scores.
    pub score_files: usize,
}

impl Featuriser {
    /// Learns from the first `examples` of `items`, for sources that read `inputs`, and vectors or not.
    pub fn fit(
        items: &Items,
        examples: usize,
        inputs: Vec<Input>,
        makes_vectors: bool,
        watch: &dyn Watch,
    ) -> Result<Self> {
        Ok(Self {
            inputs,
            queries: items.graph.as_ref().map(|graph| graph.queries.clone()).unwrap_or_default(),
            vectoriser: makes_vectors.then(|| Vectoriser::fit(items, examples, watch)).transpose()?,
            score_files: items.scores.len(),
        })
    }

    /// Whether a value read from a file names only queries that it has.
    pub fn is_valid(&self) -> bool {
        self.vectoriser.as_ref().is_none_or(|vectoriser| vectoriser.queries().len() == self.queries.len())
    }

    /// Checks that `items` have inputs like those in training.
    pub fn check(&self, items: &Items) -> Result<()> {
        if !self.inputs.iter().any(|&input| items.has(input)) && !items.is_empty() {
            let inputs = Message::inputs(&self.inputs, "and");
            return Err(Error::Settings(message![
                "the model was trained on ",
                inputs,
                "; give one of those"
            ]));
        }
        if items.has(Input::Scores) && items.scores.len() != self.score_files {
            return Err(Error::Settings(message![
                format!("the model was trained on {} files of ", self.score_files),
                Input::Scores,
                "; give as many, in the same order, or none"
            ]));
        }
        Ok(())
    }
}
