//! Dense vectors in 8 bits a number, their products, and the search for the nearest.
//!
//! A product has unsigned bytes on one side ([`Vectors`]) and signed ones on the other ([`Probe`],
//! [`Panels`]), which is what processors multiply fastest. Each vector has its own scale and the sums are
//! exact, so a product depends neither on the other vectors nor on the processor.

mod adam;
mod cells;
pub mod floats;
mod index;
mod kernels;
mod nearest;
mod panels;
mod probe;
mod vectors;
mod view;

pub use adam::Adam;
pub use index::Index;
pub use nearest::Nearest;
pub use panels::Panels;
pub use probe::Probe;
pub use vectors::{Scaling, Vector, VectorList, Vectors};
pub use view::view;

/// Numbers in the widest register's bytes. Vectors are padded to a multiple, so that no loop has a tail.
pub const GROUP: usize = 64;
/// The longest vector. Sums of more products could pass 32 bits.
pub const LONGEST: usize = 16_384;

/// The room that a vector of this length takes.
pub fn padded(length: usize) -> usize {
    length.next_multiple_of(GROUP)
}

/// Every level of vector instructions that this processor has, for tests.
#[cfg(test)]
pub(crate) fn levels() -> Vec<fearless_simd::Level> {
    use fearless_simd::Level;
    let mut levels = vec![Level::new(), Level::baseline()];
    #[cfg(target_arch = "x86_64")]
    levels.extend(Level::new().as_avx2().map(Level::Avx2));
    levels
}

/// Seeded vectors of numbers between -1 and 1, for tests.
#[cfg(test)]
pub(crate) fn random_rows(count: usize, length: usize, seed: u64) -> Vec<Vec<f32>> {
    use rand::prelude::*;
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
    (0..count).map(|_| (0..length).map(|_| random.random_range(-1.0..1.0)).collect()).collect()
}
