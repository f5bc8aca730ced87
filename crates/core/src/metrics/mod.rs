//! Measures of predictions against the truth. Intervals treat items, not pairs, as independent.

mod bands;
mod changes;
mod counts;
mod curve;
mod evaluation;
mod judged;
mod ranking;
mod reliability;
mod tally;

pub use bands::{Band, BandCounts, LabelGroups};
pub use changes::PairCounts;
pub use counts::Counts;
pub use curve::{Curve, Point};
pub use evaluation::{Difference, Evaluation, evaluate};
pub use judged::{Judged, Judgement};
pub use ranking::{Propensity, Ranking};
pub use reliability::Reliability;
pub use tally::{Figures, Tally, share};
