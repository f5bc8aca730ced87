//! Finds examples whose inputs are nearly the same: editions, reposts and repeated searches.
//!
//! A held-out example whose twin was learned from is easy, so figures and rules that rest on such
//! examples do not hold for new items that have none.

mod groups;
mod search;
mod sketch;

pub use search::Twins;
