//! A trained tree in flat arrays.

use super::packed::{CHILDREN, END, FEATURES, Packed, Products, WINDOW, prefetch_buckets};
use crate::sparse::{Entry, Matrix};
use crate::store::{Array, prefetch};
use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, dispatch, prelude::*};
use serde::{Deserialize, Serialize};

/// Features that are loaded ahead. A longer vector hides the memory's latency by itself.
const FEATURES_AHEAD: usize = 24;

/// A node as training leaves it.
#[derive(Default)]
pub(super) struct TrainedNode {
    pub is_leaf: bool,
    /// The number of the first child: a node, or for a leaf a position in the order of classes.
    pub first: usize,
    pub intercepts: Vec<f32>,
    pub packed: Packed,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Node {
    /// Where its parts start in the tree's arrays.
    units: u64,
    directory: u64,
    intercepts: u32,
    buckets: u32,
    /// As in [`TrainedNode`].
    pub first: u32,
    children: u16,
    is_leaf: u16,
}

impl Node {
    pub fn children(self) -> usize {
        self.children.into()
    }

    pub fn is_leaf(self) -> bool {
        self.is_leaf != 0
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Tree {
    /// Level by level, the root first.
    pub nodes: Array<Node>,
    intercepts: Array<f32>,
    directory: Array<u32>,
    units: Array<u16>,
    /// The classes, leaf by leaf.
    pub classes: Array<u32>,
}

impl Tree {
    pub fn new(trained: Vec<TrainedNode>, classes: Vec<u32>) -> Self {
        let all_units: usize = trained.iter().map(|node| node.packed.units.len()).sum();
        let mut units = Vec::with_capacity(all_units + WINDOW);
        let mut nodes = Vec::new();
        let mut intercepts = Vec::new();
        let mut directory = Vec::new();
        for node in trained {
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

    fn has_weights_of(&self, node: Node) -> bool {
        let directory =
            self.directory.get(node.directory as usize..).and_then(|rest| rest.get(..=node.buckets as usize));
        let room = self.units.len().checked_sub((node.units as usize).saturating_add(WINDOW));
        let (Some(directory), Some(room)) = (directory, room) else { return false };
        node.buckets.is_power_of_two()
            && node.intercepts as usize + node.children() <= self.intercepts.len()
            && directory.iter().all(|&start| start as usize <= room)
    }

    fn has_children_of(&self, index: usize, node: Node) -> bool {
        let first = node.first as usize;
        let end = first + node.children();
        let are_there =
            if node.is_leaf() { end <= self.classes.len() } else { first > index && end <= self.nodes.len() };
        are_there && node.children() <= CHILDREN
    }

    /// Whether a search stays within the arrays, ends, and finds only classes below `classes`.
    pub fn is_valid(&self, classes: usize) -> bool {
        let is_sound =
            |(index, &node): (usize, &Node)| self.has_children_of(index, node) && self.has_weights_of(node);
        !self.nodes.is_empty()
            && self.nodes.iter().enumerate().all(is_sound)
            && self.classes.iter().all(|&class| (class as usize) < classes)
    }

    /// Each label's position in the order of classes, or `u32::MAX`.
    pub fn positions(&self, members: &Matrix) -> Vec<u32> {
        let mut positions = vec![u32::MAX; members.width()];
        for (&class, position) in self.classes.iter().zip(0..) {
            for label in members.row(class as usize) {
                positions[label.index()] = position;
            }
        }
        positions
    }

    #[inline(always)]
    fn add_margins<S: Simd>(
        &self,
        simd: S,
        node: Node,
        vector: &[Entry],
        products: &mut Products,
        margins: &mut [f32; CHILDREN],
    ) {
        let directory = &self.directory[node.directory as usize..][..=node.buckets as usize];
        let units = &self.units[node.units as usize..];
        for features in vector.chunks(FEATURES) {
            prefetch_buckets(directory, units, features);
            products.add(simd, directory, units, features, margins);
        }
    }

    /// Starts loading where a node keeps the first features of a vector.
    #[inline]
    pub fn prefetch_directory(&self, node: u32, vector: &[Entry]) {
        let node = self.nodes[node as usize];
        let directory = &*self.directory;
        for feature in vector.iter().take(FEATURES_AHEAD) {
            prefetch(directory, node.directory as usize + (feature.id & (node.buckets - 1)) as usize);
        }
        prefetch(&self.intercepts, node.intercepts as usize);
    }

    /// Sets the first of `margins` to those of a node's children, and the rest to minus infinity.
    #[inline]
    pub fn margins(
        &self,
        node: Node,
        vector: &[Entry],
        scratch: &mut Scratch,
        margins: &mut [f32; CHILDREN],
    ) {
        let intercepts = &self.intercepts[node.intercepts as usize..][..node.children()];
        margins.fill(f32::NEG_INFINITY);
        margins[..intercepts.len()].copy_from_slice(intercepts);
        dispatch!(scratch.level, simd => self.add_margins(simd, node, vector, &mut scratch.products, margins));
    }
}

/// What one thread needs to work out margins.
pub(super) struct Scratch {
    pub level: Level,
    products: Box<Products>,
}

impl Default for Scratch {
    fn default() -> Self {
        Self { level: Level::new(), products: Box::default() }
    }
}
