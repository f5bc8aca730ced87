//! What the rule learns from.

use crate::evidence::Evidence;
use crate::sparse::Entry;

/// The evidence for one held-out example, with the answers.
pub struct Case {
    /// The evidence.
    pub evidence: Evidence,
    /// Whether each candidate is true.
    pub(super) hits: Vec<bool>,
    /// Whether each counts towards its label's offset.
    pub(super) has_record: Vec<bool>,
}

impl Case {
    /// Judges the candidates by `truth`, which is ordered by id. `has_record` tells the labels that get an offset.
    pub fn new(evidence: Evidence, truth: &[Entry], has_record: impl Fn(u32) -> bool) -> Self {
        let is_true = |candidate: &Entry| truth.binary_search_by_key(&candidate.id, |label| label.id).is_ok();
        Self {
            hits: evidence.candidates.iter().map(is_true).collect(),
            has_record: evidence.candidates.iter().map(|label| has_record(label.id)).collect(),
            evidence,
        }
    }
}

/// A further case of an example, as if it lacked some inputs. From these the rule learns what to say
/// of a new page that has no clicks yet.
pub struct Variant {
    /// The index of the example's own case.
    pub of: usize,
    /// The case.
    pub case: Case,
}

/// All that the rule is fitted on.
#[derive(Default)]
pub struct Cases {
    /// One for each held-out example, in random order.
    pub own: Vec<Case>,
    /// More for some of them.
    pub variants: Vec<Variant>,
}
