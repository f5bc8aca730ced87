//! Summaries in words, for a terminal.

use crate::roles;
use labelprune_core::feedback::Decisions;
use labelprune_core::metrics::{Figures, LabelGroups};
use labelprune_core::model::{Emitted, Summary, Traits, TwinRecord};
use labelprune_core::rules::RuleKind;
use labelprune_core::rules::cut::Cut;
use labelprune_core::sources::SourceKind;
use labelprune_report::numbers::{count, interval, percent};
use labelprune_report::words::{headline, measured_items, setting_for_nine_in_ten, vocabulary_in_words};
use serde::Serialize;
use std::fmt::{Formatter, Result};

/// Items are unlike the examples if one of their means is this many times the other's.
const UNLIKE: f64 = 1.5;
/// Means over fewer items than this say nothing of what they are like.
const FEW_ITEMS: usize = 20;

/// Users' text with its control characters spelled out, so that it cannot command the terminal.
pub(crate) fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_debug().to_string() } else { c.to_string() }).collect()
}

/// A label for a terminal: its name if it has one, with its key.
pub(crate) fn titled(key: &str, name: Option<&str>) -> String {
    match name.filter(|&name| name != key) {
        Some(name) => printable(&format!("{name} <{key}>")),
        None => printable(key),
    }
}

fn write_groups(out: &mut Formatter, groups: &LabelGroups) -> Result {
    let groups = groups.described();
    if groups.is_empty() {
        return Ok(());
    }
    writeln!(
        out,
        "\n  {:<22} {:>8} {:>8} {:>9} {:>7} {:>7}",
        "labels", "true", "emitted", "precision", "recall", "gain"
    )?;
    for (name, band) in groups {
        let truths = count(band.truths as usize);
        let emitted = count(band.predicted as usize);
        let precision = if band.predicted > 0 { percent(band.precision) } else { "-".into() };
        let recall = percent(band.recall);
        writeln!(
            out,
            "  {name:<22} {truths:>8} {emitted:>8} {precision:>9} {recall:>7} {:>7}",
            percent(band.gain)
        )?;
    }
    Ok(())
}

fn write_methods(out: &mut Formatter, summary: &Summary) -> Result {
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
        match summary.baseline_source {
            Some(source) => write!(out, "The baselines use the source `{}` alone", source.name())?,
            None => write!(out, "The baselines use the mean score of all sources")?,
        }
        writeln!(out, "; pruning is the paper's rule.")?;
    }
    Ok(())
}

fn in_brief(figures: Figures) -> String {
    format!(
        "gain {}, precision {}, recall {}",
        percent(figures.gain),
        percent(figures.precision),
        percent(figures.recall)
    )
}

fn write_twins(out: &mut Formatter, twins: TwinRecord, with_twins: Option<Figures>) -> Result {
    let share_of_others = twins.share_of_others.filter(|&share| share > 0.0 || twins.examples > 0);
    if twins.examples == 0 && share_of_others.is_none() {
        return Ok(());
    }
    write!(out, "{} examples have a twin, another with nearly the same inputs", count(twins.examples))?;
    if let Some(share) = share_of_others {
        write!(out, ", and so do {} of the other items", percent(share))?;
    }
    writeln!(out, ".")?;
    if let Some(figures) = with_twins {
        writeln!(out, "For held-out examples with a twin: {}.", in_brief(figures))?;
    }
    Ok(())
}

