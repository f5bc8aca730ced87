//! Measures of predictions against the truth. Intervals treat items, not pairs, as independent.

mod counts;
mod curve;
mod evaluation;
mod ranking;
mod tally;

pub use counts::Counts;
pub use curve::{Curve, Trial};
pub use evaluation::{Band, Difference, Evaluation, evaluate};
pub use ranking::Ranking;
pub use tally::{Figures, Tally};

/// `part / whole`, where nothing out of nothing is 0.
pub fn share(part: f64, whole: f64) -> f64 {
    if whole == 0.0 { 0.0 } else { part / whole }
}
