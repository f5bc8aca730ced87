//! `labelprune evaluate`

use crate::Result;
use crate::options::{Known, Trimming, gamma, paths};
use clap::Args;
use labelprune_core::metrics::{Evaluation, Judged, evaluate};
use labelprune_core::rules::cut::check_gamma;
use labelprune_core::sparse::Matrix;
use labelprune_io::{Loader, Place, Reader};
use labelprune_report::numbers::{count, interval, percent};
use serde::Serialize;
use std::fmt;

/// Measure predictions against known labels
#[derive(Args)]
#[command(
    after_help = "Example:\n  labelprune evaluate --labels answers.tsv --predictions predictions.tsv --gamma 0.3"
)]
pub struct Evaluate {
    /// The true labels.
    #[command(flatten)]
    pub known: Known,
    /// The predictions: item, label and optionally score
    #[arg(long, value_name = "FILE")]
    pub predictions: Place,
    /// The cost of a wrong label, between 0 and 1; a missed one costs the rest of 1
    #[arg(long, value_name = "G", value_parser = gamma, default_value_t = Evaluate::GAMMA)]
    pub gamma: f64,
    /// Other predictions to compare with, item by item
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<Place>,
    /// The training labels, for PSP@k and results by label frequency
    #[arg(long, value_name = "FILE")]
    pub train_labels: Option<Place>,
    /// Which rows count.
    #[command(flatten)]
    pub trimming: Trimming,
}

/// The summary of `evaluate`.
#[derive(Serialize)]
pub struct Evaluated {
    /// The measures.
    #[serde(flatten)]
    pub evaluation: Evaluation,
    /// The number of predictions for items whose labels are not known.
    pub ignored: usize,
}

/// The number of entries past the first `judged` rows.
pub(super) fn ignored(predictions: &Matrix, judged: usize) -> usize {
    predictions.rows().skip(judged).map(<[_]>::len).sum()
}

impl Evaluate {
    /// The default gamma: a wrong label costs as much as a missed one.
    pub const GAMMA: f64 = 0.5;

    /// Runs the job.
    pub fn run(&self, reader: Reader) -> Result<Evaluated> {
        check_gamma(self.gamma)?;
        paths(
            self.known.places().chain([&self.predictions]).chain(&self.baseline).chain(&self.train_labels),
        )?;
        let (examples, mut tables) = self.known.load_with(&mut Loader::new(reader), |loader, examples| {
            let scored = [&self.predictions]
                .into_iter()
                .chain(&self.baseline)
                .map(|place| loader.judged(place, examples));
            let mut tables = scored.collect::<Result<Vec<_>, _>>()?;
            tables.extend(self.train_labels.as_ref().map(|place| loader.foreign_labels(place)).transpose()?);
            Ok(tables)
        })?;
        let training = tables.pop_if(|_| self.train_labels.is_some());
        let (truth, predictions, baseline) = (&examples.truth, &tables[0], tables.get(1));
        let judge = |ranked: &Matrix| {
            Judged::new(self.trimming.apply(ranked, truth.height()), |item| truth.row(item))
        };
        let evaluation =
            evaluate(truth, &judge(predictions), baseline.map(judge).as_ref(), training.as_ref(), self.gamma);
        Ok(Evaluated { evaluation, ignored: ignored(predictions, truth.height()) })
    }
}

impl fmt::Display for Evaluated {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Evaluation { items, figures, macro_f1, ranking, baseline, by_frequency } = &self.evaluation;
        writeln!(out, "{} items at gamma {}, with 95% intervals\n", count(*items), figures.gamma)?;
        let [low, high] = figures.loss_interval;
        writeln!(out, "  {:<10} {:>8.4}  {low:.4} to {high:.4}", "loss", figures.loss)?;
        writeln!(out, "  {:<10} {:>8}  {}", "gain", percent(figures.gain), interval(figures.gain_interval))?;
        for (name, value) in [
            ("precision", figures.precision),
            ("recall", figures.recall),
            ("micro-F1", figures.micro_f1),
            ("macro-F1", *macro_f1),
        ] {
            writeln!(out, "  {name:<10} {:>8}", percent(value))?;
        }
        writeln!(out, "\n  {:<10} {:>8} {:>8} {:>8}", "", "@1", "@3", "@5")?;
        let measures = [
            ("P", &ranking.precision_at),
            ("R", &ranking.recall_at),
            ("nDCG", &ranking.ndcg_at),
            ("PSP", &ranking.psp_at),
            ("coverage", &ranking.coverage_at),
        ];
        for (name, values) in measures.into_iter().filter(|(_, values)| !values.is_empty()) {
            let values: Vec<_> = values.values().map(|&value| format!("{:>8}", percent(value))).collect();
            writeln!(out, "  {name:<10} {}", values.join(" "))?;
        }
        if let Some(baseline) = baseline {
            let [low, high] = baseline.loss_difference_interval;
            writeln!(out, "\nMinus the baseline, whose gain is {}:\n", percent(baseline.figures.gain))?;
            writeln!(out, "  {:<10} {:>8.4}  {low:.4} to {high:.4}", "loss", baseline.loss_difference)?;
            writeln!(
                out,
                "  {:<10} {:>8}  {}",
                "gain",
                percent(baseline.gain_difference),
                interval(baseline.gain_difference_interval)
            )?;
        }
        if !by_frequency.is_empty() {
            writeln!(out, "\nBy a label's examples in training:\n")?;
            writeln!(
                out,
                "  {:<10} {:>8} {:>9} {:>10} {:>10} {:>8} {:>8}",
                "examples", "labels", "true", "predicted", "precision", "recall", "gain"
            )?;
        }
        for band in by_frequency {
            let [precision, recall, gain] = [band.precision, band.recall, band.gain].map(percent);
            writeln!(
                out,
                "  {:<10} {:>8} {:>9} {:>10} {precision:>10} {recall:>8} {gain:>8}",
                band.examples, band.labels, band.truths, band.predicted
            )?;
        }
        if self.ignored > 0 {
            writeln!(
                out,
                "\nIgnored {} predictions for items that are not in the labels.",
                count(self.ignored)
            )?;
        }
        Ok(())
    }
}
