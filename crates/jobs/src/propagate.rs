//! Spreads labels over a click graph to the items that have none.

use crate::error::Result;
use crate::files::{InputFiles, LabelFiles};
use crate::options::{FitOptions, PropagationOptions};
use crate::predict::Predicted;
use crate::tables::{self, PREDICTIONS};
use crate::train::Training;
use labelprune_core::rules::RuleKind;
use labelprune_core::sources::SourceKind;
use labelprune_io::{Location, Reader};

/// The settings of the job.
pub struct Propagate {
    /// The known labels.
    pub labels: LabelFiles,
    /// The click graph.
    pub graph: Location,
    /// Labels kept for each item; 0 keeps all.
    pub top: Option<usize>,
    /// How labels spread.
    pub propagation: PropagationOptions,
    /// Where the scores go, if anywhere.
    pub output: Option<Location>,
}

impl Propagate {
    /// Propagation is a model of the graph alone, with no rule.
    fn training(&self) -> Training {
        let inputs = InputFiles { graph: Some(self.graph.clone()), ..InputFiles::default() };
        let fit = FitOptions {
            rule: Some(RuleKind::None),
            sources: vec![SourceKind::Graph],
            candidates: self.top,
            propagation: self.propagation,
            ..FitOptions::default()
        };
        Training { fit, ..Training::new(self.labels.clone(), inputs) }
    }

    /// Runs the job.
    pub fn run(&self, reader: Reader) -> Result<Predicted> {
        let training = self.training();
        let training = training.check()?;
        let mut table = tables::begin(self.output.as_ref(), PREDICTIONS, &training.input_paths)?;
        let (model, dataset) = training.fit(reader)?;
        let selection = model.select(None, &[])?;
        let others = dataset.others();
        let emitted = tables::write_predictions(
            table.as_mut(),
            &model,
            &selection,
            &dataset.items,
            &others,
            reader.watch,
        )?;
        tables::commit(table)?;
        Ok(Predicted(emitted))
    }
}
