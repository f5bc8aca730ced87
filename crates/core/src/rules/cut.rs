//! Where the emitted labels end.

use crate::Argument::Setting;
use crate::metrics::Curve;
use crate::{Error, Result, message};
use serde::{Deserialize, Serialize};

/// A way to choose how many labels an item gets.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cut {
    /// The labels worth emitting when a wrong one costs this and a missed one the rest of 1.
    Gamma(f64),
    /// As many labels as still give this precision, with 95% confidence.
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

/// The place on `curve` of the lowest gamma that keeps the promise of this precision.
///
/// Gamma is lowered from where enough is emitted to judge until the promise first fails. Testing in
/// a fixed order like that needs no correction for the number of gammas. A start that fails for want
/// of data is tried again, twice, with four times as much.
pub fn gamma_for_precision(curve: &Curve, wanted: f64) -> Result<usize> {
    let (points, enough) = (&curve.0, (10.0 / (1.0 - wanted)).max(50.0));
    let holds = |place: &usize| points[*place].1.least_precision() >= wanted;
    let starts =
        [1.0, 4.0, 16.0].map(|times| points.iter().rposition(|(_, tally)| tally.emitted() >= times * enough));
    let lowest = starts.into_iter().flatten().find_map(|start| (0..=start).rev().take_while(holds).last());
    lowest.ok_or_else(|| {
        let best = starts.into_iter().flatten().map(|start| points[start].1.least_precision()).max_by(f64::total_cmp);
        let judged = points.iter().filter(|(_, tally)| tally.emitted() >= 50.0);
        let best = best.or(judged.map(|(_, tally)| tally.least_precision()).max_by(f64::total_cmp));
        Error::Data(match best {
            Some(best) => format!("a precision of {wanted} cannot be promised; the best that can be had is about {:.2}", (best * 100.0).floor() / 100.0).into(),
            None => message![format!("a precision of {wanted} cannot be promised from so few held-out labels; give more examples, or use "), Setting("gamma")],
        })
    })
}
