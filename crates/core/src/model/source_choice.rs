//! Leaves out the sources that held-out examples show to add nothing.
//!
//! Each trial fits the rule again, so this pays only where the examples are many.

use crate::sources::SourceKind;
use crate::{Input, Result};

/// From this many examples on, a trial costs little beside a fit and has enough to go by.
pub(super) const MANY_EXAMPLES: usize = 100_000;
/// The held-out examples of a trial.
pub(super) const TRIED: usize = 12_000;
/// The sources that may go, the costliest first. The others reach labels or read inputs that no other does.
const DISPENSABLE: [SourceKind; 4] =
    [SourceKind::Tree, SourceKind::Neighbours, SourceKind::Substitution, SourceKind::Graph];
/// Together they may take this share of the gain with them, which is about the noise of a trial.
const MOST_LOSS: f64 = 0.005;

/// Whether some sources read all that others do.
fn reads_as_much(some: &[SourceKind], all: &[SourceKind], has: impl Fn(Input) -> bool) -> bool {
    // Names read only a graph's words, so they stand in for no other source.
    let learners = || some.iter().filter(|&&kind| kind != SourceKind::Names && !kind.follows());
    let inputs = all.iter().flat_map(|kind| kind.inputs());
    inputs.filter(|&&input| has(input)).all(|input| learners().any(|kind| kind.inputs().contains(input)))
}

/// The sources to keep among `all`, given the inputs that the items have and a way to measure some sources' gain.
pub(super) fn choose(
    all: &[SourceKind],
    has: impl Fn(Input) -> bool,
    mut gain: impl FnMut(&[SourceKind]) -> Result<f64>,
) -> Result<Vec<SourceKind>> {
    let without = |kinds: &[SourceKind], gone: &[SourceKind]| -> Vec<SourceKind> {
        kinds.iter().copied().filter(|kind| !gone.contains(kind)).collect()
    };
    let enough = (1.0 - MOST_LOSS) * gain(all)?;
    let mut suffices = |fewer: &[SourceKind], kept: &[SourceKind]| -> Result<bool> {
        Ok(fewer.len() < kept.len() && reads_as_much(fewer, all, &has) && gain(fewer)? >= enough)
    };
    // Where a graph says it all, one trial finds that.
    let beside_graph = without(all, &without(&DISPENSABLE, &[SourceKind::Graph]));
    if suffices(&beside_graph, all)? {
        return Ok(beside_graph);
    }
    let mut kept = all.to_vec();
    for kind in DISPENSABLE {
        let fewer = without(&kept, &[kind]);
        if fewer != beside_graph && suffices(&fewer, &kept)? {
            kept = fewer;
        }
    }
    Ok(kept)
}

#[cfg(test)]
mod tests {
    use super::*;
    use SourceKind::{Graph, Names, Neighbours, Substitution, Tree};

    fn chosen(all: &[SourceKind], inputs: &[Input], worth: impl Fn(SourceKind) -> f64) -> Vec<SourceKind> {
        let gain = |kinds: &[SourceKind]| Ok(1.0 + kinds.iter().map(|&kind| worth(kind)).sum::<f64>());
        choose(all, |input| inputs.contains(&input), gain).unwrap()
    }

    #[test]
    fn sources_go_while_together_they_cost_little() {
        let all = [Graph, Tree, Neighbours, Substitution];
        assert_eq!(chosen(&all, &[Input::Graph], |_| 0.0), [Graph]);
        assert_eq!(chosen(&all, &[Input::Graph], |_| 0.1), all);
        assert_eq!(chosen(&all, &[Input::Graph], |_| 0.004), [Graph, Neighbours, Substitution]);
        assert_eq!(chosen(&all, &[Input::Graph], |kind| if kind == Tree { 0.1 } else { 0.0 }), [Tree]);
    }

    #[test]
    fn no_input_is_left_unread() {
        let all = [Graph, Tree, Neighbours, Names, Substitution];
        assert_eq!(chosen(&all, &[Input::Graph, Input::Texts], |_| 0.0), [Neighbours, Names]);
    }
}
