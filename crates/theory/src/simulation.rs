//! Seeded simulations of the paper's theorems, which call the product's own rule.
//!
//! As in the paper, m is the number of examples, k that of labels, and risk is loss divided by s,
//! the most labels of an item. Labels are drawn independently, so s holds on average.

use crate::bound::Bound;
use labelprune_core::metrics::Counts;
use labelprune_core::rules::prune::prunes;
use rand::prelude::*;
use rand_distr::Binomial;
use rayon::prelude::*;
use serde::Serialize;

const GAMMA: f64 = 0.5;
const S: f64 = 10.0;
/// The multiples of the golden ratio's inverse fill the unit interval evenly.
const GOLDEN_STEP: f64 = 0.618_034;
/// The labels to draw for one expectation, over all its draws, so that each takes about as long.
const DRAWN_LABELS: usize = 500_000;
/// The fewest draws that give a usable deviation.
const FEWEST_DRAWS: usize = 30;
/// The most draws, and so the number of seeds that each run's seed stands for.
const MOST_DRAWS: usize = 1000;
/// The values of m.
const SIZES: [usize; 7] = [30, 90, 300, 900, 3000, 9000, 30_000];
/// The exponents of the last simulation.
pub const EXPONENTS: [f64; 4] = [0.5, 1.0, 1.5, 2.5];

struct Moments {
    mean: f64,
    deviation: f64,
}

/// For each label, the chances of a true and of a false positive on one item.
pub struct World(Vec<[f64; 2]>);

impl World {
    /// Label j is proposed in proportion to j^−r, about `s` an item. Precisions spread evenly.
    pub fn power_law(k: usize, r: f64, s: f64) -> Self {
        let weight = |j: usize| (j as f64).powf(-r);
        let total: f64 = (1..=k).map(weight).sum();
        let label = |j: usize| {
            let proposed = (s * weight(j) / total).min(1.0);
            let precision = (j as f64 * GOLDEN_STEP).fract();
            [proposed * precision, proposed * (1.0 - precision)]
        };
        Self((1..=k).map(label).collect())
    }

    /// The paper's counter-example, where every label is worth keeping.
    fn counter_example(k: usize) -> Self {
        Self(vec![[2.0 * S / (3 * k) as f64, S / (3 * k) as f64]; k])
    }

    /// Each label's counts on `m` random items.
    pub fn draw(&self, m: usize, seed: u64) -> Vec<Counts> {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
        let mut binomial = |n: u32, chance: f64| {
            Binomial::new(n.into(), chance.min(1.0)).map_or(0, |law| law.sample(&mut random) as u32)
        };
        let counts = |&[right, wrong]: &[f64; 2]| {
            let proposed = binomial(m as u32, right + wrong);
            let tp = binomial(proposed, right / (right + wrong));
            Counts { tp, fp: proposed - tp }
        };
        self.0.iter().map(counts).collect()
    }

    /// What pruning by `counts` takes off the true risk.
    fn improvement(&self, counts: &[Counts]) -> f64 {
        let pruned = self.0.iter().zip(counts).filter(|&(_, &counts)| prunes(counts, GAMMA));
        pruned.map(|([right, wrong], _)| GAMMA * wrong - (1.0 - GAMMA) * right).sum::<f64>() / S
    }

    /// The mean and the standard deviation of a measure of the counts on `m` items.
    fn expect(&self, m: usize, seed: u64, measure: impl Fn(&[Counts]) -> f64 + Sync) -> Moments {
        let draws = (DRAWN_LABELS / self.0.len()).clamp(FEWEST_DRAWS, MOST_DRAWS) as u64;
        let values: Vec<f64> = (0..draws)
            .into_par_iter()
            .map(|draw| measure(&self.draw(m, seed.wrapping_mul(MOST_DRAWS as u64).wrapping_add(draw))))
            .collect();
        let mean = values.iter().sum::<f64>() / draws as f64;
        let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (draws - 1) as f64;
        Moments { mean, deviation: variance.sqrt() }
    }

    /// How far a label's estimated precision lies from its true one. A label never proposed gets ½.
    fn estimation_error(&self, m: usize, seed: u64) -> f64 {
        let error = |([right, wrong], counts): (&[f64; 2], &Counts)| {
            (counts.precision().unwrap_or(0.5) - right / (right + wrong)).abs()
        };
        self.expect(m, seed, |counts| self.0.iter().zip(counts).map(error).sum::<f64>() / counts.len() as f64)
            .mean
    }
}

/// What the simulations give for one m.
#[derive(Clone, Debug, Serialize)]
pub struct Simulated {
    /// The number of examples.
    pub m: usize,
    /// The mean error of a label's estimated precision, with 100 labels and with 2m.
    pub estimation_error: [f64; 2],
    /// The share of labels pruned in the counter-example.
    pub pruned: f64,
    /// There, how much better pruning looks on the examples that chose it than it is.
    pub optimism: f64,
    /// Theorem 1's lower bound for that.
    pub least_optimism: f64,
    /// The standard deviation of the true risk after pruning, with 100 labels and with 2m.
    pub spread: [f64; 2],
    /// For each of the [`EXPONENTS`], with 2m labels: the mean improvement, and theorem 3's bound.
    pub improvement: [[f64; 2]; 4],
}

fn simulate(m: usize, seed: u64) -> Simulated {
    let counter = World::counter_example(m / 3);
    let worlds = [100, 2 * m].map(|k| World::power_law(k, 1.0, S));
    let share = |counts: &[Counts]| {
        counts.iter().filter(|&&counts| prunes(counts, GAMMA)).count() as f64 / counts.len() as f64
    };
    let seeming = |counts: &[Counts]| {
        counts.iter().map(|counts| counts.harm(GAMMA).max(0.0)).sum::<f64>() / m as f64 / S
    };
    let against_bound = |r: f64| {
        let world = World::power_law(2 * m, r, S);
        [
            world.expect(m, seed, |counts| world.improvement(counts)).mean,
            Bound::new(world.0.iter().copied(), GAMMA, m).least() / S,
        ]
    };
    Simulated {
        m,
        estimation_error: worlds.each_ref().map(|world| world.estimation_error(m, seed)),
        pruned: counter.expect(m, seed, share).mean,
        optimism: counter.expect(m, seed, |counts| seeming(counts) - counter.improvement(counts)).mean,
        least_optimism: -counter.expect(m, seed, |counts| counter.improvement(counts)).mean,
        spread: worlds
            .each_ref()
            .map(|world| world.expect(m, seed, |counts| world.improvement(counts)).deviation),
        improvement: EXPONENTS.map(against_bound),
    }
}

/// Runs all simulations, for rising m.
pub fn run(seed: u64) -> Vec<Simulated> {
    SIZES.iter().map(|&m| simulate(m, seed)).collect()
}
