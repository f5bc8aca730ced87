//! Spreads labels over a click graph to the items that have none.

use crate::error::Result;
use crate::files::{InputFiles, LabelFiles};
use crate::options::{FitOptions, PropagationOptions};
use crate::predictions::{self, Outlets, PredictionTable};
use crate::tables;
use crate::text;
use crate::train::{Purpose, Training};
use labelprune_core::labels::Naming;
use labelprune_core::model::Emitted;
use labelprune_core::rules::RuleKind;
use labelprune_core::sources::SourceKind;
use labelprune_io::{Location, Reader};
use serde::Serialize;
use std::fmt;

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
    pub fn run(&self, reader: Reader) -> Result<Propagated> {
        let training = self.training();
        let training = training.check(Purpose::TheOthers)?;
        let mut table = self
            .output
            .as_ref()
            .map(|output| PredictionTable::create(output, false, None, &training.input_paths))
            .transpose()?;
        let (new, dataset) = training.fit(reader)?;
        let model = new.assess(None).model;
        let selection = model.own_selection();
        let others = dataset.others();
        let emitted = predictions::write(
            Outlets { tables: table.iter_mut().collect(), ..Outlets::default() },
            &model,
            &Naming::own(model.labels()),
            &selection,
            &dataset.items,
            &others,
            reader.watch,
        )?;
        tables::commit(table.map(|table| table.writer))?;
        Ok(Propagated(emitted))
    }
}

/// The summary of [`Propagate`].
#[derive(Serialize)]
pub struct Propagated(pub Emitted);

impl fmt::Display for Propagated {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        text::write_emitted(out, &self.0)
    }
}
