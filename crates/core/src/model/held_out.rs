//! Gets candidates for examples from sources that never saw their labels.

use super::evidence::Gatherer;
use super::{Settings, folds};
use crate::Result;
use crate::features::{Encoding, Item};
use crate::metrics::Trial;
use crate::parallel::{Pool, in_ranges};
use crate::rules::RuleKind;
use crate::rules::calibrate::Sheet;
use crate::sources::{SourceKind, Training, fit_all};
use crate::sparse::Rows;

/// Held-out items after which calibration gains little from more.
const ENOUGH: usize = 20_000;
/// Held-out items below which calibration is poor.
const FEW: usize = 1000;
/// One held-out item in this many is asked about again with some of its inputs hidden.
const HIDDEN_EVERY: usize = 4;

/// What the sources said about held-out examples.
pub(super) struct HeldOut {
    /// The examples, in random order.
    pub rows: Vec<u32>,
    /// The first source's candidates for each.
    pub first: Trial,
    /// Under `calibrate`, all evidence for each.
    pub sheets: Vec<Sheet>,
    /// More sheets for the examples at some places, as if they lacked some inputs. From them the
    /// rule learns what to say of a new page that has no clicks yet.
    pub variants: Vec<(usize, Sheet)>,
}

/// Some, but not all, of the inputs in `present`. Successive `turn`s go through the choices.
fn some_of(present: u64, turn: usize) -> Option<u64> {
    let choices = (1usize << present.count_ones().min(16)).checked_sub(2).filter(|&choices| choices > 0)?;
    let (choice, inputs) = (1 + turn % choices, (0..64).filter(|input| present >> input & 1 == 1));
    Some(inputs.take(16).enumerate().map(|(place, input)| ((choice >> place & 1) as u64) << input).sum())
}

/// The examples that may be held out. Outside scores can be judged only where there are some, but a
/// handful of those must not be all that the other sources are judged on.
fn eligible(all: &Training, kinds: &[SourceKind]) -> Vec<u32> {
    let has_scores = |&example: &u32| {
        all.items.scores.iter().any(|scores| !scores.ranked.row(example as usize).is_empty())
    };
    let scored: Vec<u32> = all.examples.iter().copied().filter(has_scores).collect();
    let has_others = kinds.iter().any(|&kind| kind != SourceKind::Scores && !kind.follows());
    if !kinds.contains(&SourceKind::Scores) || (has_others && scored.len() < FEW) {
        all.examples.to_vec()
    } else {
        scored
    }
}

pub(super) fn run(
    all: &Training,
    encoding: &Encoding,
    kinds: &[SourceKind],
    settings: &Settings,
    depth: usize,
    dropped: &[u32],
) -> Result<HeldOut> {
    let (calibrates, limit) =
        (settings.rule == RuleKind::Calibrate, settings.candidates_for(settings.cut, dropped.len()));
    let (mut rows, mut first, mut sheets, mut variants) =
        (Vec::new(), Rows::default(), Vec::new(), Vec::new());
    for fold in folds::deal(
        all.examples.len(),
        &eligible(all, kinds),
        if calibrates { 2 * ENOUGH } else { usize::MAX },
        settings.seed,
    )? {
        let sources =
            fit_all(kinds, &Training { examples: &fold.fitted, asked: Some(&fold.held_out), ..*all })?;
        let (counts, pool) = (all.truth.column_counts(fold.fitted.iter().copied()), Pool::default());
        let gatherer =
            || (Gatherer::new(&sources, (&counts, fold.fitted.len()), all.truth.width()), Item::default());
        all.watch.begin("judging held-out examples", fold.held_out.len() as u64);
        let ask = |places: std::ops::Range<usize>| -> Result<_> {
            all.watch.advance(places.len() as u64)?;
            let (mut first, mut sheets, mut variants, mut kept) =
                (Rows::default(), Vec::new(), Vec::new(), Vec::new());
            pool.with(gatherer, |(gatherer, item)| {
                for place in places {
                    let row = fold.held_out[place] as usize;
                    encoding.encode(row, 0, item);
                    if calibrates {
                        gatherer.gather(item, depth, None);
                        sheets.push(gatherer.sheet.judged(all.truth.row(row)));
                    }
                    let is_known = calibrates && (1..=depth).contains(&limit);
                    let ranking = if is_known {
                        &gatherer.rankings[0][..limit.min(gatherer.rankings[0].len())]
                    } else {
                        gatherer.first(item, limit)
                    };
                    kept.clear();
                    kept.extend(ranking.iter().filter(|label| dropped.binary_search(&label.id).is_err()));
                    first.push(&kept);
                    if let Some(hidden) = some_of(item.inputs, place / HIDDEN_EVERY)
                        .filter(|_| calibrates && place % HIDDEN_EVERY == 0)
                    {
                        encoding.encode(row, hidden, item);
                        gatherer.gather(item, depth, None);
                        variants.push((rows.len() + place, gatherer.sheet.judged(all.truth.row(row))));
                    }
                }
            });
            Ok((first, sheets, variants))
        };
        in_ranges(fold.held_out.len(), ask, |block| {
            first.append(&block.0);
            sheets.extend(block.1);
            variants.extend(block.2);
            Ok(())
        })?;
        drop(pool);
        rows.extend_from_slice(&fold.held_out);
        if calibrates && rows.len() >= ENOUGH {
            break;
        }
    }
    let first = Trial::new(first.finish(all.truth.width()), |item| all.truth.row(rows[item] as usize));
    Ok(HeldOut { rows, first, sheets, variants })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_part_of_the_inputs_gets_hidden_but_never_all() {
        assert_eq!((some_of(0, 0), some_of(0b100, 3)), (None, None));
        let turns: Vec<_> = (0..7).filter_map(|turn| some_of(0b1011, turn)).collect();
        assert_eq!(turns, [0b0001, 0b0010, 0b0011, 0b1000, 0b1001, 0b1010, 0b0001]);
    }
}
