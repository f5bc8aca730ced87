//! An audit in words, for its tables, its summary and its report.

use crate::numbers::{count, percent};
use crate::words::name_of;
use askama::Template;
use labelprune_core::items::Items;
use labelprune_core::labels::Naming;
use labelprune_core::model::audit::{Audit, AuditFigures, Finding, GAP_SHARE, Grounds, WRONG_SHARE};
use labelprune_core::rules::cut::Cut;
use serde::Serialize;

/// The rows of each list that the report shows.
const SHOWN: usize = 200;

/// The grounds of a finding, in a few words.
pub fn reason(finding: &Finding, naming: &Naming) -> String {
    match &finding.grounds {
        Grounds::GoesWith(label) => format!("goes with its label: {}", name_of(*label, naming)),
        Grounds::Like(example) => format!("a similar example has it: {example}"),
        Grounds::Word(word) => format!("the item has a word of its name: {word}"),
        Grounds::SeldomWith(label) => format!("seldom goes with its label: {}", name_of(*label, naming)),
        Grounds::Unlike(example) => format!("a similar example lacks it: {example}"),
        Grounds::Overall => "no one thing stands out".into(),
    }
}

/// The counts of an audit.
#[derive(Serialize)]
pub struct AuditSummary {
    /// The rows of the list of missing labels.
    pub missing: usize,
    /// Those of the list of doubtful ones.
    pub doubtful: usize,
    /// The cut of both.
    pub cut: Cut,
    /// What it looked at, and how it fared.
    #[serde(flatten)]
    pub figures: AuditFigures,
}

impl AuditSummary {
    /// That of an audit.
    pub fn of(audit: &Audit) -> Self {
        Self {
            missing: audit.missing.len(),
            doubtful: audit.doubtful.len(),
            cut: audit.cut,
            figures: audit.figures.clone(),
        }
    }

    /// Sentences on what was judged.
    pub fn overview(&self) -> Vec<String> {
        let AuditFigures { sources, examples, skipped, pairs, .. } = &self.figures;
        let evidence: Vec<&str> =
            std::iter::once("their other labels").chain(sources.iter().map(|source| source.name())).collect();
        let cut = match self.cut {
            Cut::Gamma(gamma) => format!("ends at the score {gamma}"),
            Cut::Precision(precision) => format!("ends where its mean score would fall below {precision}"),
            Cut::Top(top) => format!("has up to {top} labels for each item"),
        };
        let mut sentences = vec![
            format!(
                "Judged {} items with {} labels, by {}.",
                count(examples),
                count(pairs),
                evidence.join(", ")
            ),
            format!("Each list starts with the strongest case, and {cut}."),
        ];
        if *skipped > 0 {
            sentences.push(format!(
                "{} more items were left out: they have a host of labels, or only accepted ones.",
                count(skipped)
            ));
        }
        sentences
    }

    /// Sentences on the missing labels.
    pub fn on_missing(&self) -> Vec<String> {
        let hidden = self.figures.hidden;
        vec![
            format!("{} labels may be missing.", count(self.missing)),
            format!("Of {} known labels, each hidden in turn, this list would take {}.", count(hidden.tried), percent(hidden.share())),
            format!("A score is the chance of a real gap if 1 true label in {:.0} is unrecorded, at random.", GAP_SHARE.recip()),
            "With fewer gaps than that it is too high. A label that is left out on purpose, or always, is not like a hidden one.".into(),
        ]
    }

    /// Sentences on the doubtful labels.
    pub fn on_doubtful(&self) -> Vec<String> {
        let planted = self.figures.planted;
        vec![
            format!("{} labels may be wrong.", count(self.doubtful)),
            format!(
                "Of {} wrong labels, each planted in turn, this list would take {}.",
                count(planted.tried),
                percent(planted.share())
            ),
            format!(
                "A score is the chance of an error if 1 label in {:.0} is wrong, and like those planted:",
                WRONG_SHARE.recip()
            ),
            "a common label, or a similar item's. A right label that the inputs do not show looks the same."
                .into(),
        ]
    }
}

struct Row {
    item: String,
    title: String,
    label: String,
    score: f32,
    reason: String,
}

struct List {
    heading: &'static str,
    file: &'static str,
    sentences: Vec<String>,
    rows: Vec<Row>,
    left_out: usize,
}

/// The page. Its size is bounded whatever the size of the data.
#[derive(Template)]
#[template(path = "audit.html")]
pub struct AuditReport {
    overview: Vec<String>,
    lists: [List; 2],
}

impl AuditReport {
    /// The report on an audit of these items.
    pub fn new(audit: &Audit, items: &Items, naming: &Naming) -> Self {
        let row = |finding: &Finding| Row {
            item: items.names.get(finding.row as usize).into(),
            title: items.title(finding.row as usize),
            label: name_of(finding.label, naming).into(),
            score: finding.score,
            reason: reason(finding, naming),
        };
        let list = |heading, file, sentences, findings: &[Finding]| List {
            heading,
            file,
            sentences,
            rows: findings.iter().take(SHOWN).map(row).collect(),
            left_out: findings.len().saturating_sub(SHOWN),
        };
        let summary = AuditSummary::of(audit);
        Self {
            overview: summary.overview(),
            lists: [
                list("Missing labels", "missing.tsv", summary.on_missing(), &audit.missing),
                list("Doubtful labels", "doubtful.tsv", summary.on_doubtful(), &audit.doubtful),
            ],
        }
    }
}
