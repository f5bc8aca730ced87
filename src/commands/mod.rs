//! One file for each command: its flags, its job, and its summary.

pub mod demo;
pub mod evaluate;
pub mod experiment;
pub mod explain;
pub mod import;
pub mod inspect;
pub mod predict;
pub mod propagate;
pub mod prune;
pub mod serve;
pub mod tag;
pub mod train;
