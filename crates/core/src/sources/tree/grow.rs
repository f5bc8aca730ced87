//! Trains the nodes of one tree, all in parallel: a node needs nothing from its parent's classifiers.

use super::classes::Classes;
use super::cluster::{Shape, arrange, child_seed};
use super::compact::{Compact, compact};
use super::nodes::{TrainedNode, Tree};
use super::packed::{CHILDREN, pack, weight};
use super::solver::{LANES, Objective, Problem, Solution, squared_lengths};
use crate::Result;
use crate::parallel::Spares;
use crate::sources::Training;
use crate::sparse::Matrix;
use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use rayon::prelude::*;
use std::collections::VecDeque;
use std::ops::Range;

/// Smaller weights are dropped.
const THRESHOLD: f32 = 0.125;
/// With a bias of 1, rows of unit length all look alike and the solver needs twice the passes.
/// Passes beyond these change the weights but not the accuracy.
const LEAF_OBJECTIVE: Objective = Objective { cost: 1.0, bias: 0.5, tolerance: 0.1, passes: 6 };
const INNER_OBJECTIVE: Objective = Objective { cost: 0.5, passes: 3, ..LEAF_OBJECTIVE };
/// A node with no more entries than this stays on one thread, where its rows are in cache.
const SMALL_NODE: usize = 1 << 18;
/// Clustering takes the seeds of a tree's first two children, and its nodes those from here on.
const FIRST_NODE_SEED: u64 = 2;

/// A node that is yet to be trained.
struct PlannedNode {
    /// Each child's classes, as a run of the arranged order.
    runs: Vec<Range<usize>>,
    is_leaf: bool,
    /// As in [`TrainedNode`].
    first: usize,
}

/// Appends the `parts` shapes that `shape` is halved into.
fn split(shape: Shape, parts: usize, shapes: &mut Vec<Shape>) {
    if parts == 1 {
        return shapes.push(shape);
    }
    for (half, parts) in shape.halve(parts) {
        split(half, parts, shapes);
    }
}

/// The nodes, level by level.
fn plan(root: Shape) -> Vec<PlannedNode> {
    let mut nodes = Vec::new();
    // Each shape waits with the position of its first class.
    let mut waiting = VecDeque::from([(root, 0)]);
    while let Some((shape, mut start)) = waiting.pop_front() {
        if shape.leaves <= 1 {
            let runs = (start..start + shape.classes).map(|position| position..position + 1).collect();
            nodes.push(PlannedNode { runs, is_leaf: true, first: start });
            continue;
        }
        let first = nodes.len() + 1 + waiting.len();
        let mut children = Vec::new();
        split(shape, shape.children(), &mut children);
        let mut runs = Vec::new();
        for child in children {
            runs.push(start..start + child.classes);
            waiting.push_back((child, start));
            start += child.classes;
        }
        nodes.push(PlannedNode { runs, is_leaf: false, first });
    }
    nodes
}

/// The examples that reach a node.
struct Reaching {
    examples: Vec<u32>,
    /// For each, a bit for each child that it reaches.
    children: Vec<u128>,
}

struct Grower<'a> {
    training: &'a Training<'a>,
    classes: &'a Classes,
    order: &'a [u32],
    tables: Spares<Vec<u32>>,
    solutions: Spares<Solution>,
}

