//! The report and the plots, as text to be written to a file.
//!
//! All of it goes through templates that escape what they are given, so users' text stays text.

pub mod audit;
mod chart;
pub mod figures;
pub mod numbers;
mod page;
mod plots;

pub use page::{Report, measured_items, vocabulary_in_words};

/// The style sheet that every page starts from.
pub const BASE_STYLE: &str = include_str!("../templates/base.css");
