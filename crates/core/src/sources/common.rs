//! The measures that belong to no source, and those that every source has.

use crate::evidence::{CandidatePool, Part, measures};
use crate::features::Item;
use crate::sparse::{Entry, rank};

/// Up to this many, a label's examples are counted one by one: each changes what its evidence is worth.
const FEW_EXAMPLES: f32 = 8.0;

measures! {
    /// What is known of a candidate from the pool, the label and the item as a whole.
    pub struct Common {
        /// Always 0. It must come first, where the network turns it into its bias.
        constant: "constant", LINEAR;
        strength: "mean strength", log(0.002);
        /// The candidates that are stronger.
        stronger: "place", log(1.0);
        best_strength: "best mean strength", log(0.01);
        all_strengths: "all mean strengths", log(0.1);
        example_share: "share of the examples", log(1e-5);
        few_examples: "examples, up to 8", log(0.5);
        edges: "edges", log(0.5);
        /// A held-out example's own queries and words are all known, where a new item's are not, so these mislead.
        known_queries: "known queries", RETIRED;
        vector_entries: "vector entries", RETIRED;
        words: "words", log(1.0);
        proposers: "sources that propose it", LINEAR;
    }
}

measures! {
    /// Where a candidate stands in one source's ranking.
    pub struct Standing {
        strength: "strength", log(0.002);
        inverse_rank: "1 / place", log(0.01);
        best_strength: "best strength", log(0.01);
    }
}

/// How common each label is among the examples that the sources learned from.
#[derive(Clone, Copy)]
pub struct LabelCounts<'a> {
    /// The examples of each label.
    pub by_label: &'a [u32],
    /// All examples.
    pub examples: usize,
}

/// Fills in all of [`Common`] but the proposers. `by_strength` is scratch space.
pub(super) fn describe(
    item: &Item,
    pool: &CandidatePool,
    counts: LabelCounts,
    by_strength: &mut Vec<Entry>,
    part: Part,
) {
    pool.candidates().clone_into(by_strength);
    rank(by_strength, 0);
    let of_item = Common {
        best_strength: by_strength.first().map_or(0.0, |best| best.value),
        all_strengths: by_strength.iter().map(|candidate| candidate.value).sum(),
        edges: item.degree as f32,
        known_queries: item.queries.len() as f32,
        words: item.text.terms.len() as f32,
        vector_entries: item.vector.len() as f32,
        ..Common::default()
    };
    let mut rows = part.typed::<Common>();
    let mut stronger = 0;
    // Equal strengths share a rank, or the order of the labels' keys would count as evidence.
    for tied in by_strength.chunk_by(|a, b| a.value == b.value) {
        for candidate in tied {
            let Some(slot) = pool.slot(candidate.id) else { continue };
            let examples = counts.by_label.get(candidate.index()).map_or(0.0, |&count| count as f32);
            rows[slot] = Common {
                strength: candidate.value,
                stronger: stronger as f32,
                example_share: examples / counts.examples.max(1) as f32,
                few_examples: examples.min(FEW_EXAMPLES),
                proposers: rows[slot].proposers,
                ..of_item
            };
        }
        stronger += tied.len();
    }
}
