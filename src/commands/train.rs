//! `labelprune train`

use crate::options::{Cutting, Fit, Inputs, Known, paths};
use crate::{Error, Result, tables, text};
use clap::Args;
use labelprune_core::items::{Examples, Items};
use labelprune_core::model::{Model, Summary};
use labelprune_io::{Output, Reader};
use labelprune_report::Report;
use serde::Serialize;
use std::fmt;
use std::path::{Path, PathBuf};

/// Learn a model from labelled items
#[derive(Args)]
#[command(
    after_help = "Example:\n  labelprune train --labels labels.tsv --graph edges.tsv --gamma 0.3 -o model.lp"
)]
pub struct Train {
    /// Where to save the model
    #[arg(short, long, value_name = "MODEL")]
    pub output: PathBuf,
    /// Also write the report, as one HTML page
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// What to learn from, and how.
    #[command(flatten)]
    pub training: Training,
}

/// What `train` and `tag` share.
#[derive(Args, Clone)]
pub struct Training {
    /// The known labels.
    #[command(flatten)]
    pub known: Known,
    /// The inputs.
    #[command(flatten)]
    pub inputs: Inputs,
    /// How to fit.
    #[command(flatten)]
    pub fit: Fit,
    /// Which labels to emit.
    #[command(flatten)]
    pub cutting: Cutting,
}

impl Training {
    /// Checks the call, and returns the paths of its inputs.
    pub(crate) fn check(&self) -> Result<Vec<&Path>> {
        self.fit.settings(self.cutting.cut()?)?;
        if self.inputs.places().next().is_none() && !self.known.labels.may_hold_inputs() {
            return Err(Error::call(
                "there is nothing to learn from: give --graph, --texts, --features or --scores",
            ));
        }
        paths(
            self.known
                .places()
                .chain(self.inputs.places())
                .chain(&self.cutting.drop)
                .chain(&self.fit.names)
                .chain(&self.fit.validation),
        )
    }

    /// Reads the files and fits a model.
    pub fn run(&self, reader: Reader) -> Result<(Model, Examples, Items)> {
        let (settings, dropped) = (self.fit.settings(self.cutting.cut()?)?, self.cutting.dropped(reader)?);
        let (examples, items) = self.known.load(&self.inputs, &self.fit, reader)?;
        Ok((Model::fit(&items, &examples, &dropped, &settings, reader.watch)?, examples, items))
    }
}

/// The summary of `train`.
#[derive(Serialize)]
pub struct Trained(pub Summary);

impl Train {
    /// Runs the job.
    pub fn run(&self, reader: Reader) -> Result<Trained> {
        if self.output == Path::new("-") || self.report.as_deref() == Some(Path::new("-")) {
            return Err(Error::call("a model or a report cannot go to standard output; name a file"));
        }
        let inputs = self.training.check()?;
        let mut output = Output::create(&self.output, &inputs)?;
        let mut report = self.report.as_ref().map(|path| Output::create(path, &inputs)).transpose()?;
        if report.as_ref().is_some_and(|report| report.replaces_same_file(&output)) {
            return Err(Error::call("the model and the report need a file each"));
        }
        let (model, examples, items) = self.training.run(reader)?;
        reader.watch.begin("saving the model", 0);
        tables::write_model(&mut output, &model)?;
        if let Some(report) = &mut report {
            report.write_text(&Report::new(&model, &items, &examples, None)?.to_string())?;
        }
        report.into_iter().chain([output]).try_for_each(Output::commit)?;
        Ok(Trained(model.summary()))
    }
}

impl fmt::Display for Trained {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        text::write_summary(out, &self.0)
    }
}
