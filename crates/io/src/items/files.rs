//! Reads a job's tables, from files or from memory, in the one order that gives items their rows.

use super::builder::{ItemsBuilder, Role};
use super::dataset::Dataset;
use super::joining::{
    Numbered, Overlap, check_label_features, check_validation, collision, require_listed_label,
    require_shared_label,
};
use super::pairs::Scale;
use super::vocabulary;
use crate::batch::Batch;
use crate::error::{Result, shown};
use crate::location::Location;
use crate::one_table::{OneTable, TableFile, TableUse};
use crate::reader::Reader;
use crate::table::Table;
use labelprune_core::Argument::Setting;
use labelprune_core::roles::Role as ColumnRole;
use labelprune_core::{Input, message};

/// The most bytes of text to make room for on the word of a file's size.
const RESERVED_TEXT: u64 = 1 << 32;

/// The tables that describe some items. Any may be left out.
///
/// Items take their rows in the order of these fields, so the examples are the first.
#[derive(Default)]
pub struct ItemFiles<'a> {
    /// One table of items, with their known labels, their inputs or both.
    pub table: Option<TableFile<'a>>,
    /// The known labels, if no table holds them. In some formats the file holds texts or features too.
    pub labels: Option<&'a Location>,
    /// The labels of further items, to choose the cut on.
    pub validation: Option<&'a Location>,
    /// A list of items.
    pub list: Option<&'a Location>,
    /// The predictions of each outside classifier, as an input.
    pub scores: &'a [Location],
    /// Predictions to judge by the known labels.
    pub judged: Vec<&'a Location>,
    /// Predictions for any items.
    pub unjudged: Option<&'a Location>,
    /// Pairs of an item and a label that do not count among predictions.
    pub excluded: Option<&'a Location>,
    /// The labels of another set of items, such as a training set.
    pub train_labels: Option<&'a Location>,
    /// Each label's parents, which are added to all known labels.
    pub parents: Option<&'a Location>,
    /// The items' features.
    pub features: Option<&'a Location>,
    /// The labels' vectors, in the space of the items' dense features.
    pub label_features: Option<&'a Location>,
    /// The items' texts.
    pub texts: Option<&'a Location>,
    /// The click graph.
    pub graph: Option<&'a Location>,
    /// The vocabulary.
    pub names: Option<&'a Location>,
}

impl ItemFiles<'_> {
    /// Reads all the tables, and checks that they join.
    pub fn read(&self, reader: Reader) -> Result<Dataset> {
        let mut reading =
            Reading { reader, builder: ItemsBuilder::new(Scale::Tables), examples: None, numbered: None };
        let mut table = self.table.map(|file| OneTable::read(file, reader)).transpose()?;
        if let Some((file, table)) = self.table.zip(table.as_ref()) {
            self.check_roles(file, table)?;
            reading.table_labels(file, table)?;
        }
        if let Some(location) = self.labels {
            reading.labels(location)?;
        }
        if let Some(location) = self.validation {
            reading.validation(location)?;
        }
        if let Some(location) = self.list {
            reading.unjoined(location, Role::List)?;
        }
        if let Some(table) = &mut table {
            table.items = reading
                .builder
                .add_items(&table.list()?)
                .map_err(|problem| table.frame.location.problem(problem))?;
        }
        for (number, location) in self.scores.iter().enumerate() {
            reading.joined(location, Role::Scores(number))?;
        }
        for (number, location) in self.judged.iter().enumerate() {
            reading.judged(location, number)?;
        }
        if let Some(location) = self.unjudged {
            reading.unjoined(location, Role::Unjudged)?;
        }
        if let Some(location) = self.excluded {
            reading.table(location, Role::Excluded, 0)?;
        }
        if let Some(location) = self.train_labels {
            reading.table(location, Role::TrainLabels, 0)?;
        }
        if let Some(location) = self.parents {
            reading.table(location, Role::Parents, 0)?;
        }
        if let Some(location) = self.features {
            reading.features(location)?;
        }
        if let Some(location) = self.texts {
            reading.texts(location)?;
        }
        if let Some(location) = self.graph {
            reading.joined(location, Role::Graph)?;
        }
        if let Some(table) = &table {
            reading.table_inputs(table)?;
        }
        if let Some(location) = self.label_features {
            reading.table(location, Role::LabelFeatures, 0)?;
        }
        if let Some(location) = self.names {
            reading.builder.add_vocabulary(vocabulary::read(location, reader)?);
        }
        let mut dataset = reading.builder.finish();
        dataset.examples.roles = table.as_ref().map(|table| table.roles.clone());
        dataset.table = table;
        self.check(&dataset)?;
        Ok(dataset)
    }

    /// Checks that one table and the other inputs give something to go by, and no input twice.
    fn check_roles(&self, file: TableFile, table: &OneTable) -> Result<()> {
        if let Some(vectors) = table.roles.with(ColumnRole::Vector).next().filter(|_| self.features.is_some())
        {
            let found = format!("its column {} holds vectors, so it takes no ", shown(&vectors.name));
            return Err(file.location.problem(message![found, Input::Features]));
        }
        let has_others =
            [self.graph, self.texts, self.features, self.scores.first()].iter().any(Option::is_some);
        let needs_inputs = !matches!(file.purpose, TableUse::Judge(_)) && table.frame.rows > 0;
        if needs_inputs && !has_others && table.roles.inputs().next().is_none() {
            let why = |column: &labelprune_core::roles::ColumnRole| {
                Some(format!("{} ({})", shown(&column.name), column.reason.as_ref()?))
            };
            let unused: Vec<String> = table.roles.0.iter().filter_map(why).collect();
            let inputs = labelprune_core::Message::inputs(&Input::ALL, "or");
            let problem = match unused.is_empty() {
                true => message!["it has no column to go by; add one, or give ", inputs],
                false => message![
                    format!("it has no column to go by, only {}; name one with ", unused.join(", ")),
                    Setting("use")
                ],
            };
            return Err(file.location.problem(problem));
        }
        Ok(())
    }

    fn check(&self, dataset: &Dataset) -> Result<()> {
        if let Some(location) = self.labels.or(self.table.map(|table| table.location)) {
            let scores = dataset.items.scores.iter().map(|scores| &scores.ranked);
            for predictions in scores.chain(&dataset.judged).chain(&dataset.unjudged) {
                require_shared_label(location, &dataset.examples, predictions)?;
            }
        }
        if let Some(location) = self.validation {
            check_validation(location, &dataset.examples, &dataset.items)?;
        }
        if let Some(location) = self.label_features {
            check_label_features(location, &dataset.examples, &dataset.items)?;
        }
        if let Some(location) = self.names {
            require_listed_label(location, &dataset.examples)?;
        }
        Ok(())
    }
}

