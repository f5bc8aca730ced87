//! Fits a model: the rule on held-out candidates, then the sources on all examples.

use super::{Curves, Method, Model, Settings, Summary, folds};
use crate::features::{Encoder, Item};
use crate::items::{Examples, Items};
use crate::metrics::{Counts, Tally, Trial};
use crate::rules::cut::{Cut, grid};
use crate::rules::{RuleKind, prune, threshold};
use crate::sources::{SourceKind, Training};
use crate::sparse::{Matrix, Rows};
use crate::{Error, Result, Watch};

/// The first source's candidates for every example, each from a source fitted without it.
fn held_out_trial(
    all: &Training,
    encoder: &Encoder,
    source: SourceKind,
    settings: &Settings,
    dropped: &[u32],
) -> Result<Trial> {
    let (encoding, limit) = (encoder.bind(all.items), settings.candidates_for(settings.cut, dropped.len()));
    let (mut rows, mut order) = (Rows::default(), Vec::new());
    for fold in folds::deal(all.examples.len(), settings.seed) {
        let fitted = source.fit(&Training { examples: &fold.fitted, asked: Some(&fold.held_out), ..*all })?;
        all.watch.begin("judging held-out examples", fold.held_out.len() as u64);
        let candidates = Matrix::compute(
            (fold.held_out.len(), all.truth.width()),
            all.watch,
            || (fitted.scorer(), Item::default()),
            |(scorer, item), index, ranking| {
                encoding.encode(fold.held_out[index] as usize, item);
                scorer.rank(item, limit, ranking);
                ranking.retain(|label| dropped.binary_search(&label.id).is_err());
            },
        )?;
        candidates.rows().for_each(|row| rows.push(row));
        order.extend(fold.held_out);
    }
    Ok(Trial::new(rows.finish(all.truth.width()), |item| all.truth.row(order[item] as usize)))
}

impl Model {
    /// Fits a model on the first of `items`, whose labels `examples` gives. It will never emit the
    /// labels named in `drop`.
    pub fn fit(
        items: &Items,
        examples: &Examples,
        drop: &[String],
        settings: &Settings,
        watch: &dyn Watch,
    ) -> Result<Model> {
        settings.check()?;
        let kinds = settings.sources_for(items)?;
        if examples.truth.entries().is_empty() {
            return Err(Error::Data("no example has a label, so there is nothing to learn".into()));
        }
        if examples.len() < 2 && settings.rule != RuleKind::None {
            return Err(Error::Data(
                "one example is too few to hold any out; give more, or use --rule none".into(),
            ));
        }
        let encoder =
            Encoder::fit(items, examples.len(), kinds.iter().any(|kind| kind.reads_vectors()), watch)?;
        let vectors = encoder.vectors(items, examples.len(), watch)?;
        let rows: Vec<u32> = examples.truth.all_rows().collect();
        let all = Training {
            items,
            truth: &examples.truth,
            vectors: &vectors,
            seed: settings.seed,
            examples: &rows,
            asked: None,
            settings: &settings.of_sources,
            watch,
        };
        let mut dropped: Vec<u32> = drop.iter().filter_map(|name| examples.labels.find(name)).collect();
        dropped.sort_unstable();

        let frequencies = examples.truth.column_counts(examples.truth.all_rows());
        let all_candidates = Some(settings.candidates_for(None, 0)).filter(|&limit| limit > 0);
        let mut summary = Summary {
            rule: settings.rule,
            sources: kinds.clone(),
            examples: examples.len(),
            labels: frequencies.iter().filter(|&&count| count > 0).count(),
            held_out: 0,
            cut: settings.cut.unwrap_or(Cut::Top(all_candidates.unwrap_or(examples.labels.len()))),
            gamma: None,
            gamma_chosen: false,
            gain: None,
            gain_interval: None,
            methods: Vec::new(),
            pruned: 0,
        };
        let (mut counts, mut curves) = (Vec::new(), None);
        if settings.rule == RuleKind::Prune {
            let trial = held_out_trial(&all, &encoder, kinds[0], settings, &dropped)?;
            counts = Counts::of_all(&trial);
            curves = Some(summarise(&trial, settings.cut, &mut summary));
        }
        let mut model = Model {
            labels: examples.labels.clone(),
            examples: frequencies.into(),
            sources: kinds.iter().map(|kind| kind.fit(&all)).collect::<Result<_>>()?,
            encoder,
            counts: counts.into(),
            dropped: dropped.into(),
            settings: settings.clone(),
            summary,
            curves,
        };
        model.summary.pruned = model.verdicts().pruned();
        Ok(model)
    }
}

fn summarise(trial: &Trial, cut: Option<Cut>, summary: &mut Summary) -> Curves {
    let given = if let Some(Cut::Gamma(gamma)) = cut { Some(gamma) } else { None };
    let gammas = grid(given);
    let curves = Curves {
        unpruned: trial.tally(0),
        threshold: threshold::crossed_curve(trial, &gammas),
        pruning: prune::crossed_curve(trial, &gammas),
    };
    let place = gammas
        .iter()
        .position(|&gamma| Some(gamma) == given)
        .unwrap_or_else(|| curves.pruning.best(Tally::micro_f1));
    let gamma = gammas[place];
    summary.methods = curves.methods(place);
    if let Some(Cut::Top(top)) = cut {
        summary.methods.push(Method { name: format!("top {top}"), figures: trial.tally(top).figures(gamma) });
    }
    let own = summary.methods.last().map(|method| method.figures);
    summary.held_out = trial.items();
    summary.cut = cut.unwrap_or(Cut::Gamma(gamma));
    (summary.gamma, summary.gamma_chosen) = (Some(gamma), given.is_none());
    (summary.gain, summary.gain_interval) = (own.map(|own| own.gain), own.map(|own| own.gain_interval));
    curves
}
