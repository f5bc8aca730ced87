//! How much each kind of error counts in a collection's doubts.
//!
//! Slips among similar items' labels are far harder to tell from true labels than stray common ones are. Looking
//! for a kind that a collection does not have would only fill its list with true labels.

use super::findings::WRONG_SHARE;
use super::odds::RealOdds;

/// A kind's share is judged where this share of its decoys lie, the plainest: few true labels are there.
const PLAINEST: f64 = 0.04;
/// And by at least this many decoys.
const FEWEST_DECOYS: usize = 200;
/// True labels that look like errors raise the estimate of a kind that is absent, so the likelier kind is
/// favoured by this power.
const DECISIVENESS: i32 = 2;

/// One kind of error.
#[derive(Default)]
pub(super) struct ErrorKind {
    odds: RealOdds,
    /// The decoys that its rule saw for each known label.
    decoys_a_label: f64,
    /// The share of the known labels that are taken to be errors of this kind.
    share: f64,
}

impl ErrorKind {
    /// Learns from a rule's held-out probabilities, each with whether its pair is a decoy.
    pub fn fit(mut pairs: Vec<(f32, bool)>) -> Self {
        let decoys = pairs.iter().filter(|&&(_, is_decoy)| is_decoy).count();
        let decoys_a_label = decoys.max(1) as f64 / (pairs.len() - decoys).max(1) as f64;
        pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut plain_decoys = 0;
        let mut plain_labels = 1.0;
        for &(_, is_decoy) in &pairs {
            if plain_decoys >= FEWEST_DECOYS.max((PLAINEST * decoys as f64) as usize).min(decoys / 2) {
                break;
            }
            plain_decoys += usize::from(is_decoy);
            plain_labels += f64::from(!is_decoy);
        }
        let share = if plain_decoys == 0 { 0.0 } else { plain_labels / plain_decoys as f64 * decoys_a_label };
        Self { odds: RealOdds::fit(pairs.into_iter()), decoys_a_label, share }
    }

    /// Divides the assumed share of errors among some kinds, by their estimates.
    pub fn apportion(kinds: &mut [Self]) {
        let total: f64 = kinds.iter().map(|kind| kind.share.powi(DECISIVENESS)).sum();
        for kind in kinds {
            kind.share = WRONG_SHARE * kind.share.powi(DECISIVENESS) / total.max(f64::MIN_POSITIVE);
        }
    }

    /// The score of a known label as such an error, from its rule's probability.
    pub fn score(&self, probability: f32) -> f32 {
        let odds = self.odds.of(probability) * self.share / self.decoys_a_label;
        (odds / (1.0 + odds)) as f32
    }
}
