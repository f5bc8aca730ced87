//! Cuts text into words, and words into the terms that become features.

mod terms;
mod vocabulary;
mod words;

pub use terms::{Term, TermCount, Text, Tokenisation, WordTerms};
pub use vocabulary::{Vocabulary, VocabularyBuilder};
pub use words::Words;
