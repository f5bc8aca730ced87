//! The paper's experiment: spread labels from half the examples, prune on the next 30%, and set the
//! loss on the last 20% beside that of the best pruning for those very items.

use crate::power_law::PowerLaw;
use crate::reach::{self, Role};
use crate::sample::LabelSample;
use labelprune_core::metrics::Counts;
use labelprune_core::rules::prune::prunes;
use labelprune_core::rules::shuffled;
use labelprune_core::sparse::Matrix;
use labelprune_core::{Error, Result, Watch};
use serde::Serialize;

/// The results of one way to spread labels.
#[derive(Clone, Debug, Serialize)]
pub struct Labelling {
    /// Its letter in the paper.
    pub name: &'static str,
    /// Its rounds of propagation.
    pub rounds: usize,
    /// Whether the labels' parents were added.
    pub parents: bool,
    /// If only a sample of the labels was spread, its size. All figures are then estimates.
    pub sampled_labels: Option<usize>,
    /// The exponent of how often labels are proposed.
    pub exponent: Option<f64>,
    /// The results at each gamma.
    pub outcomes: Vec<Outcome>,
}

/// The results at one gamma.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Outcome {
    /// The gamma.
    pub gamma: f64,
    /// The number of labels pruned.
    pub pruned: usize,
    /// The oracle's loss per item.
    pub oracle_loss: f64,
    /// The oracle's loss divided by that of the paper's rule.
    pub pruning: f64,
    /// The same for keeping every label.
    pub no_pruning: f64,
    /// The same for pruning as many labels at random, on average over all such choices.
    pub random: f64,
    /// The same for predicting nothing.
    pub silence: f64,
}

impl Outcome {
    /// The names of the [`ratios`](Self::ratios).
    pub const METHODS: [&str; 4] = ["pruning", "no pruning", "random", "silence"];

    /// The oracle's loss divided by each method's.
    pub fn ratios(&self) -> [f64; 4] {
        [self.pruning, self.no_pruning, self.random, self.silence]
    }
}

/// The test part's size, and what the seeds could have proposed.
struct Test {
    items: usize,
    true_labels: usize,
    known_labels: usize,
}

fn outcome([validation, tested]: &[Vec<Counts>; 2], test: &Test, gamma: f64) -> Outcome {
    let silence = (1.0 - gamma) * test.true_labels as f64;
    let loss = |judges: &[Counts]| {
        let kept = tested.iter().zip(judges).filter(|&(_, &judge)| !prunes(judge, gamma));
        silence + kept.map(|(counts, _)| counts.harm(gamma)).sum::<f64>()
    };
    let oracle = loss(tested).max(0.0);
    let unpruned = loss(&vec![Counts::default(); tested.len()]);
    let pruned = validation.iter().filter(|&&counts| prunes(counts, gamma)).count();
    let random = unpruned + (silence - unpruned) * pruned as f64 / test.known_labels.max(1) as f64;
    let [pruning, no_pruning, random, silence] = [loss(validation), unpruned, random, silence]
        .map(|loss| if loss > oracle + 1e-9 { oracle / loss } else { 1.0 });
    Outcome { gamma, pruned, oracle_loss: oracle / test.items as f64, pruning, no_pruning, random, silence }
}

/// Runs labellings A and B on `truth`, and C and D on `with_parents` if it is given.
pub fn run(
    edges: &Matrix,
    truth: &Matrix,
    with_parents: Option<&Matrix>,
    gammas: &[f64],
    seed: u64,
    watch: &dyn Watch,
) -> Result<Vec<Labelling>> {
    let order = shuffled(truth.height(), seed);
    if order.len() < 5 {
        return Err(Error::Data(
            format!("{} examples are too few to split 50/30/20; give at least 5", order.len()).into(),
        ));
    }
    let (seeds, rest) = order.split_at(order.len() / 2);
    let (validation, tested) = rest.split_at(rest.len() * 3 / 5);
    let mut roles = vec![Role::Unlabelled; edges.height()];
    for (items, role) in [(seeds, Role::Seed), (validation, Role::Judged(0)), (tested, Role::Judged(1))] {
        for &item in items {
            roles[item as usize] = role;
        }
    }
    let mut labellings = Vec::new();
    for (truth, names) in [truth].into_iter().chain(with_parents).zip([["A", "B"], ["C", "D"]]) {
        let sample = LabelSample::of(truth, edges.entries().len());
        let test = Test {
            items: tested.len(),
            true_labels: sample.total(tested, |count| count as usize),
            known_labels: sample.total(seeds, |count| usize::from(count > 0)),
        };
        let spread = reach::count(edges, &sample.truth, &roles, watch)?;
        for ((counts, name), rounds) in spread.iter().zip(names).zip(1..) {
            let counts = &counts.each_ref().map(|counts| sample.expand(counts));
            labellings.push(Labelling {
                name,
                rounds,
                parents: labellings.len() >= 2,
                sampled_labels: sample.size(),
                exponent: PowerLaw::fit(&counts[0]).map(|law| law.exponent),
                outcomes: gammas.iter().map(|&gamma| outcome(counts, &test, gamma)).collect(),
            });
        }
    }
    Ok(labellings)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ratios_match_a_case_worked_by_hand() {
        // At gamma 0.5 silence loses 5, and the three labels add −2, 3 and 1. Only the second is pruned.
        let counts = |all: [(u32, u32); 3]| all.map(|(tp, fp)| Counts { tp, fp }).to_vec();
        let groups = [counts([(3, 0), (0, 2), (1, 1)]), counts([(5, 1), (0, 6), (1, 3)])];
        let outcome = outcome(&groups, &Test { items: 6, true_labels: 10, known_labels: 4 }, 0.5);
        assert_eq!((outcome.pruned, outcome.oracle_loss), (1, 0.5));
        assert_eq!(outcome.ratios(), [3.0 / 4.0, 3.0 / 7.0, 3.0 / 6.5, 3.0 / 5.0]);
    }
}
