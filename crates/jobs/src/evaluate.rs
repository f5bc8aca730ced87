//! Measures predictions against known labels.

use crate::error::{Error, Result};
use crate::files::{LabelFiles, input_paths};
use crate::model_file;
use crate::options::{ScoreFilter, count_unjudged};
use crate::predict::ModelRef;
use labelprune_core::Argument::Setting;
use labelprune_core::message;
use labelprune_core::metrics::{Difference, Evaluation, Judged, Propensity, evaluate};
use labelprune_core::rules::cut::check_gamma;
use labelprune_core::sparse::Matrix;
use labelprune_io::items::ItemFiles;
use labelprune_io::{Format, Location, Reader};
use labelprune_report::numbers::{count, interval, percent};
use serde::Serialize;
use std::fmt::{self, Formatter};

/// The gamma of the JSON's figures when none is given: a wrong label costs as much as a missed one.
const ASSUMED_GAMMA: f64 = 0.5;

/// The settings of the job.
pub struct Evaluate<'a> {
    /// The true labels.
    pub labels: LabelFiles,
    /// The predictions.
    pub predictions: Location,
    /// The cost of a wrong label.
    pub gamma: Option<f64>,
    /// A model whose gamma to take instead.
    pub model: Option<ModelRef<'a>>,
    /// Other predictions to compare with, item by item.
    pub baseline: Option<Location>,
    /// The training labels, for PSP@k and results by label frequency.
    pub train_labels: Option<Location>,
    /// The constants of PSP@k, if not the usual ones.
    pub propensity: Option<Propensity>,
    /// Pairs of an item and a label to take out of the predictions, before anything else.
    pub exclude: Option<Location>,
    /// Which rows count as predicted.
    pub filter: ScoreFilter,
}

/// The summary of [`Evaluate`].
#[derive(Serialize)]
pub struct Evaluated {
    /// The measures. If parents were given, they count as true.
    #[serde(flatten)]
    pub evaluation: Evaluation,
    /// Whether neither a gamma nor a model was given, so that loss and gain rest on a guess.
    pub gamma_assumed: bool,
    /// If parents were given, the measures against the labels as given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub without_parents: Option<Evaluation>,
    /// The number of predictions for items whose labels are not known.
    pub ignored: usize,
}

fn gamma_of(model: ModelRef) -> Result<f64> {
    let model = match model {
        ModelRef::Saved(path) => &model_file::open(path)?,
        ModelRef::Open(model) => model,
    };
    let lacks_gamma = || {
        Error::call(message!["the model held out no example, so it has no gamma; give ", Setting("gamma")])
    };
    model.summary().gamma.ok_or_else(lacks_gamma)
}

fn without(ranked: &Matrix, excluded: &Matrix) -> Matrix {
    Matrix::from_fn((ranked.height(), ranked.width()), |item, row| {
        row.extend(ranked.row(item).iter().filter(|label| !excluded.contains(item, label.id)));
    })
}

impl Evaluate<'_> {
    fn given_gamma(&self) -> Result<Option<f64>> {
        match (self.gamma, self.model) {
            (Some(_), Some(_)) => {
                Err(Error::call(message!["give only one of ", Setting("gamma"), " and ", Setting("model")]))
            }
            (Some(gamma), None) => Ok(Some(check_gamma(gamma)?)),
            (None, model) => model.map(gamma_of).transpose(),
        }
    }

    /// Runs the job.
    pub fn run(&self, reader: Reader) -> Result<Evaluated> {
        let gamma = self.given_gamma()?;
        let judged: Vec<&Location> = [&self.predictions].into_iter().chain(&self.baseline).collect();
        let others = self.train_labels.iter().chain(&self.exclude);
        input_paths(self.labels.locations().chain(judged.iter().copied()).chain(others))?;
        // The repository's filter files are `.txt`, and would pass for its matrices.
        let excluded = self.exclude.clone().map(|location| match location.format {
            Format::Txt => Location { format: Format::Pairs, ..location },
            _ => location,
        });
        let train_labels = self.train_labels.as_ref();
        let files =
            ItemFiles { judged, train_labels, excluded: excluded.as_ref(), ..self.labels.item_files() };
        let mut dataset = files.read(reader)?;
        if let Some(excluded) = &dataset.excluded {
            for ranked in &mut dataset.judged {
                *ranked = without(ranked, excluded);
            }
        }
        let propensity = self.propensity.unwrap_or(Propensity::USUAL);

        let predictions = &dataset.judged[0];
        let against = |truth: &Matrix, train_labels: Option<&Matrix>| {
            let judge = |ranked: &Matrix| {
                Judged::new(self.filter.apply(ranked, truth.height()), |item| truth.row(item))
            };
            let baseline = dataset.judged.get(1).map(judge);
            let gamma = gamma.unwrap_or(ASSUMED_GAMMA);
            evaluate(truth, &judge(predictions), baseline.as_ref(), train_labels, propensity, gamma)
        };
        let truth = &dataset.examples.truth;
        Ok(Evaluated {
            evaluation: against(&truth.labels, dataset.train_labels.as_ref().map(|train| &train.labels)),
            gamma_assumed: gamma.is_none(),
            // The training labels have their parents too, so they say nothing of this truth.
            without_parents: truth.without_parents.as_ref().map(|truth| against(truth, None)),
            ignored: count_unjudged(predictions, dataset.examples.len()),
        })
    }
}

