//! How to fit and where to cut, as a user says it. What is left out takes the core's default.

use crate::error::{Error, Result};
use labelprune_core::Argument::Setting;
use labelprune_core::labels::{Vocabulary, keys_of};
use labelprune_core::message;
use labelprune_core::metrics::Propensity;
use labelprune_core::model::{Model, Settings};
use labelprune_core::rules::RuleKind;
use labelprune_core::rules::cut::Cut;
use labelprune_core::sources::Propagation;
use labelprune_core::sources::{SourceKind, SourceSettings};
use labelprune_core::sparse::Matrix;
use labelprune_core::store::LabelKeys;
use labelprune_io::{Location, Reader};
use std::num::NonZeroU32;

/// Each thread has scratch space of its own, and no machine gains from more.
const MOST_THREADS: usize = 1024;

/// A number of threads, unless it is past the limit.
pub fn check_threads(threads: usize) -> Result<usize> {
    if threads > MOST_THREADS {
        return Err(Error::call(message![
            Setting("threads"),
            format!(" must be at most {MOST_THREADS}, not {threads}")
        ]));
    }
    Ok(threads)
}

/// Parses one of `all` by its name.
fn named<T: Copy>(all: &[T], name: impl Fn(T) -> &'static str, text: &str) -> Result<T, String> {
    let names: Vec<_> = all.iter().map(|&value| name(value)).collect();
    match names.iter().position(|&name| name == text.trim()) {
        Some(index) => Ok(all[index]),
        None => Err(format!("choose from {}", names.join(", "))),
    }
}

/// The rule of this name, or else the choices.
pub fn parse_rule(text: &str) -> Result<RuleKind, String> {
    named(RuleKind::ALL, RuleKind::name, text)
}

/// The source of this name, or else the choices.
pub fn parse_source(text: &str) -> Result<SourceKind, String> {
    named(SourceKind::ALL, SourceKind::name, text)
}

/// The constants of PSP: those of a family of data sets by its name, or `A,B`.
pub fn parse_propensity(text: &str) -> Result<Propensity, String> {
    let number =
        |text: &str| text.trim().parse().ok().filter(|number: &f64| number.is_finite() && *number > 0.0);
    let given = || text.split_once(',').and_then(|(a, b)| Some(Propensity { a: number(a)?, b: number(b)? }));
    match text.trim().to_lowercase().as_str() {
        "amazon" => Ok(Propensity::AMAZON),
        "wikipedia" => Ok(Propensity::WIKIPEDIA),
        _ => given().ok_or("choose amazon or wikipedia, or give two positive numbers, as in 0.55,1.5".into()),
    }
}

/// How labels spread over the graph.
#[derive(Clone, Copy, Default)]
pub struct PropagationOptions {
    /// Steps from items to queries and back.
    pub rounds: Option<usize>,
    /// Labels kept for each query; 0 keeps all.
    pub profile: Option<usize>,
    /// The paper's variant: every label within reach, with no cut.
    pub union: bool,
}

impl PropagationOptions {
    fn check(self) -> Result<Propagation> {
        if self.union && self.profile.is_some() {
            return Err(Error::call(message![
                Setting("union"),
                " keeps every label, so it takes no ",
                Setting("profile")
            ]));
        }
        let default = Propagation::default();
        Ok(Propagation {
            rounds: self.rounds.unwrap_or(default.rounds),
            profile: if self.union { 0 } else { self.profile.unwrap_or(default.profile) },
        })
    }
}

/// How to fit.
#[derive(Clone, Default)]
pub struct FitOptions {
    /// What decides which labels to emit.
    pub rule: Option<RuleKind>,
    /// What proposes labels; if none are named, all that the inputs allow.
    pub sources: Vec<SourceKind>,
    /// Candidates an item under `prune` and `none`; 0 keeps all.
    pub candidates: Option<usize>,
    /// How labels spread over the graph.
    pub propagation: PropagationOptions,
    /// Label trees to average.
    pub trees: Option<usize>,
    /// The model that reads the meaning of texts and names: its folder, or its name on the Hugging Face Hub.
    pub encoder: Option<String>,
    /// Fixes every random choice.
    pub seed: Option<u64>,
}

