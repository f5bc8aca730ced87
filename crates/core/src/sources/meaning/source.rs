//! What the source learns and saves.

use super::map::{Map, Maps};
use super::search::{Limits, MeaningMeasures, Search, Spaces};
use crate::dense::floats::to_unit;
use crate::dense::{Index, VectorList, Vectors};
use crate::sources::{Material, Scorer, Source, Training};
use crate::{Input, Result};
use serde::{Deserialize, Serialize};

/// Names, centroids and examples, searchable by meaning.
#[derive(Serialize, Deserialize)]
pub struct Meaning(Spaces);

/// The embedding of each label that the source may know.
fn known_labels(training: &Training) -> Vectors {
    let all = &training.embeddings.labels;
    let mut known = VectorList::zeros(all.length(), all.len());
    for (label, examples) in (0..).zip(training.label_counts()) {
        if training.may_propose(label, examples) {
            known.set(label as usize, all.get(label as usize));
        }
    }
    known.finish()
}

impl Source for Meaning {
    type Measures = MeaningMeasures;
    const INPUTS: &[Input] = &[Input::Texts, Input::Features];
    const ALSO_NEEDS: &str = "an encoder for texts, or features that are dense vectors";

    fn copies(material: &Material) -> usize {
        usize::from(material.has_embeddings)
    }

    fn fit(training: &Training) -> Result<Self> {
        let Training { embeddings, watch, .. } = *training;
        let labels = known_labels(training);
        let maps = Maps::learn(training, &labels)?;
        watch.begin("indexing meanings", 0);
        let names = maps.of_labels.apply(&labels, watch)?;
        let examples = embeddings.examples.select(training.examples.iter().map(|&example| example as usize));
        let examples = maps.of_items.apply(&examples, watch)?;
        let truth = training.truth.select_rows(training.examples);
        let by_label = truth.transpose_rows(truth.all_rows());
        let centroids = Vectors::compute(names.length(), names.len(), watch, |label, sum| {
            for example in by_label.row(label) {
                examples.get(example.index()).add_to(sum, 1.0);
            }
            // Without an example the centroid would only repeat the name.
            if !by_label.row(label).is_empty() {
                names.get(label).add_to(sum, 1.0);
                to_unit(sum);
            }
        })?;
        Ok(Self(Spaces {
            limits: Limits::new(training.describes),
            map: maps.of_items,
            names: Index::new(&names, watch)?,
            centroids: Index::new(&centroids, watch)?,
            examples: Index::new(&examples, watch)?,
            truth,
            example_names: training.example_names(),
        }))
    }

    fn is_valid(&self, labels: usize) -> bool {
        let Spaces { map, names, centroids, examples, truth, example_names, .. } = &self.0;
        let length = names.length();
        length > 0
            && Map::has_length(map, length)
            && [centroids.length(), examples.length()] == [length; 2]
            && names.is_valid(labels)
            && centroids.is_valid(labels)
            && examples.is_valid(example_names.len())
            && truth.width() == labels
    }

    fn scorer(&self) -> Box<dyn Scorer + '_> {
        Box::new(Search::new(&self.0))
    }
}
