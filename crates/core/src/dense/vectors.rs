//! Vectors as unsigned bytes, each with its own scale.

use super::floats::{ROUNDER, range};
use super::{LONGEST, padded};
use crate::parallel::in_ranges;
use crate::store::Array;
use crate::store::file::checked_on_load;
use crate::{Result, Watch};
use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, dispatch, prelude::*};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// A byte stands for `least + step * byte`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Scaling {
    /// What 0 stands for.
    pub least: f32,
    /// What each 1 adds.
    pub step: f32,
}

/// One of some [`Vectors`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vector<'a> {
    /// Its bytes, with their padding.
    pub bytes: &'a [u8],
    /// What they stand for.
    pub scaling: Scaling,
}

impl Vector<'_> {
    /// Whether it is all zeros, which stands for a vector that is not known.
    pub fn is_zero(self) -> bool {
        self.scaling == Scaling::default()
    }

    /// Adds it, times `factor`, to `sums`.
    #[inline(always)]
    pub fn add_to(self, sums: &mut [f32], factor: f32) {
        let least = factor * self.scaling.least;
        let step = factor * self.scaling.step;
        for (sum, &byte) in sums.iter_mut().zip(self.bytes) {
            *sum += least + step * f32::from(byte);
        }
    }
}

/// Gathers [`Vectors`].
pub struct VectorList {
    length: usize,
    bytes: Vec<u8>,
    scalings: Vec<Scaling>,
}

impl VectorList {
    /// A list for about `count` vectors of this length.
    pub fn new(length: usize, count: usize) -> Self {
        Self {
            length,
            bytes: Vec::with_capacity(count * padded(length)),
            scalings: Vec::with_capacity(count),
        }
    }

    /// A list of `count` vectors of zeros.
    pub fn zeros(length: usize, count: usize) -> Self {
        Self { length, bytes: vec![0; count * padded(length)], scalings: vec![Scaling::default(); count] }
    }

    /// Appends zeros, and returns their bytes.
    #[inline(always)]
    fn extend(&mut self) -> &mut [u8] {
        let start = self.bytes.len();
        self.bytes.resize(start + padded(self.length), 0);
        &mut self.bytes[start..]
    }

    /// As [`push`](Self::push), within a kernel.
    #[inline(always)]
    pub(crate) fn push_with<S: Simd>(&mut self, simd: S, values: &[f32]) {
        let span = range(simd, values);
        let least = span.start;
        let step = (span.end - least) / f32::from(u8::MAX);
        let steps_a_unit = if step > f32::MIN_POSITIVE { step.recip() } else { 0.0 };
        for (byte, value) in self.extend().iter_mut().zip(values) {
            *byte = ((value - least) * steps_a_unit + ROUNDER).to_bits() as u8;
        }
        self.scalings.push(Scaling { least, step });
    }

    /// Appends a vector, rounded. With no values it is all zeros.
    pub fn push(&mut self, values: &[f32]) {
        dispatch!(Level::new(), simd => self.push_with(simd, values));
    }

    /// Appends a vector as it is.
    pub fn copy(&mut self, vector: Vector) {
        self.extend().copy_from_slice(vector.bytes);
        self.scalings.push(vector.scaling);
    }

    /// Replaces the vector at `index`.
    pub fn set(&mut self, index: usize, vector: Vector) {
        let width = padded(self.length);
        self.bytes[index * width..][..width].copy_from_slice(vector.bytes);
        self.scalings[index] = vector.scaling;
    }

    /// Appends all of `others`.
    fn append(&mut self, others: &Vectors) {
        self.bytes.extend_from_slice(&others.bytes);
        self.scalings.extend_from_slice(&others.scalings);
    }

    /// The vectors.
    pub fn finish(self) -> Vectors {
        Vectors { length: self.length, bytes: self.bytes.into(), scalings: self.scalings.into() }
    }
}

/// Vectors of one length. They are cheap to clone.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Vectors {
    length: usize,
    pub(super) bytes: Array<u8>,
    pub(super) scalings: Array<Scaling>,
}
checked_on_load!(Vectors);

impl Vectors {
    fn is_valid(&self) -> bool {
        self.length <= LONGEST && self.bytes.len() == self.len() * padded(self.length)
    }

    /// Rounds some rows of this length.
    pub fn of<'a>(length: usize, rows: impl ExactSizeIterator<Item = &'a [f32]>) -> Self {
        let mut list = VectorList::new(length, rows.len());
        for row in rows {
            list.push(row);
        }
        list.finish()
    }

    /// Makes `count` vectors in parallel. `fill` gets an index and zeros.
    pub fn compute(
        length: usize,
        count: usize,
        watch: &dyn Watch,
        fill: impl Fn(usize, &mut [f32]) + Sync,
    ) -> Result<Self> {
        Self::by_ranges(length, count, watch, |indices, list| {
            let mut values = vec![0.0; length];
            for index in indices {
                values.fill(0.0);
                fill(index, &mut values);
                list.push(&values);
            }
        })
    }

    /// Makes `count` vectors in parallel. `push` appends those of some indices to a list.
    pub fn by_ranges(
        length: usize,
        count: usize,
        watch: &dyn Watch,
        push: impl Fn(Range<usize>, &mut VectorList) + Sync,
    ) -> Result<Self> {
        let make = |indices: Range<usize>| -> Result<Self> {
            watch.advance(0)?;
            let mut list = VectorList::new(length, indices.len());
            push(indices, &mut list);
            Ok(list.finish())
        };
        let mut all = VectorList::new(length, count);
        in_ranges(count, make, |some| {
            all.append(&some);
            Ok(())
        })?;
        Ok(all.finish())
    }

    /// The numbers in each.
    pub fn length(&self) -> usize {
        self.length
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.scalings.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The vector at `index`.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Vector<'_> {
        let width = padded(self.length);
        Vector { bytes: &self.bytes[index * width..][..width], scaling: self.scalings[index] }
    }

    /// The vector at `index`, unless it is zero or there is none.
    #[inline(always)]
    pub fn known(&self, index: usize) -> Option<Vector<'_>> {
        (index < self.len()).then(|| self.get(index)).filter(|vector| !vector.is_zero())
    }

    /// The numbers of the vector at `index`.
    pub fn values(&self, index: usize) -> Vec<f32> {
        let mut values = vec![0.0; self.length];
        self.get(index).add_to(&mut values, 1.0);
        values
    }

    /// Those at some indices.
    pub fn select(&self, indices: impl ExactSizeIterator<Item = usize>) -> Self {
        let mut list = VectorList::new(self.length, indices.len());
        for index in indices {
            list.copy(self.get(index));
        }
        list.finish()
    }
}
