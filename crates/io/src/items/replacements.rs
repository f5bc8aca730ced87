//! Finds the label that takes over each deprecated one's examples.

use labelprune_core::sparse::{Entry, Matrix, to_set};

/// The labels in use at which a label's chains of replacements end.
#[derive(Clone, Copy, PartialEq)]
enum Heirs {
    None,
    One(u32),
    /// The concept was split, and nothing says which part an example belongs to.
    Several,
}

impl Heirs {
    fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::None, heirs) | (heirs, Self::None) => heirs,
            _ if self == other => self,
            _ => Self::Several,
        }
    }
}

/// The label that stands for each: itself, unless it is deprecated and has exactly one heir.
pub(super) struct Replacements(Vec<u32>);

impl Replacements {
    /// `predecessors` has a row for each label, with those that name it as their replacement. Heirs pass
    /// backwards along these. A label's heirs change at most twice, so cycles end and the time is linear.
    pub fn new(predecessors: &Matrix, deprecated: &[u32]) -> Self {
        let labels = predecessors.all_rows();
        let mut heirs: Vec<Heirs> = labels.clone().map(Heirs::One).collect();
        let mut is_deprecated = vec![false; heirs.len()];
        for &label in deprecated {
            heirs[label as usize] = Heirs::None;
            is_deprecated[label as usize] = true;
        }
        let mut changed: Vec<usize> = (0..heirs.len()).filter(|&label| !is_deprecated[label]).collect();
        while let Some(label) = changed.pop() {
            for old in predecessors.row(label).iter().map(|old| old.index()).filter(|&old| is_deprecated[old])
            {
                let joined = heirs[old].and(heirs[label]);
                if joined != heirs[old] {
                    heirs[old] = joined;
                    changed.push(old);
                }
            }
        }
        let stand_in = |(label, heirs)| if let Heirs::One(heir) = heirs { heir } else { label };
        Self(labels.zip(heirs).map(stand_in).collect())
    }

    pub fn replaces(&self, label: u32) -> bool {
        self.0[label as usize] != label
    }

    /// Sets of labels, with each label's stand-in in its place.
    pub fn apply(&self, sets: &Matrix) -> Matrix {
        Matrix::from_fn((sets.height(), sets.width()), |index, row| {
            row.extend(sets.row(index).iter().map(|label| Entry::new(self.0[label.index()], 1.0)));
            to_set(row);
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chains_are_followed_but_splits_and_closed_cycles_are_not() {
        // Labels 0 and 1 are in use. Each pair is an old label and its replacement.
        let chain = [(2, 3), (3, 0)];
        let split = [(4, 0), (4, 1)];
        let closed_cycle = [(5, 6), (6, 5)];
        let open_cycle = [(7, 8), (8, 7), (8, 1)];
        let rejoined = [(9, 2), (9, 0)];
        let pairs = [&chain[..], &split, &closed_cycle, &open_cycle, &rejoined, &[(0, 1)]].concat();
        let predecessors = Matrix::from_fn((10, 10), |label, row| {
            row.extend(pairs.iter().filter(|&&(_, new)| new == label).map(|&(old, _)| Entry::new(old, 1.0)));
        });
        let deprecated: Vec<u32> = (2..10).collect();
        assert_eq!(Replacements::new(&predecessors, &deprecated).0, [0, 1, 0, 0, 4, 5, 6, 1, 1, 0]);
    }
}
