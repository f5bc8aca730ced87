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
        // Keyed by the bytes of a class's examples, since floats cannot be hashed.
        let mut ids = HashMap::<&[u8], u32>::new();
        let mut examples = Rows::default();
        let mut class_of = Rows::default();
        for positives in by_label.rows() {
            if positives.is_empty() {
                class_of.push(&[]);
                continue;
            }
            let new_class = ids.len() as u32;
            let class = *ids.entry(bytemuck::cast_slice(positives)).or_insert(new_class);
            if class == new_class {
                examples.push(positives);
            }
            class_of.push(&[Entry::new(class, 1.0)]);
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