/// The file of known labels.
#[derive(Clone, Copy)]
struct ExampleFile<'a> {
    location: &'a Location,
    count: usize,
    /// The number of its rows, if it names its items by row number.
    rows: Option<usize>,
}

/// What a table turned out to hold.
struct Contents<'a> {
    overlap: Overlap,
    numbered: Option<Numbered<'a>>,
}

/// One run of [`ItemFiles::read`].
struct Reading<'a> {
    reader: Reader<'a>,
    builder: ItemsBuilder,
    examples: Option<ExampleFile<'a>>,
    /// The first file that named its items by row number.
    numbered: Option<Numbered<'a>>,
}

impl<'a> Reading<'a> {
    fn example_count(&self) -> usize {
        self.examples.map_or(0, |examples| examples.count)
    }

    /// Adds a table. If it names no items, they are numbered from `first_number`.
    fn table(&mut self, location: &'a Location, role: Role, first_number: usize) -> Result<Contents<'a>> {
        let mut overlap = Overlap::new(self.example_count());
        let carries_texts = matches!(role, Role::Labels | Role::Validation);
        let carries_features = role == Role::Labels || first_number > 0;
        let builder = &mut self.builder;
        let mut add = |batch: Batch| {
            let items = builder.add(role, &batch).map_err(|problem| location.problem(problem))?;
            overlap.see(&items);
            if carries_texts {
                builder.add_carried_texts(&batch, &items);
            }
            if carries_features {
                builder.add_carried_features(&batch, &items);
            }
            Ok(())
        };
        // A table with no rows is given all the same.
        add(Batch::new(role.table()))?;
        let rows = self.reader.read_from(first_number, location, role.table(), add)?;
        if role.table() == Table::Labels {
            self.builder.labels_may_be_names |= location.format.is_annifs();
            self.end_labels(location, role)?;
        }
        Ok(Contents { overlap, numbered: rows.map(|rows| Numbered { location, rows }) })
    }

    fn end_labels(&mut self, location: &Location, role: Role) -> Result<()> {
        for note in
            self.builder.end_labels(role, self.reader.split).map_err(|problem| location.problem(problem))?
        {
            self.reader.watch.note(message![format!("{location}: "), note]);
        }
        Ok(())
    }

    /// Adds the known labels of one table, if they are wanted.
    fn table_labels(
        &mut self,
        TableFile { location, purpose }: TableFile<'a>,
        table: &OneTable,
    ) -> Result<()> {
        let rows = table.id().is_none().then_some(table.frame.rows);
        self.numbered = rows.map(|rows| Numbered { location, rows });
        if matches!(purpose, TableUse::Label(_)) {
            return Ok(());
        }
        self.builder.add(Role::Labels, &table.labels()?).map_err(|problem| location.problem(problem))?;
        self.builder.labels_may_be_names = true;
        self.examples = Some(ExampleFile { location, count: self.builder.names().len(), rows });
        self.end_labels(location, Role::Labels)
    }

    fn table_inputs(&mut self, table: &OneTable) -> Result<()> {
        let (texts, edges) = table.texts_and_edges()?;
        for (role, batch) in [(Role::Texts, texts), (Role::Graph, edges), (Role::Features, table.vectors()?)]
        {
            if let Some(batch) = batch {
                self.builder.add(role, &batch).map_err(|problem| table.frame.location.problem(problem))?;
            }
        }
        Ok(())
    }

    /// Adds a table of items that need not be examples.
    fn unjoined(&mut self, location: &'a Location, role: Role) -> Result<Contents<'a>> {
        let contents = self.table(location, role, 0)?;
        if let Some(numbered) = contents.numbered {
            numbered.require_rows_of(*self.numbered.get_or_insert(numbered))?;
        }
        Ok(contents)
    }

    /// Adds a table that must have an example, if there are any.
    fn joined(&mut self, location: &'a Location, role: Role) -> Result<()> {
        let contents = self.unjoined(location, role)?;
        if let Some(numbered) = contents.numbered {
            numbered.require_examples(self.builder.names(), self.example_count())?;
        }
        // A classifier may well have predicted nothing.
        if role.table() != Table::Scores {
            contents.overlap.require_rows(location)?;
        }
        contents.overlap.require_example(location, self.builder.names())
    }

    fn labels(&mut self, location: &'a Location) -> Result<()> {
        let rows = self.unjoined(location, Role::Labels)?.numbered.map(|numbered| numbered.rows);
        let count = self.builder.names().len();
        if count == 0 {
            return Err(location.problem("it has no rows; give each example a row with its item and label"));
        }
        if let Some(skipped) = rows.map(|rows| rows - count).filter(|&skipped| skipped > 0) {
            self.reader
                .watch
                .note(format!("{location}: {skipped} lines have no tab, so they are no examples.").into());
        }
        self.examples = Some(ExampleFile { location, count, rows });
        Ok(())
    }

    /// If the examples' file held their inputs and no names, so may this one, and its rows are numbered on.
    fn validation(&mut self, location: &'a Location) -> Result<()> {
        let labels_held_inputs = self.builder.has_carried_features() || self.builder.has_texts();
        match self.numbered {
            Some(labels) if labels_held_inputs => self.table(location, Role::Validation, labels.rows)?,
            _ => self.unjoined(location, Role::Validation)?,
        };
        Ok(())
    }

    /// Were the examples row numbers and these items names, they would join by accident.
    fn judged(&mut self, location: &'a Location, number: usize) -> Result<()> {
        self.joined(location, Role::Judged(number))?;
        let names = self.builder.names();
        let Some(ExampleFile { location: labels, rows: Some(rows), count }) = self.examples else {
            return Ok(());
        };
        let is_row = |name: &&str| name.parse::<usize>().is_ok_and(|row| row < rows);
        match (count..names.len()).map(|item| names.get(item)).find(|name| !is_row(name)) {
            Some(stranger) => Err(location.problem(format!(
                "it has the item {}, but the {rows} items of {labels} are named by row number from 0; name the items alike in both",
                shown(stranger)
            ))),
            None => Ok(()),
        }
    }

    fn features(&mut self, location: &'a Location) -> Result<()> {
        match self.examples.filter(|_| self.builder.has_carried_features()) {
            None => self.joined(location, Role::Features),
            Some(examples) if examples.is_all_of(location) => Ok(()),
            Some(examples) => Err(collision(examples.location, location)),
        }
    }

    fn texts(&mut self, location: &'a Location) -> Result<()> {
        let carrier = self.examples.filter(|_| self.builder.has_texts());
        if carrier.is_some_and(|examples| examples.is_all_of(location)) {
            return Ok(());
        }
        self.builder.reserve_texts(location.size().min(RESERVED_TEXT) as usize);
        let Some(examples) = carrier else { return self.joined(location, Role::Texts) };
        let contents = self.table(location, Role::Texts, 0)?;
        if examples.rows.is_some() && contents.overlap.has_example {
            return Err(collision(examples.location, location));
        }
        match contents.numbered {
            Some(numbered) => numbered.require_rows_of(*self.numbered.get_or_insert(numbered)),
            None => Ok(()),
        }
    }
}

impl ExampleFile<'_> {
    /// Whether `input` is this very file and every row of it is an example, so that it is read already.
    fn is_all_of(self, input: &Location) -> bool {
        self.rows.is_some() && self.location.path == input.path
    }
}
