//! Serves one model over HTTP: our own API, Annif's, and a page to try it.
//!
//! One thread does all input and output. Parsing, predicting and encoding run on the others.

mod admission;
mod annif;
mod connections;
mod items;
mod labels;
mod lists;
mod page;
mod predict;
mod problem;
mod routes;
mod service;

pub use connections::{Server, Shutdown};
pub use service::Service;
