//! Shows what a model learned and how good it is.

use crate::error::Result;
use crate::tables::{self, verdict_columns};
use crate::{model_file, text};
use labelprune_core::model::{Implication, Settings, Summary};
use labelprune_io::Location;
use serde::Serialize;
use std::fmt;
use std::path::PathBuf;

/// The substitutions to show, which fit on a screen with the summary.
const SUBSTITUTIONS: usize = 20;

/// The settings of the job.
pub struct Inspect {
    /// The model's file.
    pub model: PathBuf,
    /// Where the verdicts go, if anywhere.
    pub verdicts: Option<Location>,
}

/// The summary of [`Inspect`].
#[derive(Serialize)]
pub struct Inspected {
    /// What fitting found.
    #[serde(flatten)]
    pub summary: Summary,
    /// The settings of the fit.
    pub settings: Settings,
    /// The strongest rules that substitution learned.
    pub substitutions: Vec<Implication>,
    /// A few queries that many examples share.
    pub common_queries: Vec<String>,
}

impl Inspect {
    /// Runs the job.
    pub fn run(&self) -> Result<Inspected> {
        let model = model_file::open(&self.model)?;
        let columns = verdict_columns(model.rule());
        let mut table = tables::begin(self.verdicts.as_ref(), columns, &[&self.model])?;
        if let Some(table) = &mut table {
            tables::write_verdicts(table, &model.verdicts())?;
        }
        tables::commit(table)?;
        Ok(Inspected {
            summary: model.summary(),
            settings: model.settings().clone(),
            substitutions: model.substitutions(SUBSTITUTIONS),
            common_queries: model.common_queries().to_vec(),
        })
    }
}

impl fmt::Display for Inspected {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        text::write_summary(out, &self.summary)?;
        if !self.common_queries.is_empty() {
            writeln!(out, "\nThe commonest queries: {}.", text::printable(&self.common_queries.join("; ")))?;
        }
        if !self.substitutions.is_empty() {
            writeln!(out, "\nThe strongest substitutions:")?;
        }
        for rule in &self.substitutions {
            let from = text::printable(&rule.from);
            let to = text::printable(&rule.to);
            writeln!(out, "  {from} → {to} ({} of {} examples)", rule.together, rule.examples)?;
        }
        Ok(())
    }
}
