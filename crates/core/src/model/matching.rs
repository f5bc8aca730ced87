//! Chooses the held-out examples that the figures are measured on, to be like the items that were labelled.
//!
//! Twins, new authors and missing inputs all make items easier or harder, and all show in how sure
//! the model is of them. So as many examples are taken at each level of confidence as there are items.

use crate::sparse::Entry;

/// Half an octave each, from one label at 0.1 to some twenty sure ones. The lowest is for no label.
const LEVELS: usize = 24;
/// The level of one sure label.
const LEVEL_OF_ONE: f32 = 14.0;
/// Easy examples may fall short by this share. Harder ones stand in, which errs on the safe side.
const SHORTAGE: f64 = 0.1;
/// Nor are examples given up below this many for want of easy ones.
const PLENTY: f64 = 1000.0;
/// Hard examples may fall short by this share, beyond the sampling error.
const SLACK: f64 = 0.01;
/// Where there are hardly any as hard as the items, this many of the hardest are measured.
const HARDEST: usize = 200;
/// Fewer items than this make no figure, and say nothing of what a run is like.
pub(super) const FEWEST: usize = 30;

/// How sure the model is of an item that got these labels.
pub(super) fn level(labels: &[Entry]) -> usize {
    if labels.is_empty() {
        return 0;
    }
    let squares: f32 = labels.iter().map(|label| label.value * label.value).sum();
    ((2.0 * squares.log2() + LEVEL_OF_ONE) as usize).clamp(1, LEVELS - 1)
}

/// The number of items at each level of confidence.
#[derive(Clone, Copy, Debug, Default)]
pub struct Confidence([usize; LEVELS]);

impl Confidence {
    pub(super) fn add(&mut self, level: usize) {
        self.0[level] += 1;
    }

    pub(super) fn merge(&mut self, other: &Self) {
        for (count, more) in self.0.iter_mut().zip(other.0) {
            *count += more;
        }
    }

    fn items(&self) -> usize {
        self.0.iter().sum()
    }

    fn share_below(&self, level: usize) -> f64 {
        self.0[..level].iter().sum::<usize>() as f64 / self.items() as f64
    }

    /// The share of these examples that can be kept, if they are to be like `others`.
    fn usable_share(&self, others: &Self) -> f64 {
        let mut by_hard: f64 = 1.0;
        let mut by_easy: f64 = 1.0;
        for level in 1..LEVELS {
            let available = self.share_below(level);
            let wanted = others.share_below(level);
            let error = (wanted * (1.0 - wanted) / others.items().min(self.items()) as f64).sqrt();
            by_hard = by_hard.min(available / (wanted - error - SLACK).max(0.0));
            by_easy = by_easy.min((1.0 - available) / (1.0 - wanted - SHORTAGE).max(0.0));
        }
        by_hard.min(by_easy.max(PLENTY / self.items() as f64))
    }
}

/// The indices of the examples to measure, given each one's level, unless that is all of them.
pub(super) fn matching(levels: &[usize], others: &Confidence) -> Option<Vec<u32>> {
    let mut held_out = Confidence::default();
    for &level in levels {
        held_out.add(level);
    }
    let usable = held_out.usable_share(others);
    if others.items() < FEWEST || usable >= 1.0 {
        return None;
    }
    let size = (usable * levels.len() as f64).max(HARDEST.min(levels.len()) as f64);
    let mut chosen = Vec::new();
    for level in (0..LEVELS).rev() {
        let due = ((1.0 - others.share_below(level)) * size).round() as usize;
        let at_level = (0..levels.len() as u32).filter(|&item| levels[item as usize] == level);
        chosen.extend(at_level.take(due.saturating_sub(chosen.len())));
    }
    chosen.sort_unstable();
    let mut rest: Vec<u32> =
        (0..levels.len() as u32).filter(|item| chosen.binary_search(item).is_err()).collect();
    rest.sort_by_key(|&item| levels[item as usize]);
    chosen.extend(rest.into_iter().take(HARDEST.saturating_sub(chosen.len())));
    chosen.sort_unstable();
    (chosen.len() < levels.len()).then_some(chosen)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many are chosen at each of the first three levels.
    fn chosen(held_out: [usize; 3], others: [usize; 3]) -> Option<[usize; 3]> {
        let levels: Vec<usize> = (0..3).flat_map(|level| vec![level; held_out[level]]).collect();
        let others = Confidence(std::array::from_fn(|level| others.get(level).copied().unwrap_or(0)));
        let chosen = matching(&levels, &others)?;
        Some([0, 1, 2].map(|level| chosen.iter().filter(|&&item| levels[item as usize] == level).count()))
    }

    #[test]
    fn the_measured_are_as_hard_as_the_others_or_a_little_harder() {
        assert_eq!(chosen([3000, 500, 500], [600, 100, 100]), None);
        assert_eq!(chosen([3000, 500, 500], [550, 120, 130]), None);
        assert_eq!(chosen([3000, 500, 500], [800, 0, 0]), Some([3000, 0, 0]));
        assert_eq!(chosen([3000, 100, 0], [0, 0, 800]), Some([900, 100, 0]));
        assert_eq!(chosen([0, 500, 3000], [800, 0, 0]), Some([0, 200, 0]));
        let [hard, _, easy] = chosen([3000, 0, 4000], [600, 0, 200]).unwrap();
        assert!(hard == 3000 && (1000..1060).contains(&easy), "{hard} {easy}");
    }
}
