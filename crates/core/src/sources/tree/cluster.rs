//! Orders classes so that similar ones are neighbours, by balanced spherical 2-means, recursively.

use super::compact::compact;
use crate::features::normalise;
use crate::sparse::{Accumulator, Entry, Matrix, keep_largest};
use crate::{Result, Watch};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

/// Features kept in a centroid. The rest cost time and barely move a split.
const CENTROID_FEATURES: usize = 128;
/// Bounds the time of a split that does not settle.
const ITERATIONS: usize = 10;
/// A split has settled when at most one row in this many changes sides.
const SETTLED_ONE_IN: usize = 100;
/// Each side starts from one row in this many: a single sparse one would be orthogonal to most others.
const ROWS_PER_START: usize = 64;
/// With many more starting rows, both sides would start near the mean of all.
const MOST_STARTS: usize = 8;
/// Fewer rows are not worth handing to another thread.
const ROWS_PER_JOB: usize = 2048;
/// The children of a low node, which fill the solver's lanes.
const LOW_CHILDREN: usize = super::solver::LANES;
/// The top node takes up to this many children, so that a few more leaves do not add a level.
const TOP_CHILDREN: usize = 3 * LOW_CHILDREN;

/// For each class, the direction of the sum of its examples.
pub(super) fn centroids(examples: &Matrix, vectors: &Matrix, watch: &dyn Watch) -> Result<Matrix> {
    let sums = || Accumulator::new(vectors.width());
    Matrix::compute((examples.height(), vectors.width()), watch, sums, |sums, class, row| {
        sums.add_rows(vectors, examples.row(class), |_| 1.0);
        sums.drain_into(row);
        keep_largest(row, CENTROID_FEATURES);
        normalise(row, 0.0);
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Left,
    Right,
}

/// A number for each side of a split.
#[derive(Clone, Copy, Default)]
struct BySide {
    left: f32,
    right: f32,
}

/// How much nearer a row is to the left centroid than to the right.
struct Leaning {
    score: f32,
    row: u32,
}

/// The sum of a few random rows, less that of as many others.
fn random_direction(rows: &Matrix, seed: u64) -> Vec<f32> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut direction = vec![0.0; rows.width()];
    for _ in 0..(rows.height() / ROWS_PER_START).clamp(1, MOST_STARTS) {
        for sign in [1.0, -1.0] {
            for entry in rows.row(random.random_range(0..rows.height())) {
                direction[entry.index()] += sign * entry.value;
            }
        }
    }
    direction
}

/// Adds a row to the sums of `side`, and takes it from the other's if it `was_assigned` there.
fn move_row(row: &[Entry], side: Side, was_assigned: bool, sums: &mut [BySide]) {
    let leaving = if was_assigned { -1.0 } else { 0.0 };
    let factor = match side {
        Side::Left => BySide { left: 1.0, right: leaving },
        Side::Right => BySide { left: leaving, right: 1.0 },
    };
    for entry in row {
        let sum = &mut sums[entry.index()];
        sum.left += factor.left * entry.value;
        sum.right += factor.right * entry.value;
    }
}

/// Sets `direction` to the left centroid less the right, each of unit length.
fn aim(direction: &mut [f32], sums: &[BySide]) {
    // Starting above 0 keeps an empty side from dividing by it.
    let mut squares = BySide { left: f32::MIN_POSITIVE, right: f32::MIN_POSITIVE };
    for sum in sums {
        squares.left += sum.left * sum.left;
        squares.right += sum.right * sum.right;
    }
    let scale = BySide { left: squares.left.sqrt().recip(), right: squares.right.sqrt().recip() };
    for (towards, sum) in direction.iter_mut().zip(sums) {
        *towards = sum.left * scale.left - sum.right * scale.right;
    }
}

/// Splits the rows in two, the first `left` of the returned order and the rest.
fn split(rows: &Matrix, left: usize, seed: u64) -> Vec<u32> {
    let mut direction = random_direction(rows, seed);
    let mut sums = vec![BySide::default(); rows.width()];
    let mut sides = vec![None; rows.height()];
    let mut ranked = Vec::new();
    for _ in 0..ITERATIONS {
        let leaning = |row: u32| Leaning { score: dot(rows.row(row as usize), &direction), row };
        rows.all_rows().into_par_iter().with_min_len(ROWS_PER_JOB).map(leaning).collect_into_vec(&mut ranked);
        ranked.select_nth_unstable_by(left, |a, b| b.score.total_cmp(&a.score).then(a.row.cmp(&b.row)));
        let mut moved = 0;
        for (rank, leaning) in ranked.iter().enumerate() {
            let row = leaning.row as usize;
            let side = if rank < left { Side::Left } else { Side::Right };
            let before = sides[row].replace(side);
            if before != Some(side) {
                move_row(rows.row(row), side, before.is_some(), &mut sums);
                moved += 1;
            }
        }
        if moved * SETTLED_ONE_IN <= rows.height() {
            break;
        }
        aim(&mut direction, &sums);
    }
    let mut order: Vec<u32> = ranked.into_iter().map(|leaning| leaning.row).collect();
    order[..left].sort_unstable();
    order[left..].sort_unstable();
    order
}

fn dot(row: &[Entry], dense: &[f32]) -> f32 {
    /// Separate sums, so that each addition need not wait for the one before.
    const SUMS: usize = 4;
    let term = |entry: &Entry| entry.value * dense[entry.index()];
    let (chunks, rest) = row.as_chunks::<SUMS>();
    let mut sums = [0.0; SUMS];
    for chunk in chunks {
        for lane in 0..SUMS {
            sums[lane] += term(&chunk[lane]);
        }
    }
    sums.iter().sum::<f32>() + rest.iter().map(term).sum::<f32>()
}

/// How a run of classes is cut into leaves, and leaves into nodes.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub classes: usize,
    pub leaves: usize,
}

