//! Beam search for a block of items, node by node, so that a node's weights are loaded once for all
//! the items that reach it.

use super::nodes::{Node, Tree};
use super::packed::CHILDREN;
use crate::features::Item;
use crate::sparse::{Entry, keep_best};
use fearless_simd::Level;

/// The logarithm of the factor by which a margin scales a score: the cubed hinge of XR-Linear.
#[inline]
pub(super) fn penalty(margin: f32) -> f32 {
    -(1.0 - margin).max(0.0).powi(3)
}

/// A node that an item reached.
pub(super) struct Reached {
    pub node: Node,
    /// The logarithm of its own score.
    pub path: f32,
    pub margins: [f32; CHILDREN],
}

impl Reached {
    /// The logarithm of each child's score.
    #[inline]
    pub fn scores(&self) -> impl Iterator<Item = f32> {
        self.margins[..self.node.children()].iter().map(|&margin| self.path + penalty(margin))
    }
}

/// A node that an item of the block is to be scored at.
struct Visit {
    node: u32,
    item: u32,
    path: f32,
}

/// One item's search.
#[derive(Default)]
struct Beam {
    /// The best nodes of the next level so far, with their paths.
    next: Vec<Entry>,
    leaves: Vec<Reached>,
}

/// The searches of one block in one tree.
#[derive(Default)]
pub(super) struct Beams {
    beams: Vec<Beam>,
    visits: Vec<Visit>,
}

impl Beams {
    /// Finds the leaves that each item leads to, keeping `width` nodes at each level.
    pub fn search(&mut self, tree: &Tree, level: Level, width: usize, block: &[Item]) {
        self.beams.resize_with(self.beams.len().max(block.len()), Beam::default);
        let beams = &mut self.beams[..block.len()];
        for (beam, item) in beams.iter_mut().zip(block) {
            beam.leaves.clear();
            beam.next.extend((!item.vector.is_empty()).then_some(Entry::new(0, 0.0)));
        }
        loop {
            for (beam, item) in beams.iter_mut().zip(0..) {
                self.visits.extend(beam.next.drain(..).map(|node| Visit {
                    node: node.id,
                    item,
                    path: node.value,
                }));
            }
            if self.visits.is_empty() {
                return;
            }
            self.visits.sort_unstable_by_key(|visit| visit.node);
            for Visit { node, item, path } in self.visits.drain(..) {
                let node = tree.nodes[node as usize];
                let reached =
                    Reached { node, path, margins: tree.margins(level, node, &block[item as usize].vector) };
                let beam = &mut beams[item as usize];
                if node.is_leaf() {
                    beam.leaves.push(reached);
                } else {
                    beam.next.extend(
                        reached.scores().zip(node.first..).map(|(score, child)| Entry::new(child, score)),
                    );
                    keep_best(&mut beam.next, width);
                }
            }
        }
    }

    /// The leaves that an item of the block reached, in no particular order.
    pub fn leaves(&self, item: usize) -> &[Reached] {
        &self.beams[item].leaves
    }
}
