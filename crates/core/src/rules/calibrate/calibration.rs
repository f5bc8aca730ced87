//! The fitted rule: how it is put together, and applied.

use super::blend::{Blend, Observation};
use super::case::{Case, Cases};
use super::gate::{Answered, Gate};
use super::network::Network;
use super::odds::{Scratch, logistic, prior};
use super::{offsets, training};
use crate::evidence::{Column, Evidence};
use crate::rules::halves::{halves, other_half};
use crate::sparse::{Entry, Matrix, rank};
use crate::store::Array;
use crate::{Result, Watch};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// A chance of about 1 in 150.
const HOPELESS: f32 = -5.0;

/// The fitted rule.
#[derive(Serialize, Deserialize)]
pub struct Calibration {
    /// The measures that it reads.
    pub columns: Vec<Column>,
    networks: [Network; 2],
    /// Below these log-odds by the first network, the second is not asked.
    hopeless: f32,
    offsets: Array<f32>,
    blend: Blend,
    /// The blend for labels that have no record, if the rule tells them apart.
    unrecorded_blend: Option<Blend>,
    /// What bounds its probabilities, if anything does.
    pub gate: Option<Gate>,
}

/// The result of fitting.
pub struct Crossed {
    /// The rule of both halves.
    pub calibration: Calibration,
    /// The probabilities of each own case and then of each variant, best first, from a rule that saw only the other half.
    pub probabilities: Matrix,
}

/// What is learned from one half of the cases.
struct Half {
    network: Network,
    offsets: Vec<f32>,
    /// The log-odds of each case of the other half.
    of_others: Vec<Vec<f32>>,
}

fn all_log_odds(cases: &[Case], network: &Network) -> Vec<Vec<f32>> {
    cases
        .par_iter()
        .map_init(Scratch::default, |scratch, case| scratch.log_odds(network, &case.evidence).collect())
        .collect()
}

/// Narrows each column's range to the values that the cases have.
fn narrow(columns: &mut [Column], cases: &Cases) {
    let mut least = vec![i16::MAX; columns.len()];
    let mut most = vec![i16::MIN; columns.len()];
    let all = cases.own.iter().chain(cases.variants.iter().map(|variant| &variant.case));
    for row in all.flat_map(|case| case.evidence.values.chunks_exact(columns.len())) {
        for ((least, most), &value) in least.iter_mut().zip(&mut most).zip(row) {
            *least = value.min(*least);
            *most = value.max(*most);
        }
    }
    for ((column, least), most) in columns.iter_mut().zip(least).zip(most) {
        column.least = least;
        column.most = most;
    }
}

