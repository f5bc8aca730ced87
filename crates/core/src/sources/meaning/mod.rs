//! An item's embedding against the labels' names, the labels' centroids and the nearest examples.
//!
//! All three are compared through a map that is learned on the examples, and that carries over to labels
//! that have none. A label's *centroid* is the sum of its name's embedding and its examples'.
//!
//! Memory: a byte for each number of each example, name and centroid.

mod contrast;
mod map;
mod search;
mod source;

pub use source::Meaning;