impl Shape {
    /// Cuts it into a part with `first` leaves and the rest, so that all leaves are about as full.
    pub fn cut(self, first: usize) -> [Shape; 2] {
        let classes = self.classes * first / self.leaves;
        [
            Shape { classes, leaves: first },
            Shape { classes: self.classes - classes, leaves: self.leaves - first },
        ]
    }

    /// The number of a node's children. Low nodes are full, and the top one has what is left.
    pub fn children(self) -> usize {
        let mut children = self.leaves;
        while children > TOP_CHILDREN {
            children = children.div_ceil(LOW_CHILDREN);
        }
        children
    }

    /// Halves a group of `parts` siblings, giving each half with its number of siblings.
    pub fn halve(self, parts: usize) -> [(Shape, usize); 2] {
        let [first, second] = self.cut(self.leaves * (parts / 2) / parts);
        [(first, parts / 2), (second, parts - parts / 2)]
    }
}

/// Reorders `classes`, whose centroids are `rows` of `centroids`, so that each node's are a run.
/// `parts` is the number of siblings that they are to become.
pub(super) fn arrange(
    centroids: &Matrix,
    rows: &[u32],
    classes: &mut [u32],
    (shape, parts): (Shape, usize),
    seed: u64,
) {
    if shape.leaves <= 1 {
        return;
    }
    let siblings = if parts == 1 { shape.children() } else { parts };
    let [(left_shape, left_parts), (right_shape, right_parts)] = shape.halve(siblings);
    let local = compact(centroids, rows, &mut vec![0; centroids.width()]).shared;
    let order = split(&local, left_shape.classes, seed);
    let reordered: Vec<u32> = order.iter().map(|&row| classes[row as usize]).collect();
    classes.copy_from_slice(&reordered);
    let (left, right) = classes.split_at_mut(left_shape.classes);
    let (left_rows, right_rows) = order.split_at(left_shape.classes);
    rayon::join(
        || arrange(&local, left_rows, left, (left_shape, left_parts), child_seed(seed, 0)),
        || arrange(&local, right_rows, right, (right_shape, right_parts), child_seed(seed, 1)),
    );
}

/// A seed that depends only on a node's path from the root, not on which thread gets there first.
pub(super) fn child_seed(seed: u64, child: u64) -> u64 {
    xxhash_rust::xxh3::xxh3_64_with_seed(&child.to_le_bytes(), seed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classes_of_one_topic_share_a_leaf() {
        let centroids = Matrix::from_fn((40, 22), |class, row| {
            row.extend([Entry::new(class as u32 % 2, 0.9), Entry::new(2 + class as u32 % 20, 0.4)]);
        });
        let found = (0..20).filter(|&seed| {
            let mut classes: Vec<u32> = (0..40).collect();
            arrange(&centroids, &classes.clone(), &mut classes, (Shape { classes: 40, leaves: 2 }, 1), seed);
            classes[..20].iter().all(|class| class % 2 == classes[0] % 2)
        });
        assert!(found.count() >= 10);
    }
}
