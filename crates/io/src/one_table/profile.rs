//! Tells from a column's name and cells whether it is a text, a field or a vector.
//!
//! It goes by the cells' text rather than their types, so a table gets the same roles in every format.

use super::inputs::vector;
use crate::formats::arrow::item_field;
use crate::formats::dense::VectorColumn;
use crate::frame::{Column, Kind, Value};
use crate::lists;
use crate::table::{VECTOR, is_among};
use arrow_schema::DataType;
use labelprune_core::roles::{ListStyle, Role};
use std::collections::HashMap;

/// Names of columns that are texts, even if their values repeat.
pub(super) const TEXTS: &[&str] = &[
    "text",
    "title",
    "subtitle",
    "headline",
    "name",
    "body",
    "content",
    "description",
    "abstract",
    "summary",
    "question",
    "query",
    "message",
    "comment",
    "review",
];
/// Names of columns that are fields, even if their values rarely repeat.
const FIELDS: &[&str] =
    &["author", "authors", "creator", "creators", "brand", "publisher", "artist", "artists"];
/// A field's values are of use if this share of them stand in several rows.
const SHARED: f64 = 0.5;
/// With more words to a value than this, they are sentences, even if they repeat.
const FIELD_WORDS: f64 = 5.0;
/// A column with more than this many words to a cell is prose, and is not searched for lists.
const PROSE_WORDS: f64 = 100.0;
/// A list of this many fractions is a vector, whatever its column is called.
const VECTOR_LENGTH: usize = 8;

/// What a column is fit for.
pub(super) struct Profile {
    pub role: Role,
    pub lists: ListStyle,
    pub reason: Option<&'static str>,
    /// The mean bytes of a filled cell.
    pub length: f64,
}

impl Profile {
    pub fn of(role: Role) -> Self {
        Self { role, lists: ListStyle::Single, reason: None, length: 0.0 }
    }

    pub fn unused(reason: &'static str) -> Self {
        Self { reason: Some(reason), ..Self::of(Role::Unused) }
    }
}

/// Whether Arrow holds a column as lists of numbers.
pub(super) fn has_number_lists(column: &Column) -> bool {
    let item = column.arrays.as_ref().and_then(|arrays| item_field(arrays.field.data_type()));
    item.is_some_and(|item| item.data_type().is_numeric())
}

/// Whether a column holds vectors.
pub(super) fn is_vector(column: &Column) -> bool {
    if is_among(&column.name, VECTOR) || is_among(&column.name, &["embeddings", "vectors"]) {
        return true;
    }
    let mut lengths = Vec::new();
    if let Some(arrays) = &column.arrays
        && item_field(arrays.field.data_type()).is_some_and(|item| item.data_type().is_floating())
    {
        for part in &arrays.parts {
            let Ok(vectors) = VectorColumn::new(part) else { return false };
            lengths.extend((0..part.len()).filter_map(|row| Some(vectors.get(row).ok()??.len())));
        }
    } else {
        for value in column.cells().iter().filter(|value| !value.is_blank()) {
            let may_be = value.text.trim_start().starts_with(['[', '{']) && value.text.contains('.');
            let Some(Ok(Some(numbers))) = may_be.then(|| vector(value)) else { return false };
            lengths.push(numbers.len());
        }
    }
    lengths
        .first()
        .is_some_and(|&first| first >= VECTOR_LENGTH && lengths.iter().all(|&length| length == first))
}

/// What the values of a column are like.
#[derive(Default)]
struct Values {
    count: usize,
    distinct: usize,
    /// Those that another row has too.
    shared: usize,
    words: usize,
    /// Those that have a word of letters alone.
    worded: usize,
    /// Those that are fractions, dates or times.
    measures: usize,
}

fn has_word(value: &str) -> bool {
    let is_word = |piece: &str| piece.chars().count() > 1 && piece.chars().all(char::is_alphabetic);
    // A UUID has runs of letters by chance.
    let is_hexadecimal = value.contains(|c: char| c.is_ascii_digit())
        && value.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
    !is_hexadecimal && value.split(|c: char| !c.is_alphanumeric()).any(is_word)
}

