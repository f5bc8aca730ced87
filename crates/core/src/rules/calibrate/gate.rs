//! A cheap first look at a candidate, which bounds its probability.
//!
//! Describing a candidate costs far more than proposing it, and most are plainly false. A tiny network
//! learns to guess the rule's answer from where a candidate stands in the sources' rankings. A
//! probability is held under a *bound* that rises with that guess, so a candidate whose bound is under
//! the cut need not be described, and yet a pair has one probability at every cut.

use super::case::Case;
use super::network::Network;
use super::odds::{log_odds, logistic};
use super::training::standardising;
use crate::dense::Adam;
use fearless_simd::{Level, dispatch};
use rand::prelude::*;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

const HIDDEN: usize = 16;
type Units = [f32; HIDDEN];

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
    /// Its weights are a row of [`Units`] for each column, and last one for the output.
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

/// A held-out case, with the probability that the rule gave each candidate.
#[derive(Clone, Copy)]
pub(super) struct Answered<'a> {
    pub case: &'a Case,
    pub probabilities: &'a [f32],
}

impl Answered<'_> {
    /// Each candidate's first `columns` values.
    fn rows(&self, columns: usize) -> impl Iterator<Item = &[i16]> {
        let values = &self.case.evidence.values;
        let width = values.len().checked_div(self.probabilities.len()).unwrap_or(1);
        values.chunks_exact(width).map(move |row| &row[..columns])
    }
}

#[inline(always)]
fn hidden(weights: &[Units], row: &[f32]) -> Units {
    let mut sums = [0.0; HIDDEN];
    for (&value, weights) in row.iter().zip(weights) {
        sums = std::array::from_fn(|unit| sums[unit] + value * weights[unit]);
    }
    sums.map(|sum| if sum > 0.0 { sum } else { 0.0 })
}

/// The sum is taken by halves, which a processor can do many at a time.
#[inline(always)]
fn output(weights: &Units, hidden: Units) -> f32 {
    let terms: Units = std::array::from_fn(|unit| weights[unit] * hidden[unit]);
    let halves: [f32; 8] = std::array::from_fn(|unit| terms[unit] + terms[unit + 8]);
    let quarters: [f32; 4] = std::array::from_fn(|unit| halves[unit] + halves[unit + 4]);
    (quarters[0] + quarters[2]) + (quarters[1] + quarters[3])
}

/// Adds to `gradient` that of the logistic loss on one row.
fn differentiate(weights: &[Units], row: &[f32], target: f32, gradient: &mut [Units]) {
    let last = row.len();
    let hidden = hidden(weights, row);
    let error = (logistic(output(&weights[last], hidden)) - target) / BATCH as f32;
    let errors: Units =
        std::array::from_fn(|unit| if hidden[unit] > 0.0 { error * weights[last][unit] } else { 0.0 });
    for (gradient, value) in gradient.iter_mut().zip(row) {
        *gradient = std::array::from_fn(|unit| gradient[unit] + value * errors[unit]);
    }
    gradient[last] = std::array::from_fn(|unit| gradient[last][unit] + error * hidden[unit]);
}

fn train(cases: &[Answered], columns: usize, seed: u64) -> Network {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
    let chance = |probability: &f32| (DRAW_FACTOR * probability).clamp(LEAST_CHANCE, 1.0);
    let all_chances: f32 = cases.iter().map(|case| case.probabilities.iter().map(chance).sum::<f32>()).sum();
    let mut rows = Vec::new();
    let mut targets = Vec::new();
    for case in cases.iter().step_by(all_chances as usize / ROWS + 1) {
        for (row, probability) in case.rows(columns).zip(case.probabilities) {
            if random.random::<f32>() < chance(probability) {
                rows.extend_from_slice(row);
                targets.push(*probability);
            }
        }
    }
    let mut network = standardising(rows.chunks_exact(columns), columns);
    let mut inputs = Vec::new();
    network.standardise(&rows, &mut inputs);

    let scale = (columns as f32).sqrt().recip();
    let mut adam =
        Adam::new((0..(columns + 1) * HIDDEN).map(|_| scale * random.random_range(-1.0..1.0)).collect());
    for step in 0..if targets.is_empty() { 0 } else { STEPS } {
        adam.gradient.fill(0.0);
        for _ in 0..BATCH {
            let drawn = random.random_range(0..targets.len());
            let row = &inputs[drawn * columns..][..columns];
            differentiate(adam.weights.as_chunks().0, row, targets[drawn], adam.gradient.as_chunks_mut().0);
        }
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
    pub(super) fn fit(cases: &[&Case], probabilities: &mut [Vec<f32>], columns: usize, seed: u64) -> Self {
        let answered: Vec<Answered> = cases
            .iter()
            .zip(&*probabilities)
            .map(|(case, probabilities)| Answered { case, probabilities })
            .collect();
        let mut gate = Self { network: train(&answered, columns, seed), steps: Default::default() };

        let guess_all = |batch: &mut Vec<f32>, case: &Answered| {
            let mut guesses = Vec::new();
            gate.guess(&case.rows(columns).flatten().copied().collect::<Vec<_>>(), batch, &mut guesses);
            guesses
        };
        let guesses: Vec<Vec<f32>> = answered.par_iter().map_init(Vec::new, guess_all).collect();
        let all = probabilities.iter().flatten().zip(guesses.iter().flatten());
        let mut likely: Vec<Guessed> = all
            .filter(|&(&probability, _)| probability > GAMMAS[0])
            .map(|(&probability, &guess)| Guessed { probability, guess })
            .collect();
        likely.sort_by(|a, b| a.guess.total_cmp(&b.guess));
        gate.steps = GAMMAS.map(|gamma| step(&likely, gamma));
        for lower in (0..GAMMAS.len() - 1).rev() {
            gate.steps[lower].guess = gate.steps[lower].guess.min(gate.steps[lower + 1].guess - LEAST_STEP);
        }

        probabilities.par_iter_mut().zip(guesses).for_each(|(probabilities, guesses)| {
            for (probability, guess) in probabilities.iter_mut().zip(guesses) {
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

    /// Sets `guesses` to the log-odds of some rows of its columns. `batch` is scratch space.
    pub fn guess(&self, rows: &[i16], batch: &mut Vec<f32>, guesses: &mut Vec<f32>) {
        batch.clear();
        self.network.standardise(rows, batch);
        let weights: &[Units] = self.network.weights.as_chunks().0;
        let columns = self.columns();
        guesses.clear();
        guesses.resize(rows.len() / columns, 0.0);
        dispatch!(Level::new(), _simd => for (guess, row) in guesses.iter_mut().zip(batch.chunks_exact(columns)) {
            *guess = output(&weights[columns], hidden(weights, row));
        });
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
