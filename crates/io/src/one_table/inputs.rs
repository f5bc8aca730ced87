//! What a row's cells say of its item, whether the row stands in a table or comes in a request.

use crate::error::shown;
use crate::formats::jsonl;
use crate::frame::{Kind, Value};
use labelprune_core::roles::{ColumnRole, ListStyle, Role};

#[derive(Default)]
pub(crate) struct RowInputs {
    pub text: String,
    pub queries: Vec<String>,
    pub vector: Option<Vec<f32>>,
}

/// The numbers in a cell, as JSON or NumPy prints them.
pub(super) fn vector(value: Value) -> Result<Option<Vec<f32>>, String> {
    if value.kind == Kind::List {
        return jsonl::vector(value.text);
    }
    if value.is_blank() {
        return Ok(None);
    }
    let inner = value.text.trim().trim_start_matches(['[', '{']).trim_end_matches([']', '}']);
    let words = inner.split([',', ' ', '\n', '\r']).filter(|word| !word.is_empty());
    let number = |word| {
        fast_float2::parse(word).map_err(|_| format!("the vector holds {}; it needs numbers", shown(word)))
    };
    words.map(number).collect::<Result<_, _>>().map(Some)
}

impl RowInputs {
    /// Adds a cell of a column. Texts must come in the order of their roles.
    pub fn add(&mut self, column: &ColumnRole, value: Value) -> Result<(), String> {
        match column.role {
            Role::Text => {
                for part in value.values(&ListStyle::Single)? {
                    if !self.text.is_empty() {
                        self.text.push('\n');
                    }
                    self.text.push_str(&part);
                }
            }
            Role::Field => {
                // The same value in two columns is two queries: an author is not a subject of that name.
                for part in value.values(&column.lists)? {
                    let query = format!("{}:{}", column.name.trim(), part.trim());
                    let has_breaks = query.contains(['\t', '\n', '\r']);
                    self.queries.push(if has_breaks {
                        query.split_whitespace().collect::<Vec<_>>().join(" ")
                    } else {
                        query
                    });
                }
            }
            Role::Vector => self.vector = vector(value)?,
            Role::Id | Role::Target | Role::Unused => {}
        }
        Ok(())
    }
}
