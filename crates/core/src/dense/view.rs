//! Products of matrices of 32-bit floats.

use fearless_simd::{Level, dispatch, prelude::*};
use rayon::prelude::*;

/// A row-major matrix in a slice, or its transpose.
#[derive(Clone, Copy)]
pub struct View<'a> {
    values: &'a [f32],
    rows: usize,
    columns: usize,
    row_stride: isize,
    column_stride: isize,
}

/// The matrix of this many columns in `values`.
pub fn view(values: &[f32], columns: usize) -> View<'_> {
    View { values, rows: values.len() / columns, columns, row_stride: columns as isize, column_stride: 1 }
}

impl View<'_> {
    /// Its transpose.
    pub fn transposed(self) -> Self {
        Self {
            values: self.values,
            rows: self.columns,
            columns: self.rows,
            row_stride: self.column_stride,
            column_stride: self.row_stride,
        }
    }

    /// As [`times`](Self::times), on several threads. The parts are the same for any number of those.
    pub fn times_in_parallel(self, other: View, out: &mut Vec<f32>) {
        const PARTS: usize = 4;
        out.resize(self.rows * other.columns, 0.0);
        let rows_a_part = self.rows.div_ceil(PARTS);
        out.par_chunks_mut((rows_a_part * other.columns).max(1)).enumerate().for_each(|(part, out)| {
            let values = &self.values[part * rows_a_part * self.row_stride as usize..];
            Self { values, rows: out.len() / other.columns, ..self }.times(other, out);
        });
    }

    /// The product with a few whole registers' worth of columns, which the library would spend as long
    /// rearranging as multiplying.
    #[inline(always)]
    fn times_narrow<S: Simd>(self, simd: S, other: View, out: &mut [f32]) {
        /// With two registers of sums for each, these leave AVX2 just enough for the factors.
        const ROWS: usize = 6;
        let lanes = S::f32s::LEN;
        for (tile, out) in out.chunks_mut(ROWS * other.columns).enumerate() {
            // A short last tile repeats its last row.
            let starts: [usize; ROWS] =
                std::array::from_fn(|row| (tile * ROWS + row).min(self.rows - 1) * self.row_stride as usize);
            for first in (0..other.columns).step_by(2 * lanes) {
                let mut sums = [[S::f32s::splat(simd, 0.0); 2]; ROWS];
                for (column, factors) in (0..self.columns).zip(other.values.chunks_exact(other.columns)) {
                    let (low, high) = factors[first..first + 2 * lanes].split_at(lanes);
                    let factors = [S::f32s::from_slice(simd, low), S::f32s::from_slice(simd, high)];
                    for row in 0..ROWS {
                        // SAFETY: the row and the column lie within the shape, and so within the values.
                        let value = unsafe {
                            *self.values.get_unchecked(starts[row] + column * self.column_stride as usize)
                        };
                        sums[row][0] = factors[0].mul_add(value, sums[row][0]);
                        sums[row][1] = factors[1].mul_add(value, sums[row][1]);
                    }
                }
                for (row, [low, high]) in sums.into_iter().enumerate() {
                    if let Some(out) =
                        out.get_mut(row * other.columns + first..row * other.columns + first + 2 * lanes)
                    {
                        low.store_slice(&mut out[..lanes]);
                        high.store_slice(&mut out[lanes..]);
                    }
                }
            }
        }
    }

    /// Sets `out` to this times `other`.
    pub fn times(self, other: View, out: &mut [f32]) {
        assert!(other.rows == self.columns && out.len() == self.rows * other.columns);
        if other.column_stride == 1 && [32, 64].contains(&other.columns) {
            return dispatch!(Level::new(), simd => self.times_narrow(simd, other, out));
        }
        let product_factor = 1.0;
        let old_out_factor = 0.0;
        // SAFETY: `view` gives a shape and strides that lie within the slice, and `out` has the
        // product's size.
        unsafe {
            matrixmultiply::sgemm(
                self.rows,
                self.columns,
                other.columns,
                product_factor,
                self.values.as_ptr(),
                self.row_stride,
                self.column_stride,
                other.values.as_ptr(),
                other.row_stride,
                other.column_stride,
                old_out_factor,
                out.as_mut_ptr(),
                other.columns as isize,
                1,
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn products_of_every_shape_equal_plain_sums() {
        for (rows, depth, columns) in [(1, 1, 32), (13, 50, 64), (6, 7, 32), (9, 5, 20)] {
            let left = crate::dense::random_rows(rows, depth, 1);
            let right = crate::dense::random_rows(depth, columns, 2).concat();
            let by_column: Vec<f32> =
                (0..depth).flat_map(|index| left.iter().map(move |row| row[index])).collect();
            let by_row = left.concat();
            for left_view in [view(&by_row, depth), view(&by_column, rows).transposed()] {
                let mut found = Vec::new();
                left_view.times_in_parallel(view(&right, columns), &mut found);
                for (cell, found) in found.iter().enumerate() {
                    let terms = (0..depth)
                        .map(|index| left[cell / columns][index] * right[index * columns + cell % columns]);
                    assert!((found - terms.sum::<f32>()).abs() < 1e-4);
                }
            }
        }
    }
}
