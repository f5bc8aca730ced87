//! The roles of one table's columns, in words.

use labelprune_core::roles::{ColumnRole, ListStyle, Role, TableRoles};
use std::fmt::{Formatter, Result};

/// The most columns to name for one role. A table may have thousands, one for each label.
const NAMED: usize = 12;

fn described(column: &ColumnRole) -> String {
    let name =
        if column.name.trim().is_empty() { "no name".into() } else { column.name.escape_debug().to_string() };
    match (&column.reason, &column.lists) {
        (Some(reason), _) => format!("{name} ({reason})"),
        (None, ListStyle::Single) => name,
        (None, ListStyle::Brackets | ListStyle::Angles) => format!("{name} (lists)"),
        (None, ListStyle::Separator(separator)) => format!("{name} (split at {separator:?})"),
    }
}

pub(crate) fn write(out: &mut Formatter, roles: &TableRoles) -> Result {
    writeln!(out, "The table's columns:")?;
    for (role, title) in [
        (Role::Id, "id"),
        (Role::Target, "labels"),
        (Role::Text, "text"),
        (Role::Field, "fields"),
        (Role::Vector, "vector"),
        (Role::Unused, "unused"),
    ] {
        let mut names: Vec<String> = roles.with(role).take(NAMED).map(described).collect();
        let more = roles.with(role).count() - names.len();
        if more > 0 {
            names.push(format!("and {more} more"));
        }
        if role == Role::Id && names.is_empty() {
            names.push("the row number, from 0".into());
        }
        if !names.is_empty() {
            writeln!(out, "  {title:<7} {}", names.join(", "))?;
        }
    }
    writeln!(out)
}
