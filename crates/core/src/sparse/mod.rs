//! One sparse matrix type, and the row-at-a-time product that the sources are made of.

mod accumulator;
mod builder;
mod entry;
mod matrix;
mod mean;

pub use accumulator::Accumulator;
pub use builder::MatrixBuilder;
pub use entry::{
    Entry, keep_at_least, keep_best, keep_first_of_each, keep_largest, rank, rank_as_given, sum_repeats,
    to_set,
};
pub use matrix::{Matrix, Rows};
pub use mean::Mean;
