//! Turns all evidence into a probability for each (item, label).
//!
//! The log-odds are the sum of three terms: those of the sources' mean strength, a [`network`]'s
//! correction, and an offset for the label, which catches labels such as "1452 births" that look
//! good and are not. One network is fitted on each half of the held-out items. Each is judged on the
//! other half, and the model uses the mean of both. Last, a [`blend`] weighs the terms.

mod blend;
mod network;
mod training;

use super::{half, other_side};
use crate::sources::Slate;
use crate::sparse::{Entry, Matrix, rank};
use crate::store::Array;
use crate::{Result, Watch};
use blend::Blend;
use network::{Activations, Network, forward};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// The value 1 in an input. Inputs are 16-bit, since those of all held-out items are kept.
const UNIT: f32 = 1024.0;
/// The weight of the penalty on a label's squared offset.
const RIDGE: f32 = 10.0;
/// Below these log-odds by the first network, a chance of about 1 in 150, the second is not asked.
const HOPELESS: f32 = -5.0;

fn logistic(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// One item's candidates, as the rule sees them.
#[derive(Clone, Default)]
pub struct Sheet {
    /// The labels, each with the mean strength that the sources gave it.
    pub candidates: Vec<Entry>,
    inputs: Vec<i16>,
    /// Whether each is true; empty when that is not known.
    hits: Vec<bool>,
}

impl Sheet {
    /// Takes the candidates of `slate`, whose columns have these [floors](crate::sources::Measure::floor).
    pub fn read(&mut self, slate: &Slate, floors: &[f32]) {
        self.candidates.clone_from(&slate.candidates);
        self.inputs.clear();
        // A float's bits are a good enough logarithm: smooth, rising, and nearly free. Added to 8192,
        // a value near 0 has 1024ths in its last bits.
        let input = |(&value, &floor): (&f32, &f32)| {
            let (base, shift) = if floor > 0.0 { (floor, true) } else { (1.5 * 8192.0, false) };
            let bits = ((value + base).to_bits() as i32).wrapping_sub(base.to_bits() as i32);
            (if shift { bits >> 13 } else { bits }).clamp(i16::MIN.into(), i16::MAX.into()) as i16
        };
        slate.rows().for_each(|row| self.inputs.extend(row.iter().zip(floors).map(input)));
    }

    /// A copy that knows which candidates are among `truth`, which is ordered by id.
    pub fn judged(&self, truth: &[Entry]) -> Sheet {
        let hits = self
            .candidates
            .iter()
            .map(|candidate| truth.binary_search_by_key(&candidate.id, |label| label.id).is_ok());
        Sheet { hits: hits.collect(), ..self.clone() }
    }

    fn priors(&self) -> impl Iterator<Item = f32> {
        self.candidates.iter().map(|candidate| ((candidate.value + 0.01) / (1.1 - candidate.value)).ln())
    }

    fn log_odds<'a>(
        &'a self,
        network: &Network,
        batch: &mut Vec<f32>,
        activations: &'a mut Activations,
    ) -> impl Iterator<Item = f32> + use<'a> {
        batch.clear();
        network.standardise(&self.inputs, batch);
        forward(&network.weights, batch, network.means.len(), activations);
        self.priors().zip(&activations.outputs).map(|(prior, output)| prior + output)
    }
}

/// Scratch space for [`Calibration::apply`].
#[derive(Default)]
pub struct Scratch {
    batch: Vec<f32>,
    activations: Activations,
    /// The places of the candidates that get a second opinion.
    places: Vec<usize>,
}

/// The fitted rule.
#[derive(Serialize, Deserialize)]
pub struct Calibration {
    networks: [Network; 2],
    offsets: Array<f32>,
    blend: Blend,
}

/// Each label's offset, by a few steps of Newton's method on its own candidates.
fn offsets(sheets: &[Sheet], log_odds: &[Vec<f32>], labels: usize) -> Vec<f32> {
    let mut offsets = vec![0.0f32; labels];
    for _ in 0..3 {
        let mut sums: Vec<[f32; 2]> = offsets.iter().map(|offset| [RIDGE * offset, RIDGE]).collect();
        for (sheet, log_odds) in sheets.iter().zip(log_odds) {
            for ((label, &hit), log_odds) in sheet.candidates.iter().zip(&sheet.hits).zip(log_odds) {
                let (probability, [slope, curvature]) =
                    (logistic(log_odds + offsets[label.index()]), &mut sums[label.index()]);
                *slope += probability - f32::from(u8::from(hit));
                *curvature += probability * (1.0 - probability);
            }
        }
        offsets
            .iter_mut()
            .zip(sums)
            .for_each(|(offset, [slope, curvature])| *offset -= (slope / curvature).clamp(-1.5, 1.5));
    }
    offsets
}