impl Calibration {
    /// Fits the rule on cases that have these columns, and candidates below `labels`. It gets a
    /// gate if some number of the first columns are `cheap`.
    pub fn fit(
        cases: &Cases,
        mut columns: Vec<Column>,
        cheap: Option<usize>,
        labels: usize,
        seed: u64,
        watch: &dyn Watch,
    ) -> Result<Crossed> {
        let items = cases.own.len();
        let passes = training::passes(items);
        watch.begin("calibrating", 2 * passes as u64);
        let fit_half = |index: usize| -> Result<Half> {
            let half = halves(items)[index].clone();
            let own = &cases.own[half.clone()];
            let others = &cases.own[halves(items)[1 - index].clone()];
            let variants = cases.variants.iter().filter(|variant| half.contains(&variant.of));
            let all: Vec<&Case> = own.iter().chain(variants.map(|variant| &variant.case)).collect();
            let network =
                training::train(&all, columns.len(), passes, seed.wrapping_add(index as u64), watch)?;
            let offsets = offsets::fit(own, &all_log_odds(own, &network), labels);
            Ok(Half { offsets, of_others: all_log_odds(others, &network), network })
        };
        let (first, second) = rayon::join(|| fit_half(0), || fit_half(1));
        let mut fitted = [first?, second?];
        let mut log_odds = std::mem::take(&mut fitted[1].of_others);
        log_odds.append(&mut fitted[0].of_others);

        let of_variants = cases.variants.par_iter().map_init(Scratch::default, |scratch, variant| {
            scratch.log_odds(&fitted[other_half(items, variant.of)].network, &variant.case.evidence).collect()
        });
        log_odds.par_extend(of_variants);

        // A variant follows all own cases, and is judged by the half that its example is not in.
        let case = |index: usize| match index.checked_sub(items) {
            None => (&cases.own[index], index),
            Some(variant) => (&cases.variants[variant].case, cases.variants[variant].of),
        };
        let observations = |index: usize| {
            let (Case { evidence, hits, has_record }, item) = case(index);
            let offsets = &fitted[other_half(items, item)].offsets;
            let log_odds = &log_odds[index];
            evidence.candidates.iter().enumerate().map(move |(slot, label)| Observation {
                log_odds: log_odds[slot],
                offset: has_record[slot].then(|| offsets[label.index()]),
                is_true: hits[slot],
            })
        };
        let all = || (0..items).flat_map(observations);
        let blend = Blend::fit(all().filter(|seen| seen.offset.is_some()));
        let unrecorded_blend = Blend::fit(all().filter(|seen| seen.offset.is_none()));
        let probability = |Observation { log_odds, offset, .. }| {
            logistic(offset.map_or(unrecorded_blend.of(log_odds, 0.0), |offset| blend.of(log_odds, offset)))
        };
        let answer = |index: usize| Answered {
            case: case(index).0,
            offsets: observations(index).map(|seen| blend.of_offset(seen.offset.unwrap_or(0.0))).collect(),
            probabilities: observations(index).map(probability).collect(),
        };
        let mut answered: Vec<Answered> = (0..log_odds.len()).into_par_iter().map(answer).collect();
        let gate = cheap.map(|columns| Gate::fit(&mut answered, columns, seed));
        let probabilities = Matrix::from_fn((answered.len(), labels), |index, row| {
            let Answered { case, probabilities, .. } = &answered[index];
            let candidates = case.evidence.candidates.iter().zip(probabilities);
            row.extend(candidates.map(|(label, &probability)| Entry::new(label.id, probability)));
            rank(row, 0);
        });

        let offsets = offsets::fit(&cases.own, &log_odds, labels).into();
        narrow(&mut columns, cases);
        let networks = fitted.map(|half| half.network);
        let calibration = Self {
            columns,
            networks,
            hopeless: HOPELESS,
            offsets,
            blend: blend.for_two_networks(),
            unrecorded_blend: Some(unrecorded_blend.for_two_networks()),
            gate,
        };
        Ok(Crossed { calibration, probabilities })
    }

    /// Whether a value read from a file has networks that fit its columns.
    pub fn is_valid(&self) -> bool {
        !self.columns.is_empty()
            && self.networks.iter().all(|network| network.is_valid(self.columns.len()))
            && self.gate.as_ref().is_none_or(|gate| gate.is_valid() && gate.columns() <= self.columns.len())
    }

    fn own_offset(&self, label: u32) -> f32 {
        self.offsets.get(label as usize).copied().unwrap_or(0.0)
    }

    /// What the label's own record adds to its log-odds.
    pub fn offset(&self, label: u32) -> f32 {
        self.blend.of_offset(self.own_offset(label))
    }

