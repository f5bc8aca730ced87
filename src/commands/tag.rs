//! `labelprune tag`

use super::train::Training;
use crate::tables::{self, PREDICTIONS, verdict_columns};
use crate::{Result, text};
use clap::Args;
use labelprune_core::model::{Emitted, Summary, Traits};
use labelprune_io::{Format, Output, Place, Reader, TableWriter, make_folder};
use labelprune_report::Report;
use serde::Serialize;
use std::fmt;
use std::path::PathBuf;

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
    /// The folder written.
    pub output: String,
}

impl Tag {
    /// Runs the job.
    pub fn run(&self, reader: Reader) -> Result<Tagged> {
        let inputs = self.training.check()?;
        make_folder(&self.output)?;
        let table = |name, columns| {
            TableWriter::create(&Place::new(self.output.join(name), Format::Tsv), columns, &inputs)
        };
        let (mut predictions, mut verdicts) = (
            table("predictions.tsv", PREDICTIONS)?,
            table("verdicts.tsv", verdict_columns(self.training.fit.rule.unwrap_or_default()))?,
        );
        let mut model_file = Output::create(&self.output.join("model.lp"), &inputs)?;
        let mut report = Output::create(&self.output.join("report.html"), &inputs)?;

        let (model, examples, items) = self.training.run(reader)?;
        let others: Vec<u32> = (examples.len() as u32..items.len() as u32).collect();
        let selection = model.select(None, &[])?;
        // Saving a large model mostly waits for the disk, so it runs beside the labelling.
        let (saved, emitted) = std::thread::scope(|scope| {
            let saving = scope.spawn(|| tables::write_model(&mut model_file, &model));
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
        report.write_text(&Report::new(&model, &items, &examples, Some(emitted))?.to_string())?;

        // All are complete before any replaces an earlier run's, so a failure leaves a matching set.
        [predictions.finish()?, verdicts.finish()?, model_file, report]
            .into_iter()
            .try_for_each(Output::commit)?;
        Ok(Tagged {
            summary: model.summary().clone(),
            emitted,
            others: Traits::of(&items, examples.len()..items.len()),
            output: self.output.display().to_string(),
        })
    }
}

impl fmt::Display for Tagged {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        text::write_summary(out, &self.summary)?;
        writeln!(out)?;
        text::write_emitted(out, &self.emitted)?;
        text::write_comparison(out, &self.summary, self.others, &self.emitted)?;
        writeln!(out, "Wrote predictions.tsv, verdicts.tsv, model.lp and report.html to {}.", self.output)
    }
}
