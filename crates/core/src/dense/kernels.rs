//! Exact sums of products of unsigned and signed bytes, for each level of vector instructions.

use super::GROUP;
use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, dispatch, i16x8, i32x4, prelude::*};

/// The bytes whose products one lane adds at a time.
pub(super) const DEPTH: usize = 4;
/// Vectors that are multiplied with a panel at once. Their sums fill 24 of AVX-512's 32 registers.
pub(super) const TILE: usize = 6;

/// The next [`DEPTH`] bytes of each probe of a panel.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Step(pub [[i8; DEPTH]; GROUP]);

/// The bytes of some vectors, step by step.
type Tile<'a> = [&'a [[u8; DEPTH]]; TILE];
type Sums = [[i32; GROUP]; TILE];

/// Sets `sums` for each vector of a tile and each probe of a panel.
#[inline(always)]
pub(super) fn tile(level: Level, rows: Tile, panel: &[Step], sums: &mut Sums) {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = level.as_avx512() {
        return x86::tile_avx512(avx512, rows, panel, sums);
    } else if let Some(avx2) = level.as_avx2() {
        return x86::tile_avx2(avx2, rows, panel, sums);
    }
    tile_anywhere(level, rows, panel, sums);
}

/// The sum for one vector and one probe.
#[inline(always)]
pub(super) fn dot(level: Level, vector: &[u8], probe: &[i8]) -> i32 {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = level.as_avx512() {
        return x86::dot_avx512(avx512, vector, probe);
    } else if let Some(avx2) = level.as_avx2() {
        return x86::dot_avx2(avx2, vector, probe);
    }
    let _ = level;
    vector.iter().zip(probe).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum()
}

fn tile_anywhere(level: Level, rows: Tile, panel: &[Step], sums: &mut Sums) {
    dispatch!(level, simd => tile_by_halves(simd, rows, panel, sums));
}

/// Multiplies the even and the odd bytes apart, as 16-bit numbers.
#[inline(always)]
fn tile_by_halves<S: Simd>(simd: S, rows: Tile, panel: &[Step], sums: &mut Sums) {
    const LANES: usize = 4;
    const EVEN_BYTES: i32 = 0x00FF_00FF;
    for first in (0..GROUP).step_by(LANES) {
        let mut totals = [i32x4::splat(simd, 0); TILE];
        for (index, step) in panel.iter().enumerate() {
            let pairs = i16x8::from_slice(simd, bytemuck::cast_slice(&step.0[first..first + LANES]));
            let even = (pairs << 8) >> 8;
            let odd = pairs >> 8;
            for (total, row) in totals.iter_mut().zip(rows) {
                let bytes = i32x4::splat(simd, i32::from_le_bytes(row[index]));
                *total += simd.pairwise_dot_product_i16x8(even, (bytes & EVEN_BYTES).bitcast());
                *total += simd.pairwise_dot_product_i16x8(odd, ((bytes >> 8) & EVEN_BYTES).bitcast());
            }
        }
        for (total, sums) in totals.iter().zip(&mut *sums) {
            total.store_slice(&mut sums[first..first + LANES]);
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use super::{Step, Sums, TILE, Tile};
    use bytemuck::cast;
    use fearless_simd::kernel;
    use std::arch::x86_64::*;

    kernel!(
        pub(super) fn tile_avx512(_avx512: Avx512, rows: Tile, panel: &[Step], sums: &mut Sums) {
            let mut rows = rows;
            for row in &mut rows {
                *row = &row[..panel.len()];
            }
            let mut totals = [[_mm512_setzero_si512(); 4]; TILE];
            for index in 0..panel.len() {
                let probes: [__m512i; 4] = cast(panel[index]);
                for row in 0..TILE {
                    let bytes = _mm512_set1_epi32(i32::from_le_bytes(rows[row][index]));
                    for (total, probes) in totals[row].iter_mut().zip(probes) {
                        *total = _mm512_dpbusd_epi32(*total, bytes, probes);
                    }
                }
            }
            *sums = cast(totals);
        }
    );

    kernel!(
        pub(super) fn dot_avx512(_avx512: Avx512, vector: &[u8], probe: &[i8]) -> i32 {
            let mut total = _mm512_setzero_si512();
            for (a, b) in vector.as_chunks::<64>().0.iter().zip(probe.as_chunks::<64>().0) {
                total = _mm512_dpbusd_epi32(total, cast(*a), cast(*b));
            }
            _mm512_reduce_add_epi32(total)
        }
    );

    #[inline]
    #[target_feature(enable = "avx2")]
    fn add_products(total: __m256i, unsigned: __m256i, signed: __m256i) -> __m256i {
        let pairs = _mm256_maddubs_epi16(unsigned, signed);
        _mm256_add_epi32(total, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)))
    }

    kernel!(
        pub(super) fn tile_avx2(_avx2: Avx2, rows: Tile, panel: &[Step], sums: &mut Sums) {
            // There are 16 registers, so a third of the rows meet half of the probes at a time.
            const ROWS: usize = TILE / 3;
            for (rows, sums) in rows.as_chunks::<ROWS>().0.iter().zip(sums.as_chunks_mut::<ROWS>().0) {
                let rows = [&rows[0][..panel.len()], &rows[1][..panel.len()]];
                for half in 0..2 {
                    let mut totals = [[_mm256_setzero_si256(); 4]; ROWS];
                    for index in 0..panel.len() {
                        let halves: &[[__m256i; 4]; 2] = bytemuck::cast_ref(&panel[index]);
                        for row in 0..ROWS {
                            let bytes = _mm256_set1_epi32(i32::from_le_bytes(rows[row][index]));
                            for (total, probes) in totals[row].iter_mut().zip(halves[half]) {
                                *total = add_products(*total, bytes, probes);
                            }
                        }
                    }
                    for (sums, totals) in sums.iter_mut().zip(totals) {
                        sums.as_chunks_mut::<32>().0[half] = cast(totals);
                    }
                }
            }
        }
    );

    kernel!(
        pub(super) fn dot_avx2(_avx2: Avx2, vector: &[u8], probe: &[i8]) -> i32 {
            let mut total = _mm256_setzero_si256();
            for (a, b) in vector.as_chunks::<32>().0.iter().zip(probe.as_chunks::<32>().0) {
                total = add_products(total, cast(*a), cast(*b));
            }
            cast::<_, [i32; 8]>(total).iter().sum()
        }
    );
}
