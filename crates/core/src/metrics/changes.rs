//! The pairs in which some predictions differ from a baseline.

use super::judged::Judged;
use serde::Serialize;

/// Some (item, label) pairs.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct PairCounts {
    /// Those that are true.
    pub right: usize,
    /// Those that are false.
    pub wrong: usize,
}

impl PairCounts {
    /// Counts the pairs that `these` have and `those` lack. Both must judge the same items.
    pub fn only_in(these: &Judged, those: &Judged) -> Self {
        let mut counts = Self::default();
        let mut theirs = Vec::new();
        for item in 0..these.items() {
            theirs.clear();
            theirs.extend(those.candidates.row(item).iter().map(|label| label.id));
            theirs.sort_unstable();
            for ours in these.of(item).filter(|ours| theirs.binary_search(&ours.label.id).is_err()) {
                counts.right += usize::from(ours.is_true);
                counts.wrong += usize::from(!ours.is_true);
            }
        }
        counts
    }
}
