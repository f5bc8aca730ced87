//! A label tree of linear classifiers, after Prabhu and others, "Parabel" (WWW 2018).
//!
//! Labels with similar examples are clustered into a balanced tree. Each node has a classifier for
//! each child, trained on the examples that reach the node, and beam search finds an item's labels.
//! Labels that have exactly the same examples form one *class* and share a classifier.
//!
//! Memory while training: the examples' vectors, a cut-down centroid for each class, and for each
//! thread one node's rows with 64 bytes for each feature that they share. The tree itself takes two
//! bytes a weight and two more for each feature of each node.

mod beam;
mod classes;
mod cluster;
mod compact;
mod forest;
mod grow;
mod nodes;
mod packed;
mod solver;
mod thinning;

pub use forest::Forest;
