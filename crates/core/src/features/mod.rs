//! Turns an item's inputs into the model's own ids.

mod binding;
mod featuriser;
mod item;
mod vectoriser;
mod weighting;

pub use binding::{Binding, Question};
pub use featuriser::{Featuriser, Needs};
pub use item::Item;
pub use vectoriser::{Origin, Vectoriser};
pub(crate) use weighting::{idf, normalise};
