//! Rules learn from held-out examples which candidates to emit.

pub mod calibrate;
pub mod ceilings;
pub mod cut;
mod halves;
mod kind;
pub mod promise;
pub mod prune;
pub mod threshold;

pub use halves::shuffled;
pub use kind::RuleKind;
