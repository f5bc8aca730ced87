//! What the reader gets by asking for more labels, or for surer ones.

use crate::words::flag;
use labelprune_core::metrics::{Figures, Tally};
use labelprune_core::model::{Choice, Results};
use labelprune_core::rules::cut::Cut;

/// One setting, and what it gives.
pub struct Setting {
    pub flag: String,
    pub figures: Figures,
    /// The share of the items that get a label.
    pub labelled: f64,
    /// The precision that it promises, or else that it reached with 95% confidence.
    pub sure_precision: f64,
    /// Whether it is the model's.
    pub is_own: bool,
}

fn sure_precision(cut: Cut, tally: &Tally) -> f64 {
    match cut {
        Cut::Precision(promised) => promised,
        _ => tally.least_precision(),
    }
}

/// The model's own setting among the others, the strictest last.
pub fn settings(results: &Results, cut: Cut, figures: Figures) -> Vec<Setting> {
    let other = |choice: &Choice| Setting {
        flag: flag(choice.cut),
        figures: choice.tally.figures(choice.gamma),
        labelled: choice.labelled,
        sure_precision: sure_precision(choice.cut, &choice.tally),
        is_own: false,
    };
    let mut settings: Vec<Setting> =
        results.choices.iter().filter(|choice| choice.cut != cut).map(other).collect();
    let own = Setting {
        flag: flag(cut),
        figures,
        labelled: results.measured.labelled(),
        sure_precision: sure_precision(cut, &results.measured.emitted.tally()),
        is_own: true,
    };
    let is_looser = |setting: &Setting| match cut {
        Cut::Top(_) => setting.figures.emitted_per_item > figures.emitted_per_item,
        _ => setting.figures.gamma < figures.gamma,
    };
    settings.insert(settings.iter().take_while(|setting| is_looser(setting)).count(), own);
    settings
}
