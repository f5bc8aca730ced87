//! fastText's lines: words and `__label__` tokens in any order or, as predictions, each label
//! followed by its probability if it has one.

use crate::Table;
use crate::batch::Batch;
use crate::numbers::parse_number;

pub(crate) const PREFIX: &str = "__label__";

pub(crate) fn push(line: &str, table: Table, batch: &mut Batch) -> Result<(), String> {
    let (mut labels, mut text) = (Vec::new(), String::new());
    for token in line.split([' ', '\t', '\r', '\x0b', '\x0c', '\0']).filter(|token| !token.is_empty()) {
        match (token.strip_prefix(PREFIX), labels.last_mut()) {
            (Some(label), _) => labels.push((label, None)),
            (None, Some((_, score @ None))) if table == Table::Scores => *score = Some(parse_number(token)?),
            _ if table == Table::Scores => {
                return Err(format!(
                    "expected {PREFIX}NAME and its probability but found {}",
                    crate::error::shown(token)
                ));
            }
            _ => text.extend([if text.is_empty() { "" } else { " " }, token]),
        }
    }
    batch.push_record(None, Some(&text), labels)
}
