//! An item's text and dense features as one dense vector, its embedding.
//!
//! Each part gets unit length and loses the examples' mean, since most encoders' vectors share a large
//! part that says nothing. Then the whole gets unit length.

use crate::dense::floats::{add_scaled, to_unit};
use crate::dense::{LONGEST, Vector, Vectors};
use crate::encoder::Encoder;
use crate::items::Items;
use crate::sparse::Entry;
use crate::store::Array;
use crate::{Error, Input, Result, Watch, message};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Features are dense if more than one in this many is not zero.
const DENSE_SHARE: usize = 3;
/// Fewer columns in a sparse file are counts or flags rather than a vector.
const FEWEST_COLUMNS: usize = 16;
/// A mean is taken as if there were this many more vectors of zeros, so that a few are not centred away.
const IMAGINED_VECTORS: f32 = 8.0;
/// About as many vectors give the mean.
const SAMPLED: usize = 20_000;

/// The length of the features of the first `examples` items, if they are dense vectors in whatever form.
pub fn dense_length(items: &Items, examples: usize) -> Option<usize> {
    let rows = || {
        items
            .features
            .iter()
            .flat_map(|features| features.rows())
            .take(examples)
            .filter(|row| !row.is_empty())
    };
    let width = rows().filter_map(|row| row.last()).map(|last| last.index() + 1).max()?;
    let length = items.feature_length.or(Some(width).filter(|&width| width >= FEWEST_COLUMNS))?;
    let entries: usize = rows().map(|row| row.iter().filter(|entry| entry.value != 0.0).count()).sum();
    (length <= LONGEST / 2 && entries * DENSE_SHARE > length * rows().count()).then_some(length)
}

/// What an item or a label has, for an embedding.
#[derive(Clone, Copy, Default)]
pub struct Parts<'a> {
    /// The encoder's vector.
    pub encoded: Option<Vector<'a>>,
    /// The features.
    pub features: &'a [Entry],
}

/// Where the parts lie in an embedding, and their means.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Centring {
    /// The numbers that come from the encoder. The features follow.
    encoded: usize,
    mean: Array<f32>,
}

impl Centring {
    /// Learns from `count` items or labels, whose parts have these lengths.
    pub fn fit<'a>(
        encoded: usize,
        features: usize,
        count: usize,
        parts: impl Fn(usize) -> Parts<'a>,
    ) -> Self {
        let mut mean = vec![0.0; encoded + features];
        let uncentred = Self { encoded, mean: mean.clone().into() };
        let mut counts = [IMAGINED_VECTORS; 2];
        let mut values = mean.clone();
        for index in (0..count).step_by(count / SAMPLED + 1) {
            let present = uncentred.lay_out(parts(index), &mut values);
            add_scaled(&mut mean, &values, 1.0);
            for (count, is_present) in counts.iter_mut().zip(present) {
                *count += f32::from(is_present);
            }
        }
        for (span, count) in uncentred.spans().into_iter().zip(counts) {
            mean[span].iter_mut().for_each(|sum| *sum /= count);
        }
        Self { encoded, mean: mean.into() }
    }

    /// The numbers in an embedding.
    pub fn length(&self) -> usize {
        self.mean.len()
    }

    /// The numbers that come from the features.
    pub fn features(&self) -> usize {
        self.length() - self.encoded
    }

    fn spans(&self) -> [Range<usize>; 2] {
        [0..self.encoded, self.encoded..self.length()]
    }

    /// Sets `values` to the centred parts, and returns whether each is present.
    fn lay_out(&self, parts: Parts, values: &mut [f32]) -> [bool; 2] {
        values.fill(0.0);
        let (encoded, features) = values.split_at_mut(self.encoded);
        if let Some(vector) = parts.encoded {
            vector.add_to(encoded, 1.0);
        }
        // Dividing by the largest first keeps the squares of any finite numbers within range.
        let largest =
            parts.features.iter().fold(f32::MIN_POSITIVE, |most, feature| most.max(feature.value.abs()));
        for feature in parts.features {
            if let Some(value) = features.get_mut(feature.index()) {
                *value = feature.value / largest;
            }
        }
        self.spans().map(|span| {
            let part = &mut values[span.clone()];
            to_unit(part);
            let is_present = part.iter().any(|&value| value != 0.0);
            if is_present {
                add_scaled(part, &self.mean[span], -1.0);
                to_unit(part);
            }
            is_present
        })
    }

    /// Sets `embedding` to that of some parts. With none it is zero.
    pub fn embed(&self, parts: Parts, embedding: &mut [f32]) {
        self.lay_out(parts, embedding);
        to_unit(embedding);
    }

    /// The embeddings of `count` items or labels.
    pub fn embed_all<'a>(
        &self,
        count: usize,
        parts: impl Fn(usize) -> Parts<'a> + Sync,
        watch: &dyn Watch,
    ) -> Result<Vectors> {
        Vectors::compute(self.length(), count, watch, |index, embedding| self.embed(parts(index), embedding))
    }
}

/// What gives items their embeddings.
#[derive(Clone, Serialize, Deserialize)]
pub struct Embedder {
    /// What reads their texts, if anything does.
    pub encoder: Option<Encoder>,
    /// What joins the parts.
    pub centring: Centring,
    /// Whether the items have nothing else that a sparse vector could hold. It then holds the dense features.
    pub is_all: bool,
}

impl Embedder {
    pub(super) fn is_valid(&self) -> bool {
        self.centring.encoded == self.encoder.as_ref().map_or(0, Encoder::length)
            && (self.centring.encoded.max(1)..=LONGEST).contains(&self.centring.length())
    }

    /// Checks that the vectors of `items` are as long as those in training.
    pub(super) fn check(&self, items: &Items) -> Result<()> {
        let trained = self.centring.features();
        match items.feature_length {
            Some(length) if trained > 0 && length != trained => Err(Error::Data(message![
                "the vectors of ",
                Input::Features,
                format!(
                    " have {length} numbers, and those that the model was trained on had {trained}; make them with the same encoder"
                )
            ])),
            _ => Ok(()),
        }
    }

    /// Dense features as they go into a sparse vector.
    pub(super) fn for_sparse_vector(&self, features: &[Entry]) -> Vec<Entry> {
        if !self.is_all {
            return Vec::new();
        }
        let mut embedding = vec![0.0; self.centring.length()];
        self.centring.embed(Parts { encoded: None, features }, &mut embedding);
        (0..).zip(embedding).map(|(id, value)| Entry::new(id, value)).collect()
    }
}
