//! Beam search for a block of items, node by node, so that a node's weights are loaded once for all
//! the items that reach it.

use super::nodes::{Node, Scratch, Tree};
use super::packed::CHILDREN;
use crate::bits::{WIDTH, indices};
use crate::sparse::{Entry, keep_at_least, keep_best};
use fearless_simd::{dispatch, f32x16, prelude::*};
use std::hint::select_unpredictable;

/// The logarithm of the factor by which a margin scales a score: the cubed hinge of XR-Linear.
#[inline]
pub(super) fn penalty(margin: f32) -> f32 {
    -(1.0 - margin).max(0.0).powi(3)
}

/// Margins that are compared at once.
const LANES: usize = 16;

/// A node that an item reached.
#[derive(Clone, Copy)]
pub(super) struct Reached {
    pub node: Node,
    /// The logarithm of its own score.
    pub path: f32,
    /// Those past its children are minus infinity.
    pub margins: [f32; CHILDREN],
}

impl Reached {
    /// The logarithm of its best child's score.
    #[inline(always)]
    pub fn best_score<S: Simd>(&self, simd: S) -> f32 {
        let mut best = f32x16::splat(simd, f32::MIN);
        for chunk in self.margins.as_chunks::<LANES>().0 {
            best = best.max(f32x16::load_array_ref(simd, chunk));
        }
        self.path + penalty(best.reduce_max())
    }

    /// The logarithms of some children's scores, from the `first`.
    #[inline(always)]
    fn scores<S: Simd>(&self, simd: S, first: usize) -> f32x16<S> {
        let margins = f32x16::from_slice(simd, &self.margins[first..first + LANES]);
        let shortfalls = (f32x16::splat(simd, 1.0) - margins).max(0.0);
        f32x16::splat(simd, self.path) - shortfalls * shortfalls * shortfalls
    }

    /// Appends the children whose scores reach `least`, by their positions among all the tree's nodes or classes,
    /// with those scores.
    #[inline(always)]
    pub fn append_from<S: Simd>(&self, simd: S, least: f32, found: &mut Vec<Entry>) {
        let mut scores = [0.0; CHILDREN];
        let mut are_found = 0u128;
        for first in (0..CHILDREN).step_by(LANES) {
            let lanes = self.scores(simd, first);
            lanes.store_slice(&mut scores[first..first + LANES]);
            are_found |= u128::from(lanes.simd_ge(least.max(f32::MIN)).to_bitmask()) << first;
        }
        for first in (0..self.node.children()).step_by(WIDTH) {
            let children = indices((are_found >> first) as u64).map(|index| first + index);
            found.extend(children.map(|child| Entry::new(self.node.first + child as u32, scores[child])));
        }
    }
}

/// The logarithm of a score that the best `limit` (0: all) children of some nodes reach, and few others. It is
/// found among the best first child, the best second child, and so on.
#[inline(always)]
pub(super) fn least_of_best<S: Simd>(simd: S, nodes: &[Reached], limit: usize) -> f32 {
    /// Each halves the range in which the answer lies.
    const STEPS: usize = 8;
    /// A child this far below the best has next to no score.
    const RANGE: f32 = 16.0;
    let mut bests = [f32x16::splat(simd, f32::MIN); CHILDREN / LANES];
    for node in nodes {
        for (number, best) in bests.iter_mut().enumerate() {
            *best = best.max(node.scores(simd, number * LANES));
        }
    }
    let mut best = bests[0];
    for other in bests {
        best = best.max(other);
    }
    let mut least = f32::MIN;
    let mut step = RANGE / 2.0;
    let mut tried = best.reduce_max() - step;
    for _ in 0..STEPS {
        let mut reaching = 0;
        for best in bests {
            reaching += best.simd_ge(tried).to_bitmask().count_ones() as usize;
        }
        let are_enough = limit > 0 && reaching >= limit;
        step /= 2.0;
        least = select_unpredictable(are_enough, tried, least);
        tried += select_unpredictable(are_enough, step, -step);
    }
    least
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
                    dispatch!(self.scratch.level, simd => {
                        beam.best = beam.best.max(reached.best_score(simd));
                        reached.append_from(simd, beam.best - width.spread, &mut beam.next);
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
