//! A decision on a label, and the score behind it, as a person reads them.

use super::selection::{Bar, Decision, Selection};
use crate::metrics::Counts;

/// The decimals of a score that needs no more, and the most that tell two `f32` near a gamma apart.
const DECIMALS: std::ops::RangeInclusive<usize> = 2..=9;

fn record(counts: Counts) -> String {
    match (counts.tp, counts.predicted()) {
        (_, 0) => "it was never proposed for a held-out example, so nothing speaks against it".into(),
        (1, proposed) => format!("on held-out examples it was right once in {proposed}"),
        (right, proposed) => format!("on held-out examples it was right {right} times in {proposed}"),
    }
}

/// A decision on a candidate, in words.
pub(super) fn wording(decision: Decision, label: u32, selection: &Selection) -> String {
    match (decision, &selection.bar) {
        (Decision::Dropped, _) => "it is on the list of labels to drop".into(),
        (Decision::Deprecated, _) => "the vocabulary has deprecated it".into(),
        (Decision::Emitted, Bar::Top(top)) => format!("it is among the best {top}"),
        (_, Bar::Top(top)) => format!("it is not among the best {top}"),
        (Decision::Emitted, Bar::Probability { gamma, .. }) => {
            format!("its probability reaches gamma, {gamma}")
        }
        (Decision::Withheld, Bar::Probability { gamma, .. }) => {
            format!("its probability is below gamma, {gamma}")
        }
        (Decision::Pruned, Bar::Probability { gamma, .. }) => {
            format!(
                "it is pruned at gamma {gamma}: on held-out examples it was often proposed, and did no good"
            )
        }
        (_, Bar::Pruning { gamma, counts }) => {
            let verdict = if decision == Decision::Emitted { "kept" } else { "pruned" };
            let counts = counts.get(label as usize).copied().unwrap_or_default();
            format!("it is {verdict} at gamma {gamma}: {}", record(counts))
        }
    }
}

/// A score with as few decimals as leave it on its own side of `gamma`, and keep it from seeming 0 or 1.
pub(super) fn rounded(score: f32, gamma: Option<f64>) -> String {
    let is_faithful = |shown: f32| {
        let keeps_side = gamma.is_none_or(|gamma| (shown < gamma as f32) == (score < gamma as f32));
        keeps_side && (shown == score || (shown != 0.0 && shown != 1.0))
    };
    let mut forms = DECIMALS.map(|decimals| format!("{score:.decimals$}"));
    forms.find(|form| form.parse().is_ok_and(is_faithful)).unwrap_or_else(|| score.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_empty_record_is_not_counted_out() {
        assert!(record(Counts::default()).starts_with("it was never proposed"));
    }

    #[test]
    fn rounding_never_crosses_gamma_or_reaches_certainty() {
        assert_eq!(rounded(0.4321, Some(0.6)), "0.43");
        assert_eq!(rounded(0.5996, Some(0.6)), "0.5996");
        assert_eq!(rounded(0.6004, Some(0.6)), "0.60");
        assert_eq!(rounded(0.0149, Some(0.012)), "0.015");
        assert_eq!(rounded(0.9987, None), "0.999");
        assert_eq!(rounded(0.0004, None), "0.0004");
        assert_eq!(rounded(1.0, None), "1.00");
    }
}
