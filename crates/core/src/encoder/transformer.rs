//! The forward pass of BERT (Devlin and others, 2019), which RoBERTa and XLM-RoBERTa share.
//!
//! A batch's texts lie end to end with no padding. Products with the weights are in 8 bits, and all
//! else in 32-bit floats.

use super::attention::{Attention, Projected, SUMS};
use super::layers::{Layer, Norm};
use crate::dense::floats::{add_scaled, to_unit};
use crate::dense::{VectorList, Vectors, padded};
use crate::store::Array;
use crate::store::file::checked_on_load;
use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};

/// How the tokens' last states become one vector.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Pooling {
    /// Their mean.
    Mean,
    /// That of the first token.
    First,
    /// The largest of each number.
    Max,
}

/// The weights.
#[derive(Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Transformer {
    /// The first state of each token.
    pub tokens: Vectors,
    /// What each position in a text adds to that, a row each.
    pub positions: Array<f32>,
    /// Follows their sum.
    pub input_norm: Norm,
    /// The heads of attention in each layer.
    pub heads: usize,
    /// The layers.
    pub layers: Vec<Layer>,
    /// What follows the last.
    pub pooling: Pooling,
}
checked_on_load!(Transformer);

/// Values that are reused from batch to batch, with a row for each token.
#[derive(Default)]
pub(super) struct Scratch {
    states: Vec<f32>,
    changes: Vec<f32>,
    projected: Vec<f32>,
    expanded: Vec<f32>,
    attention: Attention,
}

impl Transformer {
    /// Whether the parts' shapes fit together.
    pub fn is_valid(&self) -> bool {
        let length = self.length();
        length > 0
            && length.is_multiple_of(self.heads)
            && self.input_norm.has_length(length)
            && self.layers.iter().all(|layer| layer.has_length(length))
    }

    /// The numbers in a state.
    pub fn length(&self) -> usize {
        self.tokens.length()
    }

    fn embed(&self, level: Level, texts: &[Vec<u32>], scratch: &mut Scratch) -> Vectors {
        let length = self.length();
        let width = padded(length);
        let Scratch { states, changes, .. } = scratch;
        for rows in [&mut *states, &mut *changes] {
            rows.clear();
            rows.resize(texts.iter().map(Vec::len).sum::<usize>() * width, 0.0);
        }
        let tokens = texts.iter().flat_map(|tokens| tokens.iter().enumerate());
        let rows = states.chunks_exact_mut(width).zip(changes.chunks_exact_mut(width));
        for ((position, &token), (state, change)) in tokens.zip(rows) {
            if let Some(vector) = self.tokens.known(token as usize) {
                vector.add_to(&mut state[..length], 1.0);
            }
            if let Some(of_position) = self.positions.chunks_exact(length).nth(position) {
                change[..length].copy_from_slice(of_position);
            }
        }
        self.input_norm.update(level, states, changes, &vec![0.0; width])
    }

    /// What each token attends to, rounded.
    fn attend(&self, level: Level, texts: &[Vec<u32>], scratch: &mut Scratch) -> Vectors {
        let length = self.length();
        let width = padded(length);
        let row_width = padded(3 * length);
        let Scratch { changes, projected, attention, .. } = scratch;
        projected.extend([0.0; SUMS]);
        let mut first = 0;
        for tokens in texts.iter().map(Vec::len) {
            let rows = &projected[first * row_width..];
            let text = Projected { rows, row_width, tokens, length, head_length: length / self.heads };
            dispatch!(level, simd => attention.attend(simd, text, &mut changes[first * width..], width));
            first += tokens;
        }
        let mut rounded = VectorList::new(length, first);
        dispatch!(level, simd => for row in changes.chunks_exact(width) {
            rounded.push_with(simd, row);
        });
        rounded.finish()
    }

    fn pool(&self, states: &[f32]) -> Vec<f32> {
        let mut states = states.chunks_exact(padded(self.length()));
        let Some(first) = states.next() else { return Vec::new() };
        let mut pooled = first[..self.length()].to_vec();
        for state in states {
            match self.pooling {
                Pooling::First => break,
                Pooling::Mean => add_scaled(&mut pooled, state, 1.0),
                Pooling::Max => {
                    pooled.iter_mut().zip(state).for_each(|(most, &value)| *most = most.max(value))
                }
            }
        }
        to_unit(&mut pooled);
        pooled
    }

