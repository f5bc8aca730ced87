//! The label's name occurs among the item's words, and how often that was right.
//!
//! A name is a bag of terms, whole words and stems, each weighted by its rarity among the examples'
//! texts. Its *coverage* in a text is the share of that weight that the text has. What the examples
//! show of each term, over all the labels whose names have it, carries over to labels that have none.

mod forms;
mod grams;
mod index;
mod indexing;
mod lexicon;
mod matcher;
mod measures;
mod presence;
mod rivals;
mod usage;

pub use matcher::NameMatching;
