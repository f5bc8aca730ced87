//! Shows what a model learned and how good it is.

use crate::error::Result;
use crate::tables::{self, verdict_columns};
use crate::{model_file, text};
use labelprune_core::labels::Naming;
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
    /// The language to show names in, if not the model's.
    pub language: Option<String>,
}

/// A rule that substitution learned, with its labels' names if there is a vocabulary.
#[derive(Serialize)]
pub struct Substitution {
    /// The rule.
    #[serde(flatten)]
    pub rule: Implication,
    /// The name of its first label.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from_name: Option<String>,
    /// The name of the label that it implies.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to_name: Option<String>,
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
    pub substitutions: Vec<Substitution>,
    /// A few queries that many examples share.
    pub common_queries: Vec<String>,
}

impl Inspect {
    /// Runs the job.
    pub fn run(&self) -> Result<Inspected> {
        let model = model_file::open(&self.model)?;
        let naming = &Naming::new(model.labels(), self.language.as_deref())?;
        let columns = verdict_columns(model.rule(), naming.has_names());
        let mut table = tables::begin(self.verdicts.as_ref(), columns, &[&self.model])?;
        if let Some(table) = &mut table {
            tables::write_verdicts(table, &model.verdicts(), Some(naming))?;
        }
        tables::commit(table)?;
        let mut summary = model.summary();
        if let Some(vocabulary) = &mut summary.vocabulary {
            vocabulary.language = naming.language().map(String::from);
        }
        let name = |key: &str| naming.name_of_key(key).map(String::from);
        let named =
            |rule: Implication| Substitution { from_name: name(&rule.from), to_name: name(&rule.to), rule };
        Ok(Inspected {
            summary,
            settings: model.settings().clone(),
            substitutions: model.substitutions(SUBSTITUTIONS).into_iter().map(named).collect(),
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
        for Substitution { rule, from_name, to_name } in &self.substitutions {
            let from = text::printable(from_name.as_ref().unwrap_or(&rule.from));
            let to = text::printable(to_name.as_ref().unwrap_or(&rule.to));
            writeln!(out, "  {from} → {to} ({} of {} examples)", rule.together, rule.examples)?;
        }
        Ok(())
    }
}
