//! The source: one or more trees, whose scores are averaged.

use super::beam::{Beams, Reached, penalty};
use super::classes::Classes;
use super::nodes::Tree;
use super::{cluster, grow};
use crate::evidence::{CandidatePool, Part, measures};
use crate::features::Item;
use crate::sources::{Findings, Ground, Reason, Request, Scorer, Source, Training};
use crate::sparse::{Accumulator, Entry, Matrix, keep_best, rank};
use crate::{Input, Result};
use fearless_simd::Level;
use serde::{Deserialize, Serialize};
use std::sync::OnceLock;

measures! {
    /// What the trees say of a label, as means over them. All are 0 where the search missed its leaf.
    pub struct TreeMeasures {
        reached: "in the beam", LINEAR;
        /// It is counted from where most labels lie, which is also a fair guess for one not reached.
        margin: "margin + 1", LINEAR;
        /// The score of its leaf.
        path: "path", log(1e-3);
        score: "score", log(1e-4);
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Limits {
    /// Nodes kept at each level.
    beam: u16,
    /// Each of several trees gives this many times the labels asked for, since a class's mean can be
    /// high though no single tree ranks it so.
    surplus: usize,
}

const LIMITS: Limits = Limits { beam: 10, surplus: 8 };

/// One or more label trees.
#[derive(Serialize, Deserialize)]
pub struct Forest {
    limits: Limits,
    trees: Vec<Tree>,
    /// The labels of each class.
    members: Matrix,
    /// For each tree, each label's position in its order of classes. Only evidence needs it.
    #[serde(skip)]
    positions: OnceLock<Vec<Vec<u32>>>,
}

impl Source for Forest {
    type Measures = TreeMeasures;
    const INPUTS: &[Input] = &[Input::Texts, Input::Graph, Input::Features];
    const READS_VECTORS: bool = true;

    fn fit(training: &Training) -> Result<Self> {
        let classes = Classes::find(training.truth, training.examples);
        let count = training.settings.trees;
        training.watch.begin("growing the label tree", (classes.len() * (count + 1)) as u64);
        let centroids = cluster::centroids(&classes.examples, training.vectors, training.watch)?;
        let trees = (0..count as u64).map(|tree| grow::tree(training, &classes, &centroids, tree));
        let trees = trees.collect::<Result<_>>()?;
        Ok(Self { limits: LIMITS, trees, members: classes.members, positions: OnceLock::new() })
    }

    fn is_valid(&self, labels: usize) -> bool {
        self.limits.beam > 0
            && self.members.width() == labels
            && self.trees.iter().all(|tree| tree.is_valid(self.members.height()))
    }

    fn scorer(&self) -> Box<dyn Scorer + '_> {
        Box::new(Search {
            forest: self,
            level: Level::new(),
            beams: self.trees.iter().map(|_| Beams::default()).collect(),
            item: 0,
            classes: Vec::new(),
            scores: Accumulator::new(self.members.height()),
        })
    }
}

struct Search<'a> {
    forest: &'a Forest,
    level: Level,
    /// For each tree.
    beams: Vec<Beams>,
    /// The index in the block of the item that labels were proposed for.
    item: usize,
    classes: Vec<Entry>,
    /// The mean score of each class.
    scores: Accumulator,
}

/// Where a search met a label.
struct Hit<'a> {
    tree: &'a Tree,
    leaf: &'a Reached,
    child: usize,
}

/// Sets `classes` to the best `limit` (0: all) of some leaves, with the logarithms of their scores.
fn best_classes(tree: &Tree, leaves: &[Reached], limit: usize, classes: &mut Vec<Entry>) {
    let mut leaves: Vec<&Reached> = leaves.iter().collect();
    // No class scores above its leaf, so the best leaves soon rule out the others.
    leaves.sort_unstable_by(|a, b| b.path.total_cmp(&a.path));
    let mut least = f32::MIN;
    classes.clear();
    for leaf in leaves {
        if leaf.path < least {
            break;
        }
        let scored = leaf.scores().zip(&tree.classes[leaf.node.first as usize..]);
        classes.extend(
            scored.filter(|&(score, _)| score >= least).map(|(score, &class)| Entry::new(class, score)),
        );
        if limit > 0 && classes.len() >= limit.saturating_mul(2) {
            keep_best(classes, limit);
            least = classes.iter().fold(f32::MAX, |least, class| least.min(class.value));
        }
    }
    keep_best(classes, limit);
}