fn is_measure(value: &str) -> bool {
    let whole = value.trim_suffix(".0").trim_start_matches('-');
    let is_part = |c: char| c.is_ascii_digit() || " .,:/+-TZ%$€£".contains(c);
    whole.chars().all(is_part)
        && !whole.chars().all(|c| c.is_ascii_digit())
        && whole.contains(|c: char| c.is_ascii_digit())
}

impl Values {
    fn of(cells: &[Value], style: &ListStyle) -> Result<Self, String> {
        let mut counts = HashMap::new();
        for cell in cells {
            for value in cell.values(style)? {
                *counts.entry(value).or_insert(0) += 1;
            }
        }
        let mut found = Self { distinct: counts.len(), ..Self::default() };
        for (value, count) in counts {
            found.count += count;
            found.shared += if count > 1 { count } else { 0 };
            found.words += count * value.split_whitespace().count();
            found.worded += count * usize::from(has_word(&value));
            found.measures += count * usize::from(is_measure(&value));
        }
        Ok(found)
    }

    fn share(&self, part: usize) -> f64 {
        part as f64 / self.count.max(1) as f64
    }
}

fn list_style(cells: &[Value], split: Option<&str>) -> ListStyle {
    if cells.iter().any(|cell| cell.kind == Kind::List) {
        return ListStyle::Brackets;
    }
    // The labels' separator holds for a field too, unless it is one that names are full of.
    let given = split.filter(|split| !["none", ",", ""].contains(&split.trim()));
    match given {
        Some(split) if cells.iter().any(|cell| cell.text.contains(split)) => lists::chosen(split),
        _ => lists::detect(cells.iter().map(|cell| cell.text), true).unwrap_or_default(),
    }
}

/// The profile of a column that is no vector. One that the user asked for gets a role if it can have any.
pub(super) fn profile(column: &Column, split: Option<&str>, is_wanted: bool) -> Profile {
    let is_record = |kind: &DataType| kind.is_nested() && item_field(kind).is_none();
    let cells: Vec<Value> = column.cells().iter().filter(|value| !value.is_blank()).collect();
    if column.arrays.as_ref().is_some_and(|arrays| is_record(arrays.field.data_type())) {
        return Profile::unused("nested records");
    }
    let mean = |total: usize| total as f64 / cells.len().max(1) as f64;
    let length = mean(cells.iter().map(|cell| cell.text.len()).sum());
    let text = Profile { length, ..Profile::of(Role::Text) };
    let is_plain = cells.iter().all(|cell| !matches!(cell.kind, Kind::List | Kind::Object));
    let is_prose = || mean(cells.iter().map(|cell| cell.text.split_whitespace().count()).sum()) > PROSE_WORDS;
    if is_plain && is_among(&column.name, TEXTS) {
        return text;
    }
    let has_pipes = || 2 * cells.iter().filter(|cell| cell.text.contains('|')).count() > cells.len();
    if is_plain && is_prose() && !has_pipes() {
        return text;
    }

    let lists = list_style(&cells, split);
    let Ok(values) = Values::of(&cells, &lists) else { return Profile::unused("nested records") };
    let field = Profile { lists, ..Profile::of(Role::Field) };
    let is_short = values.share(values.words) <= FIELD_WORDS;
    if values.share(values.measures) > SHARED && !is_wanted {
        Profile::unused("fractions or dates")
    } else if values.distinct == 1 && !is_wanted {
        Profile::unused("always the same")
    } else if is_among(&column.name, FIELDS) || (is_short && values.share(values.shared) >= SHARED) {
        field
    } else if values.share(values.worded) >= SHARED {
        text
    } else if is_wanted {
        field
    } else {
        Profile::unused("codes that hardly repeat")
    }
}
