//! Cuts text into words, and words into the terms that become features.

mod markup;
mod runs;
mod tally;
mod term_table;
mod terms;
mod title;
mod words;

pub use markup::without_markup;
pub use tally::TermCount;
pub use term_table::{TermTable, TermTableBuilder};
pub use terms::{Term, Text, Tokenisation, WordTerms, whole_term};
pub use title::title;
pub use words::Words;
