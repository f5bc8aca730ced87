//! Fits a network by Adam on the logistic loss.
//!
//! Most candidates are plainly false. Each pass draws a new sample of those, weighted so that the
//! loss stays unbiased and the outputs stay probabilities.

use super::case::Case;
use super::network::{Network, backward, forward, initial};
use super::odds::{Scratch, logistic, prior};
use crate::dense::Adam;
use crate::evidence::UNIT;
use crate::store::{prefetch, prefetch_start};
use crate::{Result, Watch};
use rand::prelude::*;

const BATCH: usize = 128;
/// The first learning rate, which falls to 0 in a straight line.
const RATE: f32 = 4e-3;
/// The weight of the penalty on the squared weights, against the sum of the losses.
const PENALTY: f32 = 3.0;
/// With few items it takes more passes to make enough steps, so about this many items are passed over.
const ITEMS_SEEN: usize = 80_000;
const FEWEST_PASSES: usize = 8;
const MOST_PASSES: usize = 16;
/// A false candidate is drawn with this many times its probability, so all that may be emitted are.
const DRAW_FACTOR: f32 = 8.0;
/// The least chance of being drawn, which bounds a candidate's weight.
const LEAST_CHANCE: f32 = 0.04;
/// About as many cases give each column's mean and spread.
const SCALING_CASES: usize = 2000;
/// Added to a column's spread, so that one that hardly varies is not blown up.
const LEAST_SPREAD: f32 = 0.1 * UNIT;
/// How many draws ahead one starts to load.
const LOOK_AHEAD: usize = 8;

/// The passes over each half of this many items.
pub(super) fn passes(items: usize) -> usize {
    (ITEMS_SEEN / items.max(1)).clamp(FEWEST_PASSES, MOST_PASSES)
}

#[derive(Clone, Copy, Default)]
struct Moments {
    sum: f64,
    squares: f64,
}

/// A network with no weights yet, which standardises each column. The first is constant, and becomes 1.
pub(super) fn standardising<'a>(sample: impl Iterator<Item = &'a [i16]>, columns: usize) -> Network {
    let mut rows = 0.0f64;
    let mut moments = vec![Moments::default(); columns];
    for row in sample {
        rows += 1.0;
        for (moments, &value) in moments.iter_mut().zip(row) {
            moments.sum += f64::from(value);
            moments.squares += f64::from(value).powi(2);
        }
    }
    let mut means = vec![-1.0];
    let mut scales = vec![1.0];
    for Moments { sum, squares } in &moments[1..] {
        let mean = sum / rows.max(1.0);
        let spread = (squares / rows.max(1.0) - mean * mean).max(0.0).sqrt() as f32;
        means.push(mean as f32);
        // A column that never varied by a whole step taught nothing, so it must not count when it does.
        scales.push(if spread < 0.5 { 0.0 } else { 1.0 / (spread + LEAST_SPREAD) });
    }
    Network { means: means.into(), scales: scales.into(), weights: Default::default() }
}

/// One drawn candidate.
struct Draw<'a> {
    values: &'a [i16],
    prior: f32,
    is_true: bool,
    weight: f32,
}

/// Sets `draws` to a shuffled sample, given a rough probability for each candidate of all cases.
fn draw<'a>(
    cases: &[&'a Case],
    columns: usize,
    guesses: &[f32],
    random: &mut impl Rng,
    draws: &mut Vec<Draw<'a>>,
) {
    draws.clear();
    let mut guesses = guesses.iter();
    for Case { evidence, hits, .. } in cases {
        for (slot, (candidate, guess)) in evidence.candidates.iter().zip(&mut guesses).enumerate() {
            let is_true = hits[slot];
            let chance = if is_true { 1.0 } else { (DRAW_FACTOR * guess).clamp(LEAST_CHANCE, 1.0) };
            if chance == 1.0 || random.random::<f32>() < chance {
                let values = &evidence.values[slot * columns..][..columns];
                draws.push(Draw { values, prior: prior(candidate), is_true, weight: 1.0 / chance });
            }
        }
    }
    draws.shuffle(random);
}

/// Sets Adam's gradient to that of the loss on some draws.
fn differentiate(draws: &[Draw], network: &Network, scratch: &mut Scratch, adam: &mut Adam) {
    let columns = network.means.len();
    let Scratch { batch, activations } = scratch;
    batch.clear();
    for (index, draw) in draws.iter().enumerate() {
        if let Some(ahead) = draws.get(index + LOOK_AHEAD) {
            prefetch_start(ahead.values);
            prefetch(ahead.values, columns - 1);
        }
        network.standardise(draw.values, batch);
    }
    forward(&adam.weights, batch, columns, activations);
    let mut errors = [0.0; BATCH];
    for ((error, draw), output) in errors.iter_mut().zip(draws).zip(&activations.outputs) {
        *error =
            (logistic(draw.prior + output) - f32::from(u8::from(draw.is_true))) * draw.weight / BATCH as f32;
    }
    backward(&adam.weights, batch, &errors[..draws.len()], activations, &mut adam.gradient);
}

pub(super) fn train(
    cases: &[&Case],
    columns: usize,
    passes: usize,
    seed: u64,
    watch: &dyn Watch,
) -> Result<Network> {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
    let sample = cases.iter().step_by(cases.len() / SCALING_CASES + 1);
    let mut network =
        standardising(sample.flat_map(|case| case.evidence.values.chunks_exact(columns)), columns);
    let mut adam = Adam::new(initial(columns, &mut random));
    let mut scratch = Scratch::default();
    let mut draws = Vec::new();
    let candidates = cases.iter().flat_map(|case| &case.evidence.candidates);
    let mut guesses: Vec<f32> = candidates.map(|candidate| candidate.value).collect();

    for pass in 0..passes {
        // After one pass the network guesses far better than the strengths do.
        if pass == 1 {
            network.weights = adam.weights.clone().into();
            guesses.clear();
            for case in cases {
                guesses.extend(scratch.log_odds(&network, &case.evidence).map(logistic));
            }
        }
        draw(cases, columns, &guesses, &mut random, &mut draws);
        let batches = draws.len().div_ceil(BATCH);
        for (index, batch) in draws.chunks(BATCH).enumerate() {
            watch.advance(0)?;
            differentiate(batch, &network, &mut scratch, &mut adam);
            let done = (pass as f32 + index as f32 / batches as f32) / passes as f32;
            adam.step(RATE * (1.0 - done), PENALTY / draws.len() as f32);
        }
        watch.advance(1)?;
    }
    network.weights = adam.weights.into();
    Ok(network)
}
