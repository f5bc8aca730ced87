//! Which labels have names like those of an item's known ones.

use crate::features::{idf, label_wording, normalise};
use crate::labels::LabelSet;
use crate::sparse::{Entry, Matrix, Rows, to_set};
use crate::text::{TermTableBuilder, Text, Tokenisation};

/// The words of each label's first name. They owe nothing to the examples, so all folds share them.
pub(super) struct NameWords {
    /// For each label, its words' stems, with weights by rarity that add up to 1.
    pub of_labels: Matrix,
    /// For each stem, the labels that have it.
    pub by_stem: Matrix,
}

impl NameWords {
    pub fn new(labels: &LabelSet) -> Self {
        let mut table = TermTableBuilder::default();
        let mut text = Text::default();
        let mut rows = Rows::default();
        for label in 0..labels.len() as u32 {
            let name = labels.spellings(label).next().and_then(|name| label_wording(name.text));
            Tokenisation::default().read(&name.unwrap_or_default(), &mut text);
            let stems = text.terms().filter_map(|(_, word)| table.add(word.stem.unwrap_or(word.whole)));
            let mut row: Vec<Entry> = stems.map(|stem| Entry::new(stem, 1.0)).collect();
            to_set(&mut row);
            rows.push(&row);
        }
        let stems = rows.entries().iter().map(|stem| stem.index() + 1).max().unwrap_or(0);
        let plain = rows.finish(stems);
        let counts = plain.column_counts(plain.all_rows());
        let of_labels = Matrix::from_fn((labels.len(), stems), |label, row| {
            row.extend(
                plain
                    .row(label)
                    .iter()
                    .map(|stem| Entry::new(stem.id, idf(counts[stem.index()], labels.len()))),
            );
            normalise(row, 0.0);
            for stem in row {
                stem.value *= stem.value;
            }
        });
        Self { by_stem: of_labels.transpose_rows(of_labels.all_rows()), of_labels }
    }
}
