//! The source: one or more trees, whose scores are averaged.

use super::beam::{Beams, Reached, Width, least_of_best, penalty};
use super::classes::Classes;
use super::nodes::{Scratch, Tree};
use super::packed::CHILDREN;
use super::thinning::Thinning;
use super::{cluster, grow};
use crate::evidence::{CandidatePool, Part, measures};
use crate::features::Item;
use crate::sources::{Findings, Ground, Reason, Request, Scorer, Source, Training};
use crate::sparse::{Accumulator, Entry, Matrix, keep_best, rank};
use crate::{Input, Result};
use fearless_simd::{Level, dispatch};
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
    /// How far a node's path may lie below the best one's, where other sources make up for what that misses.
    spread: Option<f32>,
    /// How far the logarithm of a class's score may lie below the best one's, likewise.
    depth: Option<f32>,
    /// Which features are read, if not all.
    thinning: Option<Thinning>,
}

const LIMITS: Limits = Limits { beam: 10, surplus: 8, spread: None, depth: None, thinning: None };

const CALIBRATED_LIMITS: Limits = Limits { spread: Some(3.5), depth: Some(7.0), ..LIMITS };

impl Limits {
    fn width(self, is_thorough: bool) -> Width {
        Width {
            nodes: self.beam.into(),
            spread: self.spread.filter(|_| !is_thorough).unwrap_or(f32::INFINITY),
        }
    }
}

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
        let thinning = Thinning::of(training);
        let thinned = thinning
            .map(|thinning| training.shared.get(|| Ok(thinning.of_all(training.vectors))))
            .transpose()?;
        let training = &Training {
            vectors: thinned.as_ref().map_or(training.vectors, |thinned| &thinned.0),
            ..*training
        };
        let limits = if training.describes { Limits { thinning, ..CALIBRATED_LIMITS } } else { LIMITS };
        let classes = Classes::find(training.truth, training.examples);
        let count = training.settings.trees;
        training.watch.begin("growing the label tree", (classes.len() * (count + 1)) as u64);
        let centroids = cluster::centroids(&classes.examples, training.vectors, training.watch)?;
        let seeds = (0..count as u64).map(|tree| cluster::child_seed(training.seed, tree));
        let orders: Vec<Vec<u32>> = seeds.clone().map(|seed| grow::order(&centroids, seed)).collect();
        drop(centroids);
        let trees =
            orders.into_iter().zip(seeds).map(|(order, seed)| grow::tree(training, &classes, order, seed));
        let trees = trees.collect::<Result<_>>()?;
        Ok(Self { limits, trees, members: classes.members, positions: OnceLock::new() })
    }

    fn is_valid(&self, labels: usize) -> bool {
        self.limits.beam > 0
            && self.members.width() == labels
            && self.trees.iter().all(|tree| tree.is_valid(self.members.height()))
    }

    fn scorer(&self) -> Box<dyn Scorer + '_> {
        Box::new(Search {
            forest: self,
            thinned: Vec::new(),
            thorough: self.trees.iter().map(|_| Beams::default()).collect(),
            is_thorough: false,
            beams: self.trees.iter().map(|_| Beams::default()).collect(),
            item: 0,
            classes: Vec::new(),
            scores: Accumulator::new(self.members.height()),
        })
    }
}

struct Search<'a> {
    forest: &'a Forest,
    /// The vectors of the block's items, if they are thinned.
    thinned: Vec<Vec<Entry>>,
    /// For each tree.
    beams: Vec<Beams>,
    /// The same for one item whose search was to be thorough.
    thorough: Vec<Beams>,
    is_thorough: bool,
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

/// Sets `classes` to the best `limit` (0: all) of some leaves, with the logarithms of their scores. Those
/// that lie more than `depth` below the best are left out.
fn best_classes(tree: &Tree, leaves: &[Reached], limit: usize, depth: f32, classes: &mut Vec<Entry>) {
    classes.clear();
    dispatch!(Level::new(), simd => {
        let mut least = least_of_best(simd, leaves, limit);
        for leaf in leaves {
            least = least.max(leaf.best_score(simd) - depth);
        }
        for leaf in leaves {
            leaf.append_from(simd, least, classes);
        }
    });
    for class in classes.iter_mut() {
        class.id = tree.classes[class.index()];
    }
    keep_best(classes, limit);
}

