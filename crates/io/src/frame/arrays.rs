//! Turns Arrow's arrays into cells, and cells into arrays.

use super::cells::{Cells, Kind, Value};
use crate::formats::arrow::{Texts, cast, flatten, item_field, span};
use crate::formats::jsonl;
use arrow_array::builder::{NullBufferBuilder, OffsetBufferBuilder};
use arrow_array::{
    Array, ArrayRef, BooleanArray, Float64Array, Int64Array, LargeListArray, LargeStringArray,
};
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::{DataType, Field, TimeUnit};
use std::sync::Arc;

fn push_lists(array: &ArrayRef, cells: &mut Cells) -> Result<(), String> {
    let (values, lists) = flatten(array, "list")?;
    let mut inner = Cells::default();
    push_array(&values, &mut inner);
    for row in 0..array.len() {
        if array.is_null(row) {
            cells.push(Kind::Null, "");
            continue;
        }
        let mut json = String::from("[");
        for (position, index) in span(&lists, row).enumerate() {
            if position > 0 {
                json.push(',');
            }
            inner.get(index).write_json(&mut json);
        }
        json.push(']');
        cells.push(Kind::List, &json);
    }
    Ok(())
}

fn push_scalars(array: &ArrayRef, kind: Kind, cells: &mut Cells) -> Result<(), String> {
    let texts = Texts::new(array, "table's")?;
    for row in 0..array.len() {
        match texts.get(row) {
            "" if kind != Kind::Text || array.is_null(row) => cells.push(Kind::Null, ""),
            // JSON and workbooks have no such number.
            text @ ("inf" | "-inf") => cells.push(Kind::Text, text),
            text => cells.push(kind, text),
        }
    }
    Ok(())
}

/// Adds values that have no type in other formats, as Arrow shows them.
fn push_shown(array: &ArrayRef, cells: &mut Cells) -> Result<(), String> {
    let formatter =
        ArrayFormatter::try_new(array, &FormatOptions::new()).map_err(|error| error.to_string())?;
    for row in 0..array.len() {
        let text = formatter.value(row).try_to_string().map_err(|error| error.to_string())?;
        cells.push(if text.is_empty() { Kind::Null } else { Kind::Text }, &text);
    }
    Ok(())
}

fn try_push_array(array: &ArrayRef, cells: &mut Cells) -> Result<(), String> {
    use DataType::{Boolean, Date32, Date64, Dictionary, Time32, Time64, Timestamp};
    match array.data_type() {
        Dictionary(_, values) => try_push_array(&cast(array, values, "table's")?, cells),
        // The moment is the same in UTC, whose offset needs no database of zones.
        Timestamp(unit, Some(_)) => push_scalars(
            &cast(array, &Timestamp(*unit, Some("+00:00".into())), "table's")?,
            Kind::Moment,
            cells,
        ),
        Timestamp(..) | Date32 | Date64 | Time32(_) | Time64(_) => push_scalars(array, Kind::Moment, cells),
        Boolean => push_scalars(array, Kind::Truth, cells),
        kind if kind.is_numeric() => push_scalars(array, Kind::Number, cells),
        kind if item_field(kind).is_some() => push_lists(array, cells),
        _ => push_scalars(array, Kind::Text, cells).or_else(|_| push_shown(array, cells)),
    }
}

/// Adds the values of an array. Those that cannot be shown become failed cells.
pub(crate) fn push_array(array: &ArrayRef, cells: &mut Cells) {
    let end = cells.len() + array.len();
    if let Err(problem) = try_push_array(array, cells) {
        while cells.len() < end {
            cells.push(Kind::Failed, &problem);
        }
    }
}

fn present(value: Value<'_>) -> Option<&str> {
    (!matches!(value.kind, Kind::Absent | Kind::Null)).then_some(value.text)
}

/// The numbers of the cells, unless a whole one would lose digits.
fn numbers(cells: &Cells) -> Option<ArrayRef> {
    let all = || cells.iter().map(present);
    if all().flatten().any(|text| text.contains(['.', 'e', 'E'])) {
        let floats: Result<Float64Array, _> =
            all().map(|text| text.map(str::parse::<f64>).transpose()).collect();
        return Some(Arc::new(floats.ok()?));
    }
    let integers: Result<Int64Array, _> = all().map(|text| text.map(str::parse::<i64>).transpose()).collect();
    Some(Arc::new(integers.ok()?))
}

fn lists(cells: &Cells) -> Option<ArrayRef> {
    let mut inner = Cells::default();
    let mut offsets = OffsetBufferBuilder::new(cells.len());
    let mut nulls = NullBufferBuilder::new(cells.len());
    for list in cells.iter().map(present) {
        let values = list.map(jsonl::list).transpose().ok()?.unwrap_or_default();
        offsets.push_length(values.len());
        nulls.append(list.is_some());
        for value in values {
            inner.push_json(value).ok()?;
        }
    }
    let values = to_array(&inner);
    let field = Arc::new(Field::new_list_field(values.data_type().clone(), true));
    Some(Arc::new(LargeListArray::try_new(field, offsets.finish(), values, nulls.finish()).ok()?))
}

/// The cells as an array of their type, or of text if they have several.
pub(crate) fn to_array(cells: &Cells) -> ArrayRef {
    let texts = || -> ArrayRef { Arc::new(cells.iter().map(present).collect::<LargeStringArray>()) };
    let mut kinds = cells.iter().filter(|&value| present(value).is_some()).map(|value| value.kind);
    let kind = kinds.next().filter(|&first| kinds.all(|kind| kind == first));
    let typed = match kind {
        Some(Kind::Number) => numbers(cells),
        Some(Kind::List) => lists(cells),
        Some(Kind::Moment) => {
            cast(&texts(), &DataType::Timestamp(TimeUnit::Millisecond, None), "table's").ok()
        }
        Some(Kind::Truth) => {
            let truths = cells.iter().map(|value| Some(present(value)? == "true"));
            Some(Arc::new(truths.collect::<BooleanArray>()) as ArrayRef)
        }
        _ => None,
    };
    typed.unwrap_or_else(texts)
}
