//! Labels items with a fitted model.

use crate::error::Result;
use crate::files::{InputFiles, input_paths};
use crate::options::CutOptions;
use crate::tables::{self, PREDICTIONS};
use crate::{model_file, text};
use labelprune_core::model::{Emitted, Model};
use labelprune_io::items::ItemFiles;
use labelprune_io::{Location, Reader};
use serde::Serialize;
use std::fmt;
use std::path::Path;

/// A model, or where to find it.
#[derive(Clone, Copy)]
pub enum ModelRef<'a> {
    /// A model's file.
    Saved(&'a Path),
    /// A model that the caller holds.
    Open(&'a Model),
}

/// The settings of the job.
pub struct Predict<'a> {
    /// The model.
    pub model: ModelRef<'a>,
    /// The only items to label, if not all those of the inputs.
    pub items: Option<Location>,
    /// The inputs.
    pub inputs: InputFiles,
    /// Which labels to emit.
    pub cut: CutOptions,
    /// Where the predictions go, if anywhere.
    pub output: Option<Location>,
}

/// The summary of [`Predict`] and of [`Propagate`](crate::propagate::Propagate).
#[derive(Serialize)]
pub struct Predicted(pub Emitted);

impl Predict<'_> {
    /// Runs the job.
    pub fn run(&self, reader: Reader) -> Result<Predicted> {
        let cut = self.cut.check()?;
        let mut paths = input_paths(self.inputs.locations().chain(&self.items).chain(&self.cut.drop))?;
        if let ModelRef::Saved(path) = self.model {
            paths.push(path);
        }
        let mut table = tables::begin(self.output.as_ref(), PREDICTIONS, &paths)?;
        let model = match self.model {
            ModelRef::Saved(path) => &model_file::open(path)?,
            ModelRef::Open(model) => model,
        };
        self.inputs.require(model)?;
        let selection = model.select(cut, &self.cut.read_dropped(reader)?)?;

        let dataset = ItemFiles { list: self.items.as_ref(), ..self.inputs.item_files() }.read(reader)?;
        let items = dataset.items;
        self.inputs.check_score_order(model, &items)?;
        let rows = dataset.listed.unwrap_or_else(|| (0..items.len() as u32).collect());
        let emitted =
            tables::write_predictions(table.as_mut(), model, &selection, &items, &rows, reader.watch)?;
        tables::commit(table)?;
        Ok(Predicted(emitted))
    }
}

impl fmt::Display for Predicted {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        text::write_emitted(out, &self.0)
    }
}
