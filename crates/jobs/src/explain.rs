//! Shows why an item gets a label, or does not.

use crate::error::{Error, Result};
use crate::files::{InputFiles, input_paths};
use crate::model_file;
use crate::options::CutOptions;
use crate::text::{printable, titled};
use labelprune_core::features::Binding;
use labelprune_core::labels::Naming;
use labelprune_core::model::{Explanation, Model, Wording};
use labelprune_core::rules::RuleKind;
use labelprune_io::items::Dataset;
use labelprune_io::{Reader, clean_name};
use labelprune_report::numbers::counted;
use serde::Serialize;
use std::fmt;
use std::path::PathBuf;

/// The labels to explain beyond those that are emitted.
pub(crate) const RUNNERS_UP: usize = 3;
/// As much of a title as fits a line.
const TITLE_BYTES: usize = 100;
/// An offset below this moves a label's odds by about a fifth or less, which is not worth a line.
const NOTABLE_OFFSET: f32 = 0.2;

/// The settings of the job.
pub struct Explain {
    /// The model's file.
    pub model: PathBuf,
    /// The item.
    pub item: String,
    /// The label, if not those emitted and the best few that are not.
    pub label: Option<String>,
    /// The inputs.
    pub inputs: InputFiles,
    /// Which labels to emit.
    pub cut: CutOptions,
    /// The language to show names in, if not the model's.
    pub language: Option<String>,
}

/// The summary of [`Explain`].
#[derive(Serialize)]
pub struct Explained {
    /// The item.
    pub item: String,
    /// Its title, if it came in one table.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The model's rule.
    pub rule: RuleKind,
    /// The labels, best first.
    pub labels: Vec<Explanation>,
}

fn absent(problem: String) -> Error {
    labelprune_core::Error::Data(problem.into()).into()
}

/// The label that the user means by a key, a `<URI>` or a name.
pub(crate) fn find_label(model: &Model, binding: &Binding, typed: &str) -> Result<u32> {
    if let Some(label) = binding.find_label(typed) {
        return Ok(label);
    }
    let keys = model.labels().keys_of(&[typed.into()], "label")?;
    let nor = if model.labels().vocabulary.is_given() {
        ", and the vocabulary has no such key or name"
    } else {
        ""
    };
    let unknown = || absent(format!("the label {typed:?} is never emitted: no example had it{nor}"));
    keys.iter().find_map(|key| binding.find_label(key)).ok_or_else(unknown)
}

impl Explain {
    /// Runs the job.
    pub fn run(&self, reader: Reader) -> Result<Explained> {
        let cut = self.cut.check()?;
        let item = clean_name(&self.item).map_err(Error::call)?;
        let label = self.label.as_deref().map(clean_name).transpose().map_err(Error::call)?;
        input_paths(self.inputs.locations().chain(&self.cut.drop))?;
        let model = model_file::open(&self.model)?;
        self.inputs.require(&model)?;
        let naming = &Naming::new(model.labels(), self.language.as_deref())?;
        let selection = model.select(cut, &self.cut.dropped_for(&model, reader)?)?;

        let Dataset { items, table, .. } = self.inputs.item_files_for(&model).read(reader)?;
        self.inputs.check_score_order(&model, &items)?;
        let binding = model.bind(&items)?;
        let Some(row) = items.names.iter().position(|name| name == item) else {
            return Err(absent(format!("the inputs have no item {item:?}")));
        };
        let label = label.map(|typed| find_label(&model, &binding, &typed)).transpose()?;
        let wording = Wording { naming, roles: model.roles() };
        let labels = model.labeller().explain(&binding, row as u32, &selection, label, RUNNERS_UP, wording);
        let title = table
            .as_ref()
            .and_then(|table| table.title(table.items.iter().position(|&item| item as usize == row)?));
        Ok(Explained { item: item.into(), title: title.map(String::from), rule: model.rule(), labels })
    }
}

impl fmt::Display for Explained {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.title {
            Some(title) => {
                let opening = &title[..title.floor_char_boundary(TITLE_BYTES)];
                writeln!(out, "{}: {}", printable(&self.item), printable(opening))?
            }
            None => writeln!(out, "{}", printable(&self.item))?,
        }
        if self.labels.is_empty() {
            writeln!(out, "\nIt gets no label: nothing in its inputs is known to the model.")?;
        }
        for label in &self.labels {
            let unit = if self.rule == RuleKind::Calibrate { "probability" } else { "score" };
            let score = label.rounded.as_ref().map_or(String::new(), |score| format!(", {unit} {score}"));
            let verdict = if label.emitted { "Emitted" } else { "Not emitted" };
            writeln!(
                out,
                "\n{} ({}){score}\n  {verdict}: {}.",
                titled(&label.label, label.name.as_deref()),
                counted(label.examples as usize, "example"),
                label.decision
            )?;
            for reason in &label.reasons {
                writeln!(out, "  {}", printable(reason))?;
            }
            if let Some(offset) = label.offset.filter(|offset| offset.abs() > NOTABLE_OFFSET) {
                writeln!(out, "  Its own held-out record multiplies its odds by {:.2}.", offset.exp())?;
            }
            for opinion in &label.sources {
                let said =
                    opinion.place.zip(opinion.score).map_or("not among its best".into(), |(place, score)| {
                        format!("place {place}, score {score:.3}")
                    });
                writeln!(out, "  {:<13} {said}", opinion.source.name())?;
                for cause in &opinion.because {
                    writeln!(
                        out,
                        "  {:<13}   {:.3}  {} {}",
                        "",
                        cause.weight,
                        <&str>::from(cause.kind),
                        printable(&cause.name)
                    )?;
                }
            }
        }
        Ok(())
    }
}
