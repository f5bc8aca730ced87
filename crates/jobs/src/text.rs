//! Summaries in words, for a terminal.

use labelprune_core::model::{Emitted, Summary, Traits};
use labelprune_core::rules::RuleKind;
use labelprune_core::rules::cut::Cut;
use labelprune_core::sources::SourceKind;
use labelprune_report::numbers::{count, interval, percent};
use std::fmt::{Formatter, Result};

/// Items are unlike the examples if one of their means is this many times the other's.
const UNLIKE: f64 = 1.5;

/// Users' text with its control characters spelled out, so that it cannot command the terminal.
pub(crate) fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_debug().to_string() } else { c.to_string() }).collect()
}

pub(crate) fn write_summary(out: &mut Formatter, summary: &Summary) -> Result {
    let sources: Vec<_> = summary.sources.iter().map(|source| source.name()).collect();
    let examples = count(summary.examples);
    let labels = count(summary.labels);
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
    let why = match summary.cut {
        Cut::Precision(wanted) => format!(", chosen for a precision of {wanted} with 95% confidence"),
        _ if summary.gamma_chosen => ", chosen for the best micro-F1".into(),
        _ => String::new(),
    };
    let judged = if summary.validated { "validation items" } else { "held-out examples" };
    writeln!(out, "\nOn {} {judged}, at gamma {gamma}{why}:\n", count(summary.held_out))?;
    writeln!(
        out,
        "  {:<14} {:>8}  {:<19} {:>9} {:>7} {:>12}",
        "", "gain", "95% interval", "precision", "recall", "labels/item"
    )?;
    for method in &summary.methods {
        let figures = method.figures;
        let precision = if figures.emitted_per_item > 0.0 { percent(figures.precision) } else { "-".into() };
        let gain = percent(figures.gain);
        let range = interval(figures.gain_interval);
        let recall = percent(figures.recall);
        writeln!(
            out,
            "  {:<14} {gain:>8}  {range:<19} {precision:>9} {recall:>7} {:>12.2}",
            method.name, figures.emitted_per_item
        )?;
    }
    writeln!(out, "\nThe last row is this model. Gain is the share of silence's loss that is saved.")?;
    if summary.rule == RuleKind::Calibrate {
        writeln!(out, "The baselines use the source `{}` alone; pruning is the paper's rule.", sources[0])?;
    }
    if summary.sources.contains(&SourceKind::Scores) {
        writeln!(
            out,
            "These figures hold only if the outside classifiers did not train on the examples that they scored."
        )?;
    }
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

/// Sets the items that were labelled beside those that the figures were measured on.
pub(crate) fn write_comparison(
    out: &mut Formatter,
    summary: &Summary,
    others: Traits,
    emitted: &Emitted,
) -> Result {
    let Some(own) = summary.methods.last().filter(|_| emitted.items > 0) else { return Ok(()) };
    writeln!(out, "\n  {:<16} {:>9} {:>9}", "per item", "examples", "others")?;
    let mut unlike = false;
    let mut compare = |name: &str, examples: Option<f64>, others: Option<f64>| {
        let (Some(examples), Some(others)) = (examples, others) else { return Ok(()) };
        unlike |= examples.max(others) > UNLIKE * examples.min(others);
        writeln!(out, "  {name:<16} {examples:>9.1} {others:>9.1}")
    };
    compare("edges", summary.traits.degree, others.degree)?;
    compare("bytes of text", summary.traits.length, others.length)?;
    let labels_per_item = emitted.labels as f64 / emitted.items as f64;
    compare("labels emitted", Some(own.figures.emitted_per_item), Some(labels_per_item))?;
    if unlike && !summary.validated {
        writeln!(
            out,
            "The others are unlike the examples, so the figures may not hold for them; give validation labels for such items."
        )?;
    }
    writeln!(out)
}
