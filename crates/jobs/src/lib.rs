//! The jobs that the command, the Python package and the server share.
//!
//! A job is a struct of plain settings. Its `run` checks them before it reads anything, and returns a
//! summary, which has a JSON form and a text. Nothing here parses a command line or prints, and errors name
//! arguments by [`Argument`](labelprune_core::Argument), for each front end to word.

pub mod audit;
pub mod demo;
mod error;
pub mod evaluate;
pub mod experiment;
pub mod explain;
pub mod files;
pub mod import;
pub mod inspect;
pub mod model_file;
pub mod online;
pub mod options;
pub mod partitions;
pub mod predict;
mod predictions;
pub mod propagate;
pub mod prune;
mod roles;
mod tables;
pub mod tag;
mod text;
pub mod train;

pub use error::{Error, Result};
pub use text::Group;
