//! The measures that belong to no source, and those that every source has.

use crate::evidence::{CandidatePool, Part, measures};
use crate::features::Item;
use crate::sparse::Entry;
use crate::store::prefetch;
use fearless_simd::{Level, dispatch, f32x16, prelude::*};

/// Up to this many, a label's examples are counted one by one: each changes what its evidence is worth.
const FEW_EXAMPLES: f32 = 8.0;
const LANES: usize = 16;
const MOST_UNSORTED: usize = 512;

measures! {
    /// What is known of a candidate from the pool, the label and the item as a whole.
    pub struct Common {
        /// A held-out example's own queries and words are all known, where a new item's are not, so these mislead.
        known_queries: "known queries", RETIRED;
        vector_entries: "vector entries", RETIRED;
        /// Always 0. It must come first among those that are read, where the network turns it into its bias.
        constant: "constant", LINEAR;
        strength: "mean strength", log(0.002);
        /// The candidates that are stronger.
        stronger: "place", log(1.0);
        best_strength: "best mean strength", log(0.01);
        all_strengths: "all mean strengths", log(0.1);
        example_share: "share of the examples", log(1e-5);
        few_examples: "examples, up to 8", log(0.5);
        edges: "edges", log(0.5);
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

/// Fills in all of [`Common`] but the proposers. `strengths` is scratch space.
pub(super) fn describe(
    item: &Item,
    pool: &CandidatePool,
    counts: LabelCounts,
    strengths: &mut Vec<f32>,
    part: Part,
) {
    for candidate in pool.candidates() {
        prefetch(counts.by_label, candidate.index());
    }
    strengths.clear();
    strengths.extend(pool.candidates().iter().map(|candidate| candidate.value));
    let of_item = Common {
        best_strength: strengths.iter().copied().fold(0.0, f32::max),
        all_strengths: strengths.iter().sum(),
        edges: item.degree as f32,
        known_queries: item.queries.len() as f32,
        words: item.text.words.len() as f32,
        vector_entries: item.vector.len() as f32,
        ..Common::default()
    };
    let mut rows = part.typed::<Common>();
    let examples_of =
        |candidate: &Entry| counts.by_label.get(candidate.index()).map_or(0.0, |&count| count as f32);
    let places = Places::new(strengths);
    dispatch!(Level::new(), simd => for (slot, candidate) in pool.candidates().iter().enumerate() {
        let examples = examples_of(candidate);
        rows[slot] = Common {
            strength: candidate.value,
            stronger: places.stronger_than(simd, candidate.value) as f32,
            example_share: examples / counts.examples.max(1) as f32,
            few_examples: examples.min(FEW_EXAMPLES),
            proposers: rows[slot].proposers,
            ..of_item
        };
    });
}

/// Counts the strengths above a given one. Equal strengths share a place, or the order of the labels'
/// keys would count as evidence.
enum Places<'a> {
    /// Comparing a few with all others at once is faster than sorting them.
    Few(&'a [[f32; LANES]]),
    /// In falling order.
    Many(&'a [f32]),
}

impl<'a> Places<'a> {
    fn new(strengths: &'a mut Vec<f32>) -> Self {
        if strengths.len() > MOST_UNSORTED {
            strengths.sort_unstable_by(|a, b| b.total_cmp(a));
            return Self::Many(strengths);
        }
        strengths.resize(strengths.len().next_multiple_of(LANES), f32::MIN);
        Self::Few(strengths.as_chunks().0)
    }

    #[inline(always)]
    fn stronger_than<S: Simd>(&self, simd: S, strength: f32) -> usize {
        match self {
            Self::Many(strengths) => strengths.partition_point(|&other| other > strength),
            Self::Few(chunks) => {
                let mut stronger = 0;
                for chunk in *chunks {
                    stronger +=
                        f32x16::load_array_ref(simd, chunk).simd_gt(strength).to_bitmask().count_ones();
                }
                stronger as usize
            }
        }
    }
}