impl Grower<'_> {
    /// All examples reach the root, even those with no label.
    fn reaching(&self, node: &PlannedNode, is_root: bool) -> Reaching {
        // An example above a byte for its child plus 1, or 0 for none. Plain numbers sort fastest.
        let mut pairs: Vec<u64> = Vec::new();
        for (child, run) in (1..).zip(&node.runs) {
            let examples =
                self.order[run.clone()].iter().flat_map(|&class| self.classes.examples.row(class as usize));
            pairs.extend(examples.map(|example| u64::from(example.id) << 8 | child));
        }
        if is_root {
            pairs.extend(self.training.examples.iter().map(|&example| u64::from(example) << 8));
        }
        pairs.sort_unstable();
        let child_bit = |pair: &u64| (pair & 255).checked_sub(1).map_or(0, |child| 1u128 << child);
        let mut reaching = Reaching { examples: Vec::new(), children: Vec::new() };
        for own in pairs.chunk_by(|a, b| a >> 8 == b >> 8) {
            reaching.examples.push((own[0] >> 8) as u32);
            reaching.children.push(own.iter().fold(0, |bits, pair| bits | child_bit(pair)));
        }
        reaching
    }

    fn train(&self, node: &PlannedNode, is_root: bool, seed: u64) -> Result<TrainedNode> {
        let children = node.runs.len();
        self.training.watch.advance(if node.is_leaf { children as u64 } else { 0 })?;
        let vectors = self.training.vectors;
        let level = Level::new();
        let reaching = self.reaching(node, is_root);
        let rows = self
            .tables
            .with(|| vec![0; vectors.width()], |table| compact(vectors, &reaching.examples, table));
        let lengths = squared_lengths(&rows);
        let objective = if node.is_leaf { LEAF_OBJECTIVE } else { INNER_OBJECTIVE };
        let train_lanes = |first: usize| {
            let positive: Vec<u16> = reaching.children.iter().map(|bits| (bits >> first) as u16).collect();
            let problem = Problem { rows: &rows, lengths: &lengths, positive: &positive, objective, seed };
            let lanes = first..children.min(first + LANES);
            self.solutions.with(Solution::default, |solution| {
                solution.solve(level, &problem);
                let weights = dispatch!(level, simd => large_weights(simd, solution, &rows, lanes.clone()));
                let intercepts = solution.intercept.0[..lanes.len()].to_vec();
                if is_root {
                    // No other node needs nearly as much room.
                    *solution = Solution::default();
                }
                (weights, intercepts)
            })
        };
        let together = if rows.shared.entries().len() > SMALL_NODE { 1 } else { children.max(1) };
        let firsts = (0..children).into_par_iter().step_by(LANES).with_min_len(together);
        let (weights, intercepts): (Vec<_>, Vec<_>) = firsts.map(train_lanes).unzip();
        drop((reaching, rows, lengths));
        let weights = weights
            .into_iter()
            .reduce(|mut all, more| {
                all.extend(more);
                all
            })
            .unwrap_or_default();
        Ok(TrainedNode {
            is_leaf: node.is_leaf,
            first: node.first,
            intercepts: intercepts.concat(),
            packed: pack(&weights, vectors.width()),
        })
    }
}

/// The weights worth keeping, where the solution's lanes are these children.
#[inline(always)]
fn large_weights<S: Simd>(
    simd: S,
    solution: &Solution,
    rows: &Compact,
    children: Range<usize>,
) -> Vec<(u32, u16)> {
    let used_lanes = (1 << children.len()) - 1;
    let mut kept = Vec::new();
    let mut keep = |feature: u32, weights: f32x16<S>| {
        let mut large = weights.abs().simd_ge(THRESHOLD).to_bitmask() & used_lanes;
        while large != 0 {
            let lane = large.trailing_zeros() as usize;
            kept.push(weight(feature, children.start + lane, weights.as_array()[lane]));
            large &= large - 1;
        }
    };
    for (&feature, weights) in rows.columns.iter().zip(&solution.weights) {
        keep(feature, f32x16::load_array_ref(simd, &weights.0));
    }
    for (own, duals) in rows.own.rows().zip(&solution.duals) {
        for entry in own {
            keep(entry.id, f32x16::load_array_ref(simd, &duals.0) * entry.value);
        }
    }
    kept
}

fn root_shape(classes: usize) -> Shape {
    Shape { classes, leaves: classes.div_ceil(CHILDREN) }
}

/// The order of the classes that have these `centroids`, in the tree that has this `seed`.
pub(super) fn order(centroids: &Matrix, seed: u64) -> Vec<u32> {
    let rows: Vec<u32> = centroids.all_rows().collect();
    let mut order = rows.clone();
    arrange(centroids, &rows, &mut order, (root_shape(rows.len()), 1), seed);
    order
}

/// Trains a tree whose classes have this [`order`].
pub(super) fn tree(training: &Training, classes: &Classes, order: Vec<u32>, seed: u64) -> Result<Tree> {
    let grower =
        Grower { training, classes, order: &order, tables: Spares::default(), solutions: Spares::default() };
    let planned = plan(root_shape(classes.len()));
    let mut trained: Vec<TrainedNode> = planned.iter().map(|_| TrainedNode::default()).collect();
    // A bridge hands out the nodes in order, so the largest start first.
    trained.iter_mut().enumerate().par_bridge().try_for_each(|(index, node)| -> Result<()> {
        *node =
            grower.train(&planned[index], index == 0, child_seed(seed, FIRST_NODE_SEED + index as u64))?;
        Ok(())
    })?;
    Ok(Tree::new(trained, order))
}
