//! Asks the trees of a forest about an item, and averages their answers.

use super::Forest;
use super::search::{Beams, Leaf, Tree, penalty};
use crate::features::Item;
use crate::sources::{Reason, Scorer, Slate};
use crate::sparse::{Accumulator, Entry, keep_best, rank};
use fearless_simd::Level;

pub(super) struct Search<'a> {
    forest: &'a Forest,
    level: Level,
    /// For each tree.
    beams: Vec<Beams>,
    found: Vec<Entry>,
    /// The mean score of each class.
    scores: Accumulator,
}

impl<'a> Search<'a> {
    pub fn new(forest: &'a Forest) -> Self {
        let beams = forest.trees.iter().map(|_| Beams::default()).collect();
        Self {
            forest,
            level: Level::new(),
            beams,
            found: Vec::new(),
            scores: Accumulator::new(forest.members.height()),
        }
    }

    /// The trees whose last search reached a label, each with its leaf and its place there.
    fn reached(&self, label: u32) -> impl Iterator<Item = (&Tree, &Leaf, usize)> {
        let Forest { trees, members, places } = self.forest;
        let places = places.get_or_init(|| trees.iter().map(|tree| tree.places(members)).collect());
        trees.iter().zip(&self.beams).zip(places).filter_map(move |((tree, beams), places)| {
            let (leaf, child) = beams.find(*places.get(label as usize)?)?;
            Some((tree, leaf, child))
        })
    }
}

impl Scorer for Search<'_> {
    fn rank(&mut self, item: &Item, limit: usize, ranking: &mut Vec<Entry>) {
        let Forest { trees, members, .. } = self.forest;
        self.scores.clear();
        for (tree, beams) in trees.iter().zip(&mut self.beams) {
            tree.search(self.level, &item.vector, beams);
            self.found.clear();
            // Among several trees, a class's mean can be high though no single tree ranks it so.
            let (limit, mut least) =
                (if trees.len() == 1 { limit } else { limit.saturating_mul(8) }, f32::MIN);
            // No class scores above its leaf, so the best leaves soon rule out the others.
            beams.leaves.sort_by(|a, b| b.path.total_cmp(&a.path));
            for leaf in &beams.leaves {
                if leaf.path < least {
                    break;
                }
                self.found.extend(tree.classes(leaf).filter(|class| class.value >= least));
                if limit > 0 && self.found.len() >= limit.saturating_mul(2) {
                    keep_best(&mut self.found, limit);
                    least = self.found.iter().fold(f32::MAX, |least, class| least.min(class.value));
                }
            }
            keep_best(&mut self.found, limit);
            self.scores.add_with(&self.found, |score| score.exp() / trees.len() as f32);
        }
        for class in self.scores.entries() {
            ranking.extend(members.row(class.index()).iter().map(|label| Entry::new(label.id, class.value)));
        }
        rank(ranking, limit);
    }

    fn describe(&mut self, _item: &Item, slate: &mut Slate) {
        let share = 1.0 / self.forest.trees.len() as f32;
        slate.fill(|label| {
            self.reached(label).fold([0.0; 4], |sums, (_, leaf, child)| {
                let margin = leaf.margins[child];
                // The margin is counted from where most labels lie, which is also a fair guess for one not reached.
                let terms = [1.0, margin + 1.0, leaf.path.exp(), (leaf.path + penalty(margin)).exp()];
                std::array::from_fn(|i| sums[i] + share * terms[i])
            })
        });
    }

    fn reasons(&mut self, item: &Item, label: u32) -> Vec<(Reason, f32)> {
        let weight = |&feature| {
            self.reached(label)
                .map(|(tree, leaf, child)| tree.contribution(self.level, leaf, child, feature))
                .sum()
        };
        item.vector.iter().map(|feature| (Reason::Column(feature.id), weight(feature))).collect()
    }
}
