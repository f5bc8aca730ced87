//! `labelprune tag`

use super::train::Training;
use crate::tables::{self, PREDICTIONS, verdict_columns};
use crate::{Result, text};
use clap::Args;
use labelprune_core::model::{Emitted, Model, Summary, Traits};
use labelprune_io::{Format, Output, Place, Reader, TableWriter, make_folder};
use labelprune_report::Report;
use serde::Serialize;
use std::fmt;
use std::path::{Path, PathBuf};

/// Learn from the labelled items, then label all the others
#[derive(Args)]
#[command(after_help = "Example:\n  labelprune tag --labels labels.tsv --graph edges.tsv -o tagged")]
pub struct Tag {
    /// The folder for predictions.tsv, verdicts.tsv, model.lp and report.html
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
    /// What to learn from, and how.
    #[command(flatten)]
    pub training: Training,
}

/// The summary of `tag`.
#[derive(Serialize)]
pub struct Tagged {
    /// What fitting found.
    #[serde(flatten)]
    pub summary: Summary,
    /// What the other items got.
    pub emitted: Emitted,
    /// What the other items are like.
    pub others: Traits,
    /// The folder written, if any.
    pub output: Option<String>,
}

/// Where the results of `tag` go.
pub struct Destinations<'a> {
    /// The place of the predictions.
    pub predictions: Place,
    /// The place of the verdicts.
    pub verdicts: Place,
    /// The folder for the model and the report, if they are to be saved.
    pub folder: Option<&'a Path>,
}

impl Tag {
    /// Runs the job.
    pub fn run(&self, reader: Reader) -> Result<Tagged> {
        let [predictions, verdicts] =
            ["predictions.tsv", "verdicts.tsv"].map(|name| Place::new(self.output.join(name), Format::Tsv));
        Ok(tag_into(
            &self.training,
            &Destinations { predictions, verdicts, folder: Some(&self.output) },
            reader,
        )?
        .0)
    }
}

/// Trains, labels the other items, and returns the summary, the model and the report.
pub fn tag_into(training: &Training, to: &Destinations, reader: Reader) -> Result<(Tagged, Model, String)> {
    let inputs = training.check()?;
    to.folder.map(make_folder).transpose()?;
    let mut predictions = TableWriter::create(&to.predictions, PREDICTIONS, &inputs)?;
    let mut verdicts =
        TableWriter::create(&to.verdicts, verdict_columns(training.fit.rule.unwrap_or_default()), &inputs)?;
    let file = |name| to.folder.map(|folder| Output::create(&folder.join(name), &inputs)).transpose();
    let (mut model_file, mut report_file) = (file("model.lp")?, file("report.html")?);

    let (model, examples, items) = training.run(reader)?;
    let others: Vec<u32> = (examples.len() as u32..items.len() as u32).collect();
    let selection = model.select(None, &[])?;
    // Saving a large model mostly waits for the disk, so it runs beside the labelling.
    let (saved, emitted) = std::thread::scope(|scope| {
        let saving =
            scope.spawn(|| model_file.iter_mut().try_for_each(|file| tables::write_model(file, &model)));
        let emitted = tables::write_predictions(
            Some(&mut predictions),
            &model,
            &selection,
            (&items, &others),
            reader.watch,
        );
        (saving.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), emitted)
    });
    let emitted = saved.and(emitted)?;
    tables::write_verdicts(&mut verdicts, &model.verdicts())?;
    let report = Report::new(&model, &items, &examples, Some(emitted))?.to_string();
    report_file.iter_mut().try_for_each(|file| file.write_text(&report))?;

    // All are complete before any replaces an earlier run's, so a failure leaves a matching set.
    [predictions.finish()?, verdicts.finish()?]
        .into_iter()
        .chain(model_file)
        .chain(report_file)
        .try_for_each(Output::commit)?;
    let (others, output) = (
        Traits::of(&items, examples.len()..items.len()),
        to.folder.map(|folder| folder.display().to_string()),
    );
    Ok((Tagged { summary: model.summary(), emitted, others, output }, model, report))
}

impl fmt::Display for Tagged {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        text::write_summary(out, &self.summary)?;
        writeln!(out)?;
        text::write_emitted(out, &self.emitted)?;
        text::write_comparison(out, &self.summary, self.others, &self.emitted)?;
        self.output.iter().try_for_each(|folder| {
            writeln!(out, "Wrote predictions.tsv, verdicts.tsv, model.lp and report.html to {folder}.")
        })
    }
}
