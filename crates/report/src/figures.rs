//! The figures of `labelprune experiment`, as SVG.

use crate::chart::{Axis, BLUE, Chart, Figure, GREEN, GREY, ORANGE, PURPLE, Scale, Series, Stroke};
use labelprune_theory::experiment::{Labelling, Outcome};
use labelprune_theory::simulation::{EXPONENTS, Simulated};

fn ends(values: impl Iterator<Item = f64>) -> [f64; 2] {
    values.fold([f64::MAX, f64::MIN], |[low, high], value| [low.min(value), high.max(value)])
}

/// The paper's figure, with a panel for each labelling.
pub fn pruning(labellings: &[Labelling]) -> String {
    let panel = |labelling: &Labelling| {
        let line = |(method, (name, colour)): (usize, (&str, &'static str))| {
            Series::new(
                name,
                colour,
                Stroke::Solid,
                labelling.outcomes.iter().map(|outcome| [outcome.gamma, outcome.ratios()[method]]),
            )
        };
        let (rounds, parents) = (
            ["one round", "two rounds"][labelling.rounds - 1],
            if labelling.parents { " with parents" } else { "" },
        );
        let exponent = labelling.exponent.map_or(String::new(), |exponent| format!(", r = {exponent:.2}"));
        Chart {
            title: format!("{}: {rounds}{parents}{exponent}", labelling.name),
            x: Axis::new("gamma", Scale::Plain, ends(labelling.outcomes.iter().map(|outcome| outcome.gamma))),
            y: Axis::new("oracle's loss ÷ loss", Scale::Plain, [0.0, 1.0]),
            series: Outcome::METHODS
                .into_iter()
                .zip([ORANGE, PURPLE, GREEN, GREY])
                .enumerate()
                .map(line)
                .collect(),
        }
    };
    Figure(labellings.iter().map(panel).collect()).to_string()
}

/// The four simulations.
pub fn theory(runs: &[Simulated]) -> String {
    let line = |name: &str, colour, stroke, value: &dyn Fn(&Simulated) -> f64| {
        Series::new(name, colour, stroke, runs.iter().map(|run| [run.m as f64, value(run)]))
    };
    let few_and_many = |value: fn(&Simulated) -> [f64; 2]| {
        vec![
            line("k = 100", GREEN, Stroke::Solid, &|run| value(run)[0]),
            line("k = 2m", BLUE, Stroke::Solid, &|run| value(run)[1]),
        ]
    };
    let panel = |title: &str, name, value: &dyn Fn(&Simulated) -> f64, series| Chart {
        title: title.into(),
        x: Axis::new("examples, m", Scale::Log, ends(runs.iter().map(|run| run.m as f64))),
        y: Axis::new(name, Scale::Plain, [0.0, 1.15 * ends(runs.iter().map(value))[1]]),
        series,
    };
    let optimism = vec![
        line("simulated", BLUE, Stroke::Solid, &|run| run.optimism),
        line("theorem 1's bound", BLUE, Stroke::Dashed, &|run| run.least_optimism),
    ];
    let improvement =
        EXPONENTS.iter().zip([GREEN, BLUE, ORANGE, PURPLE]).enumerate().flat_map(|(index, (r, colour))| {
            [
                line(&format!("r = {r}"), colour, Stroke::Solid, &|run| run.improvement[index][0]),
                line("", colour, Stroke::Dashed, &|run| run.improvement[index][1]),
            ]
        });
    let improvement =
        improvement.chain([Series::new("theorem 3's bound", GREY, Stroke::Dashed, [])]).collect();
    let best = |run: &Simulated| ends(run.improvement.iter().map(|[mean, _]| *mean))[1];
    Figure(vec![
        panel(
            "(a) Estimates of single labels do not converge",
            "error in precision",
            &|run| run.estimation_error[1],
            few_and_many(|run| run.estimation_error),
        ),
        panel(
            "(b) The pruning set's loss stays too good",
            "true minus measured risk",
            &|run| run.optimism,
            optimism,
        ),
        panel(
            "(c) The true risk concentrates all the same",
            "standard deviation",
            &|run| run.spread[0].max(run.spread[1]),
            few_and_many(|run| run.spread),
        ),
        panel("(d) Pruning helps, even with k = 2m", "risk saved", &best, improvement),
    ])
    .to_string()
}
