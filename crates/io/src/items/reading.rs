//! Adds one table after another to the builder, and checks that each joins those before it.

use super::builder::{ItemsBuilder, Role};
use super::feedback::Reviewed;
use super::joining::{Numbered, Overlap, collision};
use super::pairs::Scale;
use crate::batch::Batch;
use crate::error::{Result, shown};
use crate::location::Location;
use crate::one_table::{OneTable, TableFile, TableUse};
use crate::reader::Reader;
use crate::table::Table;
use crate::wanted::Wanted;
use labelprune_core::message;

/// The most bytes of text to make room for on the word of a file's size.
const RESERVED_TEXT: u64 = 1 << 32;

/// The file of known labels.
#[derive(Clone, Copy)]
struct ExampleFile<'a> {
    location: &'a Location,
    count: usize,
    /// The number of its rows, if it names its items by row number.
    rows: Option<usize>,
}

/// What a table turned out to hold.
pub(super) struct Contents<'a> {
    overlap: Overlap,
    numbered: Option<Numbered<'a>>,
}

/// The tables so far.
pub(super) struct Reading<'a> {
    reader: Reader<'a>,
    pub builder: ItemsBuilder,
    examples: Option<ExampleFile<'a>>,
    /// The first file that named its items by row number.
    numbered: Option<Numbered<'a>>,
}

impl<'a> Reading<'a> {
    pub fn new(reader: Reader<'a>) -> Self {
        Self { reader, builder: ItemsBuilder::new(Scale::Tables), examples: None, numbered: None }
    }

    /// Whether the examples are named by their rows in a file.
    pub fn goes_by_row(&self) -> bool {
        self.examples.is_some_and(|examples| examples.rows.is_some())
    }

    /// Adds reviewers' decisions. They must follow the known labels.
    pub fn feedback(&mut self, locations: &[Location]) -> Result<()> {
        let Some(last) = locations.last() else { return Ok(()) };
        let mut reviewed = Reviewed::default();
        for location in locations {
            reviewed.read(location, self.reader)?;
        }
        self.builder.add_feedback(reviewed).map_err(|problem| last.problem(problem))
    }

    fn example_count(&self) -> usize {
        self.examples.map_or(0, |examples| examples.count)
    }

    /// Adds a table. If it names no items, they are numbered from `first_number`.
    pub fn table(&mut self, location: &'a Location, role: Role, first_number: usize) -> Result<Contents<'a>> {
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
        let mut wanted = Wanted::new(role.table(), self.reader.columns);
        wanted.only_emitted = matches!(role, Role::Judged(_) | Role::Unjudged);
        let rows = self.reader.read_from(first_number, location, wanted, add)?;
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
    pub fn table_labels(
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

    /// Gives every row of one table its item.
    pub fn table_items(&mut self, table: &mut OneTable) -> Result<()> {
        let items = self.builder.add_items(&table.list()?);
        table.items = items.map_err(|problem| table.frame.location.problem(problem))?;
        Ok(())
    }

    pub fn table_inputs(&mut self, table: &OneTable) -> Result<()> {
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
    pub fn unjoined(&mut self, location: &'a Location, role: Role) -> Result<Contents<'a>> {
        let contents = self.table(location, role, 0)?;
        if let Some(numbered) = contents.numbered {
            numbered.require_rows_of(*self.numbered.get_or_insert(numbered))?;
        }
        Ok(contents)
    }

    /// Adds a table that must have an example, if there are any.
    pub fn joined(&mut self, location: &'a Location, role: Role) -> Result<()> {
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

    pub fn labels(&mut self, location: &'a Location) -> Result<()> {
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
    pub fn validation(&mut self, location: &'a Location) -> Result<()> {
        let labels_held_inputs = self.builder.has_carried_features() || self.builder.has_texts();
        match self.numbered {
            Some(labels) if labels_held_inputs => self.table(location, Role::Validation, labels.rows)?,
            _ => self.unjoined(location, Role::Validation)?,
        };
        Ok(())
    }

    /// Were the examples row numbers and these items names, they would join by accident.
    pub fn judged(&mut self, location: &'a Location, number: usize) -> Result<()> {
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

    pub fn features(&mut self, location: &'a Location) -> Result<()> {
        match self.examples.filter(|_| self.builder.has_carried_features()) {
            None => self.joined(location, Role::Features),
            Some(examples) if examples.is_all_of(location) => Ok(()),
            Some(examples) => Err(collision(examples.location, location)),
        }
    }

    pub fn texts(&mut self, location: &'a Location) -> Result<()> {
        let carrier = self.examples.filter(|_| self.builder.has_texts());
        if carrier.is_some_and(|examples| examples.is_all_of(location)) {
            return Ok(());
        }
        // A file that is larger than the memory may still have texts that fit.
        if location.require_room(location.size()).is_ok() {
            self.builder.reserve_texts(location.size().min(RESERVED_TEXT) as usize);
        }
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
