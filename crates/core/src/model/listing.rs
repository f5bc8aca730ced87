//! Which labels the sources may propose without an example.
//!
//! A held-out example's label that no fitted example has stands in for a new item's label that has
//! no example at all. It may do so only if the vocabulary lists it: the mere presence of any other
//! would give it away. But a vocabulary that was drawn up from the examples lists all of theirs and
//! few more, and so gives them away too. Only as many stand in as its unused labels can account for.

use crate::labels::{LabelSet, LabelState};
use crate::store::hash;

/// The share of the labels that are yet to be seen which the vocabulary can be listing. The number of
/// those is at least Chao's estimate ("Nonparametric Estimation of the Number of Classes in a Population", 1984).
fn coverage(labels: &LabelSet, listed: &[bool]) -> f64 {
    let with = |examples: u32| {
        labels
            .examples
            .iter()
            .zip(listed)
            .filter(|&(&count, &is_listed)| is_listed && count == examples)
            .count() as f64
    };
    let unseen = with(1) * (with(1) - 1.0) / (2.0 * (with(2) + 1.0));
    with(0) / unseen.max(1.0)
}

/// For each label, whether a source may know it without an example.
pub(super) fn known_without_examples(labels: &LabelSet) -> Vec<bool> {
    let is_listed = |label: u32| labels.vocabulary.lists(label) && labels.state(label) == LabelState::Active;
    let mut known: Vec<bool> = (0..labels.len() as u32).map(is_listed).collect();
    let coverage = coverage(labels, &known);
    for (label, is_known) in known.iter_mut().enumerate().filter(|(label, _)| labels.examples[*label] > 0) {
        *is_known &= f64::from(hash(labels.keys.get(label))) < coverage * f64::from(u32::MAX);
    }
    known
}
