//! Fits a model: the rule on held-out candidates, then the sources on all examples.

use super::judging::Judged;
use super::summary::Traits;
use super::{Model, Settings, Summary, evidence, held_out};
use crate::features::Encoder;
use crate::items::{Examples, Items};
use crate::metrics::Counts;
use crate::rules::RuleKind;
use crate::rules::calibrate::Calibration;
use crate::sources::{Training, fit_all};
use crate::{Error, Result, Watch};

/// How many labels each source proposes under `calibrate`: more where items have more labels.
fn depth(examples: &Examples) -> usize {
    (14 + 2 * examples.truth.entries().len() / examples.len()).min(150)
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
        let (kinds, truth) = (settings.sources_for(items)?, &examples.truth);
        if truth.entries().is_empty() {
            return Err(Error::Data("no example has a label, so there is nothing to learn".into()));
        }
        let mut encoder =
            Encoder::fit(items, examples, kinds.iter().any(|kind| kind.reads_vectors()), watch)?;
        encoder.inputs.retain(|input| kinds.iter().any(|kind| kind.inputs().contains(input)));
        let (vectors, rows) =
            (encoder.vectors(items, examples.len(), watch)?, truth.all_rows().collect::<Vec<_>>());
        let all = Training {
            items,
            encoder: &encoder,
            truth,
            label_names: examples.label_names(),
            vectors: &vectors,
            examples: &rows,
            asked: None,
            settings: &settings.of_sources,
            describes: settings.rule == RuleKind::Calibrate,
            copy: 0,
            seed: settings.seed,
            watch,
        };
        let mut dropped: Vec<u32> = drop.iter().filter_map(|name| examples.labels.find(name)).collect();
        dropped.sort_unstable();

        let (mut judged, mut calibration) = (None, None);
        if settings.rule != RuleKind::None {
            let held =
                held_out::run(&all, &encoder.bind(items), &kinds, settings, depth(examples), &dropped)?;
            let mut probabilities = None;
            if settings.rule == RuleKind::Calibrate {
                let shape = [evidence::width(&kinds, items), truth.width()];
                let (rule, crossed) =
                    Calibration::fit(&held.sheets, &held.variants, shape, settings.seed, watch)?;
                (calibration, probabilities) = (Some(rule), Some(crossed));
            }
            judged = Some(Judged::new(held.rows, held.first, probabilities, truth, &dropped));
        }

        let (sources, frequencies) = (fit_all(&kinds, &all)?, truth.column_counts(truth.all_rows()));
        let mut model = Model {
            summary: Summary::new(
                settings,
                kinds,
                examples.len(),
                &frequencies,
                Traits::of(items, 0..examples.len()),
            ),
            examples: frequencies.into(),
            counts: judged.as_ref().map(|judged| Counts::of_all(&judged.first).into()),
            after: None,
            counted: judged.as_ref().map_or(0, |judged| judged.rows.len()),
            depth: depth(examples),
            dropped: dropped.into(),
            settings: settings.clone(),
            curves: None,
            encoder,
            sources,
            calibration,
        };
        model.judge(judged, items, examples, watch)?;
        Ok(model)
    }
}