impl Search<'_> {
    /// The trees whose search for the item reached a label.
    #[inline]
    fn hits(&self, label: u32) -> impl Iterator<Item = Hit<'_>> {
        let Forest { trees, members, positions, .. } = self.forest;
        let positions = positions.get_or_init(|| trees.iter().map(|tree| tree.positions(members)).collect());
        trees.iter().zip(&self.beams).zip(positions).filter_map(move |((tree, beams), positions)| {
            let position = *positions.get(label as usize)?;
            beams.leaves(self.item).iter().find_map(|leaf| {
                let child = position.wrapping_sub(leaf.node.first) as usize;
                (child < leaf.node.children()).then_some(Hit { tree, leaf, child })
            })
        })
    }
}

impl Scorer for Search<'_> {
    fn search(&mut self, block: &[Item]) {
        for (tree, beams) in self.forest.trees.iter().zip(&mut self.beams) {
            beams.search(tree, self.level, self.forest.limits.beam.into(), block);
        }
    }

    fn propose(
        &mut self,
        Request { index, limit, .. }: Request,
        ranking: &mut Vec<Entry>,
    ) -> &mut dyn Findings {
        let Forest { trees, members, limits, .. } = self.forest;
        let limit_a_tree = if trees.len() == 1 { limit } else { limit.saturating_mul(limits.surplus) };
        self.item = index;
        self.scores.clear();
        for (tree, beams) in trees.iter().zip(&self.beams) {
            best_classes(tree, beams.leaves(index), limit_a_tree, &mut self.classes);
            self.scores.add_with(&self.classes, |score| score.exp() / trees.len() as f32);
        }
        for class in self.scores.entries() {
            ranking.extend(members.row(class.index()).iter().map(|label| Entry::new(label.id, class.value)));
        }
        rank(ranking, limit);
        self
    }
}

impl Findings for Search<'_> {
    fn describe(&mut self, _item: &Item, pool: &CandidatePool, part: Part) {
        let share = 1.0 / self.forest.trees.len() as f32;
        let mut rows = part.typed::<TreeMeasures>();
        for (slot, candidate) in pool.candidates().iter().enumerate() {
            let row = &mut rows[slot];
            for Hit { leaf, child, .. } in self.hits(candidate.id) {
                let margin = leaf.margins[child];
                row.reached += share;
                row.margin += share * (margin + 1.0);
                row.path += share * leaf.path.exp();
                row.score += share * (leaf.path + penalty(margin)).exp();
            }
        }
    }

    fn reasons(&self, item: &Item, label: u32) -> Vec<Reason> {
        let reason = |&feature: &Entry| {
            let added = |Hit { tree, leaf, child }| {
                let margin = |vector: &[Entry]| tree.margins(self.level, leaf.node, vector)[child];
                margin(&[feature]) - margin(&[])
            };
            Reason { ground: Ground::Column(feature.id), weight: self.hits(label).map(added).sum() }
        };
        item.vector.iter().map(reason).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sources::testing::Collection;

    /// Every label with its score, from a plain walk that keeps `beam` nodes at each level.
    fn plain_search(forest: &Forest, vector: &[Entry], beam: usize) -> Vec<Entry> {
        let tree = &forest.trees[0];
        let mut labels = Vec::new();
        let mut nodes = vec![Entry::new(0, 0.0)];
        while !nodes.is_empty() {
            for parent in std::mem::take(&mut nodes) {
                let node = tree.nodes[parent.index()];
                let margins = tree.margins(Level::baseline(), node, vector);
                for (child, &margin) in (node.first..).zip(&margins[..node.children()]) {
                    let score = parent.value + penalty(margin);
                    if node.is_leaf() {
                        let members = forest.members.row(tree.classes[child as usize] as usize);
                        labels.extend(members.iter().map(|label| Entry::new(label.id, score.exp())));
                    } else {
                        nodes.push(Entry::new(child, score));
                    }
                }
            }
            rank(&mut nodes, beam);
        }
        labels
    }

    #[test]
    fn a_block_search_equals_a_plain_walk_and_with_a_wide_beam_brute_force() {
        let collection = Collection::random(3000, 2000);
        let mut forest = Forest::fit(&collection.training()).unwrap();
        let items = collection.other_items();
        assert_eq!(plain_search(&forest, &items[0].vector, 0).len(), 2000);
        for (beam, plain_beam) in [(1, 1), (3, 3), (1000, 0)] {
            forest.limits.beam = beam;
            let mut scorer = forest.scorer();
            for block in items.chunks(17) {
                scorer.search(block);
                for (index, item) in block.iter().enumerate() {
                    let mut ranking = Vec::new();
                    scorer.propose(Request { item, index, limit: 20, pooled: &[] }, &mut ranking);
                    let mut expected = plain_search(&forest, &item.vector, plain_beam);
                    rank(&mut expected, 20);
                    assert_eq!(ranking, expected, "beam {beam}");
                }
            }
        }
    }
}
