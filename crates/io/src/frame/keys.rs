//! Finds the columns that name a table's items and hold its labels.

use super::{Column, Frame};
use crate::batch::clean_name;
use crate::error::{Result, shown};
use crate::numbers::yes_or_no;
use crate::table::{ITEM, LABEL, LABEL_LISTS, PREDICTED, PROBABILITIES, is_index};
use labelprune_core::Argument::Setting;
use labelprune_core::{Message, message};
use std::collections::HashMap;

/// Names that can only be an id's, the surest first.
pub(crate) const SURE_IDS: &[&str] = &["item", "id", "item_id", "document_id", "uid"];
/// Names that are an id's if the values are all different.
const LIKELY_IDS: &[&str] = &["sku", "key", "uuid", "identifier", "isbn", "doi", "asin"];
/// Names of a target that count only where no column has a usual one.
pub(crate) const OTHER_TARGETS: &[&str] = &[
    "target",
    "targets",
    "target_ind",
    "topic",
    "topics",
    "keyword",
    "keywords",
    "genre",
    "genres",
    "class",
    "classes",
];
/// The column that a tagged table gains with a vocabulary.
pub(crate) const PREDICTED_NAMES: &str = "predicted_names";
/// Fewer columns of yes and no are more likely to be properties, such as "in stock", than labels.
const FEWEST_INDICATORS: usize = 3;

/// Which of the columns that tagging adds a column is, if any. Those of a second tagging are numbered.
pub(crate) fn added_name(name: &str) -> Option<&'static str> {
    let name = name.trim();
    let bare = name
        .rsplit_once('_')
        .filter(|(_, number)| number.parse::<u32>().is_ok())
        .map_or(name, |(bare, _)| bare);
    [PREDICTED, PROBABILITIES, PREDICTED_NAMES].into_iter().find(|added| added.eq_ignore_ascii_case(bare))
}

/// Checks that a column gives each row a name of its own.
pub(crate) fn check_ids(frame: &Frame, column: &Column) -> Result<()> {
    let mut rows = HashMap::with_capacity(frame.rows);
    let remedy = || {
        message![
            "choose another column with ",
            Setting("id"),
            ", or ",
            Setting("id"),
            " none to number the rows"
        ]
    };
    for row in 0..frame.rows {
        let name =
            clean_name(frame.sound(column, row)?.name()).map_err(|problem| frame.fault(row, problem))?;
        if name.is_empty() {
            return Err(frame.fault(
                row,
                message![format!("its {} is empty; fill it in, ", shown(&column.name)), remedy()],
            ));
        }
        if let Some(earlier) = rows.insert(name.clone(), row) {
            let found =
                format!("its {} is {}, as on {}", shown(&column.name), shown(&name), frame.place(earlier));
            let long =
                message!["; give a table with a row for each item and label as ", Setting("labels"), ", or "];
            return Err(frame.fault(row, message![found, long, remedy()]));
        }
    }
    Ok(())
}

/// The column that names the items, if any does.
pub(crate) fn id_column(frame: &Frame) -> Result<Option<&Column>> {
    let first_named = |name: &&str| frame.named(&[name]).first().copied();
    if let Some(sure) = SURE_IDS.iter().find_map(first_named) {
        return check_ids(frame, sure).map(|()| Some(sure));
    }
    let is_id = |column: &&Column| {
        let name = column.name.trim();
        ["_id", " id", "Id", "ID"].iter().any(|end| name.ends_with(end))
    };
    let leading = frame.columns.iter().find(|column| !is_index(&column.name)).filter(is_id);
    let mut likely = leading.into_iter().chain(LIKELY_IDS.iter().chain(ITEM).filter_map(first_named));
    Ok(likely.find(|column| check_ids(frame, column).is_ok()))
}

/// Whether a column says only yes, no or nothing.
pub(crate) fn is_indicator(column: &Column) -> bool {
    // Looking at a column of vectors would turn it all into text.
    let is_nested = column.arrays.as_ref().is_some_and(|arrays| arrays.field.data_type().is_nested());
    let filled = || column.cells().iter().filter(|value| !value.text.trim().is_empty());
    !is_nested && filled().next().is_some() && filled().all(|value| yes_or_no(value.text).is_some())
}

/// The columns that are a label each, if the table has enough of them.
pub(crate) fn indicator_columns(frame: &Frame) -> Vec<&Column> {
    let may_be_label = |column: &&Column| {
        !is_index(&column.name) && !frame.named(SURE_IDS).iter().any(|id| id.name == column.name)
    };
    let found: Vec<&Column> =
        frame.columns.iter().filter(may_be_label).filter(|column| is_indicator(column)).collect();
    if found.len() >= FEWEST_INDICATORS { found } else { Vec::new() }
}

/// The names of the columns that say yes in a row.
pub(crate) fn marked_labels<'a>(indicators: &'a [&Column], row: usize) -> impl Iterator<Item = &'a str> {
    let marked =
        indicators.iter().filter(move |column| yes_or_no(column.cells().get(row).text) == Some(true));
    marked.map(|column| column.name.as_str())
}

/// The column that the user names in `argument`.
pub(crate) fn chosen_column<'a>(frame: &'a Frame, name: &str, argument: &'static str) -> Result<&'a Column> {
    frame.column(name)?.ok_or_else(|| {
        let lacks = format!("it has no column {} for ", shown(name));
        frame.location.problem(message![
            lacks,
            Setting(argument),
            format!("; it has {}", frame.shown_names())
        ])
    })
}

/// The columns that the user names as the target: one, or several of yes and no with commas between them.
fn chosen_targets<'a>(frame: &'a Frame, names: &str) -> Result<Vec<&'a Column>> {
    if frame.column(names)?.is_some() || !names.contains(',') {
        return Ok(vec![chosen_column(frame, names, "target")?]);
    }
    let columns: Vec<&Column> =
        names.split(',').map(|name| chosen_column(frame, name, "target")).collect::<Result<_>>()?;
    match columns.iter().find(|column| !is_indicator(column)) {
        None => Ok(columns),
        Some(other) => Err(frame.location.problem(message![
            format!("{} holds more than yes and no, so it must stand alone in ", shown(&other.name)),
            Setting("target")
        ])),
    }
}

/// The column that holds the labels, or else the columns that are a label each.
pub(crate) fn target_columns<'a>(frame: &'a Frame, chosen: Option<&str>) -> Result<Vec<&'a Column>> {
    if let Some(names) = chosen {
        return chosen_targets(frame, names);
    }
    let usual = [frame.named(LABEL), frame.named(LABEL_LISTS)].concat();
    let named = if usual.is_empty() { frame.named(OTHER_TARGETS) } else { usual };
    let problem: Message = match named[..] {
        [only] => return Ok(vec![only]),
        [a, b, ..] => {
            format!("both {} and {} could hold the labels; choose with ", shown(&a.name), shown(&b.name))
                .into()
        }
        [] => {
            let indicators = indicator_columns(frame);
            if !indicators.is_empty() {
                return Ok(indicators);
            }
            format!(
                "none of the columns {} has a usual name for labels; name the one with ",
                frame.shown_names()
            )
            .into()
        }
    };
    Err(frame.location.problem(message![problem, Setting("target")]))
}
