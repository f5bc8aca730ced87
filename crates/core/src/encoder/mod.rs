//! Turns texts into vectors, with a sentence-transformers model whose weights are rounded to 8 bits.
//!
//! A text's vector depends on that text alone: every token has its own scale, and only attention
//! joins tokens.

mod attention;
mod bulk;
mod layers;
mod saved;
mod tokens;
mod transformer;

pub use bulk::{NoCache, TextKey, VectorCache};
pub use layers::{Layer, Linear, Norm};
pub use saved::Encoder;
pub use tokens::{Tokeniser, TokeniserSettings};
pub use transformer::{Pooling, Transformer};
