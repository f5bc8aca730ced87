//! A trained tree in flat arrays, and beam search in it.

use super::grow::Grown;
use super::packed::{CHILDREN, END, WINDOW, add_products, prefetch_buckets};
use crate::sparse::{Entry, Matrix, keep_best};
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

    /// Each label's place in the order of classes, or `u32::MAX`.
    pub fn places(&self, members: &Matrix) -> Vec<u32> {
        let mut places = vec![u32::MAX; members.width()];
        for (&class, place) in self.classes.iter().zip(0..) {
            members.row(class as usize).iter().for_each(|label| places[label.index()] = place);
        }
        places
    }

    /// The margin of each of a node's children.
    #[inline(always)]
    fn margins<S: Simd>(&self, simd: S, node: Node, vector: &[Entry]) -> [f32; CHILDREN] {
        let directory = &self.directory[node.directory as usize..][..=node.buckets as usize];
        let (units, children) = (&self.units[node.units as usize..], usize::from(node.children));
        let mut margins = [0.0; CHILDREN];
        margins[..children].copy_from_slice(&self.intercepts[node.intercepts as usize..][..children]);
        for features in vector.chunks(128) {
            prefetch_buckets(directory, units, features);
            add_products(simd, directory, units, features, &mut margins);
        }
        margins
    }

    /// Finds the leaves that `vector` leads to.
    pub fn search(&self, level: Level, vector: &[Entry], beams: &mut Beams) {
        let Beams { beam, next, leaves } = beams;
        leaves.clear();
        beam.extend((!vector.is_empty()).then_some(Entry::new(0, 0.0)));
        while !beam.is_empty() {
            for parent in beam.drain(..) {
                let node = self.nodes[parent.index()];
                let leaf = Leaf {
                    node,
                    path: parent.value,
                    margins: dispatch!(level, simd => self.margins(simd, node, vector)),
                };
                if node.is_leaf == 0 {
                    next.extend(
                        leaf.scores().zip(node.first..).map(|(score, child)| Entry::new(child, score)),
                    );
                } else {
                    leaves.push(leaf);
                }
            }
            keep_best(next, BEAM);
            std::mem::swap(beam, next);
        }
    }

    /// A leaf's classes with the logarithms of their scores.
    pub fn classes(&self, leaf: &Leaf) -> impl Iterator<Item = Entry> {
        leaf.scores()
            .zip(&self.classes[leaf.node.first as usize..])
            .map(|(score, &class)| Entry::new(class, score))
    }

    /// What one feature adds to the margin of a leaf's child.
    pub fn contribution(&self, level: Level, leaf: &Leaf, child: usize, feature: Entry) -> f32 {
        let margin =
            |vector: &[Entry]| dispatch!(level, simd => self.margins(simd, leaf.node, vector))[child];
        margin(&[feature]) - margin(&[])
    }
}

/// The logarithm of the factor by which a margin scales a score.
#[inline]
pub(super) fn penalty(margin: f32) -> f32 {
    -(1.0 - margin).max(0.0).powi(3)
}

/// A node that a search reached.
pub(super) struct Leaf {
    node: Node,
    /// The logarithm of its own score.
    pub path: f32,
    pub margins: [f32; CHILDREN],
}

impl Leaf {
    fn scores(&self) -> impl Iterator<Item = f32> {
        self.margins[..usize::from(self.node.children)].iter().map(|&margin| self.path + penalty(margin))
    }
}

/// One search's state, and its result.
#[derive(Default)]
pub(super) struct Beams {
    beam: Vec<Entry>,
    next: Vec<Entry>,
    pub leaves: Vec<Leaf>,
}

impl Beams {
    /// The leaf reached, if any, that holds this place of the order of classes, and which child it is.
    pub fn find(&self, place: u32) -> Option<(&Leaf, usize)> {
        let mut children =
            self.leaves.iter().map(|leaf| (leaf, place.wrapping_sub(leaf.node.first) as usize));
        children.find(|&(leaf, child)| child < usize::from(leaf.node.children))
    }
}
