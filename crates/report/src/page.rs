//! Gathers what `report.html` shows. Its size is bounded whatever the size of the data.

use crate::chart::Chart;
use crate::numbers::{count, interval, percent};
use crate::plots;
use askama::Template;
use labelprune_core::Result;
use labelprune_core::items::{Examples, Items};
use labelprune_core::labels::Naming;
use labelprune_core::metrics::{Band, Counts, Figures};
use labelprune_core::model::{
    Emitted, Implication, Measured, Model, Summary, Verdict, Verdicts, VocabularySummary,
};
use labelprune_core::rules::cut::Cut;
use labelprune_core::sources::SourceKind;
use labelprune_core::sparse::Entry;
use labelprune_theory::{Bound, PowerLaw};
use std::collections::HashMap;

/// Labels listed from each end of the verdicts.
const LISTED: usize = 400;
const EXAMPLES: usize = 3;
const SAMPLE: usize = 12;
/// The most labels shown for an item, and the most characters of a name or a text.
const SHOWN: usize = 10;
const CHARACTERS: usize = 80;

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

/// A label's name, or its key if there is no vocabulary.
fn title(naming: &Naming, key: &str) -> String {
    short(naming.name_of_key(key).unwrap_or(key))
}

fn short(text: &str) -> String {
    text.char_indices().nth(CHARACTERS).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}

/// An item's name or, where that is only a number, the start of its text.
fn telling_name(items: &Items, item: usize) -> String {
    let (name, text) = (items.names.get(item), items.texts.as_ref().map_or("", |texts| texts.get(item)));
    short(if name.bytes().all(|byte| byte.is_ascii_digit()) && !text.is_empty() { text } else { name })
}

struct LabelRow {
    name: String,
    /// Its key, unless that is its name.
    key: Option<String>,
    examples: u32,
    before: Counts,
    after: Counts,
    harm: f64,
    verdict: Verdict,
    items: Vec<String>,
}

struct SampledItem {
    name: String,
    text: String,
    labels: Vec<(String, f32)>,
}

/// The numbers of the paper's theory.
struct Theory {
    law: PowerLaw,
    m: usize,
    k: usize,
    s: usize,
    bound: Bound,
}

/// The report: one page that needs no other file. Its text is its `Display`.
#[derive(Template)]
#[template(path = "report.html")]
pub struct Report {
    summary: Summary,
    emitted: Option<Emitted>,
    /// The model's own figures, unless no example was held out.
    own: Option<Figures>,
    charts: Vec<Chart>,
    /// The most harmful labels, and the most useful.
    labels: [Vec<LabelRow>; 2],
    substitutions: Vec<Implication>,
    sample: Vec<SampledItem>,
    theory: Option<Theory>,
}

fn label_rows(
    verdicts: &Verdicts,
    naming: &Naming,
    items: &Items,
    examples: &Examples,
) -> [Vec<LabelRow>; 2] {
    let order = verdicts.by_harm();
    let is_kept = |label: u32| verdicts.verdicts[label as usize] == Verdict::Keep;
    let harmful: Vec<u32> = order
        .iter()
        .copied()
        .filter(|&label| verdicts.own_harm(label) > 0.0 || !is_kept(label))
        .take(LISTED)
        .collect();
    let useful: Vec<u32> =
        order.iter().copied().rev().take(LISTED).filter(|&label| verdicts.own_harm(label) < 0.0).collect();
    let (mut wanted, mut found) = (vec![0; verdicts.labels.len()], HashMap::<u32, Vec<String>>::new());
    harmful.iter().chain(&useful).for_each(|&label| wanted[label as usize] = EXAMPLES as u8);
    for (item, labels) in examples.truth.labels.rows().enumerate() {
        for label in labels {
            if wanted[label.index()] > 0 {
                wanted[label.index()] -= 1;
                found.entry(label.id).or_default().push(telling_name(items, item));
            }
        }
    }
    let mut row = |label: u32| {
        let index = label as usize;
        let kept = if is_kept(label) { verdicts.counts[index] } else { Counts::default() };
        let key = verdicts.labels.get(index);
        let name = naming.name(label, key).unwrap_or(key);
        LabelRow {
            name: short(name),
            key: (name != key).then(|| short(key)),
            examples: verdicts.examples[index],
            before: verdicts.counts[index],
            after: verdicts.after.as_ref().map_or(kept, |after| after[index]),
            harm: verdicts.own_harm(label),
            verdict: verdicts.verdicts[index],
            items: found.remove(&label).unwrap_or_default(),
        }
    };
    [harmful, useful].map(|labels| labels.into_iter().map(&mut row).collect())
}

