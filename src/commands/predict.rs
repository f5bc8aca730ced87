//! `labelprune predict`

use crate::options::{Cutting, Inputs, paths};
use crate::tables::{self, PREDICTIONS};
use crate::{Result, text};
use clap::Args;
use labelprune_core::model::{Emitted, Model};
use labelprune_io::{Loader, Place, Reader, TableWriter};
use serde::Serialize;
use std::fmt;
use std::path::PathBuf;

/// Label items with a saved model
#[derive(Args)]
#[command(
    after_help = "Example:\n  labelprune predict model.lp --graph edges.tsv --gamma 0.5 -o predictions.tsv"
)]
pub struct Predict {
    /// The model, from train or tag
    pub model: PathBuf,
    /// Where to write the predictions [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<Place>,
    /// What to label, and how.
    #[command(flatten)]
    pub labelling: Labelling,
}

/// What `predict` takes beside its model.
#[derive(Args)]
pub struct Labelling {
    /// Label only these items: one a line, or a table with an item column
    #[arg(long, value_name = "FILE")]
    pub items: Option<Place>,
    /// The inputs.
    #[command(flatten)]
    pub inputs: Inputs,
    /// Which labels to emit.
    #[command(flatten)]
    pub cutting: Cutting,
}

/// The summary of `predict` and `propagate`.
#[derive(Serialize)]
pub struct Predicted(pub Emitted);

impl Predict {
    /// Runs the job, and writes the table to `table`, if any.
    pub fn run(&self, reader: Reader, table: Option<Place>) -> Result<Predicted> {
        let Labelling { items, inputs, cutting } = &self.labelling;
        let mut inputs = paths(inputs.places().chain(items).chain(&cutting.drop))?;
        inputs.push(&self.model);
        let table = tables::begin(table, PREDICTIONS, &inputs)?;
        self.labelling.run(&tables::open_model(&self.model)?, reader, table)
    }
}

impl Labelling {
    /// Labels the items by `model`, and completes `table`, if any.
    pub fn run(&self, model: &Model, reader: Reader, mut table: Option<TableWriter>) -> Result<Predicted> {
        self.inputs.require(model)?;
        let selection = model.select(self.cutting.cut()?, &self.cutting.dropped(reader)?)?;

        let mut loader = Loader::new(reader);
        let listed = self.items.as_ref().map(|place| loader.list(place)).transpose()?;
        let items = self.inputs.load(loader)?;
        let rows = listed.unwrap_or_else(|| (0..items.len() as u32).collect());
        let emitted =
            tables::write_predictions(table.as_mut(), model, &selection, (&items, &rows), reader.watch)?;
        tables::commit(table)?;
        Ok(Predicted(emitted))
    }
}

impl fmt::Display for Predicted {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        text::write_emitted(out, &self.0)
    }
}
