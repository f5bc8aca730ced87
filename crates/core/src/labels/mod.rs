//! The labels that a model knows.

mod names;
mod set;

pub use names::{LabelName, LabelNames};
pub use set::{LabelSet, LabelState};
