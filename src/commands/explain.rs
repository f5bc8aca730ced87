//! `labelprune explain`

use crate::options::{Cutting, Inputs, paths};
use crate::text::printable;
use crate::{Error, Result, tables};
use clap::Args;
use labelprune_core::model::Explanation;
use labelprune_core::rules::RuleKind;
use labelprune_io::{Loader, Reader, clean_name};
use serde::Serialize;
use std::fmt;
use std::path::PathBuf;

/// Show why an item gets a label, or does not
#[derive(Args)]
#[command(
    after_help = "Example:\n  labelprune explain model.lp --graph edges.tsv --texts texts.tsv --item 'Zeliton Bridge'"
)]
pub struct Explain {
    /// The model, from train or tag
    pub model: PathBuf,
    /// The item
    #[arg(long, value_name = "ID")]
    pub item: String,
    /// The label [default: those emitted, and the best three that are not]
    #[arg(long, value_name = "L")]
    pub label: Option<String>,
    /// The inputs.
    #[command(flatten)]
    pub inputs: Inputs,
    /// Which labels to emit.
    #[command(flatten)]
    pub cutting: Cutting,
}

/// The summary of `explain`.
#[derive(Serialize)]
pub struct Explained {
    /// The item.
    pub item: String,
    /// The model's rule.
    pub rule: RuleKind,
    /// The labels, best first.
    pub labels: Vec<Explanation>,
}

impl Explain {
    /// Runs the job.
    pub fn run(&self, reader: Reader) -> Result<Explained> {
        paths(self.inputs.places().chain(&self.cutting.drop))?;
        let model = tables::open_model(&self.model)?;
        self.inputs.require(&model)?;
        let selection = model.select(self.cutting.cut()?, &self.cutting.dropped(reader)?)?;
        let items = self.inputs.load(Loader::new(reader))?;
        let encoding = model.bind(&items)?;

        let absent = |message: String| Error::from(labelprune_core::Error::Data(message.into()));
        let item = clean_name(&self.item).map_err(Error::call)?;
        let row = items
            .names
            .iter()
            .position(|name| name == item)
            .ok_or_else(|| absent(format!("the inputs have no item {item:?}")))?;
        let find = |name: &String| {
            encoding
                .find_label(&clean_name(name).map_err(Error::call)?)
                .ok_or_else(|| absent(format!("the label {name:?} is never emitted: no example had it")))
        };
        let labels = model.labeller().explain(
            &encoding,
            row as u32,
            &selection,
            self.label.as_ref().map(find).transpose()?,
            3,
        );
        Ok(Explained { item: item.into(), rule: model.rule(), labels })
    }
}

impl fmt::Display for Explained {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{}", printable(&self.item))?;
        if self.labels.is_empty() {
            writeln!(out, "\nIt gets no label: nothing in its inputs is known to the model.")?;
        }
        for label in &self.labels {
            let unit = if self.rule == RuleKind::Calibrate { "probability" } else { "score" };
            let score = label.score.map_or(String::new(), |score| format!(", {unit} {score:.3}"));
            let verdict = if label.emitted { "Emitted" } else { "Not emitted" };
            writeln!(
                out,
                "\n{} ({} examples){score}\n  {verdict}: {}.",
                printable(&label.label),
                label.examples,
                label.decision
            )?;
            if let Some(offset) = label.offset.filter(|offset| offset.abs() > 0.2) {
                writeln!(out, "  Its own held-out record multiplies its odds by {:.2}.", offset.exp())?;
            }
            for opinion in &label.sources {
                let said =
                    opinion.place.zip(opinion.score).map_or("not proposed".into(), |(place, score)| {
                        format!("place {place}, score {score:.3}")
                    });
                writeln!(out, "  {:<13} {said}", opinion.source.name())?;
                for cause in &opinion.because {
                    writeln!(
                        out,
                        "  {:<13}   {:.3}  {} {}",
                        "",
                        cause.weight,
                        cause.kind,
                        printable(&cause.name)
                    )?;
                }
            }
        }
        Ok(())
    }
}
