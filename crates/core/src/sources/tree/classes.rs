//! Groups the labels that have exactly the same examples, since their classifiers would be equal.

use crate::sparse::{Entry, Matrix, Rows};
use std::collections::HashMap;

pub(super) struct Classes {
    /// The examples of each class.
    pub examples: Matrix,
    /// The labels of each class.
    pub members: Matrix,
}

impl Classes {
    /// The classes of the labels that the given rows of `truth` have.
    pub fn find(truth: &Matrix, rows: &[u32]) -> Self {
        let by_label = truth.transpose_rows(rows.iter().copied());
        let (mut ids, mut examples) = (HashMap::<&[u8], u32>::new(), Rows::default());
        let mut class_of = Rows::default();
        for positives in by_label.rows() {
            let next = ids.len() as u32;
            let class =
                (!positives.is_empty()).then(|| *ids.entry(bytemuck::cast_slice(positives)).or_insert(next));
            if class == Some(next) {
                examples.push(positives);
            }
            class_of.push(class.map(|class| Entry::new(class, 1.0)).as_slice());
        }
        let class_of = class_of.finish(ids.len());
        Self {
            examples: examples.finish(truth.height()),
            members: class_of.transpose_rows(class_of.all_rows()),
        }
    }

    pub fn len(&self) -> usize {
        self.examples.height()
    }
}
