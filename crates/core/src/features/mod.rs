//! Turns an item's inputs into the model's own ids.

mod binding;
mod embedder;
mod featuriser;
mod graph_words;
mod item;
mod reading;
mod vectoriser;
mod weighting;

pub use binding::{Binding, Question};
pub use embedder::{Centring, Embedder, Parts, dense_length};
pub use featuriser::{Featuriser, Needs};
pub(crate) use graph_words::read_name;
pub use graph_words::{GraphWords, label_wording};
pub use item::{Item, Zone};
pub use vectoriser::{Origin, Vectoriser};
pub(crate) use weighting::{idf, normalise};
