//! One table with a row for each item, which holds both the known labels and the inputs.
//!
//! Its columns get roles, and its cells become the rows of the long tables that those stand for. Give it to
//! [`ItemFiles`](crate::items::ItemFiles), whose [`Dataset`](crate::items::Dataset) then keeps it.

mod inputs;
mod profile;
mod roles;
mod tagged;

pub(crate) use inputs::RowInputs;
pub use roles::RoleChoices;
pub use tagged::{Suggestion, Suggestions};

use crate::batch::{Batch, clean_name};
use crate::error::{Result, shown};
use crate::formats::dense::VectorColumn;
use crate::frame::keys::marked_labels;
use crate::frame::{Column, Frame, Kind};
use crate::table::is_index;
use crate::wanted::Wanted;
use crate::{Location, Reader, Table};
use labelprune_core::roles::{ColumnRole, ListStyle, Role, TableRoles};
use labelprune_core::store::StringList;

/// What a job wants of one table.
#[derive(Clone, Copy)]
pub enum TableUse<'a> {
    /// Its known labels and its inputs, by roles that are found now.
    Learn(&'a RoleChoices),
    /// Only its known labels.
    Judge(&'a RoleChoices),
    /// Only its inputs, by a model's roles. For a model that has none, the texts and vectors are found now.
    Label(Option<&'a TableRoles>),
}

/// One table, as a job is given it.
#[derive(Clone, Copy)]
pub struct TableFile<'a> {
    /// Where it is.
    pub location: &'a Location,
    /// What is wanted of it.
    pub purpose: TableUse<'a>,
}

/// One table that has been read.
pub struct OneTable {
    pub(crate) frame: Frame,
    /// The roles of its columns.
    pub roles: TableRoles,
    /// How the target's cells hold several labels, which is how predictions are written.
    lists: ListStyle,
    /// The name of each row's item.
    names: StringList,
    /// The item of each row, as the dataset numbers it.
    pub items: Vec<u32>,
}

impl OneTable {
    pub(crate) fn read(file: TableFile, reader: Reader) -> Result<Self> {
        let frame = Frame::read(file.location, &|name| roles::is_known(name, file.purpose), reader.watch)?;
        let roles = roles::assign(&frame, file.purpose, reader)?;
        let remembered = if let TableUse::Label(Some(roles)) = file.purpose { roles } else { &roles };
        let lists =
            remembered.with(Role::Target).next().map(|target| target.lists.clone()).unwrap_or_default();
        let mut table = Self { frame, roles, lists, names: StringList::default(), items: Vec::new() };
        table.names = table.read_names()?;
        table.note_failed_cells(reader)?;
        Ok(table)
    }

    /// The name of the column of ids, unless the items go by row number.
    pub fn id(&self) -> Option<&str> {
        self.roles.with(Role::Id).next().map(|id| id.name.as_str())
    }

    /// The title of the item in a row of the table: its cell in the shortest column of text.
    pub fn title(&self, row: usize) -> Option<&str> {
        let shortest = self.roles.with(Role::Text).next()?;
        let value = self.frame.column(&shortest.name).ok()??.cells().get(row);
        (!value.is_blank()).then_some(value.text)
    }

    /// The columns that have one of these roles.
    fn columns(&self, roles: &[Role]) -> Result<Vec<(&ColumnRole, &Column)>> {
        let mut columns = Vec::new();
        for role in self.roles.0.iter().filter(|column| roles.contains(&column.role)) {
            columns.extend(self.frame.column(&role.name)?.map(|column| (role, column)));
        }
        Ok(columns)
    }

    fn read_names(&self) -> Result<StringList> {
        let mut names = StringList::default();
        let id = self.columns(&[Role::Id])?.pop();
        for row in 0..self.frame.rows {
            match id {
                Some((_, id)) => {
                    let name = clean_name(self.frame.sound(id, row)?.name());
                    names.push(&name.map_err(|problem| self.frame.fault(row, problem))?);
                }
                None => names.push(&row.to_string()),
            }
        }
        Ok(names)
    }

    fn note_failed_cells(&self, reader: Reader) -> Result<()> {
        for (_, column) in self.columns(&[Role::Text, Role::Field])? {
            let failed = column.cells().iter().filter(|value| value.kind == Kind::Failed).count();
            if failed > 0 {
                let found = format!(
                    "{failed} cells of {} hold an error or a formula with no result",
                    shown(&column.name)
                );
                reader
                    .watch
                    .note(format!("{}: {found}, and were read as empty.", self.frame.location).into());
            }
        }
        Ok(())
    }

    /// Fills a batch with what `push` makes of each row and its item's name.
    fn batch(
        &self,
        table: Table,
        mut push: impl FnMut(usize, &str, &mut Batch) -> Result<(), String>,
    ) -> Result<Batch> {
        let mut batch = Batch::new(table);
        for row in 0..self.frame.rows {
            push(row, self.names.get(row), &mut batch).map_err(|problem| self.frame.fault(row, problem))?;
        }
        Ok(batch)
    }

    /// All its items, as a list.
    pub(crate) fn list(&self) -> Result<Batch> {
        self.batch(Table::Items, |_, name, batch| batch.push(name, "", None))
    }

    /// The labels of the rows that have any. The others are unknown.
    pub(crate) fn labels(&self) -> Result<Batch> {
        let (roles, targets): (Vec<_>, Vec<_>) = self.columns(&[Role::Target])?.into_iter().unzip();
        let mut batch = self.batch(Table::Labels, |row, name, batch| match targets[..] {
            [target] => {
                let labels = target.cells().get(row).values(&roles[0].lists)?;
                labels.iter().try_for_each(|label| batch.push(name, label, None))
            }
            _ => marked_labels(&targets, row).try_for_each(|label| batch.push(name, label, None)),
        })?;
        batch.has_lists = true;
        Ok(batch)
    }

    /// The long tables of texts and of edges that it stands for, as far as it has such columns.
    pub(crate) fn texts_and_edges(&self) -> Result<(Option<Batch>, Option<Batch>)> {
        let columns = self.columns(&[Role::Text, Role::Field])?;
        let mut edges = Batch::new(Table::Graph);
        let texts = self.batch(Table::Texts, |row, name, texts| {
            let mut inputs = RowInputs::default();
            for (role, column) in &columns {
                inputs.add(role, column.cells().get(row))?;
            }
            inputs.queries.iter().try_for_each(|query| edges.push(query, name, None))?;
            texts.push(name, &inputs.text, None)
        })?;
        let has = |role: Role| self.roles.with(role).next().is_some();
        Ok((has(Role::Text).then_some(texts), has(Role::Field).then_some(edges)))
    }

    /// The table of features that it stands for, if it has vectors.
    pub(crate) fn vectors(&self) -> Result<Option<Batch>> {
        let Some((role, column)) = self.columns(&[Role::Vector])?.pop() else { return Ok(None) };
        let mut parts = Vec::new();
        for part in column
            .arrays
            .iter()
            .flat_map(|arrays| &arrays.parts)
            .filter(|_| profile::has_number_lists(column))
        {
            parts.push((
                VectorColumn::new(part).map_err(|problem| self.frame.location.problem(problem))?,
                part.len(),
            ));
        }
        let mut of_arrays = parts.iter().flat_map(|(part, rows)| (0..*rows).map(|row| part.get(row)));
        let push = |row: usize, name: &str, batch: &mut Batch| {
            let place = || self.frame.place(row);
            if let Some(vector) = of_arrays.next() {
                return batch.push_vector(Some(name), vector?, place);
            }
            let mut inputs = RowInputs::default();
            inputs.add(role, column.cells().get(row))?;
            batch.push_vector(Some(name), inputs.vector.as_deref(), place)
        };
        self.batch(Table::Features, push).map(Some)
    }
}

/// Whether a table that stands alone has more columns than a long table of labels has.
pub fn has_more_than_labels(location: &Location, reader: Reader) -> Result<bool> {
    let labels = Wanted::new(Table::Labels, reader.columns);
    if labels.is_chosen() || !location.may_be_one_table() {
        return Ok(false);
    }
    let frame = Frame::read(location, &|name| labels.uses(name), reader.watch)?;
    Ok(frame.columns.iter().any(|column| !labels.uses(&column.name) && !is_index(&column.name)))
}
