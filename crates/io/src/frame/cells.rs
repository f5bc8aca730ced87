//! The cells of one column, in a form that any format can be read into and written from.

use crate::formats::jsonl;
use crate::lists;
use labelprune_core::roles::ListStyle;
use labelprune_core::store::StringList;
use std::borrow::Cow;

/// A cell's type.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    /// A key that a JSON object lacks.
    Absent,
    Null,
    Text,
    /// Written as JSON would.
    Number,
    /// `true` or `false`
    Truth,
    /// A date, a time or both, as in ISO 8601.
    Moment,
    /// A JSON array.
    List,
    /// A JSON object.
    Object,
    /// A spreadsheet's error, or a formula that was never computed.
    Failed,
}

/// One cell.
#[derive(Clone, Copy)]
pub(crate) struct Value<'a> {
    pub kind: Kind,
    pub text: &'a str,
}

impl<'a> Value<'a> {
    pub fn of_text(text: &'a str) -> Self {
        Self { kind: Kind::Text, text }
    }

    /// Whether it says nothing.
    pub fn is_blank(self) -> bool {
        self.kind == Kind::Failed
            || self.text.trim().is_empty()
            || (self.kind == Kind::List && self.text == "[]")
    }

    /// Its text as a name. pandas writes a column of integers that has gaps as 12.0.
    pub fn name(self) -> &'a str {
        if self.kind == Kind::Number { self.text.trim_suffix(".0") } else { self.text }
    }

    /// The values that it holds, of which none is empty.
    pub fn values(self, style: &ListStyle) -> Result<Vec<Cow<'a, str>>, String> {
        match self.kind {
            _ if self.is_blank() => Ok(Vec::new()),
            Kind::Text => Ok(lists::split(self.text, style)),
            Kind::List => {
                let values: Result<Vec<_>, _> =
                    jsonl::list(self.text)?.into_iter().map(jsonl::text).collect();
                Ok(values?.into_iter().filter(|value| !value.trim().is_empty()).collect())
            }
            Kind::Object => Ok(vec![jsonl::text(self.text)?]),
            _ => Ok(vec![self.name().into()]),
        }
    }

    pub fn write_json(self, out: &mut String) {
        match self.kind {
            Kind::Absent | Kind::Null => out.push_str("null"),
            Kind::Text | Kind::Moment | Kind::Failed => {
                out.push_str(&serde_json::json!(self.text).to_string())
            }
            Kind::Number | Kind::Truth | Kind::List | Kind::Object => out.push_str(self.text),
        }
    }
}

#[derive(Default)]
pub(crate) struct Cells {
    texts: StringList,
    kinds: Vec<Kind>,
}

impl Cells {
    pub fn len(&self) -> usize {
        self.kinds.len()
    }

    pub fn push(&mut self, kind: Kind, text: &str) {
        self.kinds.push(kind);
        self.texts.push(text);
    }

    /// Adds a valid JSON value.
    pub fn push_json(&mut self, json: &str) -> Result<(), String> {
        match json.as_bytes().first() {
            Some(b'"') => self.push(Kind::Text, &jsonl::text(json)?),
            Some(b'n') | None => self.push(Kind::Null, ""),
            Some(b't' | b'f') => self.push(Kind::Truth, json),
            Some(b'[') => self.push(Kind::List, json),
            Some(b'{') => self.push(Kind::Object, json),
            Some(_) => self.push(Kind::Number, json),
        }
        Ok(())
    }

    /// Adds empty cells until there are `len`.
    pub fn pad(&mut self, len: usize, kind: Kind) {
        while self.len() < len {
            self.push(kind, "");
        }
    }

    #[inline]
    pub fn get(&self, row: usize) -> Value<'_> {
        Value { kind: self.kinds[row], text: self.texts.get(row) }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Value<'_>> + Clone {
        (0..self.len()).map(|row| self.get(row))
    }
}
