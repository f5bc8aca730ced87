//! `labelprune experiment`

use crate::options::{Known, gamma, paths};
use crate::{Result, tables};
use clap::{Args, Subcommand};
use labelprune_core::items::with_parents;
use labelprune_core::theory::experiment::{self, Labelling, Outcome};
use labelprune_core::theory::simulation::{self, EXPONENTS, Simulated};
use labelprune_io::Column::{Count, Number, Text};
use labelprune_io::{Cell, Column, Format, Loader, Output, Place, Reader, TableWriter, make_folder};
use labelprune_report::figures;
use serde::Serialize;
use std::fmt;
use std::path::{Path, PathBuf};

/// The experiments.
#[derive(Subcommand)]
pub enum Experiment {
    /// Repeat the paper's experiment on your data
    #[command(
        after_help = "Example:\n  labelprune experiment pruning --labels labels.tsv --graph edges.tsv --parents parents.tsv -o paper"
    )]
    Pruning(Pruning),
    /// Simulate the paper's theorems
    #[command(after_help = "Example:\n  labelprune experiment theory -o paper")]
    Theory(Common),
}

/// What both experiments take.
#[derive(Args)]
pub struct Common {
    /// The folder for the table and the figure
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
    /// Fixes every random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

/// The flags of `experiment pruning`.
#[derive(Args)]
pub struct Pruning {
    /// The known labels.
    #[command(flatten)]
    pub known: Known,
    /// The click graph: query, item
    #[arg(long, value_name = "FILE")]
    pub graph: Place,
    /// The gammas to try [default: 0.01 to 0.1]
    #[arg(long, value_name = "G,G", value_delimiter = ',', value_parser = gamma)]
    pub gamma: Vec<f64>,
    /// Where the results go.
    #[command(flatten)]
    pub common: Common,
}

/// The summary of `experiment`.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Found {
    /// The results of `pruning`.
    Labellings(Vec<Labelling>),
    /// The results of `theory`.
    Simulations(Vec<Simulated>),
}

const PRUNING: &[Column] = &[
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
const THEORY: &[Column] = &[Count("m"), Text("measure"), Text("case"), Number("value")];

impl Common {
    fn begin(
        &self,
        name: &str,
        columns: &'static [Column],
        inputs: &[&Path],
    ) -> Result<(TableWriter, Output)> {
        make_folder(&self.output)?;
        let path = self.output.join(name);
        let table =
            TableWriter::create(&Place::new(path.with_extension("tsv"), Format::Tsv), columns, inputs)?;
        Ok((table, Output::create(&path.with_extension("svg"), inputs)?))
    }

    fn simulate(&self) -> Result<Found> {
        let (mut table, mut figure) = self.begin("theory", THEORY, &[])?;
        let runs = simulation::run(self.seed);
        tables::write_rows(&mut table, runs.len(), |index, rows| {
            let run = &runs[index];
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
            for (measure, value) in
                [("pruned", run.pruned), ("optimism", run.optimism), ("least_optimism", run.least_optimism)]
            {
                push(measure, "counter-example", value);
            }
            for (r, [mean, bound]) in EXPONENTS.into_iter().zip(run.improvement) {
                push("improvement", &format!("r = {r}"), mean);
                push("least_improvement", &format!("r = {r}"), bound);
            }
        })?;
        figure.write_text(&figures::theory(&runs))?;
        [table.finish()?, figure].into_iter().try_for_each(Output::commit)?;
        Ok(Found::Simulations(runs))
    }
}

impl Pruning {
    fn run(&self, reader: Reader) -> Result<Found> {
        let (mut table, mut figure) =
            self.common.begin("pruning", PRUNING, &paths(self.known.places().chain([&self.graph]))?)?;
        let mut gammas = if self.gamma.is_empty() {
            (1..=10).map(|step| f64::from(step) / 100.0).collect()
        } else {
            self.gamma.clone()
        };
        gammas.sort_by(f64::total_cmp);
        gammas.dedup();

        let (mut loader, plain) = (Loader::new(reader), Known { parents: None, ..self.known.clone() });
        let (examples, parents) = plain.load_with(&mut loader, |loader, _| {
            Ok(self.known.parents.iter().map(|place| loader.parents(place)).collect::<Result<_, _>>()?)
        })?;
        let extended = parents.first().map(|parents| with_parents(&examples.truth, parents));
        let graph = loader.graph(&self.graph, examples.len())?;
        let labellings = experiment::run(
            &graph.edges,
            &examples.truth,
            extended.as_ref(),
            &gammas,
            self.common.seed,
            reader.watch,
        )?;

        tables::write_rows(&mut table, labellings.len(), |index, rows| {
            let (labelling, number) = (&labellings[index], |value: f64| Cell::Number(value as f32));
            for outcome in &labelling.outcomes {
                let first = [
                    Cell::Text(labelling.name),
                    number(outcome.gamma),
                    labelling.exponent.map_or(Cell::Missing, number),
                    Cell::Count(outcome.pruned as u64),
                    number(outcome.oracle_loss),
                ];
                rows.push(&[&first[..], &outcome.ratios().map(number)].concat());
            }
        })?;
        figure.write_text(&figures::pruning(&labellings))?;
        [table.finish()?, figure].into_iter().try_for_each(Output::commit)?;
        Ok(Found::Labellings(labellings))
    }
}

impl Experiment {
    /// Runs the job.
    pub fn run(&self, reader: Reader) -> Result<Found> {
        match self {
            Self::Pruning(job) => job.run(reader),
            Self::Theory(job) => job.simulate(),
        }
    }
}

impl fmt::Display for Found {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Labellings(labellings) => {
                writeln!(out, "The oracle's loss ÷ each method's, from the lowest gamma to the highest:\n")?;
                writeln!(out, "     r{}", Outcome::METHODS.map(|name| format!("{name:>14}")).concat())?;
                for Labelling { name, exponent, outcomes, .. } in labellings {
                    write!(
                        out,
                        "{name} {:>4}",
                        exponent.map_or("-".into(), |exponent| format!("{exponent:.2}"))
                    )?;
                    let [first, last] = [outcomes.first(), outcomes.last()]
                        .map(|outcome| outcome.map(Outcome::ratios).unwrap_or_default());
                    first
                        .iter()
                        .zip(last)
                        .try_for_each(|(first, last)| write!(out, "   {first:.2} → {last:.2}"))?;
                    writeln!(out)?;
                }
                writeln!(out, "\nWrote pruning.tsv and pruning.svg.")
            }
            Self::Simulations(runs) => {
                writeln!(
                    out,
                    "In the paper's counter-example:\n\n{:>8} {:>8} {:>9}",
                    "examples", "pruned", "optimism"
                )?;
                runs.iter().try_for_each(|run| {
                    writeln!(out, "{:>8} {:>7.2}% {:>9.4}", run.m, 100.0 * run.pruned, run.optimism)
                })?;
                writeln!(out, "\nWrote theory.tsv and theory.svg.")
            }
        }
    }
}