    /// Sets `labels` to the candidates with their probabilities before any bound, in the same order.
    /// `has_record` is as in [`Case::new`].
    pub fn apply(
        &self,
        evidence: &Evidence,
        has_record: impl Fn(u32) -> bool,
        scratch: &mut Scratch,
        labels: &mut Vec<Entry>,
    ) {
        let [first, second] = &self.networks;
        let by_first = evidence.candidates.iter().zip(scratch.log_odds(first, evidence));
        labels.clear();
        labels.extend(by_first.map(|(label, log_odds)| Entry::new(label.id, log_odds)));

        let is_hopeful = |label: &Entry| label.value > self.hopeless;
        let rows = evidence.values.chunks_exact(self.columns.len()).zip(labels.iter());
        let hopeful_rows = rows.filter(|(_, label)| is_hopeful(label)).map(|(values, _)| values);
        let corrections = scratch.corrections(second, hopeful_rows);
        let hopeful = labels.iter_mut().zip(&evidence.candidates).filter(|(label, _)| is_hopeful(label));
        for ((label, candidate), correction) in hopeful.zip(corrections) {
            let by_second = prior(candidate) + correction;
            label.value = (label.value + by_second) / 2.0;
        }
        for label in labels {
            let blend = self.unrecorded_blend.filter(|_| !has_record(label.id)).unwrap_or(self.blend);
            label.value = logistic(blend.of(label.value, self.own_offset(label.id)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Unwatched;
    use crate::evidence::{Transform, UNIT};
    use rand::prelude::*;

    const LABELS: u32 = 6;
    /// It looks like any other, and is never true.
    const DECOY: u32 = 5;

    fn evidence(signals: &[f32]) -> Evidence {
        Evidence {
            candidates: (0..signals.len() as u32).map(|label| Entry::new(label, 0.3)).collect(),
            values: signals.iter().flat_map(|signal| [0, (signal * UNIT) as i16]).collect(),
        }
    }

    /// A rule for a world in which one measure is the log-odds.
    fn fitted() -> Calibration {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let mut cases = Cases::default();
        for _ in 0..6000 {
            let signals: Vec<f32> = (0..LABELS).map(|_| random.random_range(-8.0..3.0)).collect();
            let is_true = |&label: &u32| random.random::<f32>() < logistic(signals[label as usize]);
            let truth: Vec<Entry> = (0..DECOY).filter(is_true).map(|label| Entry::new(label, 1.0)).collect();
            cases.own.push(Case::new(evidence(&signals), &truth, |_| true));
        }
        let column = |name: &str| Column::new(None, name, Transform::Linear);
        Calibration::fit(
            &cases,
            vec![column("constant"), column("signal")],
            None,
            LABELS as usize,
            0,
            &Unwatched,
        )
        .unwrap()
        .calibration
    }

    fn probabilities(rule: &Calibration, signals: &[f32]) -> Vec<f32> {
        let mut labels = Vec::new();
        rule.apply(&evidence(signals), |_| true, &mut Scratch::default(), &mut labels);
        labels.iter().map(|label| label.value).collect()
    }

    #[test]
    fn applying_gives_the_true_probabilities_and_sees_through_a_decoy() {
        let signals = [-7.0, -2.0, 0.0, 1.0, 2.5, 1.0];
        let found = probabilities(&fitted(), &signals);
        // The networks cannot tell the decoy, so they learn 5/6 of each probability. A blend that is
        // linear in log-odds undoes that only to about 0.04, even with endless cases.
        for (found, signal) in found.iter().zip(signals).take(DECOY as usize) {
            assert!((found - logistic(signal)).abs() < 0.08, "{found} for {signal}");
        }
        assert!(found[DECOY as usize] < 0.1, "{found:?}");
    }

    #[test]
    fn applying_equals_the_plain_formula_for_each_candidate_alone() {
        let mut rule = fitted();
        rule.hopeless = -2.0;
        let signals = [1.5, -7.0, 0.2, -6.0, -0.5, 2.0, 0.7];
        for ((label, signal), found) in (0..).zip(signals).zip(probabilities(&rule, &signals)) {
            let alone = |network| Scratch::default().log_odds(network, &evidence(&[signal])).sum::<f32>();
            let [first, second] = rule.networks.each_ref().map(alone);
            let log_odds = if first > rule.hopeless { (first + second) / 2.0 } else { first };
            assert_eq!(found, logistic(rule.blend.of(log_odds, rule.own_offset(label))));
        }
    }
}
