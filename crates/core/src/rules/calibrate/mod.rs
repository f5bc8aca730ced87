//! Turns all evidence into a probability for each (item, label).
//!
//! The log-odds are the sum of three terms: those of the sources' mean strength, a network's
//! correction, and an offset for the label, which catches labels such as "1452 births" that look
//! good and are not. One network is fitted on each half of the held-out items. Each is judged on the
//! other half, and the model uses the mean of both. Last, a blend weighs the terms, and a gate bounds the result.

mod blend;
mod calibration;
mod case;
mod gate;
mod network;
mod odds;
mod offsets;
mod training;

pub use calibration::{Calibration, Crossed};
pub use case::{Case, Cases, Variant};
pub use gate::Gate;
pub use odds::Scratch;
