//! A whole table in memory, with every row and cell as it came, so that it can be written again.

mod arrays;
mod cells;
mod header;
pub(crate) mod keys;
mod reading;
mod writing;

pub(crate) use arrays::push_array;
pub(crate) use cells::{Cells, Kind, Value};
pub(crate) use header::find_header;
pub use writing::FrameWriter;

use crate::error::{Error, Fault, Result, shown};
use crate::formats::quoting::Dialect;
use crate::location::Location;
use crate::table::is_among;
use arrow_array::ArrayRef;
use arrow_schema::{FieldRef, SchemaRef};
use labelprune_core::Message;
use std::sync::OnceLock;

/// A column as Arrow holds it.
pub(crate) struct Arrays {
    pub field: FieldRef,
    /// One for each of the table's batches.
    pub parts: Vec<ArrayRef>,
}

pub(crate) struct Column {
    pub name: String,
    pub arrays: Option<Arrays>,
    /// Those of arrays are made only when asked for: nobody needs a million vectors as text.
    cells: OnceLock<Cells>,
}

impl Column {
    pub fn of_cells(name: impl Into<String>, cells: Cells) -> Self {
        Self { name: name.into(), arrays: None, cells: cells.into() }
    }

    pub fn of_arrays(arrays: Arrays) -> Self {
        Self { name: arrays.field.name().clone(), arrays: Some(arrays), cells: OnceLock::new() }
    }

    pub fn cells(&self) -> &Cells {
        self.cells.get_or_init(|| {
            let mut cells = Cells::default();
            for part in self.arrays.iter().flat_map(|arrays| &arrays.parts) {
                push_array(part, &mut cells);
            }
            cells
        })
    }
}

/// How a table was saved, beyond its cells.
#[derive(Default)]
pub(crate) struct Appearance {
    /// The rows above its header.
    pub titles: Vec<Vec<String>>,
    pub dialect: Option<Dialect>,
    /// Without a byte order mark, Excel does not take a file for UTF-8.
    pub has_mark: bool,
    pub has_returns: bool,
    pub sheet: Option<String>,
    pub schema: Option<SchemaRef>,
}

pub(crate) struct Frame {
    pub location: Location,
    pub columns: Vec<Column>,
    pub rows: usize,
    /// The line of each row, in formats that have lines.
    pub lines: Vec<u64>,
    pub appearance: Appearance,
}

impl Frame {
    /// The columns that have one of these names.
    pub fn named<'a>(&'a self, names: &[&str]) -> Vec<&'a Column> {
        self.columns.iter().filter(|column| is_among(&column.name, names)).collect()
    }

    /// The column of this name, in any case if none has it exactly.
    pub fn column(&self, name: &str) -> Result<Option<&Column>> {
        let comparable = |name: &str| name.trim().to_lowercase();
        let mut found: Vec<&Column> = self.columns.iter().filter(|column| column.name == name).collect();
        if found.is_empty() {
            found.extend(self.columns.iter().filter(|column| comparable(&column.name) == comparable(name)));
        }
        if found.len() > 1 {
            return Err(self
                .location
                .problem(format!("it has two columns named {}; rename one", shown(name))));
        }
        Ok(found.pop())
    }

    /// Its columns' names, for a message.
    pub fn shown_names(&self) -> String {
        shown(&self.columns.iter().map(|column| column.name.as_str()).collect::<Vec<_>>().join(", "))
    }

    /// Where a row stands, for a message.
    pub fn place(&self, row: usize) -> String {
        self.lines.get(row).map_or_else(|| format!("row {}", row + 1), |line| format!("line {line}"))
    }

    /// An error about a row.
    pub fn fault(&self, row: usize, problem: impl Into<Message>) -> Error {
        match self.lines.get(row) {
            Some(&line) => self.location.fault(Fault::new(line, problem)),
            None => self.location.problem(Message::from(format!("row {}: ", row + 1)).then(problem)),
        }
    }

    /// A cell that cannot be done without.
    pub fn sound<'a>(&self, column: &'a Column, row: usize) -> Result<Value<'a>> {
        let value = column.cells().get(row);
        if value.kind == Kind::Failed {
            let found = format!("the column {} holds {}", shown(&column.name), shown(value.text));
            return Err(
                self.fault(row, format!("{found}, an error or a formula with no result; put a value there"))
            );
        }
        Ok(value)
    }
}
