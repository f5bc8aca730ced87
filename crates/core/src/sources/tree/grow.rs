//! Trains the nodes of one tree, all in parallel: a node needs nothing from its parent's classifiers.

use super::classes::Classes;
use super::cluster::{Shape, arrange, child_seed};
use super::compact::{Compact, compact};
use super::packed::{CHILDREN, Packed, pack, weight};
use super::search::Tree;
use super::solver::{LANES, Objective, Problem, Solution, squared_lengths};
use crate::Result;
use crate::parallel::Pool;
use crate::sources::Training;
use crate::sparse::Matrix;
use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use rayon::prelude::*;
use std::ops::Range;

/// Smaller weights are dropped.
const THRESHOLD: f32 = 0.125;
/// With a bias of 1, rows of unit length all look alike and the solver needs twice the passes.
/// Passes beyond these change the weights but not the accuracy.
const LEAF_OBJECTIVE: Objective = Objective { cost: 1.0, bias: 0.5, tolerance: 0.1, passes: 6 };
const INNER_OBJECTIVE: Objective = Objective { cost: 0.5, passes: 3, ..LEAF_OBJECTIVE };

/// A node, before and after training.
#[derive(Default)]
pub(super) struct Grown {
    /// Each child's classes, as a run of the arranged order.
    runs: Vec<Range<usize>>,
    pub is_leaf: bool,
    /// The number of the first child: a node, or for a leaf a place in the arranged order.
    pub first: usize,
    pub intercepts: Vec<f32>,
    pub packed: Packed,
}

fn siblings((shape, parts): (Shape, usize), all: &mut Vec<Shape>) {
    if parts == 1 {
        all.push(shape)
    } else {
        shape.halve(parts).into_iter().for_each(|half| siblings(half, all))
    }
}

/// The nodes, level by level.
fn plan(root: Shape) -> Vec<Grown> {
    let (mut shapes, mut nodes) = (vec![(0, root)], Vec::new());
    while let Some(&(mut start, shape)) = shapes.get(nodes.len()) {
        let is_leaf = shape.leaves <= 1;
        let mut node =
            Grown { is_leaf, first: if is_leaf { start } else { shapes.len() }, ..Grown::default() };
        if is_leaf {
            node.runs.extend((start..start + shape.classes).map(|place| place..place + 1));
        } else {
            let mut children = Vec::new();
            siblings((shape, shape.children()), &mut children);
            for child in children {
                node.runs.push(start..start + child.classes);
                shapes.push((start, child));
                start += child.classes;
            }
        }
        nodes.push(node);
    }
    nodes
}

struct Grower<'a> {
    training: &'a Training<'a>,
    classes: &'a Classes,
    order: &'a [u32],
    tables: Pool<Vec<u32>>,
    solutions: Pool<Solution>,
}

impl Grower<'_> {
    /// The examples that reach a node, and for each a bit for each child that it reaches. All
    /// examples reach the root, even those with no label.
    fn examples(&self, node: &Grown, is_root: bool) -> (Vec<u32>, Vec<u128>) {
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
        let bit = |pair: &u64| (pair & 255).checked_sub(1).map_or(0, |child| 1u128 << child);
        let reached =
            |pairs: &[u64]| ((pairs[0] >> 8) as u32, pairs.iter().fold(0, |bits, pair| bits | bit(pair)));
        pairs.chunk_by(|a, b| a >> 8 == b >> 8).map(reached).unzip()
    }

    fn train(&self, node: &mut Grown, is_root: bool, seed: u64) -> Result<()> {
        self.training.watch.advance(if node.is_leaf { node.runs.len() as u64 } else { 0 })?;
        let (vectors, level, children) = (self.training.vectors, Level::new(), node.runs.len());
        let (examples, reached) = self.examples(node, is_root);
        let rows = self.tables.with(|| vec![0; vectors.width()], |table| compact(vectors, &examples, table));
        let lengths = squared_lengths(&rows);
        let objective = if node.is_leaf { LEAF_OBJECTIVE } else { INNER_OBJECTIVE };
        let group = |first: usize| {
            let positive: Vec<u16> = reached.iter().map(|bits| (bits >> first) as u16).collect();
            self.solutions.with(Solution::default, |solution| {
                solution.solve(
                    level,
                    &Problem { rows: &rows, lengths: &lengths, positive: &positive, objective, seed },
                );
                let lanes = first..children.min(first + LANES);
                let weights = dispatch!(level, simd => large_weights(simd, solution, &rows, lanes.clone()));
                (weights, solution.intercept.0[..lanes.len()].to_vec())
            })
        };
        // Small nodes stay on one thread, where their rows are in cache.
        let together = if rows.shared.entries().len() > 1 << 18 { 1 } else { children };
        let groups = (0..children).into_par_iter().step_by(LANES).with_min_len(together.max(1));
        let (weights, intercepts): (Vec<_>, Vec<_>) = groups.map(group).unzip();
        (node.packed, node.intercepts) = (pack(&weights.concat(), vectors.width()), intercepts.concat());
        Ok(())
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
    let (mut kept, used) = (Vec::new(), (1 << children.len()) - 1);
    let mut keep = |feature: u32, weights: f32x16<S>| {
        let mut large = weights.abs().simd_ge(THRESHOLD).to_bitmask() & used;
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

/// Clusters the classes and trains the tree with this number.
pub(super) fn tree(training: &Training, classes: &Classes, centroids: &Matrix, number: u64) -> Result<Tree> {
    let seed = child_seed(training.seed, number);
    let shape = Shape { classes: classes.len(), leaves: classes.len().div_ceil(CHILDREN) };
    let rows: Vec<u32> = centroids.all_rows().collect();
    let mut order = rows.clone();
    arrange(centroids, &rows, &mut order, (shape, 1), seed);

    let grower =
        Grower { training, classes, order: &order, tables: Pool::default(), solutions: Pool::default() };
    let mut nodes = plan(shape);
    // A bridge hands out the nodes in order, so the largest start first.
    (0..)
        .zip(&mut nodes)
        .par_bridge()
        .try_for_each(|(index, node)| grower.train(node, index == 0, child_seed(seed, 2 + index)))?;
    Ok(Tree::new(nodes, order))
}
