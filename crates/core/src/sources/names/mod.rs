//! The label's name occurs in the text, and how often that was right.
//!
//! A name is a bag of terms, whole words and stems, each weighted by its rarity among the examples'
//! texts. Its *coverage* in a text is the share of that weight that the text has. Its *precision* is
//! the share of the examples with its rarest word that have the label.

mod grams;
mod index;
mod indexing;
mod matcher;

pub use matcher::NameMatching;
