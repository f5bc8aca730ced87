//! The `labelprune` command as a library, so that the Python package can be the command too.

pub mod cli;
