//! The report and the plots, as text to be written to a file.
//!
//! All of it goes through templates that escape what they are given, so users' text stays text.

pub mod audit;
mod chart;
mod choices;
mod directory;
pub mod figures;
mod groups;
mod method;
mod mistakes;
pub mod numbers;
mod page;
mod plots;
mod sample;
mod usage;
pub mod words;

pub use page::Report;
pub use usage::{Tagging, Usage};

/// The style sheet that every page starts from.
pub const BASE_STYLE: &str = include_str!("../templates/base.css");