/// Says what the figures hold for.
fn write_conditions(out: &mut Formatter, summary: &Summary) -> Result {
    if let Some(figures) = summary.without_parents {
        writeln!(
            out,
            "These figures count the labels' parents as true. By the labels as given: {}.",
            in_brief(figures)
        )?;
    }
    if let Some(twins) = summary.twins {
        write_twins(out, twins, summary.with_twins)?;
    }
    if summary.crowded > 0 {
        writeln!(
            out,
            "Examples that have too many labels to count in the figures: {}.",
            count(summary.crowded)
        )?;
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
    Ok(())
}

pub(crate) fn write_feedback(out: &mut Formatter, decisions: Option<Decisions>) -> Result {
    let Some(Decisions { accepted, rejected, undecided, accepted_share }) = decisions else { return Ok(()) };
    let Some(share) = accepted_share else { return writeln!(out, "The feedback holds no decision.") };
    write!(
        out,
        "Reviewers accepted {} of {} suggestions ({})",
        count(accepted),
        count(accepted + rejected),
        percent(share)
    )?;
    writeln!(out, ", and left {} undecided.", count(undecided))
}

pub(crate) fn write_summary(out: &mut Formatter, summary: &Summary) -> Result {
    writeln!(out, "{}.", headline(summary))?;
    if let Some(advice) = setting_for_nine_in_ten(summary) {
        writeln!(out, "{advice}")?;
    }
    writeln!(out)?;
    if let Some(roles) = &summary.columns {
        roles::write(out, roles)?;
    }
    let sources: Vec<_> = summary.sources.iter().map(|source| source.name()).collect();
    let examples = count(summary.examples);
    let labels = count(summary.labels);
    writeln!(
        out,
        "Learned from {examples} examples with {labels} labels. Rule: {}. Sources: {}.",
        summary.rule.name(),
        sources.join(", ")
    )?;
    if !summary.skipped_sources.is_empty() {
        let skipped: Vec<_> = summary.skipped_sources.iter().map(|source| source.name()).collect();
        writeln!(
            out,
            "These added nothing on held-out examples, and were left out: {}.",
            skipped.join(", ")
        )?;
    }
    write_feedback(out, summary.feedback)?;
    if let Some(encoder) = &summary.encoder {
        writeln!(
            out,
            "The encoder {} reads the first {} tokens of each text.",
            printable(&encoder.name),
            encoder.tokens
        )?;
    }
    for sentence in summary.vocabulary.iter().flat_map(vocabulary_in_words) {
        writeln!(out, "{}", printable(&sentence))?;
    }
    if summary.dropped > 0 {
        writeln!(out, "{} labels are on the list to drop.", count(summary.dropped))?;
    }
    if let Cut::Top(top) = summary.cut {
        writeln!(out, "Each item gets its best {} labels.", count(top))?;
    }
    let Some(gamma) = summary.gamma else { return Ok(()) };
    let why = match summary.cut {
        Cut::Precision(wanted) => format!(", chosen for a precision of {wanted}"),
        _ if summary.gamma_chosen => ", chosen for the best micro-F1".into(),
        _ => String::new(),
    };
    let judged = summary.measured.map_or("", measured_items);
    writeln!(out, "\nOn {} {judged}, at gamma {gamma}{why}:\n", count(summary.held_out))?;
    write_methods(out, summary)?;
    write_conditions(out, summary)?;
    if !matches!(summary.cut, Cut::Top(_)) {
        writeln!(out, "{} labels are pruned.", count(summary.pruned))?;
    }
    if let Some(vocabulary) = &summary.vocabulary {
        write_groups(out, &vocabulary.results)?;
    }
    Ok(())
}

pub(crate) fn write_emitted(out: &mut Formatter, emitted: &Emitted) -> Result {
    write!(
        out,
        "Gave {} labels to {} of {} items",
        count(emitted.labels),
        count(emitted.labelled),
        count(emitted.items)
    )?;
    if let Some(gamma) = emitted.gamma {
        write!(out, ", at gamma {gamma}")?;
    }
    writeln!(out, ".")?;
    if let Some(precision) = emitted.expected_precision.precision() {
        writeln!(out, "Expect {} of them to be right: that is their mean probability.", percent(precision))?;
    }
    if emitted.to_review > 0 {
        writeln!(out, "{} more, just under the cut, are marked for review.", count(emitted.to_review))?;
    }
    if emitted.blank > 0 {
        writeln!(
            out,
            "{} items got none because nothing in their inputs is known to the model.",
            count(emitted.blank)
        )?;
    }
    if emitted.shortened > 0 {
        writeln!(
            out,
            "{} texts are far longer than the examples', so only their openings were read.",
            count(emitted.shortened)
        )?;
    }
    Ok(())
}

/// What a group of items is like, and what it gets at one cut.
#[derive(Clone, Copy, Serialize)]
pub struct Group {
    /// Its inputs.
    #[serde(flatten)]
    pub traits: Traits,
    /// The labels emitted for an item, if that is known.
    pub emitted_per_item: Option<f64>,
}

impl Group {
    pub(crate) fn labelled(traits: Traits, emitted: &Emitted) -> Self {
        Self {
            traits,
            emitted_per_item: (emitted.items > 0).then(|| emitted.labels as f64 / emitted.items as f64),
        }
    }
}

/// Sets the items that were labelled beside those that the model was measured on.
pub(crate) fn write_comparison(
    out: &mut Formatter,
    examples: Group,
    others: Group,
    emitted: &Emitted,
) -> Result {
    if emitted.items == 0 {
        return Ok(());
    }
    writeln!(out, "\n  {:<16} {:>9} {:>9}", "per item", "examples", "others")?;
    let mut unlike = false;
    let mut compare = |name: &str, examples: Option<f64>, others: Option<f64>| {
        let Some(examples) = examples else { return Ok(()) };
        let others = others.unwrap_or(0.0);
        unlike |= examples.max(others) > UNLIKE * examples.min(others);
        writeln!(out, "  {name:<16} {examples:>9.1} {others:>9.1}")
    };
    compare("edges", examples.traits.degree, others.traits.degree)?;
    compare("bytes of text", examples.traits.length, others.traits.length)?;
    compare("labels emitted", examples.emitted_per_item, others.emitted_per_item)?;
    if unlike && emitted.items >= FEW_ITEMS {
        writeln!(
            out,
            "The others are unlike the examples, so figures that were measured on those may not hold for them."
        )?;
    }
    Ok(())
}
