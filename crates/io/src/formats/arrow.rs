//! Arrow's record batches, in and out. Parquet files and the tables of a calling program are both read as these.

use crate::batch::Batch;
use crate::cell::{Cell, Column};
use crate::error::{Result, shown};
use crate::table::{ACTION, Places, is_for_review, is_plural};
use crate::wanted::Wanted;
use crate::{Location, Table};
use arrow_array::builder::{Float32Builder, Int64Builder, StringBuilder};
use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;
use arrow_array::{Array, ArrayRef, Float64Array, LargeListArray, LargeStringArray, RecordBatch};
use arrow_cast::{CastOptions, cast_with_options};
use arrow_schema::{DataType, Field, Schema, SchemaRef};
use labelprune_core::labels::NameKind;
use labelprune_core::parallel::pipeline;
use labelprune_core::{Message, Watch};
use std::ops::Range;
use std::sync::Arc;

/// Rows to a batch.
pub(crate) const ROWS: usize = 1 << 14;

/// The bytes of a UUID.
const UUID_BYTES: i32 = 16;

pub(crate) fn names(schema: &Schema) -> Vec<&str> {
    schema.fields().iter().map(|field| field.name().as_str()).collect()
}

/// The places of the table's columns in `schema`.
pub(crate) fn find(schema: &Schema, wanted: Wanted) -> Result<Places, Message> {
    let names = names(schema);
    let lists: Vec<bool> =
        schema.fields().iter().map(|field| item_field(field.data_type()).is_some()).collect();
    let numbered =
        wanted.numbered().filter(|places| places.iter().flatten().all(|&place| place < names.len()));
    let found = if numbered.is_some() { numbered } else { wanted.find(&names, |place| lists[place])? };
    found.ok_or_else(|| wanted.missing(&names.join(", "), false))
}

pub(crate) fn item_field(kind: &DataType) -> Option<&Arc<Field>> {
    match kind {
        DataType::List(item)
        | DataType::LargeList(item)
        | DataType::FixedSizeList(item, _)
        | DataType::ListView(item)
        | DataType::LargeListView(item) => Some(item),
        _ => None,
    }
}

pub(crate) fn cast(column: &dyn Array, kind: &DataType, name: &str) -> Result<ArrayRef, String> {
    let strict = CastOptions { safe: false, ..CastOptions::default() };
    let problem =
        |why: String| format!("the {name} column, of type {}, cannot be read: {why}", column.data_type());
    if column.data_type().is_nested() && !kind.is_nested() {
        return Err(problem("give it plain values".into()));
    }
    cast_with_options(column, kind, &strict).map_err(|error| problem(error.to_string()))
}

fn span_of_all(lists: &LargeListArray) -> Range<usize> {
    lists.offsets()[0] as usize..lists.offsets()[lists.len()] as usize
}

/// A column's values, and where each row's start if it holds lists.
pub(crate) fn flatten(column: &ArrayRef, name: &str) -> Result<(ArrayRef, Option<ArrayRef>), String> {
    let Some(item) = item_field(column.data_type()) else { return Ok((column.clone(), None)) };
    let lists = cast(column, &DataType::LargeList(item.clone()), name)?;
    // A slice of a column keeps all the column's values, which would be converted again for each slice.
    let own = span_of_all(lists.as_list());
    Ok((lists.as_list::<i64>().values().slice(own.start, own.len()), Some(lists)))
}

pub(crate) fn span(lists: &Option<ArrayRef>, row: usize) -> Range<usize> {
    match lists.as_ref().map(|lists| lists.as_list::<i64>()) {
        None => row..row + 1,
        Some(lists) if lists.is_null(row) => 0..0,
        Some(lists) => {
            let offsets = lists.offsets();
            (offsets[row] - offsets[0]) as usize..(offsets[row + 1] - offsets[0]) as usize
        }
    }
}

pub(crate) struct Texts {
    values: LargeStringArray,
    /// pandas stores a column of integers that has gaps as floats, and some databases as decimals.
    were_numbers: bool,
}

/// A UUID as it is usually written.
fn uuid(bytes: &[u8]) -> String {
    let digits: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    [&digits[..8], &digits[8..12], &digits[12..16], &digits[16..20], &digits[20..]].join("-")
}

