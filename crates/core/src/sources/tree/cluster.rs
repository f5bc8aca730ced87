//! Orders classes so that similar ones are neighbours, by balanced spherical 2-means, recursively.

use super::compact::compact;
use crate::features::normalise;
use crate::sparse::{Accumulator, Entry, Matrix, keep_largest};
use crate::{Result, Watch};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

/// Features kept in a centroid. The rest cost time and barely move a split.
const CENTROID: usize = 128;
const ITERATIONS: usize = 10;

/// For each class, the direction of the sum of its examples.
pub(super) fn centroids(examples: &Matrix, vectors: &Matrix, watch: &dyn Watch) -> Result<Matrix> {
    let sums = || Accumulator::new(vectors.width());
    Matrix::compute((examples.height(), vectors.width()), watch, sums, |sums, class, row| {
        sums.add_rows(vectors, examples.row(class), |_| 1.0);
        sums.drain_into(row);
        keep_largest(row, CENTROID);
        normalise(row, 0.0);
    })
}

/// Splits the rows in two, the first `left` of the returned order and the rest.
fn split(rows: &Matrix, left: usize, seed: u64) -> Vec<u32> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut sums = vec![[0.0f32; 2]; rows.width()];
    let mut direction = vec![0.0; rows.width()];
    // Each side starts from a few rows: a single sparse one would be orthogonal to most others.
    for start in 0..2 * (rows.height() / 64).clamp(1, 8) {
        let sign = if start % 2 == 0 { 1.0 } else { -1.0 };
        rows.row(random.random_range(0..rows.height()))
            .iter()
            .for_each(|entry| direction[entry.index()] += sign * entry.value);
    }
    let mut sides = vec![None; rows.height()];
    let mut ranked: Vec<(f32, u32)> = Vec::new();
    for _ in 0..ITERATIONS {
        let score = |row: u32| (dot(rows.row(row as usize), &direction), row);
        rows.all_rows().into_par_iter().with_min_len(2048).map(score).collect_into_vec(&mut ranked);
        ranked.select_nth_unstable_by(left, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let mut moved = 0;
        for (place, &(_, row)) in ranked.iter().enumerate() {
            let side = usize::from(place >= left);
            let before = sides[row as usize].replace(side);
            if before != Some(side) {
                let leaves = if before.is_some() { 1.0 } else { 0.0 };
                for entry in rows.row(row as usize) {
                    sums[entry.index()][side] += entry.value;
                    sums[entry.index()][1 - side] -= leaves * entry.value;
                }
                moved += 1;
            }
        }
        if moved * 100 <= rows.height() {
            break;
        }
        let squares = sums
            .iter()
            .fold([f32::MIN_POSITIVE; 2], |[a, b], sum| [a + sum[0] * sum[0], b + sum[1] * sum[1]]);
        let [first, second] = squares.map(|squares| squares.sqrt().recip());
        direction
            .iter_mut()
            .zip(&sums)
            .for_each(|(towards, sum)| *towards = sum[0] * first - sum[1] * second);
    }
    let mut order: Vec<u32> = ranked.into_iter().map(|(_, row)| row).collect();
    order[..left].sort_unstable();
    order[left..].sort_unstable();
    order
}

fn dot(row: &[Entry], dense: &[f32]) -> f32 {
    // Four sums, so that each addition need not wait for the one before.
    let (fours, rest) = row.as_chunks::<4>();
    let term = |entry: &Entry| entry.value * dense[entry.index()];
    let sums = fours.iter().fold([0.0; 4], |sums, four| std::array::from_fn(|i| sums[i] + term(&four[i])));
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

    /// The number of a node's children. Low nodes have 16, which fills the solver's lanes, and the
    /// top one has what is left.
    pub fn children(self) -> usize {
        let mut children = self.leaves;
        while children > 48 {
            children = children.div_ceil(16);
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
    let [first, second] = shape.halve(if parts == 1 { shape.children() } else { parts });
    let local = compact(centroids, rows, &mut vec![0; centroids.width()]).shared;
    let order = split(&local, first.0.classes, seed);
    let reordered: Vec<u32> = order.iter().map(|&row| classes[row as usize]).collect();
    classes.copy_from_slice(&reordered);
    let (left, right) = classes.split_at_mut(first.0.classes);
    let (left_rows, right_rows) = order.split_at(first.0.classes);
    rayon::join(
        || arrange(&local, left_rows, left, first, child_seed(seed, 0)),
        || arrange(&local, right_rows, right, second, child_seed(seed, 1)),
    );
}

/// A seed that depends only on a place in the tree, not on which thread gets there first.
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
