//! Learns a model from labelled items.

use crate::error::{Error, Result};
use crate::files::{InputFiles, LabelFiles, input_paths};
use crate::options::{CutOptions, FitOptions, KnownLabels};
use crate::{model_file, text};
use labelprune_core::Argument::Setting;
use labelprune_core::labels::usual_language;
use labelprune_core::model::{Fit, Model, NewModel, Settings, Summary};
use labelprune_core::rules::RuleKind;
use labelprune_core::{Input, Message, message};
use labelprune_encoders::DiskCache;
use labelprune_io::items::{Dataset, ItemFiles};
use labelprune_io::{Location, Output, Reader};
use labelprune_report::Report;
use serde::Serialize;
use std::fmt;
use std::path::{Path, PathBuf};

/// What to learn from, and how.
#[derive(Clone)]
pub struct Training {
    /// The known labels.
    pub labels: LabelFiles,
    /// The inputs.
    pub inputs: InputFiles,
    /// The labels' vectors, from the model that made the items' dense features.
    pub label_features: Option<Location>,
    /// The vocabulary.
    pub names: Option<Location>,
    /// The language to show names in, if not the one that the texts use most.
    pub language: Option<String>,
    /// The labels of other items, to choose the cut and report on.
    pub validation: Option<Location>,
    /// Reviewers' decisions, the latest last.
    pub feedback: Vec<Location>,
    /// How to fit.
    pub fit: FitOptions,
    /// Which labels to emit.
    pub cut: CutOptions,
}

/// The items that a model is fitted for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// Those that are yet to come.
    NewItems,
    /// Those of the inputs that are no examples.
    TheOthers,
    /// The examples themselves, whose own labels are evidence enough.
    Audit,
}

/// A [`Training`] that passed all checks that need no data.
pub(crate) struct CheckedTraining<'a> {
    training: &'a Training,
    purpose: Purpose,
    pub settings: Settings,
    pub input_paths: Vec<&'a Path>,
}

impl Training {
    /// Learning from these, with every option at its default.
    pub fn new(labels: LabelFiles, inputs: InputFiles) -> Self {
        Self {
            labels,
            inputs,
            label_features: None,
            names: None,
            language: None,
            validation: None,
            feedback: Vec::new(),
            fit: FitOptions::default(),
            cut: CutOptions::default(),
        }
    }

    pub(crate) fn check(&self, purpose: Purpose) -> Result<CheckedTraining<'_>> {
        let settings = self.fit.check(self.cut.check()?)?;
        if self.validation.is_some() && settings.rule == RuleKind::None {
            return Err(Error::call(message![
                "the rule `none` chooses nothing, so it takes no ",
                Setting("validation"),
                "; measure it with `evaluate`"
            ]));
        }
        if self.language.is_some() && self.names.is_none() {
            return Err(Error::call(message![
                Setting("language"),
                " chooses among the languages of ",
                Setting("names")
            ]));
        }
        let is_one_table = self.labels.one_table.is_some();
        if purpose != Purpose::Audit
            && self.inputs.is_empty()
            && !is_one_table
            && !self.labels.labels.may_hold_inputs()
        {
            let inputs = Message::inputs(&Input::ALL, "or");
            return Err(Error::call(message![
                "there is nothing to learn from: give one table without ",
                Setting("labels"),
                ", or give ",
                inputs
            ]));
        }
        if self.label_features.is_some() && self.inputs.features.is_none() && !is_one_table {
            return Err(Error::call(message![
                Setting("label_features"),
                " needs the items' vectors from the same model, as ",
                Input::Features
            ]));
        }
        let tables = self.labels.locations().chain(self.inputs.locations()).chain(&self.label_features);
        let input_paths = input_paths(
            tables.chain(&self.cut.drop).chain(&self.names).chain(&self.validation).chain(&self.feedback),
        )?;
        Ok(CheckedTraining { training: self, purpose, settings, input_paths })
    }

    /// Fits a model, and writes nothing.
    pub fn run(&self, reader: Reader) -> Result<Model> {
        let (new, _) = self.check(Purpose::NewItems)?.fit(reader)?;
        Ok(new.assess(None).model)
    }
}

impl CheckedTraining<'_> {
    /// Reads the tables and fits a model to them.
    pub fn fit(&self, reader: Reader) -> Result<(NewModel, Dataset)> {
        self.learn(reader, |fit| Ok(fit.run()?))
    }

    /// Reads the tables, and has `work` learn from them.
    pub fn learn<T>(&self, reader: Reader, work: impl FnOnce(&Fit) -> Result<T>) -> Result<(T, Dataset)> {
        let Self { training, purpose, .. } = *self;
        let encoder = training
            .fit
            .encoder
            .as_ref()
            .map(|given| labelprune_encoders::load(given, reader.watch))
            .transpose()?;
        let dropped = training.cut.read_dropped(reader)?;
        let files = ItemFiles {
            label_features: training.label_features.as_ref(),
            names: training.names.as_ref(),
            validation: training.validation.as_ref(),
            feedback: &training.feedback,
            labels_suffice: purpose == Purpose::Audit,
            ..training.labels.item_files_with(&training.inputs)
        };
        let mut dataset = files.read(reader)?;
        let examples = &dataset.examples;
        let may_grow = !training.inputs.scores.is_empty();
        let known = KnownLabels { keys: &examples.labels, vocabulary: &examples.vocabulary, may_grow };
        let dropped = training.cut.find_dropped(&dropped, known, reader)?;
        dataset.examples.vocabulary.language = match &training.language {
            Some(language) => examples.vocabulary.find_language(language)?.into(),
            None => usual_language(&dataset.items, examples),
        };
        let fit = Fit {
            items: &dataset.items,
            examples: &dataset.examples,
            others: &if purpose == Purpose::TheOthers { dataset.others() } else { Vec::new() },
            drop: &dropped,
            settings: &self.settings,
            encoder: encoder.as_ref(),
            cache: &DiskCache::of_user(),
            watch: reader.watch,
        };
        Ok((work(&fit)?, dataset))
    }
}

/// Learns a model and saves it.
pub struct Train {
    /// What to learn from, and how.
    pub training: Training,
    /// Where to save the model.
    pub model: PathBuf,
    /// Where to write the report, if anywhere.
    pub report: Option<PathBuf>,
}

/// The summary of [`Train`].
#[derive(Serialize)]
pub struct Trained(pub Summary);

impl Train {
    /// Runs the job.
    pub fn run(&self, reader: Reader) -> Result<Trained> {
        if self.model == Path::new("-") || self.report.as_deref() == Some(Path::new("-")) {
            return Err(Error::call("a model or a report cannot go to standard output; name a file"));
        }
        let training = self.training.check(Purpose::NewItems)?;
        let mut output = Output::create(&self.model, &training.input_paths)?;
        let report =
            self.report.as_ref().map(|path| Output::create(path, &training.input_paths)).transpose()?;
        if report.as_ref().is_some_and(|report| report.replaces_same_file(&output)) {
            return Err(Error::call("the model and the report need a file each"));
        }

        let (new, dataset) = training.fit(reader)?;
        let assessed = new.assess(None);
        reader.watch.begin("saving the model", 0);
        model_file::write(&mut output, &assessed.model)?;
        if let Some(mut report) = report {
            report.write_text(&Report::new(&assessed, &dataset.items, None)?.to_string())?;
            report.commit()?;
        }
        output.commit()?;
        Ok(Trained(assessed.model.summary()))
    }
}

impl fmt::Display for Trained {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        text::write_summary(out, &self.0)
    }
}
