//! Leaves out the light terms of a long text, which take most of a tree's time and tell it little.

use crate::sources::Training;
use crate::sparse::{Entry, Matrix, keep_largest};
use serde::{Deserialize, Serialize};

/// With fewer, or a smaller share, the default model loses about 1% of its gain on abstracts and articles.
const FEWEST: usize = 160;
const SHARE: f32 = 0.5;

/// Which features of a vector a tree reads.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Thinning {
    /// The features below this are terms.
    terms: usize,
    /// A text keeps this many terms, and a share of any further ones.
    fewest: usize,
    share: f32,
}

/// The examples' vectors, as all folds read them.
pub(super) struct Thinned(pub Matrix);

impl Thinning {
    /// None if there are no terms, or if no rule calibrates the tree.
    pub fn of(training: &Training) -> Option<Self> {
        let terms = training.featuriser.vectoriser.as_ref()?.terms();
        (terms > 0 && training.describes).then_some(Self { terms, fewest: FEWEST, share: SHARE })
    }

    /// Sets `thinned` to what is read of `vector`.
    pub fn apply(self, vector: &[Entry], thinned: &mut Vec<Entry>) {
        let is_term = |feature: &&Entry| feature.index() < self.terms;
        thinned.clear();
        thinned.extend(vector.iter().filter(is_term));
        let further = thinned.len().saturating_sub(self.fewest);
        keep_largest(thinned, self.fewest.saturating_add((self.share * further as f32) as usize));
        thinned.extend(vector.iter().filter(|feature| !is_term(feature)));
    }

    pub fn of_all(self, vectors: &Matrix) -> Thinned {
        Thinned(Matrix::from_fn((vectors.height(), vectors.width()), |row, thinned| {
            self.apply(vectors.row(row), thinned)
        }))
    }
}
