//! Deals vectors into cells of similar ones, by spherical k-means on a sample.

use super::floats::to_unit;
use super::panels::Panels;
use super::vectors::Vectors;
use crate::parallel::in_ranges;
use crate::{Result, Watch};
use fearless_simd::Level;
use std::ops::Range;

/// The vectors in a cell, on average. Smaller cells find more for the rows read, but fewer items of a
/// block then share each.
const CELL: usize = 1024;
/// A cell is cut at this size, so that a host of equal vectors cannot make a search slow.
const LARGEST_CELL: usize = 8 * CELL;
/// One vector in this many places the centres.
const SAMPLED_EVERY: usize = 16;
const ROUNDS: usize = 6;
/// Vectors whose products with the centres are held at once.
const ROWS_AT_ONCE: usize = 96;

/// Some vectors, cell by cell.
pub(super) struct Cells {
    /// Their indices.
    pub order: Vec<u32>,
    /// Where each cell ends in that order.
    pub ends: Vec<u32>,
    pub centres: Vectors,
}

/// For each vector, the nearest of the centres, which are the rows of a matrix.
fn nearest_centres(vectors: &Vectors, centres: &[f32], watch: &dyn Watch) -> Result<Vec<u32>> {
    let count = centres.len() / vectors.length();
    let panels = Panels::of_rows(vectors.length(), centres);
    let find = |rows: Range<usize>| -> Result<Vec<u32>> {
        watch.advance(0)?;
        let mut nearest = Vec::with_capacity(rows.len());
        let mut products = Vec::new();
        for first in rows.clone().step_by(ROWS_AT_ONCE) {
            panels.multiply(Level::new(), vectors, first..rows.end.min(first + ROWS_AT_ONCE), &mut products);
            for row in products.chunks_exact(panels.width()) {
                let most = row[..count].iter().copied().fold(f32::MIN, f32::max);
                nearest.push(row[..count].iter().position(|&product| product == most).unwrap_or(0) as u32);
            }
        }
        Ok(nearest)
    };
    let mut nearest = Vec::with_capacity(vectors.len());
    in_ranges(vectors.len(), find, |some| {
        nearest.extend(some);
        Ok(())
    })?;
    Ok(nearest)
}

fn place_centres(vectors: &Vectors, watch: &dyn Watch) -> Result<Vec<f32>> {
    let length = vectors.length();
    let sample = vectors.select((0..vectors.len()).step_by(SAMPLED_EVERY));
    let mut centres: Vec<f32> =
        (0..vectors.len()).step_by(CELL).flat_map(|row| vectors.values(row)).collect();
    for _ in 0..ROUNDS {
        // The old centre counts as a member, so that none is ever empty.
        for (row, centre) in nearest_centres(&sample, &centres, watch)?.into_iter().enumerate() {
            sample.get(row).add_to(&mut centres[centre as usize * length..][..length], 1.0);
        }
        centres.chunks_exact_mut(length).for_each(to_unit);
    }
    Ok(centres)
}

impl Cells {
    pub fn deal(vectors: &Vectors, watch: &dyn Watch) -> Result<Self> {
        let length = vectors.length();
        let centres = place_centres(vectors, watch)?;
        let nearest = nearest_centres(vectors, &centres, watch)?;
        let centre_of = |&row: &u32| nearest[row as usize] as usize;
        let mut order: Vec<u32> = (0..vectors.len() as u32).collect();
        order.sort_by_key(centre_of);

        let same_centre = order.chunk_by(|a, b| centre_of(a) == centre_of(b));
        let cells: Vec<&[u32]> = same_centre.flat_map(|rows| rows.chunks(LARGEST_CELL)).collect();
        let mut end = 0;
        let end_of = |cell: &&[u32]| {
            end += cell.len() as u32;
            end
        };
        Ok(Self {
            ends: cells.iter().map(end_of).collect(),
            centres: Vectors::of(
                length,
                cells.iter().map(|cell| &centres[centre_of(&cell[0]) * length..][..length]),
            ),
            order,
        })
    }
}
