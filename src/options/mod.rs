//! The groups of flags that several commands share.

mod files;
mod settings;

pub(crate) use files::paths;
pub use files::{Inputs, Known};
pub(crate) use settings::gamma;
pub use settings::{Cutting, Fit, Travel, Trimming, rule, source};
