//! Summaries in words, for a terminal.

use labelprune_core::model::{Emitted, Summary};
use labelprune_core::rules::cut::Cut;
use std::fmt::{Formatter, Result};

pub(crate) fn count(number: usize) -> String {
    indicatif::HumanCount(number as u64).to_string()
}

pub(crate) fn percent(fraction: f64) -> String {
    format!("{:.1}%", 100.0 * fraction + 0.0)
}

pub(crate) fn interval([low, high]: [f64; 2]) -> String {
    format!("{} to {}", percent(low), percent(high))
}

/// Users' text with its control characters spelled out, so that it cannot command the terminal.
pub(crate) fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_debug().to_string() } else { c.to_string() }).collect()
}

pub(crate) fn write_summary(out: &mut Formatter, summary: &Summary) -> Result {
    let sources: Vec<_> = summary.sources.iter().map(|source| source.name()).collect();
    let (examples, labels) = (count(summary.examples), count(summary.labels));
    writeln!(
        out,
        "Learned from {examples} examples with {labels} labels. Rule: {}. Sources: {}.",
        summary.rule.name(),
        sources.join(", ")
    )?;
    if let Cut::Top(top) = summary.cut {
        writeln!(out, "Each item gets its best {} labels.", count(top))?;
    }
    let Some(gamma) = summary.gamma else {
        return writeln!(out, "No example was held out, so there is no figure for quality.");
    };
    let why = if summary.gamma_chosen { ", chosen for the best micro-F1" } else { "" };
    writeln!(out, "\nOn {} held-out examples, at gamma {gamma}{why}:\n", count(summary.held_out))?;
    writeln!(
        out,
        "  {:<14} {:>8}  {:<19} {:>9} {:>7} {:>12}",
        "", "gain", "95% interval", "precision", "recall", "labels/item"
    )?;
    for method in &summary.methods {
        let figures = method.figures;
        let precision = if figures.emitted_per_item > 0.0 { percent(figures.precision) } else { "-".into() };
        let (gain, range, recall) =
            (percent(figures.gain), interval(figures.gain_interval), percent(figures.recall));
        writeln!(
            out,
            "  {:<14} {gain:>8}  {range:<19} {precision:>9} {recall:>7} {:>12.2}",
            method.name, figures.emitted_per_item
        )?;
    }
    writeln!(out, "\nThe last row is this model. Gain is the share of silence's loss that is saved.")?;
    if summary.gain.is_some_and(|gain| gain < 0.0) {
        writeln!(out, "Its gain is below 0: at this gamma, emitting nothing would have been better.")?;
    }
    if !matches!(summary.cut, Cut::Top(_)) {
        writeln!(out, "{} labels are pruned.", count(summary.pruned))?;
    }
    Ok(())
}

pub(crate) fn write_emitted(out: &mut Formatter, emitted: &Emitted) -> Result {
    writeln!(
        out,
        "Gave {} labels to {} of {} items.",
        count(emitted.labels),
        count(emitted.labelled),
        count(emitted.items)
    )?;
    if emitted.blank > 0 {
        writeln!(
            out,
            "{} items got none because nothing in their inputs is known to the model.",
            count(emitted.blank)
        )?;
    }
    Ok(())
}
