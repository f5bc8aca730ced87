//! Gives the items of a result the type that their ids had in the calling program's tables.

use crate::formats::arrow::{self, Texts, cast};
use crate::table::Table;
use crate::wanted::{ColumnChoice, Wanted};
use crate::{Location, Memory};
use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{DataType, Field, Schema};
use std::sync::Arc;

fn plain(kind: &DataType) -> &DataType {
    if let DataType::Dictionary(_, values) = kind { values } else { kind }
}

/// Where a table's ids come from.
#[derive(Clone, Copy)]
pub enum Ids<'a> {
    /// The items of a long table.
    Long(&'a Location, Table),
    /// One table's column of this name, or else its row numbers.
    OneTable(&'a Location, Option<&'a str>),
}

impl Ids<'_> {
    /// Their type, if the table is the calling program's.
    fn kind(self, choices: &[ColumnChoice]) -> Option<DataType> {
        let (Self::Long(location, _) | Self::OneTable(location, _)) = self;
        let Memory::Table(schema, _) = location.memory.as_deref()? else { return None };
        let field = match self {
            Self::OneTable(_, None) => return Some(DataType::Int64),
            Self::OneTable(_, Some(name)) => schema.field_with_name(name).ok()?,
            Self::Long(_, table) => {
                let places = arrow::find(schema, Wanted::new(table, choices)).ok()?;
                schema.field(places[usize::from(table == Table::Graph)]?)
            }
        };
        Some(plain(field.data_type()).clone())
    }
}

/// The names as values of a type, if that changes none.
fn typed(names: &ArrayRef, kind: &DataType) -> Option<ArrayRef> {
    let values = cast(names, kind, "item").ok()?;
    let [before, after] = [Texts::new(names, "item").ok()?, Texts::new(&values, "item").ok()?];
    (0..names.len()).all(|row| before.get(row) == after.get(row)).then_some(values)
}

/// The batches of a result whose first column names items. If the first of the `given` tables that is in
/// memory has numbers or dates for ids, and every item fits that type, the column gets it.
pub fn with_typed_ids(
    batches: Vec<RecordBatch>,
    given: &[Ids],
    choices: &[ColumnChoice],
) -> Vec<RecordBatch> {
    let kind = given.iter().find_map(|ids| ids.kind(choices));
    let Some(kind) = kind.filter(|kind| kind.is_numeric() || kind.is_temporal()) else { return batches };
    let retype = |batch: &RecordBatch| {
        let mut fields = batch.schema().fields().to_vec();
        let mut columns = batch.columns().to_vec();
        columns[0] = typed(&columns[0], &kind)?;
        fields[0] = Arc::new(Field::new(fields[0].name(), kind.clone(), true));
        RecordBatch::try_new(Arc::new(Schema::new(fields)), columns).ok()
    };
    batches.iter().map(retype).collect::<Option<_>>().unwrap_or(batches)
}