impl Search<'_> {
    /// The leaves of one tree that the item reached.
    #[inline]
    fn leaves(&self, tree: usize) -> &[Reached] {
        if self.is_thorough { self.thorough[tree].leaves(0) } else { self.beams[tree].leaves(self.item) }
    }

    /// The features that the trees read of an item of the block.
    fn vector<'a>(thinned: &'a [Vec<Entry>], index: usize, item: &'a Item) -> &'a [Entry] {
        thinned.get(index).unwrap_or(&item.vector)
    }

    /// The trees whose search for the item reached a label.
    #[inline]
    fn hits(&self, label: u32) -> impl Iterator<Item = Hit<'_>> {
        let Forest { trees, members, positions, .. } = self.forest;
        let positions = positions.get_or_init(|| trees.iter().map(|tree| tree.positions(members)).collect());
        trees.iter().zip(positions).enumerate().filter_map(move |(number, (tree, positions))| {
            let position = *positions.get(label as usize)?;
            self.leaves(number).iter().find_map(|leaf| {
                let child = position.wrapping_sub(leaf.node.first) as usize;
                (child < leaf.node.children()).then_some(Hit { tree, leaf, child })
            })
        })
    }
}

impl Scorer for Search<'_> {
    fn search(&mut self, block: &[Item]) {
        let Forest { trees, limits, .. } = self.forest;
        if let Some(thinning) = limits.thinning {
            self.thinned.resize_with(self.thinned.len().max(block.len()), Vec::new);
            for (item, thinned) in block.iter().zip(&mut self.thinned) {
                thinning.apply(&item.vector, thinned);
            }
        }
        let vectors: Vec<_> =
            block.iter().enumerate().map(|(index, item)| Self::vector(&self.thinned, index, item)).collect();
        for (tree, beams) in trees.iter().zip(&mut self.beams) {
            beams.search(tree, limits.width(false), &vectors);
        }
    }

    fn propose(&mut self, request: Request, ranking: &mut Vec<Entry>) -> &mut dyn Findings {
        let Request { item, index, limit, is_thorough, .. } = request;
        let Forest { trees, members, limits, .. } = self.forest;
        let limit_a_tree = if trees.len() == 1 { limit } else { limit.saturating_mul(limits.surplus) };
        let depth = limits.depth.filter(|_| !is_thorough).unwrap_or(f32::INFINITY);
        self.item = index;
        self.is_thorough = is_thorough;
        self.scores.clear();
        let mut classes = std::mem::take(&mut self.classes);
        for (number, tree) in trees.iter().enumerate() {
            if is_thorough {
                self.thorough[number].search(
                    tree,
                    limits.width(true),
                    &[Self::vector(&self.thinned, index, item)],
                );
            }
            best_classes(tree, self.leaves(number), limit_a_tree, depth, &mut classes);
            self.scores.add_with(&classes, |score| score.exp() / trees.len() as f32);
        }
        self.classes = classes;
        members.prefetch_rows(&self.classes);
        for class in self.scores.entries() {
            ranking.extend(members.row(class.index()).iter().map(|label| Entry::new(label.id, class.value)));
        }
        rank(ranking, limit);
        self
    }
}

impl Findings for Search<'_> {
    fn describe(&mut self, _item: &Item, pool: &CandidatePool, _whole: &CandidatePool, part: Part) {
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
        let mut scratch = Scratch::default();
        let mut margin = |&Hit { tree, leaf, child }: &Hit, vector: &[Entry]| {
            let mut margins = [0.0; CHILDREN];
            tree.margins(leaf.node, vector, &mut scratch, &mut margins);
            margins[child]
        };
        let hits: Vec<Hit> = self.hits(label).collect();
        let reason = |&feature: &Entry| Reason {
            ground: Ground::Column(feature.id),
            weight: hits.iter().map(|hit| margin(hit, &[feature]) - margin(hit, &[])).sum(),
        };
        Self::vector(&self.thinned, self.item, item).iter().map(reason).collect()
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
                let mut margins = [0.0; CHILDREN];
                tree.margins(node, vector, &mut Scratch::default(), &mut margins);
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
                    scorer.propose(
                        Request { item, index, limit: 20, is_thorough: true, pooled: &[] },
                        &mut ranking,
                    );
                    let mut expected = plain_search(&forest, &item.vector, plain_beam);
                    rank(&mut expected, 20);
                    assert_eq!(ranking, expected, "beam {beam}");
                }
            }
        }
    }
}
