//! The algorithms of labelprune: sources propose labels, a rule decides which to emit, and
//! metrics say how good the result is.
//!
//! This crate touches no terminal, no network and no file but the model's.

mod bits;
pub mod dense;
pub mod encoder;
mod error;
pub mod evidence;
pub mod features;
pub mod feedback;
mod input;
pub mod items;
pub mod labels;
mod message;
pub mod metrics;
pub mod model;
pub mod parallel;
pub mod roles;
pub mod rules;
pub mod sources;
pub mod sparse;
pub mod store;
pub mod text;
pub mod twins;
mod watch;

pub use error::{Error, Result};
pub use input::{Input, InputSet};
pub use message::{Argument, Message};
pub use watch::{Unwatched, Watch};

/// Settings that make a property test quick and the same on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases: 128, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
