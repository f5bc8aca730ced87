//! Omikuji's predictions: a line for each item, with a tab between pairs such as `12 0.913`.

use crate::batch::Batch;
use crate::error::shown;
use crate::numbers::parse_number;

pub(crate) fn push(line: &str, batch: &mut Batch) -> Result<(), String> {
    let pair = |pair| {
        let wrong = || format!("expected a label's number, a space and a score but found {}", shown(pair));
        let (label, score) =
            str::split_once(pair, ' ').filter(|(label, _)| label.parse::<u64>().is_ok()).ok_or_else(wrong)?;
        Ok((label, Some(parse_number(score)?)))
    };
    let pairs: Result<Vec<_>, String> =
        line.split('\t').map(str::trim).filter(|pair| !pair.is_empty()).map(pair).collect();
    batch.push_record(None, None, pairs?)
}
