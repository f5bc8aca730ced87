//! What a run of predictions gave.

use super::matching::Confidence;
use crate::rules::promise::Expectation;
use serde::{Serialize, Serializer};

/// The counts of a run.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Emitted {
    /// The number of items asked about.
    pub items: usize,
    /// Those that got a label.
    pub labelled: usize,
    /// Those with no input that the model knows.
    pub blank: usize,
    /// Those whose text is so much longer than the examples' that only its opening was read.
    pub shortened: usize,
    /// The number of labels emitted.
    pub labels: usize,
    /// The number of further labels that are given for review.
    pub to_review: usize,
    /// The gamma that they were cut at, unless it was a top cut.
    pub gamma: Option<f64>,
    /// Their mean probability, if their scores are probabilities.
    #[serde(serialize_with = "as_mean")]
    pub expected_precision: Expectation,
    /// How sure the model is of the items.
    #[serde(skip)]
    pub(super) confidence: Confidence,
}

fn as_mean<S: Serializer>(expectation: &Expectation, serializer: S) -> Result<S::Ok, S::Error> {
    expectation.precision().serialize(serializer)
}

impl Emitted {
    pub(super) fn add(&mut self, other: &Emitted) {
        self.items += other.items;
        self.labelled += other.labelled;
        self.blank += other.blank;
        self.shortened += other.shortened;
        self.labels += other.labels;
        self.to_review += other.to_review;
        self.confidence.merge(&other.confidence);
        self.expected_precision.merge(other.expected_precision);
    }
}
