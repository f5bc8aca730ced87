//! Measures predictions against known labels.

use crate::error::Result;
use crate::files::{LabelFiles, input_paths};
use crate::options::{ScoreFilter, count_unjudged};
use labelprune_core::metrics::{Evaluation, Judged, evaluate};
use labelprune_core::rules::cut::check_gamma;
use labelprune_core::sparse::Matrix;
use labelprune_io::items::ItemFiles;
use labelprune_io::{Location, Reader};
use labelprune_report::numbers::{count, interval, percent};
use serde::Serialize;
use std::fmt;

/// The settings of the job.
pub struct Evaluate {
    /// The true labels.
    pub labels: LabelFiles,
    /// The predictions.
    pub predictions: Location,
    /// The cost of a wrong label.
    pub gamma: f64,
    /// Other predictions to compare with, item by item.
    pub baseline: Option<Location>,
    /// The training labels, for PSP@k and results by label frequency.
    pub train_labels: Option<Location>,
    /// Which rows count as predicted.
    pub filter: ScoreFilter,
}

/// The summary of [`Evaluate`].
#[derive(Serialize)]
pub struct Evaluated {
    /// The measures.
    #[serde(flatten)]
    pub evaluation: Evaluation,
    /// The number of predictions for items whose labels are not known.
    pub ignored: usize,
}

impl Evaluate {
    /// The default gamma: a wrong label costs as much as a missed one.
    pub const GAMMA: f64 = 0.5;

    /// Runs the job.
    pub fn run(&self, reader: Reader) -> Result<Evaluated> {
        check_gamma(self.gamma)?;
        let judged: Vec<&Location> = [&self.predictions].into_iter().chain(&self.baseline).collect();
        input_paths(self.labels.locations().chain(judged.iter().copied()).chain(&self.train_labels))?;
        let files =
            ItemFiles { judged, train_labels: self.train_labels.as_ref(), ..self.labels.item_files() };
        let dataset = files.read(reader)?;

        let truth = &dataset.examples.truth;
        let judge =
            |ranked: &Matrix| Judged::new(self.filter.apply(ranked, truth.height()), |item| truth.row(item));
        let predictions = &dataset.judged[0];
        let baseline = dataset.judged.get(1).map(judge);
        let train_labels = dataset.train_labels.as_ref();
        Ok(Evaluated {
            evaluation: evaluate(truth, &judge(predictions), baseline.as_ref(), train_labels, self.gamma),
            ignored: count_unjudged(predictions, truth.height()),
        })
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
            let precision = percent(band.precision);
            let recall = percent(band.recall);
            let gain = percent(band.gain);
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