impl FitOptions {
    pub(crate) fn check(&self, cut: Option<Cut>) -> Result<Settings> {
        let settings = Settings {
            rule: self.rule.unwrap_or_default(),
            sources: self.sources.clone(),
            candidates: self.candidates.or(self.propagation.union.then_some(0)),
            cut,
            of_sources: SourceSettings {
                propagation: self.propagation.check()?,
                trees: self.trees.unwrap_or(SourceSettings::default().trees),
            },
            seed: self.seed.unwrap_or_default(),
        };
        settings.check()?;
        Ok(settings)
    }
}

/// Which labels to emit. At most one of `gamma`, `precision` and `top` may be given.
#[derive(Clone, Default)]
pub struct CutOptions {
    /// The cost of a wrong label.
    pub gamma: Option<f64>,
    /// The precision to promise.
    pub precision: Option<f64>,
    /// The number of labels for each item.
    pub top: Option<usize>,
    /// Labels never to emit: a list, or a table of verdicts.
    pub drop: Option<Location>,
}

/// The labels that a list may name.
pub(crate) struct KnownLabels<'a> {
    pub keys: &'a LabelKeys,
    pub vocabulary: &'a Vocabulary,
    /// Whether outside scores may bring more.
    pub may_grow: bool,
}

impl CutOptions {
    /// The cut, if one was given.
    pub(crate) fn check(&self) -> Result<Option<Cut>> {
        Ok(Cut::one_of(self.gamma, self.precision, self.top)?)
    }

    pub(crate) fn read_dropped(&self, reader: Reader) -> Result<Vec<String>> {
        match &self.drop {
            Some(location) => Ok(reader.dropped(location)?),
            None => Ok(Vec::new()),
        }
    }

    /// The keys of the labels to drop, as they were read. A list that has no known label is a mistake,
    /// unless outside scores may bring others.
    pub(crate) fn find_dropped(
        &self,
        typed: &[String],
        known: KnownLabels,
        reader: Reader,
    ) -> Result<Vec<String>> {
        let dropped = keys_of(typed, "drop", known.keys, known.vocabulary)?;
        let unknown: Vec<&String> = dropped.iter().filter(|key| known.keys.find(key).is_none()).collect();
        let (Some(location), Some(first)) = (&self.drop, unknown.first()) else { return Ok(dropped) };
        if unknown.len() == dropped.len() && !known.may_grow {
            let own = known.keys.iter().next().unwrap_or_default();
            let problem =
                format!("none of its lines is a label: it has {first:?}, and the labels are like {own:?}");
            return Err(location.problem(problem).into());
        }
        let counts = format!("{} of the {} labels to drop", unknown.len(), dropped.len());
        reader.watch.note(format!("{location}: the model lacks {counts}, such as {first:?}.").into());
        Ok(dropped)
    }

    /// Reads the labels to drop, and finds them among a model's.
    pub(crate) fn dropped_for(&self, model: &Model, reader: Reader) -> Result<Vec<String>> {
        let labels = model.labels();
        let known = KnownLabels {
            keys: &labels.keys,
            vocabulary: &labels.vocabulary,
            may_grow: model.score_files() > 0,
        };
        self.find_dropped(&self.read_dropped(reader)?, known, reader)
    }
}

/// Which rows of a table of scores count as predicted.
#[derive(Clone, Copy, Default)]
pub struct ScoreFilter {
    /// Only so many of each item's best.
    pub top: Option<NonZeroU32>,
    /// Only those with at least this score.
    pub threshold: Option<f32>,
}

impl ScoreFilter {
    /// What passes of the first `height` rows of `ranked`.
    pub(crate) fn apply(self, ranked: &Matrix, height: usize) -> Matrix {
        let top = self.top.map_or(usize::MAX, |top| top.get() as usize);
        let least = self.threshold.unwrap_or(f32::MIN);
        Matrix::from_fn((height, ranked.width()), |item, row| {
            row.extend(ranked.row(item).iter().take(top).filter(|label| label.value >= least));
        })
    }
}

/// The number of predictions past the first `judged` items.
pub(crate) fn count_unjudged(predictions: &Matrix, judged: usize) -> usize {
    predictions.rows().skip(judged).map(<[_]>::len).sum()
}
