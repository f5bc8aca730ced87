//! What was proposed for some items whose labels are known.

use crate::items::Truth;
use crate::metrics::Judged;
use crate::sparse::Matrix;

/// Some items' candidates, with no rule and with calibration.
#[derive(Clone)]
pub(super) struct Outcomes {
    pub rows: Vec<u32>,
    /// The labels of all items, by row.
    pub truth: Truth,
    /// The candidates with no rule.
    pub baseline: Judged,
    /// Under `calibrate`, all candidates with their probabilities.
    pub calibrated: Option<Judged>,
}

fn judge(candidates: Matrix, rows: &[u32], truth: &Matrix) -> Judged {
    Judged::new(candidates, |item| truth.row(rows[item] as usize))
}

impl Outcomes {
    pub fn new(rows: Vec<u32>, truth: Truth, baseline: Matrix, probabilities: Option<Matrix>) -> Self {
        let baseline = judge(baseline, &rows, &truth.labels);
        let calibrated = probabilities.map(|probabilities| judge(probabilities, &rows, &truth.labels));
        Self { rows, truth, baseline, calibrated }
    }

    /// The outcomes of some of its items.
    pub fn select(&self, items: &[u32]) -> Self {
        let rows = items.iter().map(|&item| self.rows[item as usize]).collect();
        let probabilities = self.calibrated.as_ref().map(|judged| judged.candidates.select_rows(items));
        Self::new(rows, self.truth.clone(), self.baseline.candidates.select_rows(items), probabilities)
    }

    /// Judges other candidates for the same items, by some truth.
    pub fn judge(&self, candidates: Matrix, truth: &Matrix) -> Judged {
        judge(candidates, &self.rows, truth)
    }

    /// The candidates that the model's own rule chooses from.
    pub fn own(&self) -> &Judged {
        self.calibrated.as_ref().unwrap_or(&self.baseline)
    }
}
