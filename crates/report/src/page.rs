//! Gathers what `report.html` shows, a part for each of its reader's questions. Its size is bounded.

use crate::choices::{Setting, settings};
use crate::directory::{Directory, Records};
use crate::groups::{self, Grouping};
use crate::method::{Workings, method_in_words, source_in_words};
use crate::mistakes::{Harmful, Kind, Mistake, harmful, mistakes};
use crate::numbers::{count, counted, interval, percent, whole_percent};
use crate::plots;
use crate::sample::{SampledItem, sample};
use crate::usage::Tagging;
use crate::words::{headline, measured_items, name_of, short, vocabulary_in_words};
use askama::Template;
use labelprune_core::Result;
use labelprune_core::items::Items;
use labelprune_core::labels::{LabelState, Naming};
use labelprune_core::metrics::Figures;
use labelprune_core::model::{Assessed, Emitted, NINE_IN_TEN, Results, Summary, Verdicts};
use labelprune_core::rules::RuleKind;
use labelprune_core::rules::cut::Cut;
use labelprune_core::sources::SourceKind;

/// The banned labels that the first screen names.
const BANS_NAMED: usize = 3;

/// What was measured on items whose labels are known.
struct Quality {
    figures: Figures,
    /// The share of those items that got a label.
    labelled: f64,
    settings: Vec<Setting>,
    /// The number of examples behind the labels' records.
    held_out: usize,
    harmful: Vec<Harmful>,
    wrong: Vec<Mistake>,
    missed: Vec<Mistake>,
    by_label: Vec<Grouping>,
    by_item: Vec<Grouping>,
}

impl Quality {
    fn new(
        results: &Results,
        summary: &Summary,
        verdicts: &Verdicts,
        items: &Items,
        naming: &Naming,
    ) -> Option<Self> {
        let figures = summary.methods.last()?.figures;
        Some(Self {
            figures,
            labelled: results.measured.labelled(),
            settings: settings(results, summary.cut, figures),
            held_out: results.held_out.rows.len(),
            harmful: harmful(verdicts, naming),
            wrong: mistakes(Kind::Wrong, &results.held_out, naming),
            missed: mistakes(Kind::Missed, &results.held_out, naming),
            by_label: groups::of_labels(summary),
            by_item: groups::of_items(&results.measured, items),
        })
    }

    /// The loosest setting that gives nine right in ten.
    fn nine_in_ten(&self) -> Option<&Setting> {
        self.settings.iter().find(|setting| setting.sure_precision >= NINE_IN_TEN)
    }
}

/// The report: one page that needs no other file. Its text is its `Display`.
#[derive(Template)]
#[template(path = "report/page.html")]
pub struct Report {
    summary: Summary,
    emitted: Option<Emitted>,
    /// The first of the labels that the user banned.
    banned: Vec<String>,
    /// None if no example was held out.
    quality: Option<Quality>,
    directory: Directory,
    sample: Vec<SampledItem>,
    workings: Workings,
}

impl Report {
    /// The report on a new model, the items that it was fitted with, and what the others among them got.
    pub fn new(assessed: &Assessed, items: &Items, tagging: Option<Tagging>) -> Result<Self> {
        let model = &assessed.model;
        let results = assessed.results.as_ref();
        let summary = model.summary();
        let verdicts = &model.verdicts();
        let naming = &Naming::own(model.labels());
        let records = Records {
            naming,
            verdicts,
            held_out: results.map(|results| &results.held_out),
            usage: tagging.map(|tagging| tagging.usage),
        };
        let emitted = tagging.map(|tagging| tagging.emitted);
        let labels = 0..model.labels().len() as u32;
        let banned = labels.filter(|&label| model.labels().state(label) == LabelState::Dropped);
        let others: Vec<u32> = (summary.examples as u32..items.len() as u32).collect();
        Ok(Self {
            emitted,
            banned: banned.take(BANS_NAMED).map(|label| short(name_of(label, naming))).collect(),
            quality: results.and_then(|results| Quality::new(results, &summary, verdicts, items, naming)),
            directory: records.directory(),
            sample: sample(model, items, &others, emitted.and_then(|run| run.gamma).map(Cut::Gamma))?,
            workings: Workings::new(model, &summary, verdicts, results),
            summary,
        })
    }

    fn has_probabilities(&self) -> bool {
        self.summary.rule == RuleKind::Calibrate
    }

    /// A sampled label's number. It is rounded down, so that a withheld label never seems to reach the cut.
    fn score(&self, score: &f32) -> String {
        match (100.0 * score).floor() {
            _ if !self.has_probabilities() => format!("score {score:.2}"),
            0.0 => "under 1% likely".into(),
            percent => format!("{:.0}% likely", percent.min(99.0)),
        }
    }

    fn vocabulary(&self) -> Option<String> {
        Some(vocabulary_in_words(self.summary.vocabulary.as_ref()?).join(" "))
    }

    fn measured(&self) -> &str {
        self.summary.measured.map_or("", measured_items)
    }
}
