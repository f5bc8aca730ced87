//! What can be chosen about a fit.

use crate::Argument::Setting;
use crate::items::Items;
use crate::rules::RuleKind;
use crate::rules::cut::{Cut, check_gamma};
use crate::sources::{SourceKind, SourceSettings};
use crate::{Error, Input, Message, Result, message};
use serde::{Deserialize, Serialize};

/// The settings of a fit.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Settings {
    /// The rule.
    pub rule: RuleKind,
    /// The sources; if none are named, those that the inputs and the rule allow.
    pub sources: Vec<SourceKind>,
    /// Candidates an item under `none` and `prune` (0: no cut); by default
    /// [`CANDIDATES`](Self::CANDIDATES), or as many as a top cut asks for.
    pub candidates: Option<usize>,
    /// The cut; by default the gamma of best held-out micro-F1.
    pub cut: Option<Cut>,
    /// The sources' own settings.
    pub of_sources: SourceSettings,
    /// Fixes every random choice.
    pub seed: u64,
}

fn lacks_input(source: SourceKind) -> Error {
    let needs =
        if source.follows() { "another source".into() } else { Message::inputs(source.inputs(), "or") };
    Error::Settings(message![format!("the source `{}` needs ", source.name()), needs])
}

impl Settings {
    /// The default number of candidates.
    pub const CANDIDATES: usize = 10;

    /// Checks all that can be checked without the data.
    pub fn check(&self) -> Result<()> {
        if self.of_sources.propagation.rounds == 0 || self.of_sources.trees == 0 {
            return Err(Error::Settings(message![
                Setting("rounds"),
                " and ",
                Setting("trees"),
                " must be at least 1"
            ]));
        }
        if self.sources.len() > 1 && self.rule != RuleKind::Calibrate {
            return Err(Error::Settings(
                format!("the rule `{}` takes one source; name only one", self.rule.name()).into(),
            ));
        }
        if let Some(source) =
            self.sources.first().filter(|_| self.sources.iter().all(|source| source.follows()))
        {
            return Err(lacks_input(*source));
        }
        self.cut.map_or(Ok(()), |cut| self.check_cut(cut))
    }

    pub(super) fn check_cut(&self, cut: Cut) -> Result<()> {
        match (cut, self.rule) {
            (Cut::Top(0), _) => Err(Error::Settings(message![Setting("top"), " must be at least 1"])),
            (Cut::Top(_), _) => Ok(()),
            (_, RuleKind::None) => {
                Err(Error::Settings(message!["the rule `none` takes only ", Setting("top"), " as its cut"]))
            }
            (Cut::Gamma(gamma), _) => check_gamma(gamma).map(drop),
            (_, RuleKind::Prune) => {
                Err(Error::Settings(message![Setting("precision"), " needs the rule `calibrate`"]))
            }
            (Cut::Precision(wanted), _) => check_gamma(wanted).map(drop).map_err(|_| {
                Error::Settings(message![
                    Setting("precision"),
                    format!(" must lie between 0 and 1, not {wanted}")
                ])
            }),
        }
    }

    /// How many of its source's labels an item gets as candidates under `cut` (0: all). A top cut
    /// takes enough more to replace any of the `dropped` labels.
    pub(super) fn candidates_for(&self, cut: Option<Cut>, dropped: usize) -> usize {
        let asked =
            if let Some(Cut::Top(top)) = cut { top.saturating_add(dropped) } else { Self::CANDIDATES };
        self.candidates.unwrap_or(asked)
    }

    pub(super) fn sources_for(&self, items: &Items) -> Result<Vec<SourceKind>> {
        if let Some(source) = self.sources.iter().find(|source| source.copies(items) == 0) {
            return Err(lacks_input(*source));
        }
        let wanted = |source: &SourceKind| {
            source.copies(items) > 0 && (self.sources.is_empty() || self.sources.contains(source))
        };
        let sources: Vec<_> = SourceKind::ALL
            .iter()
            .copied()
            .filter(wanted)
            .take(if self.rule == RuleKind::Calibrate { usize::MAX } else { 1 })
            .collect();
        if sources.is_empty() {
            return Err(Error::Settings(message![
                "there is nothing to learn from: give ",
                Message::inputs(&Input::ALL, "or")
            ]));
        }
        if self.rule != RuleKind::Calibrate && sources[0].copies(items) > 1 {
            return Err(Error::Settings(message![
                format!("the rule `{}` takes one file of ", self.rule.name()),
                Input::Scores
            ]));
        }
        Ok(sources)
    }
}
