//! Sums over items from which loss, gain, precision and their intervals follow.

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};

/// `part / whole`, where nothing out of nothing is 0.
pub fn share(part: f64, whole: f64) -> f64 {
    if whole == 0.0 { 0.0 } else { part / whole }
}

/// Sums of products of four numbers for each item: 1, true positives, false positives and true
/// labels. Every measure here is a ratio of two linear forms in those four, so these sums give its
/// value and its variance. They are whole numbers, so the order of adding does not matter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally([[f64; 4]; 4]);

/// A linear form in an item's four numbers.
#[derive(Clone, Copy)]
struct Form {
    items: f64,
    right: f64,
    wrong: f64,
    true_labels: f64,
}

const NOTHING: Form = Form { items: 0.0, right: 0.0, wrong: 0.0, true_labels: 0.0 };
const ITEMS: Form = Form { items: 1.0, ..NOTHING };
const RIGHT: Form = Form { right: 1.0, ..NOTHING };
const EMITTED: Form = Form { right: 1.0, wrong: 1.0, ..NOTHING };
const TRUE: Form = Form { true_labels: 1.0, ..NOTHING };

impl Form {
    fn weights(self) -> [f64; 4] {
        [self.items, self.right, self.wrong, self.true_labels]
    }

    /// The loss that is added to silence's.
    fn added_loss(gamma: f64) -> Self {
        Self { right: gamma - 1.0, wrong: gamma, ..NOTHING }
    }

    /// The loss that is saved, in missed labels.
    fn saved(gamma: f64) -> Self {
        Self { right: 1.0, wrong: -gamma / (1.0 - gamma), ..NOTHING }
    }
}

/// A ratio of sums, with its standard error.
#[derive(Clone, Copy)]
pub(super) struct Estimate {
    pub value: f64,
    error: f64,
}

/// Past this many degrees of freedom, Student's t is the normal law.
const MOST_FREEDOM: f64 = 1e4;

/// The quality of some predictions at one gamma. All are fractions, and intervals are 95%.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Figures {
    /// The cost of a wrong label; a missed one costs 1 − gamma.
    pub gamma: f64,
    /// The cost per item.
    pub loss: f64,
    /// The interval of the loss.
    pub loss_interval: [f64; 2],
    /// The share of silence's loss that is saved.
    pub gain: f64,
    /// The interval of the gain.
    pub gain_interval: [f64; 2],
    /// The share of emitted labels that are true.
    pub precision: f64,
    /// The share of true labels that are emitted.
    pub recall: f64,
    /// The harmonic mean of precision and recall.
    pub micro_f1: f64,
    /// Labels emitted per item.
    pub emitted_per_item: f64,
}

/// The multiple of a standard error that `items` items leave below it with this probability.
fn quantile(items: f64, probability: f64) -> f64 {
    StudentsT::new(0.0, 1.0, (items - 1.0).clamp(1.0, MOST_FREEDOM))
        .map_or(0.0, |t| t.inverse_cdf(probability))
}

impl Tally {
    /// The tally of one item.
    #[inline]
    pub fn of_item(true_positives: f64, false_positives: f64, true_labels: f64) -> Self {
        let numbers = [1.0, true_positives, false_positives, true_labels];
        Self(numbers.map(|a| numbers.map(|b| a * b)))
    }

    /// Adds the items of `other`.
    #[inline]
    pub fn add(&mut self, other: &Tally) {
        for (sum, term) in self.0.as_flattened_mut().iter_mut().zip(other.0.as_flattened()) {
            *sum += term;
        }
    }

    /// Takes away the items of `other`.
    #[inline]
    pub fn subtract(&mut self, other: &Tally) {
        self.add(&Self(other.0.map(|row| row.map(|sum| -sum))));
    }

    /// The tally of the same items when nothing is emitted.
    pub fn silenced(&self) -> Tally {
        let kept = Form { items: 1.0, true_labels: 1.0, ..NOTHING }.weights();
        Self(std::array::from_fn(|i| std::array::from_fn(|j| self.0[i][j] * kept[i] * kept[j])))
    }

    fn sum(&self, form: Form) -> f64 {
        form.weights().iter().zip(self.0[0]).map(|(weight, sum)| weight * sum).sum()
    }

    /// The sum of the squares of the form with these weights.
    fn squares(&self, weights: [f64; 4]) -> f64 {
        let pairs = (0..4).flat_map(|i| (0..4).map(move |j| (i, j)));
        pairs.map(|(i, j)| weights[i] * weights[j] * self.0[i][j]).sum()
    }

    /// The number of items.
    pub fn items(&self) -> f64 {
        self.sum(ITEMS)
    }

    /// The number of labels emitted.
    pub fn emitted(&self) -> f64 {
        self.sum(EMITTED)
    }

