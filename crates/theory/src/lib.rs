//! The experiment and the theorems of Dekel and Shamir (AISTATS 2010), on any data.

mod bound;
pub mod experiment;
mod power_law;
mod reach;
mod sample;
pub mod simulation;

pub use bound::Bound;
pub use power_law::PowerLaw;
