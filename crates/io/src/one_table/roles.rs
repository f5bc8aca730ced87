//! Gives each column of one table its role.

use super::TableUse;
use super::profile::{Profile, TEXTS, is_vector, profile};
use crate::error::{Result, shown};
use crate::frame::keys::{
    OTHER_TARGETS, SURE_IDS, added_name, check_ids, chosen_column, id_column, marked_labels, target_columns,
};
use crate::frame::{Column, Frame, Kind};
use crate::table::{ITEM, LABEL, LABEL_LISTS, VECTOR, is_among, is_index, is_plural};
use crate::{Reader, lists};
use labelprune_core::Argument::Setting;
use labelprune_core::message;
use labelprune_core::roles::{ColumnRole, ListStyle, Role, TableRoles};
use rayon::prelude::*;

/// A column belongs to the labelled rows if the others fill it less than this share as often.
const HARDLY: f64 = 0.02;

/// The user's word on the roles. What is left out is found.
#[derive(Clone, Default)]
pub struct RoleChoices {
    /// The column of labels.
    pub target: Option<String>,
    /// The column of ids, or `none` to number the rows.
    pub id: Option<String>,
    /// The only columns to learn from, if any are named.
    pub used: Vec<String>,
}

/// Whether a name marks a row as the header.
pub(super) fn is_known(name: &str, purpose: TableUse) -> bool {
    let is = |known: &String| known.trim().to_lowercase() == name.trim().to_lowercase();
    let is_given = match purpose {
        TableUse::Learn(choices) | TableUse::Judge(choices) => {
            choices.target.iter().chain(&choices.id).chain(&choices.used).any(is)
        }
        TableUse::Label(roles) => roles.is_some_and(|roles| roles.inputs().any(|column| is(&column.name))),
    };
    is_given
        || [ITEM, SURE_IDS, LABEL, LABEL_LISTS, OTHER_TARGETS, TEXTS, VECTOR]
            .iter()
            .any(|known| is_among(name, known))
}

fn holds(columns: &[&Column], column: &Column) -> bool {
    columns.iter().any(|own| std::ptr::eq(*own, column))
}

/// The columns that are no input, and the rows that have labels.
#[derive(Default)]
struct Keys<'a> {
    id: Option<&'a Column>,
    targets: Vec<&'a Column>,
    lists: ListStyle,
    /// For each row, whether it has a label. It is empty if no labels are read.
    is_labelled: Vec<bool>,
}

fn target_lists(frame: &Frame, target: &Column, split: Option<&str>) -> Result<ListStyle> {
    let cells = target.cells();
    if let Some(split) = split {
        return Ok(lists::chosen(split));
    }
    if cells.iter().any(|value| value.kind == Kind::List) {
        return Ok(ListStyle::Brackets);
    }
    let found = lists::detect(cells.iter().map(|value| value.text), is_plural(&target.name));
    found.map_err(|question| {
        frame.location.problem(message![format!("in {}, ", shown(&target.name)), question])
    })
}

impl<'a> Keys<'a> {
    fn find(frame: &'a Frame, choices: &RoleChoices, split: Option<&str>) -> Result<Self> {
        if frame.rows == 0 {
            return Err(frame.location.problem("it has no rows, so there is nothing to learn from"));
        }
        let targets = target_columns(frame, choices.target.as_deref())?;
        let id = match choices.id.as_deref() {
            None => id_column(frame)?.filter(|id| !holds(&targets, id)),
            Some("none") => None,
            Some(name) => {
                let id = chosen_column(frame, name, "id")?;
                check_ids(frame, id)?;
                Some(id)
            }
        };
        let lists =
            if let [target] = targets[..] { target_lists(frame, target, split)? } else { ListStyle::Single };
        let has_label = |row: usize| match targets[..] {
            [target] => {
                let labels =
                    frame.sound(target, row)?.values(&lists).map_err(|problem| frame.fault(row, problem))?;
                Ok(!labels.is_empty())
            }
            _ => Ok(marked_labels(&targets, row).next().is_some()),
        };
        let is_labelled: Vec<bool> = (0..frame.rows).map(has_label).collect::<Result<_>>()?;
        if !is_labelled.contains(&true) {
            let empty = format!(
                "no row has a label in {}; fill some in, or name another column with ",
                shown(&targets[0].name)
            );
            return Err(frame.location.problem(message![empty, Setting("target")]));
        }
        Ok(Self { id, targets, lists, is_labelled })
    }

    /// Why nothing can be learned from a column, going by which rows fill it.
    fn gap(&self, column: &Column) -> Option<&'static str> {
        let is_filled: Vec<bool> = match &column.arrays {
            Some(arrays) if arrays.field.data_type().is_nested() => {
                arrays.parts.iter().flat_map(|part| (0..part.len()).map(|row| part.is_valid(row))).collect()
            }
            _ => column.cells().iter().map(|value| !value.is_blank()).collect(),
        };
        if !is_filled.contains(&true) {
            return Some("empty");
        }
        let share_filled = |labelled: bool| {
            let rows = || is_filled.iter().zip(&self.is_labelled).filter(|&(_, &is)| is == labelled);
            let count = rows().count();
            (count > 0).then(|| rows().filter(|&(&filled, _)| filled).count() as f64 / count as f64)
        };
        match (share_filled(true), share_filled(false)) {
            (Some(0.0), _) => Some("no labelled row has it"),
            (Some(labelled), Some(others)) if others < HARDLY * labelled => {
                Some("only labelled rows have it")
            }
            _ => None,
        }
    }

    /// The role of a column that names the items or holds their labels.
    fn role(&self, column: &Column) -> Option<Profile> {
        if holds(&self.targets, column) {
            return Some(Profile { lists: self.lists.clone(), ..Profile::of(Role::Target) });
        }
        holds(self.id.as_slice(), column).then(|| Profile::of(Role::Id))
    }

    /// The role of any other column, where the user asked for the `wanted` ones or for none.
    fn input_role(&self, column: &Column, wanted: &[&Column], split: Option<&str>) -> Profile {
        let is_wanted = holds(wanted, column);
        let reason = match () {
            _ if is_wanted => None,
            _ if !wanted.is_empty() => Some("not asked for"),
            _ if is_index(&column.name) => Some("an index"),
            _ if added_name(&column.name).is_some() => Some("an earlier result"),
            _ => self.gap(column),
        };
        match reason {
            Some(reason) => Profile::unused(reason),
            None if is_vector(column) => Profile::of(Role::Vector),
            None => profile(column, split, is_wanted),
        }
    }
}

