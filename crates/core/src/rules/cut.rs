//! Where the emitted labels end.

use crate::Argument::Setting;
use crate::metrics::{Curve, Point};
use crate::{Error, Result, message};
use serde::{Deserialize, Serialize};

/// The lowest gamma that is tried.
pub const LOWEST_GAMMA: f64 = 0.01;
/// The fewest labels that a precision is judged on.
const FEWEST_LABELS: f64 = 50.0;
/// There must also be enough for this many to be wrong at the wanted precision.
const FEWEST_WRONG: f64 = 10.0;
/// A start that fails for want of data is tried again with this many times the labels.
const RESTARTS: [f64; 3] = [1.0, 4.0, 16.0];

/// A way to choose how many labels an item gets.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cut {
    /// The labels worth emitting when a wrong one costs this and a missed one the rest of 1.
    Gamma(f64),
    /// As many labels as still give this precision, on held-out examples and on the items in hand.
    Precision(f64),
    /// This many labels, however unlikely.
    Top(usize),
}

impl Cut {
    /// The cut that is given, if any.
    pub fn one_of(gamma: Option<f64>, precision: Option<f64>, top: Option<usize>) -> Result<Option<Self>> {
        let mut given = [gamma.map(Self::Gamma), precision.map(Self::Precision), top.map(Self::Top)]
            .into_iter()
            .flatten();
        match (given.next(), given.next()) {
            (cut, None) => Ok(cut),
            _ => Err(Error::Settings(message![
                "give only one of ",
                Setting("gamma"),
                ", ",
                Setting("precision"),
                " and ",
                Setting("top")
            ])),
        }
    }
}

/// Checks that gamma lies strictly between 0 and 1.
pub fn check_gamma(gamma: f64) -> Result<f64> {
    let valid = gamma > 0.0 && gamma < 1.0;
    valid.then_some(gamma).ok_or_else(|| {
        Error::Settings(message![Setting("gamma"), format!(" must lie between 0 and 1, not {gamma}")])
    })
}

/// The gammas that are tried, in rising order: the hundredths, and `also`.
pub fn grid(also: Option<f64>) -> Vec<f64> {
    let mut grid: Vec<f64> = (1..100).map(|step| f64::from(step) / 100.0).chain(also).collect();
    grid.sort_by(f64::total_cmp);
    grid.dedup();
    grid
}

/// The lowest gamma on `curve` that keeps the promise of this precision.
///
/// Gamma is lowered from where enough is emitted to judge until the promise first fails. Testing in
/// a fixed order like that needs no correction for the number of gammas.
pub fn gamma_for_precision(curve: &Curve, wanted: f64) -> Result<f64> {
    let enough = (FEWEST_WRONG / (1.0 - wanted)).max(FEWEST_LABELS);
    let holds = |point: &&Point| point.tally.least_precision() >= wanted;
    for times in RESTARTS {
        let from_start = curve.points.iter().rev().skip_while(|point| point.tally.emitted() < times * enough);
        if let Some(lowest) = from_start.take_while(holds).last() {
            return Ok(lowest.cut);
        }
    }
    let judged = curve.points.iter().filter(|point| point.tally.emitted() >= FEWEST_LABELS);
    let best = judged.map(|point| point.tally.least_precision()).max_by(f64::total_cmp);
    let refusal = format!("a precision of {wanted} cannot be promised");
    Err(Error::Data(match best {
        Some(best) => message![
            refusal,
            format!("; the best that can be had is about {:.2}", (best * 100.0).floor() / 100.0)
        ],
        None => {
            message![refusal, " from so few held-out labels; give more examples, or use ", Setting("gamma")]
        }
    }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::metrics::Tally;

    /// A curve from the right and wrong labels, one an item, that each gamma adds to the next higher's.
    fn curve(added: &[(f64, usize, usize)]) -> Curve {
        let mut tally = Tally::default();
        let mut points = Vec::new();
        for &(cut, right, wrong) in added.iter().rev() {
            for item in 0..right + wrong {
                tally.add(&if item < right {
                    Tally::of_item(1.0, 0.0, 1.0)
                } else {
                    Tally::of_item(0.0, 1.0, 1.0)
                });
            }
            points.insert(0, Point { cut, tally });
        }
        points.into_iter().collect()
    }

    #[test]
    fn gamma_is_lowered_while_the_precision_is_sure() {
        // The precisions are 0.6, 0.8, 0.85 and 0.9; at 0.8 itself there is no confidence to spare.
        let curve = curve(&[(0.2, 0, 1000), (0.4, 700, 300), (0.6, 800, 200), (0.8, 900, 100)]);
        let gammas = [0.5, 0.78, 0.8, 0.87].map(|wanted| gamma_for_precision(&curve, wanted).unwrap());
        assert_eq!(gammas, [0.2, 0.4, 0.6, 0.8]);
        assert!(gamma_for_precision(&curve, 0.9).unwrap_err().to_string().ends_with("about 0.88"));
    }

    #[test]
    fn a_start_that_is_too_thin_is_tried_again_and_a_handful_promises_nothing() {
        let thin_start = curve(&[(0.3, 0, 500), (0.5, 450, 50), (0.9, 42, 8)]);
        assert_eq!(gamma_for_precision(&thin_start, 0.8).unwrap(), 0.5);
        assert!(
            gamma_for_precision(&curve(&[(0.5, 20, 0)]), 0.5).unwrap_err().to_string().contains("so few")
        );
    }
}
