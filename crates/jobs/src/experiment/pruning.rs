//! Repeats the paper's experiment on the user's data.

use super::outputs::Outputs;
use crate::error::Result;
use crate::files::{LabelFiles, input_paths};
use crate::tables;
use labelprune_core::rules::cut::check_gamma;
use labelprune_io::Column::{Count, Number, Text};
use labelprune_io::items::ItemFiles;
use labelprune_io::{Cell, Column, Encoded, Location, Reader};
use labelprune_report::figures;
use labelprune_theory::experiment::{self, Labelling, Outcome};
use serde::Serialize;
use std::fmt;
use std::path::PathBuf;

/// The gammas that are tried unless others are given.
const GAMMAS: [f64; 10] = [0.01, 0.02, 0.03, 0.04, 0.05, 0.06, 0.07, 0.08, 0.09, 0.1];

const COLUMNS: &[Column] = &[
    Text("labelling"),
    Number("gamma"),
    Number("exponent"),
    Count("pruned"),
    Number("oracle_loss"),
    Number("pruning"),
    Number("no_pruning"),
    Number("random"),
    Number("silence"),
];

/// The settings of the experiment.
pub struct Pruning {
    /// The known labels. With parents, the experiment runs both without and with them.
    pub labels: LabelFiles,
    /// The click graph.
    pub graph: Location,
    /// The gammas to try; if there are none, the hundredths up to 0.1.
    pub gammas: Vec<f64>,
    /// Fixes every random choice.
    pub seed: u64,
    /// The folder for the table and the figure.
    pub folder: PathBuf,
}

/// The summary of [`Pruning`].
#[derive(Serialize)]
pub struct PruningResults {
    /// The results of each of the paper's ways to spread labels.
    pub labellings: Vec<Labelling>,
}

fn push_labelling(labelling: &Labelling, rows: &mut Encoded) {
    let number = |value: f64| Cell::Number(value as f32);
    for outcome in &labelling.outcomes {
        rows.push(&[
            Cell::Text(labelling.name),
            number(outcome.gamma),
            labelling.exponent.map_or(Cell::Missing, number),
            Cell::Count(outcome.pruned as u64),
            number(outcome.oracle_loss),
            number(outcome.pruning),
            number(outcome.no_pruning),
            number(outcome.random),
            number(outcome.silence),
        ]);
    }
}

impl Pruning {
    /// The gammas in rising order, each once.
    fn check_gammas(&self) -> Result<Vec<f64>> {
        let mut gammas = if self.gammas.is_empty() { GAMMAS.to_vec() } else { self.gammas.clone() };
        for &gamma in &gammas {
            check_gamma(gamma)?;
        }
        gammas.sort_by(f64::total_cmp);
        gammas.dedup();
        Ok(gammas)
    }

    /// Runs the job.
    pub fn run(&self, reader: Reader) -> Result<PruningResults> {
        let gammas = self.check_gammas()?;
        let inputs = input_paths(self.labels.locations().chain([&self.graph]))?;
        let mut outputs = Outputs::begin(&self.folder, "pruning", COLUMNS, &inputs)?;

        let dataset = ItemFiles { graph: Some(&self.graph), ..self.labels.item_files() }.read(reader)?;
        let edges = dataset.items.graph.map(|graph| graph.edges).unwrap_or_default();
        let truth = dataset.examples.truth.without_parents.as_ref().unwrap_or(&dataset.examples.truth.labels);
        let with_parents = self.labels.parents.is_some().then_some(&dataset.examples.truth.labels);
        let labellings = experiment::run(&edges, truth, with_parents, &gammas, self.seed, reader.watch)?;

        tables::write_rows(&mut outputs.table, labellings.len(), |index, rows| {
            push_labelling(&labellings[index], rows)
        })?;
        outputs.commit(&figures::pruning(&labellings))?;
        Ok(PruningResults { labellings })
    }
}

impl fmt::Display for PruningResults {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "The oracle's loss ÷ each method's, from the lowest gamma to the highest:\n")?;
        writeln!(out, "     r{}", Outcome::METHODS.map(|name| format!("{name:>14}")).concat())?;
        for Labelling { name, exponent, outcomes, .. } in &self.labellings {
            let exponent = exponent.map_or("-".into(), |exponent| format!("{exponent:.2}"));
            write!(out, "{name} {exponent:>4}")?;
            let lowest = outcomes.first().map(Outcome::ratios).unwrap_or_default();
            let highest = outcomes.last().map(Outcome::ratios).unwrap_or_default();
            for (first, last) in lowest.into_iter().zip(highest) {
                write!(out, "   {first:.2} → {last:.2}")?;
            }
            writeln!(out)?;
        }
        if let Some(labels) = self.labellings.iter().find_map(|labelling| labelling.sampled_labels) {
            writeln!(
                out,
                "\nThese are estimates from a sample of {labels} labels: the commonest, and some of every frequency."
            )?;
        }
        writeln!(out, "\nWrote pruning.tsv and pruning.svg.")
    }
}
