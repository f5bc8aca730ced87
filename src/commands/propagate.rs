//! `labelprune propagate`

use super::predict::Predicted;
use crate::Result;
use crate::options::{Fit, Inputs, Known, Travel, paths};
use crate::tables::{self, PREDICTIONS};
use clap::Args;
use labelprune_core::model::Model;
use labelprune_core::rules::RuleKind;
use labelprune_core::sources::SourceKind;
use labelprune_io::{Place, Reader};

/// Spread labels over a click graph to the items that have none
#[derive(Args)]
#[command(
    after_help = "Example:\n  labelprune propagate --labels labels.tsv --graph edges.tsv --top 5 -o spread.tsv"
)]
pub struct Propagate {
    /// The known labels.
    #[command(flatten)]
    pub known: Known,
    /// The click graph: query, item and optionally weight
    #[arg(long, value_name = "FILE")]
    pub graph: Place,
    /// Labels kept for each item; 0 keeps all [default: 10, or all with --union]
    #[arg(long, value_name = "K")]
    pub top: Option<usize>,
    /// How labels travel.
    #[command(flatten)]
    pub travel: Travel,
    /// Where to write the scores [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<Place>,
}

impl Propagate {
    /// Runs the job, and writes the table to `table`, if any.
    pub fn run(&self, reader: Reader, table: Option<Place>) -> Result<Predicted> {
        let (rule, sources) = (Some(RuleKind::None), vec![SourceKind::Graph]);
        let settings =
            Fit { rule, sources, candidates: self.top, travel: self.travel.clone(), ..Fit::default() }
                .settings(None)?;
        let mut table = tables::begin(table, PREDICTIONS, &paths(self.known.places().chain([&self.graph]))?)?;
        let (examples, items) = self.known.load(
            &Inputs { graph: Some(self.graph.clone()), ..Inputs::default() },
            &Fit::default(),
            reader,
        )?;
        let model = Model::fit(&items, &examples, &[], &settings, reader.watch)?;
        let others: Vec<u32> = (examples.len() as u32..items.len() as u32).collect();
        let emitted = tables::write_predictions(
            table.as_mut(),
            &model,
            &model.select(None, &[])?,
            (&items, &others),
            reader.watch,
        )?;
        tables::commit(table)?;
        Ok(Predicted(emitted))
    }
}
