//! The report's plots.

use crate::chart::{Axis, BLUE, Chart, GREEN, GREY, ORANGE, PURPLE, Scale, Series, Stroke};
use labelprune_core::metrics::{Figures, Tally};
use labelprune_core::model::{Curves, Reliability};
use labelprune_theory::PowerLaw;

/// The colours of the methods, in the order of [`Curves::tallies`].
const COLOURS: [&str; 5] = [GREY, PURPLE, GREEN, ORANGE, BLUE];
const INK: &str = "currentColor";

fn lowest_gamma(curves: &Curves) -> f64 {
    curves.gammas().next().unwrap_or_default()
}

/// Each method's name and colour, and its point at each gamma that has one.
fn methods(curves: &Curves, point: impl Fn(f64, &Tally) -> Option<[f64; 2]>) -> impl Iterator<Item = Series> {
    curves.tallies(lowest_gamma(curves)).into_iter().zip(COLOURS).enumerate().map(
        move |(method, ((name, _), colour))| {
            let points =
                curves.gammas().filter_map(|gamma| point(gamma, &curves.tallies(gamma).get(method)?.1));
            let mut points: Vec<_> = points.collect();
            points.dedup();
            Series::new(name, colour, Stroke::Solid, points)
        },
    )
}

pub fn gain(curves: &Curves, own: &Figures) -> Chart {
    let lowest = lowest_gamma(curves);
    let best = curves.tallies(lowest).iter().map(|(_, tally)| tally.gain(lowest)).fold(0.01, f64::max);
    let chosen = Series::new("this setting", INK, Stroke::Rings, [[own.gamma, own.gain]]);
    Chart {
        title: "Gain by the cost of a wrong label".into(),
        x: Axis::new("gamma", Scale::Plain, [0.0, 1.0]),
        y: Axis::new("gain", Scale::Percent, [(-0.25 * best).min(1.1 * own.gain), 1.05 * best]),
        series: methods(curves, |gamma, tally| Some([gamma, tally.gain(gamma)])).chain([chosen]).collect(),
    }
}

pub fn precision(curves: &Curves, own: &Figures) -> Chart {
    let most = curves
        .tallies(lowest_gamma(curves))
        .iter()
        .map(|(_, tally)| tally.recall())
        .fold(own.recall, f64::max);
    // A precision from a handful of labels would be noise.
    let point = |_, tally: &Tally| (tally.emitted() >= 30.0).then(|| [tally.recall(), tally.precision()]);
    let chosen = Series::new("this setting", INK, Stroke::Rings, [[own.recall, own.precision]]);
    Chart {
        title: "Precision against recall".into(),
        x: Axis::new("recall", Scale::Percent, [0.0, (1.05 * most).min(1.0)]),
        y: Axis::new("precision", Scale::Percent, [0.0, 1.0]),
        series: methods(curves, point).skip(1).chain([chosen]).collect(),
    }
}

pub fn reliability(tenths: &[Reliability]) -> Chart {
    let points = tenths.iter().map(|tenth| [tenth.stated, tenth.real]);
    Chart {
        title: "Stated against real precision".into(),
        x: Axis::new("stated probability", Scale::Percent, [0.0, 1.0]),
        y: Axis::new("share that was right", Scale::Percent, [0.0, 1.0]),
        series: vec![
            Series::new("perfect", GREY, Stroke::Dashed, [[0.0; 2], [1.0; 2]]),
            Series::new("calibrated", BLUE, Stroke::Dots, points),
        ],
    }
}

pub fn frequency(law: &PowerLaw) -> Chart {
    let (last, most) =
        law.points.iter().fold((1.0, 1.0), |(_, most), &[rank, count]| (rank, count.max(most)));
    let fitted = [1.0, last].map(|rank: f64| [rank, law.scale * rank.powf(-law.exponent)]);
    Chart {
        title: "How often each label is proposed".into(),
        x: Axis::new("rank of the label", Scale::Log, [1.0, last]),
        y: Axis::new("times proposed", Scale::Log, [0.8, 2.0 * most]),
        series: vec![
            Series::new("labels", BLUE, Stroke::Dots, law.points.iter().copied()),
            Series::new(format!("r = {:.2}", law.exponent), ORANGE, Stroke::Dashed, fitted),
        ],
    }
}
