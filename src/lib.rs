//! The `labelprune` command as a library.
//!
//! Each file of [`commands`] is one read–fit–write job, which returns its summary and prints
//! nothing. [`cli`] parses the command line, runs a job and shows the summary.

pub mod cli;
pub mod commands;
mod encyclopedia;
mod error;
pub mod options;
pub mod tables;
mod text;

pub use error::{Error, Result};
