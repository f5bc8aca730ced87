//! A trained tree in flat arrays, and beam search in it.

use super::grow::Grown;
use super::packed::{CHILDREN, END, WINDOW, add_products, prefetch_buckets};
use crate::features::Item;
use crate::sources::Scorer;
use crate::sparse::{Accumulator, Entry, Matrix, keep_best, rank};
use crate::store::Array;
use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, dispatch, prelude::*};
use serde::{Deserialize, Serialize};

/// Nodes kept at each level.
const BEAM: usize = 10;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Node {
    /// Where its parts start in the tree's arrays.
    units: u64,
    directory: u64,
    intercepts: u32,
    buckets: u32,
    /// The number of the first child: a node, or for a leaf a place in the tree's `classes`.
    first: u32,
    children: u16,
    is_leaf: u16,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Tree {
    nodes: Array<Node>,
    intercepts: Array<f32>,
    directory: Array<u32>,
    units: Array<u16>,
    classes: Array<u32>,
}

impl Tree {
    pub fn new(grown: Vec<Grown>, classes: Vec<u32>) -> Self {
        let (mut nodes, mut intercepts, mut directory) = (Vec::new(), Vec::new(), Vec::new());
        let mut units =
            Vec::with_capacity(grown.iter().map(|node| node.packed.units.len()).sum::<usize>() + WINDOW);
        for node in grown {
            nodes.push(Node {
                units: units.len() as u64,
                directory: directory.len() as u64,
                intercepts: intercepts.len() as u32,
                buckets: node.packed.directory.len() as u32 - 1,
                first: node.first as u32,
                children: node.intercepts.len() as u16,
                is_leaf: node.is_leaf.into(),
            });
            intercepts.extend(node.intercepts);
            directory.extend(node.packed.directory);
            units.extend(node.packed.units);
        }
        units.extend([END; WINDOW]);
        Self {
            nodes: nodes.into(),
            intercepts: intercepts.into(),
            directory: directory.into(),
            units: units.into(),
            classes: classes.into(),
        }
    }

    /// Whether a search stays within the arrays, ends, and finds only classes below `classes`.
    pub fn fits(&self, classes: usize) -> bool {
        let sound = |(index, node): (usize, &Node)| {
            let (first, children) = (node.first as usize, usize::from(node.children));
            let directory = self
                .directory
                .get(node.directory as usize..)
                .and_then(|rest| rest.get(..=node.buckets as usize));
            let room = self.units.len().checked_sub((node.units as usize).saturating_add(WINDOW));
            children <= CHILDREN
                && node.buckets.is_power_of_two()
                && node.intercepts as usize + children <= self.intercepts.len()
                && if node.is_leaf == 0 {
                    first > index && first + children <= self.nodes.len()
                } else {
                    first + children <= self.classes.len()
                }
                && directory
                    .zip(room)
                    .is_some_and(|(directory, room)| directory.iter().all(|&start| start as usize <= room))
        };
        !self.nodes.is_empty()
            && self.nodes.iter().enumerate().all(sound)
            && self.classes.iter().all(|&class| (class as usize) < classes)
    }

    /// Fills `search.found` with the classes in the beam's leaves and the logarithms of their scores.
    #[inline(always)]
    fn search<S: Simd>(&self, simd: S, vector: &[Entry], search: &mut Beams) {
        let Beams { beam, next, found } = search;
        beam.clear();
        beam.push(Entry::new(0, 0.0));
        found.clear();
        while !beam.is_empty() {
            for parent in beam.drain(..) {
                let node = self.nodes[parent.index()];
                let directory = &self.directory[node.directory as usize..][..=node.buckets as usize];
                let (units, children) = (&self.units[node.units as usize..], usize::from(node.children));
                let mut margins = [0.0; CHILDREN];
                margins[..children].copy_from_slice(&self.intercepts[node.intercepts as usize..][..children]);
                for features in vector.chunks(128) {
                    prefetch_buckets(directory, units, features);
                    add_products(simd, directory, units, features, &mut margins);
                }
                let scores =
                    margins[..children].iter().map(|margin| parent.value - (1.0 - margin).max(0.0).powi(3));
                if node.is_leaf == 0 {
                    next.extend(scores.zip(node.first..).map(|(score, child)| Entry::new(child, score)));
                } else {
                    found.extend(
                        scores
                            .zip(&self.classes[node.first as usize..])
                            .map(|(score, &class)| Entry::new(class, score)),
                    );
                }
            }
            keep_best(next, BEAM);
            std::mem::swap(beam, next);
        }
    }
}

#[derive(Default)]
struct Beams {
    beam: Vec<Entry>,
    next: Vec<Entry>,
    found: Vec<Entry>,
}

pub(super) struct Search<'a> {
    trees: &'a [Tree],
    members: &'a Matrix,
    level: Level,
    beams: Beams,
    /// The mean score of each class.
    scores: Accumulator,
}

impl<'a> Search<'a> {
    pub fn new(trees: &'a [Tree], members: &'a Matrix) -> Self {
        Self {
            trees,
            members,
            level: Level::new(),
            beams: Beams::default(),
            scores: Accumulator::new(members.height()),
        }
    }
}

impl Scorer for Search<'_> {
    fn rank(&mut self, item: &Item, limit: usize, ranking: &mut Vec<Entry>) {
        self.scores.clear();
        if item.vector.is_empty() {
            return;
        }
        for tree in self.trees {
            dispatch!(self.level, simd => tree.search(simd, &item.vector, &mut self.beams));
            // Among several trees, a class's mean can be high though no single tree ranks it so.
            keep_best(
                &mut self.beams.found,
                if self.trees.len() == 1 { limit } else { limit.saturating_mul(8) },
            );
            self.scores.add_with(&self.beams.found, |score| score.exp() / self.trees.len() as f32);
        }
        for class in self.scores.entries() {
            ranking.extend(
                self.members.row(class.index()).iter().map(|label| Entry::new(label.id, class.value)),
            );
        }
        rank(ranking, limit);
    }
}
