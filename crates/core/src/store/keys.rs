//! What identifies each label, in the order that breaks ties.

use super::Strings;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// The labels' keys by id. Ids follow the keys' order (whole numbers first, by value), so a tie breaks the
/// same way however the input's rows were arranged.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct LabelKeys(Strings);

fn order(name: &str) -> (usize, &str) {
    (if name.bytes().all(|byte| byte.is_ascii_digit()) { name.len() } else { usize::MAX }, name)
}

impl LabelKeys {
    /// Sorts distinct names. Also returns each one's new id, or `u32::MAX` for the empty name, which
    /// is no label.
    pub fn sorted(names: &Strings) -> (Self, Vec<u32>) {
        let mut sorted: Vec<_> =
            names.iter().map(order).zip(0u32..).filter(|((_, name), _)| !name.is_empty()).collect();
        sorted.par_sort_unstable();
        let mut ids = vec![u32::MAX; names.len()];
        sorted.iter().zip(0..).for_each(|(&(_, old), new)| ids[old as usize] = new);
        (Self(sorted.iter().map(|&((_, name), _)| name).collect()), ids)
    }

    /// The id of `name`, if it is a label. A model of format 1 may hold a URI in angle brackets, which
    /// readers take off.
    pub fn find(&self, name: &str) -> Option<u32> {
        let in_brackets = || name.contains(':').then(|| self.find_exactly(&format!("<{name}>")))?;
        self.find_exactly(name).or_else(in_brackets)
    }

    fn find_exactly(&self, name: &str) -> Option<u32> {
        let (mut low, mut high, wanted) = (0, self.len(), order(name));
        while low < high {
            let middle = (low + high) / 2;
            if order(self.get(middle)) < wanted { low = middle + 1 } else { high = middle }
        }
        (low < self.len() && self.get(low) == name).then_some(low as u32)
    }
}

impl std::ops::Deref for LabelKeys {
    type Target = Strings;

    fn deref(&self) -> &Strings {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_come_first_by_value() {
        let (labels, ids) = LabelKeys::sorted(&["b", "10", "B", "9"].into_iter().collect());
        assert_eq!(labels.iter().collect::<Vec<_>>(), ["9", "10", "B", "b"]);
        assert_eq!(ids, [3, 1, 2, 0]);
        assert_eq!((labels.find("10"), labels.find("b"), labels.find("c")), (Some(1), Some(3), None));
    }
}