/// Lists the roles: the id, the target, the texts from the shortest on, and the rest in the table's order.
fn listed(mut profiles: Vec<(&Column, Profile)>) -> TableRoles {
    for (_, later) in profiles.iter_mut().filter(|(_, profile)| profile.role == Role::Vector).skip(1) {
        *later = Profile::unused("a second vector");
    }
    profiles.sort_by(|(_, a), (_, b)| a.role.cmp(&b.role).then(a.length.total_cmp(&b.length)));
    let role = |(column, profile): (&Column, Profile)| ColumnRole {
        name: column.name.clone(),
        role: profile.role,
        lists: profile.lists,
        reason: profile.reason.map(String::from),
    };
    TableRoles(profiles.into_iter().map(role).collect())
}

fn for_learning(frame: &Frame, choices: &RoleChoices, split: Option<&str>) -> Result<TableRoles> {
    let keys = Keys::find(frame, choices, split)?;
    let wanted: Vec<&Column> =
        choices.used.iter().map(|name| chosen_column(frame, name, "use")).collect::<Result<_>>()?;
    if let Some(target) = wanted.iter().find(|column| holds(&keys.targets, column)) {
        let problem = format!("{} holds the labels, so it cannot stand in ", shown(&target.name));
        return Err(frame.location.problem(message![problem, Setting("use")]));
    }
    let role =
        |column| (column, keys.role(column).unwrap_or_else(|| keys.input_role(column, &wanted, split)));
    let mut profiles: Vec<_> = frame.columns.par_iter().map(role).collect();
    // An id, such as a URL or a title, may be asked for as a text too.
    profiles.extend(keys.id.filter(|id| holds(&wanted, id)).map(|id| (id, Profile::of(Role::Text))));
    Ok(listed(profiles))
}

/// The roles for a model that learned from long tables. Its queries are not this table's fields.
fn for_any_model(frame: &Frame) -> Result<TableRoles> {
    let keys = Keys { id: id_column(frame)?, ..Keys::default() };
    let role = |column: &Column| match keys.role(column) {
        Some(id) => id,
        None if [LABEL, LABEL_LISTS].iter().any(|known| is_among(&column.name, known)) => {
            Profile::unused("known labels")
        }
        None => match keys.input_role(column, &[], None) {
            Profile { role: Role::Field, .. } => Profile::unused("the model knows no fields"),
            other => other,
        },
    };
    Ok(listed(frame.columns.iter().map(|column| (column, role(column))).collect()))
}

/// A model's roles, as far as this table has their columns.
fn as_remembered(frame: &Frame, remembered: &TableRoles, reader: Reader) -> Result<TableRoles> {
    let mut roles = Vec::new();
    if let Some(id) = remembered.with(Role::Id).next()
        && let Some(column) = frame.column(&id.name)?
    {
        // Rows that are yet to get an id can still be labelled.
        match check_ids(frame, column) {
            Ok(()) => roles.push(ColumnRole { name: column.name.clone(), ..id.clone() }),
            Err(_) => reader.watch.note(
                format!(
                    "{}: {} has gaps or repeats, so the items go by row number.",
                    frame.location,
                    shown(&id.name)
                )
                .into(),
            ),
        }
    }
    let mut missing = Vec::new();
    for input in remembered.inputs() {
        match frame.column(&input.name)? {
            Some(_) => roles.push(input.clone()),
            None => missing.push(shown(&input.name)),
        }
    }
    let roles = TableRoles(roles);
    if !missing.is_empty() && !frame.columns.is_empty() {
        let lacks = format!("it lacks {}, which the model learned from", missing.join(", "));
        if roles.inputs().next().is_none() {
            return Err(frame
                .location
                .problem(format!("{lacks}; rename its columns, which are {}", frame.shown_names())));
        }
        reader.watch.note(format!("{}: {lacks}.", frame.location).into());
    }
    Ok(roles)
}

pub(super) fn assign(frame: &Frame, purpose: TableUse, reader: Reader) -> Result<TableRoles> {
    match purpose {
        TableUse::Learn(choices) => for_learning(frame, choices, reader.split),
        TableUse::Judge(choices) => {
            let keys = Keys::find(frame, choices, reader.split)?;
            Ok(listed(frame.columns.iter().filter_map(|column| Some((column, keys.role(column)?))).collect()))
        }
        TableUse::Label(Some(remembered)) => as_remembered(frame, remembered, reader),
        TableUse::Label(None) => for_any_model(frame),
    }
}
