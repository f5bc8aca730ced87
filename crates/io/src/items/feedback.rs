//! Reads reviewers' decisions. Of several on one pair, the last stands.

use super::dataset::Dataset;
use super::sorted_labels::SortedLabels;
use crate::batch::{Batch, clean_label, clean_name};
use crate::error::{Result, shown};
use crate::frame::{Column, Frame};
use crate::numbers::yes_or_no;
use crate::table::{ITEM, LABEL, is_among};
use crate::{Location, Reader, Table};
use labelprune_core::feedback::{Decisions, Feedback, PairSet};
use labelprune_core::sparse::Matrix;
use labelprune_core::store::{LabelKeys, NameTable, Strings};
use std::collections::BTreeMap;

const DECISION: &[&str] = &["decision"];

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Pair {
    item: String,
    label: String,
}

/// For each pair, whether it was accepted, unless nobody decided.
#[derive(Default)]
pub(super) struct Reviewed(BTreeMap<Pair, Option<bool>>);

/// The column with the first of these names that the table has.
fn find_column<'a>(frame: &'a Frame, names: &[&str]) -> Result<&'a Column> {
    for name in names {
        if let Some(column) = frame.column(name)? {
            return Ok(column);
        }
    }
    let found = format!("expected the columns item, label and decision but found {}", frame.shown_names());
    Err(frame.location.problem(format!("{found}; rename or add the column {}", names[0])))
}

fn parse_decision(text: &str) -> Result<Option<bool>, String> {
    let unknown = || {
        format!(
            "the decision {} is unknown; write accept or reject, yes or no, or leave it empty",
            shown(text)
        )
    };
    if text.trim().is_empty() { Ok(None) } else { yes_or_no(text).map(Some).ok_or_else(unknown) }
}

impl Reviewed {
    /// Adds the decisions of one more table.
    pub fn read(&mut self, location: &Location, reader: Reader) -> Result<()> {
        let frame =
            &Frame::read(location, &|name| is_among(name, DECISION) || is_among(name, ITEM), reader.watch)?;
        if frame.columns.is_empty() {
            return Ok(());
        }
        let items = find_column(frame, ITEM)?;
        let labels = find_column(frame, LABEL)?;
        let decisions = find_column(frame, DECISION)?;
        for row in 0..frame.rows {
            let at_row = |problem: String| frame.fault(row, problem);
            let decision = parse_decision(frame.sound(decisions, row)?.text).map_err(at_row)?;
            let item = clean_name(frame.sound(items, row)?.name()).map_err(at_row)?.into_owned();
            let label = clean_label(frame.sound(labels, row)?.name()).map_err(at_row)?;
            if !item.is_empty() && !label.is_empty() {
                let last = self.0.entry(Pair { item, label }).or_default();
                *last = decision.or(*last);
            } else if decision.is_some() {
                return Err(at_row(
                    "a decision needs both its item and its label; fill them in or remove the row".into(),
                ));
            }
        }
        Ok(())
    }

    fn decided(&self, is_accepted: bool) -> impl Iterator<Item = &Pair> {
        self.0.iter().filter(move |(_, decision)| **decision == Some(is_accepted)).map(|(pair, _)| pair)
    }

    /// The accepted pairs, as known labels.
    pub fn accepted(&self) -> Result<Batch, String> {
        let mut batch = Batch::new(Table::Labels);
        batch.has_lists = true;
        for Pair { item, label } in self.decided(true) {
            batch.push(item, label, None)?;
        }
        Ok(batch)
    }

    /// Adds the decided labels to those that were read, so that one that is given by its name finds its key.
    pub fn declare(self, labels: &mut NameTable) -> DeclaredFeedback {
        let mut ids =
            |is_accepted| self.decided(is_accepted).map(|pair| labels.intern(&pair.label)).collect();
        DeclaredFeedback { accepted: ids(true), rejected: ids(false), reviewed: self }
    }
}

/// Decisions, with the id as read of each one's label.
pub(super) struct DeclaredFeedback {
    reviewed: Reviewed,
    accepted: Vec<u32>,
    rejected: Vec<u32>,
}

impl DeclaredFeedback {
    pub fn finish(&self, sorted: &SortedLabels) -> Feedback {
        let set = |is_accepted: bool, ids: &[u32]| {
            let keys = ids.iter().map(|&id| sorted.labels.get(sorted.id(id) as usize));
            PairSet::new(self.reviewed.decided(is_accepted).map(|pair| pair.item.as_str()).zip(keys))
        };
        Feedback {
            decisions: Some(Decisions::count(self.reviewed.0.values().copied())),
            accepted: set(true, &self.accepted),
            rejected: set(false, &self.rejected),
            partly_labelled: 0,
        }
    }
}

/// The known labels of some items, without those that were rejected.
pub(super) fn less_rejected(
    known: Matrix,
    rejected: &PairSet,
    items: &Strings,
    labels: &LabelKeys,
) -> Matrix {
    if rejected.is_empty() {
        return known;
    }
    Matrix::from_fn((known.height(), known.width()), |item, row| {
        row.extend(
            known
                .row(item)
                .iter()
                .filter(|label| !rejected.contains(items.get(item), labels.get(label.index()))),
        );
    })
}

/// Tells of the items that have an accepted label and nothing to learn it from.
pub(super) fn note_unknown_items(location: &Location, dataset: &Dataset, reader: Reader) {
    let Dataset { items, examples, .. } = dataset;
    let partly_labelled = examples.len() - examples.feedback.partly_labelled..examples.len();
    let unknown: Vec<usize> = partly_labelled.filter(|&row| !items.knows(row)).collect();
    if let Some(&first) = unknown.first().filter(|_| items.inputs().next().is_some()) {
        let found = format!(
            "{} items with an accepted label, such as {},",
            unknown.len(),
            shown(items.names.get(first))
        );
        reader.watch.note(format!("{location}: {found} are in no input, so they teach little.").into());
    }
}