/// Evenly spaced items that are no examples, whether they get labels or not.
fn sample(model: &Model, items: &Items, examples: usize, cut: Option<Cut>) -> Result<Vec<SampledItem>> {
    let binding = model.bind(items)?;
    let naming = &Naming::own(model.labels());
    let step = (items.len() - examples).div_ceil(SAMPLE).max(1);
    let rows: Vec<u32> = (examples as u32..items.len() as u32).step_by(step).collect();
    let labelled = model.labeller().label(&binding, &rows, &model.select(cut, &[])?);
    let item = |(&row, labels): (&u32, &[Entry])| SampledItem {
        name: short(items.names.get(row as usize)),
        text: short(items.text(row as usize)),
        labels: labels
            .iter()
            .take(SHOWN)
            .map(|label| (title(naming, binding.key(label.id)), label.value))
            .collect(),
    };
    Ok(rows.iter().zip(labelled.labels.iter()).map(item).collect())
}

impl Report {
    /// The report on a model, the data that it was fitted on, and what the other items got.
    pub fn new(model: &Model, items: &Items, examples: &Examples, emitted: Option<Emitted>) -> Result<Self> {
        let (summary, verdicts) = (model.summary(), model.verdicts());
        let own = summary.methods.last().map(|method| method.figures);
        let curves = model.curves().zip(own.as_ref()).into_iter();
        let mut charts: Vec<_> = curves
            .flat_map(|(curves, own)| [plots::gain(curves, own), plots::precision(curves, own)])
            .collect();
        charts.extend((!summary.reliability.is_empty()).then(|| plots::reliability(&summary.reliability)));
        let theory = PowerLaw::fit(&verdicts.counts).map(|law| Theory {
            law,
            m: model.counted(),
            k: summary.labels,
            s: examples.truth.labels.rows().map(<[_]>::len).max().unwrap_or(0),
            bound: Bound::estimate(&verdicts.counts, verdicts.gamma, model.counted()),
        });
        let naming = &Naming::own(model.labels());
        let named = |rule: Implication| Implication {
            from: title(naming, &rule.from),
            to: title(naming, &rule.to),
            ..rule
        };
        Ok(Self {
            summary,
            emitted,
            own,
            charts,
            labels: label_rows(&verdicts, naming, items, examples),
            substitutions: model.substitutions(12).into_iter().map(named).collect(),
            sample: sample(model, items, examples.len(), emitted.and_then(|run| run.gamma).map(Cut::Gamma))?,
            theory,
        })
    }

    fn baselines(&self) -> String {
        self.summary.baseline_source.map_or("the mean score of all sources".into(), |source| {
            format!("the source “{}” alone", source.name())
        })
    }

    fn vocabulary(&self) -> Option<String> {
        Some(vocabulary_in_words(self.summary.vocabulary.as_ref()?).join(" "))
    }

    fn groups(&self) -> Vec<(&str, &Band)> {
        self.summary.vocabulary.iter().flat_map(|vocabulary| vocabulary.results.described()).collect()
    }

    fn measured(&self) -> &str {
        self.summary.measured.map_or("", measured_items)
    }

    fn sources(&self) -> String {
        self.summary.sources.iter().map(|source| source.name()).collect::<Vec<_>>().join(", ")
    }
}
