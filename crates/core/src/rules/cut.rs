//! Where the emitted labels end.

use crate::{Error, Result};
use serde::{Deserialize, Serialize};

/// A way to choose how many labels an item gets.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cut {
    /// The labels worth emitting when a wrong one costs this and a missed one the rest of 1.
    Gamma(f64),
    /// This many labels, however unlikely.
    Top(usize),
}

/// Checks that gamma lies strictly between 0 and 1.
pub fn check_gamma(gamma: f64) -> Result<f64> {
    let valid = gamma > 0.0 && gamma < 1.0;
    valid
        .then_some(gamma)
        .ok_or_else(|| Error::Settings(format!("gamma must lie between 0 and 1, not {gamma}")))
}

/// The gammas that are tried, in rising order: the hundredths, and `also`.
pub fn grid(also: Option<f64>) -> Vec<f64> {
    let mut grid: Vec<f64> = (1..100).map(|step| f64::from(step) / 100.0).chain(also).collect();
    grid.sort_by(f64::total_cmp);
    grid.dedup();
    grid
}
