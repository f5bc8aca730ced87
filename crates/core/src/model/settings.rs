//! What can be chosen about a fit.

use crate::Argument::Setting;
use crate::rules::RuleKind;
use crate::rules::cut::{Cut, check_gamma};
use crate::sources::{Material, SourceKind, SourceSettings};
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

fn refuse<T>(message: impl Into<Message>) -> Result<T> {
    Err(Error::Settings(message.into()))
}

fn lacks_input<T>(source: SourceKind) -> Result<T> {
    let needs =
        if source.follows() { "another source".into() } else { Message::inputs(source.inputs(), "or") };
    let more = Some(source.also_needs())
        .filter(|more| !more.is_empty())
        .map_or(String::new(), |more| format!(", and {more}"));
    refuse(message![format!("the source `{}` needs ", source.name()), needs, more])
}

fn check_count(name: &'static str, count: usize, most: usize) -> Result<()> {
    if (1..=most).contains(&count) {
        return Ok(());
    }
    refuse(message![Setting(name), format!(" must be at least 1 and at most {most}, not {count}")])
}

/// Checks that a rule can apply a cut.
pub(super) fn check_cut(rule: RuleKind, cut: Cut) -> Result<()> {
    match (cut, rule) {
        (Cut::Top(0), _) => refuse(message![Setting("top"), " must be at least 1"]),
        (Cut::Top(_), _) => Ok(()),
        (_, RuleKind::None) => refuse(message!["the rule `none` takes only ", Setting("top"), " as its cut"]),
        (Cut::Gamma(gamma), _) => check_gamma(gamma).map(drop),
        (_, RuleKind::Prune) => refuse(message![Setting("precision"), " needs the rule `calibrate`"]),
        (Cut::Precision(wanted), _) if wanted > 0.0 && wanted < 1.0 => Ok(()),
        (Cut::Precision(wanted), _) => {
            refuse(message![Setting("precision"), format!(" must lie between 0 and 1, not {wanted}")])
        }
    }
}

/// How many of its source's labels an item gets as candidates (0: all), unless the user has `chosen`.
/// A top cut takes enough more to replace any of the `banned` labels.
pub(super) fn candidates_for(chosen: Option<usize>, cut: Option<Cut>, banned: usize) -> usize {
    chosen.unwrap_or(match cut {
        Some(Cut::Top(top)) => top.saturating_add(banned),
        _ => Settings::CANDIDATES,
    })
}

impl Settings {
    /// The default number of candidates.
    pub const CANDIDATES: usize = 10;
    /// Each round takes as long as the last, and long before this many all items have the same labels.
    pub const MOST_ROUNDS: usize = 1000;
    /// Each tree takes as much time and memory as the first, and long before this many they add nothing.
    pub const MOST_TREES: usize = 1000;

    /// Checks all that can be checked without the data.
    pub fn check(&self) -> Result<()> {
        check_count("rounds", self.of_sources.propagation.rounds, Self::MOST_ROUNDS)?;
        check_count("trees", self.of_sources.trees, Self::MOST_TREES)?;
        if self.sources.len() > 1 && self.rule != RuleKind::Calibrate {
            return refuse(format!("the rule `{}` takes one source; name only one", self.rule.name()));
        }
        if let Some(&source) = self.sources.first()
            && self.sources.iter().all(|source| source.follows())
        {
            return lacks_input(source);
        }
        self.cut.map_or(Ok(()), |cut| check_cut(self.rule, cut))
    }

    /// The sources to fit on some material.
    pub(super) fn sources_for(&self, material: &Material, has_encoder: bool) -> Result<Vec<SourceKind>> {
        if let Some(&source) = self.sources.iter().find(|source| source.copies(material) == 0) {
            return lacks_input(source);
        }
        let mut sources = SourceKind::ALL.to_vec();
        sources.retain(|source| {
            source.copies(material) > 0 && (self.sources.is_empty() || self.sources.contains(source))
        });
        // A rule of one source must not leave an encoder unread.
        if self.sources.is_empty() && self.rule != RuleKind::Calibrate && has_encoder {
            return Ok(vec![SourceKind::Meaning]);
        }
        let Some(&first) = sources.first() else {
            return refuse(message![
                "there is nothing to learn from: give ",
                Message::inputs(&Input::ALL, "or")
            ]);
        };
        if self.rule == RuleKind::Calibrate {
            return Ok(sources);
        }
        if first.copies(material) > 1 {
            return refuse(message![
                format!("the rule `{}` takes one file of ", self.rule.name()),
                Input::Scores
            ]);
        }
        Ok(vec![first])
    }
}
