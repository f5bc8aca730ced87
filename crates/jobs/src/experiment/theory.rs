//! Simulates the paper's theorems.

use super::outputs::Outputs;
use crate::error::Result;
use crate::tables;
use labelprune_io::Column::{Count, Number, Text};
use labelprune_io::{Cell, Column, Encoded};
use labelprune_report::figures;
use labelprune_theory::simulation::{self, EXPONENTS, Simulated};
use serde::Serialize;
use std::fmt;
use std::path::PathBuf;

const COLUMNS: &[Column] = &[Count("m"), Text("measure"), Text("case"), Number("value")];

/// The settings of the simulations.
pub struct Theory {
    /// Fixes every random choice.
    pub seed: u64,
    /// The folder for the table and the figure.
    pub folder: PathBuf,
}

/// The summary of [`Theory`].
#[derive(Serialize)]
pub struct TheoryResults {
    /// The results for each number of examples.
    pub simulations: Vec<Simulated>,
}

fn push_run(run: &Simulated, rows: &mut Encoded) {
    let mut push = |measure, case: &str, value: f64| {
        rows.push(&[
            Cell::Count(run.m as u64),
            Cell::Text(measure),
            Cell::Text(case),
            Cell::Number(value as f32),
        ])
    };
    for (case, labels) in ["k = 100", "k = 2m"].into_iter().enumerate() {
        push("estimation_error", labels, run.estimation_error[case]);
        push("spread", labels, run.spread[case]);
    }
    push("pruned", "counter-example", run.pruned);
    push("optimism", "counter-example", run.optimism);
    push("least_optimism", "counter-example", run.least_optimism);
    for (exponent, [mean, bound]) in EXPONENTS.into_iter().zip(run.improvement) {
        let case = format!("r = {exponent}");
        push("improvement", &case, mean);
        push("least_improvement", &case, bound);
    }
}

impl Theory {
    /// Runs the job.
    pub fn run(&self) -> Result<TheoryResults> {
        let mut outputs = Outputs::begin(&self.folder, "theory", COLUMNS, &[])?;
        let simulations = simulation::run(self.seed);
        tables::write_rows(&mut outputs.table, simulations.len(), |index, rows| {
            push_run(&simulations[index], rows)
        })?;
        outputs.commit(&figures::theory(&simulations))?;
        Ok(TheoryResults { simulations })
    }
}

impl fmt::Display for TheoryResults {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "In the paper's counter-example:\n")?;
        writeln!(out, "{:>8} {:>8} {:>9}", "examples", "pruned", "optimism")?;
        for run in &self.simulations {
            writeln!(out, "{:>8} {:>7.2}% {:>9.4}", run.m, 100.0 * run.pruned, run.optimism)?;
        }
        writeln!(out, "\nWrote theory.tsv and theory.svg.")
    }
}