    /// The error comes from the delta method.
    fn ratio(&self, above: Form, below: Form) -> Estimate {
        let value = share(self.sum(above), self.sum(below));
        let residual = std::array::from_fn(|i| above.weights()[i] - value * below.weights()[i]);
        let unbiased = self.squares(residual).max(0.0) * self.items() / (self.items() - 1.0).max(1.0);
        Estimate { value, error: share(unbiased.sqrt(), self.sum(below)) }
    }

    /// The 95% interval.
    pub(super) fn interval(&self, Estimate { value, error }: Estimate) -> [f64; 2] {
        let radius = error * quantile(self.items(), 0.975);
        [value - radius, value + radius]
    }

    pub(super) fn gain_estimate(&self, gamma: f64) -> Estimate {
        self.ratio(Form::saved(gamma), TRUE)
    }

    /// For a tally of one method's positives minus another's, the difference in loss.
    pub(super) fn loss_difference(&self, gamma: f64) -> Estimate {
        self.ratio(Form::added_loss(gamma), ITEMS)
    }

    /// The gain at `gamma`.
    pub fn gain(&self, gamma: f64) -> f64 {
        share(self.sum(Form::saved(gamma)), self.sum(TRUE))
    }

    /// The share of emitted labels that are true.
    pub fn precision(&self) -> f64 {
        share(self.sum(RIGHT), self.emitted())
    }

    /// The precision that is reached with 95% confidence: Wilson's bound, for the number of
    /// independent labels that would have the variance that these have.
    pub fn least_precision(&self) -> f64 {
        let Estimate { value: precision, error } = self.ratio(RIGHT, EMITTED);
        let z = quantile(self.items(), 0.95);
        // With no wrong label there is no variance to go by, so each item's labels count as one.
        let items = share(self.emitted().powi(2), self.squares(EMITTED.weights()));
        let n = if error > 0.0 {
            (precision * (1.0 - precision) / (error * error)).min(self.emitted())
        } else {
            items
        };
        (n * precision + z * z / 2.0 - z * (n * precision * (1.0 - precision) + z * z / 4.0).sqrt())
            / (n + z * z)
    }

    /// The share of true labels that are emitted.
    pub fn recall(&self) -> f64 {
        share(self.sum(RIGHT), self.sum(TRUE))
    }

    /// The harmonic mean of precision and recall.
    pub fn micro_f1(&self) -> f64 {
        share(2.0 * self.sum(RIGHT), self.emitted() + self.sum(TRUE))
    }

    /// Items that all fared alike show no variance, yet a few of them prove little. So the interval
    /// allows for the largest share of items that may have gone unseen, and that gain nothing.
    fn gain_interval(&self, gamma: f64) -> [f64; 2] {
        let gain = self.gain_estimate(gamma);
        let [low, high] = self.interval(gain);
        let seen = 0.025f64.powf(1.0 / self.items().max(1.0));
        [low.min(gain.value * seen), high.max(gain.value * seen).min(1.0)]
    }

    /// All figures at `gamma`.
    pub fn figures(&self, gamma: f64) -> Figures {
        let loss = self.ratio(Form { true_labels: 1.0 - gamma, ..Form::added_loss(gamma) }, ITEMS);
        Figures {
            gamma,
            loss: loss.value,
            loss_interval: self.interval(loss).map(|end| end.max(0.0)),
            gain: self.gain(gamma),
            gain_interval: self.gain_interval(gamma),
            precision: self.precision(),
            recall: self.recall(),
            micro_f1: self.micro_f1(),
            emitted_per_item: share(self.emitted(), self.items()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn five_right_answers_are_no_certainty() {
        let mut tally = Tally::default();
        (0..5).for_each(|_| tally.add(&Tally::of_item(1.0, 0.0, 1.0)));
        // Clopper and Pearson's bound for five successes in five.
        let [low, high] = tally.figures(0.5).gain_interval;
        assert!((low - 0.478).abs() < 1e-3 && high == 1.0);
    }

    #[test]
    fn figures_match_a_case_worked_by_hand() {
        // At gamma 0.25 the items lose 0.25 + 0.75 = 1, 0 and 0.5 + 1.5 = 2; silence loses 3.75.
        let mut tally = Tally::default();
        for (tp, fp, truth) in [(1.0, 1.0, 2.0), (1.0, 0.0, 1.0), (0.0, 2.0, 2.0)] {
            tally.add(&Tally::of_item(tp, fp, truth));
        }
        let figures = tally.figures(0.25);
        let close = |a: f64, b: f64| (a - b).abs() < 1e-4;
        assert!(close(figures.loss, 1.0) && close(figures.gain, 0.2));
        assert!(close(figures.precision, 0.4) && close(figures.recall, 0.4) && close(figures.micro_f1, 0.4));
        // The losses' standard deviation is 1, and Student's t for two degrees of freedom is 4.3027.
        assert!(close(figures.loss_interval[1], 1.0 + 4.3027 / 3f64.sqrt()));
        // The gain's residuals are 4/15, 12/15 and −16/15, over five true labels.
        assert!(close(figures.gain_interval[0], 0.2 - 4.3027 * (416.0 / 225.0 * 1.5f64).sqrt() / 5.0));
    }
}
