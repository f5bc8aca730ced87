//! A cheap first look at a candidate, which bounds its probability.
//!
//! Describing a candidate costs far more than proposing it, and most are plainly false. A tiny network
//! learns to guess the rule's answer from a label's offset and where it stands in the sources' rankings. A
//! probability is held under a *bound* that rises with that guess, so a candidate whose bound is under
//! the cut need not be described, and yet a pair has one probability at every cut.

use super::case::Case;
use super::network::{Network, rectify, slope};
use super::odds::{Scratch, log_odds, logistic};
use super::training::standardising;
use crate::dense::floats::add_scaled;
use crate::dense::{Adam, view};
use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use rand::prelude::*;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

const HIDDEN: usize = 32;

const BATCH: usize = 64;
const STEPS: usize = 3000;
/// The first learning rate, which falls to 0 in a straight line.
const RATE: f32 = 0.02;
const PENALTY: f32 = 1e-6;
/// About as many candidates are learned from.
const ROWS: usize = 60_000;
/// A candidate is drawn with this many times its probability, and at least with the least chance.
const DRAW_FACTOR: f32 = 30.0;
const LEAST_CHANCE: f32 = 0.1;
/// At each of these gammas, the bounds may cost no more than a share of the gain. Past the last there is
/// no bound, since hardly any work would be saved.
const GAMMAS: [f32; 7] = [0.03, 0.06, 0.1, 0.15, 0.22, 0.33, 0.5];
/// Where no candidate is likely, the bounds lie this far above the guesses, which is as good as none.
const WIDEST_MARGIN: f32 = 20.0;
/// The least difference between the guesses of two steps.
const LEAST_STEP: f32 = 0.05;
const MOST_LOSS: f32 = 0.002;

/// The network that guesses, and how far it is trusted.
#[derive(Serialize, Deserialize)]
pub struct Gate {
    /// Its weights are a row of hidden units for each column, and last one for the output.
    network: Network,
    /// By rising guess. Bounds lie on straight lines between these, and run parallel to the guesses below them.
    steps: [Step; GAMMAS.len()],
}

/// The bound at one guess. Both are log-odds.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Step {
    guess: f32,
    bound: f32,
}

/// The point of the line through some steps at which one coordinate, `known`, has a value. None past the last step.
fn on_line(steps: &[Step], known: impl Fn(&Step) -> f32, value: f32) -> Option<Step> {
    let next = steps.iter().position(|step| known(step) > value)?;
    let high = steps[next];
    let low = next
        .checked_sub(1)
        .map_or(Step { guess: high.guess - 1.0, bound: high.bound - 1.0 }, |before| steps[before]);
    let share = (value - known(&low)) / (known(&high) - known(&low));
    Some(Step {
        guess: low.guess + share * (high.guess - low.guess),
        bound: low.bound + share * (high.bound - low.bound),
    })
}

/// A held-out case, with what the rule made of each candidate.
pub(super) struct Answered<'a> {
    pub case: &'a Case,
    /// What its label's offset added to its log-odds.
    pub offsets: Vec<f32>,
    pub probabilities: Vec<f32>,
}

impl Answered<'_> {
    /// Each candidate's first `columns` values.
    fn rows(&self, columns: usize) -> impl Iterator<Item = &[i16]> {
        let values = &self.case.evidence.values;
        let width = values.len().checked_div(self.probabilities.len()).unwrap_or(1);
        values.chunks_exact(width).map(move |row| &row[..columns])
    }
}

/// Adds to `guesses` the network's output for each row of `batch`, and leaves the hidden units' sums in `hidden`.
fn forward(weights: &[f32], batch: &[f32], hidden: &mut Vec<f32>, guesses: &mut [f32]) {
    let (first, last) = weights.split_at(weights.len() - HIDDEN);
    hidden.resize(guesses.len() * HIDDEN, 0.0);
    view(batch, first.len() / HIDDEN).times(view(first, HIDDEN), hidden);
    dispatch!(Level::new(), simd => for (guess, units) in guesses.iter_mut().zip(hidden.as_chunks::<HIDDEN>().0) {
        let mut terms = f32x16::splat(simd, 0.0);
        for (units, weights) in units.as_chunks().0.iter().zip(last.as_chunks().0) {
            terms += f32x16::load_array_ref(simd, units).max(0.0) * f32x16::load_array_ref(simd, weights);
        }
        *guess += terms.reduce_sum();
    });
}

