//! One sparse matrix type, and the row-at-a-time product that the sources are made of.

mod accumulator;
mod builder;
mod entry;
mod matrix;
mod mean;
mod numbering;
mod ranking;

pub use accumulator::Accumulator;
pub use builder::MatrixBuilder;
pub use entry::{Entry, keep_at_least, keep_largest, rank_as_given, sum_repeats, to_set};
pub use matrix::{Matrix, Rows};
pub use mean::Mean;
pub use numbering::Numbering;
pub use ranking::{keep_best, rank};
