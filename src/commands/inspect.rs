//! `labelprune inspect`

use crate::tables::{self, verdict_columns};
use crate::{Result, text};
use clap::Args;
use labelprune_core::model::{Implication, Settings, Summary};
use labelprune_io::Place;
use serde::Serialize;
use std::fmt;
use std::path::PathBuf;

/// Show what a model learned and how good it is
#[derive(Args)]
#[command(after_help = "Example:\n  labelprune inspect model.lp --labels")]
pub struct Inspect {
    /// The model, from train or tag
    pub model: PathBuf,
    /// Write the verdicts table: each label's held-out record, most harmful first
    #[arg(long)]
    pub labels: bool,
    /// Where to write that table [default: standard output]
    #[arg(short, long, value_name = "FILE", requires = "labels")]
    pub output: Option<Place>,
}

/// The summary of `inspect`.
#[derive(Serialize)]
pub struct Inspected {
    /// What fitting found.
    #[serde(flatten)]
    pub summary: Summary,
    /// The settings of the fit.
    pub settings: Settings,
    /// The strongest rules that substitution learned.
    pub substitutions: Vec<Implication>,
}

impl Inspect {
    /// Runs the job, and writes the verdicts to `table`, if any.
    pub fn run(&self, table: Option<Place>) -> Result<Inspected> {
        let model = tables::open_model(&self.model)?;
        let mut table = tables::begin(table, verdict_columns(model.rule()), &[&self.model])?;
        table.as_mut().map_or(Ok(()), |table| tables::write_verdicts(table, &model.verdicts()))?;
        tables::commit(table)?;
        let substitutions = model.substitutions(20);
        Ok(Inspected { summary: model.summary(), settings: model.settings().clone(), substitutions })
    }
}

impl fmt::Display for Inspected {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        text::write_summary(out, &self.summary)?;
        if !self.substitutions.is_empty() {
            writeln!(out, "\nThe strongest substitutions:")?;
        }
        self.substitutions.iter().try_for_each(|rule| {
            let (from, to) = (text::printable(&rule.from), text::printable(&rule.to));
            writeln!(out, "  {from} → {to} ({} of {} examples)", rule.together, rule.examples)
        })
    }
}
