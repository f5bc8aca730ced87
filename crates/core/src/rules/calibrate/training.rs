//! Fits a network by Adam on the logistic loss.
//!
//! Most candidates are plainly false. Each pass draws a new sample of those, weighted so that the
//! loss stays unbiased and the outputs stay probabilities.

use super::network::{Activations, Network, backward, forward, initial};
use super::{Sheet, UNIT, logistic};
use crate::{Result, Watch};
use rand::prelude::*;

const BATCH: usize = 128;
const RATE: f32 = 4e-3;
/// The weight of the penalty on the squared weights, against the sum of the losses.
const PENALTY: f32 = 10.0;

/// The passes over each half of this many items. With few, it takes more passes to make enough steps.
pub(super) fn passes(items: usize) -> usize {
    (80_000 / items.max(1)).clamp(8, 16)
}

/// The mean and scale of each input. The first input is constant, and is scaled to 1.
fn scaling(sheets: &[&Sheet], inputs: usize) -> (Vec<f32>, Vec<f32>) {
    let (mut rows, mut sums) = (0.0f64, vec![[0.0f64; 2]; inputs]);
    for row in
        sheets.iter().step_by(sheets.len() / 2000 + 1).flat_map(|sheet| sheet.inputs.chunks_exact(inputs))
    {
        rows += 1.0;
        sums.iter_mut().zip(row).for_each(|([sum, squares], &value)| {
            (*sum, *squares) = (*sum + f64::from(value), *squares + f64::from(value).powi(2))
        });
    }
    let scale = |&[sum, squares]: &[f64; 2]| {
        let mean = sum / rows.max(1.0);
        let spread = (squares / rows.max(1.0) - mean * mean).max(0.0).sqrt() as f32;
        // An input that never varied taught nothing, so it must not count when it does vary.
        (mean as f32, if spread < 0.5 { 0.0 } else { 1.0 / (spread + 0.1 * UNIT) })
    };
    let (mut means, mut scales): (Vec<f32>, Vec<f32>) = sums.iter().map(scale).unzip();
    (means[0], scales[0]) = (-1.0, 1.0);
    (means, scales)
}

struct Adam {
    gradient: Vec<f32>,
    moments: [Vec<f32>; 2],
    steps: i32,
}

impl Adam {
    fn step(&mut self, weights: &mut [f32], rate: f32, penalty: f32) {
        self.steps += 1;
        let rate = rate * (1.0 - 0.99f32.powi(self.steps)).sqrt() / (1.0 - 0.9f32.powi(self.steps));
        let [firsts, seconds] = &mut self.moments;
        for (((weight, gradient), first), second) in
            weights.iter_mut().zip(&self.gradient).zip(firsts).zip(seconds)
        {
            // The tiny terms keep an idle weight and its moments out of the slow subnormal range.
            let gradient = gradient + penalty * *weight + 1e-12;
            *first = 0.9 * *first + 0.1 * gradient;
            *second = 0.99 * *second + 0.01 * gradient * gradient + 1e-20;
            *weight -= rate * *first / (second.sqrt() + 1e-8);
        }
    }
}

/// One sampled candidate.
struct Row<'a> {
    inputs: &'a [i16],
    prior: f32,
    is_true: bool,
    weight: f32,
}

pub(super) fn train(
    sheets: &[&Sheet],
    [inputs, passes]: [usize; 2],
    seed: u64,
    watch: &dyn Watch,
) -> Result<Network> {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
    let (means, scales) = scaling(sheets, inputs);
    let mut weights = initial(inputs, &mut random);
    let mut network = Network { means: means.into(), scales: scales.into(), weights: Default::default() };
    let zeros = || vec![0.0; weights.len()];
    let mut adam = Adam { gradient: zeros(), moments: [zeros(), zeros()], steps: 0 };
    let (mut activations, mut batch, mut errors, mut rows) =
        (Activations::default(), Vec::new(), Vec::new(), Vec::new());
    let mut likely: Vec<f32> =
        sheets.iter().flat_map(|sheet| &sheet.candidates).map(|candidate| candidate.value).collect();

    for pass in 0..passes {
        if pass == 1 {
            network.weights = weights.clone().into();
            likely.clear();
            for sheet in sheets {
                likely.extend(sheet.log_odds(&network, &mut batch, &mut activations).map(logistic));
            }
        }
        rows.clear();
        let all = sheets
            .iter()
            .flat_map(|sheet| sheet.inputs.chunks_exact(inputs).zip(sheet.priors()).zip(&sheet.hits));
        for (((inputs, prior), &is_true), likely) in all.zip(&likely) {
            let chance = if is_true { 1.0 } else { (8.0 * likely).clamp(0.04, 1.0) };
            if chance == 1.0 || random.random::<f32>() < chance {
                rows.push(Row { inputs, prior, is_true, weight: 1.0 / chance });
            }
        }
        rows.shuffle(&mut random);
        let batches = rows.len().div_ceil(BATCH);
        for (index, some) in rows.chunks(BATCH).enumerate() {
            watch.advance(0)?;
            batch.clear();
            some.iter().for_each(|row| {
                (0..inputs).step_by(32).for_each(|at| crate::store::prefetch(row.inputs, at))
            });
            some.iter().for_each(|row| network.standardise(row.inputs, &mut batch));
            forward(&weights, &batch, inputs, &mut activations);
            errors.clear();
            let error = |(row, output): (&Row, &f32)| {
                (logistic(row.prior + output) - f32::from(u8::from(row.is_true))) * row.weight / BATCH as f32
            };
            errors.extend(some.iter().zip(&activations.outputs).map(error));
            backward(&weights, &batch, &errors, &mut activations, &mut adam.gradient);
            let left = 1.0 - (pass as f32 + index as f32 / batches as f32) / passes as f32;
            adam.step(&mut weights, RATE * left, PENALTY / rows.len() as f32);
        }
        watch.advance(1)?;
    }
    network.weights = weights.into();
    Ok(network)
}
