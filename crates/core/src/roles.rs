//! What each column of one table is to a model, which remembers it so as to read new tables alike.

use serde::{Deserialize, Serialize};

/// What a column is used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// It names the items.
    Id,
    /// It holds the known labels.
    Target,
    /// It is a part of the item's text.
    Text,
    /// Its values act as queries.
    Field,
    /// It holds dense features.
    Vector,
    /// It is only carried along.
    Unused,
}

/// How a cell of text holds several values. A real list, as JSON and Parquet have them, is one in any style.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ListStyle {
    /// It holds one value.
    #[default]
    Single,
    /// `["a", "b"]`, as JSON or a programming language prints it.
    Brackets,
    /// `<a><b>`
    Angles,
    /// With this between them.
    Separator(String),
}

/// A column and its role.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ColumnRole {
    /// Its name in the header.
    pub name: String,
    /// Its role.
    pub role: Role,
    /// How its cells hold several values.
    pub lists: ListStyle,
    /// Why it is unused, if it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// The roles of all of a table's columns. The texts stand in the order in which they are joined.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct TableRoles(pub Vec<ColumnRole>);

impl TableRoles {
    /// The columns that have a role.
    pub fn with(&self, role: Role) -> impl Iterator<Item = &ColumnRole> {
        self.0.iter().filter(move |column| column.role == role)
    }

    /// The columns that say something about an item.
    pub fn inputs(&self) -> impl Iterator<Item = &ColumnRole> {
        self.0.iter().filter(|column| matches!(column.role, Role::Text | Role::Field | Role::Vector))
    }
}
