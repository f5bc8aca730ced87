//! JSON Lines: an object a row, where a list in the second column stands for a row each.

use crate::Table;
use crate::batch::Batch;
use crate::blocks::Block;
use crate::error::{Fault, shown};
use crate::numbers::parse_number;
use crate::table::{Places, is_for_review, is_plural};
use crate::wanted::Wanted;
use labelprune_core::Message;
use labelprune_core::labels::NameKind;
use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use std::borrow::Cow;

#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// An object whose values are left as written, so that a large integer id loses no digit.
#[derive(Default)]
pub(crate) struct Object<'a> {
    pub keys: Vec<Cow<'a, str>>,
    pub values: Vec<&'a str>,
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

pub(crate) fn text(value: &str) -> Result<Cow<'_, str>, String> {
    match value.as_bytes()[0] {
        b'"' => serde_json::from_str::<Text>(value).map(|text| text.0).map_err(|error| error.to_string()),
        b'n' => Ok("".into()),
        b'[' | b'{' => Err(format!(
            "expected text or a number but found {}; for Annif's files, write annif:PATH",
            shown(value)
        )),
        // pandas writes a column of integers that has gaps as 12.0.
        _ => Ok(value.trim_suffix(".0").into()),
    }
}

pub(crate) fn list(value: &str) -> Result<Vec<&str>, String> {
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
    let list = value.strip_circumfix('[', ']');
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
    batch.has_lists |= second.is_some_and(|second| second.starts_with('['));
    if table == Table::Names {
        return push_names([first, second, number], batch);
    }
    let first = text(first.unwrap_or("null"))?;
    let mut push_one = |second: &str, number: Option<&str>| {
        let second = text(second)?;
        if table == Table::Labels {
            return batch.push_decided(&first, &second, number.map(text).transpose()?.as_deref());
        }
        if table == Table::Scores && !second.is_empty() && number == Some("null") {
            return Err(format!(
                "the score of {} is missing; give every label a score, or none",
                shown(&second)
            ));
        }
        let number = number.filter(|_| table != Table::Scores || !second.is_empty());
        batch.push(&first, &second, number.map(|number| parse_number(&text(number)?)).transpose()?)
    };
    let second = second.unwrap_or("null");
    if !second.starts_with('[') {
        return push_one(second, number);
    }
    let seconds = list(second)?;
    let numbers = match number {
        Some(number) if number == "null" || (table == Table::Labels && !number.starts_with('[')) => {
            Some(vec![number; seconds.len()])
        }
        numbers => numbers.map(list).transpose()?,
    };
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

impl<'a> Object<'a> {
    /// Reads a line, in place of the one before.
    pub fn read(&mut self, line: &'a str) -> Result<(), String> {
        let mut parser = serde_json::Deserializer::from_str(line);
        parser.deserialize_map(self).and_then(|()| parser.end()).map_err(|error| {
            let remedy = match line.contains("NaN") || line.contains("Infinity") {
                true => "write one JSON object a line, and no NaN or Infinity",
                false => "write one JSON object a line",
            };
            format!("{} is not valid at column {}; {remedy}", shown(line), error.column())
        })
    }
}

/// The keys that a file has. Spark and others leave out a key whose value is null.
pub(crate) struct Keys<'a> {
    wanted: Wanted<'a>,
    /// All those at the start of the file.
    pub names: Vec<String>,
    /// The table's columns among them.
    places: Places,
}

impl<'a> Keys<'a> {
    pub fn find(start: &[u8], wanted: Wanted<'a>) -> Self {
        /// More are no columns, but data.
        const MOST: usize = 1000;
        let start = String::from_utf8_lossy(start);
        let mut object = Object::default();
        let mut names: Vec<String> = Vec::new();
        for line in start.lines() {
            if object.read(line).is_err() {
                continue;
            }
            for key in &object.keys {
                if names.len() < MOST && !names.iter().any(|name| name == key) {
                    names.push(key.to_string());
                }
            }
        }
        Self { wanted, places: wanted.locate(&names, |_| true), names }
    }

    /// The places of the columns among a row's keys, of which it may lack all but the first.
    fn places_in(&self, keys: &[Cow<str>], line: &str) -> Result<Places, Message> {
        let places = match self.wanted.find(keys, |_| true)? {
            Some(places) => places,
            None => {
                let places = self.wanted.locate(keys, |_| true);
                let may_lack_value = self.wanted.table != Table::Graph && self.places[1].is_some();
                if places[0].is_none() || !may_lack_value {
                    return Err(self.wanted.missing(line, false));
                }
                places
            }
        };
        if self.wanted.table == Table::Scores && places[2].is_some() && self.places[2].is_none() {
            return Err(
                "it has a score, but the first rows have none; give every label a score, or none".into()
            );
        }
        Ok(places)
    }

    pub fn parse(&self, block: &Block, batch: &mut Batch) -> Result<(), Fault> {
        let table = self.wanted.table;
        batch.expects_lists = self.places[1].is_some_and(|place| is_plural(&self.names[place]));
        // An edge without a weight has the usual one.
        let absent_third = self.places[2].filter(|_| table != Table::Graph).map(|_| "null");
        let mut object = Object::default();
        let mut known_keys = None;
        let mut places = [None; 3];
        let mut action = None;
        for (number, line) in block.lines()?.filter(|(_, line)| !line.trim().is_empty()) {
            object.read(line).map_err(Fault::at(number))?;
            if known_keys.as_ref() != Some(&object.keys) {
                places = self.places_in(&object.keys, line).map_err(Fault::at(number))?;
                action = self.wanted.action(&object.keys);
                known_keys = Some(object.keys.clone());
            }
            let [first, second, third] = places.map(|place| place.map(|place| object.values[place]));
            let is_withheld =
                action.is_some_and(|place| is_for_review(object.values[place].trim_matches('"')));
            let values =
                if is_withheld { [first, None, None] } else { [first, second, third.or(absent_third)] };
            let pushed = match table.has_vectors() {
                true => push_vector(values, number, batch),
                false => push(values, table, batch),
            };
            pushed.map_err(Fault::at(number))?;
        }
        Ok(())
    }
}