fn all_log_odds(sheets: &[Sheet], network: &Network) -> Vec<Vec<f32>> {
    let of = |scratch: &mut Scratch, sheet: &Sheet| {
        sheet.log_odds(network, &mut scratch.batch, &mut scratch.activations).collect()
    };
    sheets.par_iter().map_init(Scratch::default, of).collect()
}

impl Calibration {
    /// Fits the rule on judged `sheets`, which are in random order and have `inputs` columns.
    /// `variants` are further sheets of the items at those places, made with some inputs hidden.
    ///
    /// Also returns each item's probabilities, best first, from a rule that saw only the other half.
    pub fn fit(
        sheets: &[Sheet],
        variants: &[(usize, Sheet)],
        [inputs, labels]: [usize; 2],
        seed: u64,
        watch: &dyn Watch,
    ) -> Result<(Self, Matrix)> {
        let (items, passes) = (sheets.len(), training::passes(sheets.len()));
        watch.begin("calibrating", 2 * passes as u64);
        let fit_half = |side: usize| -> Result<_> {
            let (own, others) = (&sheets[half(items, side)], &sheets[half(items, 1 - side)]);
            let more =
                variants.iter().filter(|(item, _)| half(items, side).contains(item)).map(|(_, sheet)| sheet);
            let network = training::train(
                &own.iter().chain(more).collect::<Vec<_>>(),
                [inputs, passes],
                seed.wrapping_add(side as u64),
                watch,
            )?;
            Ok((offsets(own, &all_log_odds(own, &network), labels), all_log_odds(others, &network), network))
        };
        let (first, second) = rayon::join(|| fit_half(0), || fit_half(1));
        let ((first_offsets, of_second, first), (second_offsets, mut crossed, second)) = (first?, second?);
        crossed.extend(of_second);

        let terms = |item: usize| {
            let offsets = [&first_offsets, &second_offsets][other_side(items, item)];
            let Sheet { candidates, hits, .. } = &sheets[item];
            (candidates.iter().zip(&crossed[item]).zip(hits))
                .map(|((label, &log_odds), &hit)| (label.id, (log_odds, offsets[label.index()], hit)))
        };
        let blend = Blend::fit((0..items).flat_map(terms).map(|(_, terms)| terms));
        let probabilities = Matrix::from_fn((items, labels), |item, row| {
            row.extend(terms(item).map(|(label, (log_odds, offset, _))| {
                Entry::new(label, logistic(blend.of(log_odds, offset)))
            }));
            rank(row, 0);
        });
        Ok((
            Self { networks: [first, second], offsets: offsets(sheets, &crossed, labels).into(), blend },
            probabilities,
        ))
    }

    /// Whether a value read from a file takes this many inputs.
    pub fn fits(&self, inputs: usize) -> bool {
        self.networks.iter().all(|network| network.fits(inputs))
    }

    /// What the label's own record adds to its log-odds.
    pub fn offset(&self, label: u32) -> f32 {
        self.offsets
            .get(label as usize)
            .map_or(0.0, |&offset| self.blend.of(0.0, offset) - self.blend.of(0.0, 0.0))
    }

    /// Sets `labels` to the sheet's candidates with their probabilities, in the sheet's order.
    pub fn apply(&self, sheet: &Sheet, scratch: &mut Scratch, labels: &mut Vec<Entry>) {
        let (Scratch { batch, activations, places }, [first, second]) = (scratch, &self.networks);
        let scored = |(label, log_odds): (&Entry, f32)| Entry::new(label.id, log_odds);
        labels.clear();
        labels.extend(sheet.candidates.iter().zip(sheet.log_odds(first, batch, activations)).map(scored));

        let inputs = second.means.len();
        places.clear();
        places.extend((0..labels.len()).filter(|&place| labels[place].value > HOPELESS));
        batch.clear();
        places.iter().for_each(|place| second.standardise(&sheet.inputs[place * inputs..][..inputs], batch));
        places.iter().for_each(|&place| labels[place].value -= activations.outputs[place] / 2.0);
        forward(&second.weights, batch, inputs, activations);
        places
            .iter()
            .zip(&activations.outputs)
            .for_each(|(&place, output)| labels[place].value += output / 2.0);
        labels.iter_mut().for_each(|label| {
            label.value = logistic(self.blend.of(label.value, 0.0) + self.offset(label.id))
        });
    }
}
