//! The Extreme Classification Repository's raw texts (`trn.json`, `tst.json`, `lbl.json`) and filter files.
//!
//! Its other files know items and labels by row number, so these do too.

use crate::Table;
use crate::batch::Batch;
use crate::blocks::Block;
use crate::error::{Fault, shown};
use labelprune_core::labels::NameKind;
use serde::Deserialize;
use serde::de::IgnoredAny;

#[derive(Deserialize)]
struct Record {
    #[serde(rename = "uid")]
    _uid: IgnoredAny,
    title: String,
    content: Option<String>,
    target_ind: Option<Vec<u64>>,
}

/// Whether the JSON Lines that start so are the repository's.
pub(crate) fn starts(start: &[u8]) -> bool {
    serde_json::Deserializer::from_slice(start)
        .into_iter::<Record>()
        .next()
        .is_some_and(|first| first.is_ok())
}

fn push(line: &str, row: u64, table: Table, batch: &mut Batch) -> Result<(), String> {
    let record: Record = serde_json::from_str(line)
        .map_err(|error| format!("{} is not one of the repository's records: {error}", shown(line)))?;
    if table == Table::Names {
        let name = record.title.replace(['\t', '\r', '\n'], " ");
        return batch.push_named(&row.to_string(), &name, NameKind::Preferred, "");
    }
    let labels = match record.target_ind {
        None if table == Table::Labels => return Err("the record has no target_ind".into()),
        labels => labels.unwrap_or_default(),
    };
    let text = format!("{}\n{}", record.title, record.content.unwrap_or_default());
    batch.push_record(None, Some(text.trim()), labels.iter().map(|label| (label.to_string(), None)))
}

pub(crate) fn parse(block: &Block, table: Table, batch: &mut Batch) -> Result<(), Fault> {
    for (number, line) in block.lines()? {
        push(line, number - 1, table, batch).map_err(Fault::at(number))?;
    }
    Ok(())
}

/// Adds a line of a filter file: an item's number and a label's.
pub(crate) fn push_pair(line: &str, batch: &mut Batch) -> Result<(), String> {
    let numbers: Result<Vec<u64>, _> = line.split_ascii_whitespace().map(str::parse).collect();
    match numbers.as_deref() {
        Ok([]) => Ok(()),
        Ok([item, label]) => batch.push(&item.to_string(), &label.to_string(), None),
        _ => Err(format!("expected an item's number and a label's but found {}", shown(line))),
    }
}
