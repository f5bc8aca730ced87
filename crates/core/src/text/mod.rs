//! Cuts text into words, and words into the terms that become features.

mod markup;
mod term_table;
mod terms;
mod words;

pub use markup::without_markup;
pub use term_table::{TermTable, TermTableBuilder};
pub use terms::{Term, TermCount, Text, Tokenisation, WordTerms, whole_term};
pub use words::Words;
