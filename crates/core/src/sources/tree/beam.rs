//! Beam search for a block of items, node by node, so that a node's weights are loaded once for all
//! the items that reach it.

use super::nodes::{Node, Scratch, Tree};
use super::packed::CHILDREN;
use crate::sparse::{Entry, keep_at_least, keep_best};

/// The logarithm of the factor by which a margin scales a score: the cubed hinge of XR-Linear.
#[inline]
pub(super) fn penalty(margin: f32) -> f32 {
    -(1.0 - margin).max(0.0).powi(3)
}

/// Margins that are compared at once.
const LANES: usize = 8;

/// A node that an item reached.
#[derive(Clone, Copy)]
pub(super) struct Reached {
    pub node: Node,
    /// The logarithm of its own score.
    pub path: f32,
    pub margins: [f32; CHILDREN],
}

impl Reached {
    /// The logarithm of its best child's score.
    #[inline]
    pub fn best_score(&self) -> f32 {
        let higher = |a: f32, b: f32| if b > a { b } else { a };
        let (chunks, rest) = self.margins[..self.node.children()].as_chunks::<LANES>();
        let mut best = [f32::MIN; LANES];
        for chunk in chunks {
            best = std::array::from_fn(|lane| higher(best[lane], chunk[lane]));
        }
        self.path + penalty(best.iter().chain(rest).copied().fold(f32::MIN, higher))
    }

    /// Calls `found` with each child whose score reaches `least`, and with that score.
    #[inline]
    pub fn for_each_from(&self, least: f32, mut found: impl FnMut(usize, f32)) {
        /// Lets no child be lost to rounding.
        const SLACK: f32 = 1e-3;
        let least_margin = 1.0 - (self.path - least).cbrt() - SLACK;
        let mut children = [0u8; CHILDREN + 1];
        let mut len = 0;
        for (child, &margin) in self.margins[..self.node.children()].iter().enumerate() {
            children[len] = child as u8;
            len += usize::from(margin >= least_margin);
        }
        for child in children[..len].iter().map(|&child| usize::from(child)) {
            let score = self.path + penalty(self.margins[child]);
            if score >= least {
                found(child, score);
            }
        }
    }
}

/// A node that an item of the block is to be scored at.
struct Visit {
    node: u32,
    item: u32,
    path: f32,
}

/// How many nodes a search keeps at each level.
#[derive(Clone, Copy)]
pub(super) struct Width {
    pub nodes: usize,
    /// How far a node's path may lie below the best one's.
    pub spread: f32,
}

/// One item's search.
#[derive(Default)]
struct Beam {
    /// The nodes of the next level so far, with their paths.
    next: Vec<Entry>,
    /// The best of those paths.
    best: f32,
    leaves: Vec<Reached>,
}

impl Beam {
    fn narrow(&mut self, width: Width) {
        keep_at_least(&mut self.next, std::mem::replace(&mut self.best, f32::MIN) - width.spread);
        keep_best(&mut self.next, width.nodes);
    }
}

/// The searches of one block in one tree.
#[derive(Default)]
pub(super) struct Beams {
    beams: Vec<Beam>,
    visits: Vec<Visit>,
    scratch: Scratch,
}

impl Beams {
    /// Finds the leaves that each of some vectors leads to.
    pub fn search(&mut self, tree: &Tree, width: Width, vectors: &[&[Entry]]) {
        self.beams.resize_with(self.beams.len().max(vectors.len()), Beam::default);
        let beams = &mut self.beams[..vectors.len()];
        for (beam, vector) in beams.iter_mut().zip(vectors) {
            beam.leaves.clear();
            beam.best = 0.0;
            beam.next.extend((!vector.is_empty()).then_some(Entry::new(0, 0.0)));
        }
        let mut reached = Reached { node: tree.nodes[0], path: 0.0, margins: [0.0; CHILDREN] };
        loop {
            self.visits.clear();
            for (beam, item) in beams.iter_mut().zip(0..) {
                beam.narrow(width);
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
            for (index, &Visit { node, item, path }) in self.visits.iter().enumerate() {
                if let Some(next) = self.visits.get(index + 1) {
                    tree.prefetch_directory(next.node, vectors[next.item as usize]);
                }
                reached.node = tree.nodes[node as usize];
                reached.path = path;
                tree.margins(reached.node, vectors[item as usize], &mut self.scratch, &mut reached.margins);
                let beam = &mut beams[item as usize];
                if reached.node.is_leaf() {
                    beam.leaves.push(reached);
                } else {
                    beam.best = beam.best.max(reached.best_score());
                    let first = reached.node.first;
                    reached.for_each_from(beam.best - width.spread, |child, score| {
                        beam.next.push(Entry::new(first + child as u32, score));
                    });
                }
            }
        }
    }

    /// The leaves that an item of the block reached, in no particular order.
    pub fn leaves(&self, item: usize) -> &[Reached] {
        &self.beams[item].leaves
    }
}
