//! A line chart as SVG, small enough to read on a phone.

use crate::numbers::count;
use askama::Template;

/// The plot's left and right, and its bottom and top, in a picture of 440 by 350.
const ACROSS: [f64; 2] = [58.0, 422.0];
const UP: [f64; 2] = [270.0, 34.0];

/// Colours that stay apart for the colour-blind, on white and on black.
pub const BLUE: &str = "#2277dd";
pub const ORANGE: &str = "#d9660b";
pub const GREEN: &str = "#0a9572";
pub const PURPLE: &str = "#a855a0";
pub const GREY: &str = "#7b8491";

#[derive(Clone, Copy, PartialEq)]
pub enum Scale {
    Plain,
    Percent,
    Log,
}

#[derive(Clone, Copy)]
pub struct Axis {
    pub name: &'static str,
    pub scale: Scale,
    pub range: [f64; 2],
}

impl Axis {
    pub fn new(name: &'static str, scale: Scale, range: [f64; 2]) -> Self {
        Self { name, scale, range: [range[0], if range[1] > range[0] { range[1] } else { range[0] + 1.0 }] }
    }

    fn place(&self, value: f64, [from, to]: [f64; 2]) -> f64 {
        let [value, low, high] =
            [value, self.range[0], self.range[1]].map(|x| if self.scale == Scale::Log { x.ln() } else { x });
        (10.0 * (from + (to - from) * (value - low) / (high - low))).round() / 10.0
    }

    /// Round values within the range, each with its place and its text.
    fn ticks(&self, ends: [f64; 2]) -> Vec<(f64, String)> {
        let [low, high] = self.range;
        let values: Vec<f64> = if self.scale == Scale::Log {
            (low.log10().ceil() as i32..=high.log10().floor() as i32).map(|power| 10f64.powi(power)).collect()
        } else {
            let unit = 10f64.powf(((high - low) / 6.0).log10().floor());
            let step = unit
                * [1.0, 2.0, 5.0]
                    .into_iter()
                    .find(|times| (high - low) / (unit * times) < 6.5)
                    .unwrap_or(10.0);
            ((low / step - 1e-9).ceil() as i64..=(high / step + 1e-9).floor() as i64)
                .map(|n| n as f64 * step)
                .collect()
        };
        let text = |value: f64| match self.scale {
            Scale::Percent => format!("{}%", (value * 100.0) as f32),
            _ if value >= 1e5 => format!("{value:e}"),
            _ if value >= 1.0 => count(value as usize),
            _ => (value as f32).to_string(),
        };
        values.into_iter().map(|value| (self.place(value, ends), text(value))).collect()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stroke {
    Solid,
    Dashed,
    Dots,
    /// A ring around each point.
    Rings,
}

pub struct Series {
    /// Its name in the legend; if empty, it is left out there.
    name: String,
    colour: &'static str,
    stroke: Stroke,
    points: Vec<[f64; 2]>,
}

impl Series {
    pub fn new(
        name: impl Into<String>,
        colour: &'static str,
        stroke: Stroke,
        points: impl IntoIterator<Item = [f64; 2]>,
    ) -> Self {
        let points: Vec<_> = points.into_iter().collect();
        // A line needs two points to be seen.
        let stroke = if points.len() == 1 && stroke != Stroke::Rings { Stroke::Dots } else { stroke };
        Self { name: name.into(), colour, stroke, points }
    }
}

#[derive(Template)]
#[template(path = "chart.svg")]
pub struct Chart {
    pub title: String,
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
}

impl Chart {
    fn placed(&self, series: &Series) -> Vec<(f64, f64)> {
        let places = series.points.iter().map(|&[x, y]| (self.x.place(x, ACROSS), self.y.place(y, UP)));
        places.filter(|(x, y)| x.is_finite() && y.is_finite()).collect()
    }

    /// The named series, each with its place in the legend.
    fn legend(&self) -> impl Iterator<Item = (&Series, usize, usize)> {
        let named = self.series.iter().filter(|series| !series.name.is_empty());
        named.zip(0..).map(|(series, index)| (series, 30 + index % 3 * 138, 324 + index / 3 * 18))
    }
}

/// Charts in two columns, as one picture.
#[derive(Template)]
#[template(path = "figure.svg")]
pub struct Figure(pub Vec<Chart>);
