//! JSON Lines: an object a row, where a list in the second column stands for a row each.

use crate::Table;
use crate::batch::{Batch, parse_number};
use crate::blocks::Block;
use crate::error::{Fault, shown};
use crate::table::Wanted;
use labelprune_core::labels::NameKind;
use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use std::borrow::Cow;

#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// An object whose values are left as written, so that a large integer id loses no digit.
#[derive(Default)]
struct Object<'a> {
    keys: Vec<Cow<'a, str>>,
    values: Vec<&'a str>,
}

impl<'de> Visitor<'de> for &mut Object<'de> {
    type Value = ();

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        self.keys.clear();
        self.values.clear();
        while let Some((Text(key), value)) = map.next_entry::<Text, &RawValue>()? {
            self.keys.push(key);
            self.values.push(value.get());
        }
        Ok(())
    }
}

pub(super) fn text(value: &str) -> Result<Cow<'_, str>, String> {
    match value.as_bytes()[0] {
        b'"' => serde_json::from_str::<Text>(value).map(|text| text.0).map_err(|error| error.to_string()),
        b'n' => Ok("".into()),
        b'[' | b'{' => Err(format!(
            "expected text or a number but found {}; for Annif's files, write annif:PATH",
            shown(value)
        )),
        // pandas writes a column of integers that has gaps as 12.0.
        _ => Ok(value.strip_suffix(".0").unwrap_or(value).into()),
    }
}

fn list(value: &str) -> Result<Vec<&str>, String> {
    let values = serde_json::from_str::<Vec<&RawValue>>(value)
        .map_err(|_| format!("expected a list but found {}", shown(value)))?;
    Ok(values.into_iter().map(RawValue::get).collect())
}

/// Adds a label's name, or a list of them, in one language.
fn push_names(values: [Option<&str>; 3], batch: &mut Batch) -> Result<(), String> {
    let [label, names, language] = values.map(|value| value.unwrap_or("null"));
    let mut names = if names.starts_with('[') { list(names)? } else { vec![names] };
    if names.is_empty() {
        names.push("null");
    }
    for name in names {
        batch.push_named(&text(label)?, &text(name)?, NameKind::Preferred, &text(language)?)?;
    }
    Ok(())
}

/// The numbers of a list, unless it is null.
pub(crate) fn vector(value: &str) -> Result<Option<Vec<f32>>, String> {
    if value == "null" {
        return Ok(None);
    }
    let list = value.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    let list = list.ok_or_else(|| format!("expected a list of numbers but found {}", shown(value)))?;
    let number = |text: &str| {
        fast_float2::parse(text.trim_ascii())
            .map_err(|_| format!("the vector holds {}; it needs finite numbers", shown(text.trim())))
    };
    list.trim_ascii().split_terminator(',').map(number).collect::<Result<_, _>>().map(Some)
}

fn push_vector([name, numbers, _]: [Option<&str>; 3], line: u64, batch: &mut Batch) -> Result<(), String> {
    let name = name.map(text).transpose()?;
    let vector = vector(numbers.unwrap_or("null"))?;
    batch.push_vector(name.as_deref(), vector.as_deref(), || format!("line {line}"))
}

fn push([first, second, number]: [Option<&str>; 3], table: Table, batch: &mut Batch) -> Result<(), String> {
    if table == Table::Names {
        return push_names([first, second, number], batch);
    }
    let first = text(first.unwrap_or("null"))?;
    let mut push_one = |second: &str, number: Option<&str>| {
        let second = text(second)?;
        let number = number.filter(|_| table != Table::Scores || !second.is_empty());
        batch.push(&first, &second, number.map(|number| parse_number(&text(number)?, false)).transpose()?)
    };
    let second = second.unwrap_or("null");
    if !second.starts_with('[') {
        return push_one(second, number);
    }
    let (seconds, numbers) = (list(second)?, number.map(list).transpose()?);
    if numbers.as_ref().is_some_and(|numbers| numbers.len() != seconds.len()) {
        return Err(format!("the lists of {} and {} differ in length", table.column(1), table.column(2)));
    }
    if seconds.is_empty() && table != Table::Graph {
        return push_one("null", None);
    }
    seconds
        .iter()
        .enumerate()
        .try_for_each(|(i, second)| push_one(second, numbers.as_ref().map(|numbers| numbers[i])))
}

pub(crate) fn parse(block: &Block, wanted: Wanted, batch: &mut Batch) -> Result<(), Fault> {
    let (mut object, mut known_keys, mut places) = (Object::default(), Vec::new(), None);
    for (number, line) in block.lines()?.filter(|(_, line)| !line.trim().is_empty()) {
        let fault = Fault::at(number);
        let mut parser = serde_json::Deserializer::from_str(line);
        parser.deserialize_map(&mut object).and_then(|()| parser.end()).map_err(|error| {
            let remedy = match line.contains("NaN") || line.contains("Infinity") {
                true => "write one JSON object a line, and no NaN or Infinity",
                false => "write one JSON object a line",
            };
            fault(format!("{} is not valid at column {}; {remedy}", shown(line), error.column()))
        })?;
        if object.keys != known_keys {
            places = wanted.find(&object.keys, |_| true).map_err(Fault::at(number))?;
            known_keys.clone_from(&object.keys);
        }
        let places = places.ok_or_else(|| Fault::new(number, wanted.missing(line, false)))?;
        let values = places.map(|place| place.map(|place| object.values[place]));
        let pushed = match wanted.table.has_vectors() {
            true => push_vector(values, number, batch),
            false => push(values, wanted.table, batch),
        };
        pushed.map_err(fault)?;
    }
    Ok(())
}
