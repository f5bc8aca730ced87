//! Dense vectors: the rows of a NumPy array, or a column of lists in Arrow's batches.

use super::arrow::{Texts, cast, flatten, span};
use super::npy::Npy;
use crate::batch::Batch;
use crate::error::Result;
use crate::table::Places;
use crate::{Location, Table};
use arrow_array::cast::AsArray;
use arrow_array::types::Float32Type;
use arrow_array::{Array, ArrayRef, Float32Array, RecordBatch};
use arrow_schema::DataType;
use labelprune_core::parallel::in_ranges;
use std::io::Read;
use std::ops::Range;

/// A NumPy array of two dimensions.
struct Grid {
    height: usize,
    width: usize,
    is_by_column: bool,
    numbers: Vec<f32>,
}

impl Grid {
    fn read(array: Npy<impl Read>) -> Result<Self, String> {
        let (height, width) = match array.shape[..] {
            [height, width] if width > 0 => (height, width),
            ref other => {
                return Err(format!("its shape is {other:?}; it needs a row of numbers for each vector"));
            }
        };
        let is_by_column = array.is_by_column;
        let mut numbers = Vec::new();
        array.for_each(|some| {
            numbers.extend(some.iter().map(|&number| number as f32));
            Ok(())
        })?;
        Ok(Self { height: height as usize, width: width as usize, is_by_column, numbers })
    }

    fn copy_row(&self, row: usize, vector: &mut Vec<f32>) {
        vector.clear();
        if self.is_by_column {
            vector.extend(self.numbers[row..].iter().step_by(self.height));
        } else {
            vector.extend_from_slice(&self.numbers[row * self.width..][..self.width]);
        }
    }
}

/// Hands the rows of an `.npy` file to `sink` as records, and returns their number.
pub(crate) fn read_npy(
    location: &Location,
    table: Table,
    sink: impl FnMut(Batch) -> Result<()> + Send,
) -> Result<usize> {
    let array = Npy::new(location.open()?).map_err(|problem| location.problem(problem))?;
    location.require_room(
        array.shape.iter().fold(size_of::<f32>() as u64, |bytes, &size| bytes.saturating_mul(size)),
    )?;
    let grid = Grid::read(array).map_err(|problem| location.problem(problem))?;
    let records = |rows: Range<usize>| {
        let mut batch = Batch::new(table);
        let mut vector = Vec::new();
        for row in rows {
            grid.copy_row(row, &mut vector);
            let place = || format!("row {}", row + 1);
            let pushed = batch.push_vector(None, Some(&vector), place);
            pushed.map_err(|problem| location.problem(format!("{}: {problem}", place())))?;
        }
        Ok(batch)
    };
    in_ranges(grid.height, records, sink).map(|()| grid.height)
}

/// A column with a list of numbers, or null, in each row.
pub(crate) struct VectorColumn {
    numbers: Float32Array,
    lists: Option<ArrayRef>,
}

impl VectorColumn {
    pub fn new(column: &ArrayRef) -> Result<Self, String> {
        let (numbers, lists) = flatten(column, "vector")?;
        let kind = numbers.data_type();
        let is_blank = numbers.logical_null_count() == numbers.len();
        if !is_blank && (lists.is_none() || !kind.is_numeric()) {
            return Err(format!(
                "the vector column has the type {}; it needs lists of numbers",
                column.data_type()
            ));
        }
        Ok(Self {
            numbers: cast(&numbers, &DataType::Float32, "vector")?.as_primitive::<Float32Type>().clone(),
            lists,
        })
    }

    pub fn get(&self, row: usize) -> Result<Option<&[f32]>, String> {
        if self.lists.as_ref().is_none_or(|lists| lists.is_null(row)) {
            return Ok(None);
        }
        let own = span(&self.lists, row);
        if self.numbers.null_count() > 0
            && let Some(index) = own.clone().position(|index| self.numbers.is_null(index))
        {
            return Err(format!("number {} of the vector is null or NaN; each must be finite", index + 1));
        }
        Ok(Some(&self.numbers.values()[own]))
    }
}

/// Turns the rows of `records`, which follow `before` others, into those of a table of vectors.
pub(super) fn convert(
    records: &RecordBatch,
    places: Places,
    table: Table,
    before: usize,
) -> Result<Batch, String> {
    let names = places[0].map(|place| Texts::new(records.column(place), table.column(0))).transpose()?;
    let vectors = VectorColumn::new(records.column(places[1].unwrap_or(0)))?;
    let mut batch = Batch::new(table);
    for row in 0..records.num_rows() {
        let name = names.as_ref().map(|names| names.get(row));
        let place = || format!("row {}", before + row + 1);
        let pushed = vectors.get(row).and_then(|vector| batch.push_vector(name, vector, place));
        pushed.map_err(|problem| format!("{}: {problem}", place()))?;
    }
    Ok(batch)
}
