//! Labels items with a fitted model.

use crate::error::Result;
use crate::files::{InputFiles, input_paths};
use crate::options::CutOptions;
use crate::predictions::{self, Outlets, PredictionTable};
use crate::tables;
use crate::text::Group;
use crate::{model_file, roles, text};
use labelprune_core::items::Items;
use labelprune_core::labels::Naming;
use labelprune_core::model::{Emitted, Model, Run, Selection, Traits};
use labelprune_core::roles::TableRoles;
use labelprune_core::rules::cut::Cut;
use labelprune_core::rules::promise::Promise;
use labelprune_encoders::DiskCache;
use labelprune_io::items::ItemFiles;
use labelprune_io::one_table::{OneTable, Suggestions};
use labelprune_io::{FrameWriter, Location, Reader};
use serde::Serialize;
use std::fmt;
use std::path::Path;

/// A model, or where to find it.
#[derive(Clone, Copy)]
pub enum ModelRef<'a> {
    /// A model's file.
    Saved(&'a Path),
    /// A model that the caller holds.
    Open(&'a Model),
}

/// The settings of the job.
pub struct Predict<'a> {
    /// The model.
    pub model: ModelRef<'a>,
    /// The only items to label, if not all those of the inputs.
    pub items: Option<Location>,
    /// The inputs.
    pub inputs: InputFiles,
    /// Which labels to emit.
    pub cut: CutOptions,
    /// How many of each item's next labels to give for review. The output is then always a long table.
    pub review: Option<usize>,
    /// The language to show names in, if not the model's.
    pub language: Option<String>,
    /// Where the predictions go, if anywhere: a long table, or the inputs' one table with them added.
    pub output: Option<Location>,
}

/// The summary of [`Predict`].
#[derive(Serialize)]
pub struct Predicted {
    /// What the items got.
    #[serde(flatten)]
    pub emitted: Emitted,
    /// What the model's examples are like, and what they got at the same cut when held out.
    pub examples: Group,
    /// The same for these items.
    pub others: Group,
    /// If they came in one table, the roles of its columns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub columns: Option<TableRoles>,
}

/// The items of a job, and the cut for them.
struct Prepared {
    items: Items,
    rows: Vec<u32>,
    selection: Selection,
    table: Option<OneTable>,
}

impl Predict<'_> {
    /// Whether the output is the inputs' one table, with the predictions added.
    pub fn writes_one_table(&self) -> bool {
        self.inputs.table.is_some() && self.review.is_none()
    }

    fn with_model<T>(&self, work: impl FnOnce(&Model) -> Result<T>) -> Result<T> {
        match self.model {
            ModelRef::Saved(path) => work(&model_file::open(path)?),
            ModelRef::Open(model) => work(model),
        }
    }

    fn prepare(&self, model: &Model, cut: Option<Cut>, reader: Reader) -> Result<Prepared> {
        self.inputs.require(model)?;
        let selection = model
            .select(cut, &self.cut.dropped_for(model, reader)?)?
            .with_review(self.review.unwrap_or(0))?;
        let dataset =
            ItemFiles { list: self.items.as_ref(), ..self.inputs.item_files_for(model) }.read(reader)?;
        let items = dataset.items;
        self.inputs.check_score_order(model, &items)?;
        let of_table = || dataset.table.as_ref().map(|table| table.items.clone());
        let rows = dataset.listed.or_else(of_table).unwrap_or_else(|| (0..items.len() as u32).collect());
        Ok(Prepared { items, rows, selection, table: dataset.table })
    }

    /// Runs the job.
    pub fn run(&self, reader: Reader) -> Result<Predicted> {
        let cut = self.cut.check()?;
        let mut paths = input_paths(self.inputs.locations().chain(&self.items).chain(&self.cut.drop))?;
        let mut seal = None;
        if let ModelRef::Saved(path) = self.model {
            paths.push(path);
            seal = Some(model_file::Seal::of(path)?);
        }
        let check_model = || seal.as_ref().map_or(Ok(()), model_file::Seal::check);
        self.with_model(|model| {
            let naming = &Naming::new(model.labels(), self.language.as_deref())?;
            let output_if = |is_wanted: bool| self.output.as_ref().filter(|_| is_wanted);
            let create = |output| PredictionTable::create(output, naming.has_names(), self.review, &paths);
            let mut long = output_if(!self.writes_one_table()).map(create).transpose()?;
            let tagged = output_if(self.writes_one_table()).map(|output| FrameWriter::create(output, &paths));
            let tagged = tagged.transpose()?;
            let prepared = self.prepare(model, cut, reader);
            check_model()?;
            let Prepared { items, rows, selection, table } = prepared?;
            let tagged = table.as_ref().zip(tagged);
            if let Some((table, writer)) = &tagged {
                table.check_fit(writer)?;
            }
            let mut suggestions = Suggestions::new(naming.has_names());
            let emitted = predictions::write(
                Outlets {
                    tables: long.iter_mut().collect(),
                    suggestions: tagged.is_some().then_some(&mut suggestions),
                    usage: None,
                },
                model,
                naming,
                &selection,
                &items,
                &rows,
                reader.watch,
            )?;
            check_model()?;
            tables::commit(long.map(|table| table.writer))?;
            if let Some((table, writer)) = tagged {
                table.write_tagged(writer, &suggestions)?.commit()?;
            }
            let held_out = emitted.gamma.and_then(|gamma| model.curves()?.own().at(gamma));
            Ok(Predicted {
                emitted,
                examples: Group {
                    traits: model.traits(),
                    emitted_per_item: held_out.map(|tally| tally.emitted() / tally.items()),
                },
                others: Group::labelled(Traits::of(&items, &rows), &emitted),
                columns: table.map(|table| table.roles),
            })
        })
    }

    /// For a run that is spread over many jobs: what these items add to its promise, if it makes one.
    pub fn survey(&self, reader: Reader) -> Result<Option<Promise>> {
        self.with_model(|model| {
            let Prepared { items, rows, selection, .. } = self.prepare(model, self.cut.check()?, reader)?;
            Ok(model.survey(Run {
                binding: &model.bind(&items)?.encoding(&rows, &DiskCache::of_user(), reader.watch)?,
                rows: &rows,
                selection: &selection,
                watch: reader.watch,
            })?)
        })
    }
}

impl fmt::Display for Predicted {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(roles) = &self.columns {
            roles::write(out, roles)?;
        }
        text::write_emitted(out, &self.emitted)?;
        text::write_comparison(out, self.examples, self.others, &self.emitted)
    }
}