/// An evaluation in words.
struct Account<'a> {
    evaluation: &'a Evaluation,
    /// At a gamma that nobody chose, a gain would pass for a verdict.
    shows_gain: bool,
}

impl Account<'_> {
    fn write_figures(&self, out: &mut Formatter) -> fmt::Result {
        let Evaluation { items, figures, macro_f1, .. } = self.evaluation;
        if self.shows_gain {
            writeln!(out, "{} items at gamma {}, with 95% intervals\n", count(*items), figures.gamma)?;
            write_loss(out, figures.loss, figures.loss_interval)?;
            write_gain(out, figures.gain, figures.gain_interval)?;
        } else {
            writeln!(out, "{} items\n", count(*items))?;
        }
        for (name, value) in [
            ("precision", figures.precision),
            ("recall", figures.recall),
            ("micro-F1", figures.micro_f1),
            ("macro-F1", *macro_f1),
        ] {
            writeln!(out, "  {name:<10} {:>8}", percent(value))?;
        }
        Ok(())
    }

    fn write_ranking(&self, out: &mut Formatter) -> fmt::Result {
        let ranking = &self.evaluation.ranking;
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
        Ok(())
    }

    fn write_baseline(&self, out: &mut Formatter, baseline: &Difference) -> fmt::Result {
        let precision = percent(baseline.figures.precision);
        let recall = percent(baseline.figures.recall);
        writeln!(out, "\nBeside the baseline, whose precision is {precision} and recall {recall}:\n")?;
        writeln!(out, "  {:<10} {:>8} {:>8}", "pairs", "right", "wrong")?;
        for (name, pairs) in [("added", baseline.added), ("removed", baseline.removed)] {
            writeln!(out, "  {name:<10} {:>8} {:>8}", count(pairs.right), count(pairs.wrong))?;
        }
        if self.shows_gain {
            writeln!(out, "\nMinus the baseline, whose gain is {}:\n", percent(baseline.figures.gain))?;
            write_loss(out, baseline.loss_difference, baseline.loss_difference_interval)?;
            write_gain(out, baseline.gain_difference, baseline.gain_difference_interval)?;
        }
        Ok(())
    }

    fn write_bands(&self, out: &mut Formatter) -> fmt::Result {
        let gain_cell = |text: &str| if self.shows_gain { format!(" {text:>8}") } else { String::new() };
        writeln!(out, "\nBy a label's examples in training:\n")?;
        write!(out, "  {:<10} {:>8} {:>9} {:>10}", "examples", "labels", "true", "predicted")?;
        writeln!(out, " {:>10} {:>8}{}", "precision", "recall", gain_cell("gain"))?;
        for band in &self.evaluation.by_frequency {
            let precision = percent(band.precision);
            let recall = percent(band.recall);
            let gain = gain_cell(&percent(band.gain));
            writeln!(
                out,
                "  {:<10} {:>8} {:>9} {:>10} {precision:>10} {recall:>8}{gain}",
                band.examples, band.labels, band.truths, band.predicted
            )?;
        }
        Ok(())
    }
}

fn write_loss(out: &mut Formatter, loss: f64, [low, high]: [f64; 2]) -> fmt::Result {
    writeln!(out, "  {:<10} {loss:>8.4}  {low:.4} to {high:.4}", "loss")
}

fn write_gain(out: &mut Formatter, gain: f64, range: [f64; 2]) -> fmt::Result {
    writeln!(out, "  {:<10} {:>8}  {}", "gain", percent(gain), interval(range))
}

impl fmt::Display for Account<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.write_figures(out)?;
        self.write_ranking(out)?;
        if let Some(baseline) = &self.evaluation.baseline {
            self.write_baseline(out, baseline)?;
        }
        if !self.evaluation.by_frequency.is_empty() {
            self.write_bands(out)?;
        }
        Ok(())
    }
}

impl fmt::Display for Evaluated {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let account = |evaluation| Account { evaluation, shows_gain: !self.gamma_assumed };
        match &self.without_parents {
            None => write!(out, "{}", account(&self.evaluation))?,
            Some(as_given) => {
                writeln!(out, "Against the labels with their parents: {}", account(&self.evaluation))?;
                write!(out, "Against the labels as given: {}", account(as_given))?;
            }
        }
        if self.gamma_assumed {
            writeln!(
                out,
                "\nGain depends on the cost of a wrong label: give --gamma, or --model for a model's own."
            )?;
        }
        if self.ignored > 0 {
            let ignored = count(self.ignored);
            writeln!(out, "\nIgnored {ignored} predictions for items that are not in the labels.")?;
        }
        Ok(())
    }
}