impl Texts {
    pub fn new(column: &dyn Array, name: &str) -> Result<Self, String> {
        if column.data_type() == &DataType::FixedSizeBinary(UUID_BYTES) {
            let values = column.as_fixed_size_binary().iter().map(|bytes| bytes.map(uuid)).collect();
            return Ok(Self { values, were_numbers: false });
        }
        Ok(Self {
            values: cast(column, &DataType::LargeUtf8, name)?.as_string().clone(),
            were_numbers: column.data_type().is_numeric(),
        })
    }

    #[inline]
    pub fn get(&self, index: usize) -> &str {
        let text = if self.values.is_null(index) { "" } else { self.values.value(index) };
        match text {
            "NaN" if self.were_numbers => "",
            _ if self.were_numbers => text
                .split_once('.')
                .filter(|(_, rest)| rest.bytes().all(|digit| digit == b'0'))
                .map_or(text, |(whole, _)| whole),
            _ => text,
        }
    }

    fn bytes(&self, indices: Range<usize>) -> &[u8] {
        &self.values.value_data()
            [self.values.offsets()[indices.start] as usize..self.values.offsets()[indices.end] as usize]
    }
}

/// The same as [`convert`], for a table of names. A row may have a list of names in one language.
fn convert_names(records: &RecordBatch, places: Places, before: usize) -> Result<Batch, String> {
    let [labels, names, languages] = places.map(|place| place.map(|place| records.column(place)));
    let (Some(labels), Some(names)) = (labels, names) else { return Err("it needs labels and names".into()) };
    let labels = Texts::new(labels, "label")?;
    let (names, lists) = flatten(names, "name")?;
    let names = Texts::new(&names, "name")?;
    let languages = languages.map(|column| Texts::new(column, "language")).transpose()?;

    let mut batch = Batch::new(Table::Names);
    for row in 0..records.num_rows() {
        let label = labels.get(row);
        let language = languages.as_ref().map_or("", |languages| languages.get(row));
        let own = span(&lists, row);
        let nameless = own.is_empty().then_some("");
        for name in own.map(|index| names.get(index)).chain(nameless) {
            if !label.is_empty() || !name.is_empty() {
                let pushed = batch.push_named(label, name, NameKind::Preferred, language);
                pushed.map_err(|problem| format!("row {}: {problem}", before + row + 1))?;
            }
        }
    }
    Ok(batch)
}

/// Turns the rows of `records`, which follow `before` others, into those of the table.
fn convert(records: &RecordBatch, places: Places, wanted: Wanted, before: usize) -> Result<Batch, String> {
    let table = wanted.table;
    if table == Table::Names {
        return convert_names(records, places, before);
    }
    if table.has_vectors() {
        return super::dense::convert(records, places, table, before);
    }
    let column = |index: usize| {
        places[index].map(|place| flatten(records.column(place), table.column(index))).transpose()
    };
    let firsts = Texts::new(records.column(places[0].unwrap_or(0)), table.column(0))?;
    let ((seconds, lists), (numbers, number_lists)) = (column(1)?.unzip(), column(2)?.unzip());
    let (lists, number_lists) = (lists.flatten(), number_lists.flatten());
    let seconds = seconds.map(|values| Texts::new(&values, table.column(1))).transpose()?;
    let decisions = numbers.as_ref().filter(|_| table == Table::Labels);
    let decisions = decisions.map(|values| Texts::new(values, table.column(2))).transpose()?;
    let numbers = numbers.filter(|_| decisions.is_none());
    let numbers = numbers.map(|values| cast(&values, &DataType::Float64, table.column(2))).transpose()?;
    let numbers: Option<&Float64Array> =
        numbers.as_ref().map(|numbers| numbers.as_primitive::<Float64Type>());
    let actions = wanted.action(&names(records.schema_ref())).map(|place| records.column(place));
    let actions = actions.and_then(|column| Texts::new(column, ACTION).ok());

    let (mut batch, rows) = (Batch::new(table), records.num_rows());
    let bytes = [
        firsts.bytes(0..rows),
        seconds.as_ref().filter(|_| lists.is_none()).map_or(&[], |texts| texts.bytes(0..rows)),
    ];
    batch.reserve(rows, bytes[0].len().max(bytes[1].len()));
    batch.plain = lists.is_none()
        && bytes
            .iter()
            .all(|bytes| bytes.is_ascii() && memchr::memchr3(b'\t', b'\n', b'\r', bytes).is_none());
    batch.has_lists = lists.is_some();
    batch.expects_lists = places[1].is_some_and(|place| is_plural(records.schema_ref().field(place).name()));
    let mut push = |row: usize| {
        let (first, own, of_numbers) = (firsts.get(row), span(&lists, row), span(&number_lists, row));
        if (numbers.is_some() || number_lists.is_some()) && own.len() != of_numbers.len() {
            return Err(format!("the lists of {} and {} differ in length", table.column(1), table.column(2)));
        }
        let is_withheld = actions.as_ref().is_some_and(|actions| is_for_review(actions.get(row)));
        if is_withheld || (own.is_empty() && table != Table::Graph) {
            return batch.push(first, "", None);
        }
        own.zip(of_numbers.start..).try_for_each(|(index, of_number)| {
            let second = seconds.as_ref().map_or("", |texts| texts.get(index));
            match numbers.filter(|_| table != Table::Scores || !second.is_empty()) {
                Some(numbers) if numbers.is_null(of_number) => {
                    Err(format!("the {} of {} is missing", table.column(2), shown(second)))
                }
                _ if first.is_empty() && second.is_empty() => Ok(()),
                _ if table == Table::Labels => {
                    let index = if number_lists.is_some() { of_number } else { row };
                    batch.push_decided(
                        first,
                        second,
                        decisions.as_ref().map(|decisions| decisions.get(index)),
                    )
                }
                numbers => batch.push(first, second, numbers.map(|numbers| numbers.value(of_number))),
            }
        })
    };
    (0..rows)
        .try_for_each(|row| push(row).map_err(|problem| format!("row {}: {problem}", before + row + 1)))?;
    Ok(batch)
}

