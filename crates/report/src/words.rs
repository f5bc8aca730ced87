//! Plain sentences that the report and the terminal share.

use crate::numbers::{count, whole_percent};
use labelprune_core::labels::Naming;
use labelprune_core::model::{Measured, NINE_IN_TEN, Summary, VocabularySummary};
use labelprune_core::rules::cut::Cut;

/// How good a model is, in one sentence without its full stop.
pub fn headline(summary: &Summary) -> String {
    match summary.methods.last().map(|method| method.figures) {
        None => "No example was held out, so there is no figure for quality".into(),
        Some(own) if own.emitted_per_item == 0.0 => "No label is worth giving at this setting".into(),
        Some(own) => format!(
            "Of the labels that this model gives, {} are right. It finds {} of the true ones",
            whole_percent(own.precision),
            whole_percent(own.recall)
        ),
    }
}

/// How to get surer labels, unless they are sure already or the rule promises no precision.
pub fn setting_for_nine_in_ten(summary: &Summary) -> Option<String> {
    let own = summary.methods.last()?.figures.precision;
    let high = summary.high_precision.filter(|&high| high > own)?;
    Some(if high >= NINE_IN_TEN {
        format!("For 9 right in 10, ask for a precision of {high}. You then get fewer labels.")
    } else {
        format!("The highest precision that you can ask for is {high}. You then get fewer labels.")
    })
}

/// The command's flag for a cut.
pub(crate) fn flag(cut: Cut) -> String {
    match cut {
        Cut::Gamma(gamma) => format!("--gamma {gamma}"),
        Cut::Precision(precision) => format!("--precision {precision}"),
        Cut::Top(top) => format!("--top {top}"),
    }
}

/// A label's name, or its key if there is no vocabulary.
pub(crate) fn name_of<'a>(label: u32, naming: &'a Naming) -> &'a str {
    let key = naming.labels().keys.get(label as usize);
    naming.name(label, key).unwrap_or(key)
}

/// The opening of a text, so that no name can fill a page.
pub(crate) fn opening(text: &str, characters: usize) -> String {
    text.char_indices().nth(characters).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}

/// A name, as far as a table's cell should show it.
pub(crate) fn short(name: &str) -> String {
    /// Longer than any real heading or category.
    const CHARACTERS: usize = 300;
    opening(name, CHARACTERS)
}

/// The items that a model's figures were measured on, in words.
pub fn measured_items(measured: Measured) -> &'static str {
    match measured {
        Measured::HeldOut => "held-out examples",
        Measured::WithoutTwins => "held-out examples that have no twin",
        Measured::LikeOthers => "held-out examples that are as hard as the other items",
        Measured::Validation => "validation items",
    }
}

/// How a vocabulary and the examples' labels meet, in sentences.
pub fn vocabulary_in_words(vocabulary: &VocabularySummary) -> Vec<String> {
    let mut sentences = vec![format!(
        "The vocabulary has {} labels, of which {} have no example. It lacks {} of the examples' labels.",
        count(vocabulary.labels),
        count(vocabulary.without_examples),
        count(vocabulary.unlisted)
    )];
    if vocabulary.deprecated > 0 {
        sentences.push(format!(
            "{} more are deprecated and never emitted; the examples of {} went to their replacements.",
            count(vocabulary.deprecated),
            count(vocabulary.replaced)
        ));
    }
    if let Some(language) = vocabulary.language.as_ref().filter(|_| vocabulary.languages.len() > 1) {
        sentences.push(format!(
            "Names are shown in {language}, of the languages {}.",
            vocabulary.languages.join(", ")
        ));
    }
    sentences
}
