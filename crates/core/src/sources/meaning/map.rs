//! A square matrix for items and one for labels, which start as the identity and learn to put an example
//! near its labels' names.

use super::contrast::{Batch, Slopes, through_normalising};
use crate::dense::floats::{add_scaled, dot, to_unit};
use crate::dense::{Adam, Panels, Vectors, padded, view};
use crate::sources::Training;
use crate::{Result, Watch};
use fearless_simd::Level;
use rand::prelude::*;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

const BATCH: usize = 512;
const PASSES: usize = 5;
/// The matrices have few weights, so more examples than this many batches hold teach them little.
const MOST_STEPS: usize = 400;
/// The first learning rate, which falls to 0 in a straight line.
const RATE: f32 = 0.002;
/// Longer embeddings are not mapped: time grows with the square of their length.
const LONGEST: usize = 2048;

/// What is added to the identity. It is rounded apart from that, whose ones would dwarf it.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Map(Option<Panels>);

impl Map {
    pub fn has_length(&self, length: usize) -> bool {
        self.0.as_ref().is_none_or(|change| change.length() == length && change.width() == padded(length))
    }

    /// Gives `visit` the mapped unit vector of each of some `rows` of `vectors`.
    pub fn for_each(&self, vectors: &Vectors, rows: std::ops::Range<usize>, mut visit: impl FnMut(&[f32])) {
        let mut mapped = vec![0.0; rows.len() * padded(vectors.length())];
        if let Some(change) = &self.0 {
            change.multiply(Level::new(), vectors, rows.clone(), &mut mapped);
        }
        for (row, mapped) in rows.zip(mapped.chunks_exact_mut(padded(vectors.length()))) {
            let mapped = &mut mapped[..vectors.length()];
            vectors.get(row).add_to(mapped, 1.0);
            to_unit(mapped);
            visit(mapped);
        }
    }

    pub fn apply(&self, vectors: &Vectors, watch: &dyn Watch) -> Result<Vectors> {
        if self.0.is_none() {
            return Ok(vectors.clone());
        }
        Vectors::by_ranges(vectors.length(), vectors.len(), watch, |rows, list| {
            self.for_each(vectors, rows, |mapped| list.push(mapped));
        })
    }
}

/// One matrix in training, with a batch's vectors on their way through it.
struct Side<'a> {
    vectors: &'a Vectors,
    /// A row of the change for each output.
    adam: Adam,
    inputs: Vec<f32>,
    /// Of unit length.
    outputs: Vec<f32>,
    /// The outputs' lengths before that.
    lengths: Vec<f32>,
}

impl<'a> Side<'a> {
    fn new(vectors: &'a Vectors) -> Self {
        let adam = Adam::new(vec![0.0; vectors.length().pow(2)]);
        Self { vectors, adam, inputs: Vec::new(), outputs: Vec::new(), lengths: Vec::new() }
    }

    fn forward(&mut self, ids: &[u32]) {
        let length = self.vectors.length();
        self.inputs.clear();
        self.inputs.resize(ids.len() * length, 0.0);
        let inputs = self.inputs.par_chunks_mut(length).zip(ids);
        inputs.for_each(|(input, &id)| self.vectors.get(id as usize).add_to(input, 1.0));
        view(&self.inputs, length)
            .times_in_parallel(view(&self.adam.weights, length).transposed(), &mut self.outputs);
        let finish = |(output, input): (&mut [f32], &[f32])| {
            add_scaled(output, input, 1.0);
            let own_length = dot(output, output).sqrt();
            to_unit(output);
            own_length.max(f32::EPSILON)
        };
        self.lengths =
            self.outputs.par_chunks_mut(length).zip(self.inputs.par_chunks(length)).map(finish).collect();
    }

    fn step(&mut self, slopes: &mut [f32], rate: f32) {
        let length = self.vectors.length();
        let rows = slopes.par_chunks_mut(length).zip(self.outputs.par_chunks(length)).zip(&self.lengths);
        rows.for_each(|((slopes, output), &own_length)| through_normalising(slopes, output, own_length));
        view(slopes, length)
            .transposed()
            .times_in_parallel(view(&self.inputs, length), &mut self.adam.gradient);
        self.adam.step(rate, 0.0);
    }

    fn finish(self) -> Map {
        Map(Some(Panels::of_rows(self.vectors.length(), &self.adam.weights)))
    }
}

/// Both matrices.
#[derive(Default)]
pub(super) struct Maps {
    pub of_items: Map,
    pub of_labels: Map,
}

impl Maps {
    /// `labels` has the embedding of each label that may be known.
    pub fn learn(training: &Training, labels: &Vectors) -> Result<Self> {
        let Training { truth, embeddings, watch, .. } = *training;
        let has_vector = |label: u32| labels.known(label as usize).is_some();
        let named: Vec<u32> = (0..labels.len() as u32).filter(|&label| has_vector(label)).collect();
        let mut examples = training.examples.to_vec();
        examples.retain(|&example| {
            embeddings.examples.known(example as usize).is_some()
                && truth.row(example as usize).iter().any(|label| has_vector(label.id))
        });
        let batches = examples.len().div_ceil(BATCH);
        let steps = (PASSES * batches).min(MOST_STEPS);
        if steps == 0 || labels.length() > LONGEST {
            return Ok(Self::default());
        }

        watch.begin("learning what names mean", steps as u64);
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(training.seed);
        let mut item_side = Side::new(&embeddings.examples);
        let mut label_side = Side::new(labels);
        let mut slopes = Slopes::default();
        for step in 0..steps {
            let index = step % batches;
            if index == 0 {
                examples.shuffle(&mut random);
            }
            let own = &examples[examples.len() * index / batches..examples.len() * (index + 1) / batches];
            let batch = Batch::draw(own, truth, &named, &mut random);
            item_side.forward(batch.examples);
            label_side.forward(&batch.labels);
            batch.differentiate(&item_side.outputs, &label_side.outputs, labels.length(), &mut slopes);
            let rate = RATE * (1.0 - step as f32 / steps as f32);
            rayon::join(
                || item_side.step(&mut slopes.of_examples, rate),
                || label_side.step(&mut slopes.of_labels, rate),
            );
            watch.advance(1)?;
        }
        Ok(Self { of_items: item_side.finish(), of_labels: label_side.finish() })
    }
}