/// Sets Adam's gradient, given the derivative of the loss by each output of the last [`forward`].
fn backward(batch: &[f32], hidden: &mut [f32], errors: &[f32], adam: &mut Adam) {
    let first_len = adam.weights.len() - HIDDEN;
    let (first, last) = adam.gradient.split_at_mut(first_len);
    last.fill(0.0);
    dispatch!(Level::new(), _simd => for (units, &error) in hidden.as_chunks_mut::<HIDDEN>().0.iter_mut().zip(errors) {
        add_scaled(last, &units.map(rectify), error);
        for (unit, weight) in units.iter_mut().zip(&adam.weights[first_len..]) {
            *unit = slope(*unit) * error * weight;
        }
    });
    view(batch, first_len / HIDDEN).transposed().times(view(hidden, HIDDEN), first);
}

/// A candidate that the network learns from.
struct Lesson<'a> {
    row: &'a [i16],
    offset: f32,
    probability: f32,
}

fn train(cases: &[Answered], columns: usize, seed: u64) -> Network {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
    let chance = |probability: &f32| (DRAW_FACTOR * probability).clamp(LEAST_CHANCE, 1.0);
    let all_chances: f32 = cases.iter().map(|case| case.probabilities.iter().map(chance).sum::<f32>()).sum();
    let mut lessons = Vec::new();
    for case in cases.iter().step_by(all_chances as usize / ROWS + 1) {
        for ((row, &offset), &probability) in case.rows(columns).zip(&case.offsets).zip(&case.probabilities) {
            if random.random::<f32>() < chance(&probability) {
                lessons.push(Lesson { row, offset, probability });
            }
        }
    }
    lessons.shuffle(&mut random);
    let mut network = standardising(lessons.iter().map(|lesson| lesson.row), columns);
    let mut inputs = Vec::new();
    for lesson in &lessons {
        network.standardise(lesson.row, &mut inputs);
    }

    let scale = (columns as f32).sqrt().recip();
    let mut adam =
        Adam::new((0..(columns + 1) * HIDDEN).map(|_| scale * random.random_range(-1.0..1.0)).collect());
    let mut hidden = Vec::new();
    let mut outputs = Vec::new();
    let batches = lessons.chunks(BATCH).zip(inputs.chunks(BATCH * columns)).cycle();
    for (step, (lessons, batch)) in batches.take(STEPS).enumerate() {
        outputs.clear();
        outputs.extend(lessons.iter().map(|lesson| lesson.offset));
        forward(&adam.weights, batch, &mut hidden, &mut outputs);
        for (output, lesson) in outputs.iter_mut().zip(lessons) {
            *output = (logistic(*output) - lesson.probability) / BATCH as f32;
        }
        backward(batch, &mut hidden, &outputs, &mut adam);
        adam.step(RATE * (1.0 - step as f32 / STEPS as f32), PENALTY);
    }
    network.weights = adam.weights.into();
    network
}

/// A candidate's probability, and the log-odds that were guessed for it.
#[derive(Clone, Copy)]
struct Guessed {
    probability: f32,
    guess: f32,
}

/// The step that costs little at one gamma. The cost is that which the probabilities expect,
/// which is far steadier than a count of true labels.
fn step(by_guess: &[Guessed], gamma: f32) -> Step {
    let worth = |candidate: &Guessed| (candidate.probability - gamma).max(0.0);
    let mut allowance = MOST_LOSS * by_guess.iter().map(worth).sum::<f32>();
    let first_needed = by_guess.iter().find(|candidate| {
        allowance -= worth(candidate);
        allowance < 0.0
    });
    let bound = log_odds(gamma);
    Step {
        guess: first_needed.map_or(f32::MIN, |candidate| candidate.guess).clamp(bound - WIDEST_MARGIN, bound),
        bound,
    }
}

