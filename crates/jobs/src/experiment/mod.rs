//! Repeats the paper's experiment, or simulates its theorems.

mod outputs;
mod pruning;
mod theory;

pub use pruning::{Pruning, PruningResults};
pub use theory::{Theory, TheoryResults};
