//! Some items, with their labels and the reasons for those.

use crate::words::short;
use labelprune_core::Result;
use labelprune_core::items::Items;
use labelprune_core::labels::Naming;
use labelprune_core::model::{Explanation, Model, Wording};
use labelprune_core::rules::cut::Cut;

const ITEMS: usize = 12;
/// The most labels that are shown for an item.
const LABELS: usize = 4;
/// The most reasons that are shown for a label.
const REASONS: usize = 2;

pub struct SampledLabel {
    pub name: String,
    pub score: f32,
    pub reasons: Vec<String>,
    /// Why it is given, or is not.
    pub decision: String,
}

pub struct SampledItem {
    /// The opening of its text, or else its name.
    pub title: String,
    /// Its name, unless that is its title.
    pub name: Option<String>,
    pub given: Vec<SampledLabel>,
    /// How many more it got.
    pub more: usize,
    /// The best that it did not get.
    pub next: Option<SampledLabel>,
}

fn sampled(explanation: Explanation) -> SampledLabel {
    SampledLabel {
        name: short(explanation.name.as_ref().unwrap_or(&explanation.label)),
        score: explanation.score.unwrap_or_default(),
        reasons: explanation.reasons.iter().take(REASONS).map(|reason| short(reason)).collect(),
        decision: explanation.decision,
    }
}

/// Evenly spaced items among `rows`, whether they get labels or not.
pub fn sample(model: &Model, items: &Items, rows: &[u32], cut: Option<Cut>) -> Result<Vec<SampledItem>> {
    let binding = &model.bind(items)?;
    let naming = &Naming::own(model.labels());
    let selection = &model.select(cut, &[])?;
    let mut labeller = model.labeller();
    let item = |&row: &u32| {
        let explanations =
            labeller.explain(binding, row, selection, None, 1, Wording { naming, roles: model.roles() });
        let (given, withheld): (Vec<_>, Vec<_>) = explanations.into_iter().partition(|label| label.emitted);
        let name = short(items.names.get(row as usize));
        let title = items.title(row as usize);
        SampledItem {
            name: (!title.is_empty()).then(|| name.clone()),
            title: if title.is_empty() { name } else { title },
            more: given.len().saturating_sub(LABELS),
            given: given.into_iter().take(LABELS).map(sampled).collect(),
            next: withheld.into_iter().next().map(sampled),
        }
    };
    Ok(rows.iter().step_by(rows.len().div_ceil(ITEMS).max(1)).map(item).collect())
}
