//! The least that pruning saves.

use labelprune_core::metrics::Counts;

/// Theorem 3: pruning by `m` examples lowers the expected loss by at least `possible − noise`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bound {
    /// What the best pruning saves: Σ max(b − a, 0).
    pub possible: f64,
    /// What wrong verdicts may cost: Σ √((a + b) ÷ m).
    pub noise: f64,
}

impl Bound {
    /// The bound for labels with these chances of a true and of a false positive on one item.
    pub fn new(chances: impl Iterator<Item = [f64; 2]>, gamma: f64, m: usize) -> Self {
        let mut bound = Self::default();
        for [right, wrong] in chances {
            let a = (1.0 - gamma) * right;
            let b = gamma * wrong;
            bound.possible += (b - a).max(0.0);
            bound.noise += ((a + b) / m as f64).sqrt();
        }
        bound
    }

    /// The bound with the chances estimated on `m` examples, which makes it a diagnostic only.
    pub fn estimate(counts: &[Counts], gamma: f64, m: usize) -> Self {
        Self::new(
            counts.iter().map(|counts| [counts.tp, counts.fp].map(|count| f64::from(count) / m as f64)),
            gamma,
            m,
        )
    }

    /// The least that pruning saves.
    pub fn least(self) -> f64 {
        self.possible - self.noise
    }
}