/// The batches, cut to a size that keeps all threads busy.
pub(crate) fn slices(batches: &[RecordBatch]) -> impl Iterator<Item = RecordBatch> {
    batches.iter().flat_map(|batch| {
        (0..batch.num_rows())
            .step_by(ROWS)
            .map(|start| batch.slice(start, ROWS.min(batch.num_rows() - start)))
    })
}

/// Hands the rows of `records` to `sink`.
pub(crate) fn read(
    records: impl Iterator<Item = Result<RecordBatch>> + Send,
    location: &Location,
    places: Places,
    wanted: Wanted,
    watch: &dyn Watch,
    sink: impl FnMut(Batch) -> Result<()> + Send,
) -> Result<()> {
    let mut rows = 0;
    let numbered = records.map(move |records| {
        let (before, records) = (rows, records?);
        rows += records.num_rows();
        Ok((before, records))
    });
    let work = |(before, records): (usize, RecordBatch)| {
        watch.advance(0)?;
        convert(&records, places, wanted, before).map_err(|problem| location.problem(problem))
    };
    pipeline(numbered, work, sink)
}

pub(crate) fn schema(columns: &[Column]) -> SchemaRef {
    let field = |column: &Column| match column {
        Column::Text(name) => Field::new(*name, DataType::Utf8, true),
        Column::Count(name) => Field::new(*name, DataType::Int64, true),
        Column::Number(name) => Field::new(*name, DataType::Float32, true),
    };
    Arc::new(Schema::new(columns.iter().map(field).collect::<Vec<_>>()))
}

/// One column being written.
pub(crate) enum Builder {
    Text(StringBuilder),
    Count(Int64Builder),
    Number(Float32Builder),
}

impl Builder {
    pub fn new(column: &Column) -> Self {
        match column {
            Column::Text(_) => Self::Text(StringBuilder::new()),
            Column::Count(_) => Self::Count(Int64Builder::new()),
            Column::Number(_) => Self::Number(Float32Builder::new()),
        }
    }

    #[inline]
    pub fn push(&mut self, cell: Cell) {
        match self {
            Self::Text(texts) => {
                texts.append_option(if let Cell::Text(text) = cell { Some(text) } else { None })
            }
            Self::Count(counts) => {
                counts.append_option(if let Cell::Count(count) = cell { Some(count as i64) } else { None })
            }
            Self::Number(numbers) => {
                numbers.append_option(if let Cell::Number(number) = cell { Some(number) } else { None })
            }
        }
    }

    pub fn finish(&mut self) -> ArrayRef {
        match self {
            Self::Text(texts) => Arc::new(texts.finish()),
            Self::Count(counts) => Arc::new(counts.finish()),
            Self::Number(numbers) => Arc::new(numbers.finish()),
        }
    }
}
