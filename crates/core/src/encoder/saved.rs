//! A whole encoder, and its work on one thread.

use super::tokens::Tokeniser;
use super::transformer::{Scratch, Transformer};
use crate::dense::{VectorList, Vectors};
use fearless_simd::Level;
use serde::{Deserialize, Serialize};

/// Texts go through the layers together up to about this many tokens. More would share each read of the
/// weights, but their own values would leave the cache.
const BATCH_TOKENS: usize = 160;

/// A whole encoder, as a model saves it. It is cheap to clone.
#[derive(Clone, Serialize, Deserialize)]
pub struct Encoder {
    /// What it is called.
    pub name: String,
    /// The same for encoders that give the same vectors.
    pub fingerprint: u64,
    /// What cuts texts.
    pub tokeniser: Tokeniser,
    /// What turns their tokens into a vector.
    pub transformer: Transformer,
}

impl Encoder {
    /// The numbers in each vector.
    pub fn length(&self) -> usize {
        self.transformer.length()
    }

    /// The unit vector of each text, on this thread. That of a blank text is zero.
    pub fn encode<'a>(&self, texts: impl ExactSizeIterator<Item = &'a str>) -> Vectors {
        let mut vectors = VectorList::new(self.length(), texts.len());
        let mut scratch = Scratch::default();
        let mut batch: Vec<Vec<u32>> = Vec::new();
        let mut texts = texts.peekable();
        while let Some(text) = texts.next() {
            batch.push(self.tokeniser.cut(text));
            if texts.peek().is_none()
                || batch.iter().map(|tokens| tokens.len() + 1).sum::<usize>() >= BATCH_TOKENS
            {
                self.transformer.run(Level::new(), &batch, &mut scratch, &mut vectors);
                batch.clear();
            }
        }
        vectors.finish()
    }
}