impl Gate {
    /// Fits a gate that reads the first `columns`, and holds the cases' `probabilities` within its bounds.
    pub(super) fn fit(cases: &mut [Answered], columns: usize, seed: u64) -> Self {
        let mut gate = Self { network: train(cases, columns, seed), steps: Default::default() };
        let guess_all = |scratch: &mut Scratch, case: &Answered| {
            let mut guesses = case.offsets.clone();
            gate.guess(case.rows(columns), scratch, &mut guesses);
            guesses
        };
        let guesses: Vec<Vec<f32>> = cases.par_iter().map_init(Scratch::default, guess_all).collect();
        let all = cases.iter().flat_map(|case| &case.probabilities).zip(guesses.iter().flatten());
        let mut likely: Vec<Guessed> = all
            .filter(|&(&probability, _)| probability > GAMMAS[0])
            .map(|(&probability, &guess)| Guessed { probability, guess })
            .collect();
        likely.sort_by(|a, b| a.guess.total_cmp(&b.guess));
        gate.steps = GAMMAS.map(|gamma| step(&likely, gamma));
        for lower in (0..GAMMAS.len() - 1).rev() {
            gate.steps[lower].guess = gate.steps[lower].guess.min(gate.steps[lower + 1].guess - LEAST_STEP);
        }

        cases.par_iter_mut().zip(guesses).for_each(|(case, guesses)| {
            for (probability, guess) in case.probabilities.iter_mut().zip(guesses) {
                *probability = probability.min(gate.bound(guess));
            }
        });
        gate
    }

    /// The number of the rule's first columns that it reads.
    pub fn columns(&self) -> usize {
        self.network.means.len()
    }

    pub(super) fn is_valid(&self) -> bool {
        let Network { means, scales, weights } = &self.network;
        !means.is_empty() && scales.len() == means.len() && weights.len() == (means.len() + 1) * HIDDEN
    }

    /// Turns what the offsets add for some candidates into `guesses` of their log-odds, given their rows of its columns.
    pub fn guess<'a>(
        &self,
        rows: impl Iterator<Item = &'a [i16]>,
        scratch: &mut Scratch,
        guesses: &mut [f32],
    ) {
        scratch.batch.clear();
        for row in rows {
            self.network.standardise(row, &mut scratch.batch);
        }
        forward(&self.network.weights, &scratch.batch, &mut scratch.activations.first, guesses);
    }

    /// The highest probability that a candidate with this guess may have.
    pub fn bound(&self, guess: f32) -> f32 {
        on_line(&self.steps, |step| step.guess, guess).map_or(1.0, |step| logistic(step.bound))
    }

    /// A guess below which no bound reaches a probability, with room for rounding.
    pub fn least_guess(&self, probability: f32) -> f32 {
        const ROUNDING: f32 = 1e-3;
        let last = self.steps[GAMMAS.len() - 1];
        on_line(&self.steps, |step| step.bound, log_odds(probability)).unwrap_or(last).guess - ROUNDING
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_candidate_under_the_least_guess_reaches_its_probability(
            gaps in prop::array::uniform7(LEAST_STEP..3.0),
            probability in 0.0001f32..0.9999,
            below in 0.0f32..2.0,
        ) {
            let guess = |index: usize| gaps[..=index].iter().sum::<f32>() - 12.0;
            let steps = std::array::from_fn(|index| Step { guess: guess(index), bound: log_odds(GAMMAS[index]) });
            let gate = Gate { network: standardising(std::iter::empty(), 1), steps };
            let least = gate.least_guess(probability);
            prop_assert!(gate.bound(least - below) < probability);
            prop_assert!(gate.bound(least + 0.01) >= probability);
        }
    }

    #[test]
    fn a_step_gives_up_no_more_than_its_share_of_the_gain() {
        let by_guess: Vec<Guessed> =
            (0..2000).map(|index| Guessed { probability: 0.6, guess: index as f32 / 1000.0 - 5.0 }).collect();
        let lost = by_guess.iter().filter(|candidate| candidate.guess < step(&by_guess, 0.1).guess).count();
        assert!((3..=4).contains(&lost), "{lost}");
    }
}
