//! `labelprune train`

use crate::options::{Cutting, Fit, Inputs, Known, paths};
use crate::{Error, Result, tables, text};
use clap::Args;
use labelprune_core::items::{Examples, Items};
use labelprune_core::model::{Model, Summary};
use labelprune_io::{Output, Reader};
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
        self.fit.settings(self.cutting.cut())?;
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
        let (settings, dropped) = (self.fit.settings(self.cutting.cut())?, self.cutting.dropped(reader)?);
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
        if self.output == Path::new("-") {
            return Err(Error::call("a model cannot go to standard output; give -o a file"));
        }
        let mut output = Output::create(&self.output, &self.training.check()?)?;
        let (model, ..) = self.training.run(reader)?;
        reader.watch.begin("saving the model", 0);
        tables::write_model(&mut output, &model)?;
        output.commit()?;
        Ok(Trained(model.summary().clone()))
    }
}

impl fmt::Display for Trained {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        text::write_summary(out, &self.0)
    }
}