    /// Appends the unit vector of each text, given by its tokens.
    pub(super) fn run(
        &self,
        level: Level,
        texts: &[Vec<u32>],
        scratch: &mut Scratch,
        vectors: &mut VectorList,
    ) {
        let mut rounded = self.embed(level, texts, scratch);
        for layer in &self.layers {
            layer.projection.multiply(level, &rounded, &mut scratch.projected);
            layer.projection.add_bias(level, &mut scratch.projected);
            let attended = self.attend(level, texts, scratch);
            let Scratch { states, changes, expanded, .. } = scratch;
            layer.attended.multiply(level, &attended, changes);
            rounded = layer.attention_norm.update(level, states, changes, &layer.attended.bias);

            layer.expansion.multiply(level, &rounded, expanded);
            layer.contraction.multiply(level, &layer.expansion.activate(level, expanded), changes);
            rounded = layer.output_norm.update(level, states, changes, &layer.contraction.bias);
        }
        let mut rest = &scratch.states[..];
        for tokens in texts {
            let (own, others) = rest.split_at(tokens.len() * padded(self.length()));
            vectors.push(&self.pool(own));
            rest = others;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::Linear;
    use super::*;
    use crate::dense::floats::dot;
    use crate::dense::{levels, random_rows};

    const LENGTH: usize = 36;
    const HEADS: usize = 3;
    const INNER: usize = 80;
    type Rows = Vec<Vec<f32>>;

    /// A matrix whose last column is the bias.
    fn weights(outputs: usize, inputs: usize, seed: u64) -> Rows {
        let scale = 2.0 / (inputs as f32).sqrt();
        random_rows(outputs, inputs + 1, seed)
            .iter()
            .map(|row| row.iter().map(|w| w * scale).collect())
            .collect()
    }

    fn matrices(layer: u64) -> [Rows; 4] {
        let seed = 10 * layer;
        [
            weights(3 * LENGTH, LENGTH, seed),
            weights(LENGTH, LENGTH, seed + 1),
            weights(INNER, LENGTH, seed + 2),
            weights(LENGTH, INNER, seed + 3),
        ]
    }

    fn fast() -> Transformer {
        let linear = |rows: Rows| {
            let inputs = rows[0].len() - 1;
            let matrix: Vec<f32> = rows.iter().flat_map(|row| &row[..inputs]).copied().collect();
            Linear::new(inputs, &matrix, &rows.iter().map(|row| row[inputs]).collect::<Vec<_>>())
        };
        let norm = || Norm::new(&[1.1; LENGTH], &[0.1; LENGTH], 1e-12);
        let layer = |index| {
            let [projection, attended, expansion, contraction] = matrices(index).map(linear);
            Layer {
                projection,
                attended,
                expansion,
                contraction,
                attention_norm: norm(),
                output_norm: norm(),
            }
        };
        Transformer {
            tokens: Vectors::of(LENGTH, random_rows(50, LENGTH, 100).iter().map(Vec::as_slice)),
            positions: random_rows(64, LENGTH, 101).concat().into(),
            input_norm: norm(),
            heads: HEADS,
            layers: vec![layer(0), layer(1)],
            pooling: Pooling::Mean,
        }
    }

    fn plain(text: &[u32]) -> Vec<f32> {
        let apply = |matrix: &Rows, rows: &Rows| -> Rows {
            rows.iter().map(|x| matrix.iter().map(|w| dot(&w[..x.len()], x) + w[x.len()]).collect()).collect()
        };
        let add_and_norm = |a: &Rows, b: &Rows| -> Rows {
            let norm = |(a, b): (&Vec<f32>, &Vec<f32>)| {
                let sum: Vec<f32> = a.iter().zip(b).map(|(a, b)| a + b).collect();
                let mean = sum.iter().sum::<f32>() / LENGTH as f32;
                let spread = (sum.iter().map(|x| (x - mean).powi(2)).sum::<f32>() / LENGTH as f32).sqrt();
                sum.iter().map(|x| (x - mean) / spread * 1.1 + 0.1).collect()
            };
            a.iter().zip(b).map(norm).collect()
        };
        let table = random_rows(50, LENGTH, 100);
        let tokens: Rows = text.iter().map(|&token| table[token as usize].clone()).collect();
        let mut states = add_and_norm(&tokens, &random_rows(64, LENGTH, 101));
        for [projection, attended, expansion, contraction] in [matrices(0), matrices(1)] {
            let projected = apply(&projection, &states);
            let size = LENGTH / HEADS;
            let mut mixed = vec![vec![0.0; LENGTH]; text.len()];
            for (own, mixed) in projected.iter().zip(&mut mixed) {
                for head in (0..LENGTH).step_by(size) {
                    let weight = |other: &Vec<f32>| {
                        (dot(&own[head..][..size], &other[LENGTH + head..][..size]) / (size as f32).sqrt())
                            .exp()
                    };
                    let total: f32 = projected.iter().map(weight).sum();
                    for other in &projected {
                        add_scaled(
                            &mut mixed[head..][..size],
                            &other[2 * LENGTH + head..],
                            weight(other) / total,
                        );
                    }
                }
            }
            states = add_and_norm(&states, &apply(&attended, &mixed));
            let mut inner = apply(&expansion, &states);
            for x in inner.iter_mut().flatten() {
                *x *= (1.0 + statrs::function::erf::erf(f64::from(*x) / 2f64.sqrt()) as f32) / 2.0;
            }
            states = add_and_norm(&states, &apply(&contraction, &inner));
        }
        let mut mean: Vec<f32> =
            (0..LENGTH).map(|index| states.iter().map(|state| state[index]).sum()).collect();
        to_unit(&mut mean);
        mean
    }

    #[test]
    fn vectors_are_near_a_plain_pass_at_every_level_and_the_same_alone() {
        let transformer = fast();
        assert!(transformer.is_valid());
        let texts: Vec<Vec<u32>> = [1, 7, 0, 16, 17, 33, 60]
            .iter()
            .map(|&tokens| (0..tokens).map(|index| (index * 7 + tokens) % 50).collect())
            .collect();
        for level in levels() {
            let encode = |texts: &[Vec<u32>]| {
                let mut vectors = VectorList::new(LENGTH, 0);
                transformer.run(level, texts, &mut Scratch::default(), &mut vectors);
                vectors.finish()
            };
            let together = encode(&texts);
            for (index, text) in texts.iter().enumerate() {
                assert_eq!(encode(&texts[index..=index]).get(0), together.get(index));
                assert_eq!(together.get(index).is_zero(), text.is_empty());
                let mut found = together.values(index);
                to_unit(&mut found);
                let cosine = dot(&found, &plain(text));
                assert!(text.is_empty() || cosine > 0.999, "{cosine} for {} tokens", text.len());
            }
        }
    }
}
